from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from cachetools import TTLCache
from nonebot.adapters import Bot, Event, Message, MessageSegment
from nonebot.adapters.onebot import v12
from nonebot.exception import AdapterException

from ..util.loose import Json, mapping
from .base import STAND_IN_GROUP, Quote, Sent
from .ids import made_up_id
from .media import Media, joined, json_card, xml_card
from .onebot import OneBot, as_message, friend, member
from .parts import Mention


class OneBotV12(OneBot):
    group_event = v12.GroupMessageEvent
    private_event = v12.PrivateMessageEvent
    recall_events = (v12.GroupMessageDeleteEvent, v12.PrivateMessageDeleteEvent)
    group_permission = v12.GROUP
    private_permission = v12.PRIVATE
    message_class = v12.Message

    def __init__(self) -> None:
        super().__init__()
        # A v12 quote is only an id, and the standard has no call that reads a message.
        self._recent = TTLCache[tuple[str, str, str], Iterable[MessageSegment]](
            maxsize=2000, ttl=3600
        )

    def observe(self, bot: Bot, event: v12.MessageEvent) -> None:
        self._recent[bot.self_id, self.group(event) or "", event.message_id] = event.message

    def observe_sent(self, bot: Bot, sent: Sent) -> None:
        self._recent[bot.self_id, sent.group, sent.message_id] = sent.segments

    def mentioned(self, segment: MessageSegment) -> str | None:
        return str(segment.data.get("user_id", "")) if segment.type == "mention" else None

    def media(self, segment: MessageSegment) -> Media | None:
        # Names, links and whole kinds are extensions, under each implementation's own prefix.
        data = {_unprefixed(name): value for name, value in segment.data.items()}
        title, link = joined(data.get("title") or data.get("name")), data.get("url")
        match kind := _unprefixed(segment.type):
            case "reply" | "mention" | "mention_all":
                return None
            case "json":
                return json_card(data.get("data"))
            case "xml":
                return xml_card(data.get("data"))
            case "share" | "link" | "music":
                return Media("card", title, link)
            case "voice" | "audio":
                return Media("voice", title, link)
            case "video" | "file" | "forward":
                return Media(kind, title, link)
            case "location":
                return Media(kind, joined(title, data.get("content")))
            case "face" | "mface" | "emoji" | "sticker":
                return Media("sticker", title or data.get("summary") or data.get("id"))
        return Media("other", title, link)

    async def quote(self, bot: Bot, event: v12.MessageEvent) -> Quote | None:
        if not (reply := event.reply):
            return None
        segments = self._recent.get((bot.self_id, self.group(event) or "", reply.message_id), ())
        return Quote(reply.message_id, reply.user_id, segments)

    async def is_admin(self, bot: Bot, event: v12.MessageEvent) -> bool | None:
        who = {"group_id": self.group(event), "user_id": event.user_id}
        try:
            member = await bot.call_api("get_group_member_info", **who)
        except AdapterException:
            return None
        # Roles are an extension, which each implementation puts under a prefix of its own.
        roles = [role for name, role in (member or {}).items() if _unprefixed(name) == "role"]
        return roles[0] in ("admin", "owner") if roles else None

    async def _look_up_name(self, bot: Bot, event: Any, mention: Mention) -> str | None:
        group = self.group(event)
        api = "get_group_member_info" if group else "get_user_info"
        where = {"group_id": group} if group else {}
        person = mapping(await bot.call_api(api, user_id=mention.user, **where))
        return person.get("user_displayname") or person.get("user_name")

    def _could_be_user(self, bot: Any, user: str) -> bool:
        return bot.platform != "qq" or super()._could_be_user(bot, user)

    def mention(self, person: Mention, event: Any) -> MessageSegment:
        return self._bare_mention(person.user)

    def _bare_mention(self, user: str) -> MessageSegment:
        return v12.MessageSegment.mention(user)

    def _raw_fields(self, message: Message) -> Json:
        return {"alt_message": message.extract_plain_text()}

    def as_group_event(self, event: v12.MessageEvent) -> Event:
        if self.group(event):
            return event
        return _new_event(event.self.platform, event.self.user_id, STAND_IN_GROUP, event.user_id)

    async def _revive(self, bot: Any, stored: Json) -> Event | None:
        # The event has no role or name: whoever wants them asks the platform.
        group, user = stored["group"], stored["user"]
        person = await (member(bot, group, user) if group else friend(bot, user))
        return None if person is None else _new_event(bot.platform, bot.self_id, group, user)

    async def _send_private(self, bot: Bot, user: str, text: str) -> None:
        message = v12.Message(v12.MessageSegment.text(text))
        await bot.call_api("send_message", detail_type="private", user_id=user, message=message)

    def sent(self, api: str, data: Json, result: Any = None) -> Sent | None:
        if api != "send_message":
            return None
        group = str(data.get("group_id", "")) if data.get("detail_type") == "group" else ""
        message = as_message(v12.Message, data.get("message", ""))
        message_id = str(mapping(result).get("message_id", ""))
        return Sent(group, str(data.get("user_id", "")), message, message_id)

    def moderates(self, api: str) -> bool:
        return _unprefixed(api).startswith(("delete_", "set_group_", "ban_", "kick_", "leave_"))


def _unprefixed(name: str) -> str:
    return name.rpartition(".")[2]


def _new_event(service: str, bot: str, group: str, user: str) -> v12.MessageEvent:
    message_id = str(made_up_id())
    fields = {
        "id": message_id,
        "time": datetime.now(UTC),
        "type": "message",
        "detail_type": "group" if group else "private",
        "sub_type": "",
        "self": {"platform": service, "user_id": bot},
        "message_id": message_id,
        "message": v12.Message(v12.MessageSegment.text("")),
        "alt_message": "",
        "user_id": user,
        "to_me": True,
    }
    if group:
        return v12.GroupMessageEvent.model_validate(fields | {"group_id": group})
    return v12.PrivateMessageEvent.model_validate(fields)


PLATFORM = OneBotV12()
