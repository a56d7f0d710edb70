"""Whether a message already belongs to another plugin."""

import re
from itertools import chain
from typing import NamedTuple

from nonebot import get_driver
from nonebot.adapters import Bot, Event
from nonebot.matcher import Matcher, matchers
from nonebot.typing import T_State

from ...platforms import Permissions, Platform, permits
from ...platforms.activity import Activity
from ...util.text import bare
from .chat_plugins import answers_later
from .command import Command, Kind
from .replies import did_not_understand
from .rules import command_state, is_question, open_questions
from .source import Inventory


def taker(
    activity: Activity, inventory: Inventory, public: Permissions, *exempt: type[Matcher]
) -> Matcher | None:
    """The matcher that made the message its own, among those that have had their turn."""
    quiet = (matcher for matcher in activity.accepted if _takes(matcher, inventory, public))
    return next((m for m in chain(activity.active, quiet) if type(m) not in exempt), None)


async def misread_by(
    activity: Activity,
    inventory: Inventory,
    platform: Platform,
    bot: Bot,
    event: Event,
    earlier_questions: list[type[Matcher]],
) -> type[Matcher] | None:
    """The matcher that a word in the sentence set off, if it only said that it can't read it."""
    if len(activity.active) != 1 or not activity.sent:
        return None
    [matcher] = activity.active
    command = inventory.commands.get(type(matcher))
    if command is None or command.kind is not Kind.LOOSE or "block" in vars(matcher):
        return None
    said = " ".join(p for p in platform.parts(activity.sent[0].segments) if isinstance(p, str))
    if not did_not_understand(said) or platform.plain_text(bot, event).strip() in command.words:
        return None
    # One that has asked something since is still at work.
    asked = [question for question in open_questions() if question not in earlier_questions]
    return None if await answered(asked, bot, event) else type(matcher)


def passed_over_by(
    activity: Activity, inventory: Inventory, public: Permissions, text: str
) -> list[type[Matcher]]:
    """The matchers whose word a sentence happens to start with, and that left it alone."""
    idle = (m for m in activity.finished if "block" not in vars(m) and m not in activity.active)
    commands = filter(None, (inventory.commands.get(type(matcher)) for matcher in idle))
    return [c.matcher for c in commands if _runs_on(c, text) and _silence_declines(c, public)]


def _silence_declines(command: Command, public: Permissions) -> bool:
    """Not where it never answers, or answers later, or may be there to stop certain people."""
    picky = command.custom_rules or not command.admits(public)
    return command.speaks and not answers_later(command) and not (picky and command.matcher.block)


def _runs_on(command: Command, text: str) -> bool:
    """Whether the text goes on from the command's word as prose does, with no prefix or space."""
    head = max(filter(text.startswith, command.heads), key=len, default="")
    return head[:1].isalnum() and re.match(r"\w.{2}", text.removeprefix(head)) is not None


def _takes(matcher: Matcher, inventory: Inventory, public: Permissions) -> bool:
    kind = type(matcher)
    # `stop_propagation()` sets `block` on the instance.
    if "block" in vars(matcher):
        return True
    if is_question(kind):
        # A waiter sees every message, and goes away once it has its answer.
        return kind not in matchers.get(kind.priority, ())
    command = inventory.commands.get(kind)
    if command is None:
        return matcher.block
    if command in inventory.chat:
        # One that has ended in silence is switched off here.
        return answers_later(command)
    if command.kind is Kind.CATCH_ALL:
        # With a permission, it is there to stop certain people.
        return matcher.block and not command.admits(public)
    return matcher.block or command.kind is Kind.ANCHORED


async def answered(questions: list[type[Matcher]], bot: Bot, event: Event) -> type[Matcher] | None:
    """The question that this message may answer, for when our turn comes no later than its."""
    for question in questions:
        if await permits(question.check_perm, bot, event):
            return question
    return None


class Typed(NamedTuple):
    owner: type[Matcher] | None
    # A parser that drops bad arguments without a word leaves the message to nobody.
    was_dropped: bool = False


async def typed_for(
    bot: Bot, event: Event, inventory: Inventory, *, from_priority: int | None
) -> Typed:
    """The matcher whose command this is, though it hasn't run.

    It may have refused the person, answered inside its rule, or have its turn still to come:
    that goes for priorities from `from_priority` on.
    """
    first = event.get_message()[0]
    text = first.data["text"].lstrip() if first.is_text() else ""
    starts = tuple(filter(None, get_driver().config.command_start))
    state: T_State = {}
    was_dropped = False
    for command in inventory.lookup.candidates(text):
        matcher = command.matcher
        later = from_priority is not None and matcher.priority >= from_priority
        if not (later or text.startswith(command.heads)) or not command.kind.specific:
            continue
        heads = [head for head in command.heads if text.startswith(head)]
        prefixed = any(head.startswith(starts) or not head.startswith(bare(head)) for head in heads)
        if prefixed and (later or command.merges_quote):
            return Typed(matcher)
        state = state or command_state(bot, event)
        trial = await command.dry_run(bot, event, state)
        if prefixed and not trial.complaint:
            return Typed(matcher)
        was_dropped |= prefixed
        claims = matcher.block or command.kind is Kind.ANCHORED
        if trial.self_answered or (later and claims and trial.accepted and command.checks):
            return Typed(matcher)
    return Typed(None, was_dropped)
