"""The parts of a message, and the placeholders that stand for them in the model's text."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from nonebot.adapters import MessageSegment

PLACEHOLDER = re.compile(r"(\[(?:at:(?:\d+|me|all)|image:\d+)\])")
SELF = "[at:me]"


@dataclass(frozen=True)
class Mention:
    user: str
    name: str = field(default="", compare=False)
    # As it arrived, if it did. Plugins read fields of it that only the client knows.
    segment: MessageSegment | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Picture:
    segment: MessageSegment


class Label(str):
    """Words for any other segment, such as `[file: a.pdf]`.

    They are text everywhere but in a rebuilt command, where they are the segment again.
    """

    segment: MessageSegment
    # Whether someone other than the sender may have chosen the words.
    foreign: bool

    @classmethod
    def of(cls, words: str, segment: MessageSegment, *, foreign: bool) -> Label:
        label = cls(words)
        label.segment, label.foreign = segment, foreign
        return label


Part = str | Mention | Picture


@dataclass(frozen=True)
class Attachments:
    """The only segments that the model's text can name, by placeholder or label."""

    named: Mapping[str, Mention | Picture | Label]

    @classmethod
    def of(cls, speaker: Mention) -> Attachments:
        return cls({SELF: speaker})

    def __bool__(self) -> bool:
        return len(self.named) > 1

    def adding(self, parts: Iterable[Part]) -> Attachments:
        named = dict(self.named)
        for part in parts:
            alike = [p for name, p in named.items() if type(p) is type(part) and name != SELF]
            if isinstance(part, Label):
                named.setdefault(part, part)
            elif not isinstance(part, str) and part not in alike:
                kind = "at" if isinstance(part, Mention) else "image"
                named[f"[{kind}:{len(alike) + 1}]"] = part
        return Attachments(named)

    def write(self, parts: Iterable[Part]) -> str:
        """Parts that were added, as text."""
        return "".join(map(self._written, parts)).strip()

    def read(self, text: str) -> list[Part]:
        # An empty pattern would split between all the characters.
        names = "|".join(map(re.escape, self.named)) or "(?!)"
        return [self.named.get(piece, piece) for piece in re.split(f"({names})", text) if piece]

    def unknown(self, text: str) -> list[str]:
        return [name for name in PLACEHOLDER.findall(text) if name not in self.named]

    def _written(self, part: Part) -> str:
        names = (name for name, each in reversed(list(self.named.items())) if each == part)
        return part if isinstance(part, str) else next(names)


def without_placeholders(text: str) -> str:
    """For text that outlives its attachments, or that someone else wrote."""
    return PLACEHOLDER.sub(lambda found: "[image]" if "image" in found[0] else "@…", text)
