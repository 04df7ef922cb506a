"""Measures the word error rate, timing and speed of `earwitness transcribe`.

Each PATH is a stereo call that earwitness opens, or a folder of them, and its log's words are the reference.
Only the audio is copied, so the model never sees them. Needs `pip install jiwer whisper-normalizer`.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jiwer
from whisper_normalizer.english import EnglishTextNormalizer  # type: ignore[import-untyped]

Report = dict[str, Any]
SPEAKERS = ("agent", "caller")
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
    left_out: int = 0
    matched: int = 0
    placed: int = 0

    def add(self, truth: list[Word], heard: list[Word]) -> None:
        wanted, got = (" ".join(w.text for w in side) for side in (truth, heard))
        result = jiwer.process_words(wanted, got)
        self.words += len(truth)
        self.errors += result.substitutions + result.deletions + result.insertions
        self.left_out += result.deletions
        for run in result.alignments[0]:
            if run.type == "equal":
                said = truth[run.ref_start_idx : run.ref_end_idx]
                for a, b in zip(said, heard[run.hyp_start_idx :], strict=False):
                    apart_ms = max(a.start_ms, b.start_ms) - min(a.end_ms, b.end_ms)
                    self.matched += 1
                    self.placed += apart_ms < 0

    def __str__(self) -> str:
        return (
            f"WER {self.errors / self.words:.1%} ({self.errors}/{self.words}, {self.left_out} left out), "
            f"{self.placed}/{self.matched} right words in the right line"
        )


def words(text: str, start_ms: float, end_ms: float) -> list[Word]:
    return [Word(word, start_ms, end_ms) for word in normalise(text).split()]


def reference(call: Report, speaker: str) -> list[Word]:
    offset_ms = call["recording"]["offsets"][0]["offset_ms"]
    turns = (turn for turn in call["turns"] if turn["speaker"] == speaker and turn["text"])
    return [w for t in turns for w in words(t["text"], t["start_ms"] + offset_ms, t["end_ms"] + offset_ms)]


def side_of(call: Report, speaker: str) -> str:
    is_on_the_left = (call["recording"]["agent_channel"] == "left") == (speaker == "agent")
    return "left" if is_on_the_left else "right"


def recognised(path: Path) -> list[Word]:
    lines = json.loads(path.read_text())["segments"]
    return [w for s in lines for w in words(s["text"], s["start"] * 1e3, s["end"] * 1e3)]


def measure(program: str, model: str, calls: list[Report]) -> str:
    scores = {speaker: Score() for speaker in SPEAKERS}
    with tempfile.TemporaryDirectory() as scratch:
        for number, call in enumerate(calls):
            audio = Path(call["sources"]["paths"][-1])
            shutil.copyfile(audio, Path(scratch, f"{number}{audio.suffix}"))
        command = [program, "transcribe", scratch, "--model", model, "--language", "en"]
        started = time.monotonic()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        took_s = time.monotonic() - started
        for number, call in enumerate(calls):
            for speaker, score in scores.items():
                heard = recognised(Path(scratch, f"{number}.{side_of(call, speaker)}.json"))
                score.add(reference(call, speaker), heard)
    audio_s = sum(call["recording"]["duration_ms"] for call in calls) / 1000
    lines = [f"{model}: {audio_s:.0f} s of calls in {took_s:.1f} s ({audio_s / took_s:.1f}x real time)"]
    return "\n  ".join(lines + [f"{speaker}: {score}" for speaker, score in scores.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument("--models", default="tiny,base,small")
    parser.add_argument("--program", default="target/release/earwitness")
    arguments = parser.parse_args()
    report = [arguments.program, "report", *arguments.paths, "--format", "json"]
    printed = subprocess.run(report, check=True, stdout=subprocess.PIPE).stdout
    calls = [json.loads(line) for line in printed.splitlines()]
    for model in arguments.models.split(","):
        print(measure(arguments.program, model, calls), flush=True)


if __name__ == "__main__":
    main()
