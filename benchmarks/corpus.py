"""The store plugins, their model-labelled requests, and environments to run them in."""

import asyncio
import json
import os
import random
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from opencc import OpenCC

from kit.process import PLUGIN, ROOT

from .relay import run_with_relay

HERE = Path(__file__).parent
DATA, WORK = HERE / "data", HERE / ".work"
PINS, OTHER_PINS = (
    dict(line.split()[::-1] for line in (DATA / name).read_text().splitlines())
    for name in ("plugins.txt", "other-plugins.txt")
)
# One of the plugins imports `imghdr`, which has left the standard library.
BESIDE = ["nonebot2[fastapi,httpx]", "standard-imghdr"]
SIDES = {
    "ours": [*PINS.values(), "-e", str(ROOT)],
    "original": [*PINS.values(), "nonebot-plugin-llm-plugins-call==0.2.1"],
    "other-plugins": [
        *(*OTHER_PINS.values(), "-e", str(ROOT)),
        *("--overrides", DATA / "other-plugins-overrides.txt"),
    ],
}

FILLER = """\
from nonebot import on_command, on_fullmatch
from nonebot.permission import SUPERUSER
from nonebot.plugin import PluginMetadata

__plugin_meta__ = PluginMetadata({name!r}, {desc!r}, {usage!r})

on_command({word!r}, aliases={{{alias!r}}})
on_command({word!r} + "列表")
on_fullmatch({word!r} + "说明")
on_command({word!r} + "设置", permission=SUPERUSER)
"""


@dataclass(frozen=True)
class Case:
    say: str
    plugin: str | None
    command: str | None
    role: str = "member"
    matcher: str = ""
    to_me: bool = False
    quote: str = ""
    expect: str = ""
    alt: tuple = ()

    @property
    def tool(self):
        return self.plugin.removeprefix("nonebot_plugin_")


def cases(name):
    lines = (DATA / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    known = Case.__dataclass_fields__
    rows = [row | {"alt": tuple(row.get("alt", ()))} for row in rows]
    return [Case(**{key: value for key, value in row.items() if key in known}) for row in rows]


def in_language(every, language):
    """The unseen requests, translated. The commands stay as they are."""
    requests = [case for case in every if case.plugin]
    if language == "english":
        sentences = (DATA / "unseen-english.txt").read_text(encoding="utf-8").splitlines()
    else:
        converter = OpenCC("s2twp")
        sentences = [converter.convert(case.say) for case in requests]
    return [replace(case, say=say) for case, say in zip(requests, sentences, strict=True)]


def numbered(text, at="[at:{}]", image="[image:{}]", first=1):
    """The text with a different person or picture for each `{at}` and `{image}`."""
    numbers = {"at": count(first), "image": count(first)}
    forms = {"at": at, "image": image}
    return re.sub(r"\{(at|image)\}", lambda m: forms[m[1]].format(next(numbers[m[1]])), text)


def python_of(side):
    return WORK / side / "bin/python"


def prepare(*sides, relay_to=None):
    """Installs the environments, then starts this benchmark again with loopback only."""
    if os.environ.get("BENCHMARK_OFFLINE"):
        return
    for side in sides:
        # Another Python's packages would stay behind in an environment that is kept.
        subprocess.run(["uv", "venv", "-qc", "-p", sys.executable, WORK / side], check=True)
        packages = ["-c", DATA / "constraints.txt", "--overrides", DATA / "overrides.txt"]
        packages += ["--compile-bytecode", *BESIDE, *SIDES[side]]
        subprocess.run(["uv", "pip", "install", "-q", "-p", python_of(side), *packages], check=True)
    os.environ["BENCHMARK_OFFLINE"] = "1"
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    offline = [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    command = [*offline, sys.executable, *sys.orig_argv[1:]]
    if relay_to:
        raise SystemExit(asyncio.run(run_with_relay(command, *relay_to)))
    os.execvp("unshare", command)


def bot_folder(name, store=None, fillers=0):
    """An empty bot folder, and the modules of the made-up plugins in it."""
    folder = WORK / "bots" / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / "plugins", folder / "probes")
    return folder, _write_fillers(folder, store, fillers) if fillers else []


def _write_fillers(folder, store, wanted):
    """Real names and descriptions from the store, on four made-up commands each.

    Left out: real plugins that are installed, and those whose word is taken or starts a sentence
    or command of the corpus, since they would take it as typed.
    """
    entries = json.loads(Path(store).read_text(encoding="utf-8"))
    random.Random(0).shuffle(entries)
    every = [*cases("tuning"), *cases("unseen")]
    texts = [text.lstrip("/") for case in every for text in (case.say, case.command) if text]
    modules, words = [], set()
    for entry in entries:
        module = entry["module_name"]
        alias = module.removeprefix("nonebot_plugin_")
        chinese = re.search(r"[\u4e00-\u9fff]{2,6}", f"{entry['name']} {entry['desc']}")
        word = chinese[0] if chinese else alias
        clashes = word in words or any(text.startswith((word, alias)) for text in texts)
        real = any((python_of("ours").parent.parent / "lib").glob(f"*/site-packages/{module}"))
        if (
            clashes
            or real
            or module == PLUGIN
            or not re.fullmatch(r"nonebot_plugin_[a-z]\w{2,}", module, re.ASCII)
        ):
            continue
        usage = f"/{word} <内容>\n/{word}列表\n{word}说明"
        source = FILLER.format(**entry, usage=usage, word=word, alias=alias)
        (folder / f"{module}.py").write_text(source, encoding="utf-8")
        modules.append(module)
        words.add(word)
        if len(modules) == wanted:
            return modules
    raise SystemExit(f"{store} has only {len(modules)} usable entries, not {wanted}")
