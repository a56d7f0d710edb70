"""satori-python's real server on loopback, with a made-up chat service behind it."""

import asyncio
import json
from contextlib import asynccontextmanager
from functools import partial
from html import escape
from time import time

from launart import Launart
from satori import Api, Event, Login
from satori.exception import NotFoundException
from satori.parser import parse
from satori.server import Server

from kit.driver import BOT, CLIENT, Call, Driver, Kept, Refused, image_url, pieces
from kit.process import free_port

LOGIN = {"sn": 0, "status": 1, "adapter": "kit", "platform": "kit", "user": {"id": str(BOT)}}


class _Service:
    """What the server asks of a chat service, besides the API."""

    async def get_logins(self):
        return [Login.parse(LOGIN)]

    @staticmethod
    def proxy_urls():
        return []

    def ensure(self, platform, self_id):
        return True

    async def handle_internal(self, request, path):
        raise NotImplementedError

    async def handle_proxied(self, prefix, url):
        return None


class Satori(Driver):
    adapter, platform = "satori", "satori"

    def __init__(self, on_call):
        super().__init__(on_call)
        # Whether a quote comes as its id alone, and the groups where the bot may only answer.
        self.bare_quotes = False
        self.passive_groups = set()

    @asynccontextmanager
    async def serving(self):
        port, manager = free_port(), Launart()
        options = {"log_config": None, "access_log": False, "log_level": "error"}
        # Every 20 s by default. This often, a bot that can't take pings fails at once.
        options |= {"ws_ping_interval": 0.2}
        self._server = server = Server("127.0.0.1", port, uvicorn_options=options)
        server.apply(_Service())
        for api in Api:
            server.route(api)(partial(self._api, api.value))
        running = asyncio.create_task(server.run_async(manager, stop_signal=()))
        await server.status.wait_for("blocking")
        try:
            yield f"{CLIENT}SATORI_CLIENTS={json.dumps([{'host': '127.0.0.1', 'port': port}])}\n"
        finally:
            manager.status.exiting = True
            await asyncio.wait([running], timeout=10)

    @asynccontextmanager
    async def connected(self, port):
        for _ in range(1500):
            if not self._server.connections:
                await asyncio.sleep(0.02)
        assert self._server.connections, "the bot did not connect"
        yield self

    async def recall(self, message_id, *, group, user):
        await self._emit("message-deleted", message_id, "")

    def _content(self, text):
        """A list holds Satori's own markup."""
        return (
            "".join(self._element(*p) for p in pieces(text)) if isinstance(text, str) else text[0]
        )

    def _element(self, kind, value):
        if kind == "at":
            return '<at type="all"/>' if value == "all" else f'<at id="{value}"/>'
        return escape(value, quote=False) if kind == "text" else f'<img src="{image_url(value)}"/>'

    async def _deliver(self, message_id, quote):
        content = self.messages[message_id].content
        if quote:
            kept = self.messages[quote]
            inner = "" if self.bare_quotes else f'<author id="{kept.user}"/>{kept.content}'
            content = f'<quote id="{quote}">{inner}</quote>{content}'
        await self._emit("message-created", message_id, content)

    async def _emit(self, kind, message_id, content):
        group, user = self.messages[message_id].group, self.messages[message_id].user
        event = {"type": kind, "timestamp": time() * 1000, "login": LOGIN, "user": self._user(user)}
        event["message"] = {"id": str(message_id), "content": content}
        event["channel"] = {"id": str(group), "type": 0} if group else _private_channel(user)
        if group:
            event["guild"] = {"id": f"guild{group}"}
            event["member"] = self._member(user, self.roles.get((group, user), "member"))
        if group in self.passive_groups:
            event["referrer"] = {"id": message_id}
        await self._server.post(Event.parse(event))

    def _user(self, user):
        return {"id": str(user), "name": self._name(user)}

    def _member(self, user, role):
        return {"user": self._user(user), "roles": [{"id": role.upper()}]}

    async def _api(self, action, request):
        try:
            return self._answered(Call(action, request.params), self._answer)
        except Refused as refusal:
            raise NotFoundException(str(refusal)) from None

    def _answer(self, call):
        params = call.params
        group, user = int(params.get("guild_id", "0").removeprefix("guild")), params.get("user_id")
        match call.action:
            case "message.create":
                return self._sent(call)
            case "message.get" | "reaction.create":
                kept = self._message(params["message_id"])
                message = {"id": params["message_id"], "content": kept.content}
                return message | {"user": self._user(kept.user)}
            case "user.get":
                return self._user(int(user))
            case "user.channel.create":
                return _private_channel(user)
            case "guild.member.get":
                return self._member(int(user), self._role(group, int(user)))
            case "guild.member.list":
                # One a page, so that paging is tried.
                people, page = self._members(group)[::-1], int(params.get("next", 0))
                more = {"next": str(page + 1)} if page + 1 < len(people) else {}
                role = self._role(group, people[page])
                return {"data": [self._member(people[page], role)]} | more
        raise Refused("no such API")

    def _sent(self, call):
        kind, _, where = call.params["channel_id"].rpartition(":")
        call.group, call.user = (0, int(where)) if kind else (int(where), 0)
        for element in parse(call.params["content"]):
            attrs = element.attrs
            if element.type == "quote":
                self._message(attrs["id"])
                call.quoted = int(attrs["id"])
            elif element.type == "at":
                call.pinged.append(int(attrs.get("id", 0)) or "all")
                call.text += f"@{call.pinged[-1]}"
            else:
                call.text += attrs["text"] if element.type == "text" else "[图]"
        # As on Discord.
        call.pinged += ["all"] * call.text.count("@everyone")
        call.message_id = self._keep(Kept(BOT, self._content(call.text), call.group))
        return [{"id": str(call.message_id), "content": call.params["content"]}]


def _private_channel(user):
    return {"id": f"private:{user}", "type": 1}
