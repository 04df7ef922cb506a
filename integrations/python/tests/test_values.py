"""A value that JSON cannot hold keeps its shape in the log, so a tool's failure still reads as one."""

import enum
import json
import math
from collections import namedtuple
from dataclasses import dataclass, field
from datetime import date
from types import MappingProxyType, SimpleNamespace

import numpy
import pydantic
import pytest

from calls import events, finish
from earwitness import CallWriter
from earwitness.livekit._printed import parsed


@dataclass
class Outcome:
    success: bool
    day: date = date(2026, 3, 1)
    hidden: str = field(default="private", repr=False)


class Answer(pydantic.BaseModel):
    success: bool
    slots: list[int] = []


class Status(enum.Enum):
    BOOKED = "booked"
    FAILED = "failed"


def circular(success):
    result = {"success": success}
    result["left"] = result["right"] = result
    return result


def rows(count):
    return [{"id": number, "note": "free parking"} for number in range(count)]


RESULTS = {
    "dataclass": Outcome,
    "pydantic": lambda success: Answer(success=success),
    "named tuple": namedtuple("Result", "success"),
    "plain object": lambda success: SimpleNamespace(success=success),
    "nested": lambda success: {"data": Outcome(success)},
    "NaN": lambda success: {"score": math.nan, "limit": -math.inf, "success": success},
    "date key": lambda success: {"slots": {date(2026, 3, 1): 2}, "success": success},
    "bytes inside": lambda success: {"receipt": b"\xff\xd8", "success": success},
    "long text": lambda success: {"page": "x" * 300_000, "success": success},
    "long list": lambda success: {"rows": rows(20_000), "success": success},
    "many keys": lambda success: dict.fromkeys(range(50_000), "free") | {"success": success},
    "long JSON": lambda success: json.dumps({"rows": rows(20_000), "success": success}),
}
# LiveKit never gives the print of these.
UNPRINTED_RESULTS = {
    "bytes": lambda success: json.dumps({"success": success}).encode(),
    "enum": lambda success: {"status": Status.BOOKED if success else Status.FAILED},
    "exception": lambda success: {} if success else TimeoutError("the calendar is down"),
    "NumPy": lambda success: {"success": numpy.bool_(success)},
    "circular": circular,
}
CASES = {
    **RESULTS,
    **UNPRINTED_RESULTS,
    **{f"printed {name}": lambda success, make=make: parsed(str(make(success))) for name, make in RESULTS.items()},
}


@pytest.mark.parametrize("case", CASES)
def test_the_binary_tells_a_failure_from_a_success(tmp_path, report, case):
    call = CallWriter(tmp_path)
    for success in (False, True):
        call.event("tool_call", id=str(success), name="book")
        call.event("tool_result", id=str(success), result=CASES[case](success))
    folder = finish(call)
    assert [tool_call["outcome"] for tool_call in report(folder)["tool_calls"]] == ["error", "ok"]
    assert (folder / "events.jsonl").stat().st_size < 300_000


@pytest.mark.parametrize(
    ("value", "logged"),
    [
        (Outcome(True), {"success": True, "day": "2026-03-01"}),
        (MappingProxyType({"a": (1, {2})}), {"a": [1, [2]]}),
        ({"score": math.nan, (1, 2): b"\xff\xd8"}, {"score": "nan", "(1, 2)": "<2 bytes>"}),
        (SimpleNamespace(ok=True, _key="k", client=SimpleNamespace(key="k")), {"ok": True}),
        ("half \ud83d\npair", "half ?\npair"),
        pytest.param("x" * 1_000_000, "x" * 100_000 + "…", id="too long"),
    ],
)
def test_what_is_logged(tmp_path, value, logged):
    call = CallWriter(tmp_path)
    call.event("tool_result", id="1", result=value)
    assert events(finish(call), "tool_result")[0]["result"] == logged


@pytest.mark.parametrize("value", [{"error": None, "it's": [-1.5e-09, 'a "b"\n', {}, []]}, [7], {"a": {"b": True}}])
def test_a_value_is_read_back_from_its_print_and_from_json(value):
    assert parsed(str(value)) == parsed(json.dumps(value)) == value


@pytest.mark.parametrize(
    "text", ["[unclosed", "7", "[see note]", "(1) Call back", "total=12 dollars", "[1] [2]", "{:}"]
)
def test_text_that_only_looks_like_a_value_stays_text(text):
    assert parsed(text) == text
