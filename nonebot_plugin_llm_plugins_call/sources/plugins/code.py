"""What a plugin's functions name and say, read from their compiled code without running it."""

import inspect
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from nonebot.dependencies import Dependent

MAX_DEPTH, MAX_FUNCTIONS, MAX_ITEMS = 3, 40, 200
_LIBRARIES = {*sys.stdlib_module_names, "nonebot", "pydantic", "loguru", "arclet"}
_METHODS = (MethodType, classmethod, staticmethod)


@dataclass
class Code:
    # Attributes and globals, such as `stop_propagation`.
    names: set[str] = field(default_factory=set)
    # The plugin's own literals, with the text in the globals that it uses, and its docstrings.
    strings: list[str] = field(default_factory=list)
    docstrings: list[str] = field(default_factory=list)

    def mentions(self, *names: str) -> bool:
        """Strings count too, for `getattr`."""
        return not (self.names.isdisjoint(names) and set(names).isdisjoint(self.strings))


def read_code(dependents: Iterable[Dependent[Any]]) -> Code:
    """Of these handlers or hooks, their dependencies, and the helpers that they call."""
    code, seen, dependents = Code(), set[FunctionType](), list(dependents)
    own = {package_of(dependent.call) for dependent in dependents}
    level = [call for dependent in dependents for call in _calls(dependent)]
    for _ in range(MAX_DEPTH):
        functions, level = _functions(level, code.names), []
        for function in functions:
            if function not in seen and len(seen) < MAX_FUNCTIONS:
                seen.add(function)
                names, literals = _contents(function.__code__)
                code.names.update(names)
                used = _used(function, names)
                if package_of(function) in own:
                    code.strings += (text for text in literals if text != function.__doc__)
                    code.strings += (text for value in used for text in _strings(value))
                    code.docstrings += filter(None, [function.__doc__])
                    level += used
    return code


def modules_of(package: str) -> list[ModuleType]:
    return [m for name, m in list(sys.modules.items()) if f"{name}.".startswith(f"{package}.")]


def literals_of(package: str) -> Iterator[tuple[str, list[str]]]:
    """Each top-level function's name, and its strings in the order in which they are written."""
    for module in modules_of(package):
        for value in list(vars(module).values()):
            if type(value) is FunctionType and value.__module__ == module.__name__:
                texts = _strings(value.__code__.co_consts)
                yield value.__name__, [text for text in texts if text != value.__doc__]


@lru_cache(maxsize=64)
def module_literals(name: str) -> frozenset[str]:
    """The strings that a module's source spells out outside its functions."""
    # A module that was made at run time, or whose file is gone, has no code to read.
    with suppress(AttributeError, ImportError, OSError, KeyError, SyntaxError):
        spec: Any = sys.modules[name].__spec__
        return frozenset(_strings(spec.loader.get_code(name).co_consts))
    return frozenset()


def depends_on(dependents: Iterable[Dependent[Any]], call: object) -> bool:
    return any(call in _calls(dependent) for dependent in dependents)


@lru_cache
def hook_code(hook: Dependent[Any]) -> Code:
    return read_code([hook])


def _calls(dependent: Dependent[Any]) -> Iterator[object]:
    yield dependent.call
    for param in (*dependent.parameterless, *(each.field_info for each in dependent.params)):
        if isinstance(inner := getattr(param, "dependent", None), Dependent):
            yield from _calls(inner)


def _functions(values: Iterable[object], names: set[str]) -> list[FunctionType]:
    """Plugins' functions among the values, and among the other values' named members."""
    found: list[Any] = []
    for value in values:
        if inspect.isroutine(value):
            found.append(value)
        elif package_of(value) not in _LIBRARIES:
            kind = value if inspect.isclass(value) else type(value)
            for members in map(vars, [value] if inspect.ismodule(value) else kind.__mro__):
                found += (members[name] for name in sorted({"__call__", *names} & members.keys()))
    found = [f.__func__ if isinstance(f, _METHODS) else f for f in found]
    return [f for f in found if isinstance(f, FunctionType) and package_of(f) not in _LIBRARIES]


def package_of(value: Any) -> str:
    owner = value if inspect.isclass(value) or inspect.isroutine(value) else type(value)
    module = value.__name__ if inspect.ismodule(value) else getattr(owner, "__module__", "")
    return str(module).partition(".")[0]


def _used(function: FunctionType, names: Iterable[str]) -> list[object]:
    """The globals and closure values that it uses."""
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            used.append(cell.cell_contents)
    return used


@lru_cache(maxsize=512)
def _contents(code: CodeType) -> tuple[list[str], list[str]]:
    """Its names and its string literals, with those of the functions inside it."""
    inner = [_contents(each) for each in code.co_consts if isinstance(each, CodeType)]
    names = [*code.co_names, *(name for names, _ in inner for name in names)]
    return names, [*_strings(code.co_consts), *(text for _, texts in inner for text in texts)]


def _strings(value: Any, depth: int = 0) -> Iterator[str]:
    if type(value) is str:
        yield value
    elif type(value) in (tuple, list, set, frozenset, dict) and depth < 2:
        for item in list(value)[:MAX_ITEMS]:
            yield from _strings(item, depth + 1)
