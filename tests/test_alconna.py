import pytest

from kit.model_server import call
from kit.process import ROOT
from kit.qq import BOT as BOT_ID
from kit.world import SUPERUSER, running, until, words
from nonebot_plugin_llm_plugins_call.sources.plugins.any_alconna import OLDEST
from tests.marks import ALCONNA, needs_alconna

pytestmark = needs_alconna
BOT = {"plugins": ["alc"], "env": "plugins_call_announce=false"}
# A supported release is made to pass for this one. On a real old one, run `-k too_old`.
OLD = ".".join(map(str, min(ALCONNA, (0, 53, 1))))


def alc(command, **options):
    return call("plugins_alc", command, **options)


async def test_shows_options_shortcuts_and_permitted_subcommands(room):
    await room.say("@bot 你好", "你好")
    shown = room.model.tools["plugins_alc"]
    assert "/mines|/来一局|/来两局|/扫雷高级 [--num|-n <num:int>（雷数）]" in shown
    assert "/shop 货架" in shown
    assert "collage <Image|str…>" in shown
    for word in ("进货", "stock", "backdoor", "Unknown"):
        assert word not in shown
    await room.other().say("@bot 你好", "你好", role="admin")
    assert "/shop 进货 <item>" in room.model.tools["plugins_alc"]


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("mines -n 5", "mines<5>"),
        ("扫雷高级", "mines<99>"),
        ("/来两局", "mines<10>"),
        ("shop list", "shop<list>"),
        ("/hug [at:1]", "hug<10002>"),
    ],
)
async def test_runs_commands_shortcuts_and_children(room, command, answer):
    assert await room.say("@bot 玩一下 @10002", alc(command)) == [answer]


@pytest.mark.parametrize(
    ("typed", "routed", "answer"),
    [
        ("@bot /mines -n 3", "/mines -n 3", "mines<3>"),
        ("@bot /扫雷高级", "/扫雷高级", "mines<99>"),
        ("/shop 货架", "/shop 货架", "shop<list>"),
        ("lamp on", "lamp on", "lamp<on>"),
        ("hug @10002", "hug [at:1]", "hug<10002>"),
        ("frame [图cat]", "frame [image:1]", "frame<cat>[图]"),
        ("knock pls", "knock pls", "knock<please>!"),
    ],
)
async def test_a_routed_command_does_what_the_typed_one_does(room, typed, routed, answer):
    assert await room.say(typed) == [answer]
    assert await room.say("@bot 照着做 @10002 [图cat]", alc(routed)) == [answer]


async def test_unimessage_mentions_the_speaker_and_quotes_their_message(room):
    for message, *answers in (["lamp dim 3"], ["@bot 暗一点", alc("lamp dim 3")]):
        assert await room.say(message, *answers) == [f"@{room.user}lamp<3>"]
        assert [each.quoted for each in room.calls if each.message_id] == [room.last_id]


async def test_an_extension_may_refuse_the_command(room):
    assert await room.say("knock rudely") == []
    said = "".join(await room.say("@bot 踹门", alc("knock rudely"), "不行"))
    # The hint's last line names all of the plugin's other commands.
    assert "knock" not in said.partition("\n其他指令：")[0]
    assert "rudely" not in said


async def test_the_command_is_parsed_once_and_keeps_the_real_message_id(room):
    await room.say("@bot 开一局难的", alc("/mines -n 7"))
    assert room.notes == [["/mines -n 7", room.last_id, 1]]


async def test_two_commands_of_one_message_are_not_confused(room):
    said = await room.say("@bot 来两种", [alc("/mines -n 1"), alc("/mines -n 2")])
    assert said == ["mines<1>", "mines<2>"]


@pytest.mark.parametrize("bad", ["/mines -n many", "/mines --help", "strict x", "complete"])
async def test_a_miss_sends_nothing_and_leaves_nothing_behind(room, bad):
    assert await room.say(f"@bot 试{room.user}", alc(bad), alc("/mines")) == ["mines<10>"]
    assert "没有这样的指令" not in room.model.results[0]
    assert await room.say("strict 1") == ["strict<1>"]


async def test_the_check_defines_no_shortcut(room):
    await room.say("@bot 存个快捷", alc("/shop --shortcut 偷渡"), "不行")
    assert await room.say("偷渡 list") == []


async def test_a_hidden_command_is_out_of_reach(room):
    assert await room.say("@bot 后门", alc("backdoor")) == ["你没有权限使用这个功能。"]


async def test_a_forbidden_child_does_not_linger_for_the_next_admin(room):
    assert await room.say("@bot 进点货", alc("/shop stock 炸药")) == ["你没有权限使用这个功能。"]
    assert await room.other().say("大家好", role="admin") == []


async def test_a_restricted_child_is_confirmed(room):
    [question] = await room.say("@bot 进点货", alc("/shop stock 糖"), role="admin")
    assert "「确认」" in question
    assert await room.say("确认", role="admin") == ["shop<stock 糖>"]


@pytest.mark.parametrize("typed", ["/mines --help", "hug --help"])
async def test_help_that_the_rule_sends_costs_no_call(room, typed):
    assert len(await room.say(f"@bot {typed}")) == 1


@pytest.mark.parametrize(
    ("typed", "command", "answer"),
    [("/mines 要五颗雷", "/mines -n 5", "mines<5>"), ("$coins 来五个", "$coins 5", "coins<5>")],
)
async def test_typed_arguments_that_the_parser_drops_in_silence_get_a_guess(
    room, typed, command, answer
):
    [question] = await room.say(f"@bot {typed}", alc(command))
    assert question.startswith(f"将要执行：{command}")
    assert await room.say("确认") == [answer]


async def test_an_answer_to_completion_is_not_routed(room):
    await room.say("complete")
    assert await room.say("@bot 3") == ["complete<3>"]


async def test_an_open_completion_does_not_swallow_a_routed_command(room):
    async def after_a_prompt(body, request):
        start = len(room.world.calls)
        await room.post("complete")
        await until(lambda: room.since(start))
        # Any mention makes us read the matchers again.
        await room.other().post("@bot /shop list")
        await until(lambda: "shop<list>" in room.since(start))
        return alc("lamp on")

    assert (await room.say("@bot 开灯吧", after_a_prompt))[-1] == "lamp<on>"
    await room.say(".exit")


async def test_a_command_that_reads_the_original_message_gets_no_quote(room):
    await (author := room.other()).say("一句话")
    assert await room.say("@bot 原样", alc("origin"), quote=author.last_id) == ["origin<None>"]


@pytest.mark.parametrize(
    ("quoted", "command", "answer"),
    [
        ("[图cat]", "collage [image:1]", "collage<cat>"),
        ("小猫[图cat]", "collage 小猫 [image:1]", "collage<小猫 cat>"),
        ("小猫[图cat]", "collage 小猫", "collage<小猫 cat>"),
        ("小猫", "collage 小猫", "collage<小猫>"),
        ("猫", "collage 猫", "collage<猫>"),
    ],
)
async def test_what_the_command_has_of_the_quote_is_not_merged_again(room, quoted, command, answer):
    await (author := room.other()).say(quoted)
    assert await room.say("@bot 拼一下", alc(command), quote=author.last_id) == [answer]


async def test_an_extension_may_take_an_argument_from_the_quote(room):
    # A reply mentions the author, and only a mention of the bot is taken off the command.
    quote = room.world.qq.keep(BOT_ID, "引文")
    if (0, 55, 2) <= ALCONNA <= (0, 56, 1):
        # These releases never ask the extension, so the typed command does nothing either.
        assert await room.say("merge", "不懂", quote=quote) == []
        said = await room.say("@bot 合并", alc("merge"), "不行", quote=quote)
        assert "merge<" not in "".join(said)
    else:
        assert await room.say("merge", quote=quote) == ["merge<引文>"]
        assert await room.say("@bot 合并", alc("merge"), quote=quote) == ["merge<引文>"]


async def test_children_in_sub_plugins_and_overrides_on_their_aliases(tmp_path):
    env = "plugins_call_announce=false\nplugins_call_blacklist=mall.thief\n"
    env += "plugins_call_metadata_file=o.yaml"
    files = {"o.yaml": "- {module_name: mall, exclude: [卖], confirm: [全部]}"}
    async with running(tmp_path, ["mall"], env, files) as world:

        async def say(command):
            room = world.room()
            return await room.say(f"@bot 逛逛{room.user}", call("plugins_mall", command))

        assert await say("mall buy") == ["buy<mall buy>"]
        assert not [word for word in ("wipe", "sell", "卖", "rob") if word in world.model.seen]
        for command in ("mall wipe", "mall sell", "mall rob"):
            assert await say(command) == ["你没有权限使用这个功能。"]
        assert "「确认」" in (await say("扫货"))[0]
        assert await world.room().other(user=SUPERUSER).say("早上好") == []


async def test_what_unimessage_sends_returns_to_the_model(room):
    await room.say("@bot 开一局再说", alc("/mines", want_output=True), "好")
    assert room.model.results == ["已执行并回复：mines<10>"]


def old_bot(folder, plugins):
    # The bot's folder comes first in its path, so this hides the real version.
    (about := folder / f"nonebot_plugin_alconna-{OLD}.dist-info").mkdir()
    (about / "METADATA").write_text(f"Name: nonebot-plugin-alconna\nVersion: {OLD}\n")
    return running(folder, plugins, "plugins_call_announce=false")


@pytest.fixture(scope="module")
async def old_world(tmp_path_factory):
    async with old_bot(tmp_path_factory.mktemp("bot"), ["dated", "mall"]) as world:
        yield world


@pytest.fixture
def old_room(old_world):
    yield old_world.room()
    assert (old_world.model.unscripted, old_world.model.answers) == (0, [])


def test_the_oldest_release_is_the_one_that_ci_installs():
    assert f'"nonebot-plugin-alconna>={OLDEST}"' in (ROOT / "pyproject.toml").read_text("utf-8")


async def test_too_old_logs_one_line_with_both_versions(old_room):
    await old_room.say("@bot 你好", "你好")
    log = old_room.world.bot.log
    [line] = [line for line in log.splitlines() if "nonebot-plugin-alconna" in line]
    assert f"{OLD} is installed, but 0.54.0 or newer is needed" in line
    assert "Traceback" not in log


async def test_too_old_commands_are_not_offered(old_room):
    assert await old_room.say("@bot 有什么", "没什么") == [words("没什么")]
    assert "plugins_mall" not in old_room.model.tools
    for word in ("fish", "钓几次", "pond", "nap", "oracle"):
        assert word not in old_room.model.seen


@pytest.mark.parametrize("command", ["/fish 2", "pond drain", "nap"])
async def test_too_old_commands_are_not_run(old_room, command):
    [said] = await old_room.say(f"@bot 试{old_room.user}", call("plugins_dated", command), "不行")
    assert said.startswith("没能执行")
    assert old_room.notes == []


async def test_too_old_commands_are_no_guards_of_other_commands(old_room):
    assert await old_room.say("@bot 签个到", call("plugins_dated", "/sign")) == ["sign</sign>"]
    assert "The other sign ran" not in old_room.world.bot.log


async def test_too_old_commands_are_no_chat_plugins(old_room):
    await old_room.say("@bot 在吗", "在")
    assert "answers mentions" not in old_room.world.bot.log


@pytest.mark.parametrize("mention", ["", "@bot "])
async def test_too_old_commands_work_when_typed_and_cost_no_call(old_room, mention):
    assert await old_room.say(f"{mention}/fish 2") == ["fish</fish 2>"]
    assert await old_room.say(f"{mention}pond drain") == ["drain<pond drain>"]
    assert (await old_room.say(f"{mention}nap"), old_room.notes) == ([], ["nap"])
    assert await old_room.say(f"{mention}/fish many") == []


async def test_too_old_commands_whose_turn_is_still_to_come_cost_no_call(tmp_path):
    async with old_bot(tmp_path, ["dated", "chatter"]) as world:
        assert await world.room().say("@bot dusk") == ["dusk<dusk>"]
        assert world.model.requests == []
