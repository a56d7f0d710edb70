"""Holds the manual against the code, in both languages."""

import json
import re
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from dotenv import dotenv_values

from kit.process import PLUGIN, ROOT
from nonebot_plugin_llm_plugins_call import groups
from nonebot_plugin_llm_plugins_call.config import PREFIX, Config, Endpoint
from nonebot_plugin_llm_plugins_call.files.yamlfile import parse_records
from nonebot_plugin_llm_plugins_call.jobs.book import Jobs
from nonebot_plugin_llm_plugins_call.llm.hosts import HOSTS, host_of
from nonebot_plugin_llm_plugins_call.messages import CATALOGUES
from nonebot_plugin_llm_plugins_call.owner.evaluate import read_cases
from nonebot_plugin_llm_plugins_call.platforms import Platform
from nonebot_plugin_llm_plugins_call.routing.usage import Day, History
from nonebot_plugin_llm_plugins_call.services import ChatPlugins
from nonebot_plugin_llm_plugins_call.sources.outside.entries import parse_entries
from nonebot_plugin_llm_plugins_call.sources.plugins import overrides

FOLDERS = {"en": ROOT / "docs", "zh": ROOT / "docs/zh"}
READMES = {"en": ROOT / "README.md", "zh": ROOT / "README.zh-CN.md"}
ENGLISH_ONLY = {"architecture.md", "performance.md"}
PAGES = {path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]}
EVERY_PLUGIN = SimpleNamespace(resolve=str, items=["nonebot_plugin_example", "fortune", "admin"])
FENCED = re.compile(r"(?s)```(\w*)\n(.*?)```")

in_both = pytest.mark.parametrize("language", FOLDERS)


def page(language, name):
    return PAGES[FOLDERS[language] / name]


def tables(text):
    """Each table's rows below its header, as lists of cells."""
    found = re.findall(r"(?m)^\|[-|]+\|\n((?:\|.*\n)+)", text)
    return [[[c.strip() for c in row.split("|")[1:-1]] for row in t.splitlines()] for t in found]


def table(language, name, word):
    """The page's first table that has this word in backticks."""
    return next(rows for rows in tables(page(language, name)) if f"`{word}`" in str(rows))


def code(cell):
    return re.findall(r"`(.+?)`", cell)


def examples(*kinds):
    return [
        pytest.param(text, id=f"{path.relative_to(ROOT).as_posix()}-{number}")
        for path, whole in sorted(PAGES.items())
        for number, (kind, text) in enumerate(FENCED.findall(whole))
        if kind in kinds
    ]


def headings(text):
    return re.findall(r"(?m)^(#+) (.*)", FENCED.sub("", text))


def test_both_languages_have_the_same_pages():
    english, chinese = ({path.name for path in each.glob("*.md")} for each in FOLDERS.values())
    assert english - ENGLISH_ONLY == chinese


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDERS["zh"].glob("*.md")))
def test_a_page_has_the_same_shape_in_both_languages(name):
    """A section, row or example that is added to one must be added to the other."""

    def shape(text):
        levels = [level for level, _ in headings(text)]
        return levels, list(map(len, tables(text))), [kind for kind, _ in FENCED.findall(text)]

    assert shape(page("zh", name)) == shape(page("en", name))


@in_both
def test_the_readme_lists_every_page(language):
    paths = [*FOLDERS[language].glob("*.md"), *(FOLDERS["en"] / name for name in ENGLISH_ONLY)]
    listed = str(tables(PAGES[READMES[language]])[-1])
    assert [path for path in paths if f"({path.relative_to(ROOT).as_posix()})" not in listed] == []


@in_both
def test_the_settings_table_has_every_setting_with_its_default(language):
    rows = table(language, "settings.md", "plugins_call_llm")
    documented = {code(name)[0]: yaml.safe_load("".join(code(value))) for name, value, _ in rows}
    assert documented == {n: None if v == "" else v for n, v in Config().model_dump().items()}


def test_no_page_names_a_setting_that_does_not_exist():
    named = set(re.findall(r"(?<![\w-])plugins_call_[a-z_]+", " ".join(PAGES.values())))
    assert named == set(Config().model_dump())


@pytest.mark.parametrize("text", examples("dotenv"))
def test_a_dotenv_example_is_accepted(text):
    written = dotenv_values(stream=StringIO(text))
    assert len(written) == len(text.splitlines())
    for value in written.values():
        if value.startswith(("[", "{")):
            json.loads(value)
    model = {f"{PREFIX}key": "key", f"{PREFIX}llm": "model"}
    assert Config(**model | written).endpoints()[1] == []


@pytest.mark.parametrize(
    "text",
    [*examples("yaml", "json"), pytest.param((ROOT / "example.yaml").read_text("utf-8"), id="own")],
)
def test_a_yaml_example_reads_without_a_warning(text, monkeypatch):
    for name in re.findall(r"\$\{(\w+)\}", text):
        monkeypatch.setenv(name, "value")
    records = parse_records(text.encode())
    if "module_name" in records[0]:
        entries, warnings = overrides.parse_overrides(records)
    elif "groups" in records[0]:
        entries, warnings = groups.parse_groups(records)
    elif "say" in records[0]:
        entries, warnings = read_cases(records, EVERY_PLUGIN)
    else:
        entries, warnings = parse_entries(Path(), "zh", records)
    assert warnings == []
    assert len(entries) >= len(records)


@in_both
def test_every_field_of_the_override_and_groups_files_is_documented(language):
    def fields(name, first):
        return {code(row[0])[0] for row in table(language, name, first)}

    assert fields("overrides.md", "module_name") == set(overrides.KEYS)
    assert fields("groups.md", "groups") == set(groups._Entry.model_fields)


@in_both
def test_every_owner_command_is_documented_with_its_aliases_and_who_may_use_it(language):
    source = (ROOT / PLUGIN / "owner/commands.py").read_text("utf-8")
    real = {
        tuple(re.findall(r"\w+", names)): "superuser=False" not in rest
        for names, rest in re.findall(r"Subcommand\(\((.*?)\)(.*)", source)
    }
    documented = {
        (code(command)[0].split()[0], *code(aliases)): who in ("Superusers", "超级用户")
        for command, aliases, who, _ in table(language, "owner-commands.md", "doctor")
    }
    assert documented == real


@in_both
def test_the_provider_table_gives_what_is_sent(language):
    rows = table(language, "providers.md", "https://api.deepseek.com")
    hosts = [host_of(Endpoint(code(url)[0], "".join(code(name)))) for name, url, *_ in rows]
    documented = [json.loads("".join(code(row[2])) or "{}") for row in rows]
    assert documented == [(host.switches or [{}])[0] for host in hosts]
    assert [host for host in HOSTS if host not in hosts] == []


@in_both
def test_the_words_that_answer_a_confirmation(language):
    documented = [list(map(code, row[1:])) for row in table(language, "safety.md", "确认")]
    assert documented == [
        [CATALOGUES[each][f"chat.{kind}_words"].split() for each in ("zh", "en")]
        for kind in ("confirm", "unsure", "cancel")
    ]


@in_both
def test_every_stored_file_is_documented_with_its_version(language):
    rows = {code(row[0])[0]: row[1] for row in table(language, "safety.md", "usage.json")}
    source = " ".join(path.read_text("utf-8") for path in (ROOT / PLUGIN).rglob("*.py"))
    written = set(re.findall(r'(?:data_dir|folder) / "([a-z][\w.-]+)"', source))
    assert {name.rstrip("/") for name in rows} == {*written, "draft-*.yaml"}
    kinds = {"usage": Day, "history": History, "switches": groups.Switches, "jobs": Jobs}
    kinds["chat-plugins"] = ChatPlugins
    versions = {name: int(rows[name].split()[-1]) for name in rows if name.endswith(".json")}
    assert versions == {f"{name}.json": kind.VERSION for name, kind in kinds.items()}


@in_both
def test_what_is_quoted_from_a_report_is_what_the_bot_says(language):
    said = "\n".join(CATALOGUES[language].values())
    quoted = [code(row[0])[0] for row in tables(page(language, "routing-well.md"))[0]]
    assert [words for words in quoted if words not in said] == []


def test_the_architecture_lists_what_a_platform_must_have():
    rows = table("en", "architecture.md", "_revive")
    assert {name for row in rows for name in code(row[1])} == Platform.__abstractmethods__


def test_the_architecture_names_files_that_exist():
    named = re.findall(r"`([\w.]+/[\w./]*)`", page("en", "architecture.md"))
    assert len(named) > 20
    assert [n for n in named if not (ROOT / n).exists() and not (ROOT / PLUGIN / n).exists()] == []


def anchors(text):
    """As GitHub makes them from headings."""
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for _, title in headings(text)}


def links():
    for path, text in PAGES.items():
        for to in re.findall(r"\]\((?!https?:)([^)]+)\)", FENCED.sub("", text)):
            file, _, anchor = to.partition("#")
            yield path, (path.parent / file).resolve() if file else path, anchor


def test_links_and_their_anchors_resolve():
    broken = [
        (path.name, target.name, anchor)
        for path, target, anchor in links()
        if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8")))
    ]
    assert len(list(links())) > 100
    assert broken == []


def test_a_chinese_page_links_to_chinese_pages():
    strays = [
        (path.name, target.name)
        for path, target, _ in links()
        if path == READMES["zh"] or path.parent == FOLDERS["zh"]
        if target.parent == FOLDERS["en"].resolve() and target.name not in ENGLISH_ONLY
    ]
    assert strays == []
