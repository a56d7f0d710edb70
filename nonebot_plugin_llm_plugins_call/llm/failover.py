"""Gets one answer from the first endpoint that gives one, in the time allowed."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import monotonic

from nonebot import logger

from ..config import Endpoint
from ..messages import Text
from ..util.loose import Json
from .answer import Answer
from .failure import Failure, Fault
from .provider import Provider
from .usage import Usage

MAX_CONCURRENT = 32
MAX_QUEUED = 256
# After a failure an endpoint goes last for this long; after several in a row it is skipped.
REST_SECONDS = 30
FAILURES_TO_SKIP = 3
MAX_RETRY_AFTER = 300

type FailureCallback = Callable[[Endpoint, Failure], object]


@dataclass
class EndpointHealth:
    provider: Provider
    report: FailureCallback
    failure: Failure | None = None
    failures: int = 0
    answered: bool = False
    doubted_until: float = 0
    skipped_until: float = 0

    async def complete(self, request: Json, seconds: float) -> Answer:
        try:
            answer = await self.provider.complete(request, seconds)
        except Failure as failure:
            self.record(failure)
            raise
        self.failure, self.failures, self.doubted_until, self.skipped_until = None, 0, 0, 0
        self.answered = True
        return answer

    def record(self, failure: Failure) -> None:
        logger.warning("Model {} failed: {}", self.provider.endpoint, failure)
        if failure.fault is not Fault.FILTERED:
            self.failure, self.doubted_until = failure, monotonic() + REST_SECONDS
        # A member's sentence can cause these, and must not take the model from everyone.
        if failure.fault not in (Fault.FILTERED, Fault.REJECTED, Fault.GARBLED):
            self.failures += 1
            rest = REST_SECONDS if self.failures >= FAILURES_TO_SKIP else 0
            asked = min(failure.retry_after, MAX_RETRY_AFTER)
            self.skipped_until = monotonic() + max(rest, asked)
        self.report(self.provider.endpoint, failure)


class Model:
    def __init__(self, endpoints: Sequence[Endpoint], timeout: float) -> None:
        secrets = [endpoint.key for endpoint in endpoints if endpoint.key]
        self.endpoints = [EndpointHealth(Provider(e, secrets), self._report) for e in endpoints]
        self.timeout = timeout
        # Each hears of every endpoint's failure, even when a fallback then answers.
        self.on_failure: list[FailureCallback] = []
        self._slots = asyncio.Semaphore(MAX_CONCURRENT)
        self._pending = 0

    async def warm_up(self) -> None:
        """Builds each client in a thread, so that the first request need not. It sends nothing."""
        for each in self.endpoints:
            try:
                await each.provider.client()
            except Failure as failure:
                each.record(failure)

    async def close(self) -> None:
        for each in self.endpoints:
            await each.provider.close()

    async def complete(self, messages: Sequence[Json], tools: Sequence[Json] = ()) -> Answer:
        """Raises Failure."""
        if not self.endpoints:
            raise Failure(Fault.UNSET, Text("model.none_set"))
        if self._pending >= MAX_CONCURRENT + MAX_QUEUED:
            raise Failure(Fault.BUSY, Text("model.queue_full"))
        deadline = monotonic() + self.timeout
        self._pending += 1
        try:
            await self._take_slot()
            try:
                request = {"messages": messages} | ({"tools": tools} if tools else {})
                return await self._first_answer(request, deadline)
            finally:
                self._slots.release()
        finally:
            self._pending -= 1

    def _report(self, endpoint: Endpoint, failure: Failure) -> None:
        for callback in self.on_failure:
            try:
                callback(endpoint, failure)
            except Exception as error:
                # With no traceback, whose variables could show a key.
                logger.error("A callback for model failures raised {!r}", error)

    async def _take_slot(self) -> None:
        # With less than half its time left, an endpoint would be blamed for our queue.
        patience = self.timeout / 2 if self._slots.locked() else None
        try:
            await asyncio.wait_for(self._slots.acquire(), patience)
        except TimeoutError:
            raise Failure(Fault.BUSY, Text("model.queued_too_long")) from None

    async def _first_answer(self, request: Json, deadline: float) -> Answer:
        now = monotonic()
        awake = [each for each in self.endpoints if each.skipped_until <= now]
        queue = sorted(awake, key=lambda each: each.doubted_until > now)
        failure = self.endpoints[0].failure or Failure(Fault.SLOW, Text("model.no_time_left"))
        retried, wasted = False, Usage()
        while queue and (left := deadline - monotonic()) > 0:
            each = queue.pop(0)
            try:
                # A hang must leave time for the endpoints after it.
                answer = await each.complete(request, left / (len(queue) + 1))
                return replace(answer, usage=answer.usage + wasted)
            except Failure as error:
                failure, wasted = error, wasted + error.usage
            if failure.fault is Fault.FILTERED:
                break
            passing = failure.fault is Fault.DOWN and each.skipped_until <= monotonic()
            if passing and not queue and not retried:
                retried = True
                queue.append(each)
        raise Failure(failure.fault, failure.cause, failure.remedy, usage=wasted)
