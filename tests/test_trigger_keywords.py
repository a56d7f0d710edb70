"""A sentence that sets off another plugin's keyword, and that the plugin can't read."""

import pytest

from kit.model_server import call

KEYWORDS = """
from nonebot import on_keyword, on_message
from nonebot.adapters import Event
from nonebot.matcher import Matcher


def answering(word, reply, **options):
    @on_keyword({word}, priority=5, **options).handle()
    async def _(matcher: Matcher):
        await matcher.send(reply)
        if word == "脏话":
            matcher.stop_propagation()


answering("出门", "没有识别到地点", block=True)
answering("下班", "时间格式不对", block=False)
answering("打卡", "打卡成功", block=True)
answering("广告", "内容不合法", block=True)
answering("脏话", "听不懂", block=False)


@on_keyword({"订票"}, priority=5, block=True).got("when", "没有识别到日期，哪天？")
async def _(matcher: Matcher):
    await matcher.finish("订好了")


@on_message(priority=20, block=False).handle()
async def _(matcher: Matcher, event: Event):
    if "黑户" in event.get_plaintext():
        matcher.stop_propagation()
"""
BOT = {"plugins": ["weather", "keywords", "quiz"], "files": {"keywords.py": KEYWORDS}}
WEATHER = call("plugins_weather", "/天气 北京")


@pytest.mark.parametrize(("word", "reply"), [("出门", "没有识别到地点"), ("下班", "时间格式不对")])
async def test_the_command_is_offered_after_the_plugins_reply(room, word, reply):
    first, offer = await room.say(f"@bot 等会{word}，北京冷吗", WEATHER)
    assert first == reply
    assert offer.startswith("将要执行：/天气 北京")
    assert await room.say("确认") == ["weather</天气 北京>"]


async def test_it_is_offered_while_a_plugin_waits_for_someone_else(room):
    await room.say("/等任何人")
    _, offer = await room.other().say("@bot 明天出门，北京冷吗", WEATHER)
    assert offer.startswith("将要执行：/天气 北京")
    assert await room.say("好") == ["waiter<好>"]


async def test_small_talk_gets_no_second_reply(room):
    assert await room.say("@bot 我不爱出门", "宅着也好") == ["没有识别到地点"]


@pytest.mark.parametrize(
    ("sentence", "reply"),
    [
        ("帮我打卡", "打卡成功"),
        ("发个广告", "内容不合法"),
        ("说句脏话", "听不懂"),
        ("帮我订票", "没有识别到日期，哪天？"),
        ("出门", "没有识别到地点"),
        ("黑户要出门，北京冷吗", "没有识别到地点"),
    ],
)
async def test_anything_else_stays_the_plugins_and_costs_no_call(room, sentence, reply):
    assert await room.say(f"@bot {sentence}") == [reply]
