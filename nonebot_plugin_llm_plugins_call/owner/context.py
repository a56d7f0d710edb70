"""What every owner command works with."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..chat.live import LiveChat
from ..files.store import write_atomically
from ..groups import group_key
from ..jobs.book import JobBook
from ..messages import Text, render
from ..platforms import Attachments, Mention
from ..services import Services
from ..tools import Caller, Menu, Request, Session

MAX_MESSAGE, MAX_PAGE, MAX_PAGES = 700, 1500, 30
# A line of a report. Empty ones are left out.
type Line = Text | str | None


@dataclass(frozen=True)
class Context:
    services: Services
    # Its request's text is what follows the subcommand.
    caller: Caller
    chat: LiveChat
    jobs: JobBook

    @property
    def argument(self) -> str:
        return self.caller.request.text

    @property
    def in_group(self) -> bool:
        return bool(self.caller.session.group)

    def group_and_rest(self) -> tuple[str, str]:
        """This group's key, or that of one that a superuser names first; and what follows."""
        first, _, rest = self.argument.partition(" ")
        if self.caller.superuser and (named := group_key(first)):
            return named, rest.strip()
        return self.caller.session.group_key, self.argument

    def lines(self, *lines: Line) -> str:
        return "\n".join(str(render(line, self.caller.settings.language)) for line in lines if line)

    async def say(self, *lines: Line) -> None:
        await self.chat.say(self.caller, self.lines(*lines))

    async def report(self, *sections: Sequence[Line]) -> None:
        """One message if it is short, and otherwise pages, which go as one forwarded message."""
        texts = [text for lines in sections if (text := self.lines(*lines))]
        if sum(map(len, texts)) <= MAX_MESSAGE:
            return await self.say(*texts)
        pages = [page for text in texts for page in _pages(text)]
        caller = self.caller
        return await caller.platform.reply_long(caller.bot, caller.event, pages[:MAX_PAGES])

    async def with_everything(self) -> tuple[Caller, Menu]:
        """Someone who may run every command of a group, wherever the owner is asking."""
        registry, public = self.services.registry, self.caller.platform.group_checks
        await registry.refresh()
        caller = replace(self.caller, public=public, permissions=registry.every_check | public)
        if not self.in_group:
            caller = self._as_if_in_group(caller)
        return caller, await registry.menu(caller.permissions, public)

    def _as_if_in_group(self, caller: Caller) -> Caller:
        event = caller.platform.as_group_event(caller.event)
        return replace(caller, event=event, session=Session.of(caller.platform, caller.bot, event))

    async def write(self, name: str, text: str) -> Path:
        path = self.services.data_dir / name
        await asyncio.to_thread(write_atomically, path, text)
        return path


def _pages(text: str) -> list[str]:
    pages = [""]
    for line in text.splitlines(keepends=True):
        if len(pages[-1]) + len(line) > MAX_PAGE:
            pages.append("")
        pages[-1] += line
    return [page.strip() for page in pages if page.strip()]


def saying(caller: Caller, text: str) -> Caller:
    """With a written sentence as the request, in which `{at}` and `{image}` have stand-ins."""
    attachments = Attachments.of(Mention(caller.session.user))
    attachments = attachments.adding([Mention("10001"), caller.platform.sample_picture()])
    return replace(caller, request=Request(with_placeholders(text), attachments))


def with_placeholders(text: str) -> str:
    return text.replace("{at}", "[at:1]").replace("{image}", "[image:1]")
