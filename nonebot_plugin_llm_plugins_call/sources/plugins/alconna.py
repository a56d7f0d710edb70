"""Alconna's commands. Imported only when another plugin has loaded a new enough Alconna."""

import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from arclet.alconna import Alconna, Arparma, Subcommand, command_manager, output_manager
from arclet.alconna.base import Completion, Help, Shortcut
from nonebot.adapters import Bot, Event
from nonebot.matcher import Matcher
from nonebot.rule import ToMeRule
from nonebot.typing import T_State
from nonebot_plugin_alconna import Extension, UniMessage
from nonebot_plugin_alconna.params import _Dispatch
from nonebot_plugin_alconna.rule import AlconnaRule
from nonebot_plugin_alconna.uniseg.adapters import alter_get_builder

from ...messages import Text
from ...tools import CommandInfo, Option
from ...util.text import cut, one_line
from .any_alconna import heads_of, names_of
from .command import HAS_QUOTE, Command, DryRun, Kind
from .patterns import MAX_PATTERN, Pattern, forms_of, readable, with_prefix
from .rules import by_preference, preferred_prefix


def parent_of(matcher: type[Matcher]) -> type[Matcher]:
    """The matcher that a `dispatch()` child came from; any other is its own."""
    return parent_of(matcher.__bases__[0]) if _child_test(matcher) else matcher


def with_alconna(commands: list[Command]) -> list[Command]:
    """The same commands, with Alconna's described and their children moved under them."""
    children = [command for command in commands if _child_test(command.matcher)]
    parents = [c for c in commands if c not in children and not _awaits_completion(c.matcher)]
    for command in parents:
        rule = _rule(command.matcher, AlconnaRule)
        if rule and (alconna := rule.command()):
            command.children = [c for c in children if parent_of(c.matcher) is command.matcher]
            _describe(command, rule, alconna)
    return parents


def _rule(matcher: type[Matcher], kind: type) -> Any:
    calls = (checker.call for checker in matcher.rule.checkers)
    return next((call for call in calls if isinstance(call, kind)), None)


def _child_test(matcher: type[Matcher]) -> Any:
    """What tells whether a parsed command is for this `dispatch()` child. None for any other."""
    rule = _rule(matcher, _Dispatch)
    return rule.fn if rule else None


def _awaits_completion(matcher: type[Matcher]) -> bool:
    """0.54 waits for a missing argument with an ordinary matcher, which would pass for a guard."""
    return matcher.module_name == AlconnaRule.__module__


def _path(child: Command) -> str:
    return getattr(child.matcher, "basepath", "")


def _describe(command: Command, rule: AlconnaRule, alconna: Alconna) -> None:
    names = names_of(alconna)
    shortcuts, aliases, patterns = [], [], []
    for key, shortcut in command_manager.get_shortcut(alconna).items():
        starts = getattr(shortcut, "prefixes", None) or [""]
        pattern = getattr(shortcut, "origin_key", key)
        command.patterns += (Pattern(with_prefix(pattern, starts), getattr(shortcut, "flags", 0)),)
        command.templates += (key,) if key != pattern else ()
        # Without its optional parts, a pattern can read as nonsense.
        if re.search(r"(?<!\()\?", pattern):
            patterns.append(readable(pattern))
            continue
        found = [(starts, form) for form in forms_of(pattern)[:2]]
        shortcuts += found
        plain = str(getattr(shortcut, "command", "")).endswith(str(alconna.command))
        aliases += found if plain and not getattr(shortcut, "args", True) else []
    main = [preferred_prefix(starts) + name for starts, name in names]
    forms = by_preference([*main, *(preferred_prefix(starts) + s for starts, s in shortcuts)])
    taken = {_path(child).partition(".")[0] for child in command.children}
    own = [node for node in _nodes(alconna) if node.dest not in taken]
    meta = alconna.meta
    # `to_me` hides in these, in the versions that have them.
    inner = (getattr(rule, name, command.matcher.rule) for name in ("before_rules", "after_rules"))
    rules = [checker for each in inner for checker in each.checkers]
    notes = [meta.description, meta.usage, meta.example] if not taken else [meta.description]
    command.kind = Kind.ANCHORED
    command.heads, command.synonyms = heads_of(names + shortcuts), heads_of(names + aliases)
    command.hidden = meta.hide
    everything = dict.fromkeys([*command.custom_rules, *rules])
    command.custom_rules = tuple(checker for checker in everything if checker.call is not rule)
    command.options = list(_every_name(alconna))
    command.merges_quote = _supplies_arguments(rule)
    command.drops_quote = rule.use_origin
    command.checks = (*command.checks, partial(_try, command, rule))
    command.info = CommandInfo(
        # A shortcut may fix the arguments, so the syntax follows the command's own name.
        tuple(dict.fromkeys([*main, *forms])),
        tuple(filter(None, [_arguments(alconna), *(f"[{_syntax(node)}]" for node in own)])),
        options=tuple(_options(own)),
        pattern=cut("|".join(patterns), MAX_PATTERN),
        doc=one_line(" ".join(n for n in notes if n and n != "Unknown")) or command.info.doc,
        to_me=any(isinstance(checker.call, ToMeRule) for checker in rules),
    )
    for child in command.children:
        _describe_child(child, command, alconna)


def _describe_child(child: Command, parent: Command, alconna: Alconna) -> None:
    node: Any = alconna
    names, child.aliases = [], [*parent.words]
    for dest in _path(child).split("."):
        if inner := next((each for each in _nodes(node) if each.dest == dest), None):
            node = inner
            names.append(_names(node)[0])
            child.aliases += node.aliases
    if isinstance(value := _closure(child).get("value"), str):
        names.append(value)
        child.aliases.append(value)
    child.kind = Kind.ANCHORED
    child.hidden = parent.hidden
    child.required += parent.required
    syntax = _syntax(node).partition(" ")[2] if node is not alconna else ""
    forms = (" ".join([form, *names]) for form in parent.info.forms[:1] if names)
    child.info = replace(
        child.info,
        forms=tuple(forms),
        syntax=(syntax,) if syntax else (),
        options=tuple(_options(_nodes(node))) if syntax else (),
    )


def _nodes(node: Any) -> list[Any]:
    options = node.options if isinstance(node, Subcommand) else []
    return [each for each in options if not isinstance(each, Help | Shortcut | Completion)]


def _names(node: Any) -> tuple[str, ...]:
    """Best first. Given one string for a list of aliases, Alconna takes each character for one."""
    words = [alias for alias in node.aliases if len(alias) > 1]
    return by_preference(words if words and len(node.aliases) - len(words) > 2 else node.aliases)


def _every_name(node: Any) -> Iterator[str]:
    for inner in _nodes(node):
        yield from inner.aliases
        yield from _every_name(inner)


def _arguments(node: Any) -> str:
    shown = []
    for argument in node.args.argument:
        if not argument.hidden and not argument.name.startswith("_key_"):
            kind = str(argument.value)
            label = argument.notice or argument.name
            if several := re.fullmatch(r"\((.*)[*+]\)", kind):
                label, kind = f"{_in_order(several[1])}…", "any"
            label += "" if kind in ("str", "any", "any_str", "*") else f":{_in_order(kind)}"
            optional = argument.optional or argument.field.default is not inspect.Signature.empty
            optional |= str(argument.value).endswith("*)")
            shown.append(f"[{label}]" if optional else f"<{label}>")
    return " ".join(shown)


def _in_order(kind: str) -> str:
    """Alconna lists a union's types in another order after each restart, which spoils caching."""
    return "|".join(sorted(kind.split("|"))) if re.fullmatch(r"[\w|]+", kind) else kind


def _options(nodes: Sequence[Any], after: tuple[str, ...] = ()) -> Iterator[Option]:
    """Those that start with a dash. The others read as subcommands."""
    for node in nodes:
        names, before = _names(node), (*after, *node.requires)
        if names[0].startswith("-"):
            yield Option(names, _arguments(node), _about(node), before)
        yield from _options(_nodes(node), (*before, names[0]))


def _about(node: Any) -> str:
    return "" if node.help_text == node.dest else node.help_text


def _syntax(node: Any) -> str:
    name = " ".join([*node.requires, "|".join(_names(node)[:2])])
    inner = [f"[{_syntax(each)}]" for each in _nodes(node)]
    note = f"（{about}）" if (about := _about(node)) else ""
    return " ".join(filter(None, [name, _arguments(node), *inner])) + note


async def _try(
    parent: Command, rule: AlconnaRule, bot: Bot, event: Event, state: T_State
) -> DryRun:
    alconna = rule.command()
    if alconna is None or command_manager.is_disable(alconna):
        return DryRun(False)
    text = event.get_plaintext().strip()
    shortcut = alconna.namespace_config.builtin_option_name["shortcut"]
    words = re.split(f"[\\s'\"{re.escape(alconna.separators)}]", text)
    # Parsing `--shortcut` would define one, for good.
    if any(name in words or (name.startswith("--") and name in text) for name in shortcut):
        ours = text.startswith(parent.heads)
        return DryRun(False, Text("prompt.bad_option") if ours else "", self_answered=ours)
    result, output = _parse(alconna, _universal(bot, event))
    if result.matched:
        chosen = [child for child in parent.children if await _chosen(child, bot, event, result)]
        return DryRun(True, children=tuple(chosen), names=tuple(_used(alconna, result)))
    if not result.head_matched:
        return DryRun(False)
    if not output and parent.merges_quote and state.get(HAS_QUOTE):
        return DryRun(True, children=tuple(parent.children))
    if output:
        return DryRun(False, Text("prompt.bad_option"), self_answered=True)
    complaint = str(result.error_info or "") or Text("prompt.bad_arguments")
    return DryRun(False, complaint, self_answered=not rule.skip or rule.comp_config is not None)


def _universal(bot: Bot, event: Event) -> UniMessage:
    """`UniMessage.of` is new in 0.59, and what it replaced is deprecated. Both do just this."""
    builder = alter_get_builder(bot.type)
    return UniMessage(builder.generate(event.get_message()) if builder else [])


def _used(node: Any, result: Any) -> Iterator[str]:
    """Every name of each subcommand and option that the message used, even through a shortcut."""
    used = {**getattr(result, "options", {}), **getattr(result, "subcommands", {})}
    for inner in _nodes(node):
        if inner.dest in used:
            yield from inner.aliases
            yield from _used(inner, used[inner.dest])


def _parse(alconna: Alconna, message: UniMessage) -> tuple[Arparma, str | None]:
    """Unlike the rule, this sends no help; unlike `parse()`, it runs no behaviour."""
    with output_manager.capture(alconna.name) as captured:
        output_manager.set_action(lambda text: text, alconna.name)
        try:
            result = alconna._parse(message)
        except Exception as error:
            # Caught in here, or the output stays behind for the next real command.
            header = command_manager.require(alconna).header_result
            result = Arparma(alconna._hash, message, False, header, error_info=error)
            command_manager.require(alconna).reset()
        output = captured.get("output")
    command_manager.clear_result(alconna)
    return result, output


def _supplies_arguments(rule: AlconnaRule) -> bool:
    """Whether an extension may complete the command from the quote, which we can't try."""
    return any(
        getattr(type(extension), hook) is not getattr(Extension, hook)
        for extension in rule.executor.extensions
        for hook in ("message_provider", "receive_wrapper")
    )


def _closure(child: Command) -> dict[str, Any]:
    return dict(inspect.getclosurevars(_child_test(child.matcher)).nonlocals)


async def _chosen(child: Command, bot: Bot, event: Event, result: Arparma) -> bool:
    # The child's rule would consume a real result, and `additional` is the plugin's own code.
    if _closure(child).get("additional") is None:
        return await _child_test(child.matcher)(event, bot, {}, result)
    return _path(child) == "$main" or result.find(_path(child))
