"""Which commands an index shows how to write, so that they run without their manual."""

import pytest

from nonebot_plugin_llm_plugins_call.tools.index import index_of, restricted_index_of
from nonebot_plugin_llm_plugins_call.tools.item import MenuItem
from nonebot_plugin_llm_plugins_call.tools.tool import CommandInfo, Description

PROSE = "这条指令很好用，大家都喜欢，作者也经常用，有问题可以到项目主页去提"


def item(name, *commands):
    infos = tuple(CommandInfo((word,), notes=tuple(notes)) for word, *notes in commands)
    return MenuItem(name, Description("厨房", "厨房", commands=infos))


@pytest.mark.parametrize(
    ("notes", "shown"),
    [
        (["/烤 <食物>"], "/烤 <食物>"),
        ([f"输入'烤 [食物]'就行，{PROSE}"], "/烤 [食物]"),
        ([PROSE, PROSE, "请输入食物，如：烤 红薯"], "/烤 红薯"),
        # A short line would leave out the unit, an argument, an option or the line break.
        (["/烤 <食物> <时长>", "时长的单位是秒"], None),
        ([f"输入'烤 [食物] [火力]'就行，{PROSE}"], None),
        ([f"输入'烤 [x]个[y]'就行，{PROSE}"], None),
        ([f"输入'烤 [食物]'就行，{PROSE}", "加辣：烤 红薯 -辣"], None),
        (["烤 [火力]\n[食物]"], None),
        ([PROSE, PROSE, "随时可以用烤 命令"], None),
    ],
)
def test_a_line_shows_all_of_a_commands_syntax_or_none(notes, shown):
    line = index_of([item("oven", ("/烤", *notes))])["oven"]
    assert line.text.removesuffix("…") == f"oven 厨房：{shown or '/烤'}"
    assert line.shows == ({"/烤"} if shown else set())


def test_the_second_index_has_what_the_first_lacks():
    public = {"oven": item("oven", ("/烤",)), "sink": item("sink", ("/洗",))}
    own = [item("oven", ("/烤",), ("/拆", "/拆 <编号>")), public["sink"], item("gas", ("/关",))]
    lines = restricted_index_of(own, public)
    assert {line.text for line in lines.values()} == {"oven：/拆 <编号>", "gas 厨房：/关"}
    assert lines["oven"].shows == {"/拆"}


def test_no_tool_drops_out_of_an_index_however_many_there_are():
    crowd = [item(f"tool_number_{n}", ("/烤", "/烤 <食物>")) for n in range(3000)]
    assert len(index_of(crowd)) == len(restricted_index_of(crowd, {})) == 3000


@pytest.mark.parametrize("size", [100, 500, 700, 900])
def test_no_tool_gets_more_commands_for_its_place_in_the_alphabet(size):
    commands = [(f"/{word}", f"/{word} <食物> <火力>") for word in "烤炸煎炖蒸煮"]
    lines = index_of([item(f"tool{n:03}", *commands) for n in range(size)])
    assert len({line.shows for line in lines.values()}) == 1


@pytest.mark.parametrize(
    ("syntax", "notes", "shown"),
    [
        ("<str…>", ("先写火力，再写食物",), False),
        ("<arg> <img:Image>", ("如：烤 50%",), False),
        ("<str…>", (), True),
        ("<food>", ("烤点东西",), True),
    ],
)
def test_a_nameless_argument_waits_for_the_notes_that_explain_it(syntax, notes, shown):
    command = CommandInfo(("/烤",), (syntax,), notes=notes)
    lines = index_of([MenuItem("oven", Description("厨房", "厨房", commands=(command,)))])
    assert bool(lines["oven"].shows) is shown


def test_a_line_says_that_there_are_options_which_it_has_no_room_for():
    command = CommandInfo(("/烤",), tuple(f"[-{name} <{PROSE}>]" for name in "ab"))
    lines = index_of([MenuItem("oven", Description("厨房", "厨房", commands=(command,)))])
    assert (lines["oven"].text, lines["oven"].shows) == ("oven 厨房：/烤 [-…]", set())


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (CommandInfo(("先烤…再烤…",)), "先烤<1>再烤<2>"),
        (CommandInfo(("先烤…再烤…",), notes=(PROSE,)), "先烤<1>再烤<2>"),
        (CommandInfo(("烤…",)), "烤…"),
        (CommandInfo(tuple("煎炒烹炸焖烤"), pattern="[煎炒烹炸焖烤]"), "煎|炒|烹|炸|焖|烤|…"),
        (CommandInfo(("/烤",), notes=("choices:15|45",)), "/烤 choices:15|45"),
    ],
)
def test_a_line_tells_how_many_arguments_there_are_and_which(command, shown):
    lines = index_of([MenuItem("oven", Description("厨房", "厨房", commands=(command,)))])
    assert lines["oven"].text == f"oven 厨房：{shown}"
