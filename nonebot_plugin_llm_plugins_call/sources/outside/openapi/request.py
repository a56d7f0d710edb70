"""An OpenAPI operation, and the request that its arguments make."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

from yarl import URL

from ....util.loose import Json
from ..errors import ServiceError
from ..fetch import Response, fetch
from .styles import Style

FORM = "application/x-www-form-urlencoded"
PATH_PARAMETER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Field:
    """Where one argument goes."""

    # "path", "query", "header" or "body".
    part: str
    # Empty for a whole body.
    name: str
    schema: Json
    required: bool
    style: Style


# Arguments, each with its field.
type Values = list[tuple[Field, Any]]


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    method: str
    server: URL
    path: str
    # By the name of the argument.
    fields: dict[str, Field]
    headers: dict[str, str]
    # Empty if it sends no body.
    media_type: str

    @property
    def parameters(self) -> Json:
        return {
            "type": ["object"],
            "properties": {name: field.schema for name, field in self.fields.items()},
            "required": [name for name, field in self.fields.items() if field.required],
        }

    async def send(self, arguments: Json) -> Response:
        parts: dict[str, Values] = {"path": [], "query": [], "header": [], "body": []}
        for name, value in arguments.items():
            parts[self.fields[name].part].append((self.fields[name], value))
        base = self.server.with_path(self._path(parts["path"]), encoded=True)
        # An object's keys become names in the query, and must not replace the owner's.
        pairs = [p for p in _pairs(parts["query"]) if unquote(p[0]) not in self.server.query]
        query = "&".join(filter(None, [self.server.raw_query_string, _joined(pairs)]))
        url = URL(f"{base}?{query}" if query else str(base), encoded=True)
        headers = {field.name: field.style.in_header(value) for field, value in parts["header"]}
        body = form = None
        if self.media_type.startswith(FORM):
            form = _joined(_pairs(parts["body"])) or None
        elif self.media_type:
            named = {field.name: value for field, value in parts["body"]}
            body = named.get("", named)
        if (body, form) != (None, None) and "*" not in self.media_type:
            headers["Content-Type"] = self.media_type
        return await fetch(url, self.method, headers=headers | self.headers, body=body, form=form)

    def _path(self, values: Values) -> str:
        written = {field.name: field.style.in_path(field.name, value) for field, value in values}
        for name, text in written.items():
            # Each of these would reach another path than the operation's.
            if not text.strip("."):
                raise ServiceError("outside.bad_path_value", name=name)
        # Every second piece is the name of a parameter.
        pieces = PATH_PARAMETER.split(self.path.lstrip("/"))
        pieces[::2] = [quote(piece, safe="/:@,;=$()'") for piece in pieces[::2]]
        pieces[1::2] = [written[name] for name in pieces[1::2]]
        return f"{self.server.raw_path.rstrip('/')}/{''.join(pieces)}"


def _pairs(values: Values) -> list[tuple[str, str]]:
    return [pair for field, value in values for pair in field.style.in_query(field.name, value)]


def _joined(pairs: list[tuple[str, str]]) -> str:
    return "&".join(f"{name}={text}" for name, text in pairs)
