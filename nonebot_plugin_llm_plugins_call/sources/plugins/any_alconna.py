"""What we do with any release of Alconna, even one too old to route. Imports nothing of it."""

import re
import sys
import weakref
from functools import cache, partial
from importlib import import_module, metadata
from types import ModuleType
from typing import Any

from nonebot import logger
from nonebot.adapters import Bot, Event
from nonebot.typing import T_State

from ...tools import CommandInfo
from ...util.text import WILDCARD
from .command import Command, DryRun, Kind
from .patterns import forms_of
from .rules import preferred_prefix

OLDEST = "0.54.0"
_DISTRIBUTION = "nonebot-plugin-alconna"
# Where the rules of its commands and of their `dispatch()` children are defined.
_RULE_MODULES = ("nonebot_plugin_alconna.rule", "nonebot_plugin_alconna.params")

# Each name of a command, after the prefixes that it takes.
type Names = list[tuple[list[str], str]]


def alconna_support() -> ModuleType | None:
    """Our `alconna` module, if another plugin has loaded a release that it can read."""
    loaded = "nonebot_plugin_alconna.matcher" in sys.modules
    return _support_if_new_enough() if loaded else None


@cache
def _support_if_new_enough() -> ModuleType | None:
    try:
        installed = metadata.version(_DISTRIBUTION)
    except metadata.PackageNotFoundError:
        # A copy of its source has no version to hold against it.
        installed = OLDEST
    if _minor(installed) >= _minor(OLDEST):
        return import_module(".alconna", __package__)
    logger.warning(
        "{name} {} is installed, but {} or newer is needed to route Alconna commands. "
        "They are left out, and still work when typed. To route them, upgrade {name}.",
        installed,
        OLDEST,
        name=_DISTRIBUTION,
    )
    return None


def _minor(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def names_of(alconna: Any) -> Names:
    """Without its shortcuts."""
    prefixes = [prefix for prefix in alconna.prefixes if isinstance(prefix, str)] or [""]
    if str(alconna.command).startswith("re:"):
        return [(prefixes, form) for form in forms_of(str(alconna.command)[3:])]
    # With no name, the prefixes are the names.
    named = [(prefixes, str(alconna.command))] if alconna.command else [([""], p) for p in prefixes]
    return [(starts, re.sub(r"\{.*?\}", WILDCARD, name)) for starts, name in named]


def heads_of(names: Names) -> tuple[str, ...]:
    words = [(starts, name.partition(WILDCARD)[0]) for starts, name in names]
    return tuple(sorted({start + word for starts, word in words if word for start in starts}))


def is_too_old(command: Command) -> bool:
    """Whether it is a command of an Alconna that we can't route."""
    return alconna_support() is None and _rule(command) is not None


def hide_too_old(commands: list[Command]) -> list[Command]:
    """Hidden and not dropped: a typed one must stay theirs, and its usage must be withheld."""
    for command in filter(is_too_old, commands):
        alconna = getattr(_rule(command), "command", None)
        alconna = alconna() if isinstance(alconna, weakref.ref) else alconna
        names = names_of(alconna) if hasattr(alconna, "prefixes") else []
        command.kind, command.hidden, command.heads = Kind.ANCHORED, True, heads_of(names)
        command.info = CommandInfo(tuple(preferred_prefix(starts) + n for starts, n in names))
        command.checks = (partial(_refuse, command.heads),)
    return commands


def _rule(command: Command) -> object:
    calls = (checker.call for checker in command.matcher.rule.checkers)
    return next((call for call in calls if getattr(call, "__module__", "") in _RULE_MODULES), None)


async def _refuse(heads: tuple[str, ...], bot: Bot, event: Event, state: T_State) -> DryRun:
    """We can't parse it, so whatever starts with the command's word is left to its rule."""
    words = event.get_plaintext().split()
    return DryRun(False, self_answered=bool(words) and words[0] in heads)
