"""Turns an event into one line of the log, whatever its values are."""

import json
from collections.abc import Mapping

MAX_VALUE_CHARACTERS = 100_000


def event_line(event: str, t_ms: float, keys: Mapping[str, object]) -> bytes:
    """A JSON object and a newline. A key whose value is None is left out, which the log reads as "not logged"."""
    fields = {"t_ms": max(0, round(t_ms)), "event": event, **keys}
    members = (f"{json.dumps(key)}: {_value_json(value)}" for key, value in fields.items() if value is not None)
    # Half of a surrogate pair, as a model's token can hold, has no UTF-8 form.
    return ("{" + ", ".join(members) + "}\n").encode(errors="replace")


def _value_json(value: object) -> str:
    """Each value is encoded alone, so that one which JSON cannot hold becomes text and spares the rest of its event."""
    try:
        encoded = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_plain_form)
    except (TypeError, ValueError, RecursionError):
        encoded = json.dumps(repr(value), ensure_ascii=False)
    if len(encoded) > MAX_VALUE_CHARACTERS:
        text = value if isinstance(value, str) else encoded
        return json.dumps(text[:MAX_VALUE_CHARACTERS] + "…", ensure_ascii=False)
    return encoded


def _plain_form(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else str(value)
