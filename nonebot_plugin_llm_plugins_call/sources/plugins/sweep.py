"""NoneBot's steps for one event, taken one at a time and only on the matchers that we choose."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import Any

from nonebot import logger
from nonebot.adapters import Bot, Event
from nonebot.dependencies import Dependent
from nonebot.exception import IgnoredException, SkippedException, StopPropagation
from nonebot.matcher import Matcher
from nonebot.message import _apply_event_postprocessors, _event_preprocessors, check_and_run_matcher
from nonebot.rule import Rule
from nonebot.typing import T_DependencyCache, T_State
from nonebot.utils import run_coro_with_catch

from ...platforms import Platform, permits
from ...platforms.activity import Activity, observing
from .code import hook_code
from .command import Command
from .rules import command_state


@dataclass
class Sweep:
    """One event's way through NoneBot's hooks and the matchers that we choose."""

    bot: Bot
    platform: Platform
    event: Event
    stack: AsyncExitStack
    state: T_State = field(default_factory=dict)
    cache: T_DependencyCache = field(default_factory=dict)
    guard_spoke: bool = False

    async def preprocess(self, activity: Activity) -> bool:
        """Whether every event preprocessor lets the event through."""

        async def passes(hook: Dependent[Any]) -> bool:
            if await self._passes(hook, self.event, self.cache):
                return True
            self.guard_spoke |= (spoke := activity.spoke_in_this_task)
            # The command has the sentence's message id, which a filter for repeats has seen.
            again = not spoke and _reads_message_id(hook)
            return again and await self._passes(hook, self.platform.renumbered(self.event), {})

        passed = all(await asyncio.gather(*map(passes, _event_preprocessors)))
        self.state |= command_state(self.bot, self.event)
        return passed

    async def postprocess(self) -> None:
        await _apply_event_postprocessors(self.bot, self.event, self.state, self.stack, self.cache)

    async def blocks(self, matcher: type[Matcher], event: Event) -> bool:
        cache = self.cache if event is self.event else {}
        with suppress(StopPropagation):
            state = self.state.copy()
            await check_and_run_matcher(matcher, self.bot, event, state, self.stack, cache)
            return False
        return True

    async def guard_blocks(self, guard: Command, event: Event) -> bool:
        with observing(own := self.platform.copy(event)) as activity:
            blocked = await self.blocks(guard.matcher, own)
        self.guard_spoke |= bool(blocked and activity.sent)
        hooks = (*guard.matcher.handlers, *guard.custom_rules)
        if blocked and not activity.active and any(map(_reads_message_id, hooks)):
            return await self.blocks(guard.matcher, self.platform.renumbered(event))
        return blocked

    async def rival_blocks(self, rival: Command, event: Event) -> bool:
        """Whether a matcher whose dry run passed takes the event. Its handlers don't run."""
        if await permits(rival.matcher.check_perm, self.bot, event):
            with suppress(Exception):
                rule = Rule(*rival.custom_rules)
                return await rule(self.bot, event, self.state.copy(), self.stack, self.cache)
        return False

    async def _passes(self, hook: Dependent[Any], event: Event, cache: T_DependencyCache) -> bool:
        given = {"state": self.state, "stack": self.stack, "dependency_cache": cache}
        try:
            await run_coro_with_catch(hook(bot=self.bot, event=event, **given), (SkippedException,))
        except* IgnoredException:
            pass
        except* Exception as error:
            logger.opt(exception=error).error("An event preprocessor failed")
        else:
            return True
        return False


def _reads_message_id(hook: Dependent[Any]) -> bool:
    names = ("message_id", "get_message_id", "msg_id", "message_seq", "real_id", "id")
    return hook_code(hook).mentions(*names)


async def run_bans(
    bot: Bot, platform: Platform, event: Event, bans: Sequence[Command], state: T_State
) -> tuple[bool, set[type[Matcher]]]:
    """Gives bans their turn early, for a message that we take before it would reach them.

    Tells whether one stopped it, and which of them ran and so need no second turn.
    """
    async with AsyncExitStack() as stack:
        sweep = Sweep(bot, platform, platform.unaddressed(event), stack, state)
        with observing(sweep.event) as activity:
            for ban in bans:
                if await sweep.blocks(ban.matcher, sweep.event):
                    return True, set()
    ran = set(map(type, activity.finished))
    # One that looks for a mention has not seen this message as it is.
    return False, {b.matcher for b in bans if not b.code.mentions("to_me", "is_tome")} & ran
