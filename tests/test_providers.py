"""Failover between endpoints, and start-up, on loopback through the real HTTP client."""

import asyncio
import os
import sys
import threading

import pytest
from aiohttp import web

from kit.model_server import call, completion
from kit.process import PLUGIN, ROOT
from kit.world import KEY, running, words
from nonebot_plugin_llm_plugins_call.llm import Fault, Model, Usage, client, failover
from tests.providers import ASKED, error, failure_of, message, model_with, page, raw_call, status

WEATHER = call("plugins_weather", "/天气 北京")
FILTERED = error(400, code="1301")
FAILURES = {
    "empty": message(content=None),
    "web page": page(200, "<html>"),
    "400": error(400, "tools unsupported"),
    "401": error(401, f"Incorrect key {KEY}"),
    "402": error(402, "pay"),
    "429": status(429, {"error": "slow down"}, **{"Retry-After": "50"}),
    "500": error(500, "oops"),
}


def hang(*_):
    return asyncio.sleep(60)


@pytest.mark.parametrize("name", FAILURES)
async def test_the_next_endpoint_answers_and_then_goes_first(name):
    async with model_with(FAILURES[name], "ok") as (model, asked):
        assert [(await model.complete(ASKED)).text for _ in range(2)] == ["ok", "ok"]
    assert asked == [0, 1, 1]


async def test_a_hang_leaves_time_for_the_next_endpoint():
    async with model_with(hang, "ok", seconds=1) as (model, _):
        assert (await model.complete(ASKED)).text == "ok"
    assert model.endpoints[0].failure.fault is Fault.SLOW


async def test_what_a_filter_took_goes_to_no_other_endpoint():
    async with model_with(FILTERED, "ok") as (model, asked):
        assert [(await failure_of(model)).fault for _ in range(4)] == [Fault.FILTERED] * 4
    assert asked == [0] * 4


@pytest.mark.parametrize("passing", [FAILURES["500"], error(200, "down", code=502)])
async def test_a_passing_error_is_tried_once_more(passing):
    async with model_with([passing, "ok"]) as (model, _):
        answer = await model.complete(ASKED)
    assert (answer.text, answer.requests) == ("ok", 1)


async def test_callbacks_hear_of_a_failure_that_a_fallback_hides():
    heard = []
    async with model_with(FAILURES["402"], FAILURES["401"], "ok") as (model, _):
        model.on_failure.append(lambda *_: 1 / 0)
        model.on_failure.append(lambda end, failure: heard.append((end.model, failure.fault)))
        assert (await model.complete(ASKED)).text == "ok"
    assert heard == [("0", Fault.UNPAID), ("1", Fault.BAD_KEY)]


async def test_the_bill_includes_an_endpoint_that_answered_in_vain():
    async with model_with("", "ok") as (model, _):
        assert (await model.complete(ASKED)).usage == Usage(requests=2, tokens=220)
    async with model_with("", "") as (model, _):
        assert (await failure_of(model)).usage == Usage(requests=2, tokens=220)


@pytest.mark.parametrize(("name", "tries"), [("401", 3), ("429", 1), ("500", 3)])
async def test_a_dead_endpoint_rests_and_is_then_tried_again(name, tries, monkeypatch):
    async with model_with(FAILURES[name]) as (model, asked):
        for _ in range(6):
            await failure_of(model)
        assert len(asked) == tries
        later = failover.monotonic() + 60
        monkeypatch.setattr(failover, "monotonic", lambda: later)
        await failure_of(model)
        assert len(asked) == tries + 1


async def test_calls_are_capped_and_the_queue_is_bounded(monkeypatch):
    monkeypatch.setattr(failover, "MAX_CONCURRENT", 2)
    monkeypatch.setattr(failover, "MAX_QUEUED", 3)
    open_calls = [0]

    async def slow(*_):
        open_calls.append(open_calls[-1] + 1)
        await asyncio.sleep(0.01)
        open_calls.append(open_calls[-1] - 1)
        return "ok"

    async with model_with(slow, seconds=10) as (model, _):
        results = await asyncio.gather(
            *(model.complete(ASKED) for _ in range(7)), return_exceptions=True
        )
    assert [getattr(each, "fault", "ok") for each in results] == ["ok"] * 5 + [Fault.BUSY] * 2
    assert max(open_calls) <= 2


async def test_time_in_the_queue_counts(monkeypatch):
    monkeypatch.setattr(failover, "MAX_CONCURRENT", 1)
    async with model_with(hang, seconds=0.1) as (model, asked):
        await model.warm_up()
        failures = await asyncio.gather(failure_of(model), failure_of(model))
    assert ([each.fault for each in failures], asked) == ([Fault.SLOW, Fault.BUSY], [0])


async def test_loading_the_plugin_does_not_import_the_http_client(tmp_path):
    code = (
        "import nonebot, sys;"
        "nonebot.init(driver='~none', localstore_use_cwd=True, plugins_call_llm='m',"
        " plugins_call_api_url='http://127.0.0.1/v1');"
        f"sys.exit(not nonebot.load_plugin('{PLUGIN}') or 'aiohttp' in sys.modules)"
    )
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", code, cwd=tmp_path, env=env
    )
    assert await process.wait() == 0


@pytest.mark.parametrize("warm", [True, False])
async def test_a_client_is_built_once_and_off_the_event_loop(warm, monkeypatch):
    threads, build = [], client.Client
    monkeypatch.setattr(
        client, "Client", lambda *args: threads.append(threading.current_thread()) or build(*args)
    )
    async with model_with("ok") as (model, asked):
        if warm:
            await model.warm_up()
        assert (len(threads), asked) == (warm, [])
        await asyncio.gather(*(model.complete(ASKED) for _ in range(3)))
    assert len(threads) == 1
    assert threads[0] is not threading.current_thread()


async def test_no_model_is_a_failure_too():
    model = Model([], 1)
    await model.warm_up()
    assert (await failure_of(model)).text.render("zh") == "还没有配置模型"


async def test_on_a_real_bot(tmp_path):
    env = "plugins_call_announce=false\n"
    env += 'plugins_call_extra_body={"enable_thinking": false}'
    environ = {"OPENAI_ORG_ID": "org"}
    async with running(tmp_path, ["weather"], env, environ=environ) as world:
        model, ran = world.model, ["weather</天气 北京>"]

        async def say(*answers):
            room = world.room()
            return await room.say(f"@bot 说说天气{room.user}", *answers)

        assert await say(raw_call({"command": "/天气 北京"})) == ran
        assert model.requests[0]["enable_thinking"] is False
        assert "OpenAI-Organization" not in model.headers[0]
        for bad in (
            raw_call('{"command": "/天'),
            raw_call(""),
            raw_call("[]"),
            raw_call("{}", "x"),
        ):
            assert await say(bad, WEATHER) == ran
            _, _, echoed, result = model.requests[-1]["messages"]
            assert echoed["tool_calls"][0]["function"]["arguments"] == "{}"
            assert result["tool_call_id"] == echoed["tool_calls"][0]["id"] != ""
        signed = call("plugins_weather", "/无") | {"extra_content": {"signature": "s"}}
        await say(message(reasoning_content="想", tool_calls=[signed]), WEATHER)
        echoed = model.requests[-1]["messages"][2]
        assert (echoed["reasoning_content"], echoed["tool_calls"]) == ("想", [signed])
        assert await say(f"我的 key 是 {KEY}") == [words("我的 key 是 ***")]
        assert (
            await say('好的。<tool_call>plugins_weather(command="/天气 北京")</tool_call>') == ran
        )
        assert await say("**晴**天") == [words("晴天")]
        for name, fault in [("web page", Fault.GARBLED), ("401", Fault.BAD_KEY)]:
            [said] = await say(FAILURES[name])
            assert said.startswith(f"{fault.apology.render('zh')}\n你可能想用：\n/天气 <城市>")
        assert "HTTP 401" in world.bot.log
        assert "check the key" in world.bot.log
        room = world.room()
        assert await room.say("@bot 违禁的话", FILTERED) == [Fault.FILTERED.apology.render("zh")]
        await room.say("@bot 你好", lambda *_: web.json_response(completion("好")))
        assert "违禁" not in model.seen


async def test_a_fallback_elsewhere_gets_its_own_key(tmp_path):
    env = 'plugins_call_fallbacks=[{"api_url": "MODEL_URL/other", "llm": "second"}]'
    async with running(tmp_path, ["weather"], env) as world:
        assert await world.room().say("@bot 你好", FAILURES["500"], "好") == [words("好")]
        assert [body["model"] for body in world.model.requests] == ["scripted", "second"]
        assert KEY not in world.model.headers[1]["Authorization"]
