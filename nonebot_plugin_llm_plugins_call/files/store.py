"""A small JSON file with a format version, written atomically and off the event loop."""

import asyncio
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from time import time
from typing import ClassVar

from nonebot import logger
from pydantic import BaseModel

from ..messages import Text, TextError
from ..util.loose import Json
from ..util.tasks import spawn

PAUSE_SECONDS = 2
_DAMAGED = Text("files.damaged")


class Stored(BaseModel):
    """The content of one file."""

    VERSION: ClassVar[int] = 1

    @classmethod
    def upgraded(cls, stored: Json) -> Json:
        """What an earlier version wrote, in today's format."""
        return stored


def write_atomically(path: Path, content: str | bytes) -> None:
    draft = path.with_name(path.name + ".tmp")
    with draft.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


class Store[T: Stored]:
    def __init__(self, path: Path, kind: Callable[[], T]) -> None:
        self.value, self.path = kind(), path
        # Why the file can't be read. It is then left as it is.
        self.error: Text | None = None
        self._dirty = False
        self._writer: asyncio.Task[None] | None = None
        self._turn, self._writing = asyncio.Lock(), Lock()
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] < self.value.VERSION:
                stored = self.value.upgraded(stored)
            if stored["version"] > self.value.VERSION:
                self.error = Text("files.newer", version=stored["version"])
            else:
                self.value = type(self.value).model_validate(stored)
        except FileNotFoundError:
            pass
        except ValueError, LookupError, TypeError, AttributeError, OSError:
            self.error = _DAMAGED
        if self.error:
            logger.error("Cannot read {}: {}", path, self.error)

    def start_afresh(self) -> None:
        """Keeps a damaged file under another name. A newer release will want its own back."""
        if self.error is _DAMAGED:
            with suppress(OSError):
                self.path.replace(self.path.with_name(f"{self.path.name}.{time():.0f}.unreadable"))
                self.error = None

    async def update(self, change: Callable[[T], object]) -> None:
        """The change applies only once it is on disk. Raises TextError if it can't be."""
        async with self._turn:
            if self.error:
                raise TextError("files.not_saved", cause=self.error)
            try:
                self.value = await asyncio.to_thread(self._changed_on_disk, change)
            except OSError as error:
                raise TextError("files.not_saved", cause=error.strerror) from None

    def _changed_on_disk(self, change: Callable[[T], object]) -> T:
        copy = type(self.value).model_validate(self.value.model_dump())
        change(copy)
        self._write(copy.model_dump())
        return copy

    def changed(self) -> None:
        """For counts: saves after a pause, so that a burst of changes shares one write."""
        self._dirty = True
        if self._writer is None or self._writer.done():
            self._writer = spawn(self._keep_saved())

    async def _keep_saved(self) -> None:
        while self._dirty:
            await asyncio.sleep(PAUSE_SECONDS)
            await self.save()

    async def save(self) -> None:
        async with self._turn:
            dirty, self._dirty = self._dirty, False
            try:
                if dirty and not self.error:
                    await asyncio.to_thread(self._write, self.value.model_dump())
            except OSError as error:
                logger.warning("Cannot save {}: {}", self.path, error)

    def _write(self, value: dict[str, object]) -> None:
        text = json.dumps({"version": self.value.VERSION, **value}, ensure_ascii=False)
        # A write that was cancelled at shutdown still runs in its thread.
        with self._writing:
            write_atomically(self.path, text)
