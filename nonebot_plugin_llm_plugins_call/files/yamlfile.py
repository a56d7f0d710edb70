"""Reads YAML that people write by hand, within limits, with errors that name the line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from ..messages import Text, TextError

MAX_BYTES = 1_000_000
MAX_NODES = 100_000
MAX_DEPTH = 60

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class FileError(TextError):
    def __init__(self, line: int | None, key: str, /, **values: object) -> None:
        self.text = at_line(line, key, **values)


def at_line(line: int | None, key: str, /, **values: object) -> Text:
    cause = Text(key, **values)
    return Text("files.at_line", line=line, cause=cause) if line else cause


class Record(dict[Any, Any]):
    """One entry of a file."""

    line = 0


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise FileError(None, "files.missing") from None
    except OSError as error:
        raise FileError(None, "files.unreadable", cause=error.strerror) from None


def read_records(path: Path) -> list[Record]:
    """The entries of a file that holds a list of mappings."""
    data = read_bytes(path)
    if path.suffix == ".jsonl":
        # Each line of JSON is a YAML mapping, so a dash makes a list of them.
        data = re.sub(rb"(?m)^(\xef\xbb\xbf)?\{", b"- {", data)
    return parse_records(data)


def parse_records(data: bytes) -> list[Record]:
    if len(data) > MAX_BYTES:
        raise FileError(None, "files.too_large", limit=MAX_BYTES)
    with _explained(data):
        _check_size(data, MAX_NODES)
        nodes = []
        for root in yaml.compose_all(data, _Loader):
            nodes += root.value if isinstance(root, yaml.SequenceNode) else [root]
        return [_record(node) for node in nodes if not node.tag.endswith(":null")]


def is_blank(data: bytes) -> bool:
    """Whether it has no value at all, not even `[]`."""
    return all(root.tag.endswith(":null") for root in yaml.compose_all(data, _Loader))


def parse_document(data: bytes) -> Any:
    """Someone else's YAML, such as an OpenAPI document."""
    with _explained(data):
        _check_size(data, 20 * MAX_NODES)
        return yaml.load(data, _DocumentLoader)


class _DocumentLoader(_Loader):
    """Reads only what JSON has, as OpenAPI asks. YAML 1.1 would make `on` true and `010` eight."""

    yaml_implicit_resolvers = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[str, Any]:
        """Keys are text, so that a `$ref` finds `200`."""
        self.flatten_mapping(node)
        return {str(key.value): self.construct_object(value, deep) for key, value in node.value}


for _tag, _pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]{0,30})",
    "float": r"-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?",
    "merge": "<<",
}.items():
    _whole = re.compile(f"(?:{_pattern})$")
    _DocumentLoader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", _whole, None)
# As a value, `<<` merges nothing.
_DocumentLoader.add_constructor("tag:yaml.org,2002:merge", _Loader.construct_yaml_str)


@contextmanager
def _explained(data: bytes) -> Iterator[None]:
    try:
        yield
    except yaml.reader.ReaderError as error:
        raise FileError(data[: error.position].count(b"\n") + 1, "files.encoding") from None
    except yaml.MarkedYAMLError as error:
        # Not `str(error)`, which quotes the line, and lines may hold keys.
        mark = error.problem_mark or error.context_mark
        cause = " ".join(filter(None, [error.context, error.problem]))
        raise FileError(mark and mark.line + 1, "files.syntax", cause=cause) from None


def _check_size(data: bytes, limit: int) -> None:
    """Counts what aliases expand to, without expanding them."""
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    count = 0
    for event in yaml.parse(data, _Loader):
        if isinstance(event, yaml.AliasEvent):
            looped = any(anchor == event.anchor for anchor, _ in open_nodes)
            count += limit if looped else sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 20
            count += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, count))
            count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = count - before
        if count > limit or len(open_nodes) > MAX_DEPTH:
            line = event.start_mark and event.start_mark.line + 1
            raise FileError(line, "files.too_many_values", limit=limit)


def _record(node: yaml.Node) -> Record:
    line = node.start_mark.line + 1
    if not isinstance(node, yaml.MappingNode):
        raise FileError(line, "files.not_an_entry")
    keys = [str(key.value) for key, _ in node.value]
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise FileError(line, "files.key_twice", key=twice)
    try:
        record = Record(_Constructor("").construct_document(node))
    except ValueError, LookupError, TypeError, AttributeError:
        raise FileError(line, "files.bad_tag") from None
    record.line = line
    return record


class _Constructor(yaml.SafeLoader):
    """Values stay as they were written: YAML 1.1 reads `8:30` as 510, and `off` as false."""

    def as_written(self, node: yaml.ScalarNode) -> bool | int | str:
        if not isinstance(text := node.value, str):
            raise TypeError("not a scalar")
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        return int(text) if text.isdecimal() and len(text) < 20 and str(int(text)) == text else text


for _tag in ("int", "float", "timestamp", "bool"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.as_written)
