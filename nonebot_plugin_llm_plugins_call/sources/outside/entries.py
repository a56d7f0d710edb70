"""Reads the records of the tools file into entries. A bad one costs only itself."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ...files.watched import Parsed
from ...files.yamlfile import Record, at_line
from ...messages import Text, TextError, nearest
from ...util.loose import Json, mapping, sequence
from ...util.secrets import without_secrets
from ...util.text import cut
from . import pasted
from .entry import Entry, Position
from .secrets import filled_in

# The kind of an entry that names a file of MCP servers. Its `mcp` is the file's path.
SERVERS_FILE = "mcpServers"
# The keys of each kind, beside its own and the rules.
_KEYS = {
    "openapi": ("headers", "server", "poll", "images"),
    "manifest": ("headers", "server", "poll", "images"),
    "mcp": ("headers", "env", "cwd"),
    "search": ("headers", "url", "key", "sites"),
    SERVERS_FILE: (),
}
_EVERY_KEY = {*_KEYS, *pasted.RULES, *(key for keys in _KEYS.values() for key in keys)}


def parse_entries(folder: Path, language: str, records: list[Record]) -> Parsed[list[Entry]]:
    entries, warnings = [], []
    for number, record in enumerate(records):
        try:
            found, causes = _Reader(folder, language, Position(record.line, number)).read(record)
        except TextError as error:
            found, causes = [], [error.text]
        entries += found
        warnings += [at_line(record.line, "outside.not_used", cause=cause) for cause in causes]
    return entries, warnings


def servers_named_by(entry: Entry, folder: Path, records: list[Record]) -> Parsed[list[Entry]]:
    """The servers in the file that the entry names, under the entry's rules."""
    record = records[0] if len(records) == 1 else {}
    if not isinstance(servers := pasted.servers_in(record), dict):
        return [], [Text("outside.no_servers")]
    # The file may hold all of another client's settings. Only a misspelt rule matters.
    for key in record:
        if key not in pasted.RULES and (hint := nearest(str(key), pasted.RULES, cutoff=0.8)):
            return [], [Text("files.unknown_key", key=key, hint=hint)]
    rules = pasted.rules_in(entry.model_dump()) | pasted.rules_in(record)
    return _Reader(folder, entry.language, entry.position).read_servers(servers, rules)


@dataclass(frozen=True)
class _Reader:
    folder: Path
    language: str
    position: Position

    def read(self, record: Json) -> Parsed[list[Entry]]:
        if (servers := pasted.servers_in(record)) is not None:
            _refuse_others(record, SERVERS_FILE, [*pasted.SERVERS_KEYS, *pasted.CLIENT_KEYS])
            if isinstance(servers, dict):
                return self.read_servers(servers, pasted.rules_in(record))
            if not isinstance(servers, str):
                raise TextError("outside.no_servers")
            return [self._entry(SERVERS_FILE, {"mcp": servers} | pasted.rules_in(record))], []
        kinds = [kind for kind in _KEYS if record.get(kind)]
        if len(kinds) != 1:
            _refuse_others(record, "", _EVERY_KEY)
            raise TextError("outside.one_kind", kinds=", ".join(_KEYS))
        [kind] = kinds
        if kind == "mcp" and _is_json_file(record[kind]):
            _refuse_others(record, SERVERS_FILE, ["mcp"])
            return [self._entry(SERVERS_FILE, record)], []
        _refuse_others(record, kind, [kind, *_KEYS[kind]])
        entry = self._entry(kind, record)
        if kind == "mcp" and is_url(entry.mcp):
            _refuse_others(record, "mcp: https://…", ["mcp", "headers"])
        elif kind == "mcp":
            _refuse_others(record, "mcp: […]", ["mcp", "env", "cwd"])
        return [entry], []

    def read_servers(self, servers: Json, rules: Json) -> Parsed[list[Entry]]:
        entries, causes = [], []
        for name, server in servers.items():
            label = f"{SERVERS_FILE}: {cut(str(name), 60)}"
            try:
                if not pasted.is_switched_off(mapping(server)):
                    record = rules | pasted.as_entry(mapping(server))
                    entries.append(self._entry("mcp", record, label))
            except TextError as error:
                causes.append(Text("files.in_file", file=label, cause=error.text))
        return entries, causes

    def _entry(self, kind: str, record: Json, label: str = "") -> Entry:
        values, secrets = filled_in(record)
        values |= {"kind": kind, "label": label or _label(kind, record, secrets)}
        values |= {"folder": self.folder, "language": self.language, "position": self.position}
        try:
            return Entry(**values, secrets=secrets)
        except ValidationError as error:
            first = error.errors()[0]
        # Raised out here because pydantic's own error quotes the value.
        raise TextError("outside.bad_value", key=first["loc"][0], cause=first["msg"])


def is_url(target: object) -> bool:
    return isinstance(target, str) and target.startswith(("http://", "https://"))


def _is_json_file(target: object) -> bool:
    return isinstance(target, str) and not is_url(target) and bool(re.match(r"\S+\.json$", target))


def _refuse_others(record: Json, kind: str, keys: Collection[str]) -> None:
    """A misspelt `permission` would leave the tools open, and a misplaced key would do nothing."""
    allowed = [*keys, *pasted.RULES]
    for key in record:
        if key in _EVERY_KEY and key not in allowed:
            raise TextError("outside.misplaced_key", key=key, kind=kind)
        if key not in allowed:
            raise TextError("files.unknown_key", key=key, hint=nearest(str(key), allowed))


def _label(kind: str, record: Json, secrets: list[str]) -> str:
    """Without a command's arguments, or a URL's login and query."""
    written = record.get(kind) or record.get("mcp")
    target = str(next(iter(sequence(written)), written))
    target = target.strip().partition(" ")[0] if kind == "mcp" else target
    shown = without_secrets(re.sub(r"\?.*|(?<=//)[^/]*@", "", target), secrets)
    return f"{kind}: {cut(shown, 60)}"
