"""Tells which reply the running code is working on, by LiveKit's speech handles."""

import itertools

from livekit.agents.voice import SpeechHandle, agent_activity

from earwitness._follow.caller import CallerSpeech
from earwitness._follow.reply import Reply
from earwitness._guard import never_raises
from earwitness._writer import CallWriter


class Replies:
    """A speech holds several replies in turn when the model calls tools."""

    def __init__(self, call: CallWriter, caller: CallerSpeech) -> None:
        self.guard = call.guard
        self._call = call
        self._caller = caller
        self._numbers = itertools.count(1)
        self._by_speech: dict[str, Reply] = {}
        self._barged_in: set[str] = set()
        # A realtime model passes through no `llm_node`, whose end would show that a completion was empty.
        self.model_ends_with_speech = False

    @never_raises
    def begin(self, speech: SpeechHandle | None = None) -> Reply:
        """Starts the next reply of `speech`, which defaults to the running one."""
        speech = speech or _running_speech()
        if speech is None:
            return Reply(self._call, next(self._numbers))
        if earlier := self._by_speech.get(speech.id):
            earlier.end("finished", self._call.now_ms())
        else:
            speech.add_done_callback(self._speech_done)
        # A preemptive reply is scheduled only if the caller's turn ends as was guessed.
        reply = self._by_speech[speech.id] = Reply(self._call, next(self._numbers), lambda: speech.scheduled)
        return reply

    @never_raises
    def running(self) -> Reply | None:
        speech = _running_speech()
        return self._by_speech.get(speech.id) if speech else None

    def running_is_interrupted(self) -> bool:
        speech = _running_speech()
        return speech is not None and speech.interrupted

    def interrupted(self, reply: Reply, at_ms: float) -> None:
        """The agent's own code interrupts too, and so does the end of the call. Only the caller barges in."""
        if reply.id not in self._barged_in and self._caller.spoke_recently(at_ms):
            self._barged_in.add(reply.id)
            reply.log("barge_in", at_ms)

    def resumed(self, reply: Reply) -> None:
        self._barged_in.discard(reply.id)

    def end_all(self, at_ms: float) -> None:
        for reply in self._by_speech.values():
            reply.end("call_ended", at_ms)
        self._by_speech.clear()

    @never_raises
    def _speech_done(self, speech: SpeechHandle) -> None:
        if reply := self._by_speech.pop(speech.id, None):
            at_ms = self._call.now_ms()
            if speech.interrupted:
                self.interrupted(reply, at_ms)
            elif error := speech.exception():
                log_failure(reply, "model" if reply.is_silent else None, error, at_ms)
            elif self.model_ends_with_speech:
                reply.model_finished(at_ms)
            reply.end("interrupted" if speech.interrupted else "finished", at_ms)
            self._barged_in.discard(reply.id)


def log_failure(reply: Reply, stage: str | None, error: BaseException, at_ms: float) -> None:
    """A service's failure has been logged from the session's event. One in the agent's own code has no event."""
    if not reply.has_failed:
        reply.failed(stage, f"{type(error).__name__}: {error}", at_ms)


def _running_speech() -> SpeechHandle | None:
    """The public `current_speech` is the one that is playing, while the next may already be at the model."""
    return agent_activity._SpeechHandleContextVar.get(None)
