"""The call's two files. Each is valid after every write, so a killed process leaves both readable."""

import contextlib
import os
import struct
from io import FileIO
from pathlib import Path

from earwitness._disk.pcm import SAMPLE_BYTES

CHANNELS = 2
FRAME_BYTES = CHANNELS * SAMPLE_BYTES
WAV_HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")
MAX_WAV_BYTES = 2**32 - 1


class AppendFile:
    """A new file that takes each write whole or not at all. It has no buffer that a crash could lose."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = FileIO(path, "x")
        self.size = 0

    def append(self, data: bytes) -> None:
        try:
            self.write_at(self.size, data)
        except OSError:
            with contextlib.suppress(OSError):
                self.truncate(self.size)
            raise
        self.size += len(data)

    def write_at(self, offset: int, data: bytes) -> None:
        self._file.seek(offset)
        while data:
            written = os.write(self._file.fileno(), data)
            data = data[written:]

    def truncate(self, size: int) -> None:
        self._file.truncate(size)
        self.size = size

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()


class WavFile:
    """A two-channel 16-bit WAV whose header is kept up to date."""

    def __init__(self, path: Path, sample_rate: int) -> None:
        self._sample_rate = sample_rate
        header = self._header(data_bytes=0)
        self._file = AppendFile(path)
        try:
            self._file.append(header)
        except OSError:
            # An empty file would read as a damaged recording, where there is none at all.
            self._file.close()
            path.unlink()
            raise

    @property
    def frames(self) -> int:
        return (self._file.size - WAV_HEADER.size) // FRAME_BYTES

    def append(self, frames: bytes) -> None:
        if self._file.size + len(frames) > MAX_WAV_BYTES:
            raise OSError("a WAV file holds at most 4 GB")
        self._file.append(frames)
        self._update_header()

    def shorten(self, frames: int) -> None:
        self._file.truncate(WAV_HEADER.size + max(0, self.frames - frames) * FRAME_BYTES)
        self._update_header()

    def close(self) -> None:
        self._file.close()

    def _update_header(self) -> None:
        self._file.write_at(0, self._header(self.frames * FRAME_BYTES))

    def _header(self, data_bytes: int) -> bytes:
        riff = (b"RIFF", WAV_HEADER.size - 8 + data_bytes, b"WAVE")
        pcm_format = (1, CHANNELS, self._sample_rate, self._sample_rate * FRAME_BYTES, FRAME_BYTES, 8 * SAMPLE_BYTES)
        return WAV_HEADER.pack(*riff, b"fmt ", 16, *pcm_format, b"data", data_bytes)
