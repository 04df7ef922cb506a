"""Tells who ended the call.

LiveKit closes a session as "participant disconnected" also when the agent has deleted the room. The participant's own
reason for leaving tells the two apart.
"""

import contextlib
from typing import Any

from livekit import rtc
from livekit.agents import AgentSession
from livekit.agents.voice.events import CloseReason

from earwitness._guard import Guard, never_raises
from earwitness._writer import Party

# Only the server's API deletes a room or removes a participant, and the caller has no key to it.
LEFT_BECAUSE_OF: dict[int | None, Party] = {
    rtc.DisconnectReason.CLIENT_INITIATED: "caller",
    rtc.DisconnectReason.USER_REJECTED: "caller",
    rtc.DisconnectReason.ROOM_DELETED: "agent",
    rtc.DisconnectReason.PARTICIPANT_REMOVED: "agent",
}

# USER_INITIATED is left out. It means that the program closed the session, which it also does after a hang-up.
CLOSED_BY: dict[CloseReason, Party] = {
    CloseReason.PARTICIPANT_DISCONNECTED: "caller",
    CloseReason.TASK_COMPLETED: "agent",
    CloseReason.ERROR: "system",
    CloseReason.JOB_SHUTDOWN: "system",
}


class HangUp:
    def __init__(self, guard: Guard, session: AgentSession[Any]) -> None:
        self.guard = guard
        self._session = session
        self._room: rtc.Room | None = None
        self._caller: rtc.RemoteParticipant | None = None
        self._room_left_because: int | None = None

    @never_raises
    def find_caller(self, *_event: object) -> None:
        """The session forgets its participant as that leaves, so it is asked while the call goes on."""
        # A session that has no room raises.
        with contextlib.suppress(RuntimeError):
            room_io = self._session.room_io
            self._caller = room_io.linked_participant or self._caller
            if self._room is None:
                self._room = room_io.room
                self._room.on("disconnected", self._room_left)

    def ending(self, closed_for: CloseReason) -> tuple[Party | None, str]:
        """Who ended the call, and why."""
        if self._room is not None:
            self._room.off("disconnected", self._room_left)
        if closed_for is CloseReason.ERROR:
            return "system", closed_for.value
        left_because = self._caller.disconnect_reason if self._caller else None
        # The agent may be put out of a deleted room before it hears that the caller was.
        if left_because is None and self._room_left_because == rtc.DisconnectReason.ROOM_DELETED:
            left_because = rtc.DisconnectReason.ROOM_DELETED
        if left_because is not None:
            return LEFT_BECAUSE_OF.get(left_because), rtc.DisconnectReason.Name(left_because).lower()
        if closed_for is CloseReason.USER_INITIATED and self._caller:
            # The caller is still in the room.
            return "agent", closed_for.value
        return CLOSED_BY.get(closed_for), closed_for.value

    def _room_left(self, reason: int | None = None, *_rest: object) -> None:
        self._room_left_because = reason
