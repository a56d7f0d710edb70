"""The code that reads a command's arguments, where the plugin's texts don't tell them."""

import pytest

from kit.model_server import call
from kit.world import running

KILN = r"""
import re
from typing import Annotated

from nonebot import get_driver, logger, on_command, on_endswith
from nonebot.adapters import Event, Message
from nonebot.matcher import Matcher
from nonebot.params import ArgStr, CommandArg
from nonebot.permission import SUPERUSER
from nonebot.plugin import PluginMetadata

CROWD = [chr(0x7000 + number) * 3 for number in range(CROWDED * 120)]
USAGE = ["/刻字 <文字>", "/上釉 <釉色>", "/开窑门", *(f"/{word} {word * 9}" for word in CROWD)]
__plugin_meta__ = PluginMetadata("窑", "做陶器", "\n".join(USAGE))
for word in CROWD:
    on_command(word)
on_command("封窑", permission=SUPERUSER)
SHAPES = ["碗", "盘", "12345678"]
SHAPES += get_driver().config.shapes


def seconds(text):
    if found := re.match("(\d+)h", text):
        return int(found[1]) * 3600


async def fire(low, high, duration):
    return "烧好了"


@on_command("烧制").handle()
async def _(matcher: Matcher, given: Message = CommandArg()):
    logger.debug(given)
    heat, time = str(given).split()
    low, high = heat.split("~")
    if time == "封窑":
        await matcher.finish("火灭了")
    elif time == "hush-hush-value":
        await matcher.finish()
    outcome = await fire(low, high, seconds(time))
    await matcher.send(f"https://kiln.example/{low} {outcome.strip()}")


@on_command("刻字").handle()
async def _(matcher: Matcher, given: Annotated[Message, CommandArg()]):
    words = given.extract_plain_text().strip()
    await matcher.send(f"刻好了{words}")


@on_command("上釉").handle()
async def _(matcher: Matcher, event: Event):
    match event.get_plaintext().split()[1:]:
        case [shape, "加厚"]:
            await matcher.send("上了两遍")
    colours = {"1": ("green", "青釉"), "白": "白釉"}
    if colours.get(event.get_plaintext()[-2]) and event.get_plaintext()[-1] in SHAPES:
        await matcher.send("上好了")


@on_command("拉坯").got("size", prompt="多大？如 12x8")
async def _(size: str = ArgStr()):
    print(size.split("x"))


def parts_of(message):
    return str(message).split()


class Shelf:
    async def dry(self, given=CommandArg()):
        parts = parts_of(given)
        if parts[0] == "阴干":
            print(parts)


on_command("晾坯", handlers=[Shelf().dry])


@on_endswith("窑门").handle()
async def _(matcher: Matcher, event: Event):
    await matcher.send(f"收到{event.get_plaintext()}")
"""


def kiln(folder, *, crowded=False, override="share_source: true"):
    files = {
        "kiln.py": KILN.replace("CROWDED", str(crowded)),
        "o.yaml": f"- {{module_name: kiln, {override}}}",
    }
    env = 'plugins_call_metadata_file=o.yaml\nKILN_TOKEN=hush-hush-value\nshapes=["老赵"]'
    return running(folder, ["kiln"], env, files)


def asked(world):
    return world.model.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize("crowded", [False, True])
async def test_the_nearest_command_comes_with_the_code_that_reads_it(tmp_path, crowded):
    async with kiln(tmp_path, crowded=crowded) as world:
        command = call("kiln", "/烧制 900~1200 2h")
        said = await world.room().say("@bot 烧制两小时，900 到 1200 度", command)
        assert said[0] == "执行指令：/烧制 900~1200 2h"
        code = asked(world).partition("/烧制 读参数的代码（节选）：\n")[2]
        assert code.partition("\n现在")[0].splitlines() == [
            "given = CommandArg()",
            "heat, time = str(given).split()",
            "low, high = heat.split('~')",
            "elif time == '***': ...",
            "outcome = fire(low, high, seconds(time))",
            "def fire(low, high, duration): ...",
            "def seconds(text):",
            r" if (found := re.match('(\\d+)h', text)):",
            "  return int(found[1]) * 3600",
        ]


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("帮我上釉", ["SHAPES = {碗, 盘}", " case [shape, '加厚']:\n  matcher.send('上了两遍')"]),
        ("帮我上釉", ["colours = {1=青釉, 白}"]),
        ("帮我晾坯", ["if parts[0] == '阴干': ..."]),
        ("帮我拉坯", ["@got('size', prompt='多大？如 12x8')"]),
    ],
)
async def test_code_tells_written_values_and_questions(tmp_path, sentence, parts):
    async with kiln(tmp_path) as world:
        await world.room().say(f"@bot {sentence}", "好")
        assert [part for part in parts if part not in asked(world)] == []
        assert "老赵" not in world.model.seen


@pytest.mark.parametrize("name", ["kiln", "陶器 刻字"])
async def test_code_that_adds_nothing_waits_until_the_plugin_is_opened(tmp_path, name):
    async with kiln(tmp_path, crowded=True) as world:
        await world.room().say("@bot 帮我刻字", call("use_plugin", name=name), "好")
        assert "CommandArg" not in asked(world)
        assert "words = given.extract_plain_text().strip()" in world.model.results[0]


async def test_a_guess_at_an_unexplained_command_gets_its_code_first(tmp_path):
    async with kiln(tmp_path, crowded=True) as world:
        guess, mended = call("kiln", "/烧制 900 1200 2"), call("kiln", "/烧制 900~1200 2h")
        said = await world.room().say("@bot 点火吧", guess, mended)
        assert said[0] == "执行指令：/烧制 900~1200 2h"
        assert "heat.split('~')" in world.model.results[0]


@pytest.mark.parametrize(
    "override", ["share_source: null", "share_source: true, usage: /烧制 温度"]
)
async def test_code_stays_here_without_the_owners_word_or_beside_their_usage(tmp_path, override):
    async with kiln(tmp_path, crowded=True, override=override) as world:
        await world.room().say("@bot 帮我烧制", call("use_plugin", name="kiln"), "好")
        assert "split" not in world.model.seen


HANDLER = """
from nonebot import on_command
from nonebot.params import CommandArg


@on_command("点名").handle()
async def _(given=CommandArg()):
    if given == "{first}": ...
{branches}
"""


def roll_call(folder, first="", branches=0):
    chain = "".join(f'    elif given == "{number}": ...\n' for number in range(branches))
    files = {"names.py": HANDLER.format(first=first, branches=chain)}
    files["o.yaml"] = "- {module_name: names, share_source: true}"
    env = "plugins_call_metadata_file=o.yaml\nNAMES_TOKEN=hush-hush-value"
    return running(folder, ["names"], env, files)


async def test_a_secret_at_the_end_of_a_long_line_is_masked_whole(tmp_path):
    async with roll_call(tmp_path, first="a " * 53 + "hush-hush-value") as world:
        await world.room().say("@bot 帮我点名", "好")
        assert "a a ***" in asked(world)
        assert "hush" not in world.model.seen


async def test_code_too_deep_to_read_costs_no_command(tmp_path):
    async with roll_call(tmp_path, branches=600) as world:
        said = await world.room().say("@bot 帮我点名", call("names", "/点名 7"))
        assert said == ["执行指令：/点名 7"]


async def test_a_prefix_that_only_the_usage_has_is_dropped(tmp_path):
    async with kiln(tmp_path) as world:
        said = await world.room().say("@bot 打开看看", call("kiln", "/开窑门"))
        assert said == ["执行指令：开窑门", "收到开窑门"]
        said = await world.room().say("@bot 名字叫 /东 的那扇", call("kiln", "/东窑门"))
        assert said[-1] == "收到/东窑门"
