"""A plugin's functions and tables as its files spell them out, with nothing from run time."""

import ast
import linecache
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from types import FunctionType

from ...util.text import HAN, QQ_NUMBER
from .code import modules_of, package_of

type Definition = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass
class _File:
    # By the line at which each starts.
    functions: dict[int, Definition] = field(default_factory=dict)
    # Those outside its functions.
    tables: dict[str, list[str]] = field(default_factory=dict)


def definition_of(function: FunctionType) -> Definition | None:
    code = function.__code__
    return _read(code.co_filename).functions.get(code.co_firstlineno)


def table_of(function: FunctionType, name: str) -> list[str]:
    """The words of the list, set or dictionary that the function knows by this name."""
    if name in function.__code__.co_varnames and (definition := definition_of(function)):
        return _tables(ast.walk(definition)).get(name, [])
    holders = (vars(each) for each in modules_of(package_of(function)) if name in vars(each))
    files = (function.__code__.co_filename, *(each.get("__file__") or "" for each in holders))
    return next((words for file in files if (words := _read(file).tables.get(name))), [])


@lru_cache(maxsize=16)
def _read(path: str) -> _File:
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        tree = ast.parse("".join(linecache.getlines(path)))
        found = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
        functions = {min(n.lineno for n in (each, *each.decorator_list)): each for each in found}
        return _File(functions, _tables(tree.body))
    return _File()


def _tables(nodes: Iterable[ast.AST]) -> dict[str, list[str]]:
    tables = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                tables[name] = _words(value)
    return tables


def _words(table: ast.expr | None) -> list[str]:
    keys = table.keys if isinstance(table, ast.Dict) else getattr(table, "elts", ())
    words = []
    for key, value in zip_longest(keys, table.values if isinstance(table, ast.Dict) else ()):
        # A long number may be someone's id.
        if type(word := getattr(key, "value", None)) is str and not QQ_NUMBER.search(word):
            # A key such as `1` says nothing without the name that it stands for.
            names = [] if HAN.search(word) else [*filter(HAN.search, _strings(value))]
            words.append("=".join([word, *names[:1]]))
    return words


def _strings(node: ast.expr | None) -> list[str]:
    values = (
        (each.value for each in ast.walk(node) if isinstance(each, ast.Constant)) if node else ()
    )
    return [each for each in values if type(each) is str]
