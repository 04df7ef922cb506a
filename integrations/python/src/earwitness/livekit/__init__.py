"""Records a LiveKit Agents session's call.

LiveKit is imported only inside the guard, since a release that lacks one of its names must not stop the agent.
"""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from earwitness._versions import require_supported
from earwitness._writer import DEFAULT_ROOT, CallWriter

if TYPE_CHECKING:
    from livekit.agents import AgentSession

__all__ = ["record"]

# The rate of a room's audio in both directions, unless its options say otherwise.
ROOM_SAMPLE_RATE = 24_000


def record(
    session: "AgentSession[Any]",
    root: str | os.PathLike[str] = DEFAULT_ROOT,
    *,
    session_id: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> CallWriter:
    """Records the call that `session` is about to start, into a new folder under `root`.

    Each agent is a state. The writer closes itself, and is returned for events of your own.
    """
    call = CallWriter(root, session_id=session_id, labels=labels, sample_rate=ROOM_SAMPLE_RATE)
    with call.guard:
        require_supported("livekit-agents")
        from earwitness.livekit._session import SessionRecorder

        SessionRecorder(call, session).attach()
    return call
