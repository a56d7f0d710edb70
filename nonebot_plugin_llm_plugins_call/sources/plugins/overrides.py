"""The owner's override file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import yaml

from ...files.yamlfile import FileError, Record, at_line
from ...messages import Text, nearest
from ...tools import Example
from ...util.loose import Json
from ...util.text import bare
from .command import Command
from .published import is_published
from .usage import as_text


@dataclass(frozen=True)
class Override:
    """None means that the plugin's own metadata stands."""

    module_name: str = ""
    description: str | None = None
    usage: str | None = None
    examples: tuple[Example, ...] = ()
    confirm: bool | tuple[str, ...] = False
    exclude: bool | tuple[str, ...] = False
    # The commands that need no confirming.
    trust: bool | tuple[str, ...] = False
    # Whether text from the plugin's README and code may go to the model.
    share_source: bool | None = None

    def shares_source_of(self, module: str) -> bool:
        return is_published(module) if self.share_source is None else self.share_source

    def over(self, other: Override) -> Override:
        """`other`, with the fields that this one gives."""
        given = {key: value for key, value in vars(self).items() if value != getattr(Override, key)}
        return replace(other, **given | restrictions_of([other, self]))


def restrictions_of(entries: Sequence[Override]) -> dict[str, Any]:
    """They add up, so that one entry for a plugin can't lose another's."""
    joined = {}
    for key in RESTRICTIONS:
        settings = [getattr(entry, key) for entry in entries if getattr(entry, key)]
        joined[key] = True in settings or sum(settings, ()) or False
    return joined


RESTRICTIONS = ("confirm", "exclude")
_FIELDS = ("description", "usage", "examples", "trust", "share_source", *RESTRICTIONS)
KEYS = ("module_name", *_FIELDS)


def parse_overrides(records: list[Record]) -> tuple[dict[str, Override], list[Text]]:
    """The entries by module name, and warnings about what was passed over."""
    overrides: dict[str, Override] = {}
    warnings = []
    for record in records:
        unknown = {key: nearest(str(key), KEYS) for key in record if key not in KEYS}
        name = record.get("module_name")
        if not isinstance(name, str | int) or not (name := str(name).strip().replace("-", "_")):
            hint = next(iter(unknown.values()), "")
            raise FileError(record.line, "files.needs_key", key="module_name", hint=hint)
        for key, hint in unknown.items():
            warnings.append(at_line(record.line, "files.unknown_key", key=key, hint=hint))
        values = {_as_meant(str(key)): value for key, value in record.items() if value is not None}
        given = {key: _read(key, values[key], record.line) for key in values if key in _FIELDS}
        if name in overrides:
            warnings.append(at_line(record.line, "files.listed_twice", name=name))
        overrides[name] = Override(name, **given).over(overrides.get(name, Override()))
    return overrides, warnings


def _read(key: str, value: Any, line: int) -> Any:
    if key == "share_source":
        return _words(value, key, line) is True
    if key in (*RESTRICTIONS, "trust"):
        return _words(value, key, line)
    return _examples(value, line) if key == "examples" else as_text(value).strip("\n")


def _as_meant(key: str) -> str:
    """A misspelt restriction still restricts."""
    return next(iter(get_close_matches(key.lower(), RESTRICTIONS, cutoff=0.75)), key)


def _words(value: Any, key: str, line: int) -> bool | tuple[str, ...]:
    if str(value).lower() in ("true", "yes", "on", "是", "1"):
        return True
    if str(value).lower() in ("false", "no", "否", "0"):
        return False
    # In a list, a space may be inside a command such as `shop list`.
    items, spaces = (value, "") if isinstance(value, list) else ([value], r"|\s")
    if not all(isinstance(item, str | int) for item in items):
        raise FileError(line, "files.not_words", key=key)
    separators = r"[,，、;；|【】\[\]［］「」『』“”‘’\"']" + spaces
    words = (word.strip() for item in items for word in re.split(separators, str(item)))
    return tuple(filter(None, words))


def _examples(value: Any, line: int) -> tuple[Example, ...]:
    if not isinstance(value, list):
        value = value.splitlines() if isinstance(value, str) else [value]
    examples = []
    for item in filter(None, value):
        pair = item if isinstance(item, dict) else {"say": item}
        if not pair.get("say") or pair.keys() - {"say", "command"}:
            raise FileError(line, "files.bad_example")
        examples.append(Example(as_text(pair["say"]).strip(), as_text(pair.get("command")).strip()))
    return tuple(examples)


def among(words: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a word is one of the names, or is made of them, as `shop list` is."""
    known = {bare(name).casefold() for name in names} if words else set()
    folded = (word.casefold() for word in words)
    return any(bare(word) in known or known.issuperset(map(bare, word.split())) for word in folded)


def names_a_command(word: str, commands: Sequence[Command]) -> bool:
    return any(among([word], [*command.names, *command.options]) for command in commands)


def listed(setting: bool | tuple[str, ...], commands: Sequence[Command]) -> list[str]:
    """The words of `confirm` or `exclude`. A space is inside one command, or between several."""
    words = []
    for phrase in () if isinstance(setting, bool) else setting:
        several = any(names_a_command(piece, commands) for piece in phrase.split()[1:])
        words += phrase.split() if several and not names_a_command(phrase, commands) else [phrase]
    return words


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def dump_entries(entries: list[Json]) -> str:
    options: Any = {"allow_unicode": True, "sort_keys": False, "width": 1000}
    return "".join(f"\n{yaml.dump([entry], Dumper=_Dumper, **options)}" for entry in entries)
