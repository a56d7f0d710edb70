"""Reports, from inside the bot, which matchers start and what the router's work costs."""

import json
import os
import socket
import sys
from datetime import datetime
from time import perf_counter, process_time

import nonebot.message
from nonebot import get_driver, get_loaded_plugins, logger
from nonebot.adapters import Bot
from nonebot.dependencies import Dependent
from nonebot.matcher import current_bot, current_event, current_matcher
from nonebot.message import run_preprocessor

ROUTER = "nonebot_plugin_llm_plugins_call"
# These answer at once in place of their handlers, most of which need the internet.
STUBBED = set(json.loads(os.environ["PROBE_STUBBED"]))
listener = socket.socket(type=socket.SOCK_DGRAM)
listener.connect(("127.0.0.1", int(os.environ["PROBE_PORT"])))


def report(**facts):
    listener.send(json.dumps(facts).encode())


async def answer():
    await current_bot.get().send(current_event.get(), "done")


ANSWER = Dependent.parse(call=answer, allow_types=[])


@run_preprocessor
async def _():
    matcher = current_matcher.get()
    place = f"{matcher.module_name}:{matcher._source.lineno}"
    if place in STUBBED:
        matcher.remain_handlers = [ANSWER]
    if matcher.plugin_id != ROUTER:
        report(started=place, at=perf_counter())


class Clock:
    """Process CPU from the end of NoneBot's sweep over other plugins to the router's log line.

    It stands still while the command's own matcher runs, except for the announcement. `theirs` is
    the part that other plugins' hooks, rules and permission checks take, this probe's included.
    """

    running = False
    spent = theirs = _last = 0.0
    _open_calls = 0

    def _tick(self):
        now = process_time()
        elapsed, self._last = self.running * (now - self._last), now
        self.spent += elapsed
        self.theirs += elapsed if self._open_calls else 0

    def start(self):
        self._tick()
        self.running = True

    def stop(self):
        self._tick()
        self.running = False

    async def count_as_theirs(self, function, awaitable):
        module = getattr(function, "__module__", "")
        if not self.running or module.startswith(("nonebot.", ROUTER)):
            return await awaitable
        self._tick()
        self._open_calls += 1
        try:
            return await awaitable
        finally:
            self._tick()
            self._open_calls -= 1


clock = Clock()
check = nonebot.message.check_and_run_matcher
run = nonebot.message._run_matcher
before = nonebot.message._apply_event_preprocessors
after = nonebot.message._apply_event_postprocessors
call_dependent = Dependent.__call__


def timed_check(matcher, *args):
    if matcher.priority > 10**6:
        clock.start()
    return check(matcher, *args)


async def timed_before(**arguments):
    # A confirmation belongs to the request before it.
    clock.stop()
    if arguments["event"].get_plaintext() != "确认":
        clock.spent = clock.theirs = 0
    return await before(**arguments)


async def timed_after(*args):
    # These run on the sentence with or without the router.
    clock.stop()
    await after(*args)
    report(swept=True)
    clock.start()


async def timed_run(**arguments):
    theirs = clock.running and arguments["Matcher"].plugin_id != ROUTER
    if theirs:
        clock.stop()
    try:
        await run(**arguments)
    finally:
        if theirs:
            clock.start()


def timed(announce):
    async def timed_announce(*args):
        was_running = clock.running
        clock.start()
        sent = await announce(*args)
        if not was_running:
            clock.stop()
        return sent

    return timed_announce


def timed_dependent(self, **arguments):
    return clock.count_as_theirs(self.call, call_dependent(self, **arguments))


def timed_hook(hook):
    async def timed(*args):
        await clock.count_as_theirs(hook, hook(*args))

    return timed


def on_log(line):
    clock.stop()
    report(cpu=clock.spent - clock.theirs, others=clock.theirs, log=line.record["message"])


nonebot.message.check_and_run_matcher = timed_check
nonebot.message._apply_event_preprocessors = timed_before
nonebot.message._apply_event_postprocessors = timed_after
nonebot.message._run_matcher = timed_run
Dependent.__call__ = timed_dependent
if live := sys.modules.get(f"{ROUTER}.chat.live"):
    live.LiveChat.say = timed(live.LiveChat.say)
    # The router calls a simple permission check without NoneBot's help.
    registry = sys.modules[f"{ROUTER}.tools.registry"]
    passes = registry._passes
    registry._passes = lambda caller, check, **shared: clock.count_as_theirs(
        check.call, passes(caller, check, **shared)
    )
    # So that a time in a recorded answer is still to come when it is replayed.
    prompt_clock = sys.modules[f"{ROUTER}.util.clock"]
    fixed = datetime(2030, 1, 8, 10, tzinfo=prompt_clock.now().tzinfo)
    prompt_clock.now = lambda: fixed
logger.add(on_log, level="INFO", filter=lambda record: record["message"].startswith("Group "))


@get_driver().on_startup
async def _():
    Bot._called_api_hook = set(map(timed_hook, Bot._called_api_hook))
    # The original fails on a description that isn't a string.
    if os.environ["PROBE_STRINGS"]:
        for plugin in filter(lambda plugin: plugin.metadata, get_loaded_plugins()):
            plugin.metadata.description = str(plugin.metadata.description)
