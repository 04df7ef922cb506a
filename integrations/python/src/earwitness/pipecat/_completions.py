"""Tells where each of the model's completions begins and ends.

A text model brackets a completion with a start frame and an end frame. A speech-to-speech model keeps no such order:
its start frame comes with its first output, or twice, or after its `TTSStartedFrame`, or not at all for a tool call.
So its completion begins with whatever comes first, and was requested when the model was last given the turn.
"""

import math
from collections.abc import Callable

from pipecat.frames import frames

from earwitness._follow.reply import Reply

# Pipecat does not announce a call to a tool of its own. That shows only once it runs, just after its completion ends.
TOOL_START_MS = 1_000


class Completions:
    def __init__(self, new_reply: Callable[[], Reply]) -> None:
        self._new_reply = new_reply
        self._is_open = False
        self._given_turn_ms: float | None = None
        self._is_deliberately_silent = False
        self._seemed_empty_ms: float | None = None
        self.is_speech_to_speech = False
        # Pipecat ends a cancelled completion with the same frame as a finished one.
        self.is_being_cancelled = False
        self.reply: Reply | None = None

    def caller_started(self) -> None:
        self._given_turn_ms = None

    def caller_finished(self, at_ms: float) -> None:
        """The model may have decided so, and begun to answer, before the pipeline did."""
        if self._given_turn_ms is None and not self._is_open:
            self._given_turn_ms = at_ms

    def context_given(self, at_ms: float) -> None:
        """A speech-to-speech model answers only its first context. The later ones keep it up to date."""
        if self.reply is None and self._given_turn_ms is None:
            self._given_turn_ms = at_ms

    def tool_answered(self, at_ms: float) -> None:
        self._given_turn_ms = at_ms

    def interrupted(self) -> None:
        self._is_open = False

    def settle(self, now_ms: float = math.inf) -> None:
        """Finishes a completion that seemed empty, once no tool of its own can start any more."""
        if self.reply and self._seemed_empty_ms is not None and now_ms > self._seemed_empty_ms + TOOL_START_MS:
            self.reply.model_finished(self._seemed_empty_ms)
            self._seemed_empty_ms = None

    def follow(self, frame: frames.Frame, at_ms: float) -> Reply | None:
        """Takes a frame that the model made, and returns the reply that it belongs to."""
        match frame:
            case frames.LLMFullResponseStartFrame() if not self.is_speech_to_speech:
                self._begin(requested_ms=at_ms)
            case frames.LLMFullResponseStartFrame() | frames.TTSStartedFrame():
                self._open()
            case frames.FunctionCallsStartedFrame():
                self._open().called_tool(at_ms)
            case frames.FunctionCallInProgressFrame() if self.reply:
                self.reply.called_tool(at_ms)
            case frames.LLMTextFrame() | frames.TTSAudioRawFrame() if self._trails_an_interruption():
                return None
            case frames.LLMTextFrame() if not frame.skip_tts:
                self._open().add_text(frame.text, at_ms)
            case frames.TTSAudioRawFrame():
                self._open()
            # Words that are not to be spoken, or a marker that means "the caller has not finished".
            case frames.LLMTextFrame() | frames.LLMMarkerFrame():
                self._is_deliberately_silent = True
            case frames.LLMMarkerResponseFrame() if frame.marker:
                self._is_deliberately_silent = True
            case frames.LLMFullResponseEndFrame():
                self._end(at_ms)
        return self.reply

    def _trails_an_interruption(self) -> bool:
        return not self._is_open and self.reply is not None and self.reply.was_interrupted

    def _open(self) -> Reply:
        reply = self.reply
        if reply and not self.is_speech_to_speech:
            return reply
        # Gemini Live does not end a completion that only called a tool. What follows the result is the next one.
        if reply and self._is_open and not (reply.has_called_tool and reply.is_silent and self._given_turn_ms):
            return reply
        return self._begin(self._given_turn_ms)

    def _begin(self, requested_ms: float | None) -> Reply:
        self.settle()
        self.reply = self._new_reply()
        self._is_open, self._given_turn_ms, self._is_deliberately_silent = True, None, False
        if requested_ms is not None:
            self.reply.model_requested(requested_ms)
        return self.reply

    def _end(self, at_ms: float) -> None:
        if self.is_speech_to_speech and not self._is_open and self._given_turn_ms and not self.is_being_cancelled:
            # An empty completion has only its end frame.
            self._begin(self._given_turn_ms)
        was_open, self._is_open = self._is_open, False
        if self.reply:
            self.reply.end_text()
            if was_open and self.reply.is_silent and not (self.is_being_cancelled or self._is_deliberately_silent):
                self._seemed_empty_ms = at_ms
