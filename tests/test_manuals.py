"""What the model is told of a command, and whose source text may leave the machine."""

import pytest

from kit.model_server import call
from kit.world import SUPERUSER, running
from tests.marks import needs_alconna

SOURCE = '''
from nonebot import on_command
from nonebot.permission import SUPERUSER
from nonebot.plugin import PluginMetadata

USAGE = """发送 炉子帮助 查看用法
---- 主人 ----
/烤 /撒料 /占座 /加炭 /翻面 <次数>"""
__plugin_meta__ = PluginMetadata("炉子", "烤东西", USAGE)
HELP = """
    /预热 [度数] 先把炉子烧热
    /拆炉 编号 只有主人能拆
    /记账 [日期]
    [明细]
    3.装盘 盘名
"""


async def heat(duration):
    """:param duration: 烤多久，单位是秒"""


@on_command("烤").handle()
async def _():
    await heat(1)


@on_command("撒料").handle()
async def _():
    print("请输入 1 到 5 之间的辣度，口令 hush-hush-value")


@on_command("开门").handle()
async def _():
    print("炉门打开成功")


@on_command("看火").handle()
async def _():
    print("请在命令后指定位置: 左 / 右")


@on_command("占座").handle()
async def _():
    print("只有店长能替别人占座，给自己占请直接使用【占座】")


def build_help(add):
    add("炉子能做这些：")
    add("• 扇风 @某人 3下")
    add("• 扇风 @全体成员")
    add("• 多扇几下，火会更旺")
    add("有事找店长")


on_command("扇风")
on_command("预热")
on_command("记账")
on_command("拆炉", permission=SUPERUSER)
for word in ("加炭", "翻面", "刷油", "装盘"):
    on_command(word)


def build_menu(add):
    add("加炭 块数", "让火更旺")
    add("翻面", "换一面烤")
    add("刷油 油名", "防止粘住")
    add("装盘", "端上桌")
    add("拆炉 编号", "再也不烤了")


def list_commands(add):
    add("加炭 块数 添几块炭", "翻面 把食物翻过来", "刷油 油名 刷上一层", "装盘 盛到盘子里")
    add("扇风 次数 扇几下", "预热 度数 先烧一会")
'''
METADATA = """\
Metadata-Version: 2.1
Name: oven
Version: 1.0

# oven

## 安装

/开门 之前先执行 pip install

## 指令

| 指令 | 权限 | 需要@ | 说明 |
|---|---|---|---|
| `/烤 <食物> <时长>` | 群员 | 否 | 放进炉子 |

| 记账指令 | 效果 |
|:--|--:|

OVEN_LEDGER=/记账 # 账本的名字

启用配置项 oven_fan 后，“装盘”会先吹凉

在 .env 里可以关掉“装盘”

1.2.0 修复了“装盘”的问题

~~`/装盘 <盘号>` 已经停用~~

### 刷油

`刷油 哪面 几遍`

例如 `刷油 正面 2` 会在朝上的那一面刷两遍油，刷完以后要等它慢慢渗进去才能接着做别的事情

用 `刷油 反面 3` 之前记得先把食物翻过来，否则油会滴进炭火里面冒出很大的烟把整个院子都熏黑

试过 `刷油 侧面 4` 的人都说不太划算，因为侧面本来就不容易粘在架子上而且还白白浪费许多材料

### 预热

- `-a`：把炉子左边的那一排火眼全都点着，适合只烤一点东西的时候
- `-b`：连同顶上的发热管一起通电，表皮会更快变得焦黄酥脆
- `-c`：让背后的风扇转起来吹匀热气，放了好几层也不怕生熟不一
- `-d`：往底盘里喷少量清水造出蒸汽，做欧式面包时用得上
- `-e`：到温度以后响铃三声提醒，免得人走开太久忘记回来

### 其他

`/扇风 @某人 -轻轻`

## 附加的写法

- `-轻轻`：不扬起灰
- `-使劲`：火星会飞

## 常见问题

“装盘”没反应就重启机器人
"""
FROM_SOURCE = ["/烤 <食物> <时长>", "单位是秒", "/预热 [度数]", "1 到 5 之间的辣度", "炉门打开成功"]


def installed(folder, env="", files=None, *, from_path=False, source=SOURCE, metadata=METADATA):
    """A bot with the plugin `oven`, which looks as if pip had installed it."""
    (about := folder / "site-packages/oven-1.0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text(metadata, encoding="utf-8")
    (about.parent / "oven.py").write_text(source, encoding="utf-8")
    if from_path:
        (about / "direct_url.json").write_text("{}")
    files = {"paths.py": f"import sys; sys.path.append({str(about.parent)!r})"} | (files or {})
    return running(folder, ["paths", "oven"], f"OVEN_TOKEN=hush-hush-value\n{env}", files)


async def test_a_published_plugins_manual_comes_from_all_that_it_says(tmp_path):
    async with installed(tmp_path) as world:
        await world.room().say("@bot 你好", "好")
        assert [part for part in FROM_SOURCE if part not in world.model.tools["oven"]] == []
        for line in ("加炭 块数：让火更旺", "/记账 [日期]\n[明细]", "<时长> | 放进炉子"):
            assert line in world.model.tools["oven"]
        for line in ("请直接使用【占座】", "\n扇风 @某人 3下", "\n刷油 哪面 几遍", "左 / 右"):
            assert line in world.model.tools["oven"]
        assert "\n装盘 盘名" in world.model.tools["oven"]
        for hidden in (
            "pip install",
            "OVEN_LEDGER",
            "记账指令",
            "拆炉",
            "再也不烤",
            "hush-hush-value",
            *("添几块炭：", ".env", "1.2.0", "盘号", "重启机器人", "----"),
        ):
            assert hidden not in world.model.seen
        [usage] = await world.room().say("@bot 烤 怎么用", call("show_help", name="oven"))
        assert "/烤 <食物> <时长>" in usage
        assert [part for part in ("口令", "oven_fan", "拆炉", "<次数>") if part in usage] == []
        for word in ("撒料", "开门", "预热", "记账", "加炭", "翻面", "刷油", "装盘"):
            assert f"/{word}" in usage
        owner = world.room().other(user=SUPERUSER, group=0)
        report = await owner.report("/llmcall doctor", call("dice", "/roll 6"))
        assert "【1 条指令没有用法说明】" in report
        assert "oven：/开门" in report


async def test_every_option_is_told_with_its_command(tmp_path):
    async with installed(tmp_path) as world:
        await world.room().say("@bot 你好", "好")
        manual = world.model.tools["oven"]
        assert [option for option in "abcde" if f"\n-{option}：" not in manual] == []
        assert "\n-使劲：火星会飞" in manual.partition("\n/扇风")[2].partition("\n/预热")[0]


HEAD = METADATA.partition("# oven")[0]
WORDS = [first + last for first in "点熄添掏捅封" for last in ("柴火", "炭火", "大灶", "小灶")]
ONE_PATTERN = f"""
from nonebot import on_regex
from nonebot.permission import SUPERUSER

on_regex({"|".join([*(rf"^{word} (\d+)$" for word in WORDS), "^#(.+)$"])!r})
on_regex({"|".join(f"^{first}烟囱$" for first in "刷通量修补拆换砌封炸")!r}, permission=SUPERUSER)
"""
ROWS = {
    usage: "".join(chr(0x7000 + 4 * row + place) for place in range(4))
    for row, usage in enumerate([*(f"{word} 数量" for word in WORDS), "#借火 名字", "炸烟囱"])
}
CELLS = (f"<tr>\n<td> {usage} </td>\n<td>所有人\n<td>\n{ROWS[usage]}</td>\n" for usage in ROWS)
TABLE = f"<table><tr><th>写法</th><th>效果</th></tr>{''.join(CELLS)}</table>"


async def test_one_pattern_for_many_commands_has_a_line_for_each(tmp_path):
    async with installed(tmp_path, source=ONE_PATTERN, metadata=HEAD + TABLE) as world:
        await world.room().say("@bot 你好", "好")
        manual = world.model.tools["oven"]
        lines = [f"{usage} | {effect}" for usage, effect in ROWS.items()]
        assert [line for line in lines if line not in manual.splitlines()] == lines[-1:]
        assert r"|封小灶 (\d+)|#(.+)" in manual
        assert [hidden for hidden in ("烟囱", "效果") if hidden in manual] == []


RESTRICTED_PATTERNS = r"""
from nonebot import on_regex
from nonebot.permission import SUPERUSER
from nonebot.plugin import PluginMetadata

__plugin_meta__ = PluginMetadata("炉子", "烤东西", "老王加5块：给人记账\n炉子很烫")
on_regex(r"^/(\w+)几成$")
on_regex(r"^#(.+)$|^/(\w+) (\d+)$|^(\w+)加(\d+)块$", permission=SUPERUSER)
"""
EXAMPLES = "#借火 名字\n\n/关阀 分钟数\n\n/牛排几成"


async def test_the_examples_of_a_restricted_pattern_are_only_for_those_who_may_run_it(tmp_path):
    async with installed(tmp_path, source=RESTRICTED_PATTERNS, metadata=HEAD + EXAMPLES) as world:
        parts = ["很烫", "/牛排几成", "#借火", "/关阀", "老王加5块"]
        await world.room().say("@bot 你好", "好")
        assert [part for part in parts if part in world.model.seen] == parts[:2]
        await world.room().other(user=SUPERUSER).say("@bot 你好", "好")
        assert [part for part in parts if part in world.model.seen] == parts


RESTRICTED_SHORTCUT = """
from nonebot import require
from nonebot.permission import SUPERUSER
from nonebot.plugin import PluginMetadata

require("nonebot_plugin_alconna")
from nonebot_plugin_alconna import Alconna, on_alconna

USAGE = "示例：/明早点火\\nIGNITE\\n/看火<几点>再点火\\n发送 /看火 就知道了"
__plugin_meta__ = PluginMetadata("炉子", "烤东西", USAGE)
on_alconna(Alconna(["/"], "看火"))
timer = on_alconna(Alconna(["/"], "timer"), permission=SUPERUSER)
timer.shortcut("(明早|今晚)?点火", prefix=True)
timer.shortcut("看火(.+?)再点火", prefix=True, humanized="看火<几点>再点火")
timer.shortcut("(?i)ignite", fuzzy=False)
"""


@needs_alconna
async def test_the_examples_of_a_restricted_shortcut_stay_hidden(tmp_path):
    async with running(tmp_path, ["oven"], "", {"oven.py": RESTRICTED_SHORTCUT}) as world:
        await world.room().say("@bot 你好", "好")
        assert "就知道了" in world.model.seen
        assert "点火" not in world.model.seen
        assert "IGNITE" not in world.model.seen


OPPOSITES = """
from nonebot import on_command
from nonebot.plugin import PluginMetadata

__plugin_meta__ = PluginMetadata("炉子", "烤东西", "{line}")
for word in ("打开风扇", "调大风扇", "关闭风扇"):
    on_command(word)
"""


@pytest.mark.parametrize("line", ["打开/调大/关闭风扇 <编号>", "(打开/调大/关闭)风扇 <编号>"])
async def test_a_line_that_shares_an_ending_is_about_each_of_its_commands(tmp_path, line):
    files = {"oven.py": OPPOSITES.format(line=line)}
    async with running(tmp_path, ["oven"], "", files) as world:
        owner = world.room().other(user=SUPERUSER, group=0)
        report = await owner.report("/llmcall doctor", call("dice", "/roll 6"))
        assert "没有用法说明" not in report


TWO_PARSERS = """
from nonebot import require
from nonebot.permission import SUPERUSER

require("nonebot_plugin_alconna")
from nonebot_plugin_alconna import Alconna, Args, Option, Subcommand, on_alconna

times = Option("--times", Args["times", int], help_text="翻面的次数")
options = Option("--heat", Args["heat", str]), times
on_alconna(Alconna("oven", Subcommand("bake", *options), Subcommand("wipe", alias="把炉子擦净")))
on_alconna(Alconna("oven", Subcommand("scrap")), permission=SUPERUSER)
"""
OPTIONS = """
`oven bake --heat low` 烤一炉

`oven scrap` 当废铁卖掉

## 选项

- `--heat <low|high>`：火候
- `--times <n>`：几遍
"""


@needs_alconna
async def test_two_parsers_of_one_word_keep_their_own_lines(tmp_path):
    async with installed(tmp_path, source=TWO_PARSERS, metadata=HEAD + OPTIONS) as world:
        await world.room().say("@bot 你好", "好")
        manual = world.model.tools["oven"]
        assert "\n--heat <low|high>：火候" in manual
        assert "[wipe]" in manual
        assert [hidden for hidden in ("废铁", "几遍") if hidden in manual] == []
        [usage] = await world.room().say("@bot oven 咋用", call("show_help", name="oven"))
        assert "\n  bake --times <数字>：翻面的次数" in usage
        await world.room().other(user=SUPERUSER).say("@bot 你好", "好")
        for part in ("废铁", "[wipe] | [scrap]", "[--times <times:int>"):
            assert part in world.model.tools["oven"]


async def test_a_mention_that_is_copied_from_a_manual_as_text_is_sent_back(tmp_path):
    async with installed(tmp_path) as world:
        copied, other = call("oven", "/扇风 @全体成员"), call("oven", "/扇风 大家")
        said = await world.room().say("@bot 给大家凉快一下", copied, other)
        assert said == ["执行指令：/扇风 大家"]
        assert "“@全体成员”不是真的@" in world.model.seen
        # The person's own words may go into a command.
        said = await world.room().say("@bot 扇面上写“@某人”", call("oven", "/扇风 @某人"))
        assert said == ["执行指令：/扇风 @某人"]


@pytest.mark.parametrize(
    ("from_path", "word", "shared"),
    [(True, "null", False), (True, "true", True), (False, "false", False)],
)
async def test_the_owners_word_decides_whose_source_is_sent(tmp_path, from_path, word, shared):
    files = {"o.yaml": f"- {{module_name: oven, share_source: {word}}}"}
    env = "plugins_call_metadata_file=o.yaml"
    async with installed(tmp_path, env, files, from_path=from_path) as world:
        await world.room().say("@bot 你好", "好")
        assert [part in world.model.seen for part in FROM_SOURCE] == [shared] * 5


CAFE = """
from nonebot import require

require("nonebot_plugin_alconna")
from nonebot_plugin_alconna import Alconna, Args, on_alconna


@on_alconna(Alconna("点单", Args["size", str])).handle()
async def _(size: str):
    print(size in {"中杯", "大杯"} or size == "小杯" or size == "debug")


@on_alconna(Alconna("加糖", Args["level", ["半糖", "全糖"]])).handle()
async def _(level: str):
    print(level in ["半糖", "全糖"])
"""


@needs_alconna
@pytest.mark.parametrize("shared", [True, False])
async def test_the_words_that_a_handler_takes_are_shown_where_nothing_lists_them(tmp_path, shared):
    files = {"cafe.py": CAFE, "o.yaml": f"- {{module_name: cafe, share_source: {shared}}}"}
    async with running(tmp_path, ["cafe"], "plugins_call_metadata_file=o.yaml", files) as world:
        await world.room().say("@bot 你好", "好")
        choices = [line for line in world.model.tools["cafe"].splitlines() if "choices:" in line]
        assert choices == ["点单 <size> choices:中杯|大杯|小杯"] * shared


LAUNDRY = """
from nonebot import get_driver, on_command
from nonebot.params import ArgPlainText, CommandArg

MINUTES = ["120", "15", "45"]
PROGRAMS = {"快洗": 1, "漂洗": 2}
GUESTS = ["小王", "小李"] + get_driver().config.guests
OWNERS = ["12345678", "87654321"]


@on_command("脱水").handle()
@on_command("烘干").handle()
async def _(given=CommandArg()):
    print(str(given) not in MINUTES or str(given) == "结束")


@on_command("洗衣").handle()
async def _(given=CommandArg()):
    print(str(given) not in PROGRAMS, str(given) not in GUESTS, str(given) not in OWNERS)


@on_command("熨烫").handle()
async def _(given=CommandArg()):
    print(str(given) not in ("高温", "低温"), str(given) in ("帮助", "菜单"))


@on_command("取衣").got("sure")
async def _(sure: str = ArgPlainText()):
    print(sure not in ("好的", "不了"))
"""


async def test_a_plain_commands_values_are_shown_only_if_its_source_lists_them(tmp_path):
    files = {"laundry.py": LAUNDRY, "o.yaml": "- {module_name: laundry, share_source: true}"}
    env = 'plugins_call_metadata_file=o.yaml\nguests=["老赵"]'
    async with running(tmp_path, ["laundry"], env, files) as world:
        await world.room().say("@bot 你好", "好")
        lines = world.model.tools["laundry"].splitlines()
        assert {line for line in lines if "choices:" in line} == {
            "/烘干 choices:15|45|120",
            "/脱水 choices:15|45|120",
            "/洗衣 choices:快洗|漂洗",
            "/熨烫 choices:低温|高温",
        }


DIARY = """
from nonebot import on_command, on_keyword
from nonebot.params import CommandArg
from nonebot.plugin import PluginMetadata

WORDS = [chr(0x7000 + number) * 3 for number in range(120)]
LINES = [f"/{word} {word * 9}" for word in WORDS] + ["/删日记 后面写序号，或者 all"]
__plugin_meta__ = PluginMetadata("本子", "记事", "\\n".join(LINES))
for word in WORDS:
    on_command(word)
on_keyword({"日记"}, priority=2)


@on_command("删日记", block=True).handle()
async def _(text=CommandArg()):
    print(text)
"""


async def test_a_keyword_inside_a_commands_word_does_not_excuse_its_manual(tmp_path):
    async with running(tmp_path, ["diary"], "", {"diary.py": DIARY}) as world:
        said = await world.room().say("@bot 都不要了", call("diary", "/删日记"), "好")
        assert said == ["好\n（未执行指令）"]
        assert "后面写序号，或者 all" in world.model.results[0]


RIDDLE = """
from nonebot import on_command
from nonebot.permission import SUPERUSER
from nonebot.plugin import PluginMetadata

USAGE = "发送“出题”开始；\\n红字表示猜错；\\n发送“换题库”更换；\\n绿字表示猜对；\\n发送“认输”结束"
__plugin_meta__ = PluginMetadata("灯谜", "灯谜", USAGE)
on_command("认输")
on_command("出题")
on_command("换题库", permission=SUPERUSER)
"""


async def test_help_reads_as_the_usage_does_without_what_the_person_may_not_run(tmp_path):
    async with running(tmp_path, ["riddle"], "", {"riddle.py": RIDDLE}) as world:
        said = await world.room().say("@bot 绿字是啥，咋认输", call("show_help", name="riddle"))
        assert said == ["灯谜\n发送“/出题”开始；\n红字表示猜错；\n绿字表示猜对；\n发送“/认输”结束"]
