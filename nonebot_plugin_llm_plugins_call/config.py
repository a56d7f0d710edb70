"""The settings in `.env`, read as owners really write them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import yaml
from nonebot import get_plugin_config, logger
from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from .messages import Text, TextError, nearest

PREFIX = "plugins_call_"
# These never go through HTTP_PROXY.
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
OPENAI_URL = "https://api.openai.com/v1"

# Inside double quotes, dotenv reads the `\n` of `C:\new` as a line break.
_ESCAPES = str.maketrans(dict(zip("\a\b\f\n\r\t\v", (f"\\{c}" for c in "abfnrtv"), strict=True)))
_TEXT_SETTINGS = [PREFIX + name for name in ("key", "api_url", "llm", "persona")]
_FALLBACK_KEYS = {"api_url", "key", "llm", "extra_body", "stream"}
_FALLBACK_ALIASES = {"url": "api_url", "base_url": "api_url", "api_key": "key", "model": "llm"}


class SettingError(ValueError):
    """Names the setting and the remedy, and never a value that could be a key."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    extra_body: dict[str, Any] = field(default_factory=dict, repr=False)
    stream: bool = False

    def __str__(self) -> str:
        return f"{self.model} ({urlsplit(self.url).netloc.rpartition('@')[2]})"


@dataclass(frozen=True)
class ChatSettings:
    """What holds in one chat."""

    chat: bool = True
    persona: str = ""
    announce: bool = True
    language: str = "zh"
    rate_limit: int = 0
    # The group's own model calls a day. None: its share of the bot's.
    daily_limit: int | None = None
    enabled: bool = True
    # Plain names of modules and outside tools. `only` is None where all are allowed.
    only: frozenset[str] | None = None
    exclude: frozenset[str] = frozenset()


def language_of(written: object) -> str:
    """`zh-CN` and `EN` are languages too."""
    return re.split("[-_]", str(written).strip().lower())[0]


def names_in(written: object) -> list[str]:
    """A list of names, however it is punctuated."""
    return re.findall(r"[^\s,，、;；\[\]【】'\"“”‘’]+", str(written))


class Config(BaseModel):
    # `| str` lets text that isn't JSON reach the validators below.
    plugins_call_key: str = Field(default="", repr=False)
    plugins_call_api_url: str = ""
    plugins_call_llm: str = ""
    plugins_call_blacklist: list[str] | str = []
    plugins_call_metadata_file: Path | None = None
    plugins_call_tools_file: Path | None = None
    plugins_call_groups_file: Path | None = None
    plugins_call_language: Literal["zh", "en"] = "zh"
    plugins_call_timeout: float = Field(default=30, gt=0)
    plugins_call_rate_limit: int = Field(default=6, ge=0)
    plugins_call_daily_limit: int = Field(default=2000, ge=0)
    plugins_call_extra_body: dict[str, Any] | str = {}
    plugins_call_stream: bool = False
    plugins_call_fallbacks: list[Any] | str = Field(default=[], repr=False)
    plugins_call_chat: bool = True
    plugins_call_persona: str = ""
    plugins_call_announce: bool = True
    plugins_call_private: bool = False
    plugins_call_priority: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _ours(cls, values: dict[str, Any]) -> dict[str, Any]:
        known = list(cls.model_fields)
        ours = {}
        for written, value in values.items():
            # Notepad's BOM joins the first name, and `name: = value` defines "name:".
            name = written.strip("\ufeff:")
            if not name.startswith(PREFIX) or value is None or value == "":
                continue
            if name not in known:
                # A line that lacks its `=` has the value in the name.
                name = re.split(r"\W", name)[0]
                logger.warning("Unknown setting {}{}", name, nearest(name, known))
            elif written == name or name not in ours:
                ours[name] = value
        return ours

    @field_validator(*_TEXT_SETTINGS, mode="before")
    @classmethod
    def _text(cls, value: Any) -> str:
        return str(value).strip()

    @field_validator("plugins_call_language", mode="before")
    @classmethod
    def _language(cls, value: Any) -> str:
        return language_of(value)

    @field_validator("plugins_call_blacklist", mode="before")
    @classmethod
    def _names(cls, value: Any) -> list[str]:
        if isinstance(value, dict):
            raise ValueError('write a list of module names, such as ["a", "b"]')
        return names_in(value)

    @field_validator(
        "plugins_call_metadata_file",
        "plugins_call_tools_file",
        "plugins_call_groups_file",
        mode="before",
    )
    @classmethod
    def _path(cls, value: Any) -> Path:
        return Path(str(value).translate(_ESCAPES).replace("\\", "/")).expanduser().absolute()

    @field_validator("plugins_call_extra_body", mode="before")
    @classmethod
    def _object(cls, value: Any) -> dict[str, Any]:
        return _structure(value, dict, '{"enable_thinking": false}')

    @field_validator("plugins_call_fallbacks", mode="before")
    @classmethod
    def _array(cls, value: Any) -> list[Any]:
        example = '[{"api_url": "https://…", "key": "…", "llm": "…"}]'
        return _structure([value] if isinstance(value, dict) else value, list, example)

    def chat_settings(self) -> ChatSettings:
        names = ("chat", "persona", "announce", "language", "rate_limit")
        return ChatSettings(**{name: getattr(self, PREFIX + name) for name in names})

    def endpoints(self) -> tuple[list[Endpoint], list[Text]]:
        """The endpoints in the order to try them, and why any was left out."""
        first = {name: getattr(self, PREFIX + name) for name in _FALLBACK_KEYS}
        endpoints, problems = [], []
        for number, written in enumerate([None, *self.plugins_call_fallbacks]):
            try:
                values = _fallback(written, first) if number else first
                if values["api_url"] or values["key"] or values["llm"]:
                    endpoints.append(_endpoint(values, "" if number else PREFIX))
            except TextError as error:
                within = Text("files.fallback", number=number, cause=error.text)
                problems.append(within if number else error.text)
        return endpoints, problems


def _structure(value: Any, kind: type, example: str) -> Any:
    try:
        # YAML reads JSON, and also its look-alike with single quotes.
        value = yaml.safe_load(value) if isinstance(value, str) else value
    except yaml.YAMLError:
        value = None
    if not isinstance(value, kind):
        raise ValueError(f"write it as JSON on one line, such as {example}")
    return value


def _fallback(written: Any, first: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(written, dict):
        written = {"llm": written}
    names = (str(name).removeprefix(PREFIX) for name in written)
    values = {_FALLBACK_ALIASES.get(n, n): v for n, v in zip(names, written.values(), strict=True)}
    if values.keys() - _FALLBACK_KEYS:
        raise TextError("files.fallback_field", fields=", ".join(sorted(_FALLBACK_KEYS)))
    # Another provider gets neither the first one's key nor its options.
    elsewhere = {"key": "", "extra_body": {}, "stream": False} if values.get("api_url") else {}
    return first | elsewhere | {name: v for name, v in values.items() if v not in (None, "")}


def _endpoint(values: dict[str, Any], prefix: str) -> Endpoint:
    key = str(values["key"]).removeprefix("Bearer ").strip()
    url = str(values["api_url"]).rstrip("/").removesuffix("/chat/completions")
    if not values["llm"]:
        raise TextError("files.no_llm", prefix=prefix)
    if not url and not key:
        raise TextError("files.no_url", prefix=prefix)
    if url and not re.fullmatch(r"https?://([^\s/@]+@)?(\[[\da-f:]+\]|[\w.-]+)(:\d+)?(/\S*)?", url):
        raise TextError("files.bad_url", prefix=prefix)
    if not re.fullmatch(r"[!-~]*", key):
        raise TextError("files.bad_key", prefix=prefix)
    if not isinstance(body := values["extra_body"], dict):
        raise TextError("files.bad_body", prefix=prefix)
    return Endpoint(url or OPENAI_URL, str(values["llm"]), key, body, values["stream"] is True)


def load_config() -> Config:
    try:
        return get_plugin_config(Config)
    except ValidationError as error:
        causes = "; ".join(f"{_setting_of(each['loc'])}: {each['msg']}" for each in error.errors())
    # Raised out here because pydantic's own error quotes the value.
    raise SettingError(f"Bad setting in .env: {causes}")


def _setting_of(location: tuple[int | str, ...]) -> str:
    return next((part for part in map(str, location) if part.startswith(PREFIX)), PREFIX)
