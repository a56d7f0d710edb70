"""The router in this process, between a scripted model and tools that only record their runs."""

import json
import re
from dataclasses import dataclass, field, replace
from itertools import count
from types import SimpleNamespace

from kit.model_server import completion
from kit.world import ScriptedModel
from nonebot_plugin_llm_plugins_call.config import ChatSettings
from nonebot_plugin_llm_plugins_call.llm.answer import read_answer
from nonebot_plugin_llm_plugins_call.platforms.parts import Attachments, Mention
from nonebot_plugin_llm_plugins_call.routing.router import Router
from nonebot_plugin_llm_plugins_call.routing.toolbox import BUILT_IN
from nonebot_plugin_llm_plugins_call.routing.usage import DailyUsage
from nonebot_plugin_llm_plugins_call.tools.caller import Caller, Request, Session
from nonebot_plugin_llm_plugins_call.tools.calls import Action, Result, Status
from nonebot_plugin_llm_plugins_call.tools.executor import Chat
from nonebot_plugin_llm_plugins_call.tools.registry import Registry
from nonebot_plugin_llm_plugins_call.tools.tool import CommandInfo, Description

_people = count(1)


async def _never(*_):
    return False


PLATFORM = SimpleNamespace(
    is_admin=_never, hears_only_mentions=lambda _: False, can_spare_reply=lambda _: True
)


def caller_saying(text, user=None, **settings):
    session = Session("qq", "bot", "group", user or str(next(_people)))
    bot = SimpleNamespace(config=SimpleNamespace(command_start={"/"}))
    request = Request(text, Attachments.of(Mention(session.user)))
    settings = ChatSettings(announce=False, **settings)
    return Caller(PLATFORM, bot, object(), session, settings, request)


@dataclass(eq=False)
class StubTool:
    """`notes` has a line or an info for each command. An argument can name how a run ends."""

    name: str
    title: str
    notes: list
    confirm: bool = False
    examples: tuple = ()
    ran: list = field(default_factory=list)
    checks: dict = field(default_factory=dict)

    @property
    def commands(self):
        return tuple(
            CommandInfo((n.split()[0],), notes=(n,)) if isinstance(n, str) else n
            for n in self.notes
        )

    def describe(self, permissions):
        return Description(self.title, self.title, commands=self.commands, examples=self.examples)

    async def check(self, caller, call):
        text = call.string("command")
        word, _, arguments = text.partition(" ")
        keys = tuple(
            c.key for c in self.commands if word == c.key or re.fullmatch(c.pattern, word[1:])
        )
        if not keys:
            return Result(Status.INVALID, "没有这条指令")

        async def run(progress):
            self.ran.append(text)
            return Result(Status.__members__.get(arguments, Status.ANSWERED), sent=(f"<{text}>",))

        action = Action(text, run, arguments=arguments, names=(word,), sections=keys)
        return replace(
            action, confirm=self.confirm, reports=bool(call.arguments.get("want_output"))
        )


@dataclass
class StubChat(Chat):
    confirms: bool = True
    said: list = field(default_factory=list)

    async def take(self, caller):
        return True

    async def is_unanswered(self, caller):
        return True

    async def say(self, caller, text, images=()):
        self.said.append(text)

    ask = say

    async def confirm(self, caller, what):
        self.said.append(what)
        return caller.event if self.confirms else None


class StubBot:
    def __init__(self, folder, *tools):
        self.model, self.ran, self._tools = ScriptedModel(), [], tools
        for tool in tools:
            tool.ran = self.ran
        self.endpoints = [self]
        self.router = Router(Registry([self], BUILT_IN), self, DailyUsage(folder, 0))

    async def tools(self):
        return self._tools

    async def complete(self, messages, tools):
        body = json.loads(json.dumps({"messages": messages, "tools": tools}))
        return read_answer(
            completion(self.model.respond(body, SimpleNamespace(headers={}))), messages
        )

    async def say(self, text, *answers, confirms=True, **who):
        """What the bot said. `ran` has the commands that ran."""
        self.ran.clear()
        self.model.will(*answers)
        await self.router.route(caller_saying(text, **who), chat := StubChat(confirms))
        assert (self.model.answers, self.model.unscripted) == ([], 0)
        return chat.said
