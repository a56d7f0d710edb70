"""NoneBot's permissions, as sets of checks that can be compared."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import Any

from nonebot.adapters import Bot, Event
from nonebot.permission import Permission

# One checker of a NoneBot permission, and a set of them: those that someone passes.
type PermissionCheck = Callable[..., Any]
Permissions = frozenset[PermissionCheck]


def checks_of(permission: Permission) -> Permissions:
    return frozenset(checker.call for checker in permission.checkers)


async def permits(permission: Callable[..., Awaitable[bool]], bot: Bot, event: Event) -> bool:
    """As NoneBot asks it: a checker may hold a resource open, and one that fails says no."""
    with suppress(Exception):
        async with AsyncExitStack() as stack:
            return await permission(bot, event, stack, {})
    return False
