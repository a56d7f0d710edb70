"""With no model to ask: the nearest commands, and an offer to run the best one."""

import re
from collections.abc import Iterator

from ..tools import Action, Caller, CommandInfo, Executor, Menu, MenuItem, Status, ToolCall
from ..util.text import WILDCARD, bare, terms
from .help import usages_of
from .shortlist import close_hits

MAX_SUGGESTED = 3

_FILLER = re.compile(
    r"^(?:请问?|麻烦你?|[帮给替]我|我想要?|我要|查(?:一?下|查|询)?|看(?:一?下|看)?|来一?[个下次]|一?[下个]|把)+"
    r"|(?:怎么样|咋样|如何|一?下|[吧吗呢啊呀呗了的？?！!。，,\s])+$"
)


async def suggest(caller: Caller, menu: Menu, executor: Executor, apology: str) -> bool:
    """With no model: lists the nearest commands and offers to run the best. False if none is."""
    if not (nearest := list(_nearest(caller, menu))[:MAX_SUGGESTED]):
        return False
    lines = "\n".join(usages_of(caller, *each)[0] for each in nearest)
    text = f"{apology}\n{caller.text('chat.suggestions', lines=lines)}".strip()
    item, command = nearest[0]
    for guess in _guesses(item, command, caller.request.said):
        call = ToolCall(item.name, {"command": guess})
        if isinstance(await menu.check(caller, call), Action):
            [step] = await executor.execute(caller, menu, [call], preface=text)
            if step.result.status is not Status.INVALID:
                return True
            text = caller.text("chat.not_run", hint=lines)
            break
    await executor.chat.say(caller, text)
    return True


def _nearest(caller: Caller, menu: Menu) -> Iterator[tuple[MenuItem, CommandInfo]]:
    """Only those that share more than a stray character with the sentence."""
    wanted = {term for term in terms(caller.request.said) if len(term) > 1 or caller.mistyped}
    for hit in close_hits(menu.search(caller.request.said)):
        commands = [s.command for s in hit.best_sections() if s.command and s.command.forms]
        known = set(hit.item.weights).union(*(hit.item.sections[k].weights for k in hit.sections))
        if commands and wanted & known:
            yield hit.item, commands[0]


def _guesses(item: MenuItem, command: CommandInfo, sentence: str) -> Iterator[str]:
    """Commands that the sentence may mean, likeliest first. The person confirms any of them."""
    yield from (e.command for e in item.description.examples if e.command and e.say == sentence)
    named = [form for form in command.forms if bare(form) and bare(form) in sentence]
    form = max(named, key=len, default=command.main_form)
    if named and not re.search("怎么用|如何用|用法|咋用", sentence):
        before, _, after = sentence.partition(bare(form))
        around = after if after[:1].isspace() else _FILLER.sub("", after) or _FILLER.sub("", before)
        takes_arguments = command.syntax or re.search(r"[<\[{+＜【]", "".join(command.notes[:1]))
        if (argument := around.strip(" /")) and WILDCARD in form:
            yield form.replace(WILDCARD, argument, 1)
        elif argument and (after[:1].isspace() or takes_arguments):
            yield f"{form} {argument}"
    if WILDCARD not in form:
        yield form
