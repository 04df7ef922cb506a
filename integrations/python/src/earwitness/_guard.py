"""Keeps the recorder's own failures out of the call."""

import functools
import logging
from collections.abc import Callable
from typing import ParamSpec, TypeVar

logger = logging.getLogger("earwitness")

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def never_raises(function: Callable[Arguments, Result]) -> Callable[Arguments, Result | None]:
    """Makes `function` return None in place of raising.

    Only its first failure is a warning, because one that recurs on every audio frame would flood the agent's log.
    """
    level = logging.WARNING

    @functools.wraps(function)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result | None:
        nonlocal level
        try:
            return function(*args, **kwargs)
        except Exception:
            logger.log(level, "%s failed; the call goes on", function.__qualname__, exc_info=True)
            level = logging.DEBUG
            return None

    return guarded
