"""Stops or charges `/抽卡`, in each way that plugins do. `/toll WAY` picks one for a person."""

from nonebot import on_command, on_message, on_regex
from nonebot.adapters import Bot, Event, Message
from nonebot.exception import IgnoredException
from nonebot.matcher import Matcher
from nonebot.message import event_postprocessor, event_preprocessor
from nonebot.params import CommandArg, Depends

from ._kit import note

ways, seen = {}, set()
PRICES = {"/抽卡": 10}


def applies(event, way):
    return event.get_type() == "message" and ways.get(event.get_user_id()) == way


def draws(event, way):
    return applies(event, way) and event.get_plaintext().startswith("/抽卡")


def rule(way, test=draws):
    async def check(event: Event):
        return test(event, way)

    return check


@on_command("toll", priority=-9, block=True).handle()
async def _(event: Event, way: Message = CommandArg()):
    ways[event.get_user_id()] = way.extract_plain_text()


on_message(rule("blocking"), priority=5, block=True)
on_message(rule("ban", applies), priority=5, block=True)


@on_message(rule("speaking"), priority=5, block=True).handle()
async def _(bot: Bot, event: Event):
    await bot.send(event, "本群禁止抽卡")


@on_command("抽卡", rule=rule("command"), priority=5, block=True).handle()
async def _():
    await note("another plugin's command ran")


def halt(matcher):
    matcher.stop_propagation()


@on_message(priority=5, block=False).handle()
async def _(event: Event, matcher: Matcher):
    if draws(event, "cooldown") or applies(event, "stopping ban"):
        halt(matcher)


async def cooling(event: Event, matcher: Matcher):
    if draws(event, "dependency"):
        matcher.stop_propagation()


@on_command("抽卡", priority=6, block=False).handle([Depends(cooling)])
async def _(): ...


@on_message(rule("charging rule"), priority=10, block=False).handle()
async def _():
    await note("charged")


@on_regex("^/抽卡", rule=rule("charging regex"), priority=20, block=False).handle()
async def _():
    await note("charged")


@on_message(priority=7, block=False).handle()
async def _(event: Event):
    if applies(event, "charging listener") and event.get_plaintext() in PRICES:
        await note("charged")


def is_repeat(event):
    repeat = f"{event.message_id}" in seen
    seen.add(f"{event.message_id}")
    return repeat


@on_message(
    rule("filtering matcher", lambda e, w: applies(e, w) and is_repeat(e)), priority=2
).handle()
async def _(): ...


@event_preprocessor
async def _(event: Event):
    if applies(event, "filtering hook") and is_repeat(event):
        raise IgnoredException("repeat")


@event_postprocessor
async def _(bot: Bot, event: Event):
    if draws(event, "charging hook"):
        await bot.call_api("note", note="charged")
    if applies(event, "answering hook") and event.is_tome():
        await bot.send(event, "我来回答")


@on_regex("^/抽卡 *百连", priority=0, block=False).handle()
async def _(matcher: Matcher):
    matcher.stop_propagation()
