"""Requests that need no model, and a large menu, on a real bot."""

import pytest

from kit.model_server import call
from kit.world import SUPERUSER, words

BOT = {"plugins": ["crowd", "weather", "manage", "rooted"], "env": "plugins_call_announce=false"}


def weather(city):
    return call("plugins_weather", f"/天气 {city}")


async def twice(room, sentence, *answers, **options):
    for person in (room, room.other()):
        if "「确认」" in (await person.say(sentence, *answers, **options))[0]:
            await person.say("确认", **options)


async def test_the_system_prompt_is_the_same_for_everyone(room):
    await room.say("@bot 你好", "好")
    assert "负载" not in room.model.seen
    await room.other(user=SUPERUSER).say("@bot 嗨，在吗", "在", role="admin")
    assert len({request["messages"][0]["content"] for request in room.model.requests}) == 1
    assert "plugins_rooted 查看服务器负载：/负载" in room.model.asked
    assert "/禁言" in room.model.asked


async def test_a_lone_command_word_needs_no_model(room):
    assert await room.say("@bot 预报") == ["forecast</预报>"]
    assert "「确认」" in (await room.other().say("@bot 禁言", role="admin"))[0]


async def test_a_replay_is_for_the_same_menu_and_is_confirmed_afresh(room):
    await twice(room, "@bot 删除便签里的 7", call("plugins_manage", "/删除便签 7"), role="admin")
    [question] = await room.other().say("@bot 删除便签里的 7", role="admin")
    assert "将要执行：/删除便签 7" in question
    assert await room.other().say("@bot 删除便签里的 7", "菜单不同") == [words("菜单不同")]


@pytest.mark.parametrize("objection", ["@bot 不对", "不对，我不是要这个"])
async def test_saying_it_was_wrong_drops_the_replay(room, objection):
    sentence = f"@bot {room.user}天气如何"
    await twice(room, sentence, weather(room.user))
    await (third := room.other()).say(sentence)
    await third.say(objection, *["抱歉"] * objection.startswith("@"))
    assert await room.other().say(sentence, "重新想") == [words("重新想")]


@pytest.mark.parametrize(
    ("sentence", "answer"),
    [
        ("丁天气 @10002", weather("丁")),
        ("戊天气[图]", weather("戊")),
        ("把宵禁开了", call("plugins_manage", "开启宵禁")),
    ],
)
async def test_mentions_images_and_restricted_commands_are_not_replayed(room, sentence, answer):
    await twice(room, f"@bot {sentence}", answer, role="admin")
    assert await room.other().say(f"@bot {sentence}", "问过", role="admin") == [words("问过")]
