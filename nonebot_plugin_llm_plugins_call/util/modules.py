"""Other plugins' modules: loading one, and the ways that owners write their names."""

import sys
from collections.abc import Callable, Iterable
from functools import lru_cache

from nonebot import require
from nonebot.plugin import Plugin

_PREFIX = "nonebot_plugin_"


def require_once(module: str) -> None:
    """`require` raises if an earlier plugin has only imported the module, though that works too."""
    if module not in sys.modules:
        require(module)


def plain_name(name: str) -> str:
    return name.replace("-", "_").replace(":", ".").lower()


@lru_cache(maxsize=4096)
def _spellings(module: str) -> frozenset[str]:
    """With hyphens, without the store's prefix, or without the folders above it."""
    parts = plain_name(module).split(".")
    tails = {".".join(parts[start:]) for start in range(len(parts))}
    return frozenset(tails | {tail.removeprefix(_PREFIX) for tail in tails})


def is_named(name: str, module: str) -> bool:
    return plain_name(name) in _spellings(module)


@lru_cache(maxsize=4096)
def names_over(module: str) -> frozenset[str]:
    """Every plain name of the module, and of the packages that hold it."""
    package = module.rpartition(".")[0]
    return _spellings(module) | (names_over(package) if package else frozenset())


def is_under(names: Iterable[str], module: str) -> bool:
    return not names_over(module).isdisjoint(map(plain_name, names))


def plugin_finder(plugins: Iterable[Plugin]) -> Callable[[str], Plugin | None]:
    known: dict[str, Plugin] = {}
    # Where a name fits several, the outermost has it.
    for plugin in sorted(plugins, key=lambda plugin: -len(plugin.module_name)):
        known |= dict.fromkeys({*_spellings(plugin.module_name), plain_name(plugin.id_)}, plugin)
    known |= {plain_name(plugin.module_name): plugin for plugin in known.values()}
    return lambda name: known.get(plain_name(name))
