"""A sentence that sets off another plugin's keyword, and that the plugin can't read."""

import pytest

from kit.model_server import call
from kit.world import words

KEYWORDS = """
from nonebot import on_keyword, on_message, on_startswith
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


@on_startswith(("课间", "1", "#备注"), priority=5).handle()
async def _(matcher: Matcher, event: Event):
    if "操" in event.get_plaintext():
        await matcher.send("做操")


@on_startswith("悄悄", priority=5).handle()
async def _():
    pass


async def listed():
    return True


@on_startswith("拦住", priority=5).handle()
@on_startswith("挑人", permission=listed, priority=5).handle()
@on_startswith("挑话", rule=listed, priority=5).handle()
async def _(matcher: Matcher, event: Event):
    if "操" in event.get_plaintext():
        await matcher.send("做操")
    elif "拦住" in event.get_plaintext():
        matcher.stop_propagation()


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


@pytest.mark.parametrize("sentence", ["课间想出去走走，北京冷吗", "10分钟后到北京，冷吗"])
async def test_a_sentence_that_only_starts_with_a_plugins_word_gets_its_command(room, sentence):
    [offer] = await room.say(f"@bot {sentence}", WEATHER)
    assert offer.startswith("将要执行：/天气 北京")
    assert await room.say("确认") == ["weather</天气 北京>"]


async def test_small_talk_that_only_starts_with_a_plugins_word_is_answered(room):
    assert await room.say("@bot 课间好无聊啊", "是啊") == [words("是啊")]


@pytest.mark.parametrize(
    "typed",
    [
        *("课间", "课间 十点到十点半", "#备注北京很冷", "悄悄记下这句话"),
        *("拦住这句话别管", "挑人的这句话", "挑话的这句话", "课间黑户问北京冷吗"),
    ],
)
async def test_a_silence_that_may_be_meant_keeps_the_message_from_us(room, typed):
    assert await room.say(f"@bot {typed}") == []


async def test_a_sentence_that_the_plugin_answers_stays_its_own(room):
    assert await room.say("@bot 课间该做操了") == ["做操"]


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
