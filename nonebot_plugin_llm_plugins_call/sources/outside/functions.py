"""`@tool`: a Python function that the model can call."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_type_hints, overload

from nonebot.adapters import Bot, Event
from nonebot.permission import Permission
from nonebot.utils import generic_check_issubclass, is_coroutine_callable, run_sync
from pydantic import BaseModel, ValidationError, create_model

from ...tools import Caller, Result
from ...util.loose import Json
from .results import as_result
from .schema import ArgumentError, parameters_of
from .tool import OutsideTool

registered: list[OutsideTool] = []


@overload
def tool[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def tool[F: Callable[..., Any]](
    *, permission: Any = None, confirm: bool | None = None
) -> Callable[[F], F]: ...
def tool(function: Any = None, /, *, permission: Any = None, confirm: bool | None = None) -> Any:
    """Offers a function to the model, described by its signature and docstring.

    A parameter annotated as a `Bot` or an `Event` gets the request's. `permission` is a NoneBot
    permission. `confirm` defaults to whether that permission keeps anyone out.
    """

    def register[F: Callable[..., Any]](function: F) -> F:
        built = replace(_build(function), permission=Permission() | permission, confirm=confirm)
        registered.append(replace(built, module=function.__module__))
        return function

    return register(function) if function else register


def _build(function: Callable[..., Any]) -> OutsideTool:
    # Imported here, so that a bot with no such function doesn't pay for it.
    from .docstrings import read_docstring

    hints = get_type_hints(function, include_extras=True)
    injected, fields = {}, {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"@tool {function.__name__}: {parameter} can't be passed by name")
        if source := _injected_from(name, hints.get(name)):
            injected[name] = source
        else:
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[name] = (hints.get(name, Any), default)
    model: type[BaseModel] = create_model(function.__name__, **fields)
    parameters = parameters_of(model.model_json_schema())
    description, notes = read_docstring(function.__doc__ or function.__name__)
    for name, schema in parameters["properties"].items():
        schema["description"] = notes.get(name) or schema.get("description", "")

    def convert(arguments: Json) -> Json:
        try:
            return dict(model(**arguments))
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, first["loc"]))
            raise ArgumentError("outside.bad_argument", name=name, cause=first["msg"]) from None

    async def call(caller: Caller, arguments: Json) -> Result:
        context = {name: getattr(caller, source) for name, source in injected.items()}
        run = function if is_coroutine_callable(function) else run_sync(function)
        return as_result(await run(**arguments, **context))

    return OutsideTool(function.__name__, description, parameters, call, convert)


def _injected_from(name: str, hint: Any) -> str | None:
    """The field of the caller that the parameter asks for, by its type or else by its name."""
    kinds = {"bot": Bot, "event": Event}
    if hint is None or hint is Any:
        return name if hint is None and name in kinds else None
    return next((each for each in kinds if generic_check_issubclass(hint, kinds[each])), None)
