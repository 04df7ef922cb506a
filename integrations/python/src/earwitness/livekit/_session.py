"""Reads a call from its session's events."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, get_args

from livekit.agents import Agent, AgentSession, get_job_context, llm
from livekit.agents.voice import events

from earwitness._follow.caller import CallerSpeech
from earwitness._follow.labels import Labels
from earwitness._follow.states import States
from earwitness._guard import CannotFollow, never_raises
from earwitness._writer import CallWriter
from earwitness.livekit._audio import CallerTap, tap_input, tap_output
from earwitness.livekit._hang_up import HangUp
from earwitness.livekit._labels import learn_labels
from earwitness.livekit._nodes import NodeWatcher
from earwitness.livekit._realtime import RealtimeReplies
from earwitness.livekit._replies import Replies
from earwitness.livekit._tools import ToolCalls, declarations

FAILED_STAGE = {"stt_error": "transcription", "llm_error": "model", "realtime_model_error": "model", "tts_error": "tts"}


class SessionRecorder:
    def __init__(self, call: CallWriter, session: AgentSession[Any]) -> None:
        self.guard = call.guard
        self._call = call
        self._session = session
        self._caller = CallerSpeech(call)
        self._states = States(call)
        self._labels = Labels(call)
        self._replies = Replies(call, self._caller)
        self._realtime = RealtimeReplies(call, self._replies, self._caller)
        self._nodes = NodeWatcher(call, self._replies, self._realtime, self._states)
        self._tool_calls = ToolCalls(call, self._replies, self._states)
        self._hang_up = HangUp(call.guard, session)
        self._caller_tap: CallerTap | None = None

    def attach(self) -> None:
        handlers: list[tuple[events.EventTypes, Callable[..., None]]] = [
            ("conversation_item_added", self._item_added),
            ("speech_created", self._tap_audio),
            ("speech_created", self._realtime.speech_created),
            ("agent_state_changed", self._hang_up.find_caller),
            ("user_state_changed", self._hang_up.find_caller),
            ("user_state_changed", self._caller_state_changed),
            ("user_input_transcribed", self._transcribed),
            ("tool_execution_updated", self._tool_calls.updated),
            ("function_tools_executed", self._tool_calls.executed),
            ("function_tools_executed", self._realtime.tools_executed),
            ("error", self._failed),
            ("close", self._closed),
        ]
        for name, handler in handlers:
            self._session.on(name, handler)
        if job := get_job_context(required=False):
            job.add_shutdown_callback(self._wait_for_files)
        if self._session.agent_state != "initializing":
            self._agent_entered()
        # A session takes a handler for any name, and would just never call it.
        if missing := {name for name, _ in handlers} - set(get_args(events.EventTypes)):
            raise CannotFollow(f"this release of LiveKit Agents has no event {', '.join(sorted(missing))}")

    @never_raises
    def _item_added(self, event: events.ConversationItemAddedEvent) -> None:
        # The first agent has a handoff too. It comes once the room's audio is set up, and before any reply.
        if isinstance(event.item, llm.AgentHandoff):
            self._agent_entered()
        elif isinstance(event.item, llm.ChatMessage) and event.item.role == "user" and not self._realtime.is_active:
            self._turn_ended(event.item.metrics)

    def _agent_entered(self) -> None:
        """Each part is guarded alone, so that the rest is recorded when one fails."""
        agent: Agent = self._session.current_agent
        model, synthesiser = agent.llm or self._session.llm, agent.tts or self._session.tts
        self._tap_audio()
        with self.guard:
            self._realtime.use(model)
            self._nodes.watch(agent, synthesiser)
        with self.guard:
            learn_labels(self._labels, agent, model, synthesiser, self._call.now_ms())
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
        # Before 1.9, `created_at` was itself set back to the edge of speech.
        edge_ms = self._on_call_clock(getattr(event, "speech_timestamp", None) or event.created_at)
        if event.new_state == "speaking":
            self._caller.started(edge_ms)
            self._realtime.caller_started()
        else:
            self._caller.stopped(edge_ms)

    @never_raises
    def _transcribed(self, event: events.UserInputTranscribedEvent) -> None:
        if event.is_final:
            self._caller.transcribed(event.transcript, self._call.now_ms())

    @never_raises
    def _failed(self, event: events.ErrorEvent) -> None:
        stage = FAILED_STAGE.get(getattr(event.error, "type", ""))
        reason = str(getattr(event.error, "error", event.error))
        reply = self._replies.running() if stage in ("model", "tts") else None
        # A realtime model fails in its own task, outside any speech.
        if stage == "model" and (latest := self._realtime.latest) and latest.is_being_written:
            reply = latest
        if reply:
            reply.failed(stage, reason, self._call.now_ms())
        else:
            self._call.event("error", stage=stage, reason=reason)

    @never_raises
    def _closed(self, event: events.CloseEvent) -> None:
        # The session lets go of the caller's audio, then waits up to 2 s for a last transcript before this event.
        detached_ms = self._caller_tap.detached_ms if self._caller_tap else None
        end_ms = detached_ms or self._call.now_ms()
        with self.guard:
            self._nodes.stop()
        with self.guard:
            self._tool_calls.end_all()
            self._replies.end_all(end_ms)
        by, reason = None, None
        with self.guard:
            by, reason = self._hang_up.ending(event.reason)
        self._call.close(by=by, reason=reason, at_ms=end_ms)

    async def _wait_for_files(self) -> None:
        """A job's process exits without running exit handlers."""
        with self.guard:
            await asyncio.to_thread(self._call.wait)

    def _on_call_clock(self, unix_time_s: float) -> float:
        return self._call.now_ms() - 1000 * (time.time() - unix_time_s)
