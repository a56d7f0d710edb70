"""Runs a rebuilt event on chosen matchers, as NoneBot would have, and reports what it saw."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from nonebot import logger
from nonebot.adapters import Bot, Event
from nonebot.matcher import Matcher

from ...platforms import Platform, permits
from ...platforms.activity import Activity, observing
from ...tools import Progress, Status
from ...util.tasks import spawn
from .command import Command
from .rules import open_questions
from .sweep import Sweep

# Seconds after which a command counts as still running, and the request goes on without it.
PATIENCE = 20

_running: dict[asyncio.Task[None], Dispatch] = {}


@dataclass
class Dispatch:
    bot: Bot
    platform: Platform
    event: Event
    # Everything to run, and those of them whose running counts as the command's.
    matchers: Sequence[type[Matcher]]
    targets: Sequence[type[Matcher]]
    progress: Progress
    # Guards to run, and blocking matchers that are only asked whether they would take the event.
    watchers: Sequence[Command] = ()
    rivals: Sequence[Command] = ()
    # Whether typing the command takes a mention of the bot.
    needs_mention: bool = False
    activity: Activity = field(default_factory=Activity)
    # Whether a guard stopped the command, and whether a guard said anything.
    stopped: bool = False
    guard_spoke: bool = False
    # The matcher that waits for the person's answer, if the plugin has asked something.
    question: type[Matcher] | None = None
    _questions: set[type[Matcher]] = field(default_factory=lambda: set(open_questions()))

    async def run(self) -> Status:
        task = spawn(self._deliver())
        _running[task] = self
        task.add_done_callback(_running.pop)
        return await self._outcome(task) or Status.RUNNING

    async def _outcome(self, task: asyncio.Task[None]) -> Status | None:
        """None if it is still at work after `PATIENCE`."""
        now = asyncio.get_running_loop().time
        deadline, pause = now() + PATIENCE, PATIENCE
        while not await self._asks(ended=task.done()):
            if task.done():
                return self._status() if task.exception() is None else Status.CRASHED
            if now() >= deadline:
                return None
            spoke = asyncio.ensure_future(self.activity.spoke.wait())
            # Not `wait_for`, which would cancel a plugin that is waiting for the person.
            timeout = min(pause, deadline - now())
            await asyncio.wait([task, spoke], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            spoke.cancel()
            # A question opens just after its words, so we look soon and then ever more rarely.
            pause = 0.005 if self.activity.spoke.is_set() else 3 * pause
            self.activity.spoke.clear()
        return Status.WAITING

    def _status(self) -> Status:
        activity = self.activity
        if activity.crashed:
            return Status.CRASHED
        if any(type(matcher) in self.targets for matcher in activity.finished):
            return Status.ANSWERED if activity.sent else Status.SILENT
        vetoed = len(activity.accepted) > len(activity.finished)
        return Status.REFUSED if vetoed or self.stopped else Status.INVALID

    async def _asks(self, *, ended: bool) -> bool:
        # `got` leaves a temporary matcher behind; a waiter speaks, and keeps its handler open.
        waits = bool(self.activity.sent) and not ended
        for question in open_questions():
            if question not in self._questions and (question.temp or waits):
                self._questions.add(question)
                if await permits(question.check_perm, self.bot, self.event):
                    self.question = question
        return self.question is not None

    async def _deliver(self) -> None:
        # Not `handle_event`: listeners would hear the message again, and a pending question
        # of any plugin would swallow it.
        async with AsyncExitStack() as stack:
            sweep = Sweep(self.bot, self.platform, self.event, stack)
            with observing(self.event, self.activity):
                self.activity.before_send = self.progress.started
                self.stopped = not await sweep.preprocess(self.activity)
                if not self.stopped:
                    await self._run_matchers(sweep)
                    await sweep.postprocess()
                self.guard_spoke = sweep.guard_spoke
        if self.activity.crashed:
            await self.progress.crashed()

    async def _run_matchers(self, sweep: Sweep) -> None:
        first = min(matcher.priority for matcher in self.matchers)
        # A chat plugin would take the command for small talk, if it seemed to be addressed.
        plain = self.platform.unaddressed(self.event)
        early = self.platform.copy(self.event) if self.needs_mention else plain
        turns = [(m.priority, partial(sweep.blocks, m, self.event)) for m in self.matchers]
        # A turn costs NoneBot several tasks, so those that can't matter get none.
        for guard in self.watchers:
            event = early if guard.matcher.priority < first else plain
            if not await guard.ignores(self.bot, event, sweep.state):
                turns.append((guard.matcher.priority, partial(sweep.guard_blocks, guard, event)))
        for rival in (each for each in self.rivals if each.matcher.priority < first):
            if (await rival.dry_run(self.bot, early, sweep.state)).accepted:
                turns.append((rival.matcher.priority, partial(sweep.rival_blocks, rival, early)))
        for priority, peers in groupby(sorted(turns, key=lambda t: t[0]), key=lambda t: t[0]):
            if any(await asyncio.gather(*(turn() for _, turn in peers))):
                self.stopped = priority < first
                break


async def finish_commands() -> None:
    """At shutdown a typed command runs to its end, and so does a routed one."""
    for task, dispatch in list(_running.items()):
        # One that waits for an answer would wait in vain.
        while await dispatch._outcome(task) is None:
            logger.info("Waiting for a routed command to finish")
