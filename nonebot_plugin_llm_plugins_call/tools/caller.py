"""Who calls a tool, and with what words."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import NamedTuple

from nonebot.adapters import Bot, Event
from nonebot.matcher import Matcher

from ..config import ChatSettings
from ..messages import Text
from ..platforms import Attachments, Permissions, Platform
from ..platforms.parts import PLACEHOLDER


class Session(NamedTuple):
    """One person in one chat with one bot. `group` is empty in a private chat."""

    platform: str
    bot: str
    group: str
    user: str

    @property
    def user_key(self) -> str:
        return f"{self.platform}:{self.user}"

    @property
    def group_key(self) -> str:
        return f"{self.platform}:{self.group}" if self.group else ""

    @classmethod
    def of(cls, platform: Platform, bot: Bot, event: Event) -> Session:
        return cls(platform.name, bot.self_id, platform.group(event) or "", event.get_user_id())


@dataclass(frozen=True)
class Request:
    """What the person said, with placeholders for its mentions and images."""

    text: str
    attachments: Attachments
    # The ids of the messages that it came in.
    message_ids: tuple[str, ...] = ()
    # The quoted message as the model reads it, its words alone, and the event that carries it.
    quote: str = ""
    quoted_words: str = ""
    quoting: Event | None = None
    # The placeholder of the group's last picture, if the request may mean it.
    last_picture: str = ""
    # When `text` answers our question: what was said so far.
    earlier: str = ""
    # Text that the person didn't write, and that may give the model orders: quotes and results.
    foreign: tuple[str, ...] = ()
    # The matchers that got the sentence, and so need not hear its command too.
    heard_by: frozenset[type[Matcher]] = frozenset()
    # People answer a plugin's output among themselves, and QQ mentions the bot for them.
    is_aside: bool = False
    # Another plugin took it for its own command, and could not read it.
    was_misread: bool = False

    @property
    def said(self) -> str:
        return f"{self.earlier} {self.text}".strip()


@dataclass(frozen=True)
class Caller:
    platform: Platform
    bot: Bot
    event: Event
    session: Session
    settings: ChatSettings
    request: Request
    superuser: bool = False
    # The permission checks that anyone in this chat passes, and those that this person does.
    public: Permissions = frozenset()
    permissions: Permissions = frozenset()
    # Those that members with no role are known to pass, in whatever way they are written.
    members_pass: Permissions = frozenset()
    # None where the platform doesn't tell.
    is_admin: bool | None = False

    @property
    def has_power(self) -> bool:
        return self.superuser or self.is_admin is not False

    def text(self, key: str, /, **values: object) -> str:
        """A message in this chat's language."""
        return Text(key, **values).render(self.settings.language)

    def with_request(self, **changes: object) -> Caller:
        return replace(self, request=replace(self.request, **changes))

    @property
    def mistyped(self) -> bool:
        """The message starts like a command, yet no command took it."""
        text = unicodedata.normalize("NFKC", PLACEHOLDER.sub("", self.request.text)).strip()
        starts = tuple(filter(None, self.bot.config.command_start))
        return text.startswith(starts) or re.match(r"[/\\#.!]\w", text) is not None
