"""Measures the word error rate, timing and speed of `earwitness transcribe`.

FOLDER holds a folder for each call, with a stereo call.wav (caller left) and an
events.jsonl whose `transcript` events are the reference. Only the audio is copied,
so the program never sees the reference. Needs `pip install jiwer whisper-normalizer`.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
import wave
from dataclasses import dataclass
from pathlib import Path

import jiwer
from whisper_normalizer.english import EnglishTextNormalizer  # type: ignore[import-untyped]

SIDES = {"caller": "left", "agent": "right"}
normalise = EnglishTextNormalizer()


@dataclass
class Word:
    text: str
    # The times of the line that holds it.
    start_ms: float
    end_ms: float


@dataclass
class Score:
    words: int = 0
    errors: int = 0
    matched: int = 0
    placed: int = 0

    def add(self, truth: list[Word], heard: list[Word]) -> None:
        wanted, got = (" ".join(w.text for w in side) for side in (truth, heard))
        result = jiwer.process_words(wanted, got)
        self.words += len(truth)
        self.errors += result.substitutions + result.deletions + result.insertions
        for run in result.alignments[0]:
            if run.type == "equal":
                said = truth[run.ref_start_idx : run.ref_end_idx]
                for a, b in zip(said, heard[run.hyp_start_idx :], strict=False):
                    apart_ms = max(a.start_ms, b.start_ms) - min(a.end_ms, b.end_ms)
                    self.matched += 1
                    self.placed += apart_ms < 0


def words(text: str, start_ms: float, end_ms: float) -> list[Word]:
    return [Word(word, start_ms, end_ms) for word in normalise(text).split()]


def reference(call: Path, speaker: str) -> list[Word]:
    events = map(json.loads, (call / "events.jsonl").read_text().splitlines())
    lines = (e for e in events if e["event"] == "transcript" and e["speaker"] == speaker)
    return [w for e in lines for w in words(e["text"], e["t_ms"], e["end_ms"])]


def recognised(path: Path) -> list[Word]:
    lines = json.loads(path.read_text())["segments"]
    return [w for s in lines for w in words(s["text"], s["start"] * 1e3, s["end"] * 1e3)]


def measure(program: str, model: str, calls: list[Path]) -> str:
    audio_s = 0.0
    score = Score()
    with tempfile.TemporaryDirectory() as scratch:
        for call in calls:
            shutil.copyfile(call / "call.wav", Path(scratch, f"{call.name}.wav"))
            with wave.open(str(call / "call.wav")) as audio:
                audio_s += audio.getnframes() / audio.getframerate()
        command = [program, "transcribe", scratch, "--model", model, "--language", "en"]
        started = time.monotonic()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        took_s = time.monotonic() - started
        for call in calls:
            for speaker, side in SIDES.items():
                heard = recognised(Path(scratch, f"{call.name}.{side}.json"))
                score.add(reference(call, speaker), heard)
    return (
        f"{model}: WER {score.errors / score.words:.1%} ({score.errors}/{score.words}), "
        f"{score.placed}/{score.matched} right words in the right line, "
        f"{audio_s:.0f} s of calls in {took_s:.1f} s ({audio_s / took_s:.1f}x real time)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--program", default="target/release/earwitness")
    arguments = parser.parse_args()
    calls = sorted(log.parent for log in arguments.folder.glob("*/events.jsonl"))
    if not calls:
        parser.error(f"{arguments.folder} holds no */events.jsonl")
    for model in arguments.models:
        print(measure(arguments.program, model, calls), flush=True)


if __name__ == "__main__":
    main()
