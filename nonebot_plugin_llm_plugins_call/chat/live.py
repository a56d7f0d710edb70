"""Our side of a real chat: replies, questions, confirmations, and who owes us an answer."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from cachetools import LRUCache, TTLCache
from nonebot import logger
from nonebot.adapters import Event
from nonebot.exception import AdapterException

from ..messages import Text
from ..platforms import Picture
from ..tools import Caller, Chat, Request, Session
from ..util.text import folded
from .handover import Handover

WAIT_SECONDS = 60
MAX_KEPT = 2000
MAX_ASKED = 3


class Reply(Enum):
    """What a person's message means after we have asked them to confirm."""

    CONFIRM = auto()
    # It sounds like a yes, but may be part of another conversation.
    UNSURE = auto()
    CANCEL = auto()
    # It cancels too, and is then an ordinary message.
    OTHER = auto()

    @classmethod
    def of(cls, text: str, language: str) -> Reply:
        word = folded(text).strip(" \n。.!~「」“”\"'")
        for reply in (cls.CONFIRM, cls.UNSURE, cls.CANCEL):
            if word in Text(f"chat.{reply.name.lower()}_words").render(language).split():
                return reply
        return cls.OTHER


# It ends with the person's next message. One that a ban stopped comes as None.
Confirmation = asyncio.Future[tuple[Reply, Event] | None]


class PendingReplies:
    def __init__(self) -> None:
        self.confirmations: dict[Session, Confirmation] = {}
        # The requests about which we have asked something.
        self.questions = TTLCache[Session, Request](MAX_KEPT, ttl=WAIT_SECONDS)
        # By bot and message id: those that we sent, and those that their authors took back.
        self.ours = LRUCache[tuple[str, str], bool](MAX_KEPT)
        self.recalled = LRUCache[tuple[str, str], bool](MAX_KEPT)

    def is_recalled(self, bot: str, request: Request) -> bool:
        return any((bot, message_id) in self.recalled for message_id in request.message_ids)


@dataclass
class LiveChat(Chat):
    pending: PendingReplies
    handover: Handover
    _has_confirmed: bool = False

    async def take(self, caller: Caller) -> bool:
        ours = await self.handover.take()
        return ours and not self.pending.is_recalled(caller.session.bot, caller.request)

    async def is_unanswered(self, caller: Caller) -> bool:
        return await self.handover.offer()

    async def say(self, caller: Caller, text: str, images: Sequence[str | bytes] = ()) -> bool:
        """Whether it was sent."""
        if not await self.take(caller):
            return False
        picture, parts = caller.text("chat.picture"), caller.request.attachments.read(text)
        parts = [picture if isinstance(part, Picture) else part for part in parts]
        try:
            message_id = await caller.platform.reply(caller.bot, caller.event, parts, images)
        except AdapterException as error:
            logger.warning("Cannot send a reply: {!r}", error)
            return False
        self.pending.ours[caller.session.bot, message_id] = True
        return True

    async def ask(self, caller: Caller, question: str) -> None:
        if await self.take(caller):
            self.pending.questions[caller.session] = caller.request
            await self.say(caller, question)

    async def confirm(self, caller: Caller, what: str) -> Event | None:
        by_mention = caller.platform.hears_only_mentions(caller.event)
        how = Text("chat.how_mention" if by_mention else "chat.how_plain")
        question = caller.text("chat.confirm", what=what, seconds=WAIT_SECONDS, how=how)
        for _ in range(MAX_ASKED):
            if (answer := await self._answer_to(caller, question)) is None:
                return None
            if answer[0] is Reply.CONFIRM:
                return answer[1]
            if answer[0] is not Reply.UNSURE:
                break
            question = f"{what}\n{caller.text('chat.confirm_again', how=how)}"
        await self.say(caller, caller.text("chat.cancelled"))
        return None

    async def _answer_to(self, caller: Caller, question: str) -> tuple[Reply, Event] | None:
        confirmations, session = self.pending.confirmations, caller.session
        answer: Confirmation = asyncio.get_running_loop().create_future()
        # From the second question on, a 确认 that was sent twice must not answer it unseen.
        if await self.take(caller) and not self._has_confirmed:
            confirmations[session] = answer
        try:
            # Nobody can confirm what they weren't shown.
            if not await self.say(caller, question):
                return None
            if not answer.done():
                confirmations.setdefault(session, answer)
            await asyncio.wait([answer], timeout=WAIT_SECONDS)
        finally:
            if confirmations.get(session) is answer:
                del confirmations[session]
        if not answer.done():
            await self.say(caller, caller.text("chat.expired"))
            return None
        self._has_confirmed = True
        return answer.result()
