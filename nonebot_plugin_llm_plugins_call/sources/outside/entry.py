"""One service of the tools file, and the rules that its tools are under."""

import os
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from nonebot.adapters import Bot, Event
from nonebot.permission import SUPERUSER, Permission
from pydantic import BaseModel, field_validator

from ...platforms import platform_for
from .tool import OutsideTool


async def _is_admin(bot: Bot, event: Event) -> bool:
    platform = platform_for(bot.type)
    return bool(platform and platform.group(event) and await platform.is_admin(bot, event))


_PERMISSIONS = {"everyone": Permission(), "admin": SUPERUSER | _is_admin, "superuser": SUPERUSER}


@dataclass(frozen=True)
class Position:
    """Where in the tools file. The servers of one pasted file share theirs."""

    line: int
    number: int


class Polling(BaseModel, extra="forbid"):
    operation: str
    id: str
    status: str
    pending: list[str] | str


class Entry(BaseModel):
    """With `${NAME}` filled in, so only its `label` is ever shown."""

    kind: str
    label: str
    position: Position
    folder: Path
    language: str
    secrets: list[str]

    only: list[str] | None = None
    permission: Literal["everyone", "admin", "superuser"] | None = None
    confirm: bool | list[str] = []
    headers: dict[str, str] = {}

    openapi: str = ""
    manifest: str = ""
    server: str = ""
    poll: Polling | None = None
    images: str = ""

    mcp: list[str] | str = ""
    env: dict[str, str] = {}
    cwd: str = ""
    # What a pasted server says of its transport, and its own lists of tools, as patterns.
    sse: bool = False
    included: list[str] | None = None
    excluded: list[str] = []

    search: str = ""
    url: str = ""
    sites: list[str] = []
    key: str = ""

    @field_validator("only", "sites", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return re.findall(r"[^\s,，]+", value) if isinstance(value, str) else value

    def is_same_but_for_position(self, other: Entry) -> bool:
        return self.model_dump(exclude={"position"}) == other.model_dump(exclude={"position"})

    def keeps(self, name: str) -> bool:
        def is_among(patterns: list[str]) -> bool:
            return any(fnmatchcase(name, pattern) for pattern in patterns)

        if is_among(self.excluded) or not (self.included is None or is_among(self.included)):
            return False
        return self.only is None or name in self.only

    def governed(self, tool: OutsideTool) -> OutsideTool:
        """The tool under this entry's rules. What can destroy is for superusers, confirmed."""
        permission = self.permission or ("superuser" if tool.destructive else "everyone")
        confirm = self.confirm
        if not isinstance(confirm, bool):
            confirm = True if tool.destructive or tool.name in confirm else None
        allowed = _PERMISSIONS[permission]
        return replace(tool, permission=allowed, confirm=confirm, secrets=self.secrets)


def path_beside(folder: Path, written: str) -> Path:
    """Owners copy paths from Windows too."""
    return folder / os.path.expanduser(written.replace("\\", "/"))
