"""The bounded loop: the model proposes, the executor acts, and results go back only when wanted."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from ..llm import Answer, Failure
from ..tools import SMALL_TALK, Caller, Checked, Executor, Result, Status, Step, ToolCall
from ..util.links import links_in, speakable
from ..util.loose import Json
from ..util.text import cut, without_words
from . import help
from .toolbox import Toolbox

MAX_CALLS = 6
# In characters: a plugin's output as the model gets it, and the model's answer from a result.
MAX_OUTPUT, MAX_ANSWER = 1000, 600

# Asks the model, given the messages that follow the person's.
type Complete = Callable[[list[Json]], Awaitable[Answer]]

_FINAL = (Status.REFUSED, Status.CANCELLED, Status.WAITING, Status.REHEARSED)
_UNSETTLED = (Status.INVALID, Status.REPEATED, Status.OPENED)


async def converse(
    caller: Caller, toolbox: Toolbox, executor: Executor, complete: Complete
) -> tuple[Caller, str]:
    """Returns the caller with what the request has gathered, and the model's last words."""
    exchange: list[Json] = []
    outputs: list[str] = []
    misses = 0
    for _ in range(MAX_CALLS):
        answer = await complete(exchange)
        if not answer.calls and not misses:
            return caller, await _reply(caller, executor, answer.text, outputs)
        if not answer.calls:
            # Whatever the model says now, the last thing that it tried did not run.
            break
        steps = await executor.execute(caller, toolbox, answer.calls)
        misses = 0 if _makes_up_for_a_miss(steps) else misses
        misses += _is_miss(steps[-1], executor)
        if misses > 1:
            break
        if steps[-1].result.answer:
            await _answer_plugin(caller, executor, complete, exchange, answer, steps)
        if not misses and not _goes_back_to_model(steps):
            return caller, ""
        results = [step.result for step in steps]
        results += [toolbox.skipped(caller, call) for call in answer.calls[len(steps) :]]
        caller, results = _with_placeholders(caller, results)
        written = (replace(step, result=r) for step, r in zip(steps, results, strict=False))
        reports = [step for step in written if step.ran and step.action and step.action.reports]
        outputs += [step.result.output for step in reports]
        foreign = filter(None, map(_foreign_text, reports))
        caller = caller.with_request(foreign=(*caller.request.foreign, *foreign))
        toolbox = replace(toolbox, opened=toolbox.opened.union(*(r.opened for r in results)))
        exchange += answer.followed_by([_for_model(caller, result) for result in results])
    await _give_up(caller, toolbox, executor, misses)
    return caller, ""


async def _answer_plugin(
    caller: Caller,
    executor: Executor,
    complete: Complete,
    exchange: list[Json],
    asked: Answer,
    steps: Sequence[Step],
) -> None:
    """A plugin has asked something. The model may answer, once, with what the person has said."""
    *done, waiting = (step.result for step in steps)
    results = [_for_model(caller, result) for result in done]
    results.append(caller.text("prompt.plugin_asks", question=waiting.output))
    results += [caller.text("prompt.skipped")] * (len(asked.calls) - len(steps))
    try:
        answer = await complete(exchange + asked.followed_by(results))
    except Failure:
        # The question stands, and the person can answer it.
        return
    text = answer.calls[0].string("command") if answer.calls else answer.text
    if waiting.answer and (action := waiting.answer(text)):
        await executor.execute(
            caller, Checked(action), [ToolCall(steps[-1].call.name, {"command": text})]
        )


def _foreign_text(step: Step) -> str:
    """A result that names its own command has not planted it."""
    return without_words(step.result.output, step.action.names if step.action else ())


def _is_miss(step: Step, executor: Executor) -> bool:
    status = step.result.status
    return status is Status.INVALID or (status is Status.REPEATED and not executor.has_run)


def _makes_up_for_a_miss(steps: Sequence[Step]) -> bool:
    """Something ran, or the request has its outcome: a question, help, a refusal or a no."""
    return any(step.ran for step in steps) or steps[-1].result.status not in _UNSETTLED


def _goes_back_to_model(steps: Sequence[Step]) -> bool:
    last = steps[-1].result.status
    wanted = any(step.action and step.action.reports for step in steps)
    return last is Status.OPENED or (wanted and last not in _FINAL)


def _with_placeholders(caller: Caller, results: Sequence[Result]) -> tuple[Caller, list[Result]]:
    """A picture that a plugin sent can then go into the next command."""
    attachments = caller.request.attachments.adding(p for result in results for p in result.sent)
    written = [
        replace(result, output=result.output + cut(attachments.write(result.sent), MAX_OUTPUT))
        for result in results
    ]
    return caller.with_request(attachments=attachments), written


def _for_model(caller: Caller, result: Result) -> str:
    label = result.status.label.render(caller.settings.language)
    return f"{label}：{result.output}" if result.output else label


async def _reply(caller: Caller, executor: Executor, text: str, outputs: Sequence[str]) -> str:
    """Words with no successful run behind them are marked, so that they can't pass for one."""
    mark = caller.text("chat.link")
    if outputs:
        text = speakable(text, MAX_ANSWER, links_in(" ".join(outputs)), mark=mark)
    elif caller.settings.chat and not caller.request.is_aside:
        text = speakable(text, SMALL_TALK - len(caller.text("chat.only_words", text="")), mark=mark)
    else:
        return ""
    chat, ran = executor.chat, [step.result for step in executor.steps if step.ran]
    if not any(result.status is not Status.CRASHED for result in ran):
        await chat.say_if_unanswered(caller, caller.text("chat.only_words", text=text).strip())
    elif text or not any(result.sent for result in ran):
        await chat.say(caller, text or caller.text("chat.no_answer"))
    return text


async def _give_up(caller: Caller, toolbox: Toolbox, executor: Executor, misses: int) -> None:
    if executor.has_run and not misses:
        await executor.chat.say(caller, caller.text("chat.too_many_steps"))
        return
    name, menu = executor.steps[-1].call.name, toolbox.menu
    hint = help.manual(caller, menu, name) if name in menu.items else caller.text("chat.none_fits")
    await executor.chat.say_if_unanswered(caller, caller.text("chat.not_run", hint=hint))
