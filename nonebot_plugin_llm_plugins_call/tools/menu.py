"""The menu: the tools that one person may use."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ..util.text import tool_name
from .caller import Caller
from .calls import Action, Result, ToolCall
from .index import IndexLine
from .item import MenuItem, Section
from .ranking import Ranking
from .tool import ListedTool, forbidden, invalid, refusal

# The key under which a tool as a whole is ranked.
WHOLE = ""


@dataclass
class Hit:
    """A tool that a search found, with the scores of its sections."""

    item: MenuItem
    sections: dict[str, float] = field(default_factory=dict)
    score: float = 0

    @classmethod
    def of(cls, item: MenuItem, scores: Mapping[str, float]) -> Hit:
        """`scores` may have sections that this person can't see."""
        seen = item.sections
        sections = {key: score for key, score in scores.items() if key in seen}
        return cls(item, sections, scores.get(WHOLE, 0) + max(sections.values(), default=0))

    def best_sections(self) -> list[Section]:
        """All of them, nearest first, and otherwise in the manual's order."""
        scores = dict.fromkeys(self.item.sections, 0.0) | self.sections
        keys = sorted(scores, key=scores.__getitem__, reverse=True)
        return [self.item.sections[key] for key in keys]


@dataclass(frozen=True, eq=False)
class Menu:
    # Every tool; those that this person may use; those that anyone in the chat may.
    tools: Mapping[str, ListedTool]
    items: Mapping[str, MenuItem]
    public: Mapping[str, MenuItem]
    # One line for each public tool, and lines for what this person has beyond those.
    index: Mapping[str, IndexLine]
    restricted_index: Mapping[str, IndexLine]
    ranking: Ranking
    # Those that the person could use, if this chat had them.
    closed: frozenset[str] = frozenset()

    @cached_property
    def tokens(self) -> int:
        """What all of its manuals cost."""
        return sum(item.tokens for item in self.items.values())

    @cached_property
    def always(self) -> list[MenuItem]:
        return [item for item in self.items.values() if item.description.always]

    @cached_property
    def index_texts(self) -> list[str]:
        indexes = self.index, self.restricted_index
        return ["\n".join(line.text for line in lines.values()) for lines in indexes]

    def index_line(self, name: str) -> IndexLine:
        """What both indexes tell of a tool."""
        public, own = (
            index.get(name, IndexLine("")) for index in (self.index, self.restricted_index)
        )
        return IndexLine(
            public.text + own.text, public.shows | own.shows, public.covers | own.covers
        )

    def without(self, names: Collection[str]) -> Menu:
        if not names:
            return self
        items, public = (_except(each, names) for each in (self.items, self.public))
        index, restricted = (_except(each, names) for each in (self.index, self.restricted_index))
        closed = self.closed.union(names)
        return Menu(self.tools, items, public, index, restricted, self.ranking, closed)

    def refusal(self, caller: Caller, name: str) -> Result:
        """For a tool that exists, but isn't among the items."""
        if name in self.closed:
            return forbidden(caller, "chat.closed_here")
        return refusal(caller, self.tools[name].describe)

    def resolve(self, written: str) -> str | None:
        """The name of the tool that the model means by a name, a module or a title."""
        if not (written := written.strip()):
            return None
        for name in (written, tool_name(re.sub("^nonebot[_-]plugin[_-]", "", written))):
            if name in self.tools:
                return name
        titled = [name for name, item in self.items.items() if item.description.title == written]
        return titled[0] if len(titled) == 1 else None

    def search(self, text: str) -> list[Hit]:
        """Best first. What this person can't see counts for nothing."""
        scores = self.ranking.scores(text)
        hits = [Hit.of(self.items[name], scores[name]) for name in scores if name in self.items]
        return sorted((hit for hit in hits if hit.score), key=lambda h: (-h.score, h.item.name))

    def hit(self, name: str, text: str) -> Hit:
        """One tool, however far it is from the text."""
        return Hit.of(self.items[name], self.ranking.scores(text).get(name, {}))

    async def check(self, caller: Caller, call: ToolCall) -> Action | Result | ToolCall:
        """The menu is itself a tool, which passes a call on to the one that it names."""
        if (name := self.resolve(call.name)) is None:
            return invalid(caller, "prompt.no_such_tool")
        if name != call.name:
            return ToolCall(name, call.arguments)
        if name not in self.items:
            return self.refusal(caller, name)
        return await self.tools[name].check(caller, call)


def _except[T](named: Mapping[str, T], names: Collection[str]) -> dict[str, T]:
    return {name: each for name, each in named.items() if name not in names}
