"""The rebuilt event, confirmation, and what the bot may say."""

import asyncio

import pytest

from kit.model_server import call
from kit.world import SUPERUSER, running, until, words

VERSIONS = [11, 12]
BOT = {"plugins": ["weather", "mirror", "manage", "custom"]}
MUTE = call("plugins_manage", "禁言 [at:1]")
CANCELLED = "已取消，没有执行。"


def at_type(room):
    return "at" if room.world.qq.version == 11 else "mention"


async def test_the_command_comes_from_the_same_person_with_what_it_at_type(room):
    await (author := room.other()).say("被引用的话")
    quoted = author.last_id
    command = call("plugins_mirror", "mirror [image:2][at:1][at:me]")
    await room.say("@bot 照一下 @10002 [图a][图b]", command, quote=quoted)
    [seen] = room.notes
    message = [["text", "/mirror "], ["image", "b"], [at_type(room), "10002"]]
    message += [[at_type(room), str(room.user)]]
    assert seen["message"] == message
    assert seen["original"] == [["reply", str(quoted)], *message]
    assert "/mirror" in seen["raw"]
    assert "照一下" not in seen["raw"]
    assert seen["ids"] == [room.user, room.group, room.last_id]
    assert (seen["quote"], seen["to_me"]) == (quoted, True)
    assert seen["extra"] == ("array" if room.world.qq.version == 11 else None)


async def test_model_text_in_a_command_stays_text(room):
    await room.say("@bot 照 @all", call("plugins_mirror", "/mirror [CQ:at,qq=all] @all"))
    assert room.notes[0]["message"] == [["text", "/mirror [CQ:at,qq=all] @all"]]
    assert {s["type"] for sent in room.calls for s in sent.segments} == {"text"}


@pytest.mark.parametrize("name", ["[at:2]", "[at:all]", "[image:1]"])
async def test_a_placeholder_that_was_not_in_the_message_runs_nothing(room, name):
    await room.say("@bot 照 @10002 @all", call("plugins_mirror", f"/mirror {name}"), "算了")
    assert room.notes == []
    assert name in room.model.results[0]


async def test_the_announcement_comes_before_the_output(room):
    said = await room.say("@bot 冷吗", call("plugins_weather", "天气 北京"))
    assert said == ["执行指令：/天气 北京", "weather</天气 北京>"]


async def test_a_silent_command_is_announced_once_it_has_run(room):
    await room.say("@bot 悄悄", call("plugins_mirror", "quiet"))
    ran, announced = room.calls[-2:]
    assert (ran.params["note"], announced.text) == ("quiet ran", "执行指令：/quiet")


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("/绑定房间", "/绑定房间"),
        ("/绑定房间 hunter2", "/绑定房间 ***"),
        ("/绑定房间hunter2", "/绑定房间 ***"),
    ],
)
async def test_the_announcement_never_masks_the_commands_own_word(room, command, shown):
    said = await room.say("@bot 连上那间屋", call("plugins_mirror", command))
    assert said == [f"执行指令：{shown}"]


async def test_the_announcement_repeats_no_link_or_password(room):
    command = call("plugins_mirror", "/quiet evil.example.com 密码 hunter2")
    assert await room.say("@bot 存一下", command) == ["执行指令：/quiet （链接） 密码 ***"]
    assert "hunter2" not in room.world.bot.log


async def test_a_crash_is_reported_without_a_traceback(room):
    said = await room.say("@bot 崩一个", call("plugins_mirror", "crash"))
    assert said == ["插件运行出错了，请稍后再试。"]


@pytest.mark.parametrize("reply", ["确认", "@bot 确认", " 确认。"])
async def test_a_restricted_command_waits_for_the_word(room, reply):
    [question] = await room.say("@bot 让 @10002 闭嘴", MUTE, role="admin")
    assert "/禁言 @10002\n" in question
    assert "「确认」" in question
    assert room.notes == []
    await room.say(reply, role="admin")
    assert room.notes == [["muted", "10002"]]


async def test_only_that_person_in_that_group_can_confirm(room):
    await room.say("@bot 让 @10002 闭嘴", MUTE, role="admin")
    for other in (room.other(), room.other(user=room.user, group=room.group + 5000)):
        assert await other.say("确认", role="admin") == []
        assert other.notes == []
    await room.say("确认", role="admin")
    assert room.notes == [["muted", "10002"]]


@pytest.mark.parametrize(
    ("reply", "answers"), [("算了", []), ("不确认", []), ("/天气 北京", ["weather</天气 北京>"])]
)
async def test_anything_else_cancels_and_is_an_ordinary_message(room, reply, answers):
    await room.say("@bot 让 @10002 闭嘴", MUTE, role="admin")
    assert sorted(await room.say(reply, role="admin")) == [*answers, CANCELLED]
    assert await room.say("确认", role="admin") == []
    assert room.notes == []


async def test_a_new_request_cancels_and_is_routed(room):
    await room.say("@bot 让 @10002 闭嘴", MUTE, role="admin")
    assert await room.say("@bot 我再想想", "好的", role="admin") == [CANCELLED, words("好的")]
    assert "对方没有确认" in room.model.asked


async def test_a_confirmation_expires(tmp_path):
    async with running(tmp_path, ["manage", "hurried"]) as world:
        room = world.room()
        await room.say("@bot 让 @10002 闭嘴", MUTE, role="admin")
        await until(lambda: "cancelled" in world.bot.log)
        assert await room.say("确认", role="admin") == []
        assert room.notes == []


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("plugins_manage", "/删除便签 1"),
        ("plugins_manage", "/撕掉 1"),
        ("plugins_custom", "芝麻开门"),
    ],
)
async def test_those_with_power_confirm_what_may_be_harmful(room, tool, command):
    async def asks(person, **options):
        said = await person.say("@bot 弄一下 @10002", call(tool, command), **options)
        await person.say("不了")
        return "「确认」" in said[0]

    assert not await asks(room)
    assert await asks(room.other(), role="admin")
    assert await asks(room.other(user=SUPERUSER))


@pytest.mark.parametrize("command", ["/群规", "/点名", "/夸 [at:me]", "/夸 [at:1]"])
async def test_an_admin_confirms_nothing_harmless(room, command):
    said = await room.say("@bot 看看 @10002", call("plugins_manage", command), role="admin")
    assert said[0].startswith("执行指令")


async def test_a_mistyped_command_is_a_guess(room):
    [question] = await room.say("@bot /天汽 北京", call("plugins_weather", "/天气 北京"))
    assert "将要执行：/天气 北京" in question
    assert (await room.say("确认"))[-1] == "weather</天气 北京>"


async def test_the_prompt_has_the_time_outside_the_system_message(room):
    await room.say("@bot 你好", "你好")
    system, asked = (message["content"] for message in room.model.requests[0]["messages"])
    assert asked.startswith("现在：20")
    assert "现在：" not in system
    assert set(room.model.requests[0]) == {"model", "messages", "tools"}


async def test_small_talk_is_text_with_only_the_messages_mentions(room):
    await room.say("@bot 问候 @10002", "[CQ:at,qq=all][CQ:image,file=x] 你好 [at:1] [at:2]")
    [sent] = [each for each in room.calls if each.message_id]
    assert [s["type"] for s in sent.segments if s["type"] != "text"] == [at_type(room)]
    assert sent.text == words("[CQ:at,qq=all][CQ:image,file=x] 你好 @10002 [at:2]")


async def test_small_talk_is_short_and_has_no_links(room):
    [said] = await room.say("@bot 背一篇", "看 https://a.example/x 和 bad.cn/y 吧" + "啊" * 500)
    assert len(said) == 150
    assert said.startswith("看 （链接） 和 （链接） 吧")


async def test_a_question_that_is_only_links_is_no_question(room):
    only_links = call("ask", question="https://a.example/x bad.cn/y")
    said = await room.say("@bot 查一下", only_links, call("plugins_weather", "/天气 北京"))
    assert said[-1] == "weather</天气 北京>"
    assert "question 不能为空" in room.model.results[0]


async def test_a_file_name_is_no_link(room):
    said = await room.say("@bot 跑下 bot.py", call("plugins_mirror", "/quiet main.go bot.py x.cn"))
    assert said == ["执行指令：/quiet main.go bot.py （链接）"]


async def test_a_reply_to_a_plugins_output_gets_no_small_talk(room):
    await room.say("/天气 北京")
    output = room.calls[-1].message_id
    assert await room.say("哈哈真冷", "是呀", quote=output) == []
    assert await room.say("", quote=output) == []
    said = await room.say("上海天气呢", call("plugins_weather", "/天气 上海"), quote=output)
    assert said[-1] == "weather</天气 上海>"


async def test_a_reply_to_our_own_words_gets_small_talk(room):
    await room.say("@bot 早", "早呀")
    assert await room.say("吃了吗", "吃啦", quote=room.calls[-1].message_id) == [words("吃啦")]


async def test_with_no_settings_it_suggests_and_offers(tmp_path):
    env = "plugins_call_api_url=\nplugins_call_key=\nplugins_call_llm="
    async with running(tmp_path, ["weather", "manage"], env) as world:
        room = world.room()
        [said] = await room.say("@bot 帮我查一下北京天气")
        assert "/天气 <城市>" in said
        assert "将要执行：/天气 北京\n" in said
        assert (await room.say("确认"))[-1] == "weather</天气 北京>"
        [said] = await room.say("@bot 把他禁言")
        assert said.startswith("没有找到相近的指令")
        assert "禁言" not in said
        assert world.bot.log.count("No model is set") == 1
        assert not world.model.requests


async def test_shutdown_is_clean_with_requests_in_flight(tmp_path):
    async with running(tmp_path, ["manage", "quiz"]) as world:
        await world.room().say("@bot 让 @10002 闭嘴", MUTE, role="admin")
        await world.room().say("@bot 考我", call("plugins_quiz", "等回答"))
        world.model.will(lambda *_: asyncio.sleep(60))
        await world.room().post("@bot 等着")
        await until(lambda: len(world.model.requests) == 3)
    assert "Application shutdown complete" in world.bot.log
    assert "Traceback" not in world.bot.log
    assert "never" not in world.bot.log


async def test_a_handler_for_another_kind_of_chat_is_not_said_to_have_run(room):
    said = await room.say("@bot 私下来", call("plugins_mirror", "private"))
    assert said == ["这个功能只能私聊我使用。"]


async def test_a_handler_for_another_adapter_sends_nobody_to_a_private_chat(room):
    command = "twelve" if room.world.qq.version == 11 else "eleven"
    said = await room.say("@bot 用那边的", call("plugins_mirror", command))
    assert said == ["这个功能不支持当前平台。"]


async def test_a_command_after_an_image_is_ours_since_nobody_else_gets_it(room):
    await room.say("[图]@bot /mirror", call("plugins_mirror", "/mirror [image:1]"))
    assert room.notes[0]["message"][1] == ["image", "1"]


async def test_a_permission_that_holds_a_resource_open(room):
    said = await room.say("@bot 我是会员", call("plugins_manage", "会员"))
    assert said[-1] == "vip</会员>"


@pytest.mark.parametrize("words", ["http://bad.example.com/x", "啊" * 200], ids=["link", "essay"])
async def test_a_confirmation_is_no_way_to_have_the_bot_recite(room, words):
    [said] = await room.say("@bot /xyz 写一篇", call("plugins_weather", f"/天气 {words}"), "好")
    assert said.startswith("没能执行")
