"""Says whether a finding on a public call is right: by the waveform for dead air, and otherwise by labels.csv."""

import csv
import subprocess
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

Json = dict[str, Any]
FRAME_MS = 20
FRAME_SAMPLES = 160
# A frame this near to its channel's loud speech is taken for speech, whatever it is.
SPEECH_DB = 15
# A silence holds if no more than this, or a tenth of it, is such sound. Its edges are left out.
MOST_SOUND_MS = 400
EDGE_MS = 200
# A label follows its finding when the start moves by less than this.
SAME_START_MS = 1500


def is_right(source: str, report: Json, finding: Json) -> bool | None:
    """None for a finding that has no label."""
    if finding["code"] == "DEAD_AIR":
        return is_silent(report, finding["start_ms"] + EDGE_MS, finding["end_ms"] - EDGE_MS)
    for label in labels():
        is_same_kind = (label["source"], label["code"]) == (source, finding["code"])
        is_same_place = abs(int(label["start_ms"]) - finding["start_ms"]) < SAME_START_MS
        if is_same_kind and is_same_place and report["session_id"].startswith(label["call"]):
            return label["right"] == "yes"
    return None


@cache
def labels() -> list[dict[str, str]]:
    with Path(__file__).with_suffix(".csv").open() as file:
        return list(csv.DictReader(file))


def is_silent(report: Json, start_ms: int, end_ms: int) -> bool:
    steps = [step for step in report["recording"]["offsets"] if step["from_ms"] <= start_ms]
    offset_ms = steps[-1]["offset_ms"] if steps else 0
    audio = next(path for path in report["sources"]["paths"] if path.endswith((".mp3", ".wav", ".ogg")))
    frames = loud_frames(audio)[(start_ms + offset_ms) // FRAME_MS : (end_ms + offset_ms) // FRAME_MS]
    return sum(frames) * FRAME_MS <= max(MOST_SOUND_MS, (end_ms - start_ms) // 10)


@lru_cache(maxsize=1)
def loud_frames(audio: str) -> list[bool]:
    """By level alone, and decoded by ffmpeg, so that it shares no fault with the product."""
    decode = ["ffmpeg", "-v", "error", "-i", audio, "-ar", "8000", "-ac", "2", "-f", "f32le", "-"]
    samples = np.frombuffer(subprocess.run(decode, check=True, capture_output=True).stdout, "<f4")
    whole = len(samples) // (2 * FRAME_SAMPLES) * 2 * FRAME_SAMPLES
    power = np.square(samples[:whole].reshape(-1, FRAME_SAMPLES, 2)).mean(axis=1)
    # A channel with no speech at all has no level of its own to go by.
    loud = np.maximum(np.percentile(power, 98, axis=0), np.percentile(power, 98) / 100)
    return [bool(frame.any()) for frame in power > loud / 10 ** (SPEECH_DB / 10)]
