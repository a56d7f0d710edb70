"""The one way that a tool call runs: it is checked, confirmed, run and recorded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from nonebot.adapters import Event

from ..util.links import links_in
from .caller import Caller
from .calls import Action, Result, Status, Step, ToolCall
from .chat import Announcer, Chat, question
from .risk import is_guess, may_be_planted
from .tool import Tool, forbidden, invalid

MAX_STEPS = 5
# How many characters of its own the model may have the bot say.
SMALL_TALK = 150

# After any other ending, the rest of a plan doesn't run.
_GO_ON = (Status.ANSWERED, Status.SILENT, Status.RUNNING, Status.REHEARSED, Status.REPEATED)
_UNREADY = (Status.INVALID, Status.OPENED)


type Plan = list[tuple[ToolCall, Action | Result]]


@dataclass(frozen=True)
class _Approval:
    # The person's latest message; None if they were asked and didn't confirm.
    latest: Event | None
    # What they confirmed.
    meanings: Collection[str] = ()


async def check(caller: Caller, tool: Tool, call: ToolCall) -> tuple[ToolCall, Action | Result]:
    """The call that this one stands for, and what it would do or why it can't."""
    if call.malformed:
        return call, invalid(caller, "prompt.malformed")
    checked = await tool.check(caller, call)
    if isinstance(checked, ToolCall):
        return await check(caller, tool, checked)
    if isinstance(checked, Result):
        return call, checked
    confirm = checked.confirm or is_guess(caller, checked) or may_be_planted(caller, checked)
    if confirm and not _is_showable(caller, checked):
        return call, invalid(caller, "prompt.unshowable")
    return call, replace(checked, confirm=confirm)


async def _plan(caller: Caller, tool: Tool, calls: Sequence[ToolCall]) -> Plan:
    """The checked calls, up to the first that would end the round."""
    plan: Plan = []
    for call in calls:
        plan.append(await check(caller, tool, call))
        if isinstance(checked := plan[-1][1], Result) and checked.status not in _GO_ON:
            break
    return plan


def _is_showable(caller: Caller, action: Action) -> bool:
    """A confirmation shows the exact text, which must be no way round the limits on small talk."""
    given = " ".join([caller.request.said, *caller.request.foreign, caller.request.quote])
    own_links = set(links_in(action.arguments)) <= set(links_in(given))
    return not action.public or (own_links and len(action.text) <= len(given) + SMALL_TALK)


@dataclass
class Executor:
    """Serves one request. A `dry` one checks everything and runs nothing."""

    chat: Chat
    dry: bool = False
    steps: list[Step] = field(default_factory=list)
    # What the last round did, which the model may not simply ask for again.
    _just_done: set[str] = field(default_factory=set)

    @property
    def has_run(self) -> bool:
        return any(step.ran for step in self.steps)

    async def execute(
        self, caller: Caller, tool: Tool, calls: Sequence[ToolCall], *, preface: str = ""
    ) -> list[Step]:
        """Runs one round of calls in order, up to the first that doesn't succeed.

        With a `preface`, each call is a suggestion: it is confirmed, under that text.
        """
        plan = await _plan(caller, tool, calls)
        if not self.dry and (held := self._held_back(caller, plan)):
            return self._record(held)
        steps: list[Step] = []
        approval = await self._approval(caller, plan, preface)
        for place, call in enumerate(calls):
            # An earlier step may have changed what is allowed.
            call, checked = await check(caller, tool, call) if place else plan[0]
            if isinstance(checked, Action):
                step = Step(call, checked, await self._run(caller, checked, approval))
            else:
                step = Step(call, None, checked)
            steps += self._record([step])
            await self._deliver(caller, step.result)
            if step.result.status not in _GO_ON:
                break
        tried = [step.action.meaning for step in steps if step.action]
        # After a broken plan, models send the whole of it again.
        self._just_done.update(tried if steps[-1].result.status in _UNREADY else tried[-1:])
        return steps

    def _record(self, steps: list[Step]) -> list[Step]:
        self.steps += steps
        return steps

    def _held_back(self, caller: Caller, plan: Plan) -> list[Step]:
        """A plan that needs confirming waits until all of it is ready, to be asked about once."""
        *ready, (call, last) = plan
        unready = isinstance(last, Result) and last.status in _UNREADY
        if not (unready and any(isinstance(each, Action) and each.confirm for _, each in ready)):
            return []
        assert isinstance(last, Result)
        waiting = invalid(caller, "prompt.held_back")
        return [*(Step(each, None, waiting) for each, _ in ready), Step(call, None, last)]

    async def _approval(self, caller: Caller, plan: Plan, preface: str) -> _Approval:
        actions = [a for _, a in plan if isinstance(a, Action) and a.meaning not in self._just_done]
        actions = actions[: MAX_STEPS - sum(step.ran for step in self.steps)]
        if self.dry or not any(action.confirm or preface for action in actions):
            return _Approval(caller.event)
        latest = await self.chat.confirm(caller, await question(caller, actions, preface))
        return _Approval(latest, {action.meaning for action in actions})

    async def _run(self, caller: Caller, action: Action, approval: _Approval) -> Result:
        if action.meaning in self._just_done:
            return Result(Status.REPEATED, caller.text("prompt.repeated"))
        self._just_done.clear()
        if sum(step.ran for step in self.steps) >= MAX_STEPS:
            return forbidden(caller, "chat.too_many_steps")
        if self.dry:
            return Result(Status.REHEARSED)
        latest, confirmed = approval.latest, action.meaning in approval.meanings
        if latest and action.confirm and not confirmed:
            latest, confirmed = (
                await self.chat.confirm(caller, await question(caller, [action])),
                True,
            )
        if latest is None or not await self.chat.take(caller):
            return Result(Status.CANCELLED)
        if not await action.permitted(latest):
            return forbidden(caller)
        return await action.run(Announcer(self.chat, caller, action, confirmed))

    async def _deliver(self, caller: Caller, result: Result) -> None:
        repeats = any(step.result == result for step in self.steps[:-1])
        if result.asks:
            await self.chat.ask(caller, result.reply)
        elif (result.reply or result.image_urls) and not repeats:
            await self.chat.say(caller, result.reply, result.image_urls)
