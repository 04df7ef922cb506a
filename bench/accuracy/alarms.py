"""Counts the alarms on untouched calls that are right: dead air by a level meter, and the others by alarms.csv."""

import json
import statistics
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import numpy as np

from measuring import (
    SAMPLES_PER_MS,
    Bench,
    Json,
    alarms,
    count,
    decoded,
    median_wait_ms,
    recording_of,
    share,
    table,
    waits_agree,
)
from sources import rows, sources

FRAME_MS = 20
# A frame this near to its channel's loud speech is taken for speech, whatever it is.
SPEECH_DB = 15
# A silence holds if no more than this, or a tenth of it, is such sound. Its edges are left out.
MOST_SOUND_MS = 400
EDGE_MS = 200
# A label follows its finding when the start moves by less than this.
SAME_START_MS = 1500
# LiveKit stops its clock when it sends audio, which is a little before the recording has it.
SAME_WAIT_MS = 400


def by_code(bench: Bench) -> str:
    results: defaultdict[str, list[bool]] = defaultdict(list)
    for source in sources("unseen"):
        for call in bench.calls(source):
            for finding in alarms(call):
                is_dead_air = finding["code"] == "DEAD_AIR"
                is_right = is_silent(call, finding) if is_dead_air else is_labelled_right(source.owner, call, finding)
                results[finding["code"]].append(is_right)
    codes = sorted(results, key=lambda code: (-len(results[code]), code))
    lines = [[f"`{code}`", count(results[code])] for code in codes]
    labelled = share(is_right for code in codes if code != "DEAD_AIR" for is_right in results[code])
    return table(["Finding", "Right"], [*lines, ["All but `DEAD_AIR`", labelled]])


def is_labelled_right(owner: str, call: Json, finding: Json) -> bool:
    """An alarm with no label counts as wrong, and is printed as a row to be completed."""
    key = (owner, call["session_id"], finding["code"])
    for label in rows("alarms.csv"):
        is_same_place = abs(int(label["start_ms"]) - finding["start_ms"]) < SAME_START_MS
        if is_same_place and (label["owner"], label["call"], label["code"]) == key:
            return label["right"] == "yes"
    print(f"Not in alarms.csv: {','.join(key)},{finding['start_ms']},")
    return False


def is_silent(call: Json, finding: Json) -> bool:
    start_ms, end_ms = finding["start_ms"] + EDGE_MS, finding["end_ms"] - EDGE_MS
    steps = [step for step in call["recording"]["offsets"] if step["from_ms"] <= start_ms]
    offset_ms = steps[-1]["offset_ms"] if steps else 0
    frames = loud_frames(recording_of(call))[(start_ms + offset_ms) // FRAME_MS : (end_ms + offset_ms) // FRAME_MS]
    return bool(frames and sum(frames) * FRAME_MS <= max(MOST_SOUND_MS, (end_ms - start_ms) // 10))


@lru_cache(maxsize=1)
def loud_frames(recording: Path) -> list[bool]:
    channels, size = decoded(recording), FRAME_MS * SAMPLES_PER_MS
    power = np.square(channels[:, : channels.shape[1] // size * size]).reshape(2, -1, size).mean(axis=2).T
    # A channel with no speech at all has no level of its own to go by.
    loud = np.maximum(np.percentile(power, 98, axis=0), np.percentile(power, 98) / 100)
    return [bool(frame.any()) for frame in power > loud / 10 ** (SPEECH_DB / 10)]


def beside_livekit(bench: Bench) -> str:
    (hotel,) = sources("hotel")
    results = []
    for call in bench.calls(hotel):
        items = json.loads(Path(call["sources"]["paths"][0]).read_text(encoding="utf-8"))["items"]
        waits_s = [wait_s for item in items if (wait_s := item.get("metrics", {}).get("e2e_latency"))]
        results.append(waits_agree(median_wait_ms(call), 1000 * statistics.median(waits_s), SAME_WAIT_MS))
    return f"The median wait for a reply is within {SAME_WAIT_MS} ms of LiveKit's own in {count(results)} hotel calls."
