"""The index: one line a tool, so that none is out of the model's reach.

It is the same for every request, so providers bill it at their price for cached text.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from ..util.text import WILDCARD, bare, cut, first_clauses, tokens, within
from .item import MenuItem
from .tool import CommandInfo

# In estimated tokens: for each tool on average, for all of them, and for one command.
TOKENS_A_TOOL, MAX_TOKENS, MAX_BRIEF = 40, 6500, 22
# The same for all that a person has beyond what anyone may use.
MAX_RESTRICTED = 900
# In characters: what a line says that the tool is for.
MAX_ABOUT = 26
# Past this many commands, the first few say nothing of the rest.
MAX_COMMANDS = 60
# A line counts the commands that it leaves out, if they are more than this.
MAX_UNMENTIONED = 4
# For a tool that has no command words.
MAX_EXAMPLES = 8

_PLACEHOLDER = re.compile(r" *[+<\[{【]")
# A unit, a pointer to another command, or an argument on a line of its own: a short line hides it.
_NEEDS_CARE = re.compile(r"单位|[(（](?:秒|分钟|小时|天|m?s)[)）]|同上|\n")
# A parser's names that say nothing of how to write an argument, or of how to part two.
_NAMELESS = rf"(?:str|any|args?|params?){WILDCARD}?"
_UNTOLD = re.compile(rf"<{_NAMELESS}>|\[{_NAMELESS}\] \[\W*{_NAMELESS}\]")
# Words with a person or a number among them, and no punctuation of prose.
_EXAMPLE = re.compile(r"(?=.*(?:@\w|\d))[\w@/]+(?: [\w@/]+)+")
_ONLY_A_PERSON = re.compile(r"\S+ @\w+(?:：.*)?\Z")
_PART = re.compile(r"\b(?:Image|At)\b|\[-")
_ANY_ARGUMENT = re.compile(r" +[^\s|/:：或v-]")


@dataclass(frozen=True)
class IndexLine:
    text: str
    # The keys of the sections whose commands it shows how to write.
    shows: frozenset[str] = frozenset()
    # Those, and the keys of the commands that it names and that have no arguments.
    covers: frozenset[str] = frozenset()


# Each round asks again, and so does each role's menu.
@lru_cache(maxsize=4096)
def _brief(command: CommandInfo) -> str:
    """A short line that shows how its arguments are written, if there is one."""
    if command.holds_many:
        return ""
    forms = "|".join(map(_with_places, command.shown_forms))
    if command.notes and _UNTOLD.search(" ".join(command.syntax)):
        lines = [] if _PART.search(" ".join(command.syntax)) else _templates(command)
    elif command.syntax:
        # A picture or a person needs no name beside its type.
        syntax = re.sub(r"\w+:(?=Image|At\b)", "", " ".join(command.syntax))
        lines = [" ".join([forms, syntax, *command.choices])]
    elif not command.is_explained:
        # A form doesn't show the optional parts of a pattern.
        pattern = f" regex:{command.pattern}" if "?" in command.pattern else ""
        lines = [forms + pattern]
    elif command.words and not any(map(_NEEDS_CARE.search, command.notes)):
        lines = _usage_lines(command) or [f"{forms} {each}" for each in command.choices]
    elif command.words:
        # A command that takes only a person has no use for a unit.
        lines = [line for line in _usage_lines(command)[:1] if _ONLY_A_PERSON.match(line)]
    else:
        lines = []
    # A usage line may name only one of two opposites.
    words = [bare(form) for form in command.shown_forms]
    lines = [line for line in lines[:1] if len(words) < 2 or all(w in line for w in words)]
    return next((line for line in lines if tokens(line) <= MAX_BRIEF), "")


def _with_places(form: str) -> str:
    """`a…b…` would read as a list of any length, so its places get numbers."""
    if form.count(WILDCARD) < 2:
        return form
    numbers = count(1)
    return re.sub(WILDCARD, lambda _: f"<{next(numbers)}>", form)


def _templates(command: CommandInfo) -> list[str]:
    """Its notes in which a placeholder follows its word."""
    word = "|".join(map(re.escape, command.words))
    return [note for note in command.notes if re.search(f"(?:{word}){_PLACEHOLDER.pattern}", note)]


def _usage_lines(command: CommandInfo) -> list[str]:
    word = f"(?:{'|'.join(map(re.escape, command.words))})"
    # A line with no placeholder is taken for an example only where there is little else to know.
    is_simple = sum(map(tokens, command.notes)) <= 2 * MAX_BRIEF
    after = _PLACEHOLDER.pattern + (f"|{_ANY_ARGUMENT.pattern}" if is_simple else "")
    whole = [note for note in command.notes if re.match(rf"\W?{word}(?:{after})", note)]
    if whole and tokens(whole[0]) <= MAX_BRIEF:
        return whole
    # Out of longer lines, only one plain argument is simple enough to stand alone.
    notes = "\n".join(command.notes)
    if command.pattern or re.search(rf"{word} \S+ [<\[(\d-]|[>\]]\w\[", notes):
        return []
    found = re.findall(rf"{word} ([<\[]\w+[>\]])", notes)
    found += re.findall(rf"(?m)(?:^|如\W*){word} ([^\W\d]{{2,3}})$", notes)
    return [f"{command.main_form} {argument}" for argument in found]


def _name(command: CommandInfo) -> str:
    """After it, `…` stands for an argument that it needs, and `[-…]` for its options."""
    if command.shortcuts and tokens(command.shortcuts) <= 2 * MAX_BRIEF:
        return command.shortcuts
    if command.holds_many:
        return "|".join([*within(2 * MAX_BRIEF, command.forms), WILDCARD])
    # Unaware of them, the model would drop what the person asked for beyond the bare command.
    options = f" [-{WILDCARD}]" * any("[-" in syntax for syntax in command.syntax)
    return "|".join(_with_places(cut(form, 16)) for form in command.shown_forms) + (
        WILDCARD if command.needs_argument else options
    )


def _examples(item: MenuItem) -> list[CommandInfo]:
    """They stand for the commands of a plugin that reads whole sentences with its own code."""
    notes = [] if item.schema else filter(_EXAMPLE.fullmatch, item.description.notes)
    return [CommandInfo((note,)) for note in notes if tokens(note) <= MAX_BRIEF][:MAX_EXAMPLES]


def _line(item: MenuItem, about: str, commands: Sequence[CommandInfo], listed: int) -> IndexLine:
    shown = {command.key: _brief(command) for command in commands[:listed]}
    forms = [shown[command.key] or _name(command) for command in commands[:listed]]
    # A tool with no command word has only its notes to go by.
    notes = () if item.commands else item.description.notes[:1]
    if sum(map(tokens, notes)) <= MAX_BRIEF and item.tokens <= 4 * MAX_BRIEF:
        forms, shown = [*forms, *notes], shown | {note: note for note in notes}
    rest = [f"+{len(commands) - listed}"] if len(commands) - listed > MAX_UNMENTIONED else []
    head = f"{item.name} {about}".strip()
    text = "：".join(filter(None, [head, ";".join([*dict.fromkeys(forms), *rest])]))
    shows = frozenset(key for key, brief in shown.items() if brief)
    plain = (c.key for c in commands[:listed] if not (c.takes_arguments or c.syntax or c.pattern))
    return IndexLine(text, shows, shows.union(plain))


def _grown(
    lines: dict[str, IndexLine],
    tools: Mapping[MenuItem, tuple[str, Sequence[CommandInfo]]],
    budget: int,
) -> dict[str, IndexLine]:
    """Each tool gets a title, then a command, then another, and so on while the budget lasts.

    A round of commands is given to all or to none, so that no tool gains by its name.
    """
    budget -= sum(tokens(line.text) for line in lines.values())
    for listed in range(MAX_COMMANDS + 1):
        before = lines.copy()
        for item, (about, commands) in tools.items():
            if (listed <= len(commands) <= MAX_COMMANDS) if listed else item.name in lines:
                line = _line(item, about, commands, listed)
                budget -= tokens(line.text) - tokens(lines.get(item.name, IndexLine("")).text)
                if budget < 0:
                    return before if listed else lines
                lines[item.name] = line
    return lines


def index_of(items: Iterable[MenuItem]) -> dict[str, IndexLine]:
    items = [item for item in items if not item.description.always]
    budget = min(MAX_TOKENS, TOKENS_A_TOOL * max(len(items), 30))
    roomy = budget < MAX_TOKENS
    tools = {
        item: (
            first_clauses(item.summary, MAX_ABOUT) if roomy else item.description.title,
            item.commands or _examples(item),
        )
        for item in items
    }
    return _grown({item.name: IndexLine(item.name) for item in items}, tools, budget)


def restricted_index_of(
    items: Iterable[MenuItem], public: Mapping[str, MenuItem]
) -> dict[str, IndexLine]:
    """Of the tools and commands that aren't among the public ones."""
    names, tools = {}, {}
    for item in items:
        if known := public.get(item.name):
            tools[item] = "", [c for c in item.commands if c.key not in known.sections]
        elif not item.description.always:
            names[item.name] = IndexLine(item.name)
            tools[item] = first_clauses(item.summary, MAX_ABOUT), item.commands or _examples(item)
    return _grown(names, tools, MAX_RESTRICTED)
