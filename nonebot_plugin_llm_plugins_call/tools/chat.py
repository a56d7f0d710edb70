"""What the executor says to the person: confirmations and announcements."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from nonebot.adapters import Event

from ..platforms import Mention, without_placeholders
from ..util.links import file_names_in, without_links
from ..util.secrets import masked_arguments
from ..util.tasks import spawn
from ..util.text import QQ_NUMBER, bare, cut, one_line
from .caller import Caller
from .calls import Action

MAX_NAMED = 5


class Chat:
    """The way back to the person who called. This base says nothing, as a rehearsal needs."""

    async def take(self, caller: Caller) -> bool:
        """Waits until we may act on the message. False if it was withdrawn, or answered."""
        return True

    async def say(
        self, caller: Caller, text: str, images: Sequence[str | bytes] = ()
    ) -> object: ...

    async def is_unanswered(self, caller: Caller) -> bool:
        """Lets a chat plugin have the message, and tells whether none took it."""
        return True

    async def say_if_unanswered(self, caller: Caller, text: str) -> None:
        """For words that a chat plugin's answer may replace."""
        if await self.is_unanswered(caller):
            await self.say(caller, text)

    async def ask(self, caller: Caller, question: str) -> None:
        """Puts a question whose answer needs no mention."""

    async def confirm(self, caller: Caller, what: str) -> Event | None:
        """The message in which the person confirmed, if they did."""


async def question(caller: Caller, actions: Sequence[Action], preface: str = "") -> str:
    """What is about to run, and who is in it."""
    texts = [action.text for action in actions]
    numbered = [f"\n{number}. {text}" for number, text in enumerate(texts, 1)]
    lines = [
        preface,
        caller.text("chat.will_run", command="".join(numbered if texts[1:] else texts)),
    ]
    parts = caller.request.attachments.read(" ".join(texts))
    people = [part for part in parts if isinstance(part, Mention)]
    if not all(action.public for action in actions):
        people += map(Mention, QQ_NUMBER.findall(" ".join(texts)))
    others = [person for person in dict.fromkeys(people) if person.user != caller.session.user]
    if names := [await _name(caller, person) for person in others[:MAX_NAMED]]:
        lines.append(caller.text("chat.people", names=caller.text("chat.comma").join(names)))
    return "\n".join(filter(None, lines))


async def _name(caller: Caller, person: Mention) -> str:
    name = await caller.platform.display_name(caller.bot, caller.event, person)
    # Anyone can choose their own name.
    name = cut(one_line(without_links(without_placeholders(name))), 20)
    named = caller.text("chat.person", name=name, id=person.user)
    return person.user if name in ("", person.user) else named


@dataclass
class Announcer:
    chat: Chat
    caller: Caller
    action: Action
    confirmed: bool
    _sending: asyncio.Task[object] | None = None

    async def started(self) -> None:
        """Shows the command once, before its output, so that people learn it."""
        caller, action = self.caller, self.action
        typed = bare(caller.request.text).split() == bare(action.text).split()
        spare = caller.platform.can_spare_reply(caller.event)
        if spare and not (self.confirmed or typed or action.is_move):
            await self._announce(action.announcement)

    async def ended_silently(self) -> None:
        """With no word from the plugin, the person would not know that anything happened."""
        await self._announce("chat.done" if self.confirmed else self.action.announcement)

    async def crashed(self) -> None:
        await self.chat.say(self.caller, self.caller.text("chat.crashed"))

    async def _announce(self, key: str) -> None:
        caller, action = self.caller, self.action
        if not caller.settings.announce:
            return
        if self._sending is None:
            files, mark = file_names_in(caller.request.said), caller.text("chat.link")
            arguments = without_links(action.arguments, files, mark=mark)
            word = action.text.removesuffix(action.arguments)
            shown = one_line(word + masked_arguments(word, arguments))
            text = caller.text(key, command=cut(shown, 60))
            # In a task of its own, or it would count as the plugin's output.
            self._sending = spawn(self.chat.say(caller, text))
        await asyncio.wait([self._sending])
