"""Cards, files and the like, as a few words that the model can read."""

import json
import re
from dataclasses import dataclass
from html import unescape
from typing import Any

from ..messages import Text
from ..util.loose import mapping, sequence
from ..util.text import cut, encodable, one_line

MAX_TITLE = 100
# A longer link is left out, since half of one is of no use.
MAX_LINK = 350
_LINK_FIELDS = ("qqdocurl", "jumpUrl", "jump_url", "link", "url")


@dataclass(frozen=True)
class Media:
    # A key of `parts.yaml`.
    kind: str
    # As the platform gave them, so of any type.
    title: Any = ""
    link: Any = ""

    def words(self, language: str) -> str:
        # With brackets, a title could end its label or pass for a placeholder.
        title = one_line(re.sub(r"[\[\]]", " ", str(self.title or "")))
        about = encodable(f"{cut(title, MAX_TITLE)} {_web_link(self.link)}".strip())
        kind = Text(f"parts.{self.kind}")
        return Text("parts.titled" if about else "parts.bare", kind=kind, about=about).render(
            language
        )


def joined(*texts: Any) -> str:
    """A title made of those fields that hold text, each once."""
    return " ".join(dict.fromkeys(text for text in texts if text and isinstance(text, str)))


def json_card(payload: Any) -> Media:
    """QQ's share cards and mini programs. Each app names its own entry under `meta`."""
    try:
        card = mapping(json.loads(payload) if isinstance(payload, str) else payload)
    except ValueError, RecursionError:
        return Media("card")
    about = next(filter(None, map(mapping, mapping(card.get("meta")).values())), {})
    if card.get("app") == "com.tencent.multimsg":
        lines = (mapping(line).get("text") for line in sequence(about.get("news")))
        return Media("forward", joined(about.get("source"), *lines))
    title = joined(*map(about.get, ("title", "name", "nickname", "desc", "address")))
    link = next(filter(_web_link, map(about.get, _LINK_FIELDS)), "")
    return Media("card", title or joined(card.get("prompt")), link)


def xml_card(payload: Any) -> Media:
    """QQ's older cards. They are often not well formed, so no parser reads them."""

    def first(pattern: str) -> str:
        found = re.search(pattern, str(payload)[:10000])
        return unescape(found[1]) if found else ""

    title = first(r"<title[^<>]*>(?:<!\[CDATA\[)?([^<]*)") or first(r'\bbrief="([^"]*)"')
    kind = "forward" if first(r'\baction="(viewMultiMsg)"') else "card"
    return Media(kind, title, first(r'\burl="([^"]*)"'))


def _web_link(link: Any) -> str:
    """Clients also put paths on their own disk where a link belongs."""
    fits = isinstance(link, str) and len(link) <= MAX_LINK
    return link if fits and re.fullmatch(r"https?://[^\s\[\]]+", link) else ""
