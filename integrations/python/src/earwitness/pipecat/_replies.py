"""Tells which reply each frame belongs to.

The model, the synthesiser and the transport may each be at a different reply. Audio loses its context id in the
transport, but marker frames keep their place in the stream: `LLMFullResponseStartFrame` shows where a reply begins in
the synthesiser's output, and `TTSStartedFrame` where it begins in the transport's.
"""

import itertools
from typing import TypeVar

from pipecat.frames import frames

from earwitness._follow.reply import Ending, Reply
from earwitness._writer import CallWriter
from earwitness.pipecat._completions import Completions

Key = TypeVar("Key")

# Far more than are ever between the model and the transport at once.
MAX_REMEMBERED = 64


class Replies:
    def __init__(self, call: CallWriter) -> None:
        self._call = call
        self._numbers = itertools.count(1)
        self._by_marker: dict[int, Reply] = {}
        self._by_context: dict[str, Reply] = {}
        self._unfinished: dict[str, Reply] = {}
        self._scripted: Reply | None = None
        self._text_at_synthesiser: Reply | None = None
        self._bot_speaking = False
        self._uninterruptible: Reply | None = None
        self.completions = Completions(self._new_reply)
        self.at_synthesiser: Reply | None = None
        self.at_transport: Reply | None = None

    @property
    def at_model(self) -> Reply | None:
        return self.completions.reply

    def from_model(self, frame: frames.Frame, at_ms: float) -> None:
        reply = self.completions.follow(frame, at_ms)
        if reply is None:
            return
        match frame:
            case frames.LLMFullResponseStartFrame():
                _remember(self._by_marker, frame.id, reply)
            case frames.LLMFullResponseEndFrame() if reply.is_silent:
                self._unfinished.pop(reply.id, None)
            # A speech-to-speech model is its own synthesiser.
            case frames.TTSStartedFrame():
                _remember(self._by_marker, frame.id, reply)
            case frames.TTSAudioRawFrame() | frames.TTSStoppedFrame():
                self._follow_synthesis(reply, frame, at_ms)

    def from_synthesiser(self, frame: frames.Frame, at_ms: float, *, is_its_own: bool) -> None:
        match frame:
            case frames.LLMFullResponseStartFrame() if frame.id in self._by_marker:
                self._text_at_synthesiser = self._by_marker[frame.id]
            case frames.LLMFullResponseEndFrame() if self._text_at_synthesiser:
                # A service that times out may send no TTSStoppedFrame.
                self._text_at_synthesiser.end_synthesis(at_ms)
                self._text_at_synthesiser = None
            case frames.AggregatedTextFrame() if frame.will_be_spoken and not isinstance(frame, frames.TTSTextFrame):
                reply = self._reply_in_context(frame.context_id)
                if reply is self._scripted:
                    reply.add_text(frame.text + " ", at_ms)
            case frames.TTSStartedFrame() | frames.TTSAudioRawFrame() | frames.TTSStoppedFrame() if is_its_own:
                reply = self._reply_in_context(frame.context_id)
                if reply is self._scripted and isinstance(frame, frames.TTSStoppedFrame):
                    reply.end_text()
                self._follow_synthesis(reply, frame, at_ms)

    def from_transport(self, frame: frames.Frame, at_ms: float) -> None:
        match frame:
            case frames.TTSStartedFrame():
                self._begin_sending(frame, at_ms)
            # OpenAI Realtime sends no TTSStartedFrame for a reply that begins while the one before is playing.
            case frames.LLMFullResponseStartFrame() if self.completions.is_speech_to_speech:
                self._begin_sending(frame, at_ms)
            case frames.BotStartedSpeakingFrame():
                self._bot_speaking = True
            case frames.BotStoppedSpeakingFrame():
                self._bot_speaking = False
                self._end_sending(at_ms)
            case frames.TTSAudioRawFrame() | frames.SpeechOutputAudioRawFrame() if self._bot_speaking:
                self._follow_sending(frame, at_ms)
            case frames.TTSStoppedFrame():
                self._end_sending(at_ms)

    def interrupt(self, at_ms: float) -> None:
        """Pipecat interrupts at every turn of the caller's. It is a barge-in only when it cancels a reply."""
        cancelled = [reply for reply in self._unfinished.values() if reply is not self._uninterruptible]
        for reply in cancelled:
            if not (reply.has_called_tool and reply.is_silent):
                reply.log("barge_in", at_ms)
            reply.end("interrupted", at_ms)
            del self._unfinished[reply.id]
        self.completions.interrupted()
        self._text_at_synthesiser = None
        if self._uninterruptible is None:
            self._bot_speaking = False

    def end_all(self, ending: Ending, at_ms: float) -> None:
        self.completions.settle()
        for reply in self._unfinished.values():
            reply.end(ending, at_ms)
        self._unfinished.clear()

    def _new_reply(self) -> Reply:
        reply = Reply(self._call, next(self._numbers))
        _remember(self._unfinished, reply.id, reply)
        return reply

    def _reply_in_context(self, context_id: str | None) -> Reply:
        if context_id is None and (current := self._text_at_synthesiser or self.at_synthesiser):
            return current
        if context_id in self._by_context:
            return self._by_context[context_id]
        reply = self._text_at_synthesiser
        if reply is None or not reply.has_text:
            # Speech that no model wrote, from a TTSSpeakFrame.
            reply = self._scripted = self._new_reply()
        if context_id is not None:
            _remember(self._by_context, context_id, reply)
        return reply

    def _follow_synthesis(self, reply: Reply, frame: frames.Frame, at_ms: float) -> None:
        self.at_synthesiser = reply
        match frame:
            case frames.TTSStartedFrame():
                reply.start_synthesis(at_ms)
                _remember(self._by_marker, frame.id, reply)
            case frames.TTSAudioRawFrame():
                reply.add_synthesised(frame.audio, frame.sample_rate, frame.num_channels, at_ms)
            case frames.TTSStoppedFrame():
                reply.end_synthesis(at_ms)

    def _begin_sending(self, marker: frames.Frame, at_ms: float) -> None:
        reply = self._by_marker.get(marker.id)
        if reply and reply is not self.at_transport:
            self._end_sending(at_ms)
            self.at_transport = reply

    def _follow_sending(self, frame: frames.OutputAudioRawFrame, at_ms: float) -> None:
        if self.at_transport is None or self.at_transport.was_interrupted:
            self.at_transport = self.at_synthesiser or self._new_reply()
        reply = self.at_transport
        # One frame can trail an interruption, and the transport may then say that the bot speaks again.
        if not reply.was_interrupted:
            reply.add_sent(1000 * frame.num_frames / frame.sample_rate, at_ms)
            self._unfinished[reply.id] = reply
            self._uninterruptible = None if frame.interruptible else reply

    def _end_sending(self, at_ms: float) -> None:
        self._uninterruptible = None
        if reply := self.at_transport:
            reply.end_sending("finished", at_ms)
            if not reply.is_being_made:
                self._unfinished.pop(reply.id, None)


def _remember(replies: dict[Key, Reply], key: Key, reply: Reply) -> None:
    replies[key] = reply
    if len(replies) > MAX_REMEMBERED:
        del replies[next(iter(replies))]
