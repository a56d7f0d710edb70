"""Each private name of NoneBot, Alconna and Python that we use: these fail when one changes."""

import inspect
from unittest.mock import AsyncMock

import nonebot
import pytest
from nonebot import message
from nonebot.adapters.onebot import v11
from nonebot.dependencies import Dependent, Param
from nonebot.matcher import Matcher
from nonebot.params import CommandArg
from nonebot.rule import ArgumentParser

from nonebot_plugin_llm_plugins_call.platforms import platform_for
from nonebot_plugin_llm_plugins_call.sources.plugins.any_alconna import _RULE_MODULES
from nonebot_plugin_llm_plugins_call.sources.plugins.dispatch import Dispatch
from nonebot_plugin_llm_plugins_call.sources.plugins.patterns import forms_of
from nonebot_plugin_llm_plugins_call.sources.plugins.rules import read_command
from nonebot_plugin_llm_plugins_call.tools.calls import Status
from tests.marks import ALCONNA, needs_alconna


def event_of(text):
    ids = {"time": 0, "self_id": 1, "user_id": 2, "group_id": 3, "message_id": 4, "font": 0}
    kinds = {"post_type": "message", "message_type": "group", "sub_type": "normal"}
    return v11.GroupMessageEvent(**ids, **kinds, message=text, raw_message=text, sender={})


def bot_of(context):
    return context.create_bot(base=v11.Bot, adapter=nonebot.get_adapter(v11.Adapter), self_id="1")


async def test_dispatch_applies_nonebots_event_preprocessors(app):
    seen = []

    async def record(event: v11.Event):
        seen.append(event.get_plaintext())

    hooks = set(message._event_preprocessors)
    message.event_preprocessor(record)
    [hook] = message._event_preprocessors - hooks
    matcher = nonebot.on_fullmatch("rebuilt", handlers=[record])
    async with app.test_api() as context:
        bot = bot_of(context)
        event = platform_for(v11.Adapter.get_name()).rebuild(event_of("said"), ["rebuilt"], None)
        status = await Dispatch(
            bot, platform_for(bot.type), event, [matcher], [matcher], AsyncMock()
        ).run()
    message._event_preprocessors.remove(hook)
    matcher.destroy()
    assert (status, seen) == (Status.SILENT, ["rebuilt", "rebuilt"])
    assert inspect.iscoroutinefunction(message._apply_event_postprocessors)
    assert message._run_preprocessors == message._run_postprocessors == set()


def test_a_param_is_solved_with_the_events_own_stack():
    assert inspect.iscoroutinefunction(Param._solve)
    assert "param._solve(**params)" in inspect.getsource(Dependent._solve_field)
    assert "stack=stack" in inspect.getsource(message._apply_event_preprocessors)


def test_a_handlers_dependency_shows_that_it_reads_arguments():
    async def reads(text: v11.Message = CommandArg()): ...

    async def ignores(event: v11.Event): ...

    for handler in (reads, ignores):
        matcher = nonebot.on_message(handlers=[handler])
        matcher.destroy()
        assert read_command(matcher).reads_arguments == (handler is reads)


def test_a_shell_commands_subcommands_are_among_its_parsers_actions():
    parser = ArgumentParser("shelf")
    subcommands = parser.add_subparsers()
    subcommands.add_parser("put", aliases=["p"]).add_argument("book")
    subcommands.add_parser("list").add_argument("--by", choices={"name": 1})
    matcher = nonebot.on_shell_command("shelf", parser=parser)
    matcher.destroy()
    assert read_command(matcher).info.syntax == ("{put,p,list} ...; put book; list [--by {name}]",)


def test_stop_propagation_shows_on_the_instance():
    matcher = Matcher()
    assert "block" not in vars(matcher)
    matcher.stop_propagation()
    assert vars(matcher)["block"] is True


@pytest.mark.parametrize(
    ("pattern", "forms"),
    [
        (r"^\s*(刷新|重置)(?P<name>今日)\s*$", ("刷新今日", "重置今日")),
        (r"^/(图片)?译\s+(.+)", ("/译 …",)),
        (r"[选要](\S*)吧", ("选…吧", "要…吧")),
        (r"^\d+$", ()),
        ("^码[0123456789ABCDEF]{4}$", ("码…",)),
        (
            "|".join(f"^{first}炉$" for first in "开关擦修搬换买卖租借"),
            tuple(f"{first}炉" for first in "开关擦修搬换买卖租借"),
        ),
    ],
)
def test_pythons_regex_parser(pattern, forms):
    assert forms_of(pattern) == forms


@pytest.fixture
def alconna():
    return nonebot.require("nonebot_plugin_alconna")


@needs_alconna
def test_alconnas_parser(alconna):
    command = alconna.Alconna("private")
    assert command._parse(alconna.UniMessage("private")).matched
    assert isinstance(command._hash, int)


@needs_alconna
def test_alconnas_rules(alconna):
    parent = alconna.on_alconna("parent")
    child = parent.dispatch("a", "b")
    [rule], [child_rule] = ([c.call for c in m.rule.checkers] for m in (parent, child))
    for matcher in (child, parent):
        nonebot.matcher.matchers[matcher.priority].remove(matcher)
    assert type(child_rule) is alconna.params._Dispatch
    assert (rule.__module__, child_rule.__module__) == _RULE_MODULES
    assert (child.__bases__, child.basepath) == ((parent,), "a")
    closure = inspect.getclosurevars(child_rule.fn).nonlocals
    assert (closure["value"], closure["additional"]) == ("b", None)


@needs_alconna
def test_alconnas_builder(alconna):
    builder = alconna.uniseg.adapters.alter_get_builder(v11.Adapter.get_name())
    built = builder.generate("hug" + v11.MessageSegment.at(2))
    assert built == [alconna.Text("hug"), alconna.At("user", "2")]


@needs_alconna
async def test_alconnas_cache_key(app, alconna):
    read_id = getattr(alconna, "get_message_id", None) or alconna.UniMessage.get_message_id
    event = platform_for(v11.Adapter.get_name()).rebuild(event_of("said"), ["rebuilt"], None)
    async with app.test_api() as context:
        message_id = read_id(event, bot_of(context))
    assert message_id == "4"
    # Earlier releases cache nothing by message id.
    if ALCONNA >= (0, 55, 2):
        assert message_id not in {"4": "the sentence"}
