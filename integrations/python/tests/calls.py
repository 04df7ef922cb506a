"""Makes audio for the tests, and reads back a call's folder."""

import json
import wave
from array import array

RATE = 8_000
PACKET_MS = 20


def level(value, duration_ms, rate=RATE):
    """Audio of one constant sample, which shows in a recording exactly where it was placed."""
    return array("h", [value]).tobytes() * (duration_ms * rate // 1000)


def stream_caller(call, value, from_ms, to_ms):
    for arrived_ms in range(from_ms + PACKET_MS, to_ms + 1, PACKET_MS):
        call.caller_audio(level(value, PACKET_MS), RATE, at_ms=arrived_ms)


def finish(call, at_ms=None):
    call.close(at_ms=at_ms)
    assert call.wait(timeout_s=60)
    return call.folder


def events(folder, *names):
    lines = [json.loads(line) for line in (folder / "events.jsonl").read_text(encoding="utf-8").splitlines()]
    return [line for line in lines if not names or line["event"] in names]


def recorder_errors(folder):
    return [event["reason"] for event in events(folder, "error") if event.get("stage") == "recorder"]


def labels(folder):
    return {key: value for event in events(folder, "labels") for key, value in event["labels"].items()}


def steps_of(folder, text):
    """The events of the reply with this text, by name, or by stage for a timing."""
    [reply_id] = [event["reply_id"] for event in events(folder, "model_output") if event["text"] == text]
    steps = [event for event in events(folder) if event.get("reply_id") == reply_id]
    return {event["stage"] if event["event"] == "stage_timing" else event["event"]: event for event in steps}


def findings(report, code):
    return [finding for finding in report["summary"]["findings"] if finding["code"] == code]


def channels(folder):
    """The caller's samples, the agent's, and their rate."""
    with wave.open(str(folder / "call.wav")) as wav:
        assert (wav.getnchannels(), wav.getsampwidth()) == (2, 2)
        samples = array("h", wav.readframes(wav.getnframes()))
        assert len(samples) == 2 * wav.getnframes(), "the header promises more than the file holds"
        return samples[0::2], samples[1::2], wav.getframerate()


def runs(samples, rate=RATE):
    """(value, from_ms, to_ms) for each stretch of one value that is not silence."""
    edges = [at for at in range(len(samples)) if at == 0 or samples[at] != samples[at - 1]] + [len(samples)]
    spans = zip(edges, edges[1:], strict=False)
    return [(samples[start], start * 1000 // rate, end * 1000 // rate) for start, end in spans if samples[start]]
