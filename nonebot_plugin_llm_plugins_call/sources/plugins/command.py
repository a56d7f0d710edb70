"""One matcher, as something that a person can type."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, get_args

from nonebot.adapters import Bot, Event
from nonebot.dependencies import Dependent
from nonebot.matcher import Matcher
from nonebot.params import BotParam, CommandArg, EventParam
from nonebot.typing import T_State

from ...messages import Text
from ...platforms import Permissions
from ...tools import CommandInfo
from ...util.text import bare
from .code import Code, depends_on, read_code
from .patterns import Pattern

# In the state of a dry run: whether the event quotes a message.
HAS_QUOTE = "_plugins_call_has_quote"
WRONG_CHAT, OTHER_PLATFORM = Text("prompt.wrong_chat"), Text("chat.other_platform")

_MODERATING = re.compile(
    r"set_(?:group_(?!reaction)|essence)|(?:delete|recall)_(?:msg|\w*message)|(?:kick|ban|restrict)_\w*member"
)
_ROLE = re.compile(r"(?i:role|superuser|admin|owner|master|permission)")
_IDENTITY = re.compile(r"(?i:user|sender|session|uid|qq)")
_GAME = re.compile(r"game|play|running|started", re.IGNORECASE)


class Kind(Enum):
    # Its built-in rules say how the message starts.
    ANCHORED = auto()
    # They want a word anywhere in it, so a sentence may match by chance.
    LOOSE = auto()
    # Only the plugin's own code knows what it accepts.
    CUSTOM = auto()
    # It accepts ordinary unrelated sentences.
    CATCH_ALL = auto()

    @property
    def specific(self) -> bool:
        return self in (Kind.ANCHORED, Kind.LOOSE)


@dataclass(frozen=True)
class DryRun:
    accepted: bool
    # Set when the command's word was right and the rest was not.
    complaint: Text | str = ""
    # The `dispatch()` children that would run.
    children: tuple[Command, ...] = ()
    # The names of the subcommands and options that it used.
    names: tuple[str, ...] = ()
    # The rule itself answers, with help or an error.
    self_answered: bool = False


# A dry run of one built-in rule.
type Check = Callable[[Bot, Event, T_State], Awaitable[DryRun]]


@dataclass(eq=False)
class Command:
    matcher: type[Matcher]
    kind: Kind
    info: CommandInfo
    checks: tuple[Check, ...] = ()
    # Every way that it can start, under every prefix and separator.
    heads: tuple[str, ...] = ()
    # The heads that are only other names for the first form.
    synonyms: tuple[str, ...] = ()
    # The regular expressions that it is typed by.
    patterns: tuple[Pattern, ...] = ()
    # How its parser's help writes those.
    templates: tuple[str, ...] = ()
    # A person must pass one check of each set.
    required: tuple[Permissions, ...] = ()
    # The rules that only the plugin's own code can judge.
    custom_rules: tuple[Dependent[bool], ...] = ()
    # It spells out the bot's command prefix in a text rule, as one does to spot others' commands.
    watches_prefix: bool = False
    hidden: bool = False
    # It fails beside a quote, or it adds the quote's content to its own arguments.
    drops_quote: bool = False
    merges_quote: bool = False
    # For a child: the other names of its parent and its subcommand.
    aliases: list[str] = field(default_factory=list)
    children: list[Command] = field(default_factory=list)
    # Every name of its subcommands and options.
    options: list[str] = field(default_factory=list)

    @property
    def words(self) -> tuple[str, ...]:
        return self.info.words

    @property
    def names(self) -> list[str]:
        return [*self.words, *self.aliases]

    @cached_property
    def code(self) -> Code:
        return read_code(self.matcher.handlers)

    @cached_property
    def literals(self) -> set[str]:
        """The command words that its handlers could be comparing a message with."""
        return {bare(text) for text in self.code.strings if len(text) < 20}

    @cached_property
    def can_stop(self) -> bool:
        return self.matcher.block or self.code.mentions("stop_propagation", "StopPropagation")

    @cached_property
    def speaks(self) -> bool:
        """Whether its code can send a message, or act on the chat."""
        acts = any(name.startswith(("send", "set_", "delete_")) for name in self.code.names)
        return acts or self.code.mentions("finish", "reject", "pause", "call_api")

    @cached_property
    def moderates(self) -> bool:
        return any(map(_MODERATING.match, [*self.code.names, *self.code.strings]))

    @cached_property
    def reads_arguments(self) -> bool:
        return depends_on(self.matcher.handlers, CommandArg().dependency)

    @cached_property
    def checks_role(self) -> bool:
        return any(map(_ROLE.search, self.code.names))

    @cached_property
    def needs_game(self) -> bool:
        """Whether one of its own rules is named for a game in progress."""
        names = [getattr(rule.call, "__name__", "") for rule in self.custom_rules]
        return any(_GAME.search(name) and not re.search("not?_", name) for name in names)

    @cached_property
    def _impersonal_checks(self) -> Permissions:
        """Those of its permission checks that never look at who asks."""
        checks = [
            c
            for c in self.matcher.permission.checkers
            if not c.call.__module__.startswith("nonebot.")
        ]
        names = {check.call: " ".join(read_code([check]).names) for check in checks}
        return frozenset(
            c for c, used in names.items() if not (_ROLE.search(used) or _IDENTITY.search(used))
        )

    def is_open(self, members_pass: Permissions) -> bool:
        """Whether a member with no role could run it, as far as we can tell."""
        return self.admits(members_pass | self._impersonal_checks)

    def admits(self, permissions: Permissions) -> bool:
        return all(checks & permissions for checks in self.required)

    async def ignores(self, bot: Bot, event: Event, state: T_State) -> bool:
        """Whether its turn would surely do nothing: its rules are all built in, and refuse."""
        if self.custom_rules or self.merges_quote:
            return False
        trials = await self._trials(bot, event, state)
        return any(not trial.accepted and not trial.self_answered for trial in trials)

    async def dry_run(self, bot: Bot, event: Event, state: T_State) -> DryRun:
        """Custom rules are never called: one may spend a cooldown."""
        trials = await self._trials(bot, event, state)
        if refusals := [trial for trial in trials if not trial.accepted]:
            return refusals[0]
        handlers = self.matcher.handlers
        if handlers and not any(_suits(handler, bot, event) for handler in handlers):
            elsewhere = all(_is_for_another_adapter(handler, bot) for handler in handlers)
            complaint = OTHER_PLATFORM if elsewhere else WRONG_CHAT
            return DryRun(False, complaint if self.kind.specific else "")
        return next((each for each in trials if each.children or each.names), DryRun(True))

    async def _trials(self, bot: Bot, event: Event, state: T_State) -> list[DryRun]:
        return [await check(bot, event, state.copy()) for check in self.checks]


def _is_for_another_adapter(handler: Dependent[Any], bot: Bot) -> bool:
    package = type(bot.adapter).__module__.rpartition(".")[0]
    foreign = re.compile(rf"(?!{re.escape(package)}\.)nonebot\.adapters\.")
    return any(
        all(foreign.match(getattr(kind, "__module__", "")) for kind in _kinds(param.annotation))
        for param in handler.params
        if isinstance(param.field_info, BotParam | EventParam)
    )


def _kinds(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) or (annotation,)


def _suits(handler: Dependent[Any], bot: Bot, event: Event) -> bool:
    """NoneBot silently skips a handler that is annotated for another kind of chat or bot."""
    given = {BotParam: bot, EventParam: event}
    for param in handler.params:
        kinds = _kinds(param.annotation)
        value = given.get(type(param.field_info))
        checkable = all(isinstance(kind, type) and kind is not Any for kind in kinds)
        if value is not None and checkable and not isinstance(value, kinds):
            return False
    return True
