"""HTTP to one provider. Importing this and building a client are slow, so both need a thread."""

import json
import ssl
from base64 import b64encode
from functools import cache, partial
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import certifi
from aiohttp_socks import ProxyConnector, ProxyType
from yarl import URL

from ..config import LOOPBACK_HOSTS
from ..util.loose import Json
from .diagnosis import ProviderError

# Servers often drop an idle connection after 5 s, and a POST that meets the drop is lost.
IDLE_SECONDS = 4
# Desktop proxy settings write `socks://`.
_SOCKS = ("socks", "socks5", "socks5h")


class Client:
    def __init__(self, url: str, key: str) -> None:
        written = URL(url)
        self._url, self._proxy, self._tls = written.with_user(None), _proxy_for(written), _tls()
        self._headers = {
            "Authorization": _authorization(written, key),
            "Accept": "application/json",
            "User-Agent": "nonebot-plugin-llm-plugins-call",
        }
        # It belongs to the event loop, so the first request opens it.
        self._session: aiohttp.ClientSession | None = None

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def post(self, path: str, body: Json) -> bytes:
        """The whole response, streamed or not. Raises ProviderError, or a network error."""
        self._session = self._session or self._open()
        url = (self._url / path.lstrip("/")).with_query(self._url.query)
        # Not the session's headers, which would show the key to a proxy.
        async with self._session.post(url, json=body, headers=self._headers) as response:
            if response.status < 300:
                return await response.read()
            wait = response.headers.get("Retry-After", "")
            said = _said(await response.text(errors="replace"))
        raise ProviderError(response.status, said, int(wait) if wait.isdecimal() else 0)

    def _open(self) -> aiohttp.ClientSession:
        proxy, connect = self._proxy, aiohttp.TCPConnector
        if proxy and proxy.scheme in _SOCKS:
            address = proxy.host or "", proxy.port or 1080
            connect = partial(
                ProxyConnector, *address, ProxyType.SOCKS5, proxy.user, proxy.password
            )
            proxy = None
        return aiohttp.ClientSession(
            connector=connect(ssl=self._tls, keepalive_timeout=IDLE_SECONDS),
            proxy=proxy,
            json_serialize=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
            # The caller keeps the time.
            timeout=aiohttp.ClientTimeout(),
        )


def _authorization(url: URL, key: str) -> str:
    if url.user or url.password:
        return "Basic " + b64encode(f"{url.user or ''}:{url.password or ''}".encode()).decode()
    return f"Bearer {key or 'none'}"


def _proxy_for(url: URL) -> URL | None:
    """aiohttp's own reading of the environment knows neither ALL_PROXY nor SOCKS."""
    proxies = getproxies()
    written = proxies.get(url.scheme) or proxies.get("all")
    if not written or url.host in LOOPBACK_HOSTS or proxy_bypass(f"{url.host}:{url.port}"):
        return None
    proxy = URL(written if "://" in written else f"http://{written}")
    if proxy.scheme not in ("http", "https", *_SOCKS):
        raise ValueError(f"unsupported proxy scheme {proxy.scheme}")
    return proxy


@cache
def _tls() -> ssl.SSLContext:
    """Some Pythons come with no certificates, so certifi's are added to the system's."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _said(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text.strip()
