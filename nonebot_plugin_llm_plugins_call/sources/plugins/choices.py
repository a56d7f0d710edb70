"""The words that a handler compares its arguments with, which often no usage text lists."""

import dis
import re
from functools import lru_cache
from itertools import pairwise
from types import FunctionType
from typing import Any

from nonebot.params import CommandArg

from ...util.text import HAN
from .code import depends_on, module_literals
from .command import Command

MAX_CHOICES = 12

# Latin words that code compares are mostly its own: a segment's type, a role or a status.
_WORD = re.compile(rf"{HAN.pattern}{{1,5}}")
# A longer number may be someone's id.
_LISTED = re.compile(rf"{_WORD.pattern}|\d{{1,3}}")
_COLLECTIONS = (tuple, list, set, frozenset, dict)


def choices_of(command: Command) -> list[str]:
    words = []
    for handler in command.matcher.handlers:
        if not isinstance(call := handler.call, FunctionType):
            continue
        if command.info.syntax:
            words += _compared(call, only_required=False)
        elif depends_on([handler], CommandArg().dependency):
            # With no parser, its other comparisons look for a help word or an answer.
            words += _compared(call, only_required=True)
    words = [*dict.fromkeys(words)]
    return words if 1 < len(words) <= MAX_CHOICES else []


@lru_cache(maxsize=512)
def _compared(function: FunctionType, *, only_required: bool) -> list[str]:
    """From `x == "a"` and `x in NAMES`, or only from `x not in NAMES`.

    Each compiles to a load and then the test.
    """
    words = []
    for load, test in pairwise(dis.get_instructions(function)):
        is_required = test.opname == "CONTAINS_OP" and test.arg == 1
        if is_required or (not only_required and test.opname in ("COMPARE_OP", "CONTAINS_OP")):
            value = _constant(function, load)
            if type(value) in _COLLECTIONS:
                listed = (each for each in value if type(each) is str and _LISTED.fullmatch(each))
                # Sorted, for a set's order changes with each start, and prompts must not.
                words += sorted(listed, key=lambda word: word.zfill(3) if word.isdigit() else word)
            elif type(value) is str and _WORD.fullmatch(value):
                words.append(value)
    return words


def _constant(function: FunctionType, load: dis.Instruction) -> Any:
    """What it loads, if the source spells that out. The rest may come from settings or a chat."""
    if load.opname == "LOAD_CONST":
        return load.argval
    value: Any = function.__globals__.get(load.argval) if load.opname == "LOAD_GLOBAL" else None
    if type(value) not in _COLLECTIONS:
        return None
    items, written = tuple(value), module_literals(function.__module__)
    return items if all(type(each) is str and each in written for each in items) else None
