"""The lines of a command's code that read its arguments.

They tell what a usage text often leaves out: separators, order, units and allowed values.
"""

import ast
import copy
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from types import FunctionType
from typing import Any

from ...tools import CommandInfo
from ...util.text import HAN, cut, within
from .code import package_of
from .command import Command
from .source_files import definition_of, table_of

# In estimated tokens, and in characters.
MAX_CODE, MAX_LINE = 240, 130
# How many calls deep the arguments are followed.
MAX_DEPTH = 2

# How NoneBot hands a message to a handler: as a parameter, or through the event or the state.
_GIVEN = re.compile(r"\b(?:CommandArg|Arg\w*|Regex\w+|EventMessage|EventPlainText)(?=\()")
_OF_THE_EVENT = ("get_plaintext", "get_message", "message", "raw_message")
_LOOKED_UP = re.compile(r" in (?:\w+\.(?=\w+\b(?!\()))?(\w+)|(\w+)(?:\[|\.get\()")
_OF_THE_STATE = ("_matched", "_matched_groups", "_matched_dict")
_BLOCKS = ("body", "orelse", "cases")
_LOGGING = ("logger.", "logging.", "print(")

# In the lines that we give: one that tests the text, a word in it, a table, and a reading of parts.
_TEST = re.compile(r"^ *(?:if|elif|case) |\.split\('|\bre\.\w+\(")
_WORD = re.compile(r"(?:\w\[|\.get\()'[^']*'|'([^']*)'")
_TABLE = re.compile(r"(?m)^ *\w+ = \{([^'\n]*?)[}…]$")
_PARTS = re.compile(r"split\(|\bint\(|\bfloat\(|@got")
# Most code looks for these, and a request seldom needs them.
_ROUTINE = re.compile("at|text|image|all|help|帮助")
# What follows a command's word in a line that shows how to write it.
_ARGUMENT = r"(?: *[+<\[{【(（]| +[\w@-])"

type Branching = ast.If | ast.For | ast.While | ast.Match


def argument_code(command: Command, masked: Callable[[str], str]) -> list[str]:
    """Empty if a parser tells its syntax, or if it reads no arguments."""
    calls = () if command.info.syntax else (each.call for each in command.matcher.handlers)
    functions = (inspect.unwrap(getattr(call, "__func__", call)) for call in calls)
    handlers = filter(inspect.isfunction, functions)
    lines = (line for handler in handlers for line in _handler_lines(handler))
    try:
        # Masked first, for half a secret would not be recognised.
        return within(MAX_CODE, (cut(masked(line), MAX_LINE) for line in lines))
    except RecursionError:
        # Hundreds of `elif` or `+` nest that deep.
        return []


def without_blocks(code: Sequence[str], is_withheld: Callable[[str], bool]) -> tuple[str, ...]:
    """Less the withheld lines, and those that are indented under them."""
    kept, limit = [], inf
    for line in code:
        if (indent := len(line) - len(line.lstrip())) <= limit:
            limit = indent if is_withheld(line) else inf
            kept += [line] if limit == inf else []
    return tuple(kept)


def tells_more(code: Sequence[str], info: CommandInfo) -> bool:
    """Whether the code looks for a word, or takes the text apart, and the manual doesn't say so."""
    told, text = " ".join([info.key, info.pattern, info.doc, *info.notes]), "\n".join(code)
    tests = " ".join(filter(_TEST.search, code))
    words = [*_WORD.findall(tests), *", ".join(_TABLE.findall(text)).split(", ")]
    if any(word.strip() not in told for word in words if not _ROUTINE.fullmatch(word)):
        return True
    has_template = any(re.search(re.escape(word) + _ARGUMENT, told) for word in info.words)
    return not (has_template or info.pattern) and _PARTS.search(text) is not None


def _handler_lines(handler: FunctionType) -> list[str]:
    if (definition := definition_of(handler)) is None:
        return []
    decorators = (ast.unparse(each).partition(".got(")[2] for each in definition.decorator_list)
    questions = [f"@got({each}" for each in decorators if each]
    given = dict(_given(definition.args))
    reader = _Reader(handler, set(given))
    lines = reader.read(definition.body)
    inputs = ["; ".join(f"{name} = {how}()" for name, how in given.items())]
    return [*questions, *(inputs if given and lines else ()), *lines, *reader.helpers]


def _given(parameters: ast.arguments) -> Iterator[tuple[str, str]]:
    """The parameters that get the message, and how."""
    defaults = [None] * (len(parameters.args) - len(parameters.defaults)) + parameters.defaults
    for parameter, default in zip(parameters.args, defaults, strict=False):
        if found := _GIVEN.search(ast.unparse(default or parameter)):
            yield parameter.arg, found[0]


@dataclass
class _Reader:
    """Follows the message through one function."""

    function: Any
    # The variables that hold the message, or a part of it.
    names: set[str]
    depth: int = 0
    # The lines of the plugin's functions that it hands those to.
    helpers: list[str] = field(default_factory=list)
    # The names of those that hand a part of the message back.
    parsers: set[str] = field(default_factory=set)

    def read(self, body: Sequence[ast.stmt]) -> list[str]:
        """Its lines, after the tables in which they look the message up."""
        lines = self._lines(body)
        names = dict.fromkeys(filter(None, sum(_LOOKED_UP.findall("\n".join(lines)), ())))
        tables = {name: table_of(self.function, name) for name in names if name not in self.names}
        return [*(f"{name} = {{{', '.join(t)}}}" for name, t in tables.items() if t), *lines]

    def _lines(self, statements: Sequence[ast.stmt]) -> list[str]:
        lines = []
        for statement in statements:
            if isinstance(statement, ast.If | ast.For | ast.While | ast.Match):
                lines += self._branches(statement)
            elif inner := getattr(statement, "body", None):
                lines += self._lines(inner)
            elif not _text(statement).startswith(_LOGGING) and self._follows(statement):
                lines.append(_text(statement))
        return lines

    def _branches(self, node: Branching) -> list[str]:
        head = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        decides = self._follows(*head)
        if isinstance(node, ast.Match):
            arms = [(_text(case), self._arm(case.body, decides)) for case in node.cases]
            cases = [line for case, arm in arms for line in _block(case, arm)]
            return _block(_text(node), cases) if decides else []
        then, otherwise = self._arm(node.body, decides), self._arm(node.orelse, decides)
        if not (decides or then or otherwise):
            return []
        if len(node.orelse) == 1 and otherwise and otherwise[0].startswith("if "):
            return [*_block(_text(node), then), f"el{otherwise[0]}", *otherwise[1:]]
        return _block(_text(node), then) + (_block("else:", otherwise) if otherwise else [])

    def _arm(self, body: Sequence[ast.stmt], decides: bool) -> list[str]:
        """Where the message decides, what the plugin then says or sets tells what for."""
        telling = (
            _text(each)
            for each in body
            if not hasattr(each, "body")
            and (isinstance(each, ast.Assign) or HAN.search(_text(each)))
        )
        return self._lines(body) or [*telling][:decides]

    def _reads(self, node: ast.AST) -> bool:
        match node:
            case ast.Name():
                return node.id in self.names
            case ast.Attribute(ast.Name(), name) if name in _OF_THE_EVENT:
                return True
            case ast.Constant():
                return node.value in _OF_THE_STATE
            case ast.JoinedStr():
                # A reply, a query or a URL only passes the text on.
                return False
        return any(map(self._reads, ast.iter_child_nodes(node)))

    def _follows(self, *nodes: ast.AST) -> bool:
        """Whether they read the message. If so, it notes where that goes."""
        if not any(map(self._reads, nodes)):
            return False
        inside = [each for node in nodes for each in ast.walk(node)]
        calls = [each for each in inside if isinstance(each, ast.Call)]
        for call in calls:
            self._enter(call)
        # What comes back from a database, a library or the plugin's logic is no argument any more.
        awaits = any(isinstance(each, ast.Await) for each in inside)
        if not awaits and all(map(self._only_parses, calls)):
            names = (each for each in inside if isinstance(each, ast.Name))
            self.names.update(name.id for name in names if isinstance(name.ctx, ast.Store))
        return True

    def _only_parses(self, call: ast.Call) -> bool:
        name = _text(call.func)
        owner = self.function.__globals__.get(name.partition(".")[0])
        return name in self.parsers or package_of(owner) in sys.stdlib_module_names

    def _enter(self, call: ast.Call) -> None:
        helper = self.function.__globals__.get(_text(call.func))
        if type(helper) is not FunctionType or package_of(helper) != package_of(self.function):
            return
        if self.depth < MAX_DEPTH and (definition := definition_of(helper)):
            parameters = [each.arg for each in definition.args.args]
            passed = [*zip(parameters, call.args, strict=False)]
            passed += ((each.arg or "", each.value) for each in call.keywords)
            names = {name for name, value in passed if self._reads(value)}
            head = f"def {definition.name}({', '.join(parameters)}):"
            if names and head not in self.helpers:
                reader = _Reader(helper, names, self.depth + 1)
                lines = reader.read(definition.body)
                self.helpers += [*_block(head, lines), *reader.helpers]
                if any(line.startswith("return ") for line in lines):
                    self.parsers.add(_text(call.func))


def _block(head: str, lines: Sequence[str]) -> list[str]:
    return [head, *(f" {line}" for line in lines)] if lines else [f"{head} ..."]


def _text(node: ast.AST) -> str:
    """Of a statement that holds others, only its first line."""
    blocks = [name for name in _BLOCKS if isinstance(getattr(node, name, None), list)]
    head = copy.replace(node, **{name: [] for name in blocks}) if blocks else node
    return ast.unparse(head).strip().partition("\n")[0].replace("await ", "")
