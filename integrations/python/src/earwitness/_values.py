"""Turns any value into one that JSON can hold, of bounded size.

The value keeps its shape, because earwitness reads a tool's failure from fields such as `success` and `error`.
"""

import contextlib
import dataclasses
import enum
import json
import math
from collections import deque
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")

MAX_CHARACTERS = 100_000
# What an item costs apart from its text, so that a long list of numbers is bounded too.
ITEM_CHARACTERS = 8
CUT = "…"


class Limits(NamedTuple):
    characters: int
    items: int
    depth: int


# Each is tried in turn until the value fits. Any value fits the last.
LOOSER_LIMITS = (Limits(MAX_CHARACTERS, 10_000, 32), Limits(2_000, 100, 8), Limits(200, 16, 4))
TIGHTEST_LIMITS = Limits(100, 16, 2)


class _TooLong(Exception):
    pass


def plain(value: object) -> object:
    for limits in LOOSER_LIMITS:
        with contextlib.suppress(_TooLong):
            return _Copier(limits).copy(value, depth=0)
    return _Copier(TIGHTEST_LIMITS).copy(value, depth=0)


class _Copier:
    """Gives up as soon as the copy is too long, so a huge or circular value costs little of the call's time."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._room = MAX_CHARACTERS + ITEM_CHARACTERS

    def copy(self, value: object, depth: int) -> object:
        self._spend(ITEM_CHARACTERS)
        value = _as_builtin(value)
        if isinstance(value, str) and len(value) > self._limits.characters:
            # JSON text that was cut short could no longer be read.
            value = _from_json(value)
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, Mapping | list) and depth >= self._limits.depth:
            return CUT
        if isinstance(value, Mapping):
            keys = self._both_ends(list(value), CUT)
            return {self._text(str(key)): self.copy(value.get(key, CUT), depth + 1) for key in keys}
        if isinstance(value, list):
            return [self.copy(item, depth + 1) for item in self._both_ends(value, CUT)]
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value

    def _text(self, text: str) -> str:
        self._spend(min(len(text), self._limits.characters))
        return text if len(text) <= self._limits.characters else text[: self._limits.characters] + CUT

    def _both_ends(self, items: Sequence[Item], cut: Item) -> Sequence[Item]:
        """An outcome stands before a long run of data or after it."""
        half = self._limits.items // 2
        return items if len(items) <= self._limits.items else [*items[:half], cut, *items[-half:]]

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise _TooLong


def _as_builtin(value: object) -> object:
    """None, a number, a string, a mapping or a list. The items are not converted."""
    if isinstance(value, enum.Enum):
        return _as_builtin(value.value)
    if value is None or isinstance(value, str | int | float | Mapping | list):
        return value
    if isinstance(value, bytes | bytearray | memoryview):
        return _decoded(bytes(value))
    if isinstance(value, BaseException):
        return {"error": f"{type(value).__name__}: {value}"}
    if (names := _field_names(value)) is not None:
        return {name: getattr(value, name, None) for name in names}
    if isinstance(value, tuple | Set | deque):
        return list(value)
    # NumPy's booleans and numbers are not Python's.
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        return _as_builtin(value.item())
    # Only an object's simple attributes are taken. The others may lead to a client and its keys.
    attributes = getattr(value, "__dict__", {}) if type(value).__str__ is object.__str__ else {}
    simple = {name: item for name, item in attributes.items() if isinstance(item, str | int | float | enum.Enum)}
    return {name: item for name, item in simple.items() if not name.startswith("_")} or str(value)


def _field_names(value: object) -> Sequence[str] | None:
    """The fields of a dataclass, a pydantic model or a named tuple, less those that it hides when printed."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [field.name for field in dataclasses.fields(value) if field.repr]
    if isinstance(fields := getattr(type(value), "model_fields", None), Mapping):
        declared = [name for name, field in fields.items() if field.repr and not field.exclude]
        return [*declared, *(getattr(value, "model_extra", None) or ())]
    return getattr(value, "_fields", None) if isinstance(value, tuple) else None


def _decoded(data: bytes) -> object:
    try:
        return _from_json(data.decode())
    except UnicodeDecodeError:
        return f"<{len(data)} bytes>"


def _from_json(text: str) -> object:
    if text.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(text)
    return text
