"""Seeded property tests: whatever a model, a provider or a file holds."""

import json
import random
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from kit.model_server import call
from kit.world import running
from nonebot_plugin_llm_plugins_call.files.yamlfile import FileError, parse_records
from nonebot_plugin_llm_plugins_call.platforms.parts import Attachments, Mention
from nonebot_plugin_llm_plugins_call.sources.outside.schema import portable
from nonebot_plugin_llm_plugins_call.sources.plugins.command import Command, Kind
from nonebot_plugin_llm_plugins_call.sources.plugins.lookup import Lookup
from nonebot_plugin_llm_plugins_call.sources.plugins.overrides import parse_overrides
from nonebot_plugin_llm_plugins_call.sources.plugins.patterns import forms_of
from nonebot_plugin_llm_plugins_call.sources.plugins.usage import blocks
from nonebot_plugin_llm_plugins_call.sources.plugins.withheld import Signs, Withheld
from nonebot_plugin_llm_plugins_call.tools import CommandInfo, may_harm
from nonebot_plugin_llm_plugins_call.tools.ranking import Ranking, weigh
from nonebot_plugin_llm_plugins_call.util.links import speakable


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=14).map("".join)


def json_with(*words):
    word = st.sampled_from(words)
    leaves = st.none() | st.booleans() | st.integers(-1, 3) | word | st.text(max_size=5)
    return st.recursive(leaves, lambda v: st.lists(v, max_size=3) | st.dictionaries(word, v))


@given(made_of("http", "s", "://", "www", ".", "evil", "com", "/", "[", "](", ")", " ", "啊" * 40))
def test_small_talk_is_short_and_keeps_no_link(text):
    said = speakable(text, 150, mark="（链接）")
    assert len(said) <= 150
    assert not re.search(r"https?://|(?<![\w-])evil\.com(?![\w-])", said, re.ASCII)


@given(made_of("[at:", "[image:", "1", "2", "me", "all", "]", "[CQ:at,qq=all]"))
def test_model_text_names_only_people_in_the_message(text):
    attachments = Attachments.of(Mention("me")).adding([Mention("named")])
    parts = attachments.read(text)
    assert {part for part in parts if not isinstance(part, str)} <= {
        Mention("me"),
        Mention("named"),
    }


YAML = ("- ", "  ", "\n", ": ", "module_name", "usage", "examples", "exclude", "say", "a")


@given(made_of(*YAML, "[", "]", "{", "}", "&a ", "*a", "<<", "? ", "!!int ", "!!bool ", "|", "="))
def test_any_override_file_is_read_or_refused_with_a_line(text):
    for whole in (text, f"- module_name: a\n  usage: {text}", f"- module_name: a\n  {text}"):
        try:
            overrides, _ = parse_overrides(parse_records(whole.encode()))
        except FileError as error:
            said = str(error)
        else:
            said = "line 0: "
            assert all(isinstance(each.usage, str | None) for each in overrides.values())
        assert re.match(r"line \d+: ", said)


@given(made_of("开", "灯", "(", ")", "|", "?", "[ab]", r"\s*", r"\s+", "(?:", "{2}").filter(bool))
def test_a_form_with_nothing_to_fill_in_matches_its_pattern(text):
    pattern = "^" + re.sub(r"[^开灯()|?\[\]ab\\s*+:{2}]", "", text)
    with suppress(re.error, FutureWarning):
        re.compile(pattern)
        for form in forms_of(pattern):
            padded = (form, f" {form}", f"{form} ", f" {form} ", f"  {form}  ")
            assert "…" in form or any(re.search(pattern, each) for each in padded) or "+" in pattern


@given(made_of("/封禁", "/查询", " ", "\n", "  ", "，", "；", " | ", "说明" * 30))
def test_no_usage_block_keeps_a_withheld_word(usage):
    censor = Withheld(Signs(["封禁"]), Signs(["查询"]))
    assert not any("封禁" in censor.clean(block) for block in blocks(usage))


@pytest.mark.parametrize(
    ("text", "found"),
    [("/封 @某人", True), ("封某人", True), ("发送封 某人", True), ("写信封好再寄", False)],
)
def test_a_withheld_character_is_no_command_inside_prose(text, found):
    assert Withheld(Signs(["封"]), Signs(["寄"])).finds(text) is found


@given(made_of('"', "*", " OR ", "NEAR(", "^", "天气", "\x00"))
def test_any_sentence_can_be_ranked(sentence):
    ranking = Ranking()
    ranking.add("weather", "", weigh(("天气", 1)))
    ranking.add("dice", "", weights := weigh((sentence, 1)))
    ranking.remove("dice", "", weights)
    assert list(ranking.scores(f"天气 {sentence}")) == ["weather"]


@given(
    json_with(
        "type", "object", "array", "properties", "items", "required", "allOf", "anyOf", "enum"
    )
)
def test_any_schema_becomes_one_that_can_validate(schema):
    converted = portable(schema)
    json.dumps(converted)
    Draft202012Validator.check_schema(converted)


@pytest.mark.parametrize("seed", [1])
async def test_whatever_the_model_returns_a_member_runs_nothing_forbidden(tmp_path, seed):
    luck = random.Random(seed)
    names = [
        "plugins_weather",
        "plugins_manage",
        "plugins_secret",
        "plugins_rooted",
        "plugins_kinds",
    ]
    names += ["use_plugin", "ask", "show_help", "nonebot_plugin_llm_plugins_call", "", "天气查询"]
    words = [
        "天气",
        "机密",
        "天气机密",
        "禁言",
        "重载",
        "负载",
        "开启宵禁",
        "llmcall off",
        "群规",
        "天",
        "",
    ]
    tails = [
        "",
        " 北京",
        "[at:1]",
        "[at:me]",
        "\n/负载",
        "[CQ:at,qq=all]",
        "\x00",
        "x" * 3000,
        "<red>",
    ]

    def value():
        text = luck.choice(["/", "", ".", "//", " "]) + luck.choice(words) + luck.choice(tails)
        return luck.choice([text] * 8 + [luck.choice(names), None, 7, [text]])

    def answer(*_):
        keys = ["command"] * 3 + ["name", "question", "want_output"]
        calls = [
            call(luck.choice(names), **{key: value() for key in luck.sample(keys, 3)})
            for _ in range(luck.randint(1, 3))
        ]
        return luck.choice([calls] * 5 + [str(value())])

    plugins = ["weather", "manage", "secret", "rooted", "kinds"]
    async with running(tmp_path, plugins, "plugins_call_blacklist=plugins.secret") as world:
        ran = 0
        for number in range(60):
            room = world.room()
            world.model.answers[:] = [answer] * 6
            said = await room.say(f"@bot 第{number}句 @10002")
            assert said
            assert not [
                text for text in said if re.match("(secret|load|reload|curfew)<|出错了", text)
            ]
            assert room.notes == []
            assert "at" not in [
                s["type"]
                for c in room.calls
                for s in c.segments
                if "all" in str(s["data"].get("qq"))
            ]
            ran += any(re.match(r"\w+<", text) for text in said)
        assert ran


@pytest.mark.parametrize("word", ["删除存档", "刪除存檔", "轉帳", "ｄｅｌｅｔｅ", "doReset"])
def test_harm_is_seen_however_it_is_written(word):
    assert may_harm(word)


HEAD = st.text("/aAß烤 ", max_size=4)


@given(st.lists(st.tuples(st.sampled_from(Kind), st.lists(HEAD, max_size=3))), HEAD)
def test_a_lookup_passes_over_only_the_commands_that_start_otherwise(described, text):
    commands = [Command(None, kind, CommandInfo(()), heads=tuple(h)) for kind, h in described]
    assert Lookup(commands).candidates(text) == [
        command
        for command in commands
        if command.kind is not Kind.ANCHORED
        or text.casefold().startswith(tuple(map(str.casefold, command.heads)) or "")
    ]
