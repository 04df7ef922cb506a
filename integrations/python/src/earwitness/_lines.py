"""Turns an event into one line of the log, whatever its values are."""

import json
from collections.abc import Mapping

from earwitness._values import plain


def event_line(event: str, t_ms: float, keys: Mapping[str, object]) -> bytes:
    """A JSON object and a newline. A key whose value is None is left out, which the log reads as "not logged"."""
    fields = {"t_ms": max(0, round(t_ms)), "event": event, **keys}
    line = json.dumps({key: plain(value) for key, value in fields.items() if value is not None}, ensure_ascii=False)
    # Half of a surrogate pair, as a model's token can hold, has no UTF-8 form.
    return (line + "\n").encode(errors="replace")
