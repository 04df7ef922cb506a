"""Reads a call from its session's events."""

import asyncio
import time
from typing import Any

from livekit.agents import AgentSession, get_job_context, llm
from livekit.agents.voice import events

from earwitness._follow.caller import CallerSpeech
from earwitness._follow.states import States
from earwitness._guard import never_raises
from earwitness._writer import CallWriter, Party
from earwitness.livekit._audio import CallerTap, tap_input, tap_output
from earwitness.livekit._nodes import NodeWatcher
from earwitness.livekit._replies import Replies
from earwitness.livekit._tools import ToolCalls, declarations

FAILED_STAGE = {"stt_error": "transcription", "llm_error": "model", "realtime_model_error": "model", "tts_error": "tts"}

# USER_INITIATED is left out. It means that the program closed the session, which it also does after a hang-up.
ENDED_BY: dict[events.CloseReason, Party] = {
    events.CloseReason.PARTICIPANT_DISCONNECTED: "caller",
    events.CloseReason.TASK_COMPLETED: "agent",
    events.CloseReason.ERROR: "system",
    events.CloseReason.JOB_SHUTDOWN: "system",
}


class SessionRecorder:
    def __init__(self, call: CallWriter, session: AgentSession[Any]) -> None:
        self._call = call
        self._session = session
        self._caller = CallerSpeech(call)
        self._states = States(call)
        self._replies = Replies(call, self._caller)
        self._nodes = NodeWatcher(call, self._replies, self._states)
        self._tool_calls = ToolCalls(call, self._replies, self._states)
        self._caller_tap: CallerTap | None = None

    def attach(self) -> None:
        self._session.on("conversation_item_added", self._item_added)
        self._session.on("speech_created", self._tap_audio)
        self._session.on("user_state_changed", self._caller_state_changed)
        self._session.on("user_input_transcribed", self._transcribed)
        self._session.on("tool_execution_updated", self._tool_calls.updated)
        self._session.on("function_tools_executed", self._tool_calls.executed)
        self._session.on("error", self._failed)
        self._session.on("close", self._closed)
        if job := get_job_context(required=False):
            job.add_shutdown_callback(self._wait_for_files)
        if self._session.agent_state != "initializing":
            self._agent_entered()

    @never_raises
    def _item_added(self, event: events.ConversationItemAddedEvent) -> None:
        # The first agent has a handoff too. It comes once the room's audio is set up, and before any reply.
        if isinstance(event.item, llm.AgentHandoff):
            self._agent_entered()
        elif isinstance(event.item, llm.ChatMessage) and event.item.role == "user":
            self._turn_ended(event.item.metrics)

    def _agent_entered(self) -> None:
        agent = self._session.current_agent
        self._tap_audio()
        self._nodes.watch(agent, agent.tts or self._session.tts)
        self._states.enter(agent.id, declarations([*self._session.tools, *agent.tools]), self._call.now_ms())

    @never_raises
    def _tap_audio(self, _event: object = None) -> None:
        """Runs before each speech as well, since the agent may replace its input or output during the call."""
        self._caller_tap = tap_input(self._session.input, self._call) or self._caller_tap
        tap_output(self._session.output, self._call, self._replies)

    def _turn_ended(self, metrics: llm.MetricsReport) -> None:
        if "stopped_speaking_at" in metrics and "end_of_turn_delay" in metrics:
            decided_at = metrics["stopped_speaking_at"] + metrics["end_of_turn_delay"]
            self._call.event("end_of_turn", at_ms=self._on_call_clock(decided_at))
        else:
            self._call.event("end_of_turn")

    @never_raises
    def _caller_state_changed(self, event: events.UserStateChangedEvent) -> None:
        if event.new_state == "speaking":
            self._caller.started(self._on_call_clock(event.created_at))
        else:
            self._caller.stopped(self._on_call_clock(event.created_at))

    @never_raises
    def _transcribed(self, event: events.UserInputTranscribedEvent) -> None:
        if event.is_final:
            self._caller.transcribed(event.transcript, self._call.now_ms())

    @never_raises
    def _failed(self, event: events.ErrorEvent) -> None:
        stage = FAILED_STAGE.get(getattr(event.error, "type", ""))
        reason = str(getattr(event.error, "error", event.error))
        reply = self._replies.running() if stage in ("model", "tts") else None
        if reply:
            reply.failed(stage, reason, self._call.now_ms())
        else:
            self._call.event("error", stage=stage, reason=reason)

    @never_raises
    def _closed(self, event: events.CloseEvent) -> None:
        # The session lets go of the caller's audio, then waits up to 2 s for a last transcript before this event.
        detached_ms = self._caller_tap.detached_ms if self._caller_tap else None
        end_ms = detached_ms or self._call.now_ms()
        try:
            self._nodes.stop()
            self._replies.end_all(end_ms)
        finally:
            self._call.close(by=ENDED_BY.get(event.reason), reason=event.reason.value, at_ms=end_ms)

    async def _wait_for_files(self) -> None:
        """A job's process exits without running exit handlers."""
        await asyncio.to_thread(self._call.wait)

    def _on_call_clock(self, unix_time_s: float) -> float:
        return self._call.now_ms() - 1000 * (time.time() - unix_time_s)
