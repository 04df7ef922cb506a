"""Keeps the recorder's own failures out of the call, and puts them in the log."""

import functools
import logging
import traceback
from collections.abc import Callable
from types import TracebackType
from typing import Concatenate, ParamSpec, Protocol, TypeVar

logger = logging.getLogger("earwitness")

MAX_REASON_CHARACTERS = 300


class CannotFollow(Exception):
    """The framework is too old, or lacks a hook that the recorder needs. The message is written for the user."""


class Guard:
    """One call's guard. An exception inside `with guard:` ends the block and is reported, and the call goes on."""

    def __init__(self, log: Callable[[str], None]) -> None:
        self._log = log
        self._failed_places: set[tuple[str, int]] = set()

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        # Cancellation and exit are not failures, and belong to the call.
        if not isinstance(error, Exception):
            return False
        *_, (frame, line) = traceback.walk_tb(trace)
        place = (frame.f_code.co_filename, line)
        # A failure that recurs on every audio frame would flood both logs.
        if place not in self._failed_places:
            self._failed_places.add(place)
            reason = _reason(error, frame.f_code.co_name)
            logger.warning("%s; the call goes on", reason, exc_info=error)
            self._log(reason)
        return True


def _reason(error: Exception, function: str) -> str:
    if isinstance(error, CannotFollow):
        return str(error)
    # Unlike `str`, this survives an exception that cannot be printed.
    message = "".join(traceback.format_exception_only(error)).strip()
    return f"the recorder failed in {function}: {message}"[:MAX_REASON_CHARACTERS]


class Guarded(Protocol):
    @property
    def guard(self) -> Guard: ...


Owner = TypeVar("Owner", bound=Guarded)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def never_raises(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result | None]:
    """Runs `method` inside its object's guard, so that it returns None in place of raising."""

    @functools.wraps(method)
    def guarded(self: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result | None:
        with self.guard:
            return method(self, *args, **kwargs)
        return None

    return guarded
