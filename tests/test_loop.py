"""The loop and the executor, with no bot process."""

import pytest

from kit.model_server import call
from kit.world import words
from nonebot_plugin_llm_plugins_call.tools import may_harm
from tests.stubs import StubBot, StubTool


@pytest.fixture
def bot(tmp_path):
    notes = StubTool("notes", "便签", ["/list", "/add <文字>"])
    return StubBot(tmp_path, notes, StubTool("admin", "", ["/mute <人>"], confirm=True))


def notes(command, **options):
    return call("notes", command, **options)


async def test_calls_run_in_order_and_end_the_request(bot):
    assert await bot.say("两件事", [notes("/add 甲"), notes("/list")]) == []
    assert bot.ran == ["/add 甲", "/list"]


@pytest.mark.parametrize("sentence", ["记6次", "记十二次", "three times"])
async def test_the_model_decides_how_often_up_to_five_steps(bot, sentence):
    assert await bot.say(sentence, [notes("/add 甲")] * 3) == []
    assert len(bot.ran) == 3
    assert await bot.say(sentence, [notes("/add 甲")] * 7) == [
        "步骤太多了，后面的没有执行，请分开说。"
    ]
    assert len(bot.ran) == 5


async def test_a_call_repeats_in_a_later_round_only_with_something_between(bot):
    listing, adding = notes("/list", want_output=True), notes("/add 甲", want_output=True)
    assert await bot.say("看看再加再看", listing, listing, adding, listing, "好了") == ["好了"]
    assert bot.ran == ["/list", "/add 甲", "/list"]


async def test_a_miss_holds_back_later_steps_and_earlier_ones_do_not_run_twice(bot):
    first, last = [notes("/add 甲"), notes("/add 乙")], notes("/add 丙")
    await bot.say("四件事", [*first, notes("/nothing"), last], [*first, notes("/list"), last])
    assert bot.ran == ["/add 甲", "/add 乙", "/list", "/add 丙"]


@pytest.mark.parametrize("ending", ["CRASHED", "REFUSED", "WAITING"])
async def test_a_plan_ends_with_a_step_that_did_not_succeed(bot, ending):
    await bot.say("两件事", [notes(f"/add {ending}"), notes("/list")])
    assert bot.ran == [f"/add {ending}"]


async def test_an_unconfirmed_step_ends_the_plan(bot):
    said = await bot.say("两件事", [call("admin", "/mute 甲"), notes("/list")], confirms=False)
    assert (said, bot.ran) == (["将要执行：\n1. /mute 甲\n2. /list"], [])


async def test_a_result_goes_back_only_when_wanted(bot):
    assert await bot.say("看完说说", notes("/list", want_output=True), "没有便签") == ["没有便签"]
    assert bot.model.results == ["已执行并回复：</list>"]
    assert await bot.say("看看就好", notes("/list", want_output=True), "") == []


@pytest.mark.parametrize("text", ["签到成功！今天获得 10 积分", "三峡大坝早已完成"])
async def test_words_with_no_run_are_marked_and_never_hidden(bot, text):
    assert await bot.say("你好", text) == [words(text)]
    crash = notes("/add CRASHED", want_output=True)
    assert await bot.say("记一下", crash, text) == [words(text)]


@pytest.mark.parametrize("last", [notes("/nothing"), "办好啦"])
async def test_a_second_miss_or_a_claim_after_one_ends_with_the_usage(bot, last):
    [said] = await bot.say("记一下", notes("/nothing"), last)
    assert said.startswith("没能执行。\n便签\n")
    assert "/add <文字>" in said


@pytest.mark.parametrize(
    "last", [call("ask", question="记什么？"), call("show_help"), call("show_help", name="notes")]
)
async def test_a_question_or_help_ends_the_request_after_a_miss_too(bot, last):
    [said] = await bot.say("记一下", last, user="one")
    assert await bot.say("记一下", notes("/nothing"), last, user="two") == [said]


async def test_a_declined_step_ends_the_request_after_a_miss_too(bot):
    said = await bot.say("管管", notes("/nothing"), call("admin", "/mute 甲"), confirms=False)
    assert (said, bot.ran) == (["将要执行：/mute 甲"], [])


async def test_a_miss_is_not_made_good_by_a_manual_or_a_repeat(bot):
    opening, adding = call("use_plugin", name="notes"), notes("/add 甲")
    [said] = await bot.say("记一下", notes("/nothing"), opening, "办好啦")
    assert said.startswith("没能执行。")
    [said] = await bot.say("两件事", [adding, notes("/nothing")], adding, "办好啦")
    assert said.startswith("没能执行。")


async def test_at_most_six_model_calls(bot):
    said = await bot.say("绕圈", *[call("use_plugin", name="别的")] * 6)
    assert said == ["没能执行。\n没有找到合适的指令。"]


async def test_help_with_no_name_is_not_that_of_a_plugin_with_no_title(bot):
    [said] = await bot.say("你会什么", call("show_help"))
    assert "便签" in said
    assert "mute" in said


async def test_only_a_few_turns_are_kept(bot):
    for turn in "甲乙丙丁戊":
        await bot.say(f"闲话{turn}", "嗯", user="one")
    assert "闲话甲" not in bot.model.asked
    assert "闲话乙" in bot.model.asked


@pytest.mark.parametrize(
    ("text", "harmful"), [("preset", False), ("reset", True), ("deleteNote", True)]
)
def test_a_harmful_word_is_a_word_of_its_own(text, harmful):
    assert may_harm(text) == harmful


async def test_a_tool_whose_own_name_has_the_stores_prefix_is_reached(tmp_path):
    prefixed = StubTool("nonebot_plugin_search", "搜插件", ["/find <词>"])
    bot = StubBot(tmp_path, prefixed, StubTool("search", "搜网页", ["/web <词>"]))
    assert await bot.say("找个签到插件", call("nonebot_plugin_search", "/find 签到")) == []
    assert bot.ran == ["/find 签到"]
