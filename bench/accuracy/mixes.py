"""Mixes two-channel calls down to one, and compares what earwitness makes of the mix and of the two channels."""

import shutil
from dataclasses import dataclass

from measuring import Bench, Json, count, median_wait_ms, output, recording_of, table, waits_agree
from sources import CLINIC, sources

# The parties often talk at once in the last owner's calls, which is the hard case.
CLINIC_OWNERS = ("christhomas2131", "SnehaSL11")
STEP_MS = 20
SAME_WAIT_MS = 300


@dataclass
class Versions:
    """One recording, judged three ways on its own clock."""

    two_channels: Json
    mix_alone: Json
    mix_with_words: Json


def versions(bench: Bench, call: Json) -> Versions:
    folder = bench.scratch / "mix"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    stereo = shutil.copy(recording_of(call), folder)
    (two_channels,) = bench.reports(stereo, "--agent-channel", call["recording"]["agent_channel"])
    mix = folder / "mono" / "call.mp3"
    mix.parent.mkdir()
    output("ffmpeg", "-v", "error", "-i", stereo, "-ac", "1", "-ar", "8000", "-b:a", "24k", mix)
    (alone,) = bench.reports(mix.parent)
    lines = [f"{turn['speaker']}: {turn['text']}" for turn in call["turns"] if turn["text"]]
    mix.with_suffix(".txt").write_text("\n".join(lines), encoding="utf-8")
    (with_words,) = bench.reports(mix.parent)
    return Versions(two_channels, alone, with_words)


def solo_moments(call: Json) -> set[tuple[str, int]]:
    """Each step of time in which just one party speaks, with that party."""
    speech = call["speech"] or {}
    agent, caller = (
        {step for start, end in speech.get(party, []) for step in range(start // STEP_MS, end // STEP_MS)}
        for party in ("agent", "caller")
    )
    return {("agent", step) for step in agent - caller} | {("caller", step) for step in caller - agent}


def right_party(pairs: list[tuple[Json, Json]]) -> str:
    moments = [(solo_moments(truth), solo_moments(mix)) for truth, mix in pairs]
    return f"{sum(len(truth & mix) for truth, mix in moments) / sum(len(truth) for truth, _ in moments):.0%}"


def by_source(bench: Bench) -> str:
    lines = []
    for source in [*sources("hotel"), *(source for source in sources(*CLINIC) if source.owner in CLINIC_OWNERS)]:
        calls = [versions(bench, call) for call in bench.calls(source)]
        waits = [(median_wait_ms(call.two_channels), median_wait_ms(call.mix_with_words)) for call in calls]
        lines.append(
            [
                "Hotel" if source.group == "hotel" else f"Clinic, {source.owner}",
                right_party([(call.two_channels, call.mix_with_words) for call in calls]),
                right_party([(call.two_channels, call.mix_alone) for call in calls]),
                count(waits_agree(*pair, SAME_WAIT_MS) for pair in waits),
            ]
        )
    return table(["Calls", "Right party, with words", "With no words", f"Median wait within {SAME_WAIT_MS} ms"], lines)
