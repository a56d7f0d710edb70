"""What a request shows of a large menu, `use_plugin`, and replays. No bot process."""

import re
from dataclasses import replace

import pytest

from kit.model_server import call
from nonebot_plugin_llm_plugins_call.tools import Result, Status, ToolCall
from nonebot_plugin_llm_plugins_call.tools.tool import CommandInfo, Description, Example
from tests.stubs import StubBot, StubTool

WORDS = [chr(0x9F00 + number) * 2 for number in range(40)]
MEMES = [chr(0x7000 + number) * 3 for number in range(447)]


@pytest.fixture
def bot(tmp_path):
    crowd = [
        StubTool(f"many{n}", f"{w}工具", [f"/{w} <内容>", f"/{w}榜"]) for n, w in enumerate(WORDS)
    ]
    crowd[5].examples = (Example("肚子饿了"),)
    weather = StubTool("weather", "查天气", ["/天气 <城市>", "/预报 三天的"])
    memes = StubTool(
        "memes", "表情包", [f"/{word} <图> 第{n}种做法" for n, word in enumerate(MEMES)]
    )
    return StubBot(tmp_path, *crowd, weather, memes)


def use(name, command=None):
    return call("use_plugin", command, name=name)


def weather(city):
    return use("weather", f"/天气 {city}")


def stable(request):
    return request["tools"], request["messages"][0]


async def test_what_varies_comes_last(bot):
    await bot.say("天气真好", "是呀")
    assert set(bot.model.tools) == {"ask", "show_help", "use_plugin"}
    assert "/天气 <城市>" in bot.model.asked
    assert "many7" not in bot.model.asked
    await bot.say("别的事", use("many7"), "好")
    first, second, third = bot.model.requests
    assert stable(first) == stable(second) == stable(third)
    assert third["messages"][:2] == second["messages"]
    for number, word in enumerate(WORDS):
        assert f"many{number} {word}工具：/{word} <内容>" in first["messages"][0]["content"]


@pytest.mark.parametrize("first", [weather("甲"), call("weather", "/天气 甲")])
async def test_a_command_that_was_shown_runs_at_once(bot, first):
    await bot.say("甲地天气", first)
    assert bot.ran == ["/天气 甲"]


async def test_traditional_characters_find_a_simplified_manual(bot):
    await bot.say("預報一下", "好")
    assert "/预报 三天的" in bot.model.asked


async def test_what_the_index_shows_runs_at_once(bot):
    await bot.say("随便", use("many7", f"/{WORDS[7]} x"))
    assert bot.ran == [f"/{WORDS[7]} x"]
    await bot.say("谁第一", use("many9", f"/{WORDS[9]}榜"))
    assert bot.ran == [f"/{WORDS[9]}榜"]


@pytest.mark.parametrize("command", [None, f"/{WORDS[7]}榜 guessed", "/invented"])
async def test_anything_more_gets_the_manual_first(bot, command):
    await bot.say("随便", use("many7", command), use("many7", f"/{WORDS[7]} x"))
    assert bot.ran == [f"/{WORDS[7]} x"]
    assert f"/{WORDS[7]} <内容>" in bot.model.results[0]


@pytest.mark.parametrize(
    ("command", "at_once"),
    [
        ("/登记 甲 乙", True),
        ("/昨日账单", True),
        ("/昨日账单 全部", False),
        ("/账单", False),
        ("/对账", False),
        ("/封账", True),
        ("/导账 -n 3", True),
        ("/导账 -f pdf", False),
        ("/导账 [at:me]", False),
        ("/导账 -x", False),
        ("/催账 [at:1]", True),
        ("/缓账 [at:1] 5", False),
        ("/销账 3", False),
        (f"/{MEMES[99]} 甲", True),
        ("/转圈 甲", False),
        ("/慢放 甲", False),
    ],
)
async def test_a_manual_that_would_add_nothing_is_not_opened(tmp_path, command, at_once):
    ledger = [
        CommandInfo(("/登记",), reads_arguments=True),
        CommandInfo(("/账单",), ("[日期]", *WORDS[:12]), "(今日|昨日)账单", doc="查账"),
        CommandInfo(("/对账",), notes=("后面要加月份",), reads_arguments=True),
        CommandInfo(("/封账",), notes=("不再记录",)),
        CommandInfo(("/导账",), ("[-n <行数>]", "[-f <格式>]"), doc="格式是 csv 或 xlsx"),
        CommandInfo(("/催账",), notes=("催账 @某人：提醒还钱", "单位是天")),
        CommandInfo(("/缓账",), notes=("缓账 @某人 [期限]", "单位是天")),
        CommandInfo(("/销账",), notes=("销账 删掉一笔，同上",)),
    ]
    pictures = [CommandInfo((f"/{word}",), ("[图]",)) for word in MEMES[:100]]
    pictures += [
        CommandInfo(("/转圈",), ("[图]", "[圈数]")),
        CommandInfo(("/慢放",), ("[图]",), doc="只能用动图"),
    ]
    tools = [StubTool("ledger", "账本", ledger), StubTool("pictures", "作图", pictures)]
    crowd = [StubTool(f"many{n}", w, [f"/{w} {w * 20}"]) for n, w in enumerate(WORDS)]
    bot = StubBot(tmp_path, *tools, *crowd)
    name = "ledger" if "账" in command or "登记" in command else "pictures"
    await bot.say(f"来个{MEMES[3]}", use(name, command), *([] if at_once else ["好"]))
    assert "/登记;(今日|昨日)账单" in bot.model.requests[0]["messages"][0]["content"]
    assert bot.ran == [command] * at_once


class Wordless(StubTool):
    """It reads whole sentences with its own code, so it has only notes."""

    def describe(self, permissions):
        return Description(self.title, self.title, notes=tuple(self.notes))

    async def check(self, caller, call):
        # Its own code accepts any wording.
        action = await super().check(caller, ToolCall(call.name, {"command": "罚站"}))
        text = call.string("command")

        async def run(progress):
            self.ran.append(text)
            return Result(Status.ANSWERED)

        return replace(action, text=text, run=run, sections=("",))


@pytest.mark.parametrize(
    ("command", "at_once"),
    [
        ("罚站 小明", True),
        ("明天上午9点罚站 [at:1]", True),
        ("罚站 [at:me]", False),
        ("免除全班罚站", False),
    ],
)
async def test_a_wordless_plugin_is_opened_for_the_speaker_or_a_new_wording(
    tmp_path, command, at_once
):
    teacher = Wordless(
        "teacher", "罚站", ["罚站 @某人", *(f"{word * 9} 罚我" for word in MEMES[:80])]
    )
    bot = StubBot(tmp_path, teacher)
    await bot.say("罚站一会儿", use("teacher", command), *([] if at_once else ["好"]))
    assert bot.ran == [command] * at_once
    assert "teacher 罚站：罚站 @某人" in bot.model.requests[0]["messages"][0]["content"]


async def test_a_wordless_plugin_opens_whole(tmp_path):
    lines = [f"{word * 5} 罚我" for word in MEMES[:80]]
    crowd = [StubTool(f"many{n}", w, [f"/{w} {w * 20}"]) for n, w in enumerate(WORDS)]
    bot = StubBot(tmp_path, Wordless("teacher", "罚站", lines), *crowd)
    await bot.say("随便", use("teacher"), "好")
    assert [line for line in lines if line not in bot.model.results[0]] == []


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (CommandInfo(("/开启夜灯", "/关闭夜灯", "/点灯")), "/开启夜灯|/关闭夜灯"),
        (CommandInfo(("/启用开关", "/开启开关", "/禁用开关")), "/启用开关|/禁用开关"),
        (CommandInfo(("/开灯", "/关灯"), notes=("开灯 <房间>",)), "/开灯|/关灯…"),
        (
            CommandInfo(("/配色",), ("[str…]", "[@=str…]"), notes=("配色 {灯}={色}",)),
            "配色 {灯}={色}",
        ),
        (CommandInfo(("/配色",), ("<arg>", "<Image>"), notes=("配色 + 颜色",)), "/配色…"),
    ],
)
async def test_an_index_line_hides_no_opposite_and_no_separator(tmp_path, command, line):
    crowd = [StubTool(f"many{n}", w, [f"/{w} {w * 20}"]) for n, w in enumerate(WORDS)]
    bot = StubBot(tmp_path, StubTool("lamp", "灯", [command]), *crowd)
    await bot.say("随便", "好")
    assert f"lamp 灯：{line}" in bot.model.requests[0]["messages"][0]["content"].splitlines()


async def test_a_later_steps_manual_comes_in_the_same_round(bot):
    await bot.say("两件事", [use("many7"), use("many8")], "好")
    assert f"/{WORDS[8]} <内容>" in bot.model.results[1]


async def test_keywords_find_a_tool(bot):
    await bot.say("嗯哼", use("城市 预报"), weather("甲"))
    assert bot.ran == ["/天气 甲"]


async def test_a_large_plugin_is_cut_by_command_and_opens_whole(bot):
    await bot.say(f"来个{MEMES[300]}", use(f"memes {MEMES[400]}"), "好")
    assert f"/{MEMES[300]} <图> 第300种做法\n（节选）" in bot.model.asked
    assert "第400种" not in bot.model.asked
    assert "第400种" in bot.model.results[0]
    assert [word for word in MEMES if f"/{word}" not in bot.model.results[0]] == []


async def test_examples_and_successes_teach_the_ranking(bot):
    await bot.say("我肚子好饿", "嗯")
    assert "## many5" in bot.model.asked
    await bot.say("秋裤该穿吗", use("weather"), weather("甲"))
    await bot.say("穿不穿秋裤", "嗯")
    assert "## weather" in bot.model.asked


async def test_learned_sentences_displace_nothing(bot):
    for number in range(12):
        await bot.say(
            f"城市天气预报城市天气预报{number}", use(f"many{number}", f"/{WORDS[number]}榜")
        )
    await bot.say("城市天气预报", "嗯")
    assert "## weather" in bot.model.asked


async def test_a_follow_up_gets_the_last_turns_tool(bot):
    await bot.say("查天气啦", weather("北京"), user="one")
    await bot.say("那乌鲁木齐呢", weather("乌"), user="one")
    assert bot.ran == ["/天气 乌"]


async def test_a_sentence_is_replayed_once_two_people_got_the_same_command(bot):
    for city in ("拉", "拉萨", "拉萨"):
        await bot.say("拉萨天气如何", weather(city))
    await bot.say("拉萨天气如何", user="stranger")
    assert bot.ran == ["/天气 拉萨"]
    # Now they have a conversation, in which the sentence may mean something else.
    await bot.say("拉萨天气如何", "刚说过啦", user="stranger")


@pytest.mark.parametrize(
    ("sentence", "answers"),
    [
        ("魔都天气", [weather("上海")]),
        ("甲天气和乙天气", [[weather("甲"), weather("乙")]]),
        ("丙天气", [use("weather", "/气温"), weather("丙")]),
        ("用密码 abc 查天气", [weather("abc")]),
        ("天气 a1b2c3d4e5f6a7b8c9", [weather("a1b2c3d4e5f6a7b8c9")]),
        ("己天气然后说说", [call("weather", "/天气 己", want_output=True), "好"]),
        ("天气 SILENT", [weather("SILENT")]),
        ("天气 CRASHED", [weather("CRASHED")]),
    ],
)
async def test_unsafe_sentences_are_not_replayed(bot, sentence, answers):
    for _ in range(3):
        await bot.say(sentence, *answers)
    assert len(bot.model.requests) == 3 * len(answers)


async def test_a_further_tool_adds_only_what_the_index_leaves_out(tmp_path):
    long_usage = f"/苹果派 <馅> <个数> 苹果香蕉{MEMES[0] * 12}"
    best = StubTool("best", "苹果香蕉", ["/苹果香蕉 <数量>"])
    further = StubTool("further", "苹果香蕉店", ["/苹果汁 <杯数>", long_usage])
    told = StubTool("told", "苹果香蕉摊", ["/苹果干 <斤数>"])
    crowd = [StubTool(f"many{n}", w, [f"/{w} {w * 20}"]) for n, w in enumerate(WORDS)]
    bot = StubBot(tmp_path, best, further, told, *crowd)
    await bot.say("要苹果香蕉", "好")
    system, asked = bot.model.requests[0]["messages"][0]["content"], bot.model.asked
    assert "/苹果汁 <杯数>" in system
    assert "/苹果干 <斤数>" in system
    assert f"## best\n/苹果香蕉 <数量>\n## further\n{long_usage}\n（节选）" in asked
    assert "told" not in asked


@pytest.mark.parametrize(
    ("sentence", "found"),
    [
        ("八点半喊醒", "alarm"),
        ("每週叫醒", "alarm"),
        ("[at:1] 太吵", "mute"),
        ("[image:1] 弄糊", "blur"),
        ("好吧，咱们说说看那些", None),
    ],
)
async def test_an_arguments_kind_finds_a_manual_that_shares_no_word(tmp_path, sentence, found):
    tools = [
        StubTool("alarm", "闹铃", ["/闹铃 07:30"]),
        StubTool("mute", "禁言", ["/禁言 @用户"]),
        StubTool("blur", "滤镜", ["/滤镜 <Image>"]),
        StubTool("chatty", "说说看", ["/说说 好的，咱们看那些"]),
    ]
    crowd = [StubTool(f"many{n}", w, [f"/{w} {w * 20}"]) for n, w in enumerate(WORDS)]
    bot = StubBot(tmp_path, *tools, *crowd)
    await bot.say(sentence, "好")
    assert re.findall(r"## (\w+)", bot.model.asked) == ([found] if found else [])


async def test_the_owners_words_are_sent_though_the_index_has_the_command(tmp_path):
    about = f"苹果香蕉，{MEMES[1] * 10}，只卖到中午"
    best = StubTool("best", about, ["/苹果香蕉 <数量>"])
    further = StubTool(
        "further", "苹果香蕉店", ["/下单 <东西>"], examples=(Example("送苹果", "/下单 果篮"),)
    )
    crowd = [StubTool(f"many{n}", w, [f"/{w} {w * 20}"]) for n, w in enumerate(WORDS)]
    bot = StubBot(tmp_path, best, further, *crowd)
    await bot.say("要苹果香蕉", "好")
    assert f"## best {about}" in bot.model.asked
    assert "## further\n“送苹果” → /下单 果篮" in bot.model.asked
