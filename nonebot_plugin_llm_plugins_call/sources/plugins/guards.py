"""Guards: other plugins' matchers that would stop or charge a typed command."""

from collections.abc import Collection, Sequence
from itertools import filterfalse

from nonebot.matcher import Matcher

from ...util.text import bare
from .command import Command, Kind
from .lookup import Lookup


class Guards:
    """Sorted once for a set of plugins, so that a dispatch looks only at the few that matter."""

    def __init__(self, commands: list[Command], banned: set[Command], our_priority: int) -> None:
        # Not commands: they may stop an event, or charge for it.
        watchers: list[Command] = []
        # They block what they accept, but must not run: other commands, and blacklisted matchers.
        rivals: list[Command] = []
        # Those that block with only a word, and perhaps a permission. The check asks these.
        clashing: list[Command] = []
        # Those that can keep a person from using the bot at all, in the order of their turns.
        self.bans: list[Command] = []
        last = max([our_priority, *(c.matcher.priority for c in commands if c.kind.specific)])
        for command in sorted(
            filterfalse(_takes_every_mention, commands), key=lambda c: c.matcher.priority
        ):
            if not _is_command(command) and not (command.matcher.block and command in banned):
                watchers.append(command)
            elif command.matcher.block:
                plain = not (command.custom_rules or command.info.to_me or command in banned)
                clashing += [command] if plain else []
                rivals += [command] if command.required or not plain else []
            # A catch-all that blocks everyone alike is no ban.
            picky = command.kind is Kind.CUSTOM or command.required or not command.matcher.block
            stops = command.can_stop and command.matcher.priority < last
            if stops and picky and not command.kind.specific:
                self.bans.append(command)
        self._watchers, self.rivals, self.clashing = map(Lookup, (watchers, rivals, clashing))

    def watching(
        self, targets: Sequence[Command], text: str, heard: Collection[type[Matcher]]
    ) -> list[Command]:
        """Those to run beside `targets`. `heard` are the matchers that got the sentence."""
        first = min(target.matcher.priority for target in targets)
        words = {word for target in targets for word in target.words}
        plugins = {target.matcher.plugin_id for target in targets}

        def matters(other: Command) -> bool:
            if other in targets:
                return False
            if other.matcher.priority < first and other.can_stop:
                return True
            if other.kind is not Kind.CATCH_ALL and other.matcher not in heard:
                return True
            # A listener that looks for this very command is more than a listener.
            return other.matcher.plugin_id not in plugins and not words.isdisjoint(other.literals)

        return list(filter(matters, self._watchers.candidates(text)))


def _takes_every_mention(command: Command) -> bool:
    """It would stop a typed command only with a mention, which people can leave out."""
    plain = command.kind is Kind.CATCH_ALL and command.info.to_me and not command.required
    return plain and not command.code.mentions("stop_propagation", "StopPropagation")


def _is_command(command: Command) -> bool:
    """A guard may be written with a command's rule, but it acts differently."""
    if not command.kind.specific or not any(map(bare, command.info.forms)):
        return False
    if command.matcher.block or command.children:
        return True
    return command.speaks and not command.can_stop and not command.watches_prefix
