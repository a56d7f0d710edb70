"""What is taken out of a plugin's texts for a person who may not run all of its commands."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nonebot_plugin_llm_plugins_call.sources.plugins.patterns import Pattern
from nonebot_plugin_llm_plugins_call.sources.plugins.usage import blocks
from nonebot_plugin_llm_plugins_call.sources.plugins.withheld import Signs, Withheld

RESTRICTED = Signs(
    [], [*map(Pattern, [r"^#(.+)$", r"^/(\w+) (\d+)$", r"^\d+$", r"^(\w+)加\d+分$"])]
)
WITHHELD = Withheld(RESTRICTED, Signs(["查询"], [Pattern(r"^/(\w+)几成$")]))


@pytest.mark.parametrize(
    "line",
    [
        "#借火 名字 | 问人借",
        "- `#借火`",
        "示例：/关阀 30",
        "/关阀 <分钟> 关一会儿",
        "发送“老王加5分”即可",
        "老王加5分 给人记一笔",
        "/查询 /关阀 30",
    ],
)
def test_an_example_of_a_restricted_pattern_is_withheld(line):
    assert WITHHELD.clean(line) == ""


@pytest.mark.parametrize(
    "line",
    [
        "/查询 30",
        "发送 /查询 看看",
        "查询：100",
        "/牛排几成 看火候",
        "每天 3 次",
        "开/关都行",
        "# 用法",
    ],
)
def test_other_lines_stay_whole(line):
    assert WITHHELD.clean(line) == line


@given(st.lists(st.sampled_from(["#借火 ", "/查询 ", "说明", "，", " | ", "\n"])).map(" ".join))
def test_no_usage_block_keeps_such_an_example(usage):
    assert not any("借火" in WITHHELD.clean(block) for block in blocks(usage))


def test_a_pattern_that_takes_years_is_given_up():
    slow = Withheld(Signs([], [Pattern(r"^(啊|啊啊)+$")]), Signs([]))
    assert not slow.finds("啊" * 100 + "呀")


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("暂停/删除闹钟 [编号]", True),
        (r"写法：添加菜谱(全局)?名(\S+)", True),
        ("查看闹钟 [编号]", False),
        ("可以删除，也可以添加", False),
    ],
)
def test_a_template_that_has_only_the_start_of_a_pattern_is_found(line, found):
    patterns = [Pattern(r"^(查看|删除)闹钟\s*(alarm_\d+)$"), Pattern(r"^添加菜谱(全局)?名(\S+)")]
    assert Withheld(Signs([], patterns), Signs(["查看闹钟"])).finds(line) is found
