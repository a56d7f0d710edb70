"""How a value is written into a path, a query, a header or a form: OpenAPI's `style`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ....util.loose import Json
from ..schema.values import as_text

_DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C"}
# What `allowReserved` lets through. `&`, `#`, `;` and `+` would change the rest of the query.
_RESERVED = ":/?@!$'()*,=[]"


@dataclass(frozen=True)
class Style:
    name: str
    explode: bool
    allow_reserved: bool = False
    # The parameter has `content` in place of a schema.
    as_json: bool = False

    @classmethod
    def of(cls, parameter: Json, part: str) -> Style:
        name = str(parameter.get("style") or ("simple" if part in ("path", "header") else "form"))
        explode = parameter.get("explode", name == "form") is True
        return cls(name, explode, parameter.get("allowReserved") is True, "content" in parameter)

    def in_header(self, value: Any) -> str:
        return ",".join(self._pieces(value, str))

    def in_path(self, name: str, value: Any) -> str:
        pieces = self._pieces(value, _encoded)
        if self.name == "label":
            return "." + ("." if self.explode else ",").join(pieces)
        if self.name == "matrix":
            return "".join(f";{key}={text}" for key, text in self.in_query(name, value))
        return ",".join(pieces)

    def in_query(self, name: str, value: Any) -> list[tuple[str, str]]:
        """Names and values, both encoded."""

        def encoded(text: str) -> str:
            return quote(text, safe=_RESERVED if self.allow_reserved else "")

        if self.as_json:
            pairs = [(name, value)]
        elif self.name == "deepObject":
            pairs = list(_bracketed(name, value))
        elif self.explode and isinstance(value, dict):
            pairs = list(value.items())
        elif self.explode and isinstance(value, list):
            pairs = [(name, each) for each in value]
        else:
            pieces = [] if value is None else self._pieces(value, encoded)
            return [(_encoded(name), _DELIMITERS.get(self.name, ",").join(pieces))] * bool(pieces)
        return [(_encoded(key), encoded(as_text(each))) for key, each in pairs if each is not None]

    def _pieces(self, value: Any, encoded: Callable[[str], str]) -> list[str]:
        """Each is encoded alone, so that a comma in a value is no delimiter."""
        if self.as_json or not isinstance(value, dict | list):
            return [encoded(as_text(value))]
        if isinstance(value, list):
            return [encoded(as_text(each)) for each in value]
        between = "=" if self.explode else _DELIMITERS.get(self.name, ",")
        return [encoded(key) + between + encoded(as_text(each)) for key, each in value.items()]


def _encoded(text: str) -> str:
    return quote(text, safe="")


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """OpenAPI defines one level. Services that nest, such as Stripe, go on in the same way."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", each)
    else:
        yield name, value
