"""Measures the word error rate of `earwitness transcribe` on the hotel calls, whose logs hold the words.

Only the audio is copied, so the model never sees them.
"""

import json
import shutil
from pathlib import Path

import jiwer
from whisper_normalizer.english import EnglishTextNormalizer  # type: ignore[import-untyped]

from measuring import Bench, Json, output, recording_of, table
from sources import sources

MODELS = ("tiny", "base", "small")
# The folders of the five shortest calls, which keep the run to a few minutes.
CALLS = ("01_", "02_", "03_", "04_", "10_")
SIDES = {"agent": "right", "caller": "left"}
normalise = EnglishTextNormalizer()


def logged(call: Json, speaker: str) -> str:
    return str(normalise(" ".join(turn["text"] or "" for turn in call["turns"] if turn["speaker"] == speaker)))


def recognised(transcript: Path) -> str:
    return str(normalise(" ".join(segment["text"] for segment in json.loads(transcript.read_bytes())["segments"])))


def by_model(bench: Bench) -> str:
    (hotel,) = sources("hotel")
    calls = [call for call in bench.calls(hotel) if recording_of(call).parent.name.startswith(CALLS)]
    folder = bench.scratch / "whisper"
    lines = []
    for model in MODELS:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for number, call in enumerate(calls):
            shutil.copyfile(recording_of(call), folder / f"{number}.mp3")
        output(bench.program, "transcribe", folder, "--model", model, "--language", "en")
        cells = [f"`{model}`"]
        for speaker, side in SIDES.items():
            heard = [recognised(folder / f"{number}.{side}.json") for number in range(len(calls))]
            cells.append(f"{jiwer.wer([logged(call, speaker) for call in calls], heard):.1%}")
        lines.append(cells)
    return table(["Model", "Errors in the agent's words", "In the callers' words"], lines)
