"""Takes out of a plugin's texts what tells of the commands that a person may not run."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ...util.text import HAN, HAN_RUN, bare
from .patterns import Pattern, forms_of
from .usage import CLAUSES

# In characters: a shorter start of a command's word may be just a word.
MIN_START = 4

_PREFIXED = re.compile(r"[/#]\w")
# What parts an example from its label, its explanation and its quotation marks.
_AROUND_EXAMPLE = re.compile(r"""[：:|，,；;、。“”「」【】（）`"']|^[-*•#]+ | - | (?=[/#]\w)""")


@dataclass(frozen=True)
class Signs:
    """What some commands can be known by in a text."""

    words: Iterable[str]
    patterns: Iterable[Pattern] = ()


def _plain(text: str) -> str:
    """Without punctuation, so that `(开启/关闭)提醒` names `关闭提醒`. Latin words stay apart."""
    return re.sub(r"\W+", " ", re.sub(r"(?<![a-z])\W+|\W+(?![a-z])", "", text.casefold()))


def _alternatives(words: Iterable[str]) -> re.Pattern[str]:
    """Longest first. A Latin word must not be part of a longer one."""
    patterns = []
    for word in sorted(filter(None, words), key=len, reverse=True):
        before = r"(?<![a-z])" if word[0].isascii() else ""
        after = r"(?![a-z])" if word[-1].isascii() else ""
        patterns.append(before + re.escape(word) + after)
    return re.compile("|".join(patterns) or "(?!)")


def _stands_out(character: str, text: str) -> bool:
    """Between two other Chinese characters, one is part of a word of prose."""
    inside = f"(?<={HAN.pattern}){re.escape(character)}(?={HAN.pattern})"
    return not HAN.match(character) or character in re.sub(inside, "", text)


def _starts(words: Iterable[str]) -> set[str]:
    """A template often stops where its pattern goes on with an optional part, or with an id."""
    return {word[:end] for word in words for end in range(MIN_START, len(word) + 1)}


def _takes(pattern: Pattern, part: str) -> bool:
    """An example's explanation may follow it after a space."""
    return pattern.takes_all(part) or pattern.takes_all(part.split()[0])


def _may_take(pattern: Pattern, part: str) -> bool:
    """A placeholder spoils the match, so under the pattern's own prefix a start is enough."""
    if _PREFIXED.match(part) and part[0] in pattern.source:
        return pattern.may_start_with(part.split()[0])
    return _takes(pattern, part)


class Withheld:
    """Finds withheld commands by their words and patterns, except where a shown one fits too."""

    def __init__(self, withheld: Signs, shown: Signs) -> None:
        self._shown = {_plain(word) for word in shown.words}
        self._withheld = {_plain(word) for word in withheld.words} - self._shown - {""}
        self._patterns, self._shown_patterns = {*withheld.patterns}, {*shown.patterns}
        forms = (form for each in self._patterns for form in forms_of(each.source, each.flags))
        self._starts = _starts(map(bare, forms)) - _starts(shown.words)

    @cached_property
    def _words(self) -> re.Pattern[str]:
        """Not compiled for the many plugins that withhold nothing."""
        return _alternatives(self._withheld | self._shown)

    def finds(self, text: str) -> bool:
        clauses = CLAUSES.split(text) if self._patterns else ()
        return self._has_word(text) or any(map(self._has_example, clauses))

    def prose(self, text: str) -> str:
        """Without the clauses that give a withheld command. Its word alone may be just a word."""
        clauses = CLAUSES.split(text) if self.finds(text) else [text]
        typed = r"(?<![\x21-\x7e])[/#.!]\w+"
        return "".join(c for c in clauses if not any(map(self.finds, re.findall(typed, c))))

    def clean(self, block: str) -> str:
        """The block without what tells of a withheld command."""
        if not self.finds(block):
            return block
        # One line may list several commands: keep the clauses that start with a permitted one.
        clauses = [clause.strip() for clause in CLAUSES.split(block)]
        kept = [c for c in clauses if self._words.match(_plain(c)) and not self.finds(c)]
        return " ".join(kept)

    def _has_word(self, text: str) -> bool:
        found = self._withheld and self._withheld.intersection(self._words.findall(_plain(text)))
        return any(len(word) > 1 or _stands_out(word, text) for word in found)

    def _has_example(self, clause: str) -> bool:
        """An example of `^#(.+)` has no word that is known beforehand."""
        if self._starts.intersection(HAN_RUN.findall(clause)):
            return True
        parts = [part for part in map(str.strip, _AROUND_EXAMPLE.split(clause)) if part]
        suspects = [part for part in parts if any(_may_take(p, part) for p in self._patterns)]
        if suspects and any(map(self._is_shown, parts)):
            # Beside a shown command, bare words are its arguments or its explanation.
            return any(_PREFIXED.match(part) and not self._is_shown(part) for part in suspects)
        return bool(suspects)

    def _is_shown(self, part: str) -> bool:
        word = "".join(re.findall(r"\w+", part)[:1]).casefold()
        return word in self._shown or any(_takes(each, part) for each in self._shown_patterns)
