"""Long work: one job at a time, with progress, that can be cancelled and keep what it has."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from math import ceil
from typing import Any

from ..messages import Text, TextError
from ..util.tasks import spawn
from .context import Context

type Work[T, R] = Callable[[T], Coroutine[Any, Any, R]]
type Job = Callable[[LongWork, Context], Awaitable[None]]

MAX_FAILURES_IN_A_ROW = 3


class LongWork:
    def __init__(self) -> None:
        self._cancelled: asyncio.Future[None] | None = None

    async def cancel(self, context: Context) -> None:
        if self._cancelled and not self._cancelled.done():
            self._cancelled.set_result(None)
        else:
            await context.say(Text("owner.work_none"))

    async def run(self, job: Job, context: Context) -> None:
        if not context.services.model.endpoints:
            raise TextError("owner.no_model")
        if self._cancelled:
            raise TextError("owner.work_busy")
        self._cancelled = asyncio.get_running_loop().create_future()
        try:
            await job(self, context)
        finally:
            self._cancelled = None

    async def each[T, R](
        self, context: Context, items: Sequence[T], work: Work[T, R], failed: Callable[[R], bool]
    ) -> list[R]:
        """The results so far, if it is cancelled or the model keeps failing."""
        assert self._cancelled
        results: list[R] = []
        # A few reports only: an account that says too much gets rate-limited.
        stride = max(2, ceil(len(items) / 4))
        for item in items:
            task = spawn(work(item))
            await asyncio.wait([task, self._cancelled], return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                task.cancel()
                await context.say(Text("owner.work_cancelled", done=len(results), all=len(items)))
                break
            results.append(task.result())
            latest = results[-MAX_FAILURES_IN_A_ROW:]
            if len(latest) == MAX_FAILURES_IN_A_ROW and all(map(failed, latest)):
                await context.say(Text("owner.work_failing"))
                break
            if len(results) % stride == 0 and len(results) < len(items):
                await context.say(Text("owner.work_progress", done=len(results), all=len(items)))
        return results
