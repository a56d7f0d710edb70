"""The help that code writes: a plugin's usage, and sentences to try."""

import pytest

from nonebot_plugin_llm_plugins_call.routing.help import manual, usages_of
from nonebot_plugin_llm_plugins_call.routing.overview import hint
from nonebot_plugin_llm_plugins_call.tools import Menu
from nonebot_plugin_llm_plugins_call.tools.item import MenuItem
from nonebot_plugin_llm_plugins_call.tools.ranking import Ranking
from nonebot_plugin_llm_plugins_call.tools.tool import CommandInfo, Description, Option
from tests.stubs import caller_saying


def command(form, *notes, **more):
    return CommandInfo((form,), notes=notes, **more)


def oven_with(*commands, title="厨房", **more):
    return MenuItem("oven", Description(title, title, commands=commands, **more))


def menu_of(oven):
    return Menu({}, {"oven": oven}, {}, {}, {}, Ranking())


def help_for(oven):
    return manual(caller_saying("怎么烤"), menu_of(oven), "oven").splitlines()


@pytest.mark.parametrize(
    ("info", "line"),
    [
        (command("/烤", "烤炉 v1.0", "/烤 <食物>"), "/烤 <食物>"),
        (command("/烤", "东西烤好了会响", "发送“烤”开始"), "发送“/烤”开始"),
        (command("/烤", "发送「#烤 红薯」就行"), "发送「/烤 红薯」就行"),
        (command("/烤", "发送“烤红薯”就行"), "/烤：发送“烤红薯”就行"),
        (command("/烤", "- `烤`: 点火"), "/烤: 点火"),
        (command("/烤", doc="烤 - 点火"), "/烤 - 点火"),
        (command("/烤", "@我 + “烤”开始", to_me=True), "@我 + “/烤”开始"),
        (command("/烤", "烤 <食物>", to_me=True), "@我 /烤 <食物>"),
    ],
)
def test_a_commands_line_spells_it_as_this_bot_takes_it(info, line):
    assert usages_of(caller_saying("怎么烤"), oven_with(info), info) == [line]


def test_a_line_that_is_cut_still_has_its_command():
    info = command("/烤", f"{'很好吃' * 50}，发送“烤”开始")
    assert usages_of(caller_saying("怎么烤"), oven_with(info), info)[0].startswith("/烤：很好吃")


@pytest.mark.parametrize(("others", "shown"), [(0, 3), (3, 2), (7, 1)])
def test_help_gives_each_way_to_write_a_command_while_there_is_room(others, shown):
    ways = ["/烤 <食物>", "/烤 停止 熄火", "/烤 菜单 看有什么"]
    oven = oven_with(command("/烤", *ways), *(command(f"/炉{n}") for n in range(others)))
    assert [line for line in help_for(oven) if "烤" in line] == ways[:shown]


def test_help_keeps_the_order_of_the_usage_and_says_a_line_once():
    usage = ("先备料；", "/烤 <食物>", "变黄就是熟了；", "发送“/出炉”取出，发送“/熄火”收工")
    commands = command("/出炉", usage[3]), command("/熄火", usage[3]), command("/烤", usage[1])
    oven = oven_with(command("/擦"), *commands, notes=(usage[2], usage[0]), order=usage)
    assert help_for(oven) == ["厨房", *usage, "/擦"]


def test_a_long_help_loses_prose_and_no_command():
    prose = tuple(f"{number}{'烤' * 200}" for number in range(8))
    oven = oven_with(*(command(f"/炉{n}") for n in range(10)), notes=prose, order=prose)
    lines = help_for(oven)
    assert 0 < sum(line in prose for line in lines) < len(prose)
    assert lines[-9:] == [*(f"/炉{n}" for n in range(8)), "其他指令：/炉8 /炉9"]


@pytest.mark.parametrize(
    ("sentence", "options"),
    [("烤鱼怎么用", ["  -辣：多放辣椒（很辣）", "  --times <数字>：翻几次"]), ("厨房怎么用", [])],
)
def test_help_explains_the_options_of_the_command_that_was_asked_about(sentence, options):
    known = (
        Option(("-辣", "--hot"), about="多放辣椒（很辣）"),
        Option(("--raw",)),
        Option(("--times", "-t"), "<times:int>", "翻几次"),
    )
    menu = menu_of(oven_with(command("/烤鱼", options=known)))
    lines = manual(caller_saying(sentence), menu, "oven").splitlines()
    assert lines == ["厨房", "/烤鱼", *options]


def test_help_does_not_repeat_an_option_that_the_usage_explains():
    usage = ("加上 -t/--times 可以多翻几次",)
    options = (Option(("--times", "-t"), about="翻几次"),)
    oven = oven_with(command("/烤鱼", options=options), notes=usage, order=usage)
    assert manual(caller_saying("烤鱼怎么用"), menu_of(oven), "oven").count("--times") == 1


def test_help_leaves_out_a_pattern_that_tells_nothing():
    commands = command("…翻…"), command("…撒…", "盐撒肉"), command("…几分熟")
    assert help_for(oven_with(*commands)) == ["厨房", "…撒…：盐撒肉", "…几分熟"]


@pytest.mark.parametrize(
    ("title", "forms", "sentence"),
    [
        ("五子棋", ["/悔棋", "/五子棋"], "我想玩五子棋"),
        ("五子棋", ["/悔棋", "/gomoku"], "我想玩五子棋"),
        ("查快递", ["/添加单号"], "帮我查快递"),
        ("查快递", ["/添加单号", "/查快递"], "查一下快递"),
        ("五子棋，可以和机器人对战", ["/悔棋"], "我想玩五子棋"),
        ("把一段 Markdown 变成卡片", ["/card"], "帮我把一段 Markdown 变成卡片"),
        ("一张好看的 Markdown 卡片", ["/card"], "我想用card"),
        ("生成海报，可以换背景", ["/poster"], "帮我生成海报"),
        ("查询器", ["/q"], "我想用查询器"),
        ("晚饭做什么", ["/添加菜"], "晚饭做什么"),
        ("谁是内鬼游戏", ["/投票"], "我想玩谁是内鬼游戏"),
        ("能记账的", ["/add"], "我想用能记账"),
        ("A Sudoku game", ["/undo", "/sudoku"], "我想玩sudoku"),
    ],
)
def test_a_sentence_to_try_names_the_feature_and_not_one_of_its_steps(title, forms, sentence):
    menu = menu_of(oven_with(*map(command, forms), title=title))
    assert f"「{sentence}」" in hint(caller_saying(""), menu)
