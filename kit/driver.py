"""What every stand-in for a chat service offers, so that one story runs on all of them.

People, groups and messages are numbers, which each driver turns into its service's ids. Group 0
is a private chat. In a message, `@bot`, `@10002`, `@all` and `[图a]` stand for segments.
"""

import asyncio
import re
from abc import ABC, abstractmethod
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count
from time import perf_counter

from aiohttp import web

BOT = 10000
MARKUP = re.compile(r"(@(?:bot|all|\d+)|\[图\w*\])")
# For a bot that connects to its service, and not the other way round. NoneBot 2.6's aiohttp
# WebSocket reconnects at each ping, which loses messages, so `websockets` comes first.
CLIENT = "DRIVER=~fastapi+~websockets+~aiohttp\n"


class Refused(Exception):
    """The service fails the call, with these words."""


@dataclass
class Call:
    """One API call. One that delivered a message has a `message_id`."""

    action: str
    params: dict
    at: float = field(default_factory=perf_counter)
    message_id: int = 0
    group: int = 0
    # Whom a private message went to.
    user: int = 0
    text: str = ""
    quoted: int = 0
    # Whom the service would notify: numbers, "all", or names.
    pinged: list = field(default_factory=list)


@dataclass
class Kept:
    user: int
    # As the driver's `_content` made it, or as the bot sent it.
    content: object
    group: int = 0


def pieces(text):
    """Each piece as a kind and a value: text, at (a number or "all") or image (a name)."""
    for piece in filter(None, MARKUP.split(text)):
        if not MARKUP.fullmatch(piece):
            yield "text", piece
        elif piece.startswith("["):
            yield "image", piece[2:-1] or "1"
        else:
            yield "at", {"@bot": BOT, "@all": "all"}.get(piece) or int(piece[1:])


def image_url(name):
    """Nothing fetches it."""
    return f"http://127.0.0.1:9/{name}.png"


class Driver(ABC):
    # NoneBot's module for the adapter, and our `Platform.name`.
    adapter: str
    platform: str

    def __init__(self, on_call):
        self.on_call = on_call
        # By group and user. Those who have spoken are members, or friends if the group is 0.
        self.roles = {}
        self.names = {}
        # By action, the words with which its next calls fail.
        self.failures = {}
        # While it is set, every question about members fails.
        self.outage = False
        self.messages = {}
        self._left = set()
        self._ids = count(1)
        self._connected = asyncio.Event()

    def user_id(self, user):
        """As the bot sees it."""
        return str(user)

    def group_id(self, group):
        return str(group)

    def group_key(self, group):
        """As an owner writes it in the groups file."""
        return f"{self.platform}:{self.group_id(group)}"

    def hears_only_mentions(self, group):
        return False

    def announces(self, group):
        """Whether the bot can spare a message here to announce a command."""
        return True

    async def say(self, text, *, group, user, role="member", quote=None):
        """Sends a message, and returns its id."""
        self.roles[group, user] = role
        self._left.discard((group, user))
        message_id = self.keep(user, text, group)
        await self._deliver(message_id, quote)
        return message_id

    def keep(self, user, text, group=0):
        """A message that the bot never got, but that can be quoted."""
        return self._keep(Kept(user, self._content(text), group))

    async def recall(self, message_id, *, group, user):
        """Telegram, and official QQ outside guilds, tell a bot of none."""
        raise NotImplementedError

    def leave(self, *, group, user):
        self.roles.pop((group, user), None)
        self._left.add((group, user))

    @asynccontextmanager
    async def serving(self):
        """Open while the bot runs. Yields the lines of `.env` that point the adapter here."""
        yield ""

    @asynccontextmanager
    async def connected(self, port):
        """Entered once the bot can be spoken to. `port` is the bot's own."""
        await asyncio.wait_for(self._connected.wait(), 30)
        yield self

    def _content(self, text):
        return text

    @abstractmethod
    async def _deliver(self, message_id, quote): ...

    def _keep(self, message):
        self.messages[message_id := next(self._ids)] = message
        return message_id

    def _name(self, user):
        return self.names.get(user, f"群友{user}")

    def _role(self, group, user):
        """For a question about a member."""
        if self.outage or (group, user) in self._left:
            raise Refused("no such member")
        return self.roles.get((group, user), "member")

    def _members(self, group):
        if self.outage:
            raise Refused("out of order")
        return [*(user for where, user in self.roles if where == group), BOT]

    def _message(self, message_id):
        if int(message_id) not in self.messages:
            raise Refused("no such message")
        return self.messages[int(message_id)]

    def _answered(self, call, answer):
        """Records the call, and gives what `answer` makes of it. It may raise `Refused`."""
        try:
            if self.failures.get(call.action):
                raise Refused(self.failures[call.action].pop(0))
            return answer(call)
        finally:
            self.on_call(call)


@asynccontextmanager
async def listening(routes):
    """Serves aiohttp routes on loopback, and yields the port."""
    app = web.Application(client_max_size=1 << 26)
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()
