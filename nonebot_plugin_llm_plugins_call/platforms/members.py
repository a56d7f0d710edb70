"""Tells a person who has left a chat from a platform that is down."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import suppress

from nonebot.adapters import Bot
from nonebot.exception import ActionFailed, AdapterException, ApiNotAvailable


async def current_member[T](
    bot: Bot, user: str, one: Awaitable[T], everyone: AsyncIterator[tuple[str, T]]
) -> T | None:
    """None if they have left. Each server words that failure its own way, so the list decides."""
    with suppress(ActionFailed, ApiNotAvailable):
        if found := await one:
            return found
    members = {each: member async for each, member in everyone}
    if not members:
        raise AdapterException(bot.type, "the list of members is empty")
    return members.get(user)
