"""What differs from group to group: the owner's groups file, and the admins' switches."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from .config import ChatSettings, language_of, names_in
from .files.store import Stored
from .files.yamlfile import FileError, Record
from .messages import Text, nearest
from .util.loose import Json
from .util.modules import plain_name

DEFAULT = "default"
# The names that owners may write before a colon, and the platform that each stands for.
_PLATFORMS = {"qq": "qq", "onebot": "qq", "milky": "qq", "telegram": "telegram", "satori": "satori"}


def group_key(written: str) -> str | None:
    """`123` is `qq:123`. None if it is no group's id."""
    platform, colon, group = written.replace("：", ":").partition(":")
    if not colon:
        return f"qq:{written}" if re.fullmatch(r"\d+|[0-9A-Fa-f]{32}", written) else None
    known = _PLATFORMS.get(platform.lower())
    return f"{known}:{group}" if known and group else None


class _Entry(BaseModel):
    groups: list[str]
    enabled: bool | None = None
    only: list[str] | None = None
    exclude: list[str] | None = None
    chat: bool | None = None
    persona: str | None = None
    announce: bool | None = None
    language: Literal["zh", "en"] | None = None
    rate_limit: int | None = Field(default=None, ge=0)
    daily_limit: int | None = Field(default=None, ge=0)

    @field_validator("groups", "only", "exclude", mode="before")
    @classmethod
    def _names(cls, value: Any) -> Any:
        return value if isinstance(value, dict | bool) else names_in(value)

    @field_validator("enabled", "chat", "announce", mode="before")
    @classmethod
    def _yes_or_no(cls, value: Any) -> Any:
        return {"是": True, "否": False}.get(str(value), value)

    @field_validator("language", mode="before")
    @classmethod
    def _language(cls, value: Any) -> str:
        return language_of(value)


@dataclass
class GroupRules:
    """The fields that the file sets for every group, and for those that it names."""

    default: Json = field(default_factory=dict)
    named: dict[str, Json] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.named) + bool(self.default)

    @property
    def tool_names(self) -> set[str]:
        lists = (each.get(key) for each in (self.default, *self.named.values()) for key in _LISTS)
        return {name for names in lists for name in names or ()}

    def apply(self, settings: ChatSettings, group: str) -> ChatSettings:
        """A private chat, which has no group, is no way round what every group is denied."""
        if not group:
            return replace(settings, **{k: v for k, v in self.default.items() if k in _LISTS})
        return replace(settings, **self.named.get(group, self.default))


_LISTS = ("only", "exclude")
_KEYS = list(_Entry.model_fields)


def parse_groups(records: list[Record]) -> tuple[GroupRules, list[Text]]:
    """Any fault refuses the whole file, since the entry at fault may be a restriction."""
    rules = GroupRules()
    for record in records:
        entry = _read(record)
        fields = entry.model_dump(exclude={"groups"}, exclude_none=True)
        fields |= {key: frozenset(map(plain_name, fields[key])) for key in _LISTS if key in fields}
        for written in entry.groups:
            if written.lower() == DEFAULT:
                for each in (rules.default, *rules.named.values()):
                    each.update(fields)
            elif key := group_key(written):
                rules.named.setdefault(key, dict(rules.default)).update(fields)
            else:
                raise FileError(record.line, "files.bad_group", group=written)
    return rules, []


def _read(record: Record) -> _Entry:
    for key in record.keys() - set(_KEYS):
        raise FileError(record.line, "files.unknown_key", key=key, hint=nearest(str(key), _KEYS))
    if record.get("groups") is None:
        raise FileError(record.line, "files.needs_key", key="groups", hint="")
    # `only:` with nothing after it allows nothing.
    values = {
        key: "" if value is None and key in _LISTS else value for key, value in record.items()
    }
    try:
        return _Entry.model_validate({k: v for k, v in values.items() if v is not None})
    except ValidationError as error:
        key = next((part for part in error.errors()[0]["loc"] if part in _KEYS), "")
        raise FileError(record.line, "files.bad_value", key=key) from None


class Switches(Stored):
    """What was switched off with `/llmcall off`, and by whom: "admin" or "superuser"."""

    VERSION: ClassVar[int] = 2

    # By group.
    off: dict[str, str] = {}
    # By group, then by plugin or outside tool.
    tools_off: dict[str, dict[str, str]] = {}

    @classmethod
    def upgraded(cls, stored: Json) -> Json:
        return stored | {"off": {f"qq:{group}": by for group, by in stored.get("off", {}).items()}}

    def apply(self, settings: ChatSettings, group: str) -> ChatSettings:
        """They narrow what the file allows, and never widen it."""
        if group in self.off:
            settings = replace(settings, enabled=False)
        if tools := self.tools_off.get(group):
            settings = replace(settings, exclude=settings.exclude.union(map(plain_name, tools)))
        return settings
