import re
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from cachetools import LRUCache
from nonebot import get_bots
from nonebot.adapters import Bot, Event, Message, MessageSegment, satori
from nonebot.adapters.satori.event import (
    MessageDeletedEvent,
    PrivateMessageCreatedEvent,
    PublicMessageCreatedEvent,
)
from nonebot.adapters.satori.models import ChannelType, Member, User
from nonebot.exception import ActionFailed, AdapterException, MockApiException
from nonebot.permission import Permission

from ..util.loose import Json, sequence
from .base import STAND_IN_GROUP, Images, Platform, Quote, Sent, Words
from .ids import is_made_up, made_up_id
from .media import Media, json_card
from .members import current_member
from .parts import Mention, Picture
from .sending import without_pings

Segment = satori.MessageSegment
# Each service names its own roles. These ids leave no doubt.
_ADMINS = {"owner", "creator", "admin", "administrator"}
_QUOTE = re.compile(r'<quote id="([^"]*)"[^<>]*?(?:/>|>.*?</quote>)', re.DOTALL)
_IMAGE_TYPES = {b"\xff\xd8": "image/jpeg", b"GI": "image/gif", b"RI": "image/webp"}


async def _in_group(event: PublicMessageCreatedEvent) -> bool:
    return True


async def _in_private(event: PrivateMessageCreatedEvent) -> bool:
    return True


class Satori(Platform):
    name = "satori"
    # The adapter has no permissions of its own.
    group_permission = Permission(_in_group)
    private_permission = Permission(_in_private)
    message_class = satori.Message
    # The shortest limit among the services behind it is Discord's 2000.
    message_length = 1900

    def __init__(self) -> None:
        super().__init__()
        # A call names only a channel. These are the private ones, each with its person.
        self._private = LRUCache[str, str](maxsize=2000)

    def group(self, event: Any) -> str | None:
        if isinstance(event, PublicMessageCreatedEvent):
            return event.channel.id
        return "" if isinstance(event, PrivateMessageCreatedEvent) else None

    def message_id(self, event: satori.MessageEvent) -> str:
        return _id(event.channel.id, event.message.id)

    def _alconna_id(self, event: satori.MessageEvent) -> str:
        return event.message.id

    def recalled(self, event: Event) -> str | None:
        return self.message_id(event) if isinstance(event, MessageDeletedEvent) else None

    def mentioned(self, segment: MessageSegment) -> str | None:
        return segment.data.get("id") if segment.type == "at" else None

    def is_picture(self, segment: MessageSegment) -> bool:
        return segment.type == "img"

    def media(self, segment: Any) -> Media | None:
        data = segment.data
        # A service's own elements have its name in front, as in `chronocat:face`.
        match kind := segment.type.rpartition(":")[2]:
            case "at" | "sharp" | "quote" | "author" | "button" | "passive":
                return None
            case "audio" | "video" | "file":
                return Media(
                    "voice" if kind == "audio" else kind, data.get("title"), data.get("src")
                )
            case "message" | "forward":
                texts = (each.data["text"] for each in segment.children.query("text"))
                return Media("forward", " ".join(texts))
            case "json":
                return json_card(data.get("data"))
            case "emoji" | "face" | "mface":
                return Media("sticker", data.get("name") or data.get("id"))
        return Media("other", data.get("title"))

    async def quote(self, bot: satori.Bot, event: satori.MessageEvent) -> Quote | None:
        if event.reply is None:
            return None
        quoted, content = event.reply.data.get("id", ""), event.reply.children
        author = next((each.data for each in content["author"]), {})
        if quoted and not author:
            # The adapter has fetched the message, but kept only its content.
            with suppress(AdapterException, ValueError):
                message = await bot.message_get(channel_id=event.channel.id, message_id=quoted)
                author = message.user.model_dump() if message.user else {}
        user, name = author.get("id", ""), author.get("name") or ""
        return Quote(_id(event.channel.id, quoted), user, content, name)

    def hears_only_mentions(self, event: Any) -> bool:
        return bool(self.group(event)) and _is_passive(event)

    def own_id(self, bot: satori.Bot) -> str:
        return bot.get_self_id()

    def is_from_bot(self, bot: Bot, event: satori.MessageEvent) -> bool:
        return f"{event.login.platform}:{event.user.id}" in get_bots()

    def speaker(self, event: satori.MessageEvent) -> Mention:
        return Mention(event.user.id, _name(event.user, event.member))

    async def is_admin(self, bot: satori.Bot, event: satori.MessageEvent) -> bool | None:
        member = event.member
        if event.guild and not (member and member.roles):
            with suppress(AdapterException, ValueError):
                member = await bot.guild_member_get(guild_id=event.guild.id, user_id=event.user.id)
        roles = {role.id.lower() for role in member.roles} if member else set()
        return True if roles & _ADMINS else False if roles == {"member"} else None

    async def _look_up_name(self, bot: satori.Bot, event: Any, mention: Mention) -> str | None:
        if not event.guild:
            return _name(await bot.user_get(user_id=mention.user))
        member = await bot.guild_member_get(guild_id=event.guild.id, user_id=mention.user)
        return _name(member.user, member)

    def _could_be_user(self, bot: Bot, user: str) -> bool:
        return True

    def mention(self, person: Mention, event: Any) -> MessageSegment:
        return Segment.at(person.user, person.name)

    def _with_message(self, event: satori.MessageEvent, message: Message, quoting: Any) -> Event:
        if not self.group(event):
            self._private[event.channel.id] = event.user.id
        original = message.copy()
        if quoting:
            original[:0] = quoting.original_message.include("quote").copy()
        return self.copy(
            event,
            # `message` is what came over the wire, and `_message` what plugins read.
            message=self.copy(event.message, content=str(original)),
            _message=message,
            original_message=original,
            reply=quoting.reply if quoting else None,
            to_me=True,
        )

    def _with_id(self, event: satori.MessageEvent, message_id: int) -> Event:
        return self.copy(event, message=self.copy(event.message, id=str(message_id)))

    def as_group_event(self, event: satori.MessageEvent) -> Event:
        if self.group(event):
            return event
        where = {"group": STAND_IN_GROUP, "guild": STAND_IN_GROUP, "channel": STAND_IN_GROUP}
        return _new_event(event.login.model_dump(), where, event.user, Member())

    def sample_picture(self) -> Picture:
        return Picture(Segment.image("example"))

    def can_push(self, event: Any) -> bool:
        """Not to a channel with no guild, where we couldn't ask who is still a member."""
        return not _is_passive(event) and bool(event.guild or not self.group(event))

    def store(self, event: satori.MessageEvent) -> Json:
        guild = event.guild.id if event.guild else ""
        return super().store(event) | {"channel": event.channel.id, "guild": guild}

    async def _revive(self, bot: satori.Bot, stored: Json) -> Event | None:
        login = {"platform": bot.platform, "user": bot.self_info.model_dump()}
        user, guild = User(id=stored["user"]), stored["guild"]
        if not stored["group"]:
            with suppress(ActionFailed):
                user = await bot.user_get(user_id=user.id)
            return _new_event(login, stored, user, None)
        one = bot.guild_member_get(guild_id=guild, user_id=user.id)
        member = await current_member(bot, user.id, one, _members(bot, guild))
        return member and _new_event(login, stored, member.user or user, member)

    def mend_call(self, api: str, data: Json) -> None:
        if is_made_up(data.get("message_id")) and not api.endswith(("_get", "_list")):
            raise MockApiException(None)
        if api == "message_create" and isinstance(content := data.get("content"), str):
            data["content"] = _QUOTE.sub(lambda q: "" if is_made_up(q[1]) else q[0], content)

    def can_spare_reply(self, event: Any) -> bool:
        return not _is_passive(event)

    async def _sayable(self, bot: Bot, event: Any, parts: Words) -> Words:
        return [without_pings(part) if isinstance(part, str) else part for part in parts]

    async def _send(self, bot: satori.Bot, event: Any, parts: Words, images: Images) -> str:
        words = (Segment.text(p) if isinstance(p, str) else Segment.at(p.user) for p in parts)
        message = satori.Message([Segment.quote(event.message.id), *words, *map(_image, images)])
        sent = await bot.send(event, message)
        return _id(event.channel.id, sent[0].id) if sent else ""

    async def _send_private(self, bot: satori.Bot, user: str, text: str) -> None:
        await bot.send_private_message(user, Segment.text(without_pings(text)))

    def sent(self, api: str, data: Json, result: Any = None) -> Sent | None:
        if api != "message_create":
            return None
        channel = str(data.get("channel_id", ""))
        user, made = self._private.get(channel, ""), sequence(result)
        message_id = _id(channel, made[0].id) if made else ""
        return Sent(
            "" if user else channel, user, _Content(str(data.get("content", ""))), message_id
        )

    def moderates(self, api: str) -> bool:
        return api.endswith(
            ("_kick", "_mute", "_set", "_unset", "message_delete", "channel_update")
        )


class _Content:
    """The segments of a sent message. Most are never read, so they are parsed on demand."""

    def __init__(self, markup: str) -> None:
        self._markup = markup

    def __iter__(self) -> Iterator[MessageSegment]:
        return iter(_flatten(satori.Message(self._markup)))


def _flatten(segments: Iterable[satori.MessageSegment]) -> Iterable[MessageSegment]:
    for segment in segments:
        yield from _flatten(segment.children) if segment.type == "message" else [segment]


def _id(channel: str, message: str) -> str:
    """On some services, each channel numbers its own messages."""
    return f"{channel}:{message}"


def _is_passive(event: satori.MessageEvent) -> bool:
    """A server adds a referrer where the bot may speak only in answer, as on official QQ."""
    return bool(event.referrer)


def _name(user: User | None, member: Member | None = None) -> str:
    return (member and member.nick) or (user and (user.nick or user.name)) or ""


def _image(image: str | bytes) -> satori.MessageSegment:
    if isinstance(image, str):
        return Segment.image(image)
    return Segment.image(raw=image, mime=_IMAGE_TYPES.get(image[:2], "image/png"))


async def _members(bot: satori.Bot, guild: str) -> AsyncIterator[tuple[str, Member]]:
    token, seen = None, set()
    while token not in seen:
        seen.add(token)
        page = await bot.guild_member_list(guild_id=guild, next_token=token)
        for member in page.data:
            if member.user:
                yield member.user.id, member
        token = page.next or None


def _new_event(login: Json, where: Json, user: User, member: Member | None) -> Event:
    public = bool(where["group"])
    fields = {
        "type": "message-created",
        "timestamp": datetime.now(),
        "login": login,
        "channel": {
            "id": where["channel"],
            "type": ChannelType.TEXT if public else ChannelType.DIRECT,
        },
        "guild": {"id": where["guild"]} if where["guild"] else None,
        "user": user,
        "member": member,
        "message": {"id": str(made_up_id()), "content": ""},
        "to_me": True,
    }
    kind = PublicMessageCreatedEvent if public else PrivateMessageCreatedEvent
    event = kind.model_validate(fields)
    # NoneBot fails on a message with no segment.
    event.get_message().append(Segment.text(""))
    return event


PLATFORM = Satori()
