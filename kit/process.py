"""Runs `bot.py` as a real process on a free loopback port."""

import asyncio
import multiprocessing
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from time import perf_counter

from ephemeral_port_reserve import reserve

ROOT = Path(__file__).parent.parent
PLUGIN = "nonebot_plugin_llm_plugins_call"
_LIBRARIES = [
    *("kit.process", "nonebot.drivers.fastapi", "nonebot.adapters.onebot", "aiohttp", "anyio"),
    *("uvicorn.protocols.websockets.auto", "uvicorn.protocols.http.auto", "uvicorn.loops.auto"),
    *("aiohttp_socks", "yaml", "regex", "linkify_it", "jsonschema"),
    *("arclet.alconna", "apscheduler.schedulers.asyncio", "markdown_it", "requests", "opencc"),
]


@dataclass
class BotProcess:
    process: subprocess.Popen | _Forked
    folder: Path
    port: int
    seconds_to_start: float = 0

    @property
    def log(self):
        return (self.folder / "bot.log").read_text(encoding="utf-8", errors="replace")

    @property
    def megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


def free_port():
    """The system gives it to no other process for a minute, in which a server can start on it."""
    return reserve()


@asynccontextmanager
async def bot_process(folder, plugins, env=None, python=None, port=None):
    """The bot reads `folder/.env`, keeps its data in `folder`, and logs to `folder/bot.log`.

    With no `python`, it is forked from a process that has imported the libraries already.
    """
    port, started = port or free_port(), perf_counter()
    fixed = {"HOST": "127.0.0.1", "PORT": str(port), "LOCALSTORE_USE_CWD": "true"}
    # No proxy of the machine's may get what is meant for a server on loopback.
    fixed |= dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
    env = os.environ | fixed | {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"} | (env or {})
    (folder / "bot.log").write_text("")
    process = _spawned(python, folder, plugins, env) if python else _Forked(folder, plugins, env)
    bot = BotProcess(process, folder, port)
    try:
        while not await _listens(port):
            if process.poll() is not None or perf_counter() - started > 180:
                raise RuntimeError(f"The bot did not start:\n{bot.log}")
            await asyncio.sleep(0.02)
        bot.seconds_to_start = perf_counter() - started
        yield bot
    finally:
        process.terminate()
        deadline = perf_counter() + 15
        while process.poll() is None and perf_counter() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        process.kill()


def _spawned(python, folder, plugins, env):
    with (folder / "bot.log").open("a") as log:
        command = [python, ROOT / "kit/bot.py", *plugins]
        return subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )


class _Forked:
    """Has the methods of `Popen` that we use."""

    def __init__(self, folder, plugins, env):
        context = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
        multiprocessing.set_forkserver_preload(_LIBRARIES)
        process = context.Process(target=_run_bot, args=(folder, list(plugins), env))
        process.start()
        self.pid, self.terminate, self.kill = process.pid, process.terminate, process.kill
        self.poll = lambda: process.exitcode


def _run_bot(folder, plugins, env):
    os.chdir(folder)
    os.environ.update(env)
    with open("bot.log", "a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
            stream.reconfigure(encoding="utf-8", line_buffering=True)
    # Even where it is switched off: each bot would compile its plugins again.
    sys.dont_write_bytecode = False
    import_module("kit.bot").main(plugins)


async def _listens(port):
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
    except OSError:
        return False
    writer.close()
    return True
