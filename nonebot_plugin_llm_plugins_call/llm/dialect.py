"""How a request is put to one endpoint, and what to try when the endpoint refuses it."""

import re
from dataclasses import dataclass, replace

from ..config import Endpoint
from ..util.loose import Json
from . import responses
from .hosts import EFFORTS, Host

CHAT, RESPONSES = "/chat/completions", "/responses"

_THINKING = re.compile(r"think|reasoning|effort|思考", re.IGNORECASE)
_WANTS_NO_EFFORT = re.compile(r"set reasoning_effort to .?none", re.IGNORECASE)
_WANTS_RESPONSES = re.compile(r"v1/responses|responses (api|endpoint)", re.IGNORECASE)
_WANTS_STREAM = re.compile(r"only supports? stream|stream.{0,20}must be (set to )?true", re.I)
_USAGE_OPTION = re.compile(r"stream_options|include_usage")


@dataclass(frozen=True)
class Dialect:
    path: str
    stream: bool
    # The first is sent. None where we know of none, and empty where none is to be sent.
    switches: tuple[Json, ...] | None
    # Many providers count a stream's tokens only when asked.
    asks_usage: bool = True

    @classmethod
    def first_guess(cls, endpoint: Endpoint, host: Host) -> Dialect:
        owner_chose = _THINKING.search(str(endpoint.extra_body))
        return cls(
            path=RESPONSES if endpoint.url.endswith(RESPONSES) else CHAT,
            stream=bool(endpoint.stream or endpoint.extra_body.get("stream")),
            switches=() if owner_chose else host.switches,
        )

    @property
    def switch(self) -> Json:
        return self.switches[0] if self.switches else {}

    def body(self, endpoint: Endpoint, request: Json) -> Json:
        usage = {"stream_options": {"include_usage": True}} if self._sends_usage_option else {}
        body = {"model": endpoint.model, **self.switch, **usage, **endpoint.extra_body, **request}
        if self.stream:
            body["stream"] = True
        return responses.from_chat(body) if self.path == RESPONSES else body

    def after_refusal(self, words: str, *, guess: bool) -> Dialect | None:
        """The next to try. With `guess`, our own fields go even if the refusal names none."""
        if self.switches is None and _WANTS_NO_EFFORT.search(words):
            return replace(self, switches=EFFORTS)
        if self.path == CHAT and _WANTS_RESPONSES.search(words):
            return replace(self, path=RESPONSES)
        if not self.stream and _WANTS_STREAM.search(words):
            return replace(self, stream=True)
        if self._sends_usage_option and _USAGE_OPTION.search(words):
            return replace(self, asks_usage=False)
        if self.switches and _THINKING.search(words):
            return replace(self, switches=self.switches[1:])
        if self.switches and guess:
            return replace(self, switches=())
        if self._sends_usage_option and guess:
            return replace(self, asks_usage=False)
        return None

    @property
    def _sends_usage_option(self) -> bool:
        return self.stream and self.asks_usage and self.path == CHAT
