"""What every tool shares: its description, its caller, and the one executor."""

# ruff: noqa: F401
from .caller import Caller, Request, Session
from .calls import Action, Denied, Progress, Result, Status, Step, ToolCall
from .chat import Chat
from .executor import SMALL_TALK, Executor
from .item import MenuItem
from .menu import Menu
from .risk import may_harm
from .tool import (
    Checked,
    CommandInfo,
    Description,
    Example,
    ListedTool,
    Option,
    forbidden,
    invalid,
    refusal,
)
