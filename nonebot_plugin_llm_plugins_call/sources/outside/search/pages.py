"""Reads a page that a search returned, and no other."""

import asyncio
import re
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec

from aiohttp import ClientError
from cachetools import TTLCache
from yarl import URL

from ....tools import Caller, Result, Session, invalid
from ....util.loose import Json
from ....util.text import one_line
from ..errors import ServiceError, cause_of, sayable
from ..fetch import Response, fetch
from ..results import as_result
from .engines import Hit

UNREADABLE = (ServiceError, ClientError, TimeoutError, ValueError)
MAX_PAGE = 3_000_000


@dataclass(frozen=True)
class Readable:
    """One reader serves every search entry, so a hit keeps what its own entry says."""

    hit: Hit
    sites: list[str]
    secrets: list[str]


# By session and URL.
readable = TTLCache[tuple[Session, str], Readable](maxsize=1000, ttl=600)


async def read_page(caller: Caller, arguments: Json) -> Result:
    if not (found := readable.get((caller.session, arguments["url"]))):
        return invalid(caller, "outside.not_a_result")
    hit = found.hit
    try:
        text = prose_of(await hit.readme()) if hit.readme else await _main_text(found)
    except UNREADABLE as error:
        # Some sites refuse anonymous readers.
        cause = sayable(cause_of(error), found.secrets)
        text = caller.text("outside.only_snippet", cause=cause, snippet=hit.snippet)
    return as_result(f"{hit.url}\n{text}")


def is_within(url: str | URL, sites: list[str]) -> bool:
    try:
        parsed = URL(url)
    except ValueError:
        return False
    host = f".{parsed.host}"
    allowed = not sites or any(host.endswith(f".{site}") for site in sites)
    return allowed and parsed.scheme in ("http", "https") and not parsed.user


def prose_of(readme: Response) -> str:
    """Without its front matter, badges and HTML."""
    markup = r"\A---\n.*?\n---|\[?!\[[^\[\]]*\]\([^()]*\)(\]\([^()]*\))?|<[^<>]*>"
    text = readme.body.decode(errors="replace")[:20000]
    return one_line(re.sub(markup, "", text, flags=re.DOTALL))


async def _main_text(found: Readable) -> str:
    if not find_spec("trafilatura"):
        raise ServiceError("outside.needs_pages")
    url = URL(found.hit.url)
    page = await fetch(url, max_bytes=MAX_PAGE, untrusted=lambda to: is_within(to, found.sites))
    text = await asyncio.to_thread(lambda: import_module("trafilatura").extract(page.body))
    if not text:
        raise ServiceError("outside.empty_page")
    return text
