"""Reads a response by what it holds, since its content type can't be trusted."""

import json
from collections.abc import Iterable

from ..messages import Text
from ..util.loose import Json
from ..util.secrets import without_secrets
from ..util.text import encodable
from . import responses
from .diagnosis import error_in
from .failure import Failure, Fault, garbled
from .notations import JSON
from .streams import events_in, join_chunks

# A local server's key may be an ordinary word or number, and must not maul a command.
MIN_KEY_LENGTH = 12


def read_body(raw: bytes, secrets: Iterable[str]) -> Json:
    """JSON or a stream, of either API, as a chat response with no key in it. Raises Failure."""
    try:
        body = _parse(raw.decode("utf-8-sig", errors="replace"))
        # After the stream is joined, or a key could pass in two halves.
        text = without_secrets(json.dumps(body, ensure_ascii=False), secrets, MIN_KEY_LENGTH)
        body = json.loads(encodable(text))
    except ValueError, RecursionError:
        raise garbled(Text("model.not_json")) from None
    return body if body.get("choices") else responses.as_chat(body)


def _parse(text: str) -> Json:
    if text.lstrip().startswith("{"):
        return JSON.decode(text)
    if not (events := events_in(text)):
        raise ValueError("neither JSON nor a stream")
    failed = next((event for event in events if error_in(event)), None)
    if body := failed or responses.last_response(events) or join_chunks(events):
        return body
    raise Failure(Fault.DOWN, Text("model.broken_off"), Text("model.add_fallbacks"))
