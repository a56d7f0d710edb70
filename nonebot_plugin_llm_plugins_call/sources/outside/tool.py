"""What all outside tools share: checked arguments, permission, confirmation and a time limit."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from nonebot import logger
from nonebot.permission import Permission

from ...messages import Text
from ...platforms import Permissions, permits
from ...tools import Action, Caller, Description, Example, Result, Status, ToolCall, invalid
from ...util.loose import Json
from ...util.secrets import env_secrets
from .definition import description_of
from .errors import cause_of, sayable
from .results import within_limits
from .schema import ArgumentError, checked

MAX_ARGUMENTS = 2000
SECONDS = 30

type Call = Callable[[Caller, Json], Awaitable[Result]]


@dataclass(eq=False)
class OutsideTool:
    name: str
    about: str
    # A simplified schema. Arguments are checked against all of it, however little is shown.
    parameters: Json
    call: Call
    # Makes checked arguments into those that `call` takes, or raises ArgumentError.
    convert: Callable[[Json], Json] = dict
    examples: Sequence[Example] = ()
    # Whether every request offers it in full.
    always: bool = False
    destructive: bool = False
    permission: Permission = field(default_factory=Permission)
    # None: only if the permission keeps some people out.
    confirm: bool | None = None
    secrets: Sequence[str] = ()
    seconds: float = SECONDS
    # Of the plugin that defines it, if it is a function.
    module: str = ""

    def __post_init__(self) -> None:
        self.checks = {check.call: check for check in self.permission.checkers}

    @cached_property
    def description(self) -> Description:
        """The registry asks for it first, in a thread."""
        secrets = self._every_secret()
        found = description_of(self.name, self.about, self.parameters, self.examples, secrets)
        return replace(found, always=self.always, modules=(self.module,) if self.module else ())

    def describe(self, permissions: Permissions) -> Description | None:
        return self.description if self._admits(permissions) else None

    async def check(self, caller: Caller, call: ToolCall) -> Action | Result:
        if len(json.dumps(call.arguments, ensure_ascii=False)) > MAX_ARGUMENTS:
            return invalid(caller, "outside.too_long", limit=MAX_ARGUMENTS)
        try:
            # In a thread: an enum may have tens of thousands of values.
            arguments = await asyncio.to_thread(checked, call.arguments, self.parameters)
            converted = self.convert(arguments)
        except (ArgumentError, RecursionError) as error:
            cause = sayable(cause_of(error), self._every_secret())
            return Result(Status.INVALID, cause.render(caller.settings.language))
        # As mended, so that a person confirms what will really be sent.
        written = json.dumps(arguments, ensure_ascii=False, sort_keys=True)
        public = self._admits(caller.public)
        return Action(
            f"{self.name} {written}",
            lambda _: self._run(caller, converted),
            partial(permits, self.permission, caller.bot),
            public=public,
            confirm=not public if self.confirm is None else self.confirm,
            reports=True,
            arguments=written,
            names=(self.name,),
            # The added word makes `may_harm` true, whatever the summary says.
            about=self.description.summary + (" delete" if self.destructive else ""),
        )

    def _admits(self, permissions: Permissions) -> bool:
        return not self.checks or not permissions.isdisjoint(self.checks)

    def _every_secret(self) -> list[str]:
        return [*self.secrets, *env_secrets()]

    async def _run(self, caller: Caller, arguments: Json) -> Result:
        try:
            result = await asyncio.wait_for(self.call(caller, arguments), self.seconds)
        except Exception as error:
            cause = sayable(cause_of(error), self._every_secret())
            logger.warning("The tool {} failed: {}", self.name, cause)
            return Result(Status.CRASHED, cause.render(caller.settings.language).strip())
        return await asyncio.to_thread(within_limits, caller, result, self._every_secret())


# An entry's tools, and what was wrong with any that were left out.
type Found = tuple[list[OutsideTool], list[Text]]
type Publish = Callable[[Sequence[OutsideTool], Sequence[Text]], None]
