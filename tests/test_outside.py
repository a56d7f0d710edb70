"""Outside tools in a real bot. The other `test_outside_*` files test each kind in process."""

import json
from base64 import b64encode

import pytest

from kit.model_server import call
from kit.world import SUPERUSER, running, until
from tests.services import PAINTER, PNG, TOKEN, mock_services

ENV = f"plugins_call_tools_file=tools.yaml\nSERVICE_TOKEN={TOKEN}\nCHAT_MAX_TOKENS=128000"
TOOLS = """\
- manifest: URL/.well-known/ai-plugin.json
  headers: {Authorization: "Bearer ${SERVICE_TOKEN}"}
- openapi: painter.json
  server: URL
  poll: {operation: task, id: output.id, status: output.status, pending: [PENDING, RUNNING]}
  images: output.results[].url
  permission: everyone
  confirm: false
- search: searxng
  url: URL
- {search: github, url: URL}
- {search: huggingface, url: URL}
- openapi: missing.json
"""


@pytest.fixture(scope="module")
async def services():
    async with mock_services() as services:
        yield services


@pytest.fixture(scope="module")
async def world(request, tmp_path_factory, services):
    files = {"tools.yaml": TOOLS.replace("URL", services.url), "painter.json": json.dumps(PAINTER)}
    folder = tmp_path_factory.mktemp("bot")
    async with running(folder, ["functions"], ENV, files, request.param) as world:
        yield world
        assert TOKEN not in world.bot.log


@pytest.fixture(autouse=True)
def _fresh(services):
    services.seen.clear()


async def result_of(room, *calls, **options):
    """What the model was told of its last call."""
    model = room.model
    model.will(*calls, "好")
    await room.post("@bot 办件事", **options)
    await until(lambda: not model.answers)
    await room.world.settle()
    assert TOKEN not in model.seen
    return model.results[-1]


def schema_of(room, name):
    functions = (tool["function"] for tool in room.model.requests[-1]["tools"])
    return next(each["parameters"] for each in functions if each["name"] == name)


async def test_a_function_is_described_validated_and_run_off_the_loop(room):
    result = await result_of(room, call("convert", unit="吨"), call("convert", amount="2"))
    assert "缺少必需的参数：amount" in room.model.results[0]
    assert result == '已执行并回复：{"grams": 1000.0, "off_loop": true}'
    assert room.model.tools["convert"] == "换算成克。"
    assert schema_of(room, "convert") == {
        "type": "object",
        "properties": {
            "amount": {"type": "number", "description": "数量"},
            "unit": {
                "type": "string",
                "enum": ["斤", "两"],
                "description": "市制单位 (default: 斤)",
            },
            "note": {"type": "string"},
        },
        "required": ["amount"],
    }


async def test_a_function_gets_the_bot_and_event_and_the_model_answers(room):
    assert await room.say("@bot 我是谁", call("whoami"), "你是你") == ["你是你"]
    assert room.model.results == [f"已执行并回复：{room.user} at 10000"]


async def test_an_amount_in_env_is_no_secret_and_a_chinese_name_is_its_own(room):
    for each in (call("汇率"), call("use_plugin", "{}", name="汇率")):
        assert await result_of(room.other(), each) == "已执行并回复：1280000 128000"
    assert "汇率：查今天的牌价。" in room.model.tools.values()
    assert len([name for name in room.model.tools if name.startswith("tool_")]) == 2


async def test_a_functions_error_goes_back_without_the_key(room):
    assert await result_of(room, call("faulty")) == "运行出错：ValueError：cannot use ***"


async def test_a_functions_permission_and_confirmation(room):
    assert await room.say("@bot 重启", call("reboot")) == ["你没有权限使用这个功能。"]
    assert "reboot" not in room.model.tools
    assert await result_of(room.other(user=SUPERUSER), call("reboot")) == "已执行并回复：rebooted"
    [question] = await room.say("@bot 点菜", call("order", dish="面"))
    assert '将要执行：order {"dish": "面"}' in question
    assert await room.say("确认", "点好了") == ["点好了"]


async def test_arguments_go_to_their_places_encoded(room, services):
    arguments = {"id": "../a?b#c/{id}", "tags": ["x&y", "z"], "X-Lang": "zh"}
    assert await result_of(room, call("getNote", **arguments)) == '已执行并回复：{"note": "买菜"}'
    [(request, _)] = services.seen
    assert request.raw_path == "/api/notes/..%2Fa%3Fb%23c%2F%7Bid%7D?tags=x%26y&tags=z"
    assert (request.headers["X-Lang"], request.headers["Authorization"]) == (
        "zh",
        f"Bearer {TOKEN}",
    )
    assert set(schema_of(room, "getNote")["properties"]) == set(arguments)


@pytest.mark.parametrize(
    "arguments", [{"id": ".."}, {"id": "1", "Host": "x"}, {"id": "1", "X-Lang": "a\r\nb: c"}, {}]
)
async def test_bad_arguments_send_nothing(room, services, arguments):
    await room.say("@bot 读便签", call("getNote", **arguments), "不行")
    assert services.seen == []


async def test_a_manifest_brings_its_description_and_examples(room, services):
    await result_of(room, call("addNote", text="买菜", replies=[{"text": "好"}]))
    assert services.seen[0][1] == {"text": "买菜", "replies": [{"text": "好"}]}
    assert room.model.tools["addNote"] == '帮人记事\n“记一下买菜” → {"text": "买菜"}'


async def test_a_reference_outside_the_document_and_a_missing_file_are_named(room):
    owner = room.other(user=SUPERUSER, group=0)
    [said] = await owner.say("/llmcall doctor", "不会")
    assert "）：steal 没有启用：$ref 指向的" in said
    assert "工具文件第 13 行（openapi: missing.json）：找不到" in said
    assert "left out steal: the $ref" in room.world.bot.log
    assert "Tools file, line 13 (openapi: missing.json): cannot find" in room.world.bot.log


@pytest.mark.parametrize(
    ("note", "result", "requests"),
    [
        ("away", "运行出错：它跳转到了另一个主机 localhost", 1),
        ("moved", '已执行并回复：{"note": "买菜"}', 2),
        ("huge", "运行出错：返回的内容超过了 1,000,000 字节", 1),
        ("echo", "运行出错：服务返回了 HTTP 401 bad token ***", 1),
    ],
)
async def test_responses_have_limits(room, services, note, result, requests):
    assert await result_of(room, call("getNote", id=note)) == result
    assert len(services.seen) == requests


async def test_delete_is_for_superusers_with_confirmation(room, services):
    delete, owner = call("deleteNote", id="1"), room.other(user=SUPERUSER)
    assert await room.say("@bot 删便签", delete, role="admin") == ["你没有权限使用这个功能。"]
    await owner.say("@bot 删便签", delete)
    assert services.seen == []
    await owner.say("确认", "删了")
    assert services.seen[0][0].method == "DELETE"


async def test_a_task_is_polled_by_code_and_its_images_are_sent_by_url(room, services):
    start = len(room.world.calls)
    result = await result_of(room, call("paint", input={}), call("paint", input={"prompt": "猫"}))
    assert "缺少必需的参数：input.prompt" in room.model.results[0]
    assert result.startswith("已执行并回复：（1 张图片已经发给对方）（有 1 张图片没能发出")
    assert services.paths() == ["/paint", "/tasks/t1", "/tasks/t1"]
    assert services.seen[0][0].headers["X-Async"] == "enable"
    assert room.since(start) == ["[图]", "好"]
    sent = json.dumps([each.params for each in room.calls])
    assert f"{services.url}/1.png" in sent
    assert "file:" not in sent
    assert "task" not in room.model.tools


async def test_an_image_that_comes_as_data_reaches_the_chat_and_not_the_model(room):
    result = await result_of(room, call("getNote", id="picture"))
    assert result == "已执行并回复：（1 张图片已经发给对方）"
    assert b64encode(PNG).decode() in json.dumps([each.params for each in room.world.calls])


async def test_the_answer_keeps_only_links_that_the_search_returned(room):
    answer = "见https://www.zhihu.invalid/q/1。另见 https://made.up/x"
    said = await room.say("@bot 猫是什么", call("search_web", query="猫"), answer)
    assert said == ["见https://www.zhihu.invalid/q/1。另见 （链接）"]
    assert [name for name in room.model.tools if "read_page" in name] == ["read_page"]


async def test_a_page_is_read_only_after_a_search_and_never_from_a_private_address(room, services):
    read = call("read_page", url=f"{services.url}/article")
    assert "只能阅读" in await result_of(room, read)
    result = await result_of(room.other(), call("search_web", query="猫"), read)
    assert result.endswith("只有摘要：摘要")
    assert "/article" not in services.paths()


@pytest.mark.parametrize(
    ("tool", "url", "readme"),
    [
        ("search_github", "https://github.com/a/b", "# 仓库的说明"),
        ("search_huggingface", "URL/a/m", "模型的说明"),
    ],
)
async def test_repositories_and_models_come_with_readmes(room, services, tool, url, readme):
    url = url.replace("URL", services.url)
    result = await result_of(room, call(tool, query="x"), call("read_page", url=url))
    assert room.model.results[0].endswith(f"README：{readme}")
    assert result == f"已执行并回复：{url}\n{readme}"


async def test_a_remote_document_is_closed_until_opened(tmp_path, services):
    tools = f"- openapi: {services.url}/elsewhere.json\n  headers: {{Authorization: {TOKEN}}}\n"
    tools += "- {openapi: painter.json, server: 'URL', permission: admin}".replace(
        "URL", services.url
    )
    files = {"tools.yaml": tools, "painter.json": json.dumps(PAINTER)}
    async with running(tmp_path, [], ENV, files) as world:
        assert "买菜" in await result_of(world.room(), call("look", city="19999"))
        assert "Authorization" not in services.seen[-1][0].headers
        assert len(json.dumps(schema_of(world, "look"))) < 2500
        assert await world.room().say("@bot 重启", call("restart")) == ["你没有权限使用这个功能。"]
        report = await world.room().other(user=SUPERUSER, group=0).report("/llmcall doctor", "好")
        assert f"server: {services.other_name}" in report
        assert "restart。想开放，就在这一条里加上 `permission: everyone`" in report
        await (room := world.room()).say("@bot 画", call("paint"), role="admin")
        assert await room.say("确认") == ["你没有权限使用这个功能。"]
        assert "/paint" not in services.paths()


async def test_among_many_plugins_search_is_offered_and_a_function_is_in_the_index(
    tmp_path, services
):
    files = {"tools.yaml": f"- {{search: searxng, url: '{services.url}'}}"}
    async with running(tmp_path, ["crowd", "functions"], ENV, files) as world:
        assert "50.0" in await result_of(world.room(), call("convert", amount=1, unit="两"))
        assert {"search_web", "use_plugin"} <= set(world.model.tools)
        assert "convert" not in world.model.tools
        assert "汇率" in world.model.requests[-1]["messages"][0]["content"]
