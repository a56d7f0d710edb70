"""A `Model` in this process, whose endpoints are scripted on a loopback server."""

import json
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from kit.model_server import model_server
from kit.world import KEY
from nonebot_plugin_llm_plugins_call.config import Endpoint
from nonebot_plugin_llm_plugins_call.llm import Failure, Model

ASKED = [{"role": "user", "content": "hi"}]


def status(code, body, **headers):
    return lambda *_: web.json_response(body, status=code, headers=headers)


def error(status_code, said="", **fields):
    return status(status_code, {"error": {"message": said, **fields}})


def page(code, text, content_type="text/html"):
    return lambda *_: web.Response(status=code, text=text, content_type=content_type)


def message(finish="stop", **fields):
    return status(200, {"choices": [{"message": fields, "finish_reason": finish}]})


def raw_call(arguments, name="plugins_weather", **fields):
    return message(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


def events(*bodies, drop=False):
    async def respond(body, request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(b": waiting\n\n")
        for each in bodies:
            await response.write(f"data: {json.dumps(each)}\n\n".encode())
        if drop:
            request.transport.close()
        else:
            await response.write(b"data: [DONE]\n\n")
        return response

    return respond


def stream(*deltas, finish="stop", then=(), drop=False):
    choices = [{"delta": delta} for delta in deltas] + [{"finish_reason": finish}]
    return events(*({"choices": [choice]} for choice in choices), *then, drop=drop)


class Asked(list):
    """The number of the endpoint that each request went to."""

    def __init__(self):
        self.bodies, self.paths = [], []


@asynccontextmanager
async def model_with(*scripts, seconds=10, path="", **options):
    """An endpoint for each script: a responder, an answer, or a list of them to give in turn."""
    asked = Asked()

    def respond(body, request):
        number = int(body["model"])
        asked.append(number)
        asked.bodies.append(body)
        asked.paths.append(request.path)
        script = scripts[number]
        script = script[asked.count(number) - 1] if isinstance(script, list) else script
        return script(body, request) if callable(script) else script

    async with model_server(respond) as url:
        endpoints = [Endpoint(url + path, str(n), KEY, **options) for n in range(len(scripts))]
        model = Model(endpoints, seconds)
        try:
            yield model, asked
        finally:
            await model.close()


async def answer_to(script, messages=ASKED, tools=(), **options):
    async with model_with(script, **options) as (model, _):
        return await model.complete(messages, tools)


async def failure_of(model, messages=ASKED, tools=()):
    with pytest.raises(Failure) as caught:
        await model.complete(messages, tools)
    return caught.value


def calls_of(answer):
    return [(call.name, call.arguments) for call in answer.calls]
