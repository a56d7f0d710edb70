"""When an action may not be what the person meant, and so needs their word."""

import re

from ..util.text import QQ_NUMBER, folded
from .caller import Caller
from .calls import Action

# It only ever adds a confirmation. A Latin word must start where a word does: not "preset".
_HARMFUL = re.compile(
    r"删|清[空除理零掉]|重置|初始化|注销|销毁|分解|丢弃|放生|解绑|离婚|撤回|卸载|重启|关机"
    r"|转[账帐]|转让|转赠|[赠送]给|赠[送予]|打赏|红包|支付|付款|充值|购买|[买卖]入|[卖售]出|出售|下注|押注|梭哈"
    r"|禁言|闭麦|解禁|封禁|封号|踢|移[除出]|拉黑|黑名单|解散|退群"
    r"|(?<![a-z])(?:delete|clear|reset|remove|purge|shutdown|reboot|uninstall|destroy|transfer"
    r"|(?:del|rm|drop|wipe|(?:un)?ban|kick|(?:un)?mute|restart|pay|give|gift|buy|sell|bet)(?![a-z]))",
    re.IGNORECASE,
)
_PERSON = re.compile(rf"\[at:\d+\]|{QQ_NUMBER.pattern}")


def may_harm(text: str) -> bool:
    """Whether it reads as deleting, paying, giving or moderating."""
    return _HARMFUL.search(folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))) is not None


def is_guess(caller: Caller, action: Action) -> bool:
    """It mends a mistyped command. One that was typed right, but after an image, is no guess."""
    texts = caller.request.text, action.text
    typed, chosen = (re.sub(r"\[image:\d+\]", " ", text).split() for text in texts)
    return caller.request.was_misread or (caller.mistyped and typed != chosen)


def may_be_planted(caller: Caller, action: Action) -> bool:
    """Whether a quote or a tool's result may have talked the model into it."""
    if not caller.request.foreign:
        return False
    theirs, own = _squeezed(" ".join(caller.request.foreign)), _squeezed(caller.request.said)
    names = [name for name in map(_squeezed, action.names) if name]
    if any(name in theirs for name in names) and not any(name in own for name in names):
        return True
    # Text that is only passed on, to be translated or drawn, says nothing of what the command does.
    written = [word for word in action.arguments.split() if _squeezed(word) not in theirs]
    rest, people = _PERSON.subn(" ", action.arguments)
    gives = people and re.search(r"(?<!\S)\d+(?!\S)", rest)
    return (
        bool(gives)
        or action.moderates
        or may_harm(" ".join([*action.names, action.about, *written]))
    )


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", folded(text))
