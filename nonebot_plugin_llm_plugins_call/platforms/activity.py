"""Sees what plugins do with an event: which matchers ran, and what they sent."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import anyio
from nonebot.adapters import Bot, Event
from nonebot.dependencies import Dependent
from nonebot.exception import IgnoredException
from nonebot.matcher import Matcher, current_event, current_handler, current_matcher
from nonebot.message import _run_postprocessors, _run_preprocessors
from nonebot.params import ExceptionParam

from ..util.loose import Json
from . import platform_for
from .base import Sent
from .sending import timed_out


@dataclass
class Activity:
    # Those whose rule and permission passed; those that no preprocessor then stopped, and ended.
    accepted: list[Matcher] = field(default_factory=list)
    finished: list[Matcher] = field(default_factory=list)
    crashed: bool = False
    # Those that sent a message or acted on the chat.
    active: list[Matcher] = field(default_factory=list)
    sent: list[Sent] = field(default_factory=list)
    # The errors of sends that timed out, and so count as sent.
    timeouts: list[Exception] = field(default_factory=list)
    # Awaited before a handler's message goes out.
    before_send: Callable[[], Awaitable[None]] | None = None
    spoke: asyncio.Event = field(default_factory=asyncio.Event)
    # Matchers that have had their turn at this event already.
    skipped: set[type[Matcher]] = field(default_factory=set)
    # The tasks under which a message was sent outside any matcher.
    senders: set[int] = field(default_factory=set)

    @property
    def spoke_in_this_task(self) -> bool:
        """Event pre- and postprocessors have no current event, so only their task tells."""
        return id(asyncio.current_task()) in self.senders


_observed: dict[int, Activity] = {}


@contextmanager
def observing(event: Event, activity: Activity | None = None) -> Iterator[Activity]:
    _observed[id(event)] = activity = activity or Activity()
    # Hooked in only while needed: they would cost each listener 0.4 ms on every message.
    _run_preprocessors.add(_ACCEPTED)
    _run_postprocessors.add(_FINISHED)
    try:
        yield activity
    finally:
        del _observed[id(event)]
        if not _observed:
            _run_preprocessors.discard(_ACCEPTED)
            _run_postprocessors.discard(_FINISHED)


def run_preprocessors() -> set[Dependent[Any]]:
    """Those of other plugins."""
    return _run_preprocessors - {_ACCEPTED}


def activity_of(event: Event | None) -> Activity | None:
    return _observed.get(id(event))


async def _accepted() -> None:
    if activity := activity_of(current_event.get()):
        if type(current_matcher.get()) in activity.skipped:
            raise IgnoredException("it has run for this event already")
        activity.accepted.append(current_matcher.get())


async def _finished(exception: Exception | None) -> None:
    if activity := activity_of(current_event.get()):
        activity.finished.append(current_matcher.get())
        activity.crashed |= any(cause not in activity.timeouts for cause in _causes(exception))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """NoneBot and task groups wrap errors in exception groups."""
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _causes(member)
    elif error:
        yield error


_ACCEPTED = Dependent[None].parse(call=_accepted, allow_types=[])
_FINISHED = Dependent[None].parse(call=_finished, allow_types=[ExceptionParam])


@Bot.on_calling_api
async def _calling(bot: Bot, api: str, data: Json) -> None:
    activity, platform = activity_of(current_event.get(None)), platform_for(bot.type)
    if platform:
        # Whatever the current event is: a plugin may answer a scheduled command from any task.
        platform.mend_call(api, data)
    # Outside a handler it is a preprocessor that speaks, perhaps to refuse.
    in_handler = current_handler.get(None) is not None
    if activity and activity.before_send and in_handler and platform and platform.sent(api, data):
        await activity.before_send()


@Bot.on_called_api
async def _called(bot: Bot, error: Exception | None, api: str, data: Json, result: Any) -> None:
    if not (platform := platform_for(bot.type)) or (error and not timed_out(error)):
        return
    if sent := platform.sent(api, data, result):
        platform.observe_sent(bot, sent)
        if _observed and current_event.get(None) is None:
            senders = set(_this_task_and_its_parents())
            for each in _observed.values():
                each.senders |= senders
    acted = sent or (platform.moderates(api) and not error)
    if acted and (activity := activity_of(current_event.get(None))):
        activity.active.append(current_matcher.get())
        if sent:
            activity.sent.append(sent)
            activity.timeouts += [error] if error else []
            activity.spoke.set()


def _this_task_and_its_parents() -> Iterator[int]:
    parents = {task.id: task.parent_id for task in anyio.get_running_tasks()}
    task = anyio.get_current_task().id
    while task is not None:
        yield task
        task = parents.pop(task, None)
