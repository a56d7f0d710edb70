"""Gets one answer from one endpoint, and learns how that endpoint wants to be asked."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from nonebot import logger

from ..config import Endpoint
from ..messages import Text
from ..util.loose import Json
from ..util.text import HAN
from .answer import Answer, LostCall, read_answer
from .body import read_body
from .diagnosis import ProviderError, diagnose, quote
from .dialect import RESPONSES, Dialect
from .failure import Failure, Fault
from .history import history_for
from .hosts import host_of
from .usage import Usage, read_usage

if TYPE_CHECKING:
    from .client import Client

# In bytes. A longer response can take milliseconds to read, so a thread reads it.
LONG_RESPONSE = 4000

# Groq, Ollama and llama.cpp answer with an error when they can't read the model's call.
_UNREADABLE_CALL = re.compile(r"tool_use_failed|(parsing|to parse) tool call", re.IGNORECASE)


class Provider:
    def __init__(self, endpoint: Endpoint, secrets: Sequence[str]) -> None:
        self.endpoint, self._secrets = endpoint, secrets
        self._host = host_of(endpoint)
        self._dialect = Dialect.first_guess(endpoint, self._host)
        self._has_worked = False
        self._client: Client | None = None
        self._building = asyncio.Lock()

    async def client(self) -> Client:
        """Built on first use. Raises Failure."""
        async with self._building:
            if self._client is None:
                self._client = await asyncio.to_thread(self._build_client)
            return self._client

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def complete(self, request: Json, seconds: float) -> Answer:
        """Raises Failure."""
        client = await self.client()
        billed: list[Usage] = []
        try:
            answer = await asyncio.wait_for(self._ask_twice(client, request, billed), seconds)
            return replace(answer, usage=sum(billed, Usage()))
        except TimeoutError:
            cause = Text("model.timed_out", seconds=seconds)
            failure = Failure(Fault.SLOW, cause, Text("model.allow_more_time"))
        except LostCall:
            failure = Failure(Fault.GARBLED, Text("model.lost_call"), Text("model.use_tool_model"))
        except ProviderError as error:
            failure = diagnose(error, self._secrets)
        except Failure as error:
            failure = error
        except Exception as error:
            # The errors of the HTTP and SOCKS libraries, which share no base.
            cause = Text("model.unreachable", error=self._describe(error.__cause__ or error))
            failure = Failure(Fault.DOWN, cause, Text("model.check_network"))
        # A new one, raised out here, so that no traceback carries the provider's own words.
        raise replace(failure, usage=sum(billed, Usage()))

    def _build_client(self) -> Client:
        try:
            from .client import Client

            return Client(self.endpoint.url.removesuffix(RESPONSES), self.endpoint.key)
        except Exception as error:
            cause = Text("model.no_client", error=self._describe(error))
        raise Failure(Fault.SETUP, cause, Text("model.check_proxy"))

    def _describe(self, error: BaseException) -> str:
        return f"{type(error).__name__} {quote(error, self._secrets)}".strip()

    async def _ask_twice(self, client: Client, request: Json, billed: list[Usage]) -> Answer:
        try:
            return await self._ask_until_accepted(client, request, billed)
        except LostCall:
            logger.info("Model {} wrote a call that can't be read; asking again", self.endpoint)
            return await self._ask_until_accepted(client, _with_reminder(request), billed)

    async def _ask_until_accepted(
        self, client: Client, request: Json, billed: list[Usage]
    ) -> Answer:
        first = dialect = self._dialect
        refusal = None
        while True:
            try:
                answer = await self._ask(client, dialect, request, billed)
                break
            except ProviderError as error:
                if _UNREADABLE_CALL.search(error.words):
                    raise LostCall from None
                # A relay may pass on advice to use an API that the relay itself lacks.
                if refusal and dialect.path != first.path and error.status in (404, 405):
                    raise refusal from None
                if not (following := self._after(error, dialect)):
                    raise
                refusal, dialect = error, following
        # Only now, so that a request which fails in any form teaches nothing.
        if dialect != first:
            logger.info("Model {} is asked in this way from now on: {}", self.endpoint, dialect)
            self._dialect = dialect
        self._has_worked = True
        return answer

    def _after(self, error: ProviderError, dialect: Dialect) -> Dialect | None:
        fault = diagnose(error, self._secrets).fault
        if fault not in (Fault.REJECTED, Fault.SETUP, Fault.GARBLED):
            return None
        # Some refusals name no field. Ours are suspect until they have been accepted once.
        may_be_ours = fault is Fault.REJECTED and not self._has_worked
        return dialect.after_refusal(error.words, guess=may_be_ours)

    async def _ask(
        self, client: Client, dialect: Dialect, request: Json, billed: list[Usage]
    ) -> Answer:
        author = (id(self), dialect.path)
        history = history_for(author, self._host, request["messages"])
        body = dialect.body(self.endpoint, request | {"messages": history})
        raw = await client.post(dialect.path, body)
        if len(raw) > LONG_RESPONSE:
            answer = await asyncio.to_thread(self._read, raw, request, billed)
        else:
            answer = self._read(raw, request, billed)
        answer.message.author = author
        return answer

    def _read(self, raw: bytes, request: Json, billed: list[Usage]) -> Answer:
        body = read_body(raw, self._secrets)
        billed.append(read_usage(body))
        return read_answer(body, request["messages"], request.get("tools", ()))


def _with_reminder(request: Json) -> Json:
    """It joins the last message, because some chat templates demand that roles take turns."""
    *earlier, last = messages = request["messages"]
    language = "zh" if HAN.search(str(messages[0]["content"])) else "en"
    content = f"{last['content']}\n{Text('model.call_properly').render(language)}"
    return request | {"messages": [*earlier, last | {"content": content}]}
