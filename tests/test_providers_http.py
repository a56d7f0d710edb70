"""Proxies, certificates and who gets to see the key, on loopback."""

import asyncio
import os
import ssl
from contextlib import asynccontextmanager

import pytest
import trustme
from aiohttp import web

from kit.model_server import model_server
from kit.world import KEY
from nonebot_plugin_llm_plugins_call.config import Endpoint
from nonebot_plugin_llm_plugins_call.llm import Fault, Model, client
from tests.providers import ASKED, failure_of, model_with


async def pipe(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
    writer.close()


@asynccontextmanager
async def model_at(url):
    model = Model([Endpoint(url, "m", KEY)], 10)
    try:
        yield model
    finally:
        await model.close()


def says_authorization(_, request):
    return request.headers.get("Authorization", "nothing").replace(KEY, "the key")


@asynccontextmanager
async def http_proxy(url):
    """Yields its address, and a list of the request heads that it gets. It reaches only `url`."""
    heads, port = [], int(url.removesuffix("/v1").rpartition(":")[2])

    async def serve(reader, writer):
        heads.append(head := await reader.readuntil(b"\r\n\r\n"))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        if head.startswith(b"CONNECT"):
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            far_writer.write(head)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", heads


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context, whose authority the owner has named in SSL_CERT_FILE."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(client, "_tls", client._tls.__wrapped__)
    return context


@asynccontextmanager
async def socks_proxy():
    """Yields its address, and a list that grows with each connection. It reaches only loopback."""
    ports = []

    async def serve(reader, writer):
        await reader.read(257)
        writer.write(b"\5\0")
        ports.append(int.from_bytes((await reader.read(262))[-2:], "big"))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", ports[-1])
        writer.write(b"\5\0\0\1" + bytes(6))
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", ports


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("variables", "is_remote", "is_proxied"),
    [
        ({"all_proxy": "socks5://{}"}, True, True),
        ({"all_proxy": "socks5h://{}"}, True, True),
        ({"ALL_PROXY": "socks://{}/"}, True, True),
        ({"all_proxy": "socks4://{}", "http_proxy": "socks5://{}"}, True, True),
        ({"all_proxy": "socks://{}", "no_proxy": "127.0.0.1"}, True, False),
        ({"all_proxy": "socks5://{}"}, False, False),
    ],
)
async def test_a_socks_proxy_works(variables, is_remote, is_proxied, monkeypatch):
    if is_remote:
        monkeypatch.setattr(client, "LOOPBACK_HOSTS", ())
    async with socks_proxy() as (address, ports), model_with("ok") as (model, _):
        for name, value in variables.items():
            monkeypatch.setenv(name, value.format(address))
        assert (await model.complete(ASKED)).text == "ok"
    assert bool(ports) == is_proxied


async def test_a_client_that_cannot_be_built_is_a_failure_until_it_can(monkeypatch):
    monkeypatch.setattr(client, "LOOPBACK_HOSTS", ())
    async with socks_proxy() as (address, _), model_with("ok") as (model, _):
        monkeypatch.setenv("all_proxy", f"socks4://me:hunter2@{address}")
        await model.warm_up()
        assert model.endpoints[0].failure.fault is Fault.SETUP
        said = str(await failure_of(model))
        assert "ALL_PROXY" in said
        assert "hunter2" not in said
        monkeypatch.delenv("all_proxy")
        assert (await model.complete(ASKED)).text == "ok"


@pytest.mark.parametrize("written", ["http://me:p%40ss@{}", "me:p%40ss@{}"])
@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_an_http_proxy_works(scheme, written, tls, monkeypatch):
    monkeypatch.setattr(client, "LOOPBACK_HOSTS", ())
    server = model_server(says_authorization, tls if scheme == "https" else None)
    async with server as url, http_proxy(url) as (address, heads), model_at(url) as model:
        monkeypatch.setenv(f"{scheme}_proxy", written.format(address))
        assert (await model.complete(ASKED)).text == "Bearer the key"
    [head] = heads
    assert b"Proxy-Authorization: Basic bWU6cEBzcw==" in head
    assert (KEY.encode() in head) == (scheme == "http")


@pytest.mark.parametrize("is_trusted", [True, False])
@pytest.mark.parametrize("is_proxied", [True, False])
async def test_a_certificate_is_checked(is_proxied, is_trusted, tls, monkeypatch):
    monkeypatch.setattr(client, "LOOPBACK_HOSTS", ())
    if not is_trusted:
        monkeypatch.delenv("SSL_CERT_FILE")
    server = model_server(says_authorization, tls)
    async with server as url, socks_proxy() as (address, ports), model_at(url) as model:
        monkeypatch.setenv("all_proxy", f"socks5://{address}" * is_proxied)
        if is_trusted:
            assert (await model.complete(ASKED)).text == "Bearer the key"
        else:
            assert "CERTIFICATE_VERIFY_FAILED" in str(await failure_of(model))
    assert bool(ports) == is_proxied


async def test_a_password_in_the_url_is_sent_as_basic_authentication():
    server = model_server(says_authorization)
    async with server as url, model_at(url.replace("://", "://me:p%40ss@")) as model:
        assert (await model.complete(ASKED)).text == "Basic bWU6cEBzcw=="


async def test_a_query_in_the_url_stays_at_its_end():
    server = model_server(lambda _, request: request.path_qs)
    async with server as url, model_at(f"{url}?api-version=1") as model:
        assert (await model.complete(ASKED)).text == "/v1/chat/completions?api-version=1"


async def test_the_key_does_not_follow_a_redirect_to_another_server():
    async with model_server(says_authorization) as elsewhere:
        moved = {"Location": f"{elsewhere}/chat/completions"}
        async with model_with(lambda *_: web.Response(status=307, headers=moved)) as (model, _):
            assert (await model.complete(ASKED)).text == "nothing"
