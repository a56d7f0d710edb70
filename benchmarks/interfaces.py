"""Times each thing that people wait for, on made-up plugins at a usual size and ten times it."""

import argparse
import asyncio
import json
import re
import sys
from itertools import count
from statistics import median
from time import perf_counter

import aiohttp

from kit.model_server import call, model_server
from kit.process import PLUGIN, bot_process
from kit.qq import connected

from .corpus import bot_folder

OWNER = 90001
_people = count(100000)


def openapi(operations):
    def operation(number):
        body = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Item"}}}}
        return {
            "operationId": f"item_{number}",
            "summary": f"保存第 {number} 类物品",
            "requestBody": body,
        }

    fields = {f"field{n}": {"type": "string", "description": f"第 {n} 项"} for n in range(8)}
    return {
        "openapi": "3.1.0",
        "servers": [{"url": "http://127.0.0.1:9"}],
        "paths": {f"/items/{n}/{{id}}": {"post": operation(n)} for n in range(operations)},
        "components": {"schemas": {"Item": {"properties": fields}}},
    }


def respond(body, request):
    if "write" in json.dumps(body["tools"][0]):
        return call(
            "write", description="回声", usage=[{"command": "/echo 你好", "note": "说一遍"}]
        )
    asked = next(message for message in body["messages"] if message["role"] == "user")
    said = asked["content"].rpartition("对方说")[2]
    if "你会什么" in said:
        return call("show_help")
    if "每天定时" in said:
        return call("schedule", "/echo 你好", name="probes_echo", cron="0 8 * * *")
    return call("probes_echo", "/echo 你好")


class Timer:
    def __init__(self):
        self.qq = self.bot = self.http = None
        self.said = asyncio.Queue()

    async def get(self, path):
        async with self.http.get(f"http://127.0.0.1:{self.bot.port}/{path}") as response:
            return await response.json()

    async def until_said(self, text, pattern=".", user=OWNER):
        await self.get("idle")
        self.said = asyncio.Queue()
        started = perf_counter()
        await self.qq.say(text, group=1, user=user)
        while not re.search(pattern, (sent := await asyncio.wait_for(self.said.get(), 120)).text):
            pass
        return 1000 * (sent.at - started)

    async def typical(self, text, pattern="."):
        return median([await self.until_said(text, pattern) for _ in range(5)])

    async def until_read(self, name, text, marker):
        """From saving a file to the end of the work that it causes."""
        started = perf_counter()
        (self.bot.folder / name).write_text(text, encoding="utf-8")
        while marker not in self.bot.log:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await self.get("idle")
        return 1000 * (perf_counter() - started)


async def measure(store, size):
    folder, modules = bot_folder("interfaces", store, size)
    plugins, timer, rows = [*modules, "probes.echo"], Timer(), {}
    starts = []
    for ours in ([], [PLUGIN]) * 3:
        env = {"plugins_call_api_url": "http://127.0.0.1:9", "plugins_call_llm": "scripted"}
        async with bot_process(folder, [*ours, *plugins], env, sys.executable) as bot:
            starts.append(1000 * bot.seconds_to_start)
    rows["import and start-up, over a bot without us"] = median(starts[1::2]) - median(starts[::2])
    for name in ("o.yaml", "t.yaml", "g.yaml"):
        (folder / name).write_text("[]")
    (folder / "api.json").write_text(json.dumps(openapi(500 * size // 60)))
    async with model_server(respond) as url, aiohttp.ClientSession() as timer.http:
        env |= {"plugins_call_api_url": url, "SUPERUSERS": f'["{OWNER}"]'}
        env |= {"plugins_call_metadata_file": "o.yaml", "plugins_call_tools_file": "t.yaml"}
        env |= {"plugins_call_groups_file": "g.yaml", "plugins_call_rate_limit": "0"}
        async with (
            bot_process(folder, [PLUGIN, *plugins, "probes.bystander"], env) as timer.bot,
            connected(timer.bot.port, lambda sent: timer.said.put_nowait(sent)) as timer.qq,
        ):
            started = perf_counter()
            await timer.get("idle")
            rows["first catalogue, in the background"] = 1000 * (perf_counter() - started)

            async def routed():
                asked = (
                    timer.until_said(f"@bot 回声{n}", "^echo", next(_people)) for n in range(9)
                )
                return median([await each for each in asked])

            rows["a typed command, for comparison"] = await timer.typical("/echo 你好")
            rows["a routed request"] = await routed()
            for name in ("why", "try 来个回声", "status", "forget", "doctor", "off", "on"):
                rows[f"`{name.split()[0]}`"] = await timer.typical(f"/llmcall {name}")
            for name in ("off", "on"):
                rows[f"`{name} PLUGIN`"] = await timer.typical(f"/llmcall {name} probes.echo")
            rows["你会什么"] = await timer.typical("@bot 你会什么")
            rows["booking a job, to our question"] = await timer.until_said("@bot 每天定时回声")
            rows["confirming it"] = await timer.until_said("确认", "定好了")
            rows["`jobs`"] = await timer.typical("/llmcall jobs")
            await timer.until_said("@bot 回声", "^echo")
            await timer.until_said("@bot 不对", "已经执行")
            rows["`misses`"] = await timer.typical("/llmcall misses")
            rows["`teach`"] = await timer.until_said("/llmcall teach 1 /echo 对了", "记住了")
            groups = [{"groups": n, "exclude": ["no_plugin"]} for n in range(2, 500 * size // 60)]
            rows["reloading 500 or 5,000 groups' settings"] = await timer.until_read(
                "g.yaml", json.dumps(groups), "no_plugin"
            )
            await timer.until_said("/llmcall draft probes.echo")
            rows["`draft`, one plugin"] = await timer.until_said("确认", "起草了")
            rows["`apply`"] = await timer.until_said("/llmcall apply")
            entries = [{"module_name": m, "examples": [f"用一下{m}"]} for m in [*modules, "marker"]]
            rows["reloading an override for every plugin"] = await timer.until_read(
                "o.yaml", json.dumps(entries), "'marker'"
            )
            rows["`eval`, a sentence a plugin"] = await timer.until_said(
                "/llmcall eval", "插件正确"
            )
            rows["loading 500 or 5,000 OpenAPI operations"] = await timer.until_read(
                "t.yaml", "- {openapi: api.json, confirm: [no_such]}", "'no_such'"
            )
            rows["a routed request beside them"] = await routed()
            rows["a message that isn't for us"] = await timer.get("bystander")
    return rows


async def main(store):
    usual, large = [await measure(store, size) for size in (60, 600)]
    print("| ms | 60 plugins | 600 plugins |\n|---|---|---|")
    for name in usual:
        cells = (f"{ms:,.0f}" if ms >= 10 else f"{ms:.2f}" for ms in (usual[name], large[name]))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", help="a JSON list of store plugins: module_name, name, desc")
    asyncio.run(main(parser.parse_args().store))
