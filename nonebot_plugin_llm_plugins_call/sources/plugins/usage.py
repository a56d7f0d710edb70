"""A plugin's usage text, as blocks that can be shown or withheld one by one."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from ...util.loose import mapping, sequence
from ...util.text import encodable, one_line

CLAUSES = re.compile(r"(?<=[；;，、。])|\s+\|\s+")
_LONG = 120


def as_text(value: Any) -> str:
    """Metadata may be a list, a lazy translation, or something with no text at all."""
    if isinstance(value, Mapping):
        return "\n".join(f"{as_text(key)} {as_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return "\n".join(map(as_text, value))
    try:
        text = "" if value is None else encodable(str(value))
    except Exception:
        return ""
    return "" if re.fullmatch(r"<(class |function |.* at 0x).*>", text) else text


def menu_text(extra: Any) -> str:
    """The `menu_data` that help plugins read."""
    items = map(mapping, sequence(mapping(extra).get("menu_data")))
    keys = ("func", "trigger_condition", "brief_des", "detail_des")
    lines = (" ".join(dict.fromkeys(as_text(item.get(key)) for key in keys)) for item in items)
    return re.sub(r"</?ft\b[^>]*>", "", "\n".join(map(one_line, lines)))


def blocks(usage: str) -> list[str]:
    """Each line, with the lines that are indented under it."""
    first, _, rest = usage.partition("\n")
    lines = [line for line in [first, *textwrap.dedent(rest).splitlines()] if line.strip()]
    found: list[str] = []
    depth, heading = 0, False
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if found and indent > depth and not heading:
            found[-1] += " " + one_line(line)
        else:
            found.append(one_line(line))
            depth, heading = indent, line.rstrip().endswith((":", "：", "】"))
    return [piece for block in found for piece in _shorter(block)]


def _shorter(block: str) -> list[str]:
    pieces = [""]
    for clause in CLAUSES.split(block) if len(block) > _LONG else [block]:
        if pieces[-1] and len(pieces[-1]) + len(clause) > _LONG:
            pieces.append("")
        pieces[-1] += f"{clause} " if clause[-1:].isascii() else clause
    return [part for piece in pieces for part in textwrap.wrap(piece, 2 * _LONG)]
