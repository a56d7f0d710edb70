"""A plugin's usage text, as blocks that can be shown or withheld one by one."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

from ...util.loose import mapping, sequence
from ...util.text import HAN, encodable, one_line

_CLAUSES = re.compile(r"(?<=[；;，、。])|\s+\|\s+")
_LONG = 120


def as_text(value: Any) -> str:
    """Metadata may be a list, a lazy translation, or something with no text at all."""
    if isinstance(value, Mapping):
        return "\n".join(f"{as_text(key)} {as_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return "\n".join(map(as_text, value))
    try:
        text = "" if value is None else encodable(str(value))
    except Exception:
        return ""
    return "" if re.fullmatch(r"<(class |function |.* at 0x).*>", text) else text


def menu_text(extra: Any) -> str:
    """The `menu_data` that help plugins read."""
    items = map(mapping, sequence(mapping(extra).get("menu_data")))
    keys = ("func", "trigger_condition", "brief_des", "detail_des")
    lines = (" ".join(dict.fromkeys(as_text(item.get(key)) for key in keys)) for item in items)
    return re.sub(r"</?ft\b[^>]*>", "", "\n".join(map(one_line, lines)))


def blocks(usage: str) -> list[str]:
    """Each line, with the lines that are indented under it."""
    first, _, rest = usage.partition("\n")
    lines = [line for line in [first, *textwrap.dedent(rest).splitlines()] if line.strip()]
    found: list[str] = []
    depth, heading = 0, False
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if found and indent > depth and not heading:
            found[-1] += " " + one_line(line)
        else:
            found.append(one_line(line))
            depth, heading = indent, line.rstrip().endswith((":", "：", "】"))
    return [piece for block in found for piece in _shorter(block)]


def _shorter(block: str) -> list[str]:
    pieces = [""]
    for clause in _CLAUSES.split(block) if len(block) > _LONG else [block]:
        if pieces[-1] and len(pieces[-1]) + len(clause) > _LONG:
            pieces.append("")
        pieces[-1] += f"{clause} " if clause[-1:].isascii() else clause
    return [part for piece in pieces for part in textwrap.wrap(piece, 2 * _LONG)]


def _plain(text: str) -> str:
    """Without punctuation, so that `(开启/关闭)提醒` names `关闭提醒`. Latin words stay apart."""
    return re.sub(r"\W+", " ", re.sub(r"(?<![a-z])\W+|\W+(?![a-z])", "", text.casefold()))


def _pattern(words: Iterable[str]) -> re.Pattern[str]:
    """Longest first. A Latin word must not be part of a longer one."""
    patterns = []
    for word in sorted(filter(None, words), key=len, reverse=True):
        before = r"(?<![a-z])" if word[0].isascii() else ""
        after = r"(?![a-z])" if word[-1].isascii() else ""
        patterns.append(before + re.escape(word) + after)
    return re.compile("|".join(patterns))


def _stands_out(character: str, text: str) -> bool:
    """Between two other Chinese characters, one is part of a word of prose."""
    inside = f"(?<={HAN.pattern}){re.escape(character)}(?={HAN.pattern})"
    return not HAN.match(character) or character in re.sub(inside, "", text)


class WordFilter:
    """Finds withheld command words, except inside a longer word that may be shown."""

    def __init__(self, withheld: Iterable[str], shown: Iterable[str]) -> None:
        allowed = {_plain(word) for word in shown}
        self._withheld = {_plain(word) for word in withheld} - allowed - {""}
        self._words = _pattern(self._withheld | allowed) if self._withheld else None

    def finds(self, text: str) -> bool:
        if not self._words:
            return False
        found = self._withheld.intersection(self._words.findall(_plain(text)))
        return any(len(word) > 1 or _stands_out(word, text) for word in found)

    def prose(self, text: str) -> str:
        """Without the clauses that give a withheld command. Its word alone may be just a word."""
        clauses = _CLAUSES.split(text) if self.finds(text) else [text]
        typed = r"(?<![\x21-\x7e])[/#.!]\w+"
        return "".join(c for c in clauses if not any(map(self.finds, re.findall(typed, c))))

    def clean(self, block: str) -> str:
        """The block without what names a withheld command."""
        if not self.finds(block):
            return block
        # One line may list several commands: keep the clauses that start with a permitted one.
        clauses = [clause.strip() for clause in _CLAUSES.split(block)]
        assert self._words
        kept = [c for c in clauses if self._words.match(_plain(c)) and not self.finds(c)]
        return " ".join(kept)
