"""Finds the matchers that take a command, mending its prefix or separator on the way."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from nonebot.adapters import Event
from nonebot.consts import PREFIX_KEY, RAW_CMD_KEY
from nonebot.typing import T_State

from ...messages import Text
from ...platforms.parts import PLACEHOLDER
from ...tools import Caller
from ...util.text import WILDCARD, bare
from .command import HAS_QUOTE, Command, Kind
from .lookup import Lookup
from .rules import command_state

type Usable = Callable[[Command], bool]

# A shorter quote may stand in a command by chance.
MIN_REPEATED = 8

_MENTION = re.compile(r"^@(?:我|机器人|bot)[\s+]*", re.IGNORECASE)
_PICTURE = re.compile(r"\[image:\d+\]")
_PREFIX = re.compile(r"^[/／\\.。!！#＃]+\s*")


@dataclass
class Match:
    """A spelling, its event, and the commands and `dispatch()` children that accept it."""

    text: str
    event: Event
    # What NoneBot has read of the event before any rule runs.
    state: T_State
    commands: list[Command] = field(default_factory=list)
    children: list[Command] = field(default_factory=list)
    # Of the subcommands and options that it uses.
    used: list[str] = field(default_factory=list)
    # Set when a command's word was right and the rest was not.
    complaint: Text | str = ""

    @property
    def names(self) -> list[str]:
        return [*self.used, *(name for command in self.involved for name in command.names)]

    @property
    def involved(self) -> list[Command]:
        return [*self.commands, *self.children]

    @property
    def strongest(self) -> list[Command]:
        """Without those that accept it more loosely, such as for a keyword inside its word."""
        kind = min((command.kind.value for command in self.commands), default=0)
        return [command for command in self.commands if command.kind.value == kind]

    @property
    def specific(self) -> bool:
        return any(command.kind.specific for command in self.commands)

    @property
    def _head(self) -> str:
        heads = (head for c in self.commands for head in c.heads if self.text.startswith(head))
        return max(heads, key=len, default="")

    @property
    def arguments(self) -> str:
        return self.text.removeprefix(self._head)

    @property
    def canonical(self) -> str:
        named = (c.info.forms[0] for c in self.commands if self._head in c.synonyms)
        return f"{next(named, self._head)} {self.arguments}"


async def find_match(caller: Caller, text: str, lookup: Lookup, usable: Usable) -> Match:
    """Commands with a built-in rule come first. Those that only their own code can judge, last."""
    loose: Match | None = None
    for spelling in dict.fromkeys(spellings(text, lookup, sorted(caller.bot.config.command_start))):
        specific = [command for command in lookup.candidates(spelling) if command.kind.specific]
        match = await _try(caller, spelling, specific, usable) if spelling and specific else None
        if match and any(command.kind is Kind.ANCHORED for command in match.commands):
            return match
        if match and match.commands and (not loose or _has_needless_prefix(caller, loose, match)):
            loose = match
        if match and match.complaint:
            return loose or match
    others = [c for c in lookup.candidates(text) if not c.kind.specific and usable(c)]
    return loose or await _try(caller, text, others, usable)


def _has_needless_prefix(caller: Caller, match: Match, without: Match) -> bool:
    """A rule that wants a word anywhere lets a wrong prefix pass, and its handler then misreads."""
    prefix = match.text.removesuffix(without.text)
    if prefix not in caller.bot.config.command_start or match.commands != without.commands:
        return False
    strings = (text for command in match.commands for text in command.code.strings)
    expected = any(text.startswith(prefix) for text in strings)
    return not expected and match.text[: len(prefix) + 1] not in caller.request.said


async def _try(caller: Caller, text: str, commands: Sequence[Command], usable: Usable) -> Match:
    if _has_the_quote(caller, text, merged=any(command.merges_quote for command in commands)):
        # Its pictures would go with it.
        pictures = _PICTURE.findall(caller.request.quoted_words)
        text = " ".join([text, *([] if any(each in text for each in pictures) else pictures)])
        caller = caller.with_request(quoting=None)
    event = rebuilt(caller, caller.event, text)
    match = Match(text, event, command_state(caller.bot, event))
    state = match.state | {HAS_QUOTE: bool(caller.request.quoting)}
    for command in commands:
        trial = await command.dry_run(caller.bot, match.event, state)
        if trial.accepted:
            match.commands.append(command)
            match.children += trial.children
            match.used += trial.names
        elif usable(command):
            match.complaint = match.complaint or trial.complaint or _shadowed(command, text, state)
    if caller.request.quoting and any(command.drops_quote for command in match.commands):
        match.event = rebuilt(caller.with_request(quoting=None), caller.event, text)
    return match


async def taken_by(caller: Caller, match: Match, others: Lookup) -> Command | None:
    """The first of `others` that would get the typed command before its own plugin does."""
    first = min(command.matcher.priority for command in match.commands)
    for other in others.candidates(match.text):
        earlier = other.matcher.priority < first and other.admits(caller.permissions)
        if earlier and (await other.dry_run(caller.bot, match.event, match.state)).accepted:
            return other
    return None


def _has_the_quote(caller: Caller, text: str, *, merged: bool) -> bool:
    """Whether the command already holds what it needs of the quote, which must not come twice.

    Unless the plugin is known to add the quote to its arguments, that takes all of a long one.
    """
    quote = caller.request.quoted_words
    words = PLACEHOLDER.sub(" ", quote).strip()
    if not merged:
        return len(words) >= MIN_REPEATED and quote in text
    arguments = [word.strip("\"'") for word in PLACEHOLDER.sub(" ", text).split()[1:]]
    repeats = any(word == words or (len(word) > 1 and word in words) for word in arguments)
    return repeats or any(picture in text for picture in _PICTURE.findall(quote))


def rebuilt(caller: Caller, event: Event, text: str) -> Event:
    """`event` as if the person had typed `text`."""
    request = caller.request
    return caller.platform.rebuild(event, request.attachments.read(text), request.quoting)


def _shadowed(command: Command, text: str, state: T_State) -> Text | str:
    """NoneBot gives a message to the longest command of any plugin."""
    winner = state[PREFIX_KEY][RAW_CMD_KEY] or ""
    beaten = [h for h in command.heads if text.startswith(h) and len(winner) > len(h)]
    return Text("prompt.shadowed", head=beaten[0]) if beaten and winner not in command.heads else ""


def without_decoration(command: str) -> str:
    """Models copy the `@我 +` of a usage text and the `…` of the index, or add backticks."""
    text = _MENTION.sub("", command.strip().strip("`").strip())
    return re.sub(rf"^(\S+){WILDCARD}(?=\s)", r"\1", text)


def spellings(text: str, lookup: Lookup, starts: Iterable[str]) -> Iterator[str]:
    """Best first."""
    body = _PREFIX.sub("", text)
    near = lookup.heads_near(body)
    matches = [(h, body[found.end() :]) for h in near if (found := _head_pattern(h).match(body))]
    # Only the longest word: `/列表清空` must never become `/列表 清空`.
    longest = max((len(bare(head)) for head, _ in matches), default=0)
    matches = [(head, rest) for head, rest in matches if len(bare(head)) == longest]
    matches.sort(key=lambda match: (not text.startswith(match[0]), not match[0].startswith("/")))
    # `/a b` is also the command `/a` with an argument, so `/a.b` goes first.
    yield from (head + rest for head, rest in matches[:1] if re.search(r"\W", bare(head)))
    yield text
    yield from (head + rest for head, rest in matches)
    yield body
    yield from (start + body for start in starts)
    for head, rest in matches:
        # `/rollback` is not `/roll back`.
        if rest[:1].strip() and not re.fullmatch(r"[a-zA-Z]{2}", head[-1] + rest[0]):
            yield f"{head} {rest}"


@lru_cache(maxsize=1024)
def _head_pattern(head: str) -> re.Pattern[str]:
    first, *others = re.split(r"(?<=\w)\W+(?=\w)", bare(head))
    tail = r"(?![a-zA-Z])" if others else ""
    return re.compile(r"[^\w\[]+".join(map(re.escape, [first, *others])) + tail, re.IGNORECASE)
