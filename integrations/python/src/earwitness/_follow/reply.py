"""Follows one reply from the model, through synthesis, to the transport."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy  # Both frameworks depend on it.

from earwitness._writer import CallWriter

Ending = Literal["finished", "interrupted", "call_ended"]

FULL_SCALE = 32_768
# Digital silence has no level in decibels, so it is logged as less than one 16-bit step.
SILENCE_DBFS = -120.0


@dataclass
class _Synthesis:
    requested_ms: float
    duration_ms: float = 0
    peak: int = 0
    sample_rate: int | None = None
    reported_ms: float = 0


@dataclass
class _Push:
    start_ms: float
    duration_ms: float = 0
    chunks: int = 0


class Reply:
    """Each method is told of one step and logs it under the reply's id. A step that ends twice is logged once."""

    def __init__(self, call: CallWriter, number: int, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """A reply may be drafted before the caller's turn ends. Its events are held back until `is_wanted()`."""
        self.id = f"r{number}"
        self._call = call
        self._is_wanted = is_wanted
        self._held_events: list[tuple[str, float, dict[str, object]]] = []
        self._requested_ms: float | None = None
        self._was_requested = False
        self._finished = False
        self._text: list[str] = []
        self._first_text_ms = 0.0
        self._text_logged = False
        self._synthesis: _Synthesis | None = None
        self._synthesis_timed = False
        self._push: _Push | None = None
        self._first_sent_ms: float | None = None
        self._transcript_logged = False
        self.has_failed = False
        self.has_called_tool = False
        self.was_interrupted = False

    @property
    def has_text(self) -> bool:
        return any(piece.strip() for piece in self._text)

    @property
    def is_sending(self) -> bool:
        return self._push is not None

    @property
    def is_silent(self) -> bool:
        return not self.has_text and not self._synthesis_timed and self._first_sent_ms is None

    @property
    def is_being_written(self) -> bool:
        return not self._text_logged

    @property
    def is_being_made(self) -> bool:
        return not self._text_logged or self._synthesis is not None

    def log(self, event: str, at_ms: float, **keys: object) -> None:
        self._held_events.append((event, at_ms, keys))
        self._release_events()

    def failed(self, stage: str | None, reason: str, at_ms: float) -> None:
        self.has_failed = True
        self.log("error", at_ms, stage=stage, reason=reason)

    def model_requested(self, at_ms: float) -> None:
        self._requested_ms, self._was_requested = at_ms, True
        self.log("model_request", at_ms)

    def model_answered(self, at_ms: float) -> None:
        """The first token came, of text or of a tool call."""
        if self._requested_ms is not None:
            self._log_timing("model", self._requested_ms, at_ms)
            self._requested_ms = None

    def called_tool(self, at_ms: float) -> None:
        self.has_called_tool = True
        self.model_answered(at_ms)

    def add_text(self, text: str, at_ms: float) -> None:
        self.model_answered(at_ms)
        if not self._text:
            self._first_text_ms = at_ms
        self._text.append(text)

    def end_text(self) -> None:
        if self.has_text and not self._text_logged:
            self.log("model_output", self._first_text_ms, text=self._whole_text(), chunks=len(self._text))
        self._text_logged = True

    def model_finished(self, at_ms: float) -> None:
        """The completion ran to its end, and was not cancelled. If it gave nothing at all, that is logged."""
        gave_nothing = self.is_silent and not self.has_called_tool and not self.has_failed
        if gave_nothing and self._was_requested and not self._finished:
            self.model_answered(at_ms)
            self.log("model_output", at_ms, text="")
        self._finished = True
        self.end_text()

    def start_synthesis(self, at_ms: float) -> None:
        self._synthesis = self._synthesis or _Synthesis(requested_ms=at_ms)

    def add_synthesised(
        self, pcm: bytes | memoryview, sample_rate: int, channels: int, at_ms: float, requested_ms: float | None = None
    ) -> None:
        """`requested_ms` is given by a framework that tells only now when the text reached its synthesiser."""
        if self._synthesis is None:
            # A speech-to-speech model has no step of synthesis to time, and its first sound is its first token.
            self.model_answered(at_ms)
            self._synthesis = _Synthesis(requested_ms=at_ms)
        elif not self._synthesis_timed:
            self._log_timing("tts", self._synthesis.requested_ms if requested_ms is None else requested_ms, at_ms)
        self._synthesis_timed = True
        samples = numpy.frombuffer(pcm, dtype="<i2", count=memoryview(pcm).nbytes // 2)
        self._synthesis.duration_ms += 1000 * len(samples) / channels / sample_rate
        self._synthesis.peak = max(self._synthesis.peak, int(samples.max(initial=0)), -int(samples.min(initial=0)))
        self._synthesis.sample_rate = sample_rate

    def add_reported_synthesis(self, duration_ms: float) -> None:
        """The synthesiser's own figure. It exceeds the audio that was seen if the agent's code dropped some."""
        if self._synthesis:
            self._synthesis.reported_ms += duration_ms

    def end_synthesis(self, at_ms: float, *, cancelled: bool = False) -> None:
        synthesis, self._synthesis = self._synthesis, None
        if synthesis is None:
            return
        duration_ms = max(synthesis.duration_ms, synthesis.reported_ms)
        # Synthesis that was cancelled before its first audio did not return "nothing": it never returned.
        if cancelled and not duration_ms and not self.has_failed:
            return
        self.log(
            "tts_output",
            at_ms,
            duration_ms=round(duration_ms),
            peak_dbfs=_dbfs(synthesis.peak) if synthesis.duration_ms else None,
            sample_rate=synthesis.sample_rate,
        )

    def add_sent(self, duration_ms: float, at_ms: float) -> None:
        if self._first_sent_ms is None:
            self._first_sent_ms = at_ms
        self._push = self._push or _Push(start_ms=at_ms)
        self._push.duration_ms += duration_ms
        self._push.chunks += 1

    def end_sending(self, ending: Ending, at_ms: float) -> None:
        push, self._push = self._push, None
        if push is None:
            return
        # A framework that sends faster than real time throws away what has not played when it is stopped.
        played_ms = push.duration_ms if ending == "finished" else min(push.duration_ms, at_ms - push.start_ms)
        self.log("audio_pushed", push.start_ms, duration_ms=round(played_ms), chunks=push.chunks, source="live")
        self.log("audio_done", at_ms, reason=ending)
        if ending == "finished" and not self.is_being_made:
            self._log_transcript(at_ms)

    def end(self, ending: Ending, at_ms: float) -> None:
        """Logs every step that is still open."""
        self.was_interrupted |= ending == "interrupted"
        self._finished = True
        self.end_text()
        self.end_synthesis(at_ms, cancelled=ending != "finished")
        self.end_sending(ending, at_ms)
        self._release_events()

    def _release_events(self) -> None:
        if self._is_wanted():
            for event, at_ms, keys in self._held_events:
                self._call.event(event, at_ms=at_ms, reply_id=self.id, **keys)
            self._held_events.clear()

    def _log_timing(self, stage: str, start_ms: float, end_ms: float) -> None:
        self.log("stage_timing", end_ms, stage=stage, duration_ms=max(0, round(end_ms - start_ms)))

    def _log_transcript(self, end_ms: float) -> None:
        if self.has_text and self._first_sent_ms is not None and not self._transcript_logged:
            self._transcript_logged = True
            self.log("transcript", self._first_sent_ms, speaker="agent", text=self._whole_text(), end_ms=round(end_ms))

    def _whole_text(self) -> str:
        return "".join(self._text).strip()


def _dbfs(peak: int) -> float:
    return round(20 * math.log10(peak / FULL_SCALE), 1) if peak else SILENCE_DBFS
