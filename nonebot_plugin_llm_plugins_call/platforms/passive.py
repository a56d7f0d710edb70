"""Numbers the replies to a message on official QQ.

QQ takes only a few replies to one message, and refuses a `msg_seq` that it has seen. The adapter
counts on the event, so an event and our copy of it would each start at 1.
"""

from dataclasses import dataclass

from cachetools import TTLCache

from ..util.loose import Json

# By API. Tencent's texts disagree on the second, so it is the lower figure.
LIMITS = {"post_group_messages": 5, "post_c2c_messages": 4}
SECONDS, MAX_KEPT = 3600, 10000


@dataclass
class _Message:
    id: str
    replies: int = 0
    # Whether we have had a hand in it. The replies to any other are left as they are.
    shared: bool = False
    # How many replies were our own lines, and the person's next message, which makes up for them.
    owed: int = 0
    following: _Message | None = None


class PassiveReplies:
    def __init__(self) -> None:
        self._messages = TTLCache[str, _Message](MAX_KEPT, SECONDS)
        self._latest = TTLCache[str, _Message](MAX_KEPT, SECONDS)

    def heard(self, session: str, message_id: str) -> None:
        message = self._message(message_id)
        if (latest := self._latest.get(session)) and latest.owed and latest is not message:
            latest.following = message
        self._latest[session] = message

    def share(self, message_id: str, *, copy_id: str) -> None:
        """Replies to the copy count as replies to the message."""
        message = self._messages[copy_id] = self._message(message_id)
        message.shared = True

    def spend(self, message_id: str) -> None:
        """The next reply is a line of ours."""
        message = self._message(message_id)
        message.shared, message.owed = True, message.owed + 1

    def number(self, api: str, data: Json) -> None:
        message = self._messages.get(data.get("msg_id") or "")
        if message is None:
            return
        if api not in LIMITS:
            data["msg_id"] = message.id
        elif not message.shared:
            message.replies = max(message.replies, data.get("msg_seq") or 1)
        else:
            if message.replies >= LIMITS[api] and message.owed and message.following:
                message.owed -= 1
                message = message.following
            message.shared, message.replies = True, message.replies + 1
            data.update(msg_id=message.id, msg_seq=message.replies)

    def _message(self, message_id: str) -> _Message:
        return self._messages.setdefault(message_id, _Message(message_id))
