"""What we need of a platform: to read a message, to answer it, and to rebuild its event."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import anyio
from cachetools import TTLCache
from nonebot import get_bots
from nonebot.adapters import Bot, Event, Message, MessageSegment
from nonebot.exception import AdapterException
from nonebot.permission import MESSAGE, Permission
from pydantic import BaseModel

from ..util.links import without_links
from ..util.loose import Json
from ..util.text import cut, encodable, one_line
from .ids import give_own_cache_key, made_up_id
from .media import Media
from .parts import Label, Mention, Part, Picture, without_placeholders
from .permissions import Permissions, checks_of
from .sending import only_adapter_errors, packed, timed_out

MAX_NAME = 24
# How long we wait for something that a request can do without.
LOOK_UP_SECONDS = 3
# The group of `as_group_event`. No real one has this id, so no plugin's cache is spoilt.
STAND_IN_GROUP = "1"

Words = Sequence[str | Mention]
# Each is a URL, or the image itself.
Images = Sequence[str | bytes]


@dataclass(frozen=True)
class Quote:
    # The id and the author are empty where the platform doesn't give them.
    message_id: str
    author: str
    segments: Iterable[MessageSegment]
    author_name: str = ""


@dataclass(frozen=True)
class Sent:
    """A message that an API call sends, to a group or else to a user."""

    group: str
    user: str
    # They are read more than once, so this can't be a generator.
    segments: Iterable[MessageSegment]
    message_id: str = ""


class Platform(ABC):
    # People and groups are told apart by this and their id.
    name: ClassVar[str]
    group_permission: ClassVar[Permission]
    private_permission: ClassVar[Permission]
    # Checkers that admit a whole group between them, though none does alone.
    every_role: ClassVar[Permission | None] = None
    message_class: ClassVar[Any]
    # How `reply_long` splits its text where it can't forward it.
    message_length: ClassVar[int] = 2000
    most_messages: ClassVar[int] = 4

    def __init__(self) -> None:
        # By bot and text, our replies that a quote can't name by id.
        self._without_id = TTLCache[tuple[str, str], bool](maxsize=2000, ttl=3600)

    # Reading

    @abstractmethod
    def group(self, event: Any) -> str | None:
        """The group of a message; empty for a private one, and None for any other event."""

    @abstractmethod
    def message_id(self, event: Any) -> str:
        """No message in another of the bot's chats has the same."""

    @abstractmethod
    def recalled(self, event: Event) -> str | None:
        """The id of the message that this event withdraws, if it does."""

    @abstractmethod
    def mentioned(self, segment: MessageSegment) -> str | None:
        """The one user that the segment mentions, if it does."""

    @abstractmethod
    def media(self, segment: MessageSegment) -> Media | None:
        """What a segment holds that is no text, picture or mention. None leaves it out."""

    @abstractmethod
    async def quote(self, bot: Any, event: Any) -> Quote | None: ...

    def is_picture(self, segment: MessageSegment) -> bool:
        return segment.type == "image"

    def observe(self, bot: Bot, event: Any) -> None:  # noqa: B027
        """Sees each message that comes in."""

    def observe_sent(self, bot: Bot, sent: Sent) -> None:  # noqa: B027
        """Sees each message that goes out."""

    async def survey(self, bot: Any, event: Any) -> None:  # noqa: B027
        """Finds out what `hears_only_mentions` and `can_push` say of this chat. Never fails."""

    def segments(self, bot: Any, event: Any) -> Iterable[MessageSegment]:
        """The message, with any other way of naming the bot turned into a mention."""
        return event.get_message()

    def plain_text(self, bot: Bot, event: Event) -> str:
        """Unlike `get_plaintext`, it never holds a mention or an escape."""
        texts = (s for s in self.segments(bot, event) if s.is_text() and not self.mentioned(s))
        return "".join(str(segment.data.get("text", "")) for segment in texts)

    def addressed(self, bot: Bot, event: Event) -> bool:
        return event.is_tome() or self.own_id(bot) in map(self.mentioned, self.segments(bot, event))

    def hears_only_mentions(self, event: Event) -> bool:
        """Whether a message here may reach the bot only if it mentions or answers the bot."""
        return False

    def parts(self, segments: Iterable[MessageSegment], language: str = "zh") -> list[Part]:
        parts: list[Part] = []
        for segment in segments:
            if user := self.mentioned(segment):
                parts.append(Mention(user, segment=segment))
            elif segment.is_text():
                parts.append(encodable(str(segment.data.get("text", ""))))
            elif self.is_picture(segment):
                parts.append(Picture(segment))
            elif media := self.media(segment):
                foreign = bool(media.title) and media.kind != "sticker"
                parts.append(Label.of(media.words(language), segment, foreign=foreign))
        return parts

    # People

    @abstractmethod
    async def is_admin(self, bot: Any, event: Any) -> bool | None:
        """None when the platform doesn't tell."""

    @abstractmethod
    async def _look_up_name(self, bot: Any, event: Any, mention: Mention) -> str | None: ...

    def own_id(self, bot: Any) -> str:
        """The bot's id in mentions and quotes."""
        return bot.self_id

    def is_from_bot(self, bot: Bot, event: Any) -> bool:
        """Whether one of this process's bots wrote the message."""
        return event.get_user_id() == self.own_id(bot) or event.get_user_id() in get_bots()

    def speaker(self, event: Any) -> Mention:
        """The sender, with their name if the event has it."""
        return Mention(event.get_user_id())

    async def display_name(self, bot: Bot, event: Event, mention: Mention) -> str:
        """The person's name in this chat, or else their id. It is safe for the bot to say."""
        speaker = self.speaker(event)
        name = speaker.name if mention == speaker else ""
        with anyio.move_on_after(LOOK_UP_SECONDS), suppress(AdapterException, ValueError):
            name = name or await self._look_up_name(bot, event, mention) or ""
        # People choose their own names, so one may hold a link, a placeholder or a new line.
        shown = "".join(filter(str.isprintable, one_line(str(name))))
        return cut(without_placeholders(without_links(shown)).strip(), MAX_NAME) or mention.user

    def superusers(self, bot: Bot) -> list[str]:
        """NoneBot takes both `123` and `onebot:123`."""
        prefix = f"{bot.type.split()[0].lower()}:"
        ours = (
            each for each in bot.config.superusers if each.startswith(prefix) or ":" not in each
        )
        users = {entry.removeprefix(prefix) for entry in ours}
        return sorted(user for user in users if self._could_be_user(bot, user))

    def _could_be_user(self, bot: Bot, user: str) -> bool:
        return re.fullmatch(r"[0-9]+", user) is not None

    @cached_property
    def group_checks(self) -> Permissions:
        return checks_of(MESSAGE | self.group_permission)

    def public_checks(self, event: Event) -> Permissions:
        """The permission checks that anyone passes where this event happened."""
        if self.group(event):
            return self.group_checks
        return checks_of(MESSAGE | self.private_permission)

    # Making events

    @abstractmethod
    def mention(self, person: Mention, event: Any) -> MessageSegment:
        """A mention as it would arrive in this event's chat."""

    @abstractmethod
    def _with_message(self, event: Any, message: Message, quoting: Any) -> Event:
        """A copy that is addressed to the bot, with this message and the quote of `quoting`."""

    @abstractmethod
    def _with_id(self, event: Any, message_id: int) -> Event: ...

    @abstractmethod
    def as_group_event(self, event: Any) -> Event:
        """A stand-in message from the same person in a group. It is for dry runs only."""

    @abstractmethod
    def sample_picture(self) -> Picture:
        """A stand-in for dry runs."""

    def rebuild(self, event: Event, parts: list[Part], quoting: Event | None) -> Event:
        """The event as if `parts` had been typed, with the quote of the event `quoting`."""
        message = self.message_class([self._segment(part, event) for part in parts])
        rebuilt = self._with_message(event, message, quoting)
        give_own_cache_key(rebuilt, self._alconna_id(event))
        return rebuilt

    def _segment(self, part: Part, event: Event) -> MessageSegment:
        if isinstance(part, Mention):
            return self.mention(part, event) if part.segment is None else deepcopy(part.segment)
        if isinstance(part, Picture | Label):
            return deepcopy(part.segment)
        return self._text(part)

    def _text(self, text: str) -> MessageSegment:
        return self.message_class.get_segment_class().text(text)

    def _alconna_id(self, event: Any) -> str:
        """The message's id as Alconna writes it."""
        return self.message_id(event)

    def copy[Model: BaseModel](self, event: Model, **changes: Any) -> Model:
        """Without validation, which would make the message again from the raw one."""
        return event.model_copy(update=changes)

    def unaddressed(self, event: Event) -> Event:
        return self.copy(event, to_me=False)

    def renumbered(self, event: Event) -> Event:
        """The same message under an id that no other message has."""
        copy = self._with_id(event, made_up_id())
        give_own_cache_key(copy, self._alconna_id(copy))
        return copy

    # Scheduled commands

    def can_push(self, event: Event) -> bool:
        """Whether the bot can later send to this chat unprompted."""
        return True

    def store(self, event: Any) -> Json:
        """What `revive` needs. It holds nothing of the message."""
        return {"group": self.group(event), "user": event.get_user_id()}

    async def revive(self, bot: Bot, stored: Json) -> Event | None:
        """A new, empty message from that person in that chat, with the role that they have now.

        None if they have left. Raises `AdapterException` if the platform can't tell.
        """
        with only_adapter_errors(bot):
            return await self._revive(bot, stored)

    @abstractmethod
    async def _revive(self, bot: Any, stored: Json) -> Event | None: ...

    @abstractmethod
    def mend_call(self, api: str, data: Json) -> None:
        """Mends an API call that the platform would refuse because we made its event."""

    # Sending

    @abstractmethod
    async def _send(self, bot: Any, event: Any, parts: Words, images: Images) -> str: ...

    @abstractmethod
    async def _send_private(self, bot: Any, user: str, text: str) -> None: ...

    async def _sayable(self, bot: Bot, event: Any, parts: Words) -> Words:
        """The words as they can go out here, with nothing that the platform takes for markup."""
        return parts

    async def _forward(self, bot: Any, event: Any, pages: Sequence[str]) -> bool:
        """Sends the pages as one forwarded message. False where there is no such thing."""
        return False

    def can_spare_reply(self, event: Event) -> bool:
        """False if one more line of ours could cost a plugin one of its limited replies."""
        return True

    async def reply(self, bot: Bot, event: Event, parts: Words, images: Images = ()) -> str:
        """Answers the event. Gives the id under which it may be quoted, if that is known."""
        parts, message_id = await self._sayable(bot, event, parts), ""
        try:
            with only_adapter_errors(bot):
                message_id = await self._send(bot, event, parts, images)
        except AdapterException as error:
            if not timed_out(error):
                raise
        if not message_id and _wording(parts):
            self._without_id[bot.self_id, _wording(parts)] = True
        return message_id

    def sent_without_id(self, bot: Bot, quote: Quote) -> bool:
        """Whether the quote is of a reply for which `reply` had no id to give."""
        known = (bot.self_id, _wording(self.parts(quote.segments))) in self._without_id
        return known and quote.author in (self.own_id(bot), "")

    async def reply_long(self, bot: Bot, event: Event, pages: Sequence[str]) -> None:
        """Answers with one forwarded message, or else with a few ordinary ones."""
        pages = [page for page in pages if page.strip()]
        try:
            with only_adapter_errors(bot):
                if pages and await self._forward(bot, event, pages):
                    return
        except AdapterException as error:
            if timed_out(error):
                return
        for text in packed(pages, self.message_length, self.most_messages):
            await self.reply(bot, event, [text])

    async def send_private(self, bot: Bot, user: str, text: str) -> None:
        """Raises only `AdapterException`."""
        with only_adapter_errors(bot):
            await self._send_private(bot, user, text)

    # What plugins send

    @abstractmethod
    def sent(self, api: str, data: Json, result: Any = None) -> Sent | None: ...

    @abstractmethod
    def moderates(self, api: str) -> bool:
        """Whether the call acts on the chat. Reading and reacting don't."""

    async def as_received(self, bot: Any, sent: Sent) -> Iterable[MessageSegment]:
        """A sent message in the form that a plugin expects of an incoming one."""
        return sent.segments


def _wording(parts: Iterable[Part]) -> str:
    return "".join("".join(part.split()) for part in parts if isinstance(part, str))
