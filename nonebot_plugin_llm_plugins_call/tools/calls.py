"""A tool call, what it becomes once it is checked, and how it ends."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

from nonebot.adapters import Event

from ..messages import Text
from ..platforms import Part


@dataclass(frozen=True)
class ToolCall:
    """Plain data, which can be stored and run later."""

    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    # The model wrote arguments that are no JSON object.
    malformed: bool = False

    def string(self, name: str) -> str:
        value = self.arguments.get(name)
        return value.strip() if isinstance(value, str) else ""

    @property
    def written(self) -> str:
        return self.string("command") or json.dumps(self.arguments, ensure_ascii=False)


class Status(Enum):
    ANSWERED = auto()
    SILENT = auto()
    RUNNING = auto()
    # For the person's answer to a question.
    WAITING = auto()
    CRASHED = auto()
    REHEARSED = auto()
    # In the cases below, nothing ran.
    REFUSED = auto()
    CANCELLED = auto()
    INVALID = auto()
    REPEATED = auto()
    # The model got a tool's manual instead.
    OPENED = auto()

    @property
    def ran(self) -> bool:
        return self.value <= Status.REHEARSED.value

    @property
    def label(self) -> Text:
        return Text(f"status.{self.name.lower()}")


class Denied(Enum):
    # The hook that refused doesn't look at who asks.
    THE_GROUP = auto()
    THE_PERSON_AT_LEAST = auto()


@dataclass(frozen=True)
class Result:
    """Tools never speak. The executor says `reply`, and the loop gives `output` to the model."""

    status: Status
    output: str = ""
    reply: str = ""
    # Each is an http(s) URL, or the bytes of an image.
    image_urls: tuple[str | bytes, ...] = ()
    # What a plugin sent to the chat, where the model asked to see it.
    sent: tuple[Part, ...] = ()
    # The tools whose manuals `output` holds.
    opened: tuple[str, ...] = ()
    # The plugin that would take the command first.
    rival: str = ""
    # `reply` is a question, whose answer needs no mention.
    asks: bool = False
    # What the plugin said, if that reads as its usage or as an error about the arguments.
    complaint: str = ""
    # Whom a plugin manager has barred from the tool.
    denied: Denied | None = None
    # `output` is a plugin's question, and this makes an action of an answer to it.
    answer: Callable[[str], Action | None] | None = None


class Progress(Protocol):
    """How a running action tells the executor what can't wait for its result."""

    async def started(self) -> None: ...

    async def ended_silently(self) -> None: ...

    async def crashed(self) -> None: ...


async def _anyone(event: Event) -> bool:
    return True


@dataclass(frozen=True)
class Action:
    """A call that passed its check and has not run yet."""

    # What the person is shown, in a confirmation or an announcement.
    text: str
    run: Callable[[Progress], Awaitable[Result]]
    # Asked again just before the run, with the person's latest message.
    permitted: Callable[[Event], Awaitable[bool]] = _anyone
    # Whether anyone in the chat may run it.
    public: bool = True
    confirm: bool = False
    # Whether the model wants the result back.
    reports: bool = False
    # The end of `text`, after the command's word or the tool's name.
    arguments: str = ""
    # The text with an alias replaced by the command's own name, where it has one.
    canonical: str = ""
    # False when only the plugin's own code can tell whether it takes the command.
    verified: bool = True
    # What the command or tool is called, and what it says that it does.
    names: tuple[str, ...] = ()
    about: str = ""
    # Whether its code is seen to moderate the chat.
    moderates: bool = False
    # The keys of the manual's sections that tell how to write it.
    sections: tuple[str, ...] = ()
    # A move in a game, which isn't announced; and the key of the message for anything else.
    is_move: bool = False
    announcement: str = "chat.running"

    @property
    def meaning(self) -> str:
        """Equal for actions that do the same thing."""
        return " ".join((self.canonical or self.text).split())


@dataclass(frozen=True)
class Step:
    """The record of one call. It has an action if it passed a check and was to do something."""

    call: ToolCall
    action: Action | None
    result: Result

    @property
    def text(self) -> str:
        return self.action.text if self.action else self.call.written

    @property
    def ran(self) -> bool:
        return self.action is not None and self.result.status.ran
