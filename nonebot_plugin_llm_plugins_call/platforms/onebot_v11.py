from collections.abc import Iterable, Sequence
from contextlib import suppress
from time import time
from typing import Any

from nonebot.adapters import Bot, Event, Message, MessageSegment
from nonebot.adapters.onebot import v11
from nonebot.exception import AdapterException

from ..util.loose import Json, mapping, sequence
from .base import STAND_IN_GROUP, Quote, Sent
from .ids import made_up_id
from .media import Media, joined, json_card, xml_card
from .onebot import OneBot, as_message, friend, member
from .parts import Mention

_STICKERS = ("face", "mface", "marketface", "bface", "sface", "dice", "rps", "poke")
_SENDER_FIELDS = ("nickname", "card", "role", "title", "level", "sex", "age")


class OneBotV11(OneBot):
    group_event = v11.GroupMessageEvent
    private_event = v11.PrivateMessageEvent
    recall_events = (v11.GroupRecallNoticeEvent, v11.FriendRecallNoticeEvent)
    group_permission = v11.GROUP
    private_permission = v11.PRIVATE
    every_role = v11.GROUP_MEMBER | v11.GROUP_ADMIN | v11.GROUP_OWNER
    message_class = v11.Message

    def mentioned(self, segment: MessageSegment) -> str | None:
        user = str(segment.data.get("qq", "")) if segment.type == "at" else ""
        # Some implementations write @all as 0.
        return None if user in ("", "all", "0") else user

    def is_picture(self, segment: MessageSegment) -> bool:
        sticker = segment.type in _STICKERS and bool(segment.data.get("url"))
        return segment.type == "image" or sticker

    def media(self, segment: MessageSegment) -> Media | None:
        data, link = segment.data, segment.data.get("url")
        match segment.type:
            case "at" | "reply" | "anonymous" | "keyboard":
                return None
            case "json" | "lightapp":
                return json_card(data.get("data"))
            case "xml":
                return xml_card(data.get("data"))
            case "share" | "music" | "contact":
                return Media("card", joined(data.get("title"), data.get("content")), link)
            case "location":
                return Media("location", joined(data.get("title"), data.get("content")))
            case "forward":
                return Media("forward", _forwarded_text(data))
            case "file":
                name = joined(data.get("name") or data.get("file_name") or data.get("file"))
                # In a file that a plugin sends, the field is a path or the file itself.
                return Media("file", "" if "/" in name or "\\" in name else name, link)
            case "record" | "video":
                return Media("voice" if segment.type == "record" else "video", link=link)
            case kind if kind in _STICKERS:
                name = data.get("summary") or mapping(data.get("raw")).get("faceText")
                return Media("sticker", joined(name).lstrip("/") or data.get("id"))
        return Media("other", joined(data.get("title") or data.get("content")))

    async def quote(self, bot: Bot, event: v11.MessageEvent) -> Quote | None:
        if reply := event.reply:
            author, name = reply.sender.user_id, reply.sender.card or reply.sender.nickname
            return Quote(str(reply.message_id), str(author or ""), reply.message, name or "")

    def speaker(self, event: v11.MessageEvent) -> Mention:
        return Mention(event.get_user_id(), event.sender.card or event.sender.nickname or "")

    async def is_admin(self, bot: Bot, event: v11.MessageEvent) -> bool | None:
        return event.sender.role in ("admin", "owner") if event.sender.role else None

    async def _look_up_name(self, bot: Bot, event: Any, mention: Mention) -> str | None:
        # Not the mention's own `name`: the sender's client wrote that.
        group = self.group(event)
        api = "get_group_member_info" if group else "get_stranger_info"
        where = {"group_id": int(group)} if group else {}
        person = mapping(await bot.call_api(api, user_id=int(mention.user), **where))
        return person.get("card") or person.get("nickname")

    def mention(self, person: Mention, event: v11.MessageEvent) -> MessageSegment:
        return _at(person, _name_prefix(event))

    def _bare_mention(self, user: str) -> MessageSegment:
        return v11.MessageSegment.at(user)

    def _raw_fields(self, message: Message) -> Json:
        return {"raw_message": str(message)}

    def as_group_event(self, event: v11.MessageEvent) -> Event:
        if self.group(event):
            return event
        stored = self.store(event) | {"group": STAND_IN_GROUP}
        return _new_event(event.self_id, stored, {"nickname": event.sender.nickname})

    def can_push(self, event: Any) -> bool:
        # Not to a stranger, whose temporary chat closes, nor for someone anonymous.
        return not event.anonymous if self.group(event) else event.sub_type == "friend"

    def store(self, event: v11.MessageEvent) -> Json:
        return super().store(event) | {"name_prefix": _name_prefix(event)}

    async def _revive(self, bot: Bot, stored: Json) -> Event | None:
        user = int(stored["user"])
        if stored["group"]:
            person = await member(bot, int(stored["group"]), user, no_cache=True)
        else:
            person = await friend(bot, user, no_cache=True)
        return None if person is None else _new_event(int(bot.self_id), stored, person)

    async def _send_private(self, bot: Bot, user: str, text: str) -> None:
        message = v11.Message(v11.MessageSegment.text(text))
        await bot.call_api("send_msg", message_type="private", user_id=int(user), message=message)

    async def _forward(self, bot: Bot, event: v11.MessageEvent, pages: Sequence[str]) -> bool:
        name = min(bot.config.nickname, default=bot.self_id)
        # Clients differ in which pair of fields names the author.
        author = {"user_id": bot.self_id, "nickname": name, "uin": bot.self_id, "name": name}
        texts = (v11.Message(v11.MessageSegment.text(page)) for page in pages)
        nodes = [v11.MessageSegment("node", author | {"content": text}) for text in texts]
        if group := self.group(event):
            await bot.call_api("send_group_forward_msg", group_id=int(group), messages=nodes)
        else:
            await bot.call_api("send_private_forward_msg", user_id=event.user_id, messages=nodes)
        return True

    def sent(self, api: str, data: Json, result: Any = None) -> Sent | None:
        if not api.startswith("send_") or not api.endswith("_msg"):
            return None
        private = "private" in api or data.get("message_type") == "private"
        group = "" if private else str(data.get("group_id") or "")
        content = data.get("message", data.get("messages"))
        message_id = str(mapping(result).get("message_id", ""))
        return Sent(group, str(data.get("user_id") or ""), list(_flatten(content)), message_id)

    def moderates(self, api: str) -> bool:
        return api.startswith(("set_group_", "set_essence", "delete_")) and "reaction" not in api

    async def as_received(self, bot: Bot, sent: Sent) -> Iterable[MessageSegment]:
        segments = list(sent.segments)
        # Images go out as bytes or paths, but plugins download incoming ones by `url`.
        if any(segment.type == "image" for segment in segments):
            with suppress(AdapterException, ValueError, LookupError, TypeError):
                stored = await bot.call_api("get_msg", message_id=int(sent.message_id))
                return list(_flatten(stored["message"])) or segments
        return segments


def _flatten(content: Any) -> Iterable[MessageSegment]:
    """The segments of anything that the API takes as a message, forwarded nodes included."""
    if isinstance(content, str | dict | MessageSegment):
        content = as_message(v11.Message, content)
    for item in content or ():
        # A segment has `get` too, but copies all its data for each key.
        fields: Any = vars(item) if isinstance(item, MessageSegment) else item
        segment = v11.MessageSegment(fields.get("type"), fields.get("data") or {})
        if segment.type == "node":
            yield from _flatten(segment.data.get("content"))
        else:
            yield segment


def _forwarded_text(data: Json) -> str:
    """NapCat can be set to include the forwarded messages."""
    messages = (mapping(each).get("message") for each in sequence(data.get("content"))[:10])
    segments = (mapping(segment) for message in messages for segment in sequence(message))
    return joined(*(mapping(segment.get("data")).get("text") for segment in segments))


def _name_prefix(event: v11.MessageEvent) -> str | None:
    """What this client puts before the name in a mention. None if it gives no name.

    We must do the same: some plugins read the name, and others match a CQ code that has none.
    """
    names = (str(at.data["name"]) for at in event.original_message["at"] if "name" in at.data)
    return next(("@" if name.startswith("@") else "" for name in names), None)


def _at(person: Mention, name_prefix: str | None) -> v11.MessageSegment:
    segment = v11.MessageSegment.at(person.user)
    if name_prefix is not None:
        segment.data["name"] = name_prefix + (person.name or person.user)
    return segment


def _new_event(bot: int, stored: Json, person: Json) -> v11.MessageEvent:
    """A bare mention of the bot, as the adapter would have left it."""
    user, group = int(stored["user"]), stored["group"]
    sender = {name: str(person[name]) for name in _SENDER_FIELDS if person.get(name) is not None}
    fields: Json = {
        "time": int(time()),
        "self_id": bot,
        "post_type": "message",
        "message_type": "group" if group else "private",
        "sub_type": "normal" if group else "friend",
        "message_id": made_up_id(),
        "user_id": user,
        "sender": {"user_id": user, "card": "", **({"role": "member"} if group else {}), **sender},
        "message": v11.Message(v11.MessageSegment.text("")),
        "raw_message": "",
        "font": 0,
        "to_me": True,
    }
    if not group:
        return v11.PrivateMessageEvent(**fields)
    event = v11.GroupMessageEvent(**fields, group_id=int(group))
    event.original_message = v11.Message(_at(Mention(str(bot)), stored.get("name_prefix")))
    return event


PLATFORM = OneBotV11()
