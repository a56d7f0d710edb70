"""A plugin's help, written by code from the person's menu, so that every command is true."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ..tools import Caller, CommandInfo, Menu, MenuItem
from ..tools.item import Section
from ..util.text import HAN, WILDCARD, cut, within

MAX_COMMANDS, MAX_OPTIONS, MAX_PROSE, MAX_OTHERS = 8, 6, 8, 30
# A line in characters, and all of them in estimated tokens.
MAX_LINE, MAX_TOKENS = 120, 700
MAX_LISTED = 4

_ARGUMENT = re.compile(r"([<\[])([^\s<>\[\]]+)([>\]])")
_OPTION = re.compile(r" ?\[(?:[^\s\[\]]*\|)?-(?:[^\[\]]|\[[^\[\]]*\])*\]")
_COMMAND_WORD = re.compile(
    r"(?:(?<![^“「])[/.#!！]?|(?<=[\s，；、：])[/.#!！])(?P<word>\w+)(?![\w.])"
)
_MENTION = re.compile(r"(?i)@ ?(?:我|机器人|bot)")


def manual(caller: Caller, menu: Menu, name: str) -> str:
    hit = menu.hit(name, caller.request.text)
    item, sections = hit.item, hit.best_sections()
    commands = [s for s in sections if s.command and not _is_cryptic(s.command)]
    # A plugin with no command word has nothing else to show.
    unfit = item.description.gathered if item.commands else ()
    prose = [s for s in sections if not s.command and s.key not in unfit]
    notes = {s: _fit_notes(item, s.command) for s in commands[:MAX_COMMANDS] if s.command}
    chosen = [*notes, *prose[:MAX_PROSE]]
    # A plugin with few commands often has several ways to write each.
    share = max(1, MAX_COMMANDS // max(1, len(commands)))

    def written(section: Section) -> str:
        if not section.command:
            return _plain(section.key)
        best, *others = _usages(caller, item, section.command, notes[section])[:share]
        return "\n".join([best, *_options(caller, item, section.command), *others])

    shown = dict(zip(chosen, within(MAX_TOKENS, map(written, chosen)), strict=False))
    lines = (line for s in _in_order(shown, item, notes) for line in shown[s].splitlines())
    text = "\n".join(dict.fromkeys(filter(None, [item.summary, *lines])))
    keys = {section.key for section in shown}
    rest = [c.main_form for c in item.commands if c.key not in keys and not _is_cryptic(c)]
    if rest:
        others = " ".join(rest[:MAX_OTHERS]) + (f" {WILDCARD}" if rest[MAX_OTHERS:] else "")
        return f"{text}\n{caller.text('chat.other_commands', commands=others)}"
    return text


def _in_order(
    sections: Iterable[Section], item: MenuItem, notes: Mapping[Section, list[str]]
) -> list[Section]:
    """Nearness chooses the lines, but prose makes sense only in its author's order."""
    # What has no place of its own goes where the `None` is.
    written = dict.fromkeys([*item.description.order, None, *item.description.notes])
    places = {line: place for place, line in enumerate(written)}

    def place(section: Section) -> int:
        source = _best_note(section.command, notes[section]) if section.command else section.key
        return places.get(source, places[None])

    return sorted(sections, key=place)


def _is_cryptic(command: CommandInfo) -> bool:
    """One character amid free text is a move in a game, and tells nobody how to play."""
    return (
        bool(re.fullmatch(f"{WILDCARD}.{WILDCARD}", command.main_form)) and not command.is_explained
    )


def usages_of(caller: Caller, item: MenuItem, command: CommandInfo) -> list[str]:
    return _usages(caller, item, command, _fit_notes(item, command))


def _usages(
    caller: Caller, item: MenuItem, command: CommandInfo, notes: Sequence[str]
) -> list[str]:
    """At least one line, the best first. They are the plugin's own where those spell it right."""
    note = _respelled(_best_note(command, notes), item)
    typed = " ".join([command.main_form, *(_for_people(caller, s) for s in command.syntax)]).strip()
    # Further on, the line's cut might take the command away.
    start = note[: MAX_LINE // 2]
    is_quoted = any(re.search(f"[“「]{re.escape(form)}[”」 ]", start) for form in command.forms)
    best = note if note.startswith(command.forms) or is_quoted else f"{typed}：{note}".strip("：")
    respelled = (_respelled(each, item) for each in notes)
    others = (each for each in respelled if each.startswith(command.forms) and each not in best)
    return [cut(_with_mention(caller, command, line), MAX_LINE) for line in (best, *others)]


def _options(caller: Caller, item: MenuItem, command: CommandInfo) -> list[str]:
    """Those that only its parser explains, for a person who asks about this very command."""
    if not any(len(word) > 1 and word in caller.request.text for word in command.words):
        return []
    told = " ".join([*item.description.order, *command.notes])
    untold = [each for each in command.options if each.about and each.names[0] not in told]
    return [
        cut(f"  {_for_people(caller, each.typed)}：{each.about}", MAX_LINE)
        for each in untold[:MAX_OPTIONS]
    ]


def _with_mention(caller: Caller, command: CommandInfo, line: str) -> str:
    is_needed = command.to_me and not _MENTION.match(line)
    return caller.text("chat.with_mention", command=line) if is_needed else line


def _best_note(command: CommandInfo, notes: Sequence[str]) -> str:
    """One that shows its arguments, or else one that uses its word as more than a word of prose."""
    words = "|".join(map(re.escape, command.words))

    def worth(note: str) -> tuple[bool, bool]:
        return bool(_ARGUMENT.search(note)), bool(re.search(rf"(?<!\w)(?:{words})", note))

    return max(notes, key=worth, default=command.doc)


def _fit_notes(item: MenuItem, command: CommandInfo) -> list[str]:
    """Of what wasn't written for members, only lines that start with the command."""
    return [
        note
        for note in command.notes
        if not _lists_commands(note, item)
        and (
            note not in item.description.gathered
            or _respelled(note, item).startswith(command.forms)
        )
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
    return _COMMAND_WORD.sub(lambda m: item.words.get(m["word"].casefold(), m[0]), _plain(block))


def _plain(line: str) -> str:
    """Chats show Markdown raw."""
    return re.sub(r"^[-*•] +|`", "", line)
