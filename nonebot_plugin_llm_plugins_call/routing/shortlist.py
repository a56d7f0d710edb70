"""The shortlist: the parts of manuals that one request shows the model."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..tools import Caller, CommandInfo, Menu, MenuItem
from ..tools.index import MAX_ABOUT, IndexLine
from ..tools.item import Section
from ..tools.menu import Hit
from ..util.text import cut, first_clauses, tokens

# In estimated tokens. A menu under the first is sent whole, for an index would save little.
WHOLE_MENU = 2000
# What the JSON around one tool's definition costs.
FRAME = 50
# All excerpts together; the best tool's; and each other's.
BUDGET, FIRST, FURTHER = 520, 160, 60
# The excerpt of a tool that the model opens, and of one that comes along without its rank.
OPENED, ADDED = 900, 240
# The share of the best score that a tool needs, and that a section needs within its tool.
CLOSE_TOOL, CLOSE_SECTION = 0.55, 0.6
MIN_TOOLS, MAX_LEARNED, MAX_NAMED, MAX_SECTIONS = 2, 2, 12, 40
# How many of a tool's nearest commands may come with their code.
MAX_CODED = 2


@dataclass(frozen=True)
class Excerpt:
    item: MenuItem
    sections: tuple[Section, ...]
    # The tool's line in the index, and whether that says enough of what the tool is for.
    listed: str = ""
    is_introduced: bool = False

    def text(self, caller: Caller, *, every_word: bool = False) -> str:
        """Without its name. One that leaves something out says so."""
        item = self.item
        ordered = list(filter(set(self.sections).__contains__, item.sections.values()))
        # Commands with nothing to explain share a line.
        words = [s for s in ordered if s.command and s.lines == (s.key,)]
        lines = [*dict.fromkeys(line for s in ordered if s not in words for line in s.lines)]
        lines.append(" ".join(section.key for section in words))
        keys = {section.key for section in ordered}
        rest = every_word and [f for c in item.commands if c.key not in keys for f in c.shown_forms]
        if rest and not all(form in self.listed for form in rest):
            ending = caller.text("prompt.other_commands", commands=" ".join(rest))
        else:
            ending = caller.text("prompt.partial") if len(keys) < len(item.sections) else ""
        summary = "" if self.is_introduced else cut(item.summary, 80)
        return "\n".join(filter(None, [summary, *lines, ending]))

    def entry(self, caller: Caller, *, every_word: bool = False) -> str:
        text = self.text(caller, every_word=every_word)
        gap = "\n" if self.is_introduced else " "
        return f"## {self.item.name}{gap}{text}\n{self.item.schema}".strip()

    def teaches(self, section: Section) -> bool:
        """Whether it has the section, or another with the same usage or, failing that, syntax."""
        command = section.command
        syntax = command.syntax if command and not command.is_explained else ()
        return any(
            each is section
            or set(section.lines[1:]) & set(each.lines)
            or (syntax and each.command and each.command.syntax == syntax)
            for each in self.sections
        )

    @property
    def lines(self) -> list[str]:
        return [line for section in self.sections for line in section.lines]

    @property
    def tokens(self) -> int:
        return sum(s.tokens for s in self.sections) + tokens(self.item.summary + self.item.schema)


def excerpt(hit: Hit, budget: int, needed: Collection[str] = ()) -> Excerpt:
    """The `needed` sections, and those nearest to the sentence."""
    if hit.item.tokens <= budget:
        return Excerpt(hit.item, tuple(hit.item.sections.values()))
    sections = sorted(hit.best_sections(), key=lambda section: section.key not in needed)
    kept = _fitting(sections, budget, whole=max(1, len(hit.item.sections.keys() & needed)))
    # A note on its own doesn't tell how to write any command.
    if not any(section.command for section in kept):
        kept += [section for section in sections if section.command][:1]
    return Excerpt(hit.item, tuple(kept))


def _beyond_index(hit: Hit, line: IndexLine, *, is_best: bool) -> Excerpt | None:
    """The near sections that tell what the index doesn't, for an excerpt is billed in full."""
    item = hit.item
    sections = (hit.best_sections() if is_best else _close_sections(hit))[:MAX_SECTIONS]
    # Loose notes count where they are all that tells how to use the tool.
    needs_notes = not item.commands and (is_best or not line.shows)
    news = [
        section
        for section in sections
        if section.key not in line.covers and (section.command or section.is_example or needs_notes)
    ]
    if is_best and item.tokens <= FIRST:
        kept = list(item.sections.values())
    elif is_best:
        # Its nearest section also says whether it is the right tool.
        whole = 1 if sections and sections[0].command else 2
        kept = _fitting([*dict.fromkeys([*sections[:1], *news])], FIRST, whole)
    else:
        kept = _fitting(news, FURTHER, whole=1)
    about = item.summary if is_best or item.schema else first_clauses(item.summary, MAX_ABOUT)
    found = Excerpt(item, tuple(kept), line.text, is_introduced=about in line.text)
    return found if kept or item.schema else None


def _fitting(sections: Sequence[Section], budget: int, whole: int) -> list[Section]:
    """The first `whole` go in, whatever they cost."""
    kept = []
    for place, section in enumerate(sections):
        if section.tokens <= budget or place < whole:
            kept.append(section)
            budget -= section.tokens
    return kept


def code_of(caller: Caller, commands: Iterable[CommandInfo]) -> list[str]:
    return [
        caller.text("prompt.code", command=c.main_form or c.key, code="\n".join(c.code))
        for c in commands
        if c.code
    ]


@dataclass(frozen=True)
class Shortlist:
    # Sent as tools of their own, and in the person's message.
    defined: Mapping[str, Excerpt]
    excerpts: Mapping[str, Excerpt]
    # Empty when every tool is defined.
    index: str = ""
    # Index lines for what this person has beyond the public index.
    restricted: str = ""
    # The nearest commands, if their code tells more than their manuals.
    coded: Sequence[CommandInfo] = ()

    def manuals(self, caller: Caller) -> str:
        # The best tool also names its other commands, where they are few.
        parts = [
            each.entry(caller, every_word=not place and len(each.item.commands) <= MAX_NAMED)
            for place, each in enumerate(self.excerpts.values())
        ]
        # First, for it is the same for all who have a role, and so can be cached too.
        also = self.restricted and caller.text("prompt.also", lines=self.restricted)
        return "\n".join([also, *parts, *code_of(caller, self.coded)]).strip()

    def shown(self, name: str) -> Excerpt | None:
        return self.defined.get(name) or self.excerpts.get(name)


def shortlist_for(menu: Menu, said: str, recent: Sequence[str], learned: list[str]) -> Shortlist:
    """`recent` tools ran in the person's last turn, and `learned` ones for similar sentences."""
    hits = menu.search(said)
    nearest = first_commands(_close_sections(hits[0])) if hits else []
    coded = [command for command in nearest if command.code_tells_more]
    if menu.tokens + FRAME * len(menu.items) <= WHOLE_MENU:
        every = {name: excerpt(Hit(item), WHOLE_MENU) for name, item in menu.items.items()}
        return Shortlist(every, {}, coded=coded)
    defined = {item.name: excerpt(Hit(item), OPENED) for item in menu.always}
    by_name = {hit.item.name: hit for hit in hits}
    excerpts: dict[str, Excerpt] = {}
    budget = BUDGET
    for place, hit in enumerate(close_hits(hits)):
        found = _beyond_index(hit, menu.index_line(hit.item.name), is_best=not place)
        if found and hit.item.name not in defined and (found.tokens <= budget or not place):
            excerpts[hit.item.name] = found
            budget -= found.tokens
    # On top of the budget, so that they can add to a shortlist but never displace from it.
    for name in [*recent, *learned[:MAX_LEARNED]]:
        if name in menu.items and name not in defined and name not in excerpts:
            excerpts[name] = excerpt(by_name.get(name) or Hit(menu.items[name]), ADDED)
    return Shortlist(defined, excerpts, *menu.index_texts, coded=coded)


def first_commands(sections: Iterable[Section]) -> list[CommandInfo]:
    """Those that may come with their code."""
    return [section.command for section in sections if section.command][:MAX_CODED]


def _close_sections(hit: Hit) -> list[Section]:
    least = CLOSE_SECTION * max(hit.sections.values(), default=0)
    return [each for each in hit.best_sections() if hit.sections.get(each.key, 0) >= least]


def close_hits(hits: Sequence[Hit]) -> list[Hit]:
    """The tools worth their tokens: few when one stands out, more when none does."""
    close = [hit for hit in hits[:8] if hit.score >= CLOSE_TOOL * hits[0].score]
    # A time or a name in the sentence can make the wrong tool stand out.
    return list(hits[: max(MIN_TOOLS, len(close))])
