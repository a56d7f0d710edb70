"""Reads a matcher's rules: what it accepts, how to show that, and how to try it safely."""

import inspect
import re
from argparse import ArgumentParser
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

from nonebot import get_driver
from nonebot.adapters import Bot, Event
from nonebot.consts import CMD_ARG_KEY, CMD_KEY, CMD_WHITESPACE_KEY, PREFIX_KEY, SHELL_ARGS
from nonebot.exception import ParserExit
from nonebot.matcher import Matcher, matchers
from nonebot.rule import (
    CommandRule,
    EndswithRule,
    FullmatchRule,
    IsTypeRule,
    KeywordsRule,
    RegexRule,
    ShellCommandRule,
    StartswithRule,
    ToMeRule,
    TrieRule,
)
from nonebot.typing import T_State

from ...messages import Text
from ...platforms import Permissions, checks_of, loaded_platforms
from ...tools import CommandInfo
from ...util.text import HAN, WILDCARD, bare, cut, one_line
from .command import Command, DryRun, Kind
from .patterns import MAX_PATTERN, Pattern, forms_of, readable

_TEXT_RULES = (StartswithRule, FullmatchRule, RegexRule, EndswithRule, KeywordsRule)
# Strongest first: the first of these that a matcher has gives it its forms.
_BUILT_IN = (CommandRule, ShellCommandRule, *_TEXT_RULES)
# They share no word, so a rule that takes two of them takes almost anything.
_UNRELATED = ("窗外那棵树长得真高", "瓦片青了", "纸船漂过石桥，没人注意。", "a kettle on the stove")


def is_question(matcher: type[Matcher]) -> bool:
    """Whether it only waits for the answer to a plugin's question."""
    return matcher.temp or (matcher.priority == 0 and matcher.plugin_id == "nonebot_plugin_waiter")


def open_questions() -> list[type[Matcher]]:
    return list(filter(is_question, matchers.get(0, ())))


def command_state(bot: Bot, event: Event) -> T_State:
    state: T_State = {}
    TrieRule.get_value(bot, event, state)
    return state


def read_command(matcher: type[Matcher]) -> Command:
    rules = [checker.call for checker in matcher.rule.checkers]
    built_in = [rule for kind in _BUILT_IN for rule in rules if type(rule) is kind]
    custom = any(type(rule) not in (*_BUILT_IN, ToMeRule, IsTypeRule) for rule in rules)
    starts = tuple(filter(None, get_driver().config.command_start))
    telling = next((rule for rule in built_in if not _takes_anything(rule)), None)
    kind, info, heads = Kind.CUSTOM if custom else Kind.CATCH_ALL, CommandInfo(()), ()
    if telling:
        kind, info, heads = _describe(telling)
    elif built_in and isinstance(built_in[0], RegexRule):
        info = CommandInfo((), pattern=readable(built_in[0].regex))
    to_me = any(isinstance(rule, ToMeRule) for rule in rules)
    prefixed = any(head.startswith(starts) for head in heads)
    return Command(
        matcher,
        kind,
        replace(info, doc=_doc(matcher), to_me=to_me),
        checks=tuple(partial(_try, rule) for rule in built_in),
        heads=heads,
        synonyms=() if isinstance(telling, RegexRule | StartswithRule) else heads,
        patterns=(_pattern(telling),) if isinstance(telling, RegexRule) else (),
        required=_required(matcher),
        custom_rules=tuple(c for c in matcher.rule.checkers if type(c.call) not in _BUILT_IN),
        watches_prefix=prefixed and isinstance(telling, _TEXT_RULES),
    )


def takes_messages(matcher: type[Matcher]) -> bool:
    typed = [c.call.types for c in matcher.rule.checkers if isinstance(c.call, IsTypeRule)]
    names = ([kind.__name__ for kind in kinds] for kinds in typed)
    admitted = all(any("Message" in name or name == "Event" for name in each) for each in names)
    return admitted and matcher.type in ("", "message")


def _required(matcher: type[Matcher]) -> tuple[Permissions, ...]:
    required = checks_of(matcher.permission)
    for platform in loaded_platforms():
        if platform.every_role and required >= checks_of(platform.every_role):
            required |= checks_of(platform.group_permission)
    return (required,) if required else ()


@cache
def _pattern(rule: RegexRule) -> Pattern:
    return Pattern(rule.regex, rule.flags)


def _takes_anything(rule: Any) -> bool:
    if isinstance(rule, RegexRule):
        return sum(_pattern(rule).finds(text) for text in _UNRELATED) >= 2
    if isinstance(rule, CommandRule | ShellCommandRule):
        return ("",) in rule.cmds
    return isinstance(rule, StartswithRule | EndswithRule) and "" in rule.msg


def _describe(rule: Any) -> tuple[Kind, CommandInfo, tuple[str, ...]]:
    if isinstance(rule, CommandRule | ShellCommandRule):
        config = get_driver().config
        start, sep = preferred_prefix(config.command_start), min(config.command_sep, default="")
        forms = by_preference(start + sep.join(parts) for parts in rule.cmds)
        ways = product(rule.cmds, config.command_start, config.command_sep or [""])
        heads = {prefix + separator.join(parts) for parts, prefix, separator in ways}
        return Kind.ANCHORED, CommandInfo(forms, _shell_syntax(rule)), tuple(sorted(heads))
    if isinstance(rule, RegexRule):
        forms = forms_of(rule.regex, rule.flags)
        anchored = bool(re.match(r"(\(\?[a-zA-Z]+\)|\((\?:)?)*(\^|\\A)", rule.regex))
        pattern = "" if readable(rule.regex) in forms else cut(readable(rule.regex), MAX_PATTERN)
        heads = tuple(head for form in forms if bare(head := form.partition(WILDCARD)[0]))
        return Kind.ANCHORED if anchored else Kind.LOOSE, CommandInfo(forms, pattern=pattern), heads
    if isinstance(rule, EndswithRule):
        return Kind.LOOSE, CommandInfo(tuple(WILDCARD + end for end in by_preference(rule.msg))), ()
    if isinstance(rule, KeywordsRule):
        return Kind.LOOSE, CommandInfo(by_preference(rule.keywords)), ()
    return Kind.ANCHORED, CommandInfo(by_preference(rule.msg)), tuple(rule.msg)


def _shell_syntax(rule: CommandRule | ShellCommandRule) -> tuple[str, ...]:
    if not isinstance(rule, ShellCommandRule) or not rule.parser:
        return ()
    lines = (one_line(parser.format_usage()) for parser in _parsers(rule.parser))
    usages = (one_line(line.partition(rule.parser.prog)[2].replace("[-h]", "")) for line in lines)
    return tuple(filter(None, ["; ".join(usages)]))


def _parsers(parser: ArgumentParser) -> list[ArgumentParser]:
    """Its own usage only names its subcommands, so theirs follow it."""
    choices = (action.choices for action in parser._actions if isinstance(action.choices, dict))
    inner = (each for named in choices for each in named.values())
    own = dict.fromkeys(each for each in inner if isinstance(each, ArgumentParser))
    return [parser, *(each for subcommand in own for each in _parsers(subcommand))]


def _doc(matcher: type[Matcher]) -> str:
    calls = (handler.call for handler in matcher.handlers)
    docs = (call.__doc__ for call in calls if inspect.isroutine(call) and call.__doc__)
    return cut(next(docs, "").strip().partition("\n")[0], 60)


async def _try(rule: Any, bot: Bot, event: Event, state: T_State) -> DryRun:
    if isinstance(rule, RegexRule):
        return DryRun(_pattern(rule).finds(str(event.get_message())))
    if isinstance(rule, _TEXT_RULES):
        return DryRun(await rule(event, state))
    found = state[PREFIX_KEY]
    if isinstance(rule, CommandRule):
        return DryRun(await rule(found[CMD_KEY], found[CMD_ARG_KEY], found[CMD_WHITESPACE_KEY]))
    accepted = await rule(state, found[CMD_KEY], found[CMD_ARG_KEY])
    # The rule is true on bad arguments too, and leaves them to the handler.
    if isinstance(error := state.get(SHELL_ARGS), ParserExit):
        complaint = (error.message or "").strip().rpartition("\n")[2]
        return DryRun(False, complaint or Text("prompt.bad_arguments"))
    return DryRun(accepted)


def by_preference(forms: Iterable[str]) -> tuple[str, ...]:
    """Aliases come in a set. Chinese ones tell a reader most; the rest is for a stable order."""
    return tuple(sorted(set(forms), key=lambda f: (not HAN.search(f), len(bare(f)) < 2, len(f), f)))


def preferred_prefix(prefixes: Iterable[str]) -> str:
    return min(prefixes, key=lambda prefix: (prefix != "/", not prefix, prefix), default="")
