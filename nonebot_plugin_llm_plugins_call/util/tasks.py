"""Tasks that outlive the event that started them."""

import asyncio
from collections.abc import Coroutine
from contextvars import Context
from typing import Any

from nonebot import logger

_tasks: set[asyncio.Task[Any]] = set()


def spawn[T](job: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    # In a fresh context, or rules and hooks would see the event that we came from.
    task = asyncio.create_task(job, context=Context())
    _tasks.add(task)
    task.add_done_callback(_finish)
    return task


def _finish(task: asyncio.Task[Any]) -> None:
    _tasks.discard(task)
    if not task.cancelled() and (error := task.exception()):
        logger.opt(exception=error).error("A background task failed")


async def cancel_all() -> None:
    for task in _tasks:
        task.cancel()
    if _tasks:
        # A plugin that ignores cancellation must not hold up the shutdown.
        await asyncio.wait(_tasks, timeout=3)
