"""A manual for each command, gathered from whatever its plugin says of it anywhere."""

import inspect
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from ...tools.tool import CHOICES
from ...util.secrets import env_secrets, without_keys, without_secrets
from ...util.text import HAN, cut, one_line, terms, tokens, within
from .argument_code import argument_code
from .choices import choices_of
from .code import literals_of
from .command import Command
from .command_lines import CONTINUES, LABEL, Finder, explained_lines, help_texts, menu_lines
from .published import readme
from .usage import blocks

# In estimated tokens: what a command's notes may cost beyond its metadata, and one line of them.
MAX_NOTES, MAX_LINE = 120, 90
# The same for the lines on a command's options, and for those about no one command.
MAX_OPTIONS, MAX_GENERAL = 360, 1000
# In characters: a line this short may be a whole command.
MAX_EXAMPLE = 8
# In characters: a shorter message teaches nothing.
MIN_TEACHING = 8
MAX_KEYWORDS = 600
# A string in the code of more commands than this tells nothing of any one of them.
MAX_SHARING = 4

# These only choose among a plugin's own texts.
_TEACHES = re.compile(
    r"用法|格式|参数|示例|例如|例[:：]|如[:：]|请\w{0,6}(?:输入|提供|指定)|请\w{0,2}(?:使用|填|附)"
    r"|范围|之间|单位|必须|只能|仅支持|可选",
    re.IGNORECASE,
)
_OPTION = re.compile(r"(?<![^\s\[])--?[^\W\d]\w*")
_SUCCESS = re.compile(r"\w{2,12}(?:成功|完成|完毕)\W?")
_UNIT = re.compile(
    r"^(?!.*(?:wait|delay|interval|timeout))"
    r"\W*(?:param )?\w+.*[:：].*(?:单位|[(（](?:秒|分钟|小时|天|m?s)[)）]|秒数|分钟数)"
)
_secrets = cache(env_secrets)


@dataclass
class Manual:
    notes: dict[Command, list[str]] = field(default_factory=lambda: defaultdict(list))
    # The lines that are about no one command.
    general: list[str] = field(default_factory=list)
    # Words to find a command by, and the plugin. They are never sent.
    keywords: dict[Command | None, str] = field(default_factory=dict)
    # The lines that come from the README or the code. They weren't written for a chat.
    gathered: set[str] = field(default_factory=set)
    # For a command with no notes, one of its replies, which tells what it does.
    replies: dict[Command, str] = field(default_factory=dict)
    # The lines of a command's code that read its arguments.
    code: dict[Command, list[str]] = field(default_factory=dict)

    @property
    def lines(self) -> set[str]:
        return set(self.general).union(*self.notes.values())


def manual_of(module: str, usage: str, commands: Sequence[Command], *, from_source: bool) -> Manual:
    """`from_source` allows text that isn't metadata: the README, and strings in the code."""
    manual, finder = Manual(), Finder(commands)
    owners: list[Command] = []
    for line in dict.fromkeys(blocks(usage)):
        named = finder.named(line) or finder.named(line, as_typed=False)
        owners = named or (owners if CONTINUES.match(line) else [])
        for lines in [manual.notes[command] for command in owners] or [manual.general]:
            lines += [] if LABEL.fullmatch(line) and not named else [line]
    users = Counter(text for command in commands for text in dict.fromkeys(command.code.strings))
    for command in commands:
        own = (text for text in command.code.strings if users[text] <= MAX_SHARING)
        manual.keywords[command] = _keywords(own)
    shared = _keywords(text for text, count in users.items() if count > MAX_SHARING)
    manual.keywords[None] = f"{readme(module)[: 3 * MAX_KEYWORDS]} {shared}"
    if from_source:
        from_metadata = manual.lines
        _add_from_source(manual, finder, module, commands, users)
        manual.gathered = manual.lines - from_metadata
    return manual


def _keywords(strings: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(HAN.search, strings)))[:MAX_KEYWORDS]


def _add_from_source(
    manual: Manual, finder: Finder, module: str, commands: Sequence[Command], users: Counter[str]
) -> None:
    """`users` counts the commands whose code has each string."""
    found: dict[Command, list[str]] = defaultdict(list)
    loose = []
    functions = list(literals_of(module))
    for command, line in menu_lines(functions, finder):
        found[command].append(line)
    for text in (*help_texts(module, commands, functions), readme(module)):
        for line, owners in explained_lines(text, finder):
            for lines in [found[command] for command in owners] or [loose]:
                lines.append(line)
    # What only its own code can match has no word to find its lines by.
    if any(c.matcher.block and not c.words for c in commands) or not any(c.words for c in commands):
        short = [_cleaned(line) for line in loose if re.fullmatch(r"(?s)\w{2,3}|.{4,59}", line)]
        budget = MAX_GENERAL // 4 if any(c.words for c in commands) else MAX_GENERAL
        manual.general += _new_lines(short, manual.general, budget, _examples_first)
    elif any(command.info.pattern for command in commands):
        # A pattern's examples need not start with its word.
        examples = [_cleaned(line) for line in loose if re.match(r"[/#]\w", line)]
        budget = MAX_GENERAL if any(c.info.holds_many for c in commands) else MAX_NOTES
        manual.general += _new_lines(examples, manual.general, budget)
    apart = [line for line in loose if _OPTION.match(line)]
    parsed = set(_OPTION.findall(" ".join(line for c in commands for line in c.info.syntax)))
    for command in commands:
        own = (text for text in command.code.strings if users[text] <= MAX_SHARING)
        errors = [line for text in own for line in _teaching_lines(text, command, finder)]
        lines = map(_cleaned, [*found[command], *_docstrings(command), *errors])
        known = [command.info.key, command.info.doc, *manual.notes[command]]
        order = partial(_templates_first, command)
        manual.notes[command] += _new_lines(lines, known, MAX_NOTES, order)
        if command.info.holds_many:
            # Each is ranked on its own, since no request needs them all.
            rest = (_cleaned(line) for line in found[command] if finder.named(line))
            manual.general += _new_lines(rest, manual.notes[command], MAX_GENERAL)
        manual.notes[command] += _untold_options(
            command, manual.notes[command], found[command], apart, parsed
        )
        manual.notes[command] += _untold_choices(command, manual.notes[command])
        manual.code[command] = argument_code(command, _cleaned) if command.info.key else []
        if not (manual.notes[command] or command.info.doc):
            replies = (t for t in command.code.strings if users[t] == 1 and _SUCCESS.fullmatch(t))
            manual.replies[command] = _cleaned(next(replies, ""))


def _teaching_lines(text: str, command: Command, finder: Finder) -> list[str]:
    """Of a message in the command's code, if that is about its arguments."""
    whole = one_line(text)
    if (
        len(whole) < MIN_TEACHING
        or not _TEACHES.search(whole)
        or {*finder.named(whole)} - {command}
    ):
        return []
    lines = [whole] if tokens(whole) <= MAX_LINE else map(one_line, text.splitlines())
    return [line for line in lines if not LABEL.fullmatch(line)]


def _untold_options(
    command: Command,
    notes: Sequence[str],
    own: Sequence[str],
    apart: Sequence[str],
    parsed: set[str],
) -> list[str]:
    """Unaware of an option, the model drops a part of the request, or says that it can't be done.

    A list of them may stand `apart`. It is the command's if its syntax or lines use one of them.
    `parsed` are those that the syntax of any of the plugin's commands has.
    """
    syntax = " ".join(command.info.syntax)
    used = set(_OPTION.findall(" ".join([syntax, *own])))
    lines = [*own, *(apart if used.intersection(_OPTION.findall(" ".join(apart))) else ())]
    told = " ".join([syntax, command.info.doc, *notes])
    # An example shows only one of the values that such an option takes.
    vague = {name for option in command.info.options if option.is_vague for name in option.names}
    explained = {found[0]: _cleaned(line) for line in lines if (found := _OPTION.match(line))}
    wanted = (
        line
        for option, line in explained.items()
        if (line not in told if option in vague else option not in told and option not in parsed)
    )
    return within(MAX_OPTIONS, wanted)


def _untold_choices(command: Command, notes: Sequence[str]) -> list[str]:
    info, choices = command.info, choices_of(command)
    told = " ".join([info.doc, info.pattern, *info.syntax, *notes])
    return [] if all(word in told for word in choices) else [CHOICES + "|".join(choices)]


def _cleaned(line: str) -> str:
    """Code can hold a secret, and a help text can be filled in from the settings."""
    return without_keys(without_secrets(re.sub(r"https?://\S+", "", line), _secrets()))


def _syntax_first(line: str) -> bool:
    return not re.search(r"[<\[{【@+\d]", line)


def _templates_first(command: Command, line: str) -> bool:
    """A template may have no brackets: only the command's word, and a few more."""
    word, *rest = line.lstrip("/").split() or [""]
    is_template = word in command.words and rest and all(map(str.isalnum, rest))
    return not is_template and _syntax_first(line)


def _examples_first(line: str) -> tuple[bool, bool]:
    """With no word to go by, a line that isn't a sentence is the likelier to be a command."""
    return bool(re.search("[。：:]$|，", line)), len(line) > MAX_EXAMPLE and _syntax_first(line)


def _new_lines(
    lines: Iterable[str],
    known: Sequence[str],
    budget: int,
    order: Callable[[str], Any] = _syntax_first,
) -> list[str]:
    """Those that add something, while there is room."""
    seen, kept = set(terms(" ".join(known))), []
    candidates = [line for line in dict.fromkeys(lines) if tokens(line) <= MAX_LINE]
    for line in sorted(candidates, key=order):
        words = set(terms(line))
        if len(words - seen) > 0.3 * len(words) and tokens(line) <= budget:
            kept.append(line)
            seen |= words
            budget -= tokens(line)
    return [line for line in candidates if line in kept]


def _docstrings(command: Command) -> list[str]:
    calls = (handler.call for handler in command.matcher.handlers)
    docs = (inspect.getdoc(call) for call in calls if inspect.isfunction(call))
    summaries = [re.split(r"(?:^|\n)\s*(?::param|Args:)", doc)[0] for doc in docs if doc]
    # The unit of a number is often told only by the helper that gets it.
    lines = (line for doc in command.code.docstrings for line in doc.splitlines())
    units = [line.strip().removeprefix(":param") for line in lines if _UNIT.search(line)]
    return [cut(one_line(text), 100) for text in (*summaries, *units[:2]) if text]
