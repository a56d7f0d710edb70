"""Keeps secrets out of text that goes to a log, a chat or a model."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from nonebot import get_driver

MASK = "***"
# A shorter value is more likely an ordinary word or number.
MIN_LENGTH = 6

_SECRET_NAME = re.compile(
    r"(?:keys?|tokens?|secrets?|passw(?:or)?ds?|cookies?|auth|authorization)(?![a-z])", re.I
)
_AMOUNT_NAME = re.compile(r"max|limit|tokens", re.I)
_CREDENTIAL_WORD = re.compile(
    r"密码|密钥|秘钥|口令|令牌|验证码|凭[证据]|登[录陆]|绑定"
    r"|(?<![a-z])(?:pass(?:word|wd)|pwd|s?token|(?:api_?)?key|secret|cookies?|ck|login|bind)(?![a-z])",
    re.IGNORECASE,
)
# A long run with several digits, or a key that a provider has half starred out. Not a date.
_KEY_SHAPE = re.compile(
    r"(?<![\w-])(?!\d{4}-\d\d?-\d\d?T[\d-]+(?![\w.+/=-]))"
    r"(?:(?=(?:[a-z_+/=.-]*\d){3})[\w.+/=-]{16,}|[\w-]*\*{3,}[\w-]+|sk-[\w-]+)",
    re.ASCII | re.IGNORECASE,
)


def secrets_in(value: object, name: str = "") -> Iterator[str]:
    """The values that stand under a name such as `…_key`, at any depth."""
    if isinstance(value, dict):
        for inner, each in value.items():
            yield from secrets_in(each, name if _SECRET_NAME.search(name) else str(inner))
    elif isinstance(value, list | set | tuple):
        for each in value:
            yield from secrets_in(each, name)
    elif isinstance(value, str | int) and _SECRET_NAME.search(name):
        is_amount = str(value).isdecimal() and _AMOUNT_NAME.search(name)
        if not is_amount:
            yield str(value).removeprefix("Bearer ")


def env_secrets(*, everything: bool = False) -> list[str]:
    """The secrets in `.env`, or all of its values."""
    return list(secrets_in(get_driver().config.model_dump(), "secret" if everything else ""))


def without_secrets(text: str, secrets: Iterable[str], min_length: int = MIN_LENGTH) -> str:
    """Masks values that are known to be secret."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= min_length and secret.isdecimal():
            text = re.sub(rf"(?<!\d){secret}(?!\d)", MASK, text)
        elif len(secret) >= min_length:
            text = text.replace(secret, MASK).replace(quote(secret, safe=""), MASK)
    return text


def without_keys(text: str) -> str:
    """Masks what is shaped like a key."""
    return _KEY_SHAPE.sub(MASK, text)


def has_credential(text: str) -> bool:
    return bool(_CREDENTIAL_WORD.search(text) or _KEY_SHAPE.search(text))


def masked_arguments(word: str, arguments: str) -> str:
    """A command's word is no secret, but it may tell that all of its arguments are."""
    hides_all = arguments.strip() and _CREDENTIAL_WORD.search(word)
    return f" {MASK}" if hides_all else without_credentials(arguments)


def without_credentials(text: str, *, context: str = "") -> str:
    """Masks a member's key or password. If `context` speaks of one, only the first word stays."""
    if has_credential(context):
        text = re.sub(r"(?s)(?<=\S)\s.*|(?<=[^\x00-\x7f])[!-~]{4}.*", f" {MASK}", text, count=1)
    if word := _CREDENTIAL_WORD.search(text):
        before = re.sub(r"(?<![!-~])[^\W_][!-~]{3,}", MASK, text[: word.start()], flags=re.ASCII)
        text = before + word[0] + (f" {MASK}" if text[word.end() :].strip() else "")
    return without_keys(text)
