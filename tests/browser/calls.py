"""The demo calls, and changed copies of them."""

import array
import hashlib
import json
import os
import shutil
import subprocess
import wave
from pathlib import Path

DEMO = Path(__file__).resolve().parents[2] / "assets" / "demo"


def copied(name, folder, change=lambda event: event):
    """`change` returns each event of the log as it is to be, or None to leave it out."""
    call = shutil.copytree(DEMO / name, folder)
    events = (change(json.loads(line)) for line in (call / "events.jsonl").read_text().splitlines())
    (call / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events if event))
    return call


def false_claim_marked(folder, verdict, listened=True):
    call, window = copied("false-claim", folder), [16_300, 19_200]
    place = {"state_id": "cancel_order", "visit": 1, "start_ms": window[0], "end_ms": window[1], "recording_ms": window}
    mark = {
        "v": 1,
        "id": "1",
        "session_id": "false-claim",
        "reviewer": "qa",
        "at": "2026-03-13T09:00:00Z",
        "target": {"kind": "finding", "code": "CLAIM_WITHOUT_ACTION", "channel": "agent", **place},
        "verdict": verdict,
        "audio": [{"file": "call.flac", "sha256": hashlib.sha256((call / "call.flac").read_bytes()).hexdigest()}],
        "listened": [{"channel": "right", "from_ms": window[0], "to_ms": window[1], "via": "device"}] * listened,
    }
    (call / "false-claim.qa.marks.jsonl").write_text(json.dumps(mark) + "\n")
    return call


def mixed_to_mono(name, folder):
    call, stereo = copied(name, folder), folder.with_suffix(".wav")
    clip = [os.environ["EARWITNESS_BINARY"], "clip", call, "--from", "0:00", "--to", "1:00", "--out", stereo]
    subprocess.run(clip, check=True, capture_output=True, env={"XDG_CACHE_HOME": str(folder.parent)})
    (call / "call.flac").unlink()
    with wave.open(str(stereo)) as both, wave.open(str(call / "call.wav"), "wb") as mono:
        samples = array.array("h", both.readframes(both.getnframes()))
        mono.setparams(both.getparams()._replace(nchannels=1))
        mono.writeframes(array.array("h", (sum(pair) // 2 for pair in zip(samples[::2], samples[1::2], strict=True))))
    return call


def two_weeks(folder):
    """A false claim and a healthy call in the week of 2 March, and two slow calls in the next."""
    for name, day in [("false-claim", 2), ("healthy", 4), ("slow-lookup", 9), ("slow-and-deaf", 11)]:
        start = {"started_at": f"2026-03-{day:02}T12:00:00Z"}
        copied(name, folder / name, lambda it, start=start: it | start if it["event"] == "call_start" else it)
    return folder
