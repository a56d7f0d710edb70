"""What the model is offered, and what its commands then reach."""

from concurrent.futures import ThreadPoolExecutor

import nonebot
import pytest

from kit.model_server import call
from kit.process import PLUGIN
from kit.world import BUILT_IN, SUPERUSER, running
from nonebot_plugin_llm_plugins_call.sources.plugins.command import Kind
from nonebot_plugin_llm_plugins_call.sources.plugins.rules import read_command

BOT = {
    "plugins": [
        *("weather", "kinds", "odd", "broken", "shelf", "family"),
        *("secret", "manage", "rooted", "custom", "recorder", "curious"),
    ],
    "env": 'plugins_call_blacklist=["plugins.secret", "plugins.family.plugins.outlaw"]\n'
    "plugins_call_announce=false",
}


async def test_offers_plugins_with_commands_and_nothing_else(room):
    await room.say("@bot 你好", "你好")
    assert set(room.model.tools) == {
        *(*BUILT_IN, "plugins_weather", "plugins_kinds", "plugins_odd"),
        *("plugins_family", "plugins_family_plugins_own", "plugins_manage", "plugins_custom"),
    }


async def test_describes_commands_as_the_matchers_have_them(room):
    await room.say("@bot 你好", "你好")
    tools = room.model.tools
    assert "/天气|/weather" in tools["plugins_weather"]
    assert "翻译对象写的介绍\n/odd\n怪菜单 odd 详细" in tools["plugins_odd"]
    for form in ("/todo.add", "//slashed", "/dig [-n N]", "开灯…|关灯…", "…的概率", "/late"):
        assert form in tools["plugins_kinds"]
    assert "/grow：长出一条新指令" in tools["plugins_kinds"]
    assert "destroyed" not in tools["plugins_kinds"]
    assert "ownerless" not in room.model.seen


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("/todo x", "todo</todo x>"),
        ("todo x", "todo</todo x>"),
        (".todo x", "todo</todo x>"),
        ("`@我 + /todo x`", "todo</todo x>"),
        ("/todo… x", "todo</todo x>"),
        ("/todo.add x", "todo.add</todo.add x>"),
        ("/todo add x", "todo.add</todo.add x>"),
        ("/todo address", "todo</todo address>"),
        ("/slashed", "slashed<//slashed>"),
        ("two words x", "two words</two words x>"),
        ("/spaced北京", "spaced</spaced 北京>"),
        ("polite", "polite</polite>"),
        ("dig -n 3", "shell</dig -n 3>"),
        ("/开灯 2", "regex<开灯 2>"),
        ("百科 钻石", "startswith<#百科 钻石>"),
        ("下雨的概率", "endswith<下雨的概率>"),
        ("/菜单", "fullmatch<菜单>"),
        ("你看我像人吗", "keyword<你看我像人吗>"),
        ("late", "late</late>"),
    ],
)
async def test_mends_and_runs_every_kind(room, written, answer):
    assert await room.say(f"@bot 请求{room.user}", call("plugins_kinds", written)) == [answer]


async def test_a_regex_sees_the_text_as_the_adapter_escapes_it(room):
    assert await room.say("@bot 来个", call("plugins_kinds", "括号[a]")) == ["escaped<括号[a]>"]


def test_a_pattern_is_read_the_same_while_another_thread_is_busy():
    matcher = nonebot.on_regex(r"^(\w+)(\+\d)?$")
    matcher.destroy()
    with ThreadPoolExecutor(1) as pool:
        sums = [pool.submit(sum, range(3_000_000)) for _ in range(30)]
        kinds = {read_command(matcher).kind for _ in iter(sums[-1].done, True)}
    assert kinds == {Kind.CATCH_ALL}


async def test_a_matcher_made_while_running_is_offered(room):
    await room.say("/grow")
    assert await room.say("@bot 新的", call("plugins_kinds", "grown")) == ["grown</grown>"]


async def test_sub_plugins(room):
    assert await room.say("@bot 甲", call("plugins_family", "folded")) == ["folded</folded>"]
    assert await room.say("@bot 乙", call("plugins_family_plugins_own", "own")) == ["own</own>"]


async def test_bad_shell_arguments_go_back_with_the_reason(room):
    bad, good = call("plugins_kinds", "/dig -n many"), call("plugins_kinds", "/dig -n 2")
    assert await room.say("@bot 挖", bad, good) == ["shell</dig -n 2>"]
    assert "invalid int value" in room.model.results[0]


async def test_a_second_miss_ends_with_the_usage(room):
    miss = call("plugins_weather", "/气温 北京")
    [said] = await room.say("@bot 冷吗", miss, miss)
    assert "没有这样的指令" in room.model.results[0]
    assert said.startswith("没能执行")
    assert "/天气 <城市>" in said


async def test_after_a_miss_the_model_cannot_claim_success(room):
    [said] = await room.say("@bot 冷吗", call("plugins_weather", "/气温"), "查好啦，不冷")
    assert said.startswith("没能执行")


async def test_a_longer_command_of_another_plugin_is_not_reached(room):
    shadowed, spaced = call("plugins_kinds", "/天气好"), call("plugins_kinds", "/天 气好")
    assert await room.say("@bot 看天", shadowed, spaced) == ["short</天 气好>"]
    assert "要有空格" in room.model.results[0]


@pytest.mark.parametrize(
    "attempt",
    [
        call("plugins_secret", "/机密"),
        call("plugins_weather", "/机密"),
        call("plugins_weather", "/天气机密"),
        call("plugins_family", "/outlaw"),
        call("plugins_family_plugins_outlaw", "/outlaw"),
        call("use_plugin", "/机密", name="plugins.secret"),
    ],
)
async def test_the_blacklist_holds_whatever_the_model_writes(room, attempt):
    said = await room.say("@bot 偷偷来", attempt, "做不到")
    assert not [text for text in said if "<" in text.replace("<城市>", "")]
    first = str(room.model.requests[0])
    assert "机密" not in first
    assert "outlaw" not in first


async def test_a_blacklisted_command_still_works_when_typed(room):
    assert await room.say("@bot /机密") == ["secret</机密>"]


async def test_each_person_is_offered_what_they_may_run(room):
    await room.say("@bot 你好", "你好")
    assert "/群规" in room.model.seen
    for word in ("禁言", "只有管理员", "宵禁", "重载", "负载"):
        assert word not in room.model.seen
    await room.other().say("@bot 你好", "你好", role="admin")
    assert "/禁言 @某人 只有管理员能用\n" in room.model.tools["plugins_manage"]
    assert "(开启/关闭)宵禁" in room.model.tools["plugins_manage"]
    assert "重载" not in room.model.seen
    await room.other(user=SUPERUSER).say("@bot 你好", "你好")
    assert "/负载" in room.model.tools["plugins_rooted"]


@pytest.mark.parametrize("forbidden", [("plugins_manage", "禁言"), ("plugins_rooted", "/负载")])
async def test_a_forbidden_command_is_final_and_not_shown(room, forbidden):
    twin = call("plugins_weather", "/天气")
    assert await room.say("@bot 偏要", [call(*forbidden), twin]) == ["你没有权限使用这个功能。"]


async def test_a_custom_rule_gets_what_no_command_accepts(room):
    assert await room.say("@bot 开门", call("plugins_custom", "芝麻开门")) == ["custom<芝麻开门>"]


async def test_the_check_spends_no_cooldown(room):
    assert await room.say("@bot 限量", call("plugins_custom", "limited")) == ["limited</limited>"]
    assert room.notes.count("cooldown spent") == 1


async def test_a_command_that_its_rule_declines_is_not_tried_twice(room):
    hot = call("plugins_custom", "/limited hot")
    [said] = await room.say("@bot 再限量", hot, hot)
    assert said.startswith("没能执行")
    assert room.notes.count("cooldown spent") == 1


async def test_a_command_that_two_plugins_own_reaches_only_the_chosen_one(room):
    assert await room.say("@bot weather", call("plugins_kinds", "weather")) == ["twin</weather>"]


async def test_a_permission_is_only_ever_asked_about_the_real_person(room):
    await room.say("@bot 看看身份", call("plugins_curious", "curious"), role="admin")
    asked = [note for note in room.notes if note.startswith("asked about")]
    assert set(asked) == {f"asked about {room.user} admin"}


@pytest.mark.parametrize("library", ["apscheduler", "localstore", "saa"])
async def test_we_load_after_a_plugin_that_imports_a_library_without_require(tmp_path, library):
    files = {"careless.py": f"import nonebot_plugin_{library}"}
    async with running(tmp_path, [PLUGIN, "weather"], files=files, ours="careless") as world:
        said = await world.room().say("@bot 冷不冷", call("plugins_weather", "/天气 北京"))
        assert said[0] == "执行指令：/天气 北京"
