"""Finds links in text. A QQ account can be banned for posting one."""

import re
from collections.abc import Collection

from linkify_it.tlds import TLDS

from .text import cut

_DOMAIN_ENDINGS = frozenset(ending.lower() for ending in TLDS)
_PATH = r"[\w\-.~:/?#@!$&*+,;=%]"
_URL = rf"(?:[a-z][a-z0-9+.-]{{1,15}}://|www\.){_PATH}*(?:\(\w+\){_PATH}*)?"
_HOST = r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}(?![a-z0-9])|\d{1,3}(?:\.\d{1,3}){3}"
_CANDIDATE = re.compile(
    rf"{_URL}|(?<![a-z0-9-])(?P<host>{_HOST})(?P<path>[:/?]{_PATH}*)?", re.ASCII | re.IGNORECASE
)
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()\s]*)\)")


def _link(found: re.Match[str]) -> str:
    """Empty if it only looks like one. QQ makes a link of a bare domain, but not of `main.go`."""
    labels = (found["host"] or "").lower().split(".")[1:]
    real = not labels or labels[-1].isdecimal() or not _DOMAIN_ENDINGS.isdisjoint(labels)
    return found[0].rstrip(".,;:!?") if real or "/" in (found["path"] or "") else ""


def links_in(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_link, _CANDIDATE.finditer(text)))))


def file_names_in(text: str) -> list[str]:
    """The links that are as likely to be files, such as `bot.py`."""
    return [link for link in links_in(text) if re.fullmatch(r"[\w-]+\.\w\w", link)]


def without_links(text: str, allowed: Collection[str] = (), *, mark: str = "") -> str:
    """`mark` shows where one stood."""

    def keep(found: re.Match[str]) -> str:
        return found[0] if _link(found) in ("", *allowed) else mark

    text = _MARKDOWN_LINK.sub(r"\1 \2 ", text)
    # Again until nothing changes: taking one link out can join the halves of another.
    while (cleaned := _CANDIDATE.sub(keep, text)) != text:
        text = cleaned
    return text


def speakable(text: str, limit: int, allowed: Collection[str] = (), *, mark: str) -> str:
    """The model's text as the bot may say it: short, and with only the allowed links."""
    text = re.sub(r"\n\s*\n", "\n", without_links(text[: 4 * limit], allowed, mark=mark)).strip()
    # Marks alone say nothing, and callers take an empty text for no answer.
    if not text.replace(mark, "").strip():
        return ""
    if len(text) <= limit:
        return text
    # Half a link is a link that nobody allowed, so the links go after the cut.
    return "\n".join(
        [without_links(cut(without_links(text, mark=mark), limit)), *links_in(text)[:3]]
    )
