"""Runs a command that passed its check, and puts what happened into a result."""

from collections.abc import Sequence
from functools import partial

from ...platforms import Mention, Part, Sent
from ...platforms.activity import run_preprocessors
from ...tools import Action, Caller, Denied, Progress, Result, Status, invalid
from ...util.text import cut, one_line
from .code import hook_code
from .command import Kind
from .dispatch import Dispatch
from .guards import Guards
from .matching import Match
from .replies import answering, complains, may_answer

MAX_COMPLAINT = 200


async def run_match(
    caller: Caller,
    match: Match,
    action: Action,
    notes: Sequence[str],
    guards: Guards,
    progress: Progress,
) -> Result:
    # All children go along: one that is left out keeps the parsed result.
    everything = [each for command in match.commands for each in (command, *command.children)]
    dispatch = Dispatch(
        caller.bot,
        caller.platform,
        match.event,
        matchers=[command.matcher for command in everything],
        targets=[command.matcher for command in match.children or match.commands],
        progress=progress,
        watchers=guards.watching(everything, match.text, caller.request.heard_by),
        rivals=[r for r in guards.rivals.candidates(match.text) if r not in everything],
        needs_mention=any(command.info.to_me for command in match.commands),
    )
    status, sent = await dispatch.run(), dispatch.activity.sent
    if status is Status.INVALID or (status is Status.SILENT and _only_listened(match, dispatch)):
        return invalid(caller, "prompt.no_response")
    if status is Status.REFUSED:
        denied = None if dispatch.stopped else _whom_managers_bar()
        told = sent or dispatch.guard_spoke
        return Result(status, reply="" if told else caller.text("chat.stopped"), denied=denied)
    if status is Status.SILENT:
        await progress.ended_silently()
    here = [message for message in sent if _is_for(caller, message)]
    said = " ".join(
        part for m in here for part in caller.platform.parts(m.segments) if isinstance(part, str)
    )
    complaint = cut(one_line(said), MAX_COMPLAINT) if complains(said, notes) else ""
    if not action.public:
        withheld = caller.text("prompt.restricted_output")
        return Result(status, withheld if action.reports else "", complaint=complaint and withheld)
    if dispatch.question and may_answer(action, said):
        answer = partial(answering, caller, dispatch.question, said)
        return Result(status, cut(one_line(said), MAX_COMPLAINT), answer=answer)
    output = await _output(caller, here) if action.reports else ()
    return Result(status, sent=output, complaint=complaint)


def _whom_managers_bar() -> Denied | None:
    """Judged by what the run preprocessors that can refuse look at. A cooldown bars nobody."""
    codes = [
        code
        for hook in run_preprocessors()
        if (code := hook_code(hook)).mentions("IgnoredException")
    ]
    lasting = [code for code in codes if not code.mentions("time", "monotonic", "now")]
    personal = ("user_id", "get_user_id", "get_session_id", "sender", "user")
    if any(code.mentions(*personal) for code in codes) or len(lasting) < len(codes):
        return Denied.THE_PERSON_AT_LEAST if lasting else None
    return Denied.THE_GROUP


def _only_listened(match: Match, dispatch: Dispatch) -> bool:
    """A silent catch-all or listener runs on anything, so its running shows nothing."""
    ran = [c for c in match.commands if c.matcher in map(type, dispatch.activity.finished)]
    chose = any(c.kind.specific or (c.kind is Kind.CUSTOM and c.matcher.block) for c in ran)
    return not chose and not dispatch.activity.active


def _is_for(caller: Caller, message: Sent) -> bool:
    """Whether it went to this chat. An answer given in private stays private."""
    session = caller.session
    return message.group == session.group and (bool(session.group) or message.user == session.user)


async def _output(caller: Caller, sent: Sequence[Sent]) -> tuple[Part, ...]:
    parts: list[Part] = []
    for message in sent:
        segments = await caller.platform.as_received(caller.bot, message)
        received = caller.platform.parts(segments, caller.settings.language)
        parts += [part for part in received if not isinstance(part, Mention)] + ["\n"]
    return tuple(parts)
