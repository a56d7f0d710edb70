"""What one person is shown of a plugin's commands."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import product

from ...tools import CommandInfo
from ...util.text import bare
from .argument_code import tells_more, without_blocks
from .command import Command
from .manual import Manual
from .withheld import Signs, Withheld


def withheld_beside(
    usable: Sequence[Command], unusable: Collection[Command], excluded: Iterable[str]
) -> Withheld:
    more = [*_subcommands_beside(usable, unusable), *map(bare, excluded)]
    return Withheld(_signs(unusable, more), _signs(usable))


def shown_commands(
    usable: Sequence[Command], manual: Manual, usage: Sequence[str], withheld: Withheld
) -> tuple[CommandInfo, ...]:
    def place(command: Command) -> int:
        """Authors write of their main commands first."""
        first = manual.notes.get(command, ())[:1]
        return next((usage.index(note) for note in first if note in usage), len(usage))

    ordered = sorted(usable, key=place)
    return _one_for_each_key(_info(c, manual, withheld) for c in ordered if c.info.key)


def _info(command: Command, manual: Manual, withheld: Withheld) -> CommandInfo:
    """Without what names a command that this person may not see."""
    info = replace(
        command.info,
        syntax=tuple(line for line in command.info.syntax if not withheld.finds(line)),
        options=tuple(
            each
            for each in command.info.options
            if not withheld.finds(f"{command.info.main_form} {each.typed} {each.about}")
        ),
        doc=withheld.clean(command.info.doc),
        notes=tuple(filter(None, map(withheld.clean, manual.notes.get(command, ())))),
        keywords=manual.keywords[command],
        reads_arguments=command.reads_arguments,
        reply=withheld.clean(manual.replies.get(command, "")),
    )
    if code := without_blocks(manual.code.get(command, ()), withheld.finds):
        return replace(info, code=code, code_tells_more=tells_more(code, info))
    return info


def _one_for_each_key(infos: Iterable[CommandInfo]) -> tuple[CommandInfo, ...]:
    """A manual has one section for a word, even if two parsers share it."""
    joined: dict[str, CommandInfo] = {}
    for info in infos:
        if known := joined.get(info.key):
            info = replace(
                info,
                syntax=_either(known.syntax, info.syntax),
                options=tuple(dict.fromkeys(known.options + info.options)),
                notes=tuple(dict.fromkeys(known.notes + info.notes)),
            )
        joined[info.key] = info
    return tuple(joined.values())


def _either(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    """Side by side, two syntaxes would read as one list of arguments."""
    longer = max(first, second, key=len)
    return longer if {*first, *second} == {*longer} else (*first, "|", *second)


def _signs(commands: Collection[Command], more_words: Iterable[str] = ()) -> Signs:
    words = [word for command in commands for word in (*command.words, *command.templates)]
    return Signs([*words, *more_words], [each for c in commands for each in c.patterns])


def _subcommands_beside(usable: Sequence[Command], unusable: Iterable[Command]) -> list[str]:
    """A plugin may give one word to two parsers, with other subcommands for its admins."""
    allowed: dict[str, set[str]] = defaultdict(set)
    for command in usable:
        for word in command.words:
            allowed[word].update(command.options)
    return [
        f"{word} {option}"
        for command in unusable
        for word, option in product(command.words, command.options)
        if word in allowed and option not in allowed[word]
    ]
