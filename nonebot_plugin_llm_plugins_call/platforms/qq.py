"""Official QQ: groups and their private chats, and guilds and theirs."""

import re
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from cachetools import LRUCache
from nonebot.adapters import Bot, Event, MessageSegment, qq
from nonebot.adapters.qq import permission
from nonebot.adapters.qq.event import (
    AtMessageCreateEvent,
    C2CMessageCreateEvent,
    DirectMessageCreateEvent,
    GroupAtMessageCreateEvent,
    GroupMessageCreateEvent,
    GuildMessageEvent,
    MessageCreateEvent,
    MessageDeleteEvent,
    QQMessageEvent,
)
from nonebot.adapters.qq.exception import AuditException
from nonebot.adapters.qq.models import GroupMemberInfo
from nonebot.exception import ActionFailed, AdapterException, MockApiException
from nonebot.permission import Permission

from ..util.links import links_in
from ..util.loose import Json
from ..util.text import WILDCARD
from .base import STAND_IN_GROUP, Images, Platform, Quote, Sent, Words
from .ids import is_made_up, made_up_id
from .media import Media
from .members import current_member
from .parts import Mention, Picture
from .passive import PassiveReplies
from .sending import ZERO_WIDTH_SPACE, timed_out, without_pings
from .survey import Survey

Segment = qq.MessageSegment
Incoming = QQMessageEvent | GuildMessageEvent
# A guild's admin, its owner, and a channel's admin.
_GUILD_ADMINS = {"2", "4", "5"}
# Each API that sends, with the argument that says where to.
_SENDS = {
    "post_group_messages": "group_openid",
    "post_messages": "channel_id",
    "post_c2c_messages": "openid",
    "post_dms_messages": "guild_id",
}
_MODERATES = ("delete_", "patch_", "set_group_", "batch_remove_", "put_guild_", "put_pins_")


async def _in_group(
    event: GroupMessageCreateEvent | AtMessageCreateEvent | MessageCreateEvent,
) -> bool:
    return True


async def _in_private(event: C2CMessageCreateEvent | DirectMessageCreateEvent) -> bool:
    return True


class OfficialQQ(Platform):
    name = "qq"
    # The adapter has permissions only for roles.
    group_permission = Permission(_in_group)
    private_permission = Permission(_in_private)
    every_role = permission.GROUP_MEMBER | permission.GROUP_ADMIN | permission.GROUP_OWNER
    message_class = qq.Message
    most_messages = 3

    def __init__(self) -> None:
        super().__init__()
        self._replies = PassiveReplies()
        self._can_push = Survey()
        # A guild's private chat has an id of its own. This is whose each is.
        self._private = LRUCache[str, str](maxsize=2000)

    def group(self, event: Any) -> str | None:
        if isinstance(event, C2CMessageCreateEvent | DirectMessageCreateEvent):
            return ""
        if isinstance(event, GroupMessageCreateEvent):
            return event.group_openid
        return event.channel_id if isinstance(event, GuildMessageEvent) else None

    def message_id(self, event: Incoming) -> str:
        return event.id

    def recalled(self, event: Event) -> str | None:
        """Only guilds tell."""
        return event.message.id if isinstance(event, MessageDeleteEvent) else None

    def mentioned(self, segment: MessageSegment) -> str | None:
        return segment.data["user_id"] if segment.type == "mention_user" else None

    def media(self, segment: MessageSegment) -> Media | None:
        data = segment.data
        match segment.type:
            case "mention_everyone" | "mention_channel" | "reference":
                return None
            case "audio":
                return Media("voice", link=data["url"])
            case "video" | "file":
                return Media(segment.type, link=data["url"])
            case "emoji":
                return Media("sticker", data["id"])
            case "embed" | "ark":
                return Media("card", getattr(data.get("embed"), "title", ""))
        return Media("other")

    async def quote(self, bot: qq.Bot, event: Incoming) -> Quote | None:
        if event.reply is None:
            return None
        if isinstance(event, GuildMessageEvent):
            reply = event.reply
            content = qq.Message.from_guild_message(reply)
            return Quote(reply.id, reply.author.id, content, reply.author.username or "")
        content, author = qq.Message.from_qq_message(event.reply), event.reply.author
        # A group's quote names no message, and sometimes no author.
        if author is None:
            return Quote("", "", content)
        if author.bot and author.username == bot.self_info.username:
            return Quote("", self.own_id(bot), content)
        user = author.member_openid or author.user_openid or author.id
        return Quote("", user or "", content, author.username or "")

    def observe(self, bot: Bot, event: Incoming) -> None:
        self._replies.heard(event.get_session_id(), event.id)

    async def survey(self, bot: qq.Bot, event: Incoming) -> None:
        if isinstance(event, GroupMessageCreateEvent):
            group = event.group_openid
            await self._can_push.refresh(
                group, partial(_takes_jobs, bot, group, event.get_user_id())
            )

    def segments(self, bot: qq.Bot, event: Incoming) -> Iterable[MessageSegment]:
        # The bot has another id in each group.
        own = Segment.mention_user(self.own_id(bot))
        return [own if each.data.get("is_bot") else each for each in event.get_message()]

    def hears_only_mentions(self, event: Event) -> bool:
        return isinstance(event, GroupAtMessageCreateEvent | AtMessageCreateEvent)

    def own_id(self, bot: qq.Bot) -> str:
        """`self_id` is the app's id."""
        return bot.self_info.id

    def speaker(self, event: Any) -> Mention:
        nick = event.member.nick if isinstance(event, GuildMessageEvent) and event.member else ""
        return Mention(event.get_user_id(), nick or event.author.username or "")

    async def is_admin(self, bot: Bot, event: Incoming) -> bool | None:
        if isinstance(event, GroupMessageCreateEvent):
            return event.author.member_role != "member"
        if isinstance(event, GuildMessageEvent) and event.member and event.member.roles:
            return not _GUILD_ADMINS.isdisjoint(event.member.roles)

    async def _look_up_name(self, bot: qq.Bot, event: Any, mention: Mention) -> str | None:
        # QQ's server wrote these names, not the sender.
        named = (each for each in event.mentions or () if getattr(each, "id", "") == mention.user)
        if name := mention.name or next((each.username for each in named), ""):
            return name
        if isinstance(event, GroupMessageCreateEvent):
            who = {"group_openid": event.group_openid, "member_openid": mention.user}
            return (await bot.get_group_member(**who)).username
        if isinstance(event, GuildMessageEvent):
            return (await bot.get_member(guild_id=event.guild_id, user_id=mention.user)).nick

    def _could_be_user(self, bot: Bot, user: str) -> bool:
        """An openid. A guild's member can't be reached by their id alone."""
        return re.fullmatch(r"[0-9A-Fa-f]{32}", user) is not None

    def mention(self, person: Mention, event: Any) -> MessageSegment:
        return Segment.mention_user(person.user, person.name)

    def _with_message(self, event: Incoming, message: Any, quoting: Any) -> Event:
        if isinstance(event, DirectMessageCreateEvent):
            self._private[event.guild_id] = event.get_user_id()
        reply = quoting.reply if quoting else None
        urls = {segment.data.get("url") for segment in message}
        given = (
            each
            for source in (event, quoting, reply)
            if source
            for each in source.attachments or ()
        )
        attachments = {each.url: each for each in given if each.url in urls}
        return self.copy(
            event,
            content=message.extract_content(),
            attachments=list(attachments.values()) or None,
            message=message,
            original_message=message.copy(),
            reply=reply,
            to_me=True,
        )

    def copy(self, event: Any, **changes: Any) -> Any:
        self._replies.share(event.id, copy_id=changes.get("id", event.id))
        return super().copy(event, **changes)

    def _with_id(self, event: Incoming, message_id: int) -> Event:
        return self.copy(event, id=str(message_id))

    def as_group_event(self, event: Incoming) -> Event:
        if self.group(event):
            return event
        member = GroupMemberInfo(member_openid=event.get_user_id(), bot=False)
        return _new_event(STAND_IN_GROUP, member)

    def sample_picture(self) -> Picture:
        return Picture(Segment.image("example"))

    def can_push(self, event: Event) -> bool:
        """Only a group can tell us whether it takes messages that answer nothing."""
        return self._can_push.says_yes(self.group(event))

    async def _revive(self, bot: qq.Bot, stored: Json) -> Event | None:
        group, user = stored["group"], stored["user"]
        if not group:
            raise AdapterException(bot.type, "a private chat takes only replies")
        # The bot is in a group under another id, so it would seem to have left.
        if user == self.own_id(bot):
            return _new_event(group, GroupMemberInfo(member_openid=user, bot=True))
        one = bot.get_group_member(group_openid=group, member_openid=user)
        member = await current_member(bot, user, one, _members(bot, group))
        return member and _new_event(group, member)

    def mend_call(self, api: str, data: Json) -> None:
        if is_made_up(data.get("message_id")) and not api.startswith("get_"):
            raise MockApiException(None)
        if api in _SENDS:
            self._replies.number(api, data)
            if is_made_up(data.get("msg_id")):
                data.update(dict.fromkeys(data.keys() & {"msg_id", "msg_seq"}))
            if is_made_up(getattr(data.get("message_reference"), "message_id", None)):
                data["message_reference"] = None

    def can_spare_reply(self, event: Event) -> bool:
        return isinstance(event, GuildMessageEvent)

    async def _sayable(self, bot: Bot, event: Incoming, parts: Words) -> Words:
        if isinstance(event, GuildMessageEvent):
            return [without_pings(part) if isinstance(part, str) else part for part in parts]
        # Outside guilds, plain text can't mention anyone.
        words = [
            part if isinstance(part, str) else f"@{await self.display_name(bot, event, part)}"
            for part in parts
        ]
        return [_without_tags("".join(words))]

    async def _send(self, bot: qq.Bot, event: Incoming, parts: Words, images: Images) -> str:
        # A message holds one image.
        pictures = [[_image(each)] for each in images[: self.most_messages]] or [[]]
        try:
            sent = await self._post(bot, event, [*map(_word, parts), *pictures[0]])
        except ActionFailed as error:
            # QQ refuses the whole message over a link that the owner hasn't registered.
            bare = [_without_links(part) if isinstance(part, str) else part for part in parts]
            if bare == list(parts) or timed_out(error):
                raise
            sent = await self._post(bot, event, [*map(_word, bare), *pictures[0]])
        for picture in pictures[1:]:
            await self._post(bot, event, picture)
        return sent if isinstance(event, GuildMessageEvent) else ""

    async def _post(self, bot: qq.Bot, event: Incoming, segments: list[Any]) -> str:
        self._replies.spend(event.id)
        # A guild may hold a message for review, and show it afterwards.
        with suppress(AuditException):
            return (await bot.send(event, qq.Message(segments))).id or ""
        return ""

    async def _send_private(self, bot: qq.Bot, user: str, text: str) -> None:
        await bot.send_to_c2c(user, _without_tags(_without_links(text)))

    def sent(self, api: str, data: Json, result: Any = None) -> Sent | None:
        if api not in _SENDS:
            return None
        text = data.get("content") or getattr(data.get("markdown"), "content", None) or ""
        segments: list[MessageSegment] = list(qq.Message(text))
        if data.get("image"):
            segments.append(Segment.image(data["image"]))
        # What was uploaded has no link that a plugin could download it from.
        if any(map(data.get, ("media", "file_image", "ark", "embed"))):
            segments.append(Segment.file_file(b""))
        where, message_id = str(data.get(_SENDS[api], "")), getattr(result, "id", None) or ""
        if api in ("post_group_messages", "post_messages"):
            return Sent(where, "", segments, message_id)
        return Sent("", self._private.get(where, where), segments, message_id)

    def moderates(self, api: str) -> bool:
        return api.startswith(_MODERATES) and "reaction" not in api


def _word(part: str | Mention) -> MessageSegment:
    return Segment.text(part) if isinstance(part, str) else Segment.mention_user(part.user)


def _image(image: str | bytes) -> MessageSegment:
    return Segment.image(image) if isinstance(image, str) else Segment.file_image(image)


def _without_tags(text: str) -> str:
    """Outside guilds the adapter escapes nothing, so `<@id>` and `<qqbot-…>` would be live."""
    return re.sub(r"<(?=[@#/A-Za-z])", f"<{ZERO_WIDTH_SPACE}", without_pings(text))


def _without_links(text: str) -> str:
    for link in sorted(links_in(text), key=len, reverse=True):
        text = text.replace(link, WILDCARD)
    return text


async def _takes_jobs(bot: qq.Bot, group: str, user: str) -> bool:
    if not (await bot.get_group_bot_state(group_id=group)).allow_proactive_msg:
        return False
    # A job must also be able to check that its person is still there.
    return bool(await bot.get_group_member(group_openid=group, member_openid=user))


async def _members(bot: qq.Bot, group: str) -> AsyncIterator[tuple[str, GroupMemberInfo]]:
    cursor, seen = None, set()
    while cursor not in seen:
        seen.add(cursor)
        page = await bot.get_group_members(group_openid=group, cursor=cursor)
        for member in page.members:
            yield member.member_openid, member
        cursor = page.next_cursor or None


def _new_event(group: str, member: GroupMemberInfo) -> Event:
    author = {
        "id": member.member_openid,
        "member_openid": member.member_openid,
        "union_openid": member.union_openid,
        "member_role": member.member_role or "member",
        "username": member.username,
        "bot": False,
    }
    fields = {
        "id": str(made_up_id()),
        "timestamp": datetime.now().astimezone().isoformat(timespec="seconds"),
        "group_id": group,
        "group_openid": group,
        "author": author,
        "content": "",
        "message": qq.Message(Segment.text("")),
        "original_message": qq.Message(Segment.text("")),
    }
    return GroupAtMessageCreateEvent.model_validate(fields)


PLATFORM = OfficialQQ()
