"""Reports the event that it gets, and answers in every way that plugins do."""

import asyncio
import json
from pathlib import Path

from nonebot import on_command, require
from nonebot.adapters import Bot, Event
from nonebot.adapters.onebot import v11, v12
from nonebot.matcher import current_event

from ._kit import note

require("nonebot_plugin_saa")
from nonebot_plugin_saa import Text


async def sees_its_own_event(event: Event):
    return current_event.get(event) is event


def shape(message):
    return [[segment.type, *map(str, segment.data.values())][:2] for segment in message]


@on_command("mirror", rule=sees_its_own_event).handle()
async def _(event: Event):
    whole = json.loads(event.model_dump_json())
    await note(
        {
            "message": shape(event.message),
            "original": shape(event.original_message),
            "raw": whole.get("raw_message", whole.get("alt_message")),
            "ids": [int(whole[key]) for key in ("user_id", "group_id", "message_id")],
            "quote": event.reply and int(event.reply.message_id),
            "to_me": event.to_me,
            "extra": whole.get("message_format"),
        }
    )


@on_command("绑定房间").handle()
@on_command("quiet").handle()
async def _():
    await note("quiet ran")


@on_command("crash").handle()
async def _():
    raise RuntimeError("the plugin's own fault")


@on_command("long").handle()
async def _():
    await Text("长" * 5000 + "尾巴").finish()


@on_command("link").handle()
async def _():
    await Text("详情见 https://wiki.example.org/a").finish()


@on_command("task").handle()
async def _(bot: Bot, event: Event):
    await asyncio.create_task(bot.send(event, "from a task"))


@on_command("picture").handle()
async def _(bot: Bot, event: Event):
    segments = v11.MessageSegment if isinstance(bot, v11.Bot) else v12.MessageSegment
    await bot.send(event, "a picture" + segments.image("base64://AAAA"))


@on_command("whisper").handle()
async def _(bot: Bot, event: Event):
    if isinstance(bot, v11.Bot):
        await bot.send_private_msg(
            user_id=event.user_id, group_id=event.group_id, message="口令 42"
        )
    else:
        await bot.send_message(detail_type="private", user_id=event.user_id, message="口令 42")


@on_command("forward").handle()
async def _(bot: v11.Bot, event: Event):
    node = v11.MessageSegment.node_custom(1, "a", "forwarded text")
    await bot.send_group_forward_msg(group_id=event.group_id, messages=[node])


@on_command("slow").handle()
async def _(bot: Bot, event: Event):
    await asyncio.sleep(1.5)
    await bot.send(event, "slow done")


@on_command("private").handle()
async def _(event: v11.PrivateMessageEvent | v12.PrivateMessageEvent):
    await note("private ran")


@on_command("eleven").handle()
async def _(event: v11.GroupMessageEvent):
    await note("eleven ran")


@on_command("twelve").handle()
async def _(bot: v12.Bot):
    await note("twelve ran")


@on_command("save").handle()
async def _():
    await asyncio.to_thread(Path("began").touch)
    await asyncio.sleep(0.7)
    await asyncio.to_thread(Path("ended").touch)
