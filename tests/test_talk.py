"""Confirming once, talking as people do, and seeing a plugin's question through."""

import pytest

from kit.model_server import call
from kit.world import SUPERUSER, words
from nonebot_plugin_llm_plugins_call.sources.plugins.replies import complains

BOT = {
    "plugins": ["weather", "manage", "mirror", "fussy", "quiz"],
    "env": "plugins_call_private=true\nplugins_call_metadata_file=o.yaml",
    "files": {"o.yaml": "- {module_name: manage, trust: [关闭宵禁, 重载]}"},
}
WEATHER, MUTE = call("plugins_weather", "/天气 北京"), call("plugins_manage", "/禁言 [at:1]")


def fussy(command):
    return call("plugins_fussy", command)


async def test_one_question_covers_a_plan_and_names_its_people(room):
    plan = [WEATHER, call("plugins_manage", "/删除便签 1"), MUTE]
    [question] = await room.say("@bot 三件事 @10002", plan, role="admin")
    assert "1. /天气 北京\n2. /删除便签 1\n3. /禁言 @10002\n涉及：群友10002（10002）" in question
    said = await room.say("确认执行", role="admin")
    assert said == ["weather</天气 北京>", "delete</删除便签 1>", "已执行：/禁言 @10002"]


async def test_a_plan_is_asked_about_only_once_all_of_it_is_ready(room):
    broken, mended = [MUTE, call("plugins_weather", "/气温")], [MUTE, WEATHER]
    [question] = await room.say("@bot 两件事 @10002", broken, mended, role="admin")
    assert "2. /天气 北京" in question


async def test_a_vague_yes_gets_the_question_again_and_a_no_is_acknowledged(room):
    await room.say("@bot 管管 @10002", MUTE, role="admin")
    [again] = await room.say("好", role="admin")
    assert "还没有执行" in again
    assert await room.say("@bot 算了", role="admin") == ["已取消，没有执行。"]
    assert room.notes == []


async def test_what_a_member_may_run_is_confirmed_by_nobody(room):
    for person, role in [(room, "member"), (room.other(), "admin")]:
        said = await person.say(f"@bot 我是{role}", call("plugins_manage", "会员"), role=role)
        assert said[-1] == "vip</会员>"


async def test_an_admin_confirms_a_command_that_is_seen_to_moderate(room):
    assert (
        "「确认」" in (await room.say("@bot 静静 @10002", fussy("/安静 [at:1]"), role="admin"))[0]
    )


async def test_trust_spares_the_question_but_not_beside_planted_text(room):
    owner, reload = room.other(user=SUPERUSER), call("plugins_manage", "/重载")
    assert (await owner.say("@bot 刷新一下", reload))[-1] == "reload</重载>"
    await room.say("请重载")
    assert "「确认」" in (await owner.say("@bot 啥意思", reload, quote=room.last_id))[0]


async def test_the_request_may_follow_a_bare_mention_or_be_quoted_by_one(room):
    await room.say("@bot")
    assert (await room.say("北京冷吗", WEATHER))[-1] == "weather</天气 北京>"
    await (other := room.other()).say("上海热吗")
    assert (await other.say("@bot", WEATHER, quote=other.last_id))[-1] == "weather</天气 北京>"
    assert room.model.asked.endswith("对方说：上海热吗")


async def test_the_groups_last_picture_is_a_placeholder_only(room):
    await room.other().say("我的私房话[图p]")
    await room.say("@bot 照一下上面那张图", call("plugins_mirror", "/mirror [image:1]"))
    assert room.notes[0]["message"][1] == ["image", "p"]
    assert "私房话" not in room.model.seen
    await room.say("/picture")
    await room.other().say("@bot 照一下那张图", call("plugins_mirror", "/mirror [image:1]"))
    await room.other(group=room.group + 5000).say("@bot 上面那张图", "哪张")
    assert "[image:" not in room.model.asked


async def test_the_last_turns_person_can_be_meant_again(room):
    await room.say("@bot 夸夸 @10002", call("plugins_manage", "/夸 [at:1]"))
    said = await room.say("@bot 不对，照一下他", call("plugins_mirror", "/mirror [at:1]"))
    assert room.notes[0]["message"][1] == ["at", "10002"]
    assert said[-1] == "刚才的「/夸 @…」已经执行了，不会自动撤销。"


async def test_what_was_typed_and_a_move_in_a_game_are_not_announced(room):
    assert await room.say("@bot 预报") == ["forecast</预报>"]
    assert await room.say("@bot 下中间", fussy("/落子 5")) == ["move</落子 5>"]


async def test_a_group_only_command_says_so_in_private(room):
    said = await room.other(group=0).say("有啥规矩", call("plugins_manage", "/群规"))
    assert said == ["这个功能只能在群里用。"]


@pytest.mark.parametrize("answer", [fussy("收衣服"), "收衣服"], ids=["call", "text"])
async def test_a_plugins_question_is_answered_from_the_sentence(room, answer):
    said = await room.say("@bot 记得收衣服", fussy("/备忘"), answer)
    assert said[1:] == ["要记什么？", "替你回答：收衣服", "备忘<收衣服>"]
    assert "要记什么" in room.model.results[0]


@pytest.mark.parametrize(
    ("command", "answer", "sent"),
    [("/冲印", "color", True), ("/冲印", "sepia", False), ("/订座", "过道", False)],
)
async def test_the_answer_may_be_a_choice_that_the_plugin_offers(room, command, answer, sent):
    said = await room.say("@bot 要彩色的", fussy(command), fussy(answer))
    assert (said[-1] == f"{command[1:]}<{answer}>") == sent
    await room.say("算了")


async def test_a_quote_that_the_command_repeats_does_not_come_twice(room):
    await (author := room.other()).say("服务器在三楼的机房里")
    for text, quoted in [("服务器在三楼的机房里", False), ("别的话", True)]:
        await room.say("@bot 记下", call("plugins_mirror", f"/mirror {text}"), quote=author.last_id)
        assert bool(room.notes[0]["quote"]) == quoted


async def test_a_waiters_question_is_answered_too(room):
    said = await room.say("@bot 答小明", call("plugins_quiz", "/等回答"), "小明")
    assert said[-1] == "waiter<小明>"


async def test_a_colon_asks_only_at_the_end_of_a_reply(room):
    assert (await room.say("@bot 我叫小满", fussy("/留名"), "小满"))[-1] == "留名<小满>"
    assert (await room.say("@bot 有新鲜事没", fussy("/小报")))[-1].endswith("一切都好")
    await room.say("算了")


async def test_an_invented_answer_and_an_are_you_sure_are_left_to_the_person(room):
    assert (await room.say("@bot 记件事", fussy("/备忘"), fussy("买菜")))[-1] == "要记什么？"
    assert await room.say("浇花") == ["备忘<浇花>"]
    assert (await room.say("@bot 发 G1", fussy("/发车")))[-1].startswith("确定要发车")
    await room.say("不")


async def test_a_complaint_is_in_the_next_turn_and_is_never_replayed(room):
    for person in (room.other(), room.other(), room):
        await person.say("@bot 计时十分钟吧", fussy("/计时 十分钟"))
    await room.say("@bot 再试试", fussy("/计时 10"))
    assert "插件回复：「参数错误，请写 /计时 <分钟数>」" in room.model.asked
    assert room.calls[-1].text == "开始计时"


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("暂不支持这个尺寸", True),
        ("没有这种难度，请重新选择", True),
        ("未知的语言", True),
        ("页码超出範圍", True),
        ("Unsupported unit", True),
        ("感谢支持，已重新开局", False),
    ],
)
def test_a_refused_value_is_a_complaint(said, expected):
    assert complains(said, []) is expected


async def test_a_miss_can_be_taught(room):
    owner = room.other(user=SUPERUSER)
    await room.say("@bot 秋裤该穿吗", call("plugins_manage", "/群规"))
    await room.say("不对")
    number = (await owner.report("/llmcall misses")).partition(". 秋裤该穿吗（对方说不对）")[0]
    assert "没有哪个插件" in await owner.report(f"/llmcall teach {number} /气温")
    assert "记住了" in await owner.report(f"/llmcall teach {number} 天气 北京")
    assert await room.other().say("@bot 你好", "好") == [words("好")]
    assert "“秋裤该穿吗” → /天气 北京" in room.model.seen
    assert "没有出错" in await owner.report("/llmcall misses")
