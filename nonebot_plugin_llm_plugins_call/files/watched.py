"""Files that owners edit while the bot runs."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from nonebot import logger

from ..messages import Text
from .store import write_atomically
from .yamlfile import FileError, Record, is_blank, parse_records, read_bytes

# A file's value and warnings. A parser raises FileError if it has no value to give.
type Parsed[T] = tuple[T, list[Text]]
type Parser[T] = Callable[[list[Record]], Parsed[T]]


class WatchedFile[T]:
    """The last good reading of a file.

    A file that restricts something has a folder for `backups`, so that its last good reading
    outlives a restart. An `optional` one may be missing or empty.
    """

    def __init__(
        self, path: Path | None, parse: Parser[T], backups: Path | None = None, optional=False
    ) -> None:
        self.path = path
        self.value, self.warnings = parse([])
        self.error: Text | None = None
        # False until a reading is good, now or before a restart.
        self.known = path is None
        self._parse, self._optional = parse, optional
        self._backup = backups and path and backups / f"{crc32(bytes(path)):08x}-{path.name}"
        self._stamp: object = ()

    async def refresh(self) -> bool:
        """Whether the file had changed."""
        if self.path is None or (stamp := _stamp(self.path)) == self._stamp:
            return False
        self._stamp = stamp
        await asyncio.to_thread(self._read, self.path)
        if self.error:
            kept = "The last good version stays" if self.known else "No version of it is"
            logger.error("{}: {}. {} in use.", self.path, self.error, kept)
        else:
            for warning in self.warnings:
                logger.warning("{}: {}", self.path, warning)
        return True

    def _read(self, path: Path) -> None:
        if self._backup and not self.known:
            with suppress(FileError):
                self.value, self.warnings = self._parse(parse_records(read_bytes(self._backup)))
                self.known = True
        try:
            data = b"" if self._optional and not path.exists() else read_bytes(path)
            records = parse_records(data)
            # A failed save leaves nothing, or only the comments at the top.
            suspect = self._backup and not self._optional and (self.value or b"#" not in data)
            if suspect and is_blank(data):
                raise FileError(None, "files.blank")
            self.value, self.warnings = self._parse(records)
        except FileError as error:
            self.error = error.text
        except Exception as error:
            self.error = Text("files.unreadable", cause=type(error).__name__)
        else:
            self.error, self.known = None, True
            self._back_up(data)

    def _back_up(self, data: bytes) -> None:
        try:
            if self._backup and (data or self._backup.exists()):
                self._backup.parent.mkdir(exist_ok=True)
                write_atomically(self._backup, data)
        except OSError as error:
            logger.warning("Cannot keep a copy of {}: {}", self.path, error)
            # An older copy would lack the newest restrictions.
            with suppress(OSError):
                self._backup.unlink()  # pyright: ignore[reportOptionalMemberAccess]


def _stamp(path: Path) -> object:
    with suppress(OSError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size, found.st_ino
