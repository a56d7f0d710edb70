"""What OneBot v11 and v12 share."""

from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, ClassVar

from nonebot.adapters import Bot, Event, Message, MessageSegment
from nonebot.compat import type_validate_python
from nonebot.exception import MockApiException

from ..util.loose import Json, mapping, sequence
from . import saa
from .base import Images, Platform, Words
from .ids import is_made_up
from .members import current_member
from .parts import Picture

_ID_FIELDS = ("message_id", "id", "message_seq", "real_id")


class OneBot(Platform):
    name = "qq"
    group_event: ClassVar[type[Event]]
    private_event: ClassVar[type[Event]]
    recall_events: ClassVar[tuple[type[Event], ...]]

    @abstractmethod
    def _raw_fields(self, message: Message) -> Json:
        """The event's fields that hold the message as a string."""

    @abstractmethod
    def _bare_mention(self, user: str) -> MessageSegment: ...

    def group(self, event: Any) -> str | None:
        if isinstance(event, self.group_event):
            return str(getattr(event, "group_id", ""))
        return "" if isinstance(event, self.private_event) else None

    def message_id(self, event: Any) -> str:
        return str(event.message_id)

    def recalled(self, event: Event) -> str | None:
        return self.message_id(event) if isinstance(event, self.recall_events) else None

    def sample_picture(self) -> Picture:
        return Picture(self.message_class.get_segment_class().image("example"))

    def _with_message(self, event: Any, message: Message, quoting: Any) -> Event:
        original = message.copy()
        if quoting:
            original[:0] = quoting.original_message.include("reply").copy()
        return self.copy(
            event,
            message=message,
            original_message=original,
            reply=quoting.reply if quoting else None,
            to_me=True,
            **self._raw_fields(original),
        )

    def _with_id(self, event: Any, message_id: int) -> Event:
        old = {name: getattr(event, name) for name in _ID_FIELDS if hasattr(event, name)}
        new = {n: str(message_id) if isinstance(v, str) else message_id for n, v in old.items()}
        return self.copy(event, **new)

    def mend_call(self, api: str, data: Json) -> None:
        # Plugins react to a command, or recall it, before they answer.
        if is_made_up(data.get("message_id")) and not api.startswith("get_"):
            raise MockApiException({})
        if api.startswith("send_") and data.get("message") and not data.get("auto_escape"):
            with suppress(ValueError):
                message = as_message(self.message_class, data["message"])
                kept = [segment for segment in message if not _quotes_made_up(segment)]
                if len(kept) < len(message):
                    data["message"] = self.message_class(kept)

    async def _send(self, bot: Bot, event: Any, parts: Words, images: Images) -> str:
        segment = self.message_class.get_segment_class()
        words = [part if isinstance(part, str) else self._bare_mention(part.user) for part in parts]
        receipt = await saa.send(bot, event, [segment.reply(event.message_id), *words], images)
        return str(getattr(receipt, "message_id", ""))


def as_message[M: Message](kind: type[M], content: Any) -> M:
    """Anything that the API takes as a message. Raises ValueError."""
    # Every message that the bot sends comes here, and validation builds its schema each time.
    if isinstance(content, kind):
        return content
    if isinstance(content, str | kind.get_segment_class()):
        return kind(content)
    return type_validate_python(kind, content)


def _quotes_made_up(segment: Any) -> bool:
    quoted = segment.data.get("id", segment.data.get("message_id"))
    return segment.type == "reply" and is_made_up(quoted)


async def member(bot: Bot, group: str | int, user: str | int, **options: Any) -> Json | None:
    """None if they have left."""
    one = bot.call_api("get_group_member_info", group_id=group, user_id=user, **options)
    everyone = _people(bot, "get_group_member_list", group_id=group, **options)
    return await current_member(bot, str(user), one, everyone)


async def friend(bot: Bot, user: str | int, **options: Any) -> Json | None:
    """None if they are a friend no longer. A client with no list of friends can't say so."""
    friends = {each: person async for each, person in _people(bot, "get_friend_list", **options)}
    return friends.get(str(user)) if friends else {}


async def _people(bot: Bot, api: str, **data: Any) -> AsyncIterator[tuple[str, Json]]:
    for person in map(mapping, sequence(await bot.call_api(api, **data))):
        yield str(person.get("user_id")), person
