from nonebot import require
from nonebot.plugin import PluginMetadata
from nonebot.rule import to_me

from ._kit import ADMIN, note

require("nonebot_plugin_alconna")
from arclet.alconna import ArparmaBehavior
from nonebot_plugin_alconna import (
    Alconna,
    Args,
    At,
    CommandMeta,
    Extension,
    Image,
    MsgId,
    MultiVar,
    Option,
    Subcommand,
    UniMessage,
    UniMsg,
    on_alconna,
)
from nonebot_plugin_alconna.builtins.extensions.reply import ReplyMergeExtension

__plugin_meta__ = PluginMetadata("小游戏", "扫雷之类", "")
behaved = []


class Counted(ArparmaBehavior):
    def operate(self, interface):
        behaved.append(1)


mines = on_alconna(
    Alconna("mines", Option("-n|--num", Args["num", int], help_text="雷数"), behaviors=[Counted()]),
    rule=to_me(),
    use_cmd_start=True,
)
mines.shortcut("扫雷高级", prefix=True, arguments=["-n", "99"])
mines.shortcut("来[一两]局", prefix=True)


@mines.handle()
async def _(message: UniMsg, message_id: MsgId, num: int = 10):
    await note([str(message), int(message_id), len(behaved)])
    behaved.clear()
    await UniMessage(f"mines<{num}>").finish()


shop = on_alconna(
    Alconna("shop", Subcommand("list|货架"), Subcommand("stock|进货", Args["item", str])),
    use_cmd_start=True,
)
listing = shop.dispatch("list")
stocking = shop.dispatch("stock", permission=ADMIN)


@listing.handle()
async def _():
    await listing.finish("shop<list>")


@stocking.handle()
async def _(item: str):
    await stocking.finish(f"shop<stock {item}>")


lamp = on_alconna(Alconna("lamp", Subcommand("on"), Subcommand("dim", Args["level", int])))


@lamp.assign("on")
async def _():
    await lamp.finish("lamp<on>")


@lamp.assign("dim")
async def _(level: int):
    await UniMessage(f"lamp<{level}>").finish(at_sender=True, reply_to=True)


collage = on_alconna(
    Alconna("collage", Args["parts", MultiVar(Image | str)]), extensions=[ReplyMergeExtension()]
)


@collage.handle()
async def _(parts: tuple):
    await collage.finish(f"collage<{' '.join(getattr(part, 'id', part) for part in parts)}>")


@on_alconna(Alconna("frame", Args["picture", Image])).handle()
async def _(picture: Image):
    await UniMessage(f"frame<{picture.id}>").image(raw=b"framed").finish()


class Doorman(Extension):
    """It changes the message on its way in, refuses one word, and signs what goes out."""

    priority, id = 10, "doorman"

    async def receive_wrapper(self, bot, event, command, receive):
        return UniMessage(str(receive).replace("pls", "please"))

    async def permission_check(self, bot, event, command):
        return "rudely" not in event.get_plaintext()

    async def send_wrapper(self, bot, event, send):
        return send + "!"


def answering(label, command, **options):
    matcher = on_alconna(command, **options)

    @matcher.handle()
    async def _(value: object = None):
        await matcher.finish(f"{label}<{getattr(value, 'target', value)}>")


answering("hidden", Alconna("backdoor", meta=CommandMeta(hide=True)))
answering("hug", Alconna("hug", Args["value", At]))
answering("coins", Alconna(["$"], "coins", Args["value", int]))
answering("origin", Alconna("origin"), use_origin=True)
answering("merge", Alconna("merge", Args["value", str]), extensions=[ReplyMergeExtension()])
answering("knock", Alconna("knock", Args["value", str]), extensions=[Doorman])
answering("complete", Alconna("complete", Args["value", int]), comp_config={"lite": True})
answering("strict", Alconna("strict", Args["value", int], meta=CommandMeta(raise_exception=True)))
