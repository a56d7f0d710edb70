"""Asks for what is missing, complains of what is wrong, and has a game."""

from nonebot import on_command
from nonebot.adapters import Bot, Event, Message
from nonebot.params import ArgPlainText, CommandArg

from ._kit import echoing


def asking(word, question):
    matcher = on_command(word)

    @matcher.got("answer", prompt=question)
    async def _(answer: str = ArgPlainText()):
        await matcher.finish(f"{word}<{answer}>")


asking("备忘", "要记什么？")
asking("冲印", "请输入模式: gray 或 color")
asking("订座", "请输入位置，如：靠窗、过道")
asking("留名", "昵称：")
asking("小报", "日期：今天\n内容：\n一切都好")
asking("发车", "确定要发车？输入车次继续")


@on_command("计时").handle()
async def _(bot: Bot, event: Event, minutes: Message = CommandArg()):
    good = str(minutes).isdecimal()
    await bot.send(event, "开始计时" if good else "参数错误，请写 /计时 <分钟数>")


@on_command("安静").handle()
async def _(bot: Bot, event: Event):
    await bot.call_api("set_group_ban", group_id=event.group_id)


async def game_is_running():
    return True


echoing(on_command("落子", rule=game_is_running), "move")
