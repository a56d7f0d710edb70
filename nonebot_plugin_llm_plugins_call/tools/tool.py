"""Everything that the model can call is a `Tool`, and a tool tells of itself in a `Description`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from nonebot.dependencies import Dependent

from ..platforms import PermissionCheck, Permissions, checks_of
from ..util.text import HAN, WILDCARD, bare
from .caller import Caller
from .calls import Action, Result, Status, ToolCall

# Starts the note that lists the words which a command's code knows as arguments.
CHOICES = "choices:"
# In how many ways the words of one command may start.
MAX_SPELLINGS = 5

_OFF = re.compile("关闭|禁用|停用|删除|移除|关|off|disable")
_SWITCH = re.compile(f"开启|打开|启用|添加|开|on|enable|{_OFF.pattern}")


@dataclass(frozen=True)
class Option:
    """An option of a command's parser, such as `--times <n:int>`."""

    # Best first.
    names: tuple[str, ...]
    arguments: str = ""
    about: str = ""
    # The subcommands that must come before it.
    after: tuple[str, ...] = ()

    @property
    def typed(self) -> str:
        return " ".join([*self.after, self.names[0], self.arguments]).strip()

    @property
    def is_vague(self) -> bool:
        """Whether it takes a value, and gives neither that value's type nor a word of help."""
        return not self.about and bool(re.fullmatch(r"<\w+>", self.arguments, re.ASCII))


@dataclass(frozen=True)
class CommandInfo:
    """One command as people type it. `…` in a form stands for free text."""

    forms: tuple[str, ...]
    syntax: tuple[str, ...] = ()
    pattern: str = ""
    doc: str = ""
    to_me: bool = False
    # The options that its syntax shows.
    options: tuple[Option, ...] = ()
    # The lines of the plugin's own texts that are about this command.
    notes: tuple[str, ...] = ()
    # More words to find it by. They reach neither the model nor the chat.
    keywords: str = ""
    # What it says when it has worked, if nothing else explains it.
    reply: str = ""
    # Whether its handlers read the text after its word.
    reads_arguments: bool = False
    # The lines of its code that do so, and whether they tell something that its manual doesn't.
    code: tuple[str, ...] = ()
    code_tells_more: bool = False

    @cached_property
    def key(self) -> str:
        return "|".join(self.forms) or self.pattern

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(word for form in self.forms if (word := bare(form)))

    @property
    def is_explained(self) -> bool:
        """Whether its manual has more than its forms and its syntax."""
        return bool(self.notes or self.doc)

    @property
    def holds_many(self) -> bool:
        """Whether its pattern lists several commands, and not just the spellings of one."""
        return bool(self.pattern) and len({word[0] for word in self.words}) > MAX_SPELLINGS

    @property
    def choices(self) -> list[str]:
        """Its note on the values that its handlers take, if it has one."""
        return [note for note in self.notes if note.startswith(CHOICES)]

    @property
    def takes_arguments(self) -> bool:
        """Options don't count, for a command does its usual job without them."""
        positional = any(not syntax.startswith("[-") for syntax in self.syntax)
        return positional or self.needs_argument or (self.reads_arguments and self.is_explained)

    @cached_property
    def shortcuts(self) -> str:
        """Its pattern, if that only lists words which stand for the command with its arguments."""
        only_words = re.fullmatch(r"(?:[\w|?)]|\((?!\?)|\[\w[\w-]*\])+", self.pattern)
        return self.pattern if self.syntax and only_words else ""

    @cached_property
    def needs_argument(self) -> bool:
        if WILDCARD in self.main_form:
            return False
        shown = any(f"{word} <" in note for word in self.words for note in self.notes)
        return shown or "".join(self.syntax).startswith("<")

    @cached_property
    def main_form(self) -> str:
        """The form that says most: the one that its notes use, or else a Chinese one."""
        notes = "\n".join(self.notes)
        return max(self.forms, key=lambda f: (bool(HAN.search(f)), bare(f) in notes), default="")

    @cached_property
    def shown_forms(self) -> tuple[str, ...]:
        """Its main form, and its opposite where one matcher switches something on and off."""
        stem, offs = _SWITCH.sub("", self.main_form), len(_OFF.findall(self.main_form))
        alike = (form for form in self.forms if _SWITCH.sub("", form) == stem)
        return self.main_form, *[form for form in alike if len(_OFF.findall(form)) != offs][:1]


@dataclass(frozen=True)
class Example:
    say: str
    command: str = ""


@dataclass(frozen=True)
class Description:
    """What one person may see of a tool. A plugin has no `parameters`: it takes a command."""

    title: str
    summary: str
    # The lines that are about no one command.
    notes: tuple[str, ...] = ()
    commands: tuple[CommandInfo, ...] = ()
    examples: tuple[Example, ...] = ()
    parameters: Mapping[str, Any] | None = None
    # Whether every request offers it in full.
    always: bool = False
    keywords: str = ""
    # Those of its notes, and its commands', that were not written for members to read.
    gathered: frozenset[str] = frozenset()
    # Those that its usage text has, in their order there.
    order: tuple[str, ...] = ()
    # Where it comes from: its own module first, then those of sub-plugins that fold into it.
    modules: tuple[str, ...] = ()


class Tool(Protocol):
    async def check(self, caller: Caller, call: ToolCall) -> Action | Result | ToolCall:
        """What would run, why nothing will, or the call that this stands for. No side effects."""
        ...


@dataclass(frozen=True)
class Checked:
    """A tool for one action that needs no further check."""

    action: Action

    async def check(self, caller: Caller, call: ToolCall) -> Action:
        return self.action


class ListedTool(Tool, Protocol):
    """A tool that a source supplies. Immutable: a changed tool is a new object."""

    # The preferred name. The registry makes it legal and unique.
    name: str
    # The permission checks that decide what `describe` shows.
    checks: dict[PermissionCheck, Dependent[bool]]

    def describe(self, permissions: Permissions) -> Description | None:
        """For a person who passes these checks; None if they may use nothing of it."""


class Source(Protocol):
    async def tools(self) -> Sequence[ListedTool]:
        """Asked on every request: return the same sequence object until something changes."""
        ...


def invalid(caller: Caller, key: str, /, **values: object) -> Result:
    """Tells the model what to put right."""
    return Result(Status.INVALID, caller.text(key, **values))


def forbidden(caller: Caller, key: str = "chat.forbidden") -> Result:
    return Result(Status.REFUSED, reply=caller.text(key))


def refusal(caller: Caller, admits: Callable[[Permissions], object]) -> Result:
    """Says why: the person may be allowed, but in another kind of chat."""
    platform, in_group = caller.platform, bool(caller.session.group)
    elsewhere = checks_of(platform.private_permission) if in_group else platform.group_checks
    if admits(caller.permissions) or not admits(caller.permissions | elsewhere):
        return forbidden(caller)
    return forbidden(caller, "chat.private_only" if in_group else "chat.group_only")
