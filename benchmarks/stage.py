"""A real bot with the store plugins, and one request at a time played to it."""

import asyncio
import inspect
import json
import re
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from time import perf_counter

import aiohttp

from kit.model_server import model_server
from kit.process import PLUGIN, bot_process
from kit.qq import connected

from .corpus import DATA, PINS, Case, bot_folder, numbered, python_of

SUPERUSERS = range(900000, 901000)
MAX_CONFIRMATIONS = 3


@dataclass
class Play:
    """What came of one message. Times are seconds from its sending."""

    case: Case
    requests: list = field(default_factory=list)
    started: dict = field(default_factory=dict)
    said: list = field(default_factory=list)
    answered_at: float | None = None
    # Seconds of CPU: our own, and that of the other plugins' code which we had to run.
    cpu: float | None = None
    others_cpu: float = 0

    # Every API call of the bot, and this plugin's log line.
    calls: list = field(default_factory=list)
    log: str = ""

    @property
    def reached(self):
        return self.case.matcher in self.started


async def _at_most(event, seconds):
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)


class Stage(asyncio.DatagramProtocol):
    def __init__(self, patience, logs_requests):
        self.bot = self.qq = self.http = self.play = self.model = None
        self.latency = 0
        self._patience, self._logs_requests = patience, logs_requests
        self._people, self._superusers = count(100000), iter(SUPERUSERS)
        self._calls, self._thinking, self._sent = [], 0, 0
        self._swept, self._answered, self._logged = (asyncio.Event() for _ in range(3))

    def on_call(self, call):
        self._calls.append(call)
        # Both routers announce the command first.
        if call.message_id and not re.match("执行指令|@", call.text):
            self._answered.set()

    def datagram_received(self, data, _):
        match json.loads(data):
            case {"started": place, "at": at}:
                self.play.started.setdefault(place, at - self._sent)
            case {"cpu": cpu, "others": others, "log": log}:
                self.play.cpu, self.play.others_cpu, self.play.log = cpu, others, log
                self._logged.set()
            case {"swept": _}:
                self._swept.set()

    async def respond(self, body, request):
        self.play.requests.append(body)
        self._thinking += 1
        await asyncio.sleep(self.latency)
        answer = self.model(self.play.case, body)
        answer = await answer if inspect.isawaitable(answer) else answer
        self._thinking -= 1
        return answer

    async def perform(self, case, model=None, text=None, group=None):
        """Plays the case's sentence, or `text`, as a new person, and by default in a new group."""
        user = next(self._superusers if case.role == "superuser" else self._people)
        group = group or user
        who = {"group": group, "user": user, "role": "admin" if case.role == "admin" else "member"}
        self.play, quote = Play(case), None
        if case.quote:
            quoted = case.quote.replace("{image}", "[图q]")
            quote = self.qq.keep(next(self._people), quoted)
        text = numbered(text or f"@bot {case.say}", "@{}", "[图{}]", first=100 * user)
        self._calls.clear()
        self._logged.clear()
        play = self.play = Play(case)
        self.model, self._sent = model, perf_counter()
        await self._send(text, **who, quote=quote)
        for _ in range(MAX_CONFIRMATIONS):
            if self._asks:
                await self._send("确认", **who)
        if self._logs_requests and play.requests:
            # A handler may sleep; this plugin's log line comes when it is over.
            await _at_most(self._logged, 30)
        messages = [call for call in self._calls if call.message_id and call.group == group]
        play.calls = list(self._calls)
        play.said = [call.text for call in messages]
        play.answered_at = messages[-1].at - self._sent if messages else None
        return play

    async def forget(self):
        self.play = Play(self.play.case)
        await self._send("/llmcall forget", group=0, user=SUPERUSERS[-1])

    async def idle(self):
        async with self.http.get(f"http://127.0.0.1:{self.bot.port}/idle") as response:
            response.raise_for_status()

    @property
    def _asks(self):
        return any("「确认」" in call.text for call in self._calls[-1:])

    async def _send(self, text, **who):
        self._swept.clear()
        self._answered.clear()
        message_id = await self.qq.say(text, **who)
        # A handler that waits for an answer keeps its sweep open.
        await _at_most(self._swept, self._patience)
        # A reply during the sweep is another plugin's, and ours may still follow.
        self._answered.clear()
        # Asking whether the bot is idle costs it CPU, so that waits until it should be.
        await _at_most(self._answered, 0.2 + 2 * self.latency)
        quiet = 0
        while quiet < 2 and not (self._asks and text != "确认"):
            before = len(self._calls), len(self.play.requests)
            await asyncio.sleep(0.01)
            await self.idle()
            still = before == (len(self._calls), len(self.play.requests)) and not self._thinking
            quiet = quiet + 1 if still else 0
        return message_id


@asynccontextmanager
async def staged(side, modules, store=None, fillers=0, *, stubbed=(), env=None, files=None):
    folder, made_up = bot_folder(side, store, fillers)
    for name, text in (files or {}).items():
        (folder / name).write_text(text, encoding="utf-8")
    stage = Stage(patience=30 if stubbed else 8, logs_requests=side != "original")
    reports, _ = await asyncio.get_running_loop().create_datagram_endpoint(
        lambda: stage, local_addr=("127.0.0.1", 0)
    )
    probe = {
        "PROBE_PORT": str(reports.get_extra_info("sockname")[1]),
        "PROBE_STUBBED": json.dumps(list(stubbed)),
        "PROBE_STRINGS": "1" if side == "original" else "",
    }
    async with model_server(stage.respond) as url, aiohttp.ClientSession() as stage.http:
        settings = {
            "SUPERUSERS": json.dumps([str(user) for user in SUPERUSERS]),
            "COMMAND_START": '["/", ""]' if side == "original" else '["/"]',
            "plugins_call_api_url": url,
            "plugins_call_key": "sk-benchmark",
            "plugins_call_llm": "scripted",
        }
        lines = (f"{name}={value}\n" for name, value in (settings | (env or {})).items())
        (folder / ".env").write_text((DATA / "settings.env").read_text() + "".join(lines))
        # One of the store plugins imports this before it requires it.
        first = ["nonebot_plugin_tortoise_orm"] if PINS.keys() & set(modules) else []
        plugins = [*first, *modules, *made_up, PLUGIN, "probes.probe"]
        async with (
            bot_process(folder, plugins, probe, python_of(side)) as stage.bot,
            connected(stage.bot.port, stage.on_call) as stage.qq,
        ):
            if "Failed to import" in stage.bot.log:
                raise SystemExit(f"A plugin did not load: see {folder / 'bot.log'}")
            await stage.idle()
            yield stage
    reports.close()
