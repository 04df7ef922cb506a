"""Records a LiveKit Agents session's call."""

import os
from collections.abc import Mapping
from typing import Any

from livekit.agents import AgentSession

from earwitness._guard import never_raises
from earwitness._writer import DEFAULT_ROOT, CallWriter
from earwitness.livekit._session import SessionRecorder

__all__ = ["record"]

# The rate of a room's audio in both directions, unless its options say otherwise.
ROOM_SAMPLE_RATE = 24_000


def record(
    session: AgentSession[Any],
    root: str | os.PathLike[str] = DEFAULT_ROOT,
    *,
    session_id: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> CallWriter:
    """Records the call that `session` is about to start, into a new folder under `root`.

    Each agent is a state. The writer closes itself, and is returned for events of your own.
    """
    call = CallWriter(root, session_id=session_id, labels=labels, sample_rate=ROOM_SAMPLE_RATE)
    _attach(call, session)
    return call


@never_raises
def _attach(call: CallWriter, session: AgentSession[Any]) -> None:
    SessionRecorder(call, session).attach()
