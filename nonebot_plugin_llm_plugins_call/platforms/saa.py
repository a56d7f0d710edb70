"""send-anything-anywhere, which only the platforms that send through it import.

Loading it imports every adapter that is installed, and that can take seconds.
"""

# ruff: noqa: E402
from collections.abc import Sequence
from typing import Any

from nonebot.adapters import Bot, Event, MessageSegment

from ..util.modules import require_once

require_once("nonebot_plugin_saa")

import nonebot_plugin_saa as saa

from .base import Images


async def send(
    bot: Bot, event: Event, parts: Sequence[str | MessageSegment], images: Images = ()
) -> Any:
    """Sends one message to the event's chat, and gives the receipt."""
    adapter = saa.SupportedAdapters(bot.type)
    segments = [saa.Text(str(p)) if isinstance(p, str) else saa.Custom({adapter: p}) for p in parts]
    message = saa.MessageFactory([*segments, *map(saa.Image, images)])
    return await message.send_to(saa.extract_target(event, bot), bot)
