"""What can go wrong with an outside tool, in words for its owner or the model."""

from collections.abc import Sequence

from jsonref import JsonRefError

from ...messages import Text, TextError
from ...util.secrets import without_secrets
from ...util.text import cut, encodable, one_line

# For each piece of text that someone else wrote.
MAX_QUOTED = 400


class ServiceError(TextError):
    """A service failed, or can't be used as it is."""


class EntryError(ServiceError):
    """Only the owner can mend it, so it isn't tried again."""


class HttpError(ServiceError):
    def __init__(self, status: int, said: str = "") -> None:
        super().__init__("outside.http_error", status=status, said=said)
        self.status = status


def innermost(error: BaseException) -> BaseException:
    """Task groups wrap what went wrong."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def cause_of(error: BaseException) -> Text:
    error = innermost(error)
    if isinstance(error, TextError):
        return error.text
    if isinstance(error, TimeoutError):
        return Text("outside.timed_out")
    if isinstance(error, FileNotFoundError) and error.filename:
        return Text("outside.not_found", name=error.filename)
    if isinstance(error, JsonRefError):
        return Text("outside.bad_reference", target=error.reference["$ref"])
    if isinstance(error, RecursionError):
        return Text("outside.too_deep")
    return Text("outside.other_error", kind=type(error).__name__, detail=error)


def sayable(text: Text, secrets: Sequence[str]) -> Text:
    """Short, on one line, and without secrets. They go first: half of one would not be found."""

    def cleaned(value: object) -> object:
        if isinstance(value, Text | int):
            return sayable(value, secrets) if isinstance(value, Text) else value
        return cut(one_line(without_secrets(encodable(str(value)), secrets)), MAX_QUOTED)

    return Text(text.key, **{name: cleaned(value) for name, value in text.values.items()})


def left_out(causes: Sequence[tuple[str, Text]]) -> list[Text]:
    """One problem for all the tools that share a cause. A large document has hundreds."""
    names: dict[Text, list[str]] = {}
    for name, cause in causes:
        names.setdefault(cause, []).append(name)
    return [Text("outside.left_out", names=", ".join(names[c]), cause=c) for c in names]
