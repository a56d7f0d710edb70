"""What the model can call in one request: the menu's tools, and the built-in ones."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..messages import Text
from ..tools import SMALL_TALK, Action, Caller, Menu, Result, Status, ToolCall, invalid
from ..tools.menu import Hit
from ..util.links import speakable
from ..util.loose import Json
from ..util.markdown import as_plain_text
from ..util.text import HAN_RUN
from . import help, prompt
from .overview import overview
from .shortlist import ADDED, OPENED, Shortlist, close_hits, code_of, excerpt, first_commands

USE_PLUGIN, ASK, SHOW_HELP = "use_plugin", "ask", "show_help"
BUILT_IN = (USE_PLUGIN, ASK, SHOW_HELP, "schedule", "jobs")
MAX_FOUND = 3
# A short line tells neither an option's values, nor how to mean oneself.
_NEEDS_DETAIL = re.compile(r"(?:^|\s)--?[a-z]+ +[^\s\d-]|\[at:me\]")
_OF_A_TIME = re.compile("[今明后每上中下早午晚年月周日天号点小时分秒钟半到一二两三四五六七八九十]")
_OPTION = re.compile(r"(?<![\w-])--?[a-z]+")


class ExtraTool(Protocol):
    """A built-in tool from a layer above. It may pass a call on to the toolbox's other tools."""

    schema: Json

    async def check(self, caller: Caller, call: ToolCall, toolbox: Toolbox) -> Action | Result: ...


@dataclass(frozen=True)
class Toolbox:
    menu: Menu
    shortlist: Shortlist
    extras: Mapping[str, ExtraTool] = field(default_factory=dict)
    # The tools whose manuals the model has been given since.
    opened: frozenset[str] = frozenset()

    def definitions(self, caller: Caller) -> list[Json]:
        """In a fixed order, so that providers can cache them."""
        schemas = {ASK: prompt.strings("question"), SHOW_HELP: prompt.strings("name", required=0)}
        if self.shortlist.index:
            schemas[USE_PLUGIN] = prompt.strings("name", "command")
            schemas[USE_PLUGIN]["properties"]["want_output"] = {"type": "boolean"}
        schemas |= {name: tool.schema for name, tool in self._extras(caller).items()}
        built_in = [prompt.definition(n, caller.text(f"prompt.{n}"), s) for n, s in schemas.items()]
        return built_in + [
            prompt.definition(name, each.text(caller), each.item.description.parameters)
            for name, each in sorted(self.shortlist.defined.items())
        ]

    async def check(self, caller: Caller, call: ToolCall) -> Action | Result | ToolCall:
        if extra := self._extras(caller).get(call.name):
            return await extra.check(caller, call, self)
        tools = {ASK: self._ask, SHOW_HELP: self._show_help, USE_PLUGIN: self._use_plugin}
        return await tools.get(call.name, self._from_menu)(caller, call)

    def skipped(self, caller: Caller, call: ToolCall) -> Result:
        """For a step that waits its turn. Its manual goes along, or it would cost another round."""
        name = self.menu.resolve(call.string("name") if call.name in BUILT_IN else call.name)
        waiting = invalid(caller, "prompt.skipped")
        if name not in self.menu.items or name is None or self._has_shown(name):
            return waiting
        opened = self._open(caller, name, call.string("command"))
        return replace(opened, output=f"{waiting.output}\n{opened.output}")

    def _extras(self, caller: Caller) -> dict[str, ExtraTool]:
        return {n: tool for n, tool in self.extras.items() if n not in caller.settings.exclude}

    async def _ask(self, caller: Caller, call: ToolCall) -> Result:
        written = as_plain_text(call.string("question"))
        if not (question := speakable(written, SMALL_TALK, mark=caller.text("chat.link"))):
            return invalid(caller, "prompt.no_question")
        how = "mention" if caller.platform.hears_only_mentions(caller.event) else "plain"
        reply = caller.text("chat.ask", question=question, how=Text(f"chat.answer_{how}"))
        return Result(Status.WAITING, reply=reply, asks=True)

    async def _show_help(self, caller: Caller, call: ToolCall) -> Result:
        menu, written = self.menu, call.string("name")
        name = menu.resolve(written) or next((hit.item.name for hit in menu.search(written)), None)
        if name and name not in menu.items:
            return menu.refusal(caller, name)
        text = help.manual(caller, menu, name) if name else overview(caller, menu)
        return Result(Status.ANSWERED, reply=text)

    async def _use_plugin(self, caller: Caller, call: ToolCall) -> Result | ToolCall:
        written, command = call.string("name"), call.string("command")
        first_word = written.partition(" ")[0]
        if (name := self.menu.resolve(written) or self.menu.resolve(first_word)) is None:
            return self._search(caller, f"{written} {command}")
        if name not in self.menu.items:
            return ToolCall(name)
        rest = {key: value for key, value in call.arguments.items() if key != "name"}
        if self.menu.items[name].schema:
            return self._with_parameters(caller, name, rest.get("command"))
        return ToolCall(name, rest) if command else self._open(caller, name, written)

    def _with_parameters(self, caller: Caller, name: str, written: object) -> Result | ToolCall:
        """Through `use_plugin`, such a tool's arguments come as JSON in `command`."""
        with suppress(ValueError):
            written = json.loads(written) if isinstance(written, str) else written
        if isinstance(written, dict):
            return ToolCall(name, written)
        needs_manual = written or not self._has_shown(name)
        return self._open(caller, name, "") if needs_manual else ToolCall(name)

    async def _from_menu(self, caller: Caller, call: ToolCall) -> Action | Result | ToolCall:
        """A command runs only if the model could see how to write it."""
        checked = await self.menu.check(caller, call)
        name, command = call.name, call.string("command")
        if name not in self.menu.items:
            return checked
        if isinstance(checked, Result) and checked.status is Status.INVALID:
            return self._with_manuals(caller, checked, call)
        if isinstance(checked, Action) and not self._has_shown(name):
            # Several matchers may take one command, and the lines of any of them explain it.
            unseen = [self._is_unseen(name, key, checked) for key in checked.sections]
            needs_manual = unseen and all(unseen)
            return self._open(caller, name, command, checked.sections) if needs_manual else checked
        return checked

    def _with_manuals(self, caller: Caller, refused: Result, call: ToolCall) -> Result:
        """The tool's own, and that of a rival, which the model may turn to next."""
        tools = dict.fromkeys([call.name, self.menu.resolve(refused.rival)])
        unseen = [n for n in tools if n and n in self.menu.items and not self._has_shown(n)]
        if not unseen:
            return refused
        manuals = [self._open(caller, name, call.string("command")).output for name in unseen]
        return Result(Status.OPENED, "\n".join([refused.output, *manuals]), opened=tuple(unseen))

    def _has_shown(self, name: str) -> bool:
        """Whether the model has all that opening the tool would give it."""
        shown = self.shortlist.shown(name)
        whole = shown is not None and len(shown.sections) == len(shown.item.sections)
        return whole or name in self.opened

    def _is_unseen(self, name: str, key: str, action: Action) -> bool:
        section = self.menu.items[name].sections.get(key)
        line, shown = self.menu.index_line(name), self.shortlist.shown(name)
        if section is None or section.command is None:
            told = " ".join([line.text, *(shown.lines if shown else ())])
            # With no command word, only its wording tells whether the model went by the manual.
            wording = max(HAN_RUN.findall(_OF_A_TIME.sub(" ", action.text)), key=len, default="")
            is_told = (shown or line.shows) and wording in told
            return not is_told or _NEEDS_DETAIL.search(action.text) is not None
        command = section.command
        if command.code_tells_more and not command.is_explained:
            return command not in self.shortlist.coded
        if shown and shown.teaches(section):
            return False
        if key in line.shows:
            guessed = set(_OPTION.findall(action.arguments)).difference(_OPTION.findall(line.text))
            return command.is_explained and bool(guessed or _NEEDS_DETAIL.search(action.arguments))
        if command.shortcuts and re.fullmatch(rf"\W*(?:{command.shortcuts})", action.text):
            return False
        # One that can take arguments may fail without them, or do something else.
        return bool(action.arguments.strip()) or command.takes_arguments

    def _open(self, caller: Caller, name: str, query: str, needed: Collection[str] = ()) -> Result:
        hit = self.menu.hit(name, f"{query} {caller.request.said}")
        # With no command words to list, any line that is left out may be a command.
        budget = OPENED if hit.item.commands else 2 * OPENED
        text = excerpt(hit, budget, needed).entry(caller, every_word=True)
        code = self._unsent_code(caller, hit, needed)
        return Result(Status.OPENED, "\n".join([text, *code]), opened=(name,))

    def _unsent_code(self, caller: Caller, hit: Hit, needed: Collection[str] = ()) -> list[str]:
        nearest = first_commands(s for s in hit.best_sections() if s.key in needed or not needed)
        return code_of(caller, (each for each in nearest if each not in self.shortlist.coded))

    def _search(self, caller: Caller, keywords: str) -> Result:
        found = tuple(hit.item.name for hit in close_hits(self.menu.search(keywords))[:MAX_FOUND])
        hits = [self.menu.hit(name, f"{keywords} {caller.request.said}") for name in found]
        excerpts = [excerpt(hit, ADDED if place else OPENED) for place, hit in enumerate(hits)]
        entries = [each.entry(caller, every_word=True) for each in excerpts]
        text = "\n".join([*entries, *(self._unsent_code(caller, hits[0]) if hits else ())])
        return Result(Status.OPENED, text or caller.text("prompt.not_found"), opened=found)
