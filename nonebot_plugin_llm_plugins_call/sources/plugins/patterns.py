"""A plugin's regular expression: tried safely, and written as the forms that people type."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import chain, islice, product
from typing import Any

import regex

from ...util.text import WILDCARD

# How many of a pattern's combinations become forms, and how many of one choice's alternatives.
MAX_FORMS, MAX_ALTERNATIVES = 8, 60
# A set of more characters than this is an alphabet for free text.
MAX_CLASS = 12
# In characters. Only a pattern that a program has built is longer.
MAX_PATTERN = 600
REGEX_SECONDS = 0.02

# Python has no public parser for its regular expressions.
_parser: Any = import_module("re._parser")
# At the ends of a pattern, and of each of its alternatives.
_ANCHORS = r"(?:^|(?<=[^\\]\|))\^(?: \*)?|(?: \*)?(?<!\\)\$(?=$|\|\^)"


@dataclass(frozen=True)
class Pattern:
    """Some patterns take years on the wrong text, and `re` can't be interrupted."""

    source: str
    flags: int = 0

    def finds(self, text: str) -> bool:
        return _in_time(self._compiled.search, text)

    def takes_all(self, text: str) -> bool:
        return _in_time(self._compiled.fullmatch, text)

    def may_start_with(self, text: str) -> bool:
        return _in_time(self._compiled.match, text, partial=True)

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        flags = (getattr(regex, flag.name or "") for flag in re.RegexFlag if flag & self.flags)
        return regex.compile(self.source, sum(flags))


def _in_time(method: Callable[..., object], text: str, *, partial: bool = False) -> bool:
    try:
        # The limit is on the whole process's CPU, so no other thread may run meanwhile.
        return method(text, partial=partial, timeout=REGEX_SECONDS, concurrent=False) is not None
    except TimeoutError:
        return False


def with_prefix(pattern: str, prefixes: Iterable[str]) -> str:
    """The pattern, which may now follow one of these. Flags such as `(?i)` must stay first."""
    flags = "".join(re.findall(r"^(?:\(\?[a-zA-Z]+\))+", pattern))
    return f"{flags}(?:{'|'.join(map(re.escape, prefixes))})?(?:{pattern.removeprefix(flags)})"


def forms_of(pattern: str, flags: int = 0) -> tuple[str, ...]:
    """`^(开|关)灯\\s*(\\d+)$` gives `开灯…` and `关灯…`. Optional parts are left out."""
    forms = _sequence(_parser.parse(pattern, flags))
    tidy = (re.sub(f"{WILDCARD}+", WILDCARD, form).strip() for form in forms)
    return tuple(dict.fromkeys(form for form in tidy if re.search(r"\w", form)))


def _sequence(nodes: Any) -> list[str]:
    choices = [_node(str(kind), value) for kind, value in nodes]
    # One pattern may list all of a plugin's commands, so each alternative comes at least once.
    places = range(min(MAX_ALTERNATIVES, max(map(len, choices), default=0)))
    each_once = ([each[min(place, len(each) - 1)] for each in choices] for place in places)
    picks = chain(islice(product(*choices), MAX_FORMS), each_once)
    return list(dict.fromkeys(map("".join, picks)))


def _node(kind: str, value: Any) -> list[str]:
    match kind:
        case "LITERAL":
            return [chr(value)]
        case "SUBPATTERN":
            return _sequence(value[-1])
        case "BRANCH":
            return [form for branch in value[1] for form in _sequence(branch)]
        case "IN" if [str(item) for _, item in value] == ["CATEGORY_SPACE"]:
            return [" "]
        case "IN" if len(value) <= MAX_CLASS and all(str(item) == "LITERAL" for item, _ in value):
            return [chr(code) for _, code in value]
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, nodes = value
            forms = _sequence(nodes)
            if least == 0:
                return forms if most > 1 and forms == [WILDCARD] else [""]
            return [form * min(least, 10) for form in forms]
        case "AT" | "ASSERT" | "ASSERT_NOT":
            return [""]
        case _:
            return [WILDCARD]


def readable(pattern: str) -> str:
    """The pattern for the model, without what costs tokens and tells it nothing."""
    spaced = re.sub(r"(\\s|\[\\s\])\*", " *", pattern)
    return re.sub(rf"(?<=\()\?(?::|P<\w+>)|{_ANCHORS}", "", spaced)
