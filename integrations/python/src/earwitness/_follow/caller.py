"""Gives the caller's words the time at which they were spoken, which is earlier than their transcript arrives."""

from earwitness._writer import CallWriter

# Speech with no transcript that ended this long before more began was a noise, and no part of the next line.
MAX_PAUSE_MS = 1_500
# An interruption may wait for the transcript, and so come after the caller has stopped.
RECENT_MS = 2_000


class CallerSpeech:
    def __init__(self, call: CallWriter) -> None:
        self._call = call
        # A speech-to-speech model hears the audio itself. Its transcript comes on the side, and delays no reply.
        self.transcript_delays_reply = True
        self._speaking = False
        self._untranscribed_since_ms: float | None = None
        self._stopped_ms: float | None = None
        self._transcribed_ms: float | None = None

    def started(self, at_ms: float) -> None:
        long_pause = self._stopped_ms is not None and at_ms - self._stopped_ms > MAX_PAUSE_MS
        if self._untranscribed_since_ms is None or long_pause:
            self._untranscribed_since_ms = at_ms
        self._speaking = True

    def stopped(self, at_ms: float) -> None:
        if not self._speaking:
            return
        self._speaking = False
        self._stopped_ms = at_ms
        # A fast recogniser has delivered every word before the voice detector is sure of the silence.
        if self._transcribed_ms is not None and self._transcribed_ms >= at_ms:
            self._untranscribed_since_ms = None
            self._log_timing(at_ms, self._transcribed_ms)

    def transcribed(self, text: str, at_ms: float) -> None:
        if not text.strip():
            return
        start_ms, end_ms = self._untranscribed_since_ms, at_ms
        if start_ms is not None and not self._speaking and self._stopped_ms is not None:
            end_ms = max(start_ms, self._stopped_ms)
            self._log_timing(end_ms, at_ms)
        if start_ms is None:
            self._call.event("transcript", at_ms=at_ms, speaker="caller", text=text)
        else:
            self._call.event("transcript", at_ms=start_ms, speaker="caller", text=text, end_ms=round(end_ms))
        self._transcribed_ms = at_ms
        self._untranscribed_since_ms = at_ms if self._speaking else None

    def spoke_recently(self, at_ms: float) -> bool:
        signs_ms = (self._stopped_ms, self._transcribed_ms)
        return self._speaking or any(sign_ms is not None and at_ms - sign_ms < RECENT_MS for sign_ms in signs_ms)

    def _log_timing(self, stopped_ms: float, transcribed_ms: float) -> None:
        if not self.transcript_delays_reply:
            return
        duration_ms = max(0, round(transcribed_ms - stopped_ms))
        self._call.event("stage_timing", at_ms=transcribed_ms, stage="transcription", duration_ms=duration_ms)
