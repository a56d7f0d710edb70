"""What a plugin's reply means: a complaint about the arguments, or a question to answer."""

import re
from collections.abc import Sequence

from nonebot.matcher import Matcher

from ...tools import Action, Caller, Progress, Result, Status, may_harm
from ...util.text import folded, one_line
from .dispatch import Dispatch
from .matching import rebuilt
from .rules import open_questions

MAX_QUESTION = 100

# These lists only add caution: they hide no reply, and run nothing.
_COMPLAINT = re.compile(
    r"(?:参数|格式|输入|指令|命令|数量|时间)\S{0,6}(?:错误|有误|不对|不正确|不足|不符|不合法|无效|缺失)"
    r"|用法|使用方法|正确格式|格式[:：]|缺少|无法(?:识别|解析)|请(?:输入|提供|指定|检查|按|重新)"
    r"|不支持|未知的|超出范围|usage|invalid|missing|required|unsupported|not supported",
    re.IGNORECASE,
)
# Narrower, for a filter's refusal must not pass for it. What follows from it is confirmed.
_NOT_UNDERSTOOD = re.compile(
    r"(?:参数|格式|指令|命令|时间)\S{0,6}(?:错误|有误|不对|不正确)|匹配不到|[看听]不懂|没[看听]懂"
    r"|(?:未能?|没有?|无法|不能)(?:匹配|识别|解析|理解)|(?:not|n't) (?:understand|parse|recogni)"
)
_ASKS_CONSENT = re.compile(
    r"确[认定]|是否|真的|要不要|同意|继续|(?:[吗嘛]|(?<![什怎])么)\W*$|吗[?？]|是\W*否|y(?:es)?\W*no?\b|sure|confirm|proceed|continue",
    re.IGNORECASE,
)
_ASKS_FOR_INPUT = re.compile(
    r"[?？]|[:：]\s*$|请.{0,3}[发回提选告填说给指写]|输入|什么|啥|哪|多[少久]|几|谁|enter|send|which|what",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r" *(?:或者?|还是|\bor\b|[/、|]) *")
_CHOICES = re.compile(rf"\w+(?:{_BETWEEN.pattern}\w+)+")
_EXAMPLE = re.compile(r"如|示例|e\.g|example|such as")
_NUMBER = re.compile(r"[\d零一二两三四五六七八九十百半]")


def complains(said: str, notes: Sequence[str]) -> bool:
    """Whether the reply repeats the command's usage, or speaks of its arguments."""
    quotes_usage = any(note in one_line(said) for note in notes if re.search(r"[<\[【]", note))
    return quotes_usage or _COMPLAINT.search(folded(said)) is not None


def did_not_understand(said: str) -> bool:
    return _NOT_UNDERSTOOD.search(folded(said)) is not None


def may_answer(action: Action, question: str) -> bool:
    """Only the person can say that they are sure."""
    careful = action.confirm or may_harm(" ".join([*action.names, action.about, question]))
    question = folded(question)
    # A game's rules also end in a wait, and aren't worth a model call.
    asks = len(question) <= MAX_QUESTION and _ASKS_FOR_INPUT.search(question)
    return bool(asks) and not careful and not _ASKS_CONSENT.search(question)


def _choices(question: str) -> list[str]:
    """The words of a list such as `red/green or blue`. Examples are no choices."""
    listed = _CHOICES.findall(_EXAMPLE.split(question)[0])
    return [word for each in listed for word in _BETWEEN.split(each)]


def answering(caller: Caller, question: type[Matcher], asked: str, text: str) -> Action | None:
    """Sends `text` to the waiting plugin, if the person has said it or it is one of its choices."""
    said = f"{caller.request.said} {' '.join(caller.request.attachments.named)}"
    literal = all(word in said for word in text.split()) or text in _choices(asked)
    literal = literal and not re.fullmatch("[yYnN是好要]", text)
    # 十分钟 may have to be written 10m.
    converted = re.fullmatch(r"\d[\d:. -]+\w{0,2}", text) and _NUMBER.search(caller.request.said)
    if not text or not (literal or converted) or _ASKS_CONSENT.search(text):
        return None

    async def run(progress: Progress) -> Result:
        # The person may have been quicker.
        if question not in open_questions():
            return Result(Status.CANCELLED)
        await progress.started()
        event = rebuilt(caller.with_request(quoting=None), caller.event, text)
        dispatch = Dispatch(caller.bot, caller.platform, event, [question], [question], progress)
        return Result(await dispatch.run())

    return Action(text, run, arguments=text, announcement="chat.answered")
