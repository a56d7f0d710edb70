"""Finds, in a plugin's texts, the lines that are about each of its commands."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...util.text import HAN, one_line
from .code import modules_of
from .command import Command

# A line that names more commands than this only lists them.
MAX_NAMED = 4
# A function that spells out this many commands builds a help menu.
MIN_MENU = 5

# These only choose among a plugin's own texts.
CONTINUES = re.compile(
    r"\W*(?:示?例|如|比如|参数|选项|其中|注|说明|格式|用法|e\.?g)|--?[a-z]", re.I
)
# What a README says of the project, and not of a command.
_BANNER = re.compile(r"(?i)nonebot|✨|^\[x?\s?\]|^\[!\w+\]$")
# A line of or about `.env`, or one of Python, of a folder's tree or of a changelog.
_FOR_OWNERS = re.compile(
    r"[A-Z]+_[A-Z_]+ ?=|\.env\b|\bawait |^(?:from \S+ )?import |[├└]─|^v?\d+\.\d+\.\d+ "
    r"|^[a-z]+_[a-z_]+(?:: \S+)? ?="
)
# The row that names a table's columns.
_TABLE_HEAD = re.compile(r"^[^|\n]*\|.*\n(?=[ \t|:]*-[ \t:-]*\|[ \t|:-]*$)", re.M)
_HELP_FUNCTION = re.compile(r"(?i)help|usage")
_LIST_NUMBER = r"\d+[.、)]"
# `1.5` and `1.jpg` keep their number.
_MARKERS = re.compile(
    rf"^(?:#+ |[-*+>•] |{_LIST_NUMBER}(?![a-z\d])|[\s|])+|[\s|]+$|`|\\(?=[|<>\[\]*_])"
)
# A table's cells on who may use a command, and where. Code decides that.
_ACCESS_CELL = re.compile(
    r"(?<=\|) *(?:(?:[是否无]|所有(?:人|用户)?|任[意何]|全局|群[员聊主管]|私聊"
    r"|(?:群|超级)?管理员?|超管|主人|超级用户|权限|需要@|范围)[ /、，,*]*)+(?:\||$)"
)
# A line that only opens a list, such as `示例：`, `一、用法` or `--- 设置 ---`.
LABEL = re.compile(r"\W*\w{1,6} ?[:：]|[一二三四五六七八九十]、\w{1,6}|[-=]{3,} ?\w+ ?[-=]{3,}")
_LONE_PLACEHOLDER = re.compile(r"(?<=[\]>])[ \t]*\n[ \t]*(?=[\[<]\w+[\]>][ \t]*$)", re.M)
# A typed command opens a line, a quote or a cell, or has a placeholder after its word.
_BEFORE_TYPED = r"""^\W*(?:@\S+[ +]+)?|[/“「『【"']|\| *|[:：] ?| (?=\w+(?:\+\w| [<\[]))"""
_SHARED_ENDING = re.compile(r"\W*((?:\w\w/)+\w\w)[)）]?(\w+)")
_LINE_BREAK = "\0"

# Each function's name, with its strings.
Functions = Sequence[tuple[str, list[str]]]


class Finder:
    """Finds the commands that a line names."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self._commands = defaultdict(list)
        for command in commands:
            for word in dict.fromkeys(map(_plain, command.words)):
                self._commands[word].append(command)
        words = sorted(self._commands, key=len, reverse=True)
        either = "|".join(map(_whole, words)) or "(?!)"
        self._anywhere = re.compile(rf"(?:(?<!\w)|(?=[^\x00-\x7f]\w))({either})")
        self._as_typed = re.compile(rf"(?:{_BEFORE_TYPED})({either})")

    def named(self, line: str, *, as_typed: bool = True) -> list[Command]:
        """`as_typed` passes over a word that prose uses in its ordinary sense."""
        pattern = self._as_typed if as_typed else self._anywhere
        words = (word for each in _readings(_plain(line)) for word in pattern.findall(each))
        return list(dict.fromkeys(command for word in words for command in self._commands[word]))

    def starting(self, line: str) -> list[Command]:
        """The commands that the line starts with, as a word of its own."""
        return self._commands.get(_plain(line).partition(" ")[0].lstrip("/"), [])

    def only_lists(self, line: str) -> bool:
        """Whether it has next to nothing but command words."""
        return len(re.sub(r"[\s/|、，,.:：]", "", self._anywhere.sub("", _plain(line)))) < 2


def _plain(text: str) -> str:
    return text.casefold().replace("`", "'")


def _readings(line: str) -> list[str]:
    """The line, and what `开启/关闭提醒` at its start is short for."""
    found = _SHARED_ENDING.match(line)
    return [line, *(first + found[2] for first in found[1].split("/"))] if found else [line]


def _whole(word: str) -> str:
    """A short or Latin word is a command only where it stands alone."""
    ending = r"(?![^\W\d])" if len(word) < 2 else r"(?![a-z])" if word[-1].isascii() else ""
    return re.escape(word) + ending


def explained_lines(text: str, finder: Finder) -> Iterator[tuple[str, list[Command]]]:
    """Each line with the commands that it is about: those that it names, or stands under."""
    under: list[Command] = []
    depth = 0
    # An argument that goes on a line of its own stays with its command.
    text = _LONE_PLACEHOLDER.sub(_LINE_BREAK, _TABLE_HEAD.sub("", text))
    for written in filter(re.compile(r"\w").search, text.splitlines()):
        is_heading = re.match(r"#+ ", written) is not None
        indent = -1 if is_heading else len(written) - len(written.lstrip())
        named = finder.named(re.sub(rf"^(?:#+ |\s*{_LIST_NUMBER} ?)", "", written))
        line = _MARKERS.sub("", _ACCESS_CELL.sub("", written))
        line = one_line(re.sub(r"\s+\|[\s|]+", " | ", line)).replace(_LINE_BREAK, "\n")
        if is_heading or not under or (indent <= depth and not CONTINUES.match(line)):
            under, depth = named if len(named) <= MAX_NAMED else [], indent
        is_title = LABEL.fullmatch(line) or (is_heading and not named)
        says_nothing = is_title or finder.only_lists(line) or _BANNER.search(line)
        if len(named) <= MAX_NAMED and not says_nothing and not _FOR_OWNERS.search(line):
            yield line, named or under


def menu_lines(functions: Functions, finder: Finder) -> Iterator[tuple[Command, str]]:
    """From calls such as `add_to_menu("kick @user", "Removes a member")`."""
    for _, literals in functions:
        entries: dict[Command, str] = {}
        for usage, about in pairwise(literals):
            # In a list of lines, the next string is another command's.
            is_about = HAN.search(about) and not finder.starting(about)
            for command in finder.starting(usage) if is_about else ():
                entries.setdefault(command, one_line(f"{usage}：{about}"))
        yield from entries.items() if len(entries) >= MIN_MENU else ()


def help_texts(module: str, commands: Sequence[Command], functions: Functions) -> Iterator[str]:
    """Texts of several lines in the plugin's modules and handlers, such as its help command's."""
    values = [value for each in modules_of(module) for value in list(vars(each).values())]
    values += [text for command in commands for text in command.code.strings]
    # Some build their help a line at a time.
    values += [
        "\n".join(filter(HAN.search, literals))
        for name, literals in functions
        if _HELP_FUNCTION.search(name) and len(literals) >= MIN_MENU
    ]
    texts = (value for value in values if type(value) is str and "\n" in value.strip())
    return map(inspect.cleandoc, dict.fromkeys(filter(HAN.search, texts)))
