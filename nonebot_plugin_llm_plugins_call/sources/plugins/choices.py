"""The words that a handler compares its arguments with, which often no usage text lists."""

import dis
import re
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType

from ...util.text import HAN
from .command import Command

MAX_CHOICES = 12

# Latin words that code compares are mostly its own: a segment's type, a role or a status.
_WORD = re.compile(rf"{HAN.pattern}{{1,5}}")


def choices_of(command: Command) -> list[str]:
    """Only for a parsed command: elsewhere they are as often answers to its questions."""
    if not command.info.syntax:
        return []
    calls = (handler.call for handler in command.matcher.handlers)
    found = (_compared(call.__code__) for call in calls if isinstance(call, FunctionType))
    words = [*dict.fromkeys(word for each in found for word in each)]
    return words if 1 < len(words) <= MAX_CHOICES else []


@lru_cache(maxsize=512)
def _compared(code: CodeType) -> list[str]:
    """From `x == "a"` and `x in ["a", "b"]`, which compile to a constant and then the test."""
    words = []
    for load, test in pairwise(dis.get_instructions(code)):
        if load.opname == "LOAD_CONST" and test.opname in ("COMPARE_OP", "CONTAINS_OP"):
            value = load.argval
            # Sorted, for a set's order changes with each start, and prompts must not.
            words += sorted(map(str, value)) if type(value) in (tuple, frozenset) else [str(value)]
    return list(filter(_WORD.fullmatch, words))
