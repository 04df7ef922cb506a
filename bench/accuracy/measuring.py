"""What the measures share: running earwitness, reading its reports, decoding audio and printing counts."""

import json
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sources import Source

Json = dict[str, Any]
Samples = NDArray[np.float32]
SAMPLES_PER_MS = 16


@dataclass
class Bench:
    program: Path
    scratch: Path
    known_calls: dict[Source, list[Json]] = field(default_factory=dict)

    def folder(self, source: Source) -> Path:
        return source.download(self.scratch / "downloads")

    def reports(self, *arguments: str | Path) -> list[Json]:
        printed = output(self.program, "report", *arguments, "--format", "json")
        return [json.loads(line) for line in printed.splitlines()]

    def calls(self, source: Source) -> list[Json]:
        """The reports on a source's calls as they were published."""
        if source not in self.known_calls:
            self.known_calls[source] = self.reports(self.folder(source), *source.flags.split())
        return self.known_calls[source]


def output(*words: str | Path) -> bytes:
    done = subprocess.run(words, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, words))} exited with {done.returncode}")
    return done.stdout


def alarms(call: Json) -> list[Json]:
    """The warnings and errors that a user is shown."""
    return [finding for finding in call["summary"]["findings"] if finding["severity"] != "info"]


def is_near(finding: Json, start_ms: int, end_ms: int, slack_ms: int) -> bool:
    return bool(finding["start_ms"] <= end_ms + slack_ms and finding["end_ms"] >= start_ms - slack_ms)


def median_wait_ms(call: Json) -> int | None:
    median: int | None = call["latency"]["first_audible_response"]["median_ms"]
    return median


def waits_agree(one_ms: float | None, other_ms: float | None, slack_ms: int) -> bool:
    """A wait that was not measured agrees with nothing."""
    return one_ms is not None and other_ms is not None and abs(one_ms - other_ms) <= slack_ms


def recording_of(call: Json) -> Path:
    return next(Path(path) for path in call["sources"]["paths"] if path.endswith((".mp3", ".ogg", ".wav")))


def decoded(recording: Path) -> Samples:
    """A row for each of two channels. ffmpeg decodes it, so that no fault is shared with earwitness."""
    shape = ["-ar", str(SAMPLES_PER_MS * 1000), "-ac", "2", "-f", "f32le"]
    samples = np.frombuffer(output("ffmpeg", "-v", "error", "-i", recording, *shape, "-"), np.float32)
    return samples.reshape(-1, 2).T.copy()


def count(results: Iterable[bool]) -> str:
    tried = list(results)
    return f"{sum(tried)} of {len(tried)}" if tried else ""


def share(results: Iterable[bool]) -> str:
    tried = list(results)
    return f"{count(tried)} ({sum(tried) / len(tried):.0%})" if tried else ""


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    first, *others = ("| " + " | ".join(map(str, cells)) + " |" for cells in [header, *rows])
    return "\n".join([first, "|---" * len(header) + "|", *others])
