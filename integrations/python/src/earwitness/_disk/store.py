"""The thread that writes one call's folder, and what it does when the disk is slow or full."""

import atexit
import errno
import threading
import time
from collections.abc import Callable
from pathlib import Path

from earwitness._disk.files import AppendFile
from earwitness._disk.inbox import Inbox
from earwitness._disk.recording import AudioStep, Recording
from earwitness._guard import Guard, logger, never_raises
from earwitness._lines import event_line

WRITE_INTERVAL_S = 0.1
MAX_WAITING_AUDIO_BYTES = 16 * 2**20
MAX_WAITING_LOG_BYTES = 4 * 2**20
# If another program takes the space as fast as it is freed, the rest of the recording is kept.
MAX_SECONDS_GIVEN_TO_LOG = 5
EXIT_WAIT_S = 5.0
NO_SPACE = (errno.ENOSPC, errno.EDQUOT)


class Store:
    def __init__(self, folder: Path, sample_rate: int, zero_s: float) -> None:
        """`zero_s` is the call's start, by `time.monotonic`."""
        self.guard = Guard(self._log_failure)
        self._zero_s = zero_s
        self._folder = folder
        self._lines: Inbox[bytes] = Inbox(MAX_WAITING_LOG_BYTES)
        self._steps: Inbox[AudioStep] = Inbox(MAX_WAITING_AUDIO_BYTES)
        self._last_line = b""
        self._finished = False

        self._log: AppendFile | None = None
        self._unwritten = b""
        self._log_failed = False
        self._recording = Recording(folder / "call.wav", sample_rate)
        self._recording_stopped = False
        self._seconds_given_to_log = 0

        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="earwitness", daemon=True)
        self._start()

    # These four are called from the call's threads.

    def add_line(self, line: bytes) -> None:
        if not self._finished:
            self._lines.put(line, len(line))

    def add_audio(self, step: AudioStep) -> None:
        # After one refusal nothing more is taken: a hole would pass for silence, and an early end does not.
        if not (self._finished or self._recording_stopped or self._steps.refused):
            self._steps.put(step, len(step.chunk.audio) if step.chunk else 0)

    def finish(self, last_line: bytes = b"") -> None:
        """`last_line` is written even if the inbox is full."""
        if not self._finished:
            self._last_line = last_line
            self._finished = True
            self._wake.set()

    def wait(self, timeout_s: float) -> bool:
        if self._thread.is_alive():
            self._thread.join(timeout_s)
        return not self._thread.is_alive()

    def _log_failure(self, reason: str) -> None:
        self.add_line(_error_line(reason, 1000 * (time.monotonic() - self._zero_s)))

    @never_raises
    def _start(self) -> None:
        self._thread.start()
        _running.add(self)

    @never_raises
    def _run(self) -> None:
        try:
            # A failure here ends the files early, and is still written to the log below.
            with self.guard:
                while not self._finished:
                    self._write_log()
                    self._write_audio(self._recording.write_settled)
                    self._wake.wait(WRITE_INTERVAL_S)
            self._write_log()
            self._write_audio(self._recording.write_rest)
            if self._lines.refused:
                self._report(f"{self._lines.refused} events were lost: the disk did not keep up")
            self._unwritten += self._last_line
            self._write_log()
        finally:
            self._recording.close()
            if self._log:
                self._log.close()
            _running.discard(self)

    def _write_audio(self, write: Callable[[], None]) -> None:
        overflowed = self._steps.refused > 0
        steps = self._steps.take_all()
        if self._recording_stopped:
            return
        try:
            for step in steps:
                self._recording.apply(step)
            write()
            if overflowed:
                self._recording.write_rest()
                self._stop_recording("the disk did not keep up")
        except Exception as error:
            self._stop_recording(str(error))

    def _stop_recording(self, cause: str) -> None:
        if not self._recording_stopped:
            self._recording_stopped = True
            self._report(f"the recording stopped: {cause}")

    def _report(self, problem: str) -> None:
        logger.warning("%s: %s", self._folder, problem)
        self._unwritten += _error_line(problem, self._recording.written_ms)

    def _write_log(self) -> None:
        """Lines that cannot be written are kept for the next turn, while newer ones wait in the bounded inbox."""
        try:
            self._append_unwritten()
            self._unwritten += b"".join(self._lines.take_all())
            self._append_unwritten()
        except OSError as error:
            if not self._log_failed:
                self._log_failed = True
                logger.warning("%s: cannot write the log, and will keep trying: %s", self._folder, error)

    def _append_unwritten(self) -> None:
        if self._log is None:
            self._log = AppendFile(self._folder / "events.jsonl")
        while self._unwritten:
            try:
                self._log.append(self._unwritten)
                self._unwritten = b""
            except OSError as error:
                if error.errno not in NO_SPACE or not self._recording_can_make_room():
                    raise
                # A second of audio takes the room of a minute or more of log.
                self._seconds_given_to_log += 1
                self._recording.give_up_last_second()
                self._stop_recording(str(error))

    def _recording_can_make_room(self) -> bool:
        return self._recording.written_ms > 0 and self._seconds_given_to_log < MAX_SECONDS_GIVEN_TO_LOG


def _error_line(reason: str, t_ms: float) -> bytes:
    return event_line("error", t_ms, {"stage": "recorder", "reason": reason})


_running: set[Store] = set()


@atexit.register
def _finish_running_calls() -> None:
    """The threads are daemons, so that a disk which hangs cannot keep the process alive."""
    stores = list(_running)
    for store in stores:
        store.finish()
    for store in stores:
        store.wait(EXIT_WAIT_S)
