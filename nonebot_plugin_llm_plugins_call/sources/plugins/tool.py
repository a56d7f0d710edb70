"""One plugin as a tool: which of its commands a person may run, and the check of one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from nonebot.adapters import Event

from ...messages import Text, render
from ...platforms import Mention, Permissions, permits
from ...tools import (
    Action,
    Caller,
    Description,
    Result,
    Status,
    ToolCall,
    forbidden,
    invalid,
    may_harm,
    refusal,
)
from ...util.text import HAN, QQ_NUMBER
from .command import OTHER_PLATFORM, WRONG_CHAT, Command
from .guards import Guards
from .lookup import Lookup
from .manual import Manual
from .matching import Match, Usable, find_match, rebuilt, taken_by, without_decoration
from .overrides import Override, among, listed
from .run import run_match
from .shown import shown_commands, withheld_beside

MAX_COMMAND = 2000

# How a usage text writes a mention, such as `@某人` or `@全体成员`.
_WRITTEN_MENTION = re.compile(rf"@{HAN.pattern}{{2,4}}(?!\w)")


@dataclass(eq=False)
class PluginTool:
    module: str
    title: str
    description: str
    usage: tuple[str, ...]
    commands: list[Command]
    override: Override
    # The commands of blacklisted or excluded sub-plugins, which the usage may still name.
    banned_commands: Sequence[Command]
    guards: Callable[[], Guards]
    manual: Manual

    def __post_init__(self) -> None:
        self.name = self.module.removeprefix("nonebot_plugin_")
        self.every_command = [each for c in self.commands for each in (c, *c.children)]
        permissions = (command.matcher.permission for command in self.every_command)
        self.checks = {checker.call: checker for each in permissions for checker in each.checkers}
        self._lookup = Lookup(self.commands)
        # Different roles pass different checks, but often for the same commands.
        self._described = lru_cache(maxsize=8)(self._describe)
        self._excluded = listed(self.override.exclude, self.every_command)

    def describe(self, permissions: Permissions) -> Description | None:
        return self._described(tuple(c for c in self.every_command if self.usable(permissions, c)))

    def _describe(self, usable: tuple[Command, ...]) -> Description | None:
        # A listener beside forbidden commands is no reason to show the plugin.
        has_commands = any(command.kind.specific for command in self.commands)
        if not any(c.kind.specific or not has_commands or self._is_interface(c) for c in usable):
            return None
        unusable = {*self.every_command, *self.banned_commands}.difference(usable)
        withheld = withheld_beside(usable, unusable, self._excluded)
        notes = {*self.manual.general}.union(*(self.manual.notes.get(c, ()) for c in usable))
        return Description(
            withheld.prose(self.title),
            withheld.prose(self.description),
            tuple(filter(None, map(withheld.clean, self.manual.general))),
            shown_commands(usable, self.manual, self.usage, withheld),
            tuple(each for each in self.override.examples if not withheld.finds(each.command)),
            keywords=self.manual.keywords[None],
            gathered=frozenset(map(withheld.clean, self.manual.gathered)),
            order=tuple(withheld.clean(line) for line in self.usage if line in notes),
            modules=(
                self.module,
                *{c.matcher.module_name or self.module for c in self.every_command},
            ),
        )

    async def check(self, caller: Caller, call: ToolCall) -> Action | Result:
        request, text = caller.request, without_decoration(call.string("command"))
        if not 0 < len(text) <= MAX_COMMAND:
            return invalid(caller, "prompt.bad_command", limit=MAX_COMMAND)
        if missing := [n for n in request.attachments.unknown(text) if n not in request.said]:
            return invalid(caller, "prompt.not_in_message", name=missing[0])
        if copied := self._copied_mention(text, f"{request.said} {request.quoted_words}"):
            return invalid(caller, "prompt.typed_mention", name=copied)
        usable = partial(self.usable, caller.permissions)
        match = await find_match(caller, text, self._lookup, usable)
        if not match.commands and match.complaint == OTHER_PLATFORM:
            return forbidden(caller, OTHER_PLATFORM.key)
        if not match.commands and match.complaint == WRONG_CHAT:
            return forbidden(
                caller, "chat.private_only" if caller.session.group else "chat.group_only"
            )
        if not match.commands:
            complaint = match.complaint or Text("prompt.no_such_command")
            return Result(Status.INVALID, str(render(complaint, caller.settings.language)))
        if not self._allows(match, usable):
            return refusal(caller, lambda passed: self._allows(match, partial(self.usable, passed)))
        match = replace(match, commands=list(filter(usable, match.commands)))
        if other := await taken_by(caller, match, self.guards().clashing):
            name = (other.matcher.plugin_id or "").partition(":")[0].removeprefix("nonebot_plugin_")
            return replace(invalid(caller, "prompt.taken", name=name), rival=name)
        public = all(
            command.admits(caller.members_pass | caller.public) for command in match.involved
        )
        notes = [note for command in match.involved for note in self.manual.notes.get(command, ())]
        action = Action(
            match.text,
            lambda progress: run_match(caller, match, action, notes, self.guards(), progress),
            partial(_still_permitted, caller, match),
            public=public,
            confirm=self._needs_confirming(caller, match),
            reports=str(call.arguments.get("want_output")).lower() == "true",
            arguments=match.arguments,
            canonical=match.canonical,
            verified=match.specific,
            names=tuple(match.names or match.text.split()[:1]),
            about=self._about(match),
            moderates=any(command.moderates for command in match.involved),
            is_move=_is_move(match),
            sections=tuple(command.info.key for command in (*match.strongest, *match.children)),
        )
        return action

    def usable(self, permissions: Permissions, command: Command) -> bool:
        return command.admits(permissions) and not self._withdrawn(command)

    def _copied_mention(self, text: str, given: str) -> str | None:
        """Copied from the manual, it would reach the plugin as plain text and mean nobody."""
        written = (each for each in _WRITTEN_MENTION.findall(text) if each not in given)
        return next((m for m in written if any(m in line for line in self.manual.lines)), None)

    def _allows(self, match: Match, usable: Usable) -> bool:
        best = match.strongest
        # Typed, it would reach a withdrawn command, so another must not get it in its place.
        if not any(map(usable, best)) or any(map(self._withdrawn, best)):
            return False
        # A forbidden child would keep the parsed result, and run it on someone else's message.
        return all(map(usable, match.children)) and not self._covers(self.override.exclude, match)

    def _needs_confirming(self, caller: Caller, match: Match) -> bool:
        """A person with power confirms what a member couldn't run, or what may do harm."""
        if self._covers(self.override.confirm, match):
            return True
        trust = self.override.trust
        if trust is True or among(listed(trust, self.every_command), match.names):
            return False
        commands = match.involved
        open_to_all = all(c.is_open(caller.members_pass | caller.public) for c in commands)
        described = " ".join([*match.names, self._about(match), *match.text.split()[:2]])
        harms = may_harm(described) or any(command.moderates for command in commands)
        if not caller.has_power:
            # A plugin may have given this member a power of its own.
            return harms and not open_to_all
        # A role check inside a handler hides what is at stake for the person who is named.
        hidden = _names_another(caller, match) and any(c.checks_role for c in commands)
        return harms or hidden or not open_to_all or not match.specific

    def _about(self, match: Match) -> str:
        """What the plugin says of the matched command, where it names no other command."""
        notes = self.manual.notes
        others = {n for c, lines in notes.items() if c not in match.involved for n in lines}
        own = [line for c in match.involved for line in notes.get(c, ())[:1] if line not in others]
        return " ".join([*own, *(command.info.doc for command in match.involved)])

    def _withdrawn(self, command: Command) -> bool:
        excluded = among(self._excluded, command.names)
        return command.hidden or command in self.banned_commands or excluded

    def _is_interface(self, command: Command) -> bool:
        return command.matcher.block or self.override.usage is not None

    def _covers(self, setting: bool | tuple[str, ...], match: Match) -> bool:
        """Whether `confirm` or `exclude` covers the match, under any of its names."""
        if isinstance(setting, bool):
            return setting
        words = listed(setting, self.every_command)
        # What is no matcher's word may be something that only the handler knows.
        known = [name for command in self.every_command for name in command.names]
        others = (_packed(word).lstrip("/.#!") for word in words if not among([word], known))
        return among(words, match.names) or any(word in _packed(match.text) for word in others)


def _packed(text: str) -> str:
    return "".join(text.casefold().split())


async def _still_permitted(caller: Caller, match: Match, latest: Event) -> bool:
    event = match.event if latest is caller.event else rebuilt(caller, latest, match.text)
    bot = caller.bot
    denied = {c for c in match.involved if not await permits(c.matcher.check_perm, bot, event)}
    return not denied.issuperset(match.commands) and denied.isdisjoint(match.children)


def _names_another(caller: Caller, match: Match) -> bool:
    parts = caller.request.attachments.read(match.text)
    named = {part.user for part in parts if isinstance(part, Mention)}
    return bool(named.union(QQ_NUMBER.findall(match.text)) - {caller.session.user})


def _is_move(match: Match) -> bool:
    """A move in a game has no word to learn, or counts only while a game is on."""
    commands = match.commands
    return all(c.info.pattern and not c.words for c in commands) or all(
        c.needs_game for c in commands
    )
