"""Cheap ways into NoneBot's handling of an event.

Every message of the bot passes these, and each injected parameter would cost it two tasks.
"""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

from nonebot.adapters import Bot, Event
from nonebot.dependencies import Param
from nonebot.message import event_preprocessor
from nonebot.rule import Rule
from nonebot.typing import T_State

FIRST, LAST = -(2**31) + 1, 2**31 - 1

Following = AbstractAsyncContextManager[None]


class PlainRule(Rule):
    """Decides by the state alone. `shown` is what help plugins get to see of it."""

    def __init__(self, check: Callable[[T_State], Awaitable[bool]], shown: Rule | None = None):
        super().__init__(*(shown.checkers if shown else [check]))
        self._check = check

    async def __call__(self, bot: Bot, event: Event, state: T_State, *_: Any, **__: Any) -> bool:
        return await self._check(state)


def follow_events(follower: Callable[[Bot, Event, T_State], Following | None]) -> None:
    """A context that `follower` gives stays open until the event's last postprocessor is done."""

    class Follow(Param):
        async def _solve(self, **given: Any) -> None:
            if context := follower(given["bot"], given["event"], given["state"]):
                await given["stack"].enter_async_context(context)

    @event_preprocessor
    async def _(_: Any = Follow(...)) -> None: ...
