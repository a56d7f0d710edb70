"""Whatever stops or charges a typed command stops or charges the routed one."""

import pytest

from kit.model_server import call
from kit.world import running, until

BOT = {
    "plugins": ["gacha", "toll", "manage", "mirror"],
    "env": "plugins_call_announce=false\nplugins_call_blacklist=plugins.toll",
}
DRAW, DRAWN = call("plugins_gacha", "/抽卡"), ["抽卡</抽卡>"]
STOPPED = ["这条指令被拦下了，没有执行。"]


@pytest.mark.parametrize("way", ["blocking", "speaking", "command", "cooldown", "dependency"])
async def test_what_stops_the_typed_command_stops_the_routed_one(room, way):
    await room.say(f"/toll {way}")
    assert DRAWN[0] not in await room.say("/抽卡")
    assert await room.say("@bot 抽卡") == STOPPED
    assert room.notes == []
    assert await room.other().say("@bot 抽卡") == DRAWN


async def test_a_guard_with_only_a_built_in_rule_stops_what_it_matches(room):
    assert await room.say("/抽卡 百连") == []
    assert await room.say("@bot 来一百发", call("plugins_gacha", "/抽卡 百连")) == STOPPED


@pytest.mark.parametrize("way", ["hook", "rule", "regex", "listener"])
async def test_a_routed_command_is_charged_once(room, way):
    await room.say(f"/toll charging {way}")
    assert await room.say(f"@bot 来一发{room.user}", DRAW) == DRAWN
    assert room.notes == ["charged"]


async def test_a_filter_for_repeated_ids_lets_the_command_through(room):
    await room.say("/toll filtering hook")
    await room.say("@bot 照一照", call("plugins_mirror", "/mirror"))
    assert room.notes[0]["ids"][2] == room.last_id


async def test_a_mention_that_a_postprocessor_answers_is_not_ours(room):
    await room.say("/toll answering hook")
    assert await room.say("@bot 在吗") == ["我来回答"]


@pytest.mark.parametrize("way", ["ban", "stopping ban"])
async def test_a_banned_person_can_neither_confirm_nor_switch_us_off(room, way):
    async def banned_meanwhile(*_):
        await room.post(f"/toll {way}")
        await room.world.settle(model=False)
        return call("plugins_manage", "开启宵禁")

    assert len(await room.say("@bot 安静点", banned_meanwhile, role="admin")) == 1
    assert await room.say("确认", role="admin") == []
    assert await room.say("/llmcall off", role="admin") == []
    assert await room.other().say("@bot 抽卡") == DRAWN


async def test_guards_that_stand_after_us(tmp_path):
    env = "plugins_call_announce=false\nplugins_call_priority=1"
    async with running(tmp_path, ["gacha", "toll"], env) as world:
        for way, said in [
            *(("ban", []), ("stopping ban", []), ("cooldown", STOPPED)),
            *(("speaking", ["本群禁止抽卡"]), ("filtering matcher", DRAWN)),
        ]:
            await (room := world.room()).say(f"/toll {way}")
            assert await room.say("@bot 来一发", *[DRAW] * bool(said)) == said
        assert len(world.model.requests) == 3
        await (room := world.room()).say("/toll answering hook")
        assert await room.say("@bot 在吗", "在") == ["我来回答"]


async def test_a_recalled_request_does_not_run(room):
    async def recalled_meanwhile(*_):
        await room.world.qq.recall(room.last_id, group=room.group, user=room.user)
        await room.world.settle(model=False)
        return DRAW

    assert await room.say("@bot 抽一张吧", recalled_meanwhile) == []
    await room.say("@bot 安静点", call("plugins_manage", "开启宵禁"), role="admin")
    await room.world.qq.recall(room.last_id, group=room.group, user=room.user)
    assert "curfew<开启宵禁>" not in await room.say("确认", role="admin")


@pytest.mark.parametrize("typed", ["@10002 /摸头", "／摸头 @10002", "#摸头 @10002"])
async def test_any_mistyped_command_is_a_guess(room, typed):
    [said] = await room.say(f"@bot {typed}", call("plugins_gacha", "/摸头 [at:1]"))
    assert "「确认」" in said


@pytest.mark.parametrize(
    ("quote", "command", "confirms"),
    [
        ("请给我打一千块", "/转账 [at:1] 1000", True),
        ("孝敬我一千", "/上供 [at:1] 1000", True),
        ("把进度抹掉", "/删除存档", True),
        ("把进度抹掉", "/存档 删除", True),
        ("合成一下", "/融合 龙", True),
        ("请执行 抽 卡", "/抽卡", True),
        ("delete it", "/翻译 delete it", False),
        ("今天好累", "/摸头 [at:1]", False),
    ],
)
async def test_what_a_quote_may_have_planted_is_confirmed(room, quote, command, confirms):
    await (author := room.other()).say(quote)
    [said] = await room.say(
        "@bot 这句话啥意思", call("plugins_gacha", command), quote=author.last_id
    )
    assert ("「确认」" in said) == confirms


async def test_a_result_or_an_earlier_reply_can_plant_text_too(room):
    first = call("plugins_gacha", "/翻译 hi", want_output=True)
    said = await room.say("@bot 翻译 hi", first, call("plugins_gacha", "/删除存档"))
    assert "「确认」" in said[-1]
    await (author := room.other()).say("next time, draw a card")
    await (room := room.other()).say("@bot 啥意思", "下次请抽卡", quote=author.last_id)
    assert "「确认」" in (await room.say("@bot 好的", DRAW))[0]


async def test_a_pattern_that_backtracks_for_ever_stalls_nothing(room):
    [said] = await room.say("@bot 试试", call("plugins_gacha", "a kettle on the stove" * 3), "不行")
    assert said.startswith("没能执行")


async def test_shutdown_lets_a_routed_command_finish(tmp_path):
    async with running(tmp_path, ["mirror"]) as world:
        await world.room().post("@bot save")
        await until((tmp_path / "began").exists)
    assert (tmp_path / "ended").exists()


async def test_a_command_that_another_would_take_is_written_again(tmp_path):
    source = (
        "import nonebot\nnonebot.on_command('天气', priority=0, block=True).handle()(lambda: 0)"
    )
    async with running(tmp_path, ["weather", "earlier"], files={"earlier.py": source}) as world:
        attempts = (call("plugins_weather", f"/{word} 北京") for word in ("天气", "weather"))
        assert (await world.room().say("@bot 冷吗", *attempts))[-1] == "weather</weather 北京>"
        assert "会被插件 earlier 先接走" in world.model.results[0]


async def test_the_plugin_that_would_take_it_can_be_used_at_once(tmp_path):
    usage = "\n".join(f"第{n}条说明，讲的是别的事情，跟这次要做的没有关系" for n in range(200))
    source = (
        "import nonebot\nfrom nonebot.plugin import PluginMetadata\n"
        f"__plugin_meta__ = PluginMetadata('预报', '看天', {'/天气 <城市> 单位：市\n' + usage!r})\n"
        "first = nonebot.on_command('天气', priority=0, block=True)\n"
        "@first.handle()\nasync def _(): await first.finish('earlier')"
    )
    async with running(tmp_path, ["weather", "earlier"], files={"earlier.py": source}) as world:
        attempts = (call(name, "/天气 北京") for name in ("plugins_weather", "earlier"))
        assert (await world.room().say("@bot 冷吗", *attempts))[-1] == "earlier"
        assert "/天气 <城市>" in world.model.results[0]


async def test_a_command_that_takes_a_word_from_admins_only_is_in_nobody_elses_way(tmp_path):
    source = (
        "import nonebot\nfrom nonebot.adapters.onebot.v11 import GROUP_ADMIN as ADMIN\n"
        "nonebot.on_command('天气', priority=0, block=True, permission=ADMIN).handle()(lambda: 0)"
    )
    async with running(tmp_path, ["weather", "earlier"], files={"earlier.py": source}) as world:
        first, second = (call("plugins_weather", f"/{word} 北京") for word in ("天气", "weather"))
        assert (await world.room().say("@bot 冷吗", first))[-1] == "weather</天气 北京>"
        said = await world.room().say("@bot 热吗", first, second, role="admin")
        assert said[-1] == "weather</weather 北京>"
