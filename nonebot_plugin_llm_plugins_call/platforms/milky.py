from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from time import time
from typing import Any

from nonebot.adapters import Event, Message, MessageSegment, milky
from nonebot.adapters.milky import permission
from nonebot.adapters.milky.event import FriendMessageEvent, GroupMessageEvent, MessageRecallEvent
from nonebot.adapters.milky.model.common import Member
from nonebot.exception import AdapterException, MockApiException

from ..util.loose import Json
from .base import STAND_IN_GROUP, Images, Platform, Quote, Sent, Words
from .ids import is_made_up, made_up_id
from .media import Media, joined, json_card, xml_card
from .members import current_member
from .parts import Mention, Picture

Segment = milky.MessageSegment
_SCENES = {"send_group_message": "group", "send_private_message": "friend"}


class Milky(Platform):
    name = "qq"
    group_permission = permission.GROUP
    private_permission = permission.PRIVATE
    every_role = permission.GROUP_MEMBER | permission.GROUP_ADMIN | permission.GROUP_OWNER
    message_class = milky.Message

    def group(self, event: Any) -> str | None:
        if isinstance(event, GroupMessageEvent):
            return str(event.data.peer_id)
        # Not a temporary chat: the adapter would send its answers to a group of that number.
        return "" if isinstance(event, FriendMessageEvent) else None

    def message_id(self, event: Any) -> str:
        return _id(event.data.message_seq, event.data.message_scene, event.data.peer_id)

    def recalled(self, event: Event) -> str | None:
        return self.message_id(event) if isinstance(event, MessageRecallEvent) else None

    def mentioned(self, segment: MessageSegment) -> str | None:
        return str(segment.data["user_id"]) if segment.type == "mention" else None

    def is_picture(self, segment: MessageSegment) -> bool:
        return segment.type in ("image", "market_face")

    def media(self, segment: MessageSegment) -> Media | None:
        data = segment.data
        match segment.type:
            case "reply" | "mention_all":
                return None
            case "light_app":
                return json_card(data.get("json_payload"))
            case "xml":
                return xml_card(data.get("xml_payload"))
            case "forward":
                return Media("forward", joined(data.get("title"), *data.get("preview") or ()))
            case "file":
                return Media("file", data.get("file_name"))
            case "record":
                return Media("voice", link=data.get("temp_url"))
            case "video":
                return Media("video", link=data.get("temp_url"))
            case "face":
                return Media("sticker", data.get("face_id"))
        return Media("other", joined(data.get("content")))

    async def quote(self, bot: milky.Bot, event: milky.MessageEvent) -> Quote | None:
        if reply := event.reply:
            quoted = _id(reply.message_seq, event.data.message_scene, event.data.peer_id)
            return Quote(quoted, str(reply.sender_id), reply.message, _name(reply.group_member))

    def speaker(self, event: milky.MessageEvent) -> Mention:
        return Mention(event.get_user_id(), _name(event.data.sender))

    async def is_admin(self, bot: milky.Bot, event: milky.MessageEvent) -> bool | None:
        member = event.data.group_member
        return member.role != "member" if member else None

    async def _look_up_name(self, bot: milky.Bot, event: Any, mention: Mention) -> str | None:
        user = int(mention.user)
        if group := self.group(event):
            return _name(await bot.get_group_member_info(group_id=int(group), user_id=user))
        return _name(await bot.get_user_profile(user_id=user))

    def mention(self, person: Mention, event: Any) -> MessageSegment:
        segment = Segment.mention(int(person.user))
        segment.data["name"] = person.name or person.user
        return segment

    def _with_message(self, event: milky.MessageEvent, message: Message, quoting: Any) -> Event:
        original = milky.Message(message.copy())
        if quoting:
            original[:0] = quoting.original_message.include("reply").copy()
        return self.copy(
            event,
            data=self.copy(event.data, segments=original.to_elements()),
            message=message,
            original_message=original,
            reply=quoting.reply if quoting else None,
            to_me=True,
        )

    def _with_id(self, event: milky.MessageEvent, message_id: int) -> Event:
        return self.copy(event, data=self.copy(event.data, message_seq=message_id))

    def as_group_event(self, event: milky.MessageEvent) -> Event:
        if self.group(event):
            return event
        return _new_event(event.self_id, int(STAND_IN_GROUP), event.data.sender_id)

    def sample_picture(self) -> Picture:
        return Picture(Segment.image("example"))

    async def _revive(self, bot: milky.Bot, stored: Json) -> Event | None:
        group, user = int(stored["group"] or 0), int(stored["user"])
        if not group:
            friends = await bot.get_friend_list(no_cache=True)
            friend = next((each for each in friends if each.user_id == user), None)
            return friend and _new_event(int(bot.self_id), group, user, friend=friend)
        one = bot.get_group_member_info(group_id=group, user_id=user, no_cache=True)
        if member := await current_member(bot, str(user), one, _members(bot, group)):
            about = await bot.get_group_info(group_id=group)
            return _new_event(int(bot.self_id), group, user, group_member=member, group=about)

    def mend_call(self, api: str, data: Json) -> None:
        if is_made_up(data.get("message_seq")) and not api.startswith("get_"):
            raise MockApiException(None)
        if api in _SCENES:
            message = milky.Message(data.get("message"))
            kept = [each for each in message if not is_made_up(each.data.get("message_seq"))]
            if len(kept) < len(message):
                data["message"] = milky.Message(kept)

    async def _send(self, bot: milky.Bot, event: Any, parts: Words, images: Images) -> str:
        words = (
            Segment.text(p) if isinstance(p, str) else Segment.mention(int(p.user)) for p in parts
        )
        pictures = (
            Segment.image(i) if isinstance(i, str) else Segment.image(raw=i) for i in images
        )
        sent = await bot.send(event, milky.Message([event.reply_to, *words, *pictures]))
        return _id(sent.message_seq, event.data.message_scene, event.data.peer_id)

    async def _send_private(self, bot: milky.Bot, user: str, text: str) -> None:
        await bot.send_private_message(user_id=int(user), message=Segment.text(text))

    async def _forward(self, bot: milky.Bot, event: Any, pages: Sequence[str]) -> bool:
        name = min(bot.config.nickname, default=bot.self_id)
        nodes = [Segment.node(int(bot.self_id), name, milky.Message(page)) for page in pages]
        await bot.send(event, Segment.forward(nodes))
        return True

    def sent(self, api: str, data: Json, result: Any = None) -> Sent | None:
        if api not in _SCENES:
            return None
        group, user = str(data.get("group_id", "")), str(data.get("user_id", ""))
        number = getattr(result, "message_seq", None)
        message_id = "" if number is None else _id(number, _SCENES[api], group or user)
        return Sent(group, user, list(_flatten(milky.Message(data.get("message")))), message_id)

    def moderates(self, api: str) -> bool:
        return api.startswith(("set_group_", "kick_", "recall_", "delete_", "quit_"))

    async def as_received(self, bot: milky.Bot, sent: Sent) -> Iterable[MessageSegment]:
        # Images go out as bytes or paths, but plugins download incoming ones by `temp_url`.
        if any(map(self.is_picture, sent.segments)):
            with suppress(AdapterException, ValueError, LookupError):
                stored = await bot.get_message(
                    message_scene="group" if sent.group else "friend",
                    peer_id=int(sent.group or sent.user),
                    message_seq=int(sent.message_id.partition("@")[0]),
                )
                return stored.message
        return sent.segments


def _id(number: int, scene: str, peer: int | str) -> str:
    """Each chat numbers its own messages. This is also how Alconna writes the id."""
    return f"{number}@{scene}:{peer}"


def _name(person: Any) -> str:
    return getattr(person, "card", "") or getattr(person, "nickname", "")


def _flatten(segments: Iterable[MessageSegment]) -> Iterable[MessageSegment]:
    for segment in segments:
        if segment.type == "forward" and "messages" in segment.data:
            for node in segment.data["messages"]:
                yield from _flatten(node.segments)
        else:
            yield segment


async def _members(bot: milky.Bot, group: int) -> AsyncIterator[tuple[str, Member]]:
    for member in await bot.get_group_member_list(group_id=group, no_cache=True):
        yield str(member.user_id), member


def _new_event(bot: int, group: int, user: int, /, **details: Any) -> Event:
    now = int(time())
    data = {
        "message_scene": "group" if group else "friend",
        "peer_id": group or user,
        "message_seq": made_up_id(),
        "sender_id": user,
        "time": now,
        "segments": [Segment.text("").dump()],
    }
    fields = {"time": now, "self_id": bot, "data": data | details, "to_me": True}
    return (GroupMessageEvent if group else FriendMessageEvent).model_validate(fields)


PLATFORM = Milky()
