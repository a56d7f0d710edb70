"""A model provider on loopback, whose answers come from a function."""

import inspect
import json
from contextlib import asynccontextmanager

from aiohttp import web


def call(name, command=None, /, **arguments):
    """One tool call."""
    if command is not None:
        arguments["command"] = command
    function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {"id": f"call_{name}", "type": "function", "function": function}


def completion(answer):
    """A response body for some text, one call, or a list of calls."""
    message = {"role": "assistant", "content": answer}
    if not isinstance(answer, str):
        calls = answer if isinstance(answer, list) else [answer]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    about = {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted"}
    return about | {"choices": [choice], "usage": usage}


def offered(body):
    """A request's tool descriptions, by name."""
    functions = (tool["function"] for tool in body.get("tools", ()))
    return {function["name"]: function.get("description", "") for function in functions}


@asynccontextmanager
async def model_server(respond, tls=None):
    """Yields the base URL. `respond(body, request)` gives a response, or `completion`'s input."""

    async def handle(request):
        answer = respond(await request.json(), request)
        answer = await answer if inspect.isawaitable(answer) else answer
        is_response = isinstance(answer, web.StreamResponse)
        return answer if is_response else web.json_response(completion(answer))

    app = web.Application(client_max_size=1 << 26)
    app.router.add_post("/{path:.*}/chat/completions", handle)
    app.router.add_post("/{path:.*}/responses", handle)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{runner.addresses[0][1]}/v1"
    finally:
        await runner.cleanup()
