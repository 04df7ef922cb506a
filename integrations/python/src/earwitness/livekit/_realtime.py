"""Begins the replies of a realtime model, which pass through no `llm_node`."""

import asyncio
import weakref

from livekit.agents import llm
from livekit.agents.voice import events

from earwitness._follow.caller import CallerSpeech
from earwitness._follow.reply import Reply
from earwitness._guard import never_raises
from earwitness._writer import CallWriter
from earwitness.livekit._replies import Replies


class RealtimeReplies:
    """Does nothing while the agent has a text model."""

    def __init__(self, call: CallWriter, replies: Replies, caller: CallerSpeech) -> None:
        self.guard = call.guard
        self._call = call
        self._replies = replies
        self._caller = caller
        self._model: llm.RealtimeModel | None = None
        self._own: weakref.WeakSet[Reply] = weakref.WeakSet()
        self._caller_has_turn = False
        self._tool_answered_ms: float | None = None
        self.latest: Reply | None = None

    @property
    def is_active(self) -> bool:
        return self._model is not None

    def use(self, model: object) -> None:
        self._model = model if isinstance(model, llm.RealtimeModel) else None
        self._replies.model_ends_with_speech = self.is_active
        self._caller.transcript_delays_reply = not self.is_active
        self.latest = None

    def caller_started(self) -> None:
        self._caller_has_turn, self._tool_answered_ms = self.is_active, None

    @never_raises
    def speech_created(self, event: events.SpeechCreatedEvent) -> None:
        if not self.is_active or event.source != "generate_reply":
            return
        now_ms = self._call.now_ms()
        # The caller's message comes only with its transcript, which may be after the reply.
        if self._caller_has_turn:
            self._caller_has_turn = False
            self._call.event("end_of_turn", at_ms=now_ms)
        requested_ms, self._tool_answered_ms = self._tool_answered_ms, None
        if reply := self._adopt(self._replies.begin(event.speech_handle)):
            reply.model_requested(now_ms if event.user_initiated or requested_ms is None else requested_ms)

    @never_raises
    def tools_executed(self, event: events.FunctionToolsExecutedEvent) -> None:
        # A handler of the agent's that runs after this one may still cancel the reply to the tools.
        if self.is_active:
            asyncio.get_running_loop().call_soon(self._ask_about_results, event)

    @never_raises
    def _ask_about_results(self, event: events.FunctionToolsExecutedEvent) -> None:
        if self._model is None or not event.has_tool_reply:
            return
        # Some models answer a result unasked, in a new speech. LiveKit asks the others within the same speech.
        if self._model.capabilities.auto_tool_reply_generation:
            self._tool_answered_ms = self._call.now_ms()
        elif not self._replies.running_is_interrupted() and (reply := self._adopt(self._replies.begin())):
            reply.model_requested(self._call.now_ms())

    def for_audio(self) -> Reply | None:
        """Some models speak the text of `session.say` too, for which no reply has begun."""
        return self.for_words() or self._adopt(self._replies.begin())

    def for_words(self) -> Reply | None:
        """A completion may hold several messages. Each after the first is a reply of its own."""
        reply = self._replies.running()
        if reply is None or reply not in self._own:
            return None
        return reply if reply.is_being_written else self._adopt(self._replies.begin())

    def _adopt(self, reply: Reply | None) -> Reply | None:
        if reply:
            self._own.add(reply)
            self.latest = reply
        return reply
