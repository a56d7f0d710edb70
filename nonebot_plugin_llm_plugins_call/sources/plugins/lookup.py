"""Finds the few commands, among hundreds, that a text could be for."""

from collections import defaultdict
from collections.abc import Iterable

from ...util.text import bare
from .command import Command, Kind


class Lookup:
    def __init__(self, commands: Iterable[Command]) -> None:
        self._commands = list(commands)
        # Places in that list. A command that can start in any way is under the empty head.
        self._places: dict[str, list[int]] = defaultdict(list)
        self._heads: dict[str, list[str]] = defaultdict(list)
        for place, command in enumerate(self._commands):
            by_head = command.kind is Kind.ANCHORED and command.heads and not command.info.pattern
            for head in command.heads if by_head else [""]:
                self._places[head.casefold()].append(place)
            for head in command.heads:
                self._heads[_initial(bare(head))].append(head)
        self._lengths = set(map(len, self._places))

    def candidates(self, text: str) -> list[Command]:
        """Those that may accept the text, in their order. A dry run tells if they do."""
        folded = text.casefold()
        places = {at for n in self._lengths for at in self._places.get(folded[:n], ())}
        return [self._commands[place] for place in sorted(places)]

    def heads_near(self, word: str) -> list[str]:
        """The heads whose word has the same first character."""
        return self._heads.get(_initial(word), []) if word else []


def _initial(word: str) -> str:
    return word[:1].casefold()
