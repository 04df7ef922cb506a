"""Reads a value back from its `str()`, which is all that LiveKit tells of a tool's result.

`ast.literal_eval` will not do. It refuses a NaN, a date or a dataclass, and a long result would hold up the call.
"""

import ast
import contextlib
import json
import re
from collections.abc import Iterator

OPENS_A_STRUCTURE = re.compile(r"[{\[(]|\w+[(=]")
TOKEN = re.compile(
    r"""[\s,]*(?:
        (?P<text>b?'[^'\\]*(?:\\.[^'\\]*)*'|b?"[^"\\]*(?:\\.[^"\\]*)*")
      | (?P<open>[{\[]|[\w.]*\()
      | (?P<close>[}\])])
      | (?P<field>\w+)=
      | (?P<colon>:)
      | (?P<constant>True|False|None)
      | (?P<number>-?(?:nan|inf|\d[\d.]*(?:e[-+]?\d+)?))
      | (?P<object><[^<>]*>)
      | (?P<other>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
CONSTANTS = {"True": True, "False": False, "None": None}


def parsed(text: str) -> object:
    """The value of JSON or of Python's print. Text that is neither is returned as it is."""
    if not OPENS_A_STRUCTURE.match(text):
        return text
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text)
    with contextlib.suppress(ValueError, SyntaxError, IndexError, RecursionError):
        # A pydantic model prints its fields with no brackets around them.
        tokens = TOKEN.finditer(text.rstrip() + ")")
        value = _structure(tokens)
        if next(tokens, None) is None:
            return value if isinstance(value, dict) else _only(value)
    return text


def _only(values: list[object]) -> object:
    [value] = values
    return value


def _structure(tokens: Iterator[re.Match[str]]) -> dict[str, object] | list[object]:
    """Reads up to the closing bracket. Items with names make a mapping, and others a list."""
    named: dict[str, object] = {}
    unnamed: list[object] = []
    name: str | None = None
    for token in tokens:
        kind = token.lastgroup or "other"
        if kind == "close":
            return named or unnamed or ({} if token[kind] == "}" else [])
        if kind in ("field", "colon"):
            name = token[kind] if kind == "field" else str(unnamed.pop())
            continue
        value = _structure(tokens) if kind == "open" else _simple(kind, token[kind])
        if name is None:
            unnamed.append(value)
        else:
            named[name], name = value, None
    raise ValueError("a bracket is not closed")


def _simple(kind: str, text: str) -> object:
    match kind:
        case "text":
            return ast.literal_eval(text) if "\\" in text or text[0] == "b" else text[1:-1]
        case "constant":
            return CONSTANTS[text]
        case "number":
            return int(text) if text.lstrip("-").isdigit() else float(text)
        case "object":
            return text
    raise ValueError("this is not a printed value")
