"""Asks questions of its own."""

from nonebot import on_command, on_message, require
from nonebot.adapters import Event
from nonebot.params import ArgPlainText

require("nonebot_plugin_waiter")
from nonebot_plugin_waiter import waiter

got = on_command("问名字")


@got.got("name", prompt="你叫什么？")
async def _(name: str = ArgPlainText()):
    await got.finish(f"got<{name}>")


def waiting(word, **options):
    matcher = on_command(word)

    @matcher.handle()
    async def _(event: Event):
        await matcher.send("请回答")

        @waiter(["message"], **options)
        async def answer(reply: Event):
            return reply.get_plaintext() if reply.get_user_id() == event.get_user_id() else None

        await matcher.finish(f"waiter<{await answer.wait(timeout=60)}>")


waiting("等回答", keep_session=True)
waiting("等回答不拦", keep_session=True, block=False)
waiting("等任何人", block=False)
waiting("拦任何人")

later = on_message(priority=50, block=False)


@later.handle()
async def _(event: Event):
    if event.get_plaintext() == "小红":
        await later.finish("later<小红>")
