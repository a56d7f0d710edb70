"""Settles who answers a mention: this plugin, or another."""

import asyncio


class Handover:
    """Our work on a message runs beside NoneBot's, and the two meet here."""

    def __init__(self, *, yields_small_talk: bool = False) -> None:
        self._yields_small_talk = yields_small_talk
        self._decided, self._finished = asyncio.Event(), asyncio.Event()
        self._taken = self._answered_by_another = False
        # Another plugin has said that it didn't understand. We may offer a command, but not talk.
        self.has_reply = False

    @classmethod
    def settled(cls) -> Handover:
        """For a message that is ours already."""
        (handover := cls()).finish(answered_by_another=False)
        return handover

    async def take(self) -> bool:
        """Keeps the message from later plugins. False if one has answered it all the same."""
        return await self._settle(taken=True)

    async def offer(self) -> bool:
        """Lets a chat plugin after us have the message. False if it answers."""
        return await self._settle(taken=not self._yields_small_talk) and not self.has_reply

    def decide(self, *, taken: bool) -> None:
        """The first decision stands."""
        if not self._decided.is_set():
            self._taken = taken
            self._decided.set()

    async def is_taken(self) -> bool:
        await self._decided.wait()
        return self._taken

    def finish(self, *, answered_by_another: bool) -> None:
        """NoneBot is done with the event."""
        self._answered_by_another = answered_by_another
        self._finished.set()

    async def _settle(self, *, taken: bool) -> bool:
        self.decide(taken=taken)
        # Any earlier, and a plugin that allows one event a person would drop our command.
        await self._finished.wait()
        return not self._answered_by_another
