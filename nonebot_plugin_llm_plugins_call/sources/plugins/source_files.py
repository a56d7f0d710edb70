"""A plugin's functions and tables as its files spell them out, with nothing from run time."""

import ast
import linecache
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from types import FunctionType

from ...util.text import QQ_NUMBER
from .code import modules_of, package_of

type Definition = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass
class _File:
    # By the line at which each starts.
    functions: dict[int, Definition] = field(default_factory=dict)
    # The words that a list, a set or a dictionary's keys hold, by the variable's name.
    tables: dict[str, list[str]] = field(default_factory=dict)


def definition_of(function: FunctionType) -> Definition | None:
    code = function.__code__
    return _read(code.co_filename).functions.get(code.co_firstlineno)


def table_of(function: FunctionType, name: str) -> list[str]:
    """The words of the table that the function knows by this name, if there is one."""
    holders = (vars(each) for each in modules_of(package_of(function)) if name in vars(each))
    files = (function.__code__.co_filename, *(each.get("__file__") or "" for each in holders))
    return next((words for file in files if (words := _read(file).tables.get(name))), [])


@lru_cache(maxsize=16)
def _read(path: str) -> _File:
    file = _File()
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        for node in ast.walk(ast.parse("".join(linecache.getlines(path)))):
            match node:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    file.functions[min(n.lineno for n in (node, *node.decorator_list))] = node
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    # Two variables of one name can't be told apart.
                    file.tables[name] = [] if name in file.tables else _words(value)
    return file


def _words(value: ast.expr | None) -> list[str]:
    items = value.keys if isinstance(value, ast.Dict) else getattr(value, "elts", ())
    values = (each.value for each in items if isinstance(each, ast.Constant))
    # A long number may be someone's id.
    return [each for each in values if type(each) is str and not QQ_NUMBER.search(each)]
