"""The plain writer, on which both frameworks' recorders are built."""

import math
import os
import re
import secrets
import time
import weakref
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal

from earwitness._disk.pcm import SAMPLE_RATES, Chunk, Encoding
from earwitness._disk.recording import Action, AudioStep
from earwitness._disk.store import Store
from earwitness._guard import Guard, never_raises
from earwitness._lines import event_line

Party = Literal["agent", "caller", "system"]

DEFAULT_ROOT = "calls"
DEFAULT_SAMPLE_RATE = 16_000
MAX_ID_IN_FOLDER_NAME = 64
# earwitness takes a suffix with letters or fewer digits for a name, and then shows it in place of the session id.
SUFFIX_DIGITS = 8
# A time this far ahead is on another clock. Taken at its word, it would fill the disk with silence.
MAX_AHEAD_MS = 3_600_000


class CallWriter:
    """Writes one call's `events.jsonl` and `call.wav` into a new folder under `root`.

    The call's clock starts when the writer is made. No method raises, and none but `wait` waits for the disk.
    Any thread may call them. Each `at_ms` is a time on the call's clock, and defaults to now.
    A failure in a method, or inside `with writer.guard:`, is logged as an `error` of stage `recorder`.
    """

    def __init__(
        self,
        root: str | os.PathLike[str] = DEFAULT_ROOT,
        *,
        session_id: str | None = None,
        labels: Mapping[str, str] | None = None,
        tools: Sequence[Mapping[str, object]] | None = None,
        sample_rate: int = DEFAULT_SAMPLE_RATE,
    ) -> None:
        """`sample_rate` is the recording's. Audio at any other rate is converted."""
        self._zero = time.monotonic()
        started_at = datetime.now(timezone.utc)
        self.folder, usable_rate = Path(DEFAULT_ROOT) / _folder_name(started_at, None), DEFAULT_SAMPLE_RATE
        problems: list[str] = []
        with Guard(problems.append):
            # The files are opened later, when the working directory may have changed.
            self.folder = Path(root).absolute() / _folder_name(started_at, session_id)
        with Guard(problems.append):
            usable_rate = _usable_rate(sample_rate)
        self._store = Store(self.folder, usable_rate, self._zero)
        self.guard = self._store.guard
        # A writer that is dropped unclosed must not keep its thread and its files.
        weakref.finalize(self, self._store.finish)
        self.event(
            "call_start",
            at_ms=0,
            session_id=str(session_id or self.folder.name),
            started_at=started_at.isoformat(timespec="milliseconds"),
            labels=labels,
            tools=tools,
            recording={"tap": "server", "agent_channel": "right"},
        )
        for problem in problems:
            self.event("error", stage="recorder", reason=problem)

    def now_ms(self) -> float:
        """The time on the call's clock."""
        return (time.monotonic() - self._zero) * 1000

    @never_raises
    def event(self, event: str, /, *, at_ms: float | None = None, **keys: object) -> None:
        """Appends an event of the native log, such as `event("tool_call", id="1", name="book")`."""
        self._store.add_line(event_line(event, self._time(at_ms), keys))

    @never_raises
    def caller_audio(
        self,
        audio: bytes | bytearray | memoryview,
        sample_rate: int,
        *,
        channels: int = 1,
        encoding: Encoding = "pcm16",
        at_ms: float | None = None,
    ) -> None:
        """Records audio that has just arrived from the caller."""
        chunk = Chunk(bytes(audio), sample_rate, channels, encoding)
        self._store.add_audio(AudioStep(Action.CALLER_AUDIO, self._time(at_ms), chunk))

    @never_raises
    def agent_audio(
        self,
        audio: bytes | bytearray | memoryview,
        sample_rate: int,
        *,
        channels: int = 1,
        encoding: Encoding = "pcm16",
        at_ms: float | None = None,
    ) -> None:
        """Records audio that has just been sent. As at a carrier, it plays after whatever was sent before it."""
        chunk = Chunk(bytes(audio), sample_rate, channels, encoding)
        self._store.add_audio(AudioStep(Action.AGENT_AUDIO, self._time(at_ms), chunk))

    @never_raises
    def clear_agent_audio(self, *, at_ms: float | None = None) -> None:
        """Drops the agent's audio that was sent and has not played yet, as a carrier's `clear` does."""
        self._store.add_audio(AudioStep(Action.CLEAR, self._time(at_ms)))

    @never_raises
    def pause_agent_audio(self, *, at_ms: float | None = None) -> None:
        """Holds back the agent's audio that has not played yet, and any that follows, until it is resumed."""
        self._store.add_audio(AudioStep(Action.PAUSE, self._time(at_ms)))

    @never_raises
    def resume_agent_audio(self, *, at_ms: float | None = None) -> None:
        self._store.add_audio(AudioStep(Action.RESUME, self._time(at_ms)))

    @never_raises
    def close(self, *, by: Party | None = None, reason: str | None = None, at_ms: float | None = None) -> None:
        """Ends the call. Whatever is written afterwards is ignored, a second `close` included."""
        end_ms = self._time(at_ms)
        self._store.add_audio(AudioStep(Action.END, end_ms))
        self._store.finish(event_line("call_end", end_ms, {"by": by, "reason": reason}))

    def wait(self, timeout_s: float = 5.0) -> bool:
        """Blocks until a closed call's files are complete. False means that the time ran out."""
        return self._store.wait(timeout_s)

    def __enter__(self) -> "CallWriter":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None:
            self.close()
        else:
            self.close(by="system", reason=type(error).__name__)

    def _time(self, at_ms: float | None) -> float:
        if at_ms is None:
            return self.now_ms()
        if not math.isfinite(at_ms) or at_ms > self.now_ms() + MAX_AHEAD_MS:
            raise ValueError(f"at_ms={at_ms} is not a time from the start of the call")
        return at_ms


def _usable_rate(sample_rate: int) -> int:
    if sample_rate not in SAMPLE_RATES:
        raise ValueError(f"cannot record at {sample_rate!r} Hz")
    return int(sample_rate)


def _folder_name(started_at: datetime, session_id: str | None) -> str:
    """Sorts by time, and is unique without a look at the disk. An id from a carrier cannot steer the path."""
    safe_id = re.sub(r"[^A-Za-z0-9_-]", "_", str(session_id or "call"))[:MAX_ID_IN_FOLDER_NAME]
    return f"{started_at:%Y%m%d-%H%M%S}-{safe_id}-{secrets.randbelow(10**SUFFIX_DIGITS):0{SUFFIX_DIGITS}}"
