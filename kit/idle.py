"""Lets the terminal, the tests and the benchmarks wait until the bot has nothing left to do."""

import asyncio
from time import process_time

from nonebot import get_app


def _awaited():
    """The names of the functions that the bot's tasks are waiting in."""
    tasks = ({f.f_code.co_name for f in _frames(task.get_coro())} for task in asyncio.all_tasks())
    # Telegram's adapter always has a call for updates open.
    return set().union(*(names for names in tasks if "poll" not in names))


def _frames(coroutine):
    while frame := getattr(coroutine, "cr_frame", None):
        yield frame
        coroutine = coroutine.cr_await


@get_app().get("/idle")
async def idle(model: bool = True):
    """Returns after a spell with no CPU spent, no thread at work and no call open."""
    busy = {"to_thread", "run_sync_in_worker_thread", "fetch", "call_api"}
    busy |= {"complete"} if model else set()
    while True:
        before = process_time()
        await asyncio.sleep(0.02)
        for _ in range(10):
            await asyncio.sleep(0)
        spent = process_time() - before
        if spent < 0.001 and _awaited().isdisjoint(busy):
            return
