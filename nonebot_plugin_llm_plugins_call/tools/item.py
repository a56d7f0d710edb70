"""A tool as one person sees it: its manual, in sections that are ranked and shown one by one."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from ..config import ChatSettings
from ..util.text import WILDCARD, bare, tokens
from .ranking import weigh
from .tool import CommandInfo, Description

# How many of a command's forms are shown, and how many beside a pattern that spells out the rest.
MAX_SHOWN_FORMS, MAX_BESIDE_PATTERN = 30, 6


@dataclass(frozen=True, eq=False)
class Section:
    """A part of a manual that is shown whole or not at all."""

    key: str
    lines: tuple[str, ...]
    command: CommandInfo | None = None
    is_example: bool = False

    @cached_property
    def tokens(self) -> int:
        return sum(map(tokens, self.lines))

    @cached_property
    def weights(self) -> dict[str, float]:
        forms, keywords = (self.key, self.command.keywords) if self.command else ("", "")
        return weigh((forms, 2), (" ".join(self.lines), 1), (keywords, 0.4))


def _command_section(command: CommandInfo) -> Section:
    # Beside its word, or a line that two commands share would be sent for only one of them.
    arguments = [*command.syntax, *command.choices]
    limit = MAX_BESIDE_PATTERN if command.pattern and not command.syntax else MAX_SHOWN_FORMS
    head = " ".join(filter(None, ["|".join(command.forms[:limit]), *arguments]))
    pattern = f"regex:{command.pattern}" if command.pattern else ""
    first = " ".join(filter(None, [head, pattern])) + (f"：{command.doc}" if command.doc else "")
    first += f" → “{command.reply}”" if command.reply else ""
    if any(f"{note} ".startswith(f"{first} ") for note in command.notes):
        return Section(command.key, command.notes, command)
    # Metadata often repeats the command's own help, under a label such as `示例：`.
    news = [n for n in command.notes if re.sub(r"^\w{2}[:：]", "", n) not in command.doc]
    return Section(command.key, (first, *(n for n in news if n not in arguments)), command)


@dataclass(frozen=True, eq=False)
class MenuItem:
    name: str
    description: Description
    # The plain names under which a group's settings allow it, and those that deny it.
    names: frozenset[str] = frozenset()
    parts: frozenset[str] = frozenset()

    def is_allowed(self, settings: ChatSettings) -> bool:
        listed = settings.only is None or not settings.only.isdisjoint(self.names)
        return listed and settings.exclude.isdisjoint(self.parts)

    @cached_property
    def summary(self) -> str:
        title, summary = self.description.title, self.description.summary
        return summary if title.rstrip(WILDCARD) in summary else f"{title}：{summary}".strip("：")

    @cached_property
    def sections(self) -> dict[str, Section]:
        about = self.description
        examples = (f"“{e.say}” → {e.command}".removesuffix(" → ") for e in about.examples)
        sections = [
            *map(_command_section, about.commands),
            *(Section(note, (note,)) for note in about.notes),
            *(Section(line, (line,), is_example=True) for line in examples),
        ]
        return {section.key: section for section in sections}

    @cached_property
    def schema(self) -> str:
        schema = self.description.parameters
        return json.dumps(schema, ensure_ascii=False, separators=(",", ":")) if schema else ""

    @cached_property
    def tokens(self) -> int:
        """What its whole manual costs."""
        lines = {line for section in self.sections.values() for line in section.lines}
        return sum(map(tokens, [self.summary, self.schema, *lines]))

    @cached_property
    def weights(self) -> dict[str, float]:
        return weigh((f"{self.name} {self.summary}", 2), (self.description.keywords, 0.4))

    @cached_property
    def commands(self) -> list[CommandInfo]:
        """Those that have a form to show."""
        return list({c.main_form: c for c in self.description.commands if c.forms}.values())

    @cached_property
    def words(self) -> dict[str, str]:
        """The forms with nothing to fill in, by their word."""
        forms = (form for command in self.description.commands for form in command.forms)
        return {bare(form).casefold(): form for form in forms if WILDCARD not in form}
