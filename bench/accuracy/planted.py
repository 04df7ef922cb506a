"""Changes real recordings in one way at a time, and counts the faults named and the harmless changes ignored."""

import shutil
import wave
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from measuring import (
    SAMPLES_PER_MS,
    Bench,
    Json,
    Samples,
    alarms,
    count,
    decoded,
    is_near,
    median_wait_ms,
    recording_of,
    share,
    table,
    waits_agree,
)
from sources import sources

# The hotel's calls are judged with their logs. This unseen owner's are judged by their sound alone.
UNSEEN_OWNER = "christhomas2131"
SECOND = 1000 * SAMPLES_PER_MS
# Wider than the difference between the clocks of these logs and their recordings.
SLACK_MS = 2000
SAME_WAIT_MS = 250
# A silence this close to the threshold of 4 s may come and go with any change.
BORDERLINE_SILENCE_MS = 4500


@dataclass
class Change:
    name: str
    agent: Samples
    caller: Samples
    # The finding that should be raised, and where. A harmless change has none.
    code: str | None = None
    place: slice | None = None


def turns(call: Json, speaker: str) -> list[slice]:
    """In samples. With no log, the call's clock is the recording's."""
    own = (turn for turn in call["turns"] if turn["speaker"] == speaker)
    return [slice(turn["start_ms"] * SAMPLES_PER_MS, turn["end_ms"] * SAMPLES_PER_MS) for turn in own]


def longest(spans: list[slice]) -> slice:
    """The first and the last are left out, as they may be a recorded notice or another line."""
    return max(spans[1:-1] or spans, key=lambda span: span.stop - span.start)


def replaced(track: Samples, start: int, sound: Samples) -> Samples:
    result = track.copy()
    result[start : start + len(sound)] = sound[: len(track) - start]
    return result


def scaled(sound: Samples, db: float) -> Samples:
    return sound * np.float32(10 ** (db / 20))


def faults(agent: Samples, caller: Samples, alone: Json, has_log: bool) -> Iterator[Change]:
    replies = turns(alone, "agent")
    reply, question = longest(replies), longest(turns(alone, "caller"))
    voice, whole = agent[reply], slice(0, len(agent))

    def in_reply(name: str, code: str, sound: Samples) -> Change:
        return Change(name, replaced(agent, reply.start, sound), caller, code, reply)

    packet_of_sample = np.arange(len(voice)) // (SECOND // 10)
    is_lost = np.random.default_rng(0).random(packet_of_sample[-1] + 1) < 0.2
    with_gaps = np.where(is_lost[packet_of_sample], 0, voice)
    yield in_reply("A fifth of a reply lost in 100 ms gaps", "CHOPPY_AUDIO", with_gaps)
    swapped = (pcm(voice).byteswap() / 32768).astype(np.float32)
    yield in_reply("A reply's bytes swapped", "GARBLED_AUDIO", swapped)
    yield in_reply("A reply 30 dB too loud", "DISTORTED_AUDIO", scaled(voice, 30))
    yield in_reply("A reply 25 dB too quiet", "FAINT_AUDIO", scaled(voice, -25))
    fast = np.zeros_like(agent)
    for span in replies:
        fast = replaced(fast, span.start, agent[span][::2])
    yield Change("Every reply at twice the speed", fast, caller, "WRONG_SPEED", whole)
    echo = replaced(np.zeros_like(caller), SECOND // 4, scaled(agent, -10))
    yield Change("The agent's echo, 10 dB down", agent, caller + echo, "AGENT_ECHO", whole)
    # An overlap of 3 s needs turns that outlast it.
    if len(voice) > 5 * SECOND and len(caller[question]) > 4 * SECOND:
        cutting_in = replaced(caller, reply.start + 2 * SECOND, caller[question][: 3 * SECOND])
        yield Change("The caller cuts in for 3 s", agent, cutting_in, "AGENT_DID_NOT_YIELD", reply)
        too_early = replaced(agent, question.stop - 3 * SECOND, voice[: 3 * SECOND])
        yield Change("The agent cuts in for 3 s", too_early, caller, "AGENT_TALKED_OVER_CALLER", question)
    # Only a log shows that there should have been more sound.
    if has_log:
        silence = np.zeros_like(voice)
        yield in_reply("A reply silenced", "AUDIO_SENT_BUT_SILENT", silence)
        yield in_reply("Two thirds of a reply lost", "REPLY_CUT_OFF", replaced(silence, 0, voice[: len(voice) // 3]))


def harmless(agent: Samples, caller: Samples, noises: dict[str, Samples]) -> Iterator[Change]:
    yield Change("Both parties 12 dB quieter", scaled(agent, -12), scaled(caller, -12))
    for name, noise in noises.items():
        as_loud = np.resize(noise, len(caller)) * np.float32(loudness(caller) / loudness(noise))
        yield Change(f"{name} 18 dB under the caller", agent, caller + scaled(as_loud, -18))


def loudness(sound: Samples) -> float:
    """Near its peaks, since most of a call's channel is silence."""
    return float(np.percentile(np.abs(sound), 99))


def pcm(sound: Samples) -> NDArray[np.int16]:
    return (np.clip(sound, -1, 1) * 32767).astype(np.int16)


def judged(bench: Bench, change: Change, log: Path | None) -> Json:
    recording = bench.scratch / "planted" / "call.wav"
    recording.parent.mkdir(exist_ok=True)
    with wave.open(str(recording), "wb") as file:
        file.setparams((2, 2, SECOND, 0, "NONE", ""))
        file.writeframes(pcm(np.column_stack([change.caller, change.agent])).tobytes())
    paths: list[str | Path] = [log, "--recording", recording] if log else [recording]
    (call,) = bench.reports(*paths, "--agent-channel", "right", "--no-cache")
    shutil.rmtree(recording.parent)
    return call


def new_alarms(call: Json, before: Json) -> list[Json]:
    def is_old(finding: Json) -> bool:
        same_code = (old for old in alarms(before) if old["code"] == finding["code"])
        return any(is_near(old, finding["start_ms"], finding["end_ms"], SLACK_MS) for old in same_code)

    def is_borderline(finding: Json) -> bool:
        return bool(finding["code"] == "DEAD_AIR" and finding["end_ms"] - finding["start_ms"] < BORDERLINE_SILENCE_MS)

    return [finding for finding in alarms(call) if not is_old(finding) and not is_borderline(finding)]


def is_judged_rightly(change: Change, before: Json, after: Json) -> bool:
    if change.place is None:
        has_same_alarms = not new_alarms(after, before) and not new_alarms(before, after)
        return has_same_alarms and waits_agree(median_wait_ms(before), median_wait_ms(after), SAME_WAIT_MS)
    start_ms, end_ms = change.place.start // SAMPLES_PER_MS, change.place.stop // SAMPLES_PER_MS
    return any(
        new["code"] == change.code and is_near(new, start_ms, end_ms, SLACK_MS) for new in new_alarms(after, before)
    )


def trials(bench: Bench, call: Json, log: Path | None, noises: dict[str, Samples]) -> Iterator[tuple[Change, bool]]:
    left, right = decoded(recording_of(call))
    agent, caller = (left, right) if call["recording"]["agent_channel"] == "left" else (right, left)
    untouched = Change("", agent, caller)
    alone = judged(bench, untouched, None)
    before = judged(bench, untouched, log) if log else alone
    for changes in (faults(agent, caller, alone, has_log=log is not None), harmless(agent, caller, noises)):
        for change in changes:
            yield change, is_judged_rightly(change, before, judged(bench, change, log))


def by_change(bench: Bench) -> str:
    (hotel,), (eva,) = sources("hotel"), sources("noises")
    (clinic,) = (source for source in sources("unseen") if source.owner == UNSEEN_OWNER)
    sounds = bench.folder(eva) / "assets" / "noise"
    noises = {
        "Hiss": np.random.default_rng(0).standard_normal(SECOND, np.float32),
        "A crying baby": decoded(sounds / "baby_crying.wav")[0],
        "Music": decoded(sounds / "background_music.wav")[0],
    }
    results: defaultdict[tuple[str, str | None], tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))
    for column, source in enumerate((hotel, clinic)):
        for call in bench.calls(source):
            log = Path(call["sources"]["paths"][0]) if source is hotel else None
            for change, is_right in trials(bench, call, log, noises):
                results[change.name, change.code][column].append(is_right)
    lines: list[list[str]] = []
    for total, is_fault in (("All faults", True), ("All harmless changes", False)):
        part = {key: columns for key, columns in results.items() if bool(key[1]) == is_fault}
        lines += [
            [name, f"`{code}`" if code else "No change", *map(count, cells)] for (name, code), cells in part.items()
        ]
        totals = (share(result for columns in part.values() for result in columns[column]) for column in (0, 1))
        lines.append([f"**{total}**", "", *totals])
    return table(["Change", "Right result", "Hotel", "Clinic"], lines)
