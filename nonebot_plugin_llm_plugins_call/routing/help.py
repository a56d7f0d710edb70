"""A plugin's help, written by code from the person's menu, so that every command is true."""

import re

from ..tools import Caller, CommandInfo, Menu, MenuItem
from ..util.text import HAN, WILDCARD, cut

MAX_COMMANDS, MAX_OTHERS = 8, 30
MAX_LISTED = 4

_ARGUMENT = re.compile(r"([<\[])([^\s<>\[\]]+)([>\]])")
_OPTION = re.compile(r" ?\[(?:[^\s\[\]]*\|)?-(?:[^\[\]]|\[[^\[\]]*\])*\]")
_COMMAND_WORD = re.compile(r"(?:^[/.#!！]?|(?<=[\s，；、：“「])[/.#!！])(?P<word>\w+)(?![\w.])")


def manual(caller: Caller, menu: Menu, name: str) -> str:
    hit = menu.hit(name, caller.request.text)
    item = hit.item
    # A plugin with no command word has nothing else to show.
    unfit = item.description.gathered if item.commands else ()
    sections = [s for s in hit.best_sections() if s.command or s.key not in unfit][:MAX_COMMANDS]
    # A plugin with few commands often has several ways to write each.
    share = MAX_COMMANDS // max(1, len(sections))
    usages = (usages_of(caller, item, s.command) if s.command else [s.key] for s in sections)
    lines = [line for each in usages for line in each[:share]]
    text = cut("\n".join(dict.fromkeys(filter(None, [item.summary, *lines]))), 800)
    keys = {section.key for section in sections}
    rest = [command.main_form for command in item.commands if command.key not in keys]
    if rest:
        commands = " ".join(rest[:MAX_OTHERS]) + (f" {WILDCARD}" if rest[MAX_OTHERS:] else "")
        return f"{text}\n{caller.text('chat.other_commands', commands=commands)}"
    return text


def usages_of(caller: Caller, item: MenuItem, command: CommandInfo) -> list[str]:
    """At least one line, the best first. They are the plugin's own where those start with it."""
    own = (note for note in command.notes if not _lists_commands(note, item))
    notes = ((_respelled(note, item), note in item.description.gathered) for note in own)
    fit = [note for note, gathered in notes if not gathered or note.startswith(command.forms)]
    note = max(fit, key=lambda note: bool(_ARGUMENT.search(note)), default=command.doc)
    typed = " ".join([command.main_form, *(_for_people(caller, s) for s in command.syntax)]).strip()
    best = note if note.startswith(command.forms) else f"{typed}：{note}".strip("：")
    others = (each for each in fit if each.startswith(command.forms) and each not in best)
    return [
        cut(caller.text("chat.with_mention", command=line) if command.to_me else line, 120)
        for line in (best, *others)
    ]


def _lists_commands(note: str, item: MenuItem) -> bool:
    """Such a line would be said again beside each of them."""
    return sum(any(word in note for word in each.words) for each in item.commands) > MAX_LISTED


def _for_people(caller: Caller, syntax: str) -> str:
    """Without a parser's options, types and variable names."""

    def argument(found: re.Match[str]) -> str:
        name = found[2].partition(":")[0]
        kinds = {
            "image": "Image|img",
            "person": r"\bAt\b",
            "number": r"\b(?:int|float)\b",
            "text": "Text",
        }
        words = [
            caller.text(f"chat.kind_{k}")
            for k, pattern in kinds.items()
            if re.search(pattern, found[2])
        ]
        plain = name if HAN.search(name) else "/".join(words) or caller.text("chat.kind_text")
        return f"{found[1]}{plain}{found[3]}"

    return _ARGUMENT.sub(argument, _OPTION.sub("", syntax)).strip()


def _respelled(block: str, item: MenuItem) -> str:
    """Usage texts often give a prefix other than this bot's, or none."""
    return _COMMAND_WORD.sub(lambda m: item.words.get(m["word"].casefold(), m[0]), block)
