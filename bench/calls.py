"""Builds the benchmark's calls by repeating a demo call and its log."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

DEMO = Path(__file__).resolve().parent.parent / "assets" / "demo" / "broken-contract"
FIRST_START_S = 1_780_000_000
ID3V1_BYTES = 128
ENCODERS = {
    "wav": ["-c:a", "pcm_s16le"],
    "flac": ["-c:a", "flac"],
    "mp3": ["-ar", "22050", "-c:a", "libmp3lame", "-b:a", "64k"],
    "oga": ["-ar", "48000", "-c:a", "libvorbis"],
    "opus": ["-c:a", "libopus", "-b:a", "32k"],
    "m4a": ["-c:a", "aac"],
}
WIDEBAND_MP3 = ["-ar", "48000", "-c:a", "libmp3lame", "-b:a", "192k"]

Event = dict[str, Any]


def demo_ms() -> int:
    probe = ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", str(DEMO / "call.flac")]
    return round(float(subprocess.run(probe, check=True, capture_output=True).stdout) * 1000)


def events(minutes: int, extra_per_event: int = 0) -> list[Event]:
    """The demo's log over and over. Extra events are further routing states, each entered where another event is."""
    start, *body, _ = (json.loads(line) for line in (DEMO / "events.jsonl").read_text().splitlines())
    start.pop("session_id")
    start["recording"].pop("path", None)
    log: list[Event] = [start]
    end_ms = minutes * 60_000
    for shift_ms in range(0, end_ms, demo_ms()):
        for event in body:
            moved = {key: value + shift_ms if key in ("t_ms", "end_ms") else value for key, value in event.items()}
            if "id" in moved:
                moved["id"] = f"{moved['id']}-{shift_ms}"
            if "arguments" in moved:
                moved["arguments"] = {**moved["arguments"], "round": shift_ms}
            log += [{"t_ms": moved["t_ms"], "event": "state_enter", "state_id": "route"}] * (
                extra_per_event * len(body) // 8 if moved["event"] == "state_enter" else 0
            )
            log.append(moved)
    return [event for event in log if event["t_ms"] < end_ms] + [{"t_ms": end_ms, "event": "call_end", "by": "caller"}]


def call(folder: Path, minutes: int, extension: str = "wav", extra_per_event: int = 0) -> Path:
    """Returns the audio file; its log is beside it."""
    audio = folder / f"call.{extension}"
    if not audio.exists():
        folder.mkdir(parents=True, exist_ok=True)
        source = ["-stream_loop", "-1", "-i", str(DEMO / "call.flac"), "-t", str(minutes * 60)]
        subprocess.run(["ffmpeg", "-v", "error", *source, *ENCODERS[extension], str(audio)], check=True)
    (folder / "events.jsonl").write_text(
        "".join(json.dumps(event) + "\n" for event in events(minutes, extra_per_event))
    )
    return audio


def mixed(folder: Path, stereo: Path) -> Path:
    """The same call on one channel."""
    audio = folder / stereo.name
    if not audio.exists():
        shutil.copytree(stereo.parent, folder, dirs_exist_ok=True)
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", str(stereo), "-ac", "1", str(audio)], check=True)
    return audio


def noisy(folder: Path, clean: Path) -> Path:
    """The same call with swelling street noise on both channels, and a television in the caller's room."""
    audio = folder / clean.name
    if not audio.exists():
        folder.mkdir(parents=True, exist_ok=True)
        mix = (
            "[0]asplit[call][copy];"
            "[copy]pan=stereo|c0=c1,atempo=0.83,volume=-20dB[television];"
            "anoisesrc=r=8000:c=pink:a=0.06:seed=1,tremolo=f=0.4:d=0.6,pan=stereo|c0=c0|c1=c0[street];"
            "[call][television][street]amix=inputs=3:duration=first:normalize=0"
        )
        subprocess.run(["ffmpeg", "-v", "error", "-i", str(clean), "-filter_complex", mix, str(audio)], check=True)
    shutil.copy(clean.with_name("events.jsonl"), folder)
    return audio


def wideband_mp3(folder: Path, original: Path) -> Path:
    """The same call as a browser's recorder saves it."""
    audio = folder / "call.mp3"
    if not audio.exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["ffmpeg", "-v", "error", "-i", str(original), *WIDEBAND_MP3, str(audio)], check=True)
    shutil.copy(original.with_name("events.jsonl"), folder)
    return audio


def end_to_end(folder: Path, recordings: list[Path], minutes: int) -> Path:
    """Real recordings of one format, one after another and over again. They have no log."""
    audio = folder / "call.wav"
    if not audio.exists():
        folder.mkdir(parents=True, exist_ok=True)
        effects = ["rate", "8000", "repeat", "-", "trim", "0", str(minutes * 60)]
        subprocess.run(["sox", *map(str, recordings), str(audio), *effects], check=True)
    return audio


def copies(folder: Path, originals: list[list[Path]], count: int) -> Path:
    """Hard links to the calls' files in turn, so that they cost no disk and are all in the page cache."""
    for number in range(count):
        copy = folder / f"call-{number:04}"
        if not copy.exists():
            copy.mkdir(parents=True)
            for file in originals[number % len(originals)]:
                os.link(file, copy / file.name)
    return folder


def distinct(folder: Path, originals: list[list[Path]], count: int) -> Path:
    """Copies of the calls' files in turn. Each MP3 ends in a tag of its own, so no two share a cache entry."""
    for number in range(count):
        copy = folder / f"call-{number:04}"
        if not copy.exists():
            copy.mkdir(parents=True)
            for file in originals[number % len(originals)]:
                tag = f"TAG{number}".encode().ljust(ID3V1_BYTES, b"\0") if file.suffix == ".mp3" else b""
                (copy / file.name).write_bytes(file.read_bytes() + tag)
    return folder


def mp3_calls(binary: str, folder: Path) -> list[list[Path]]:
    """The files of each MP3 call in the folder."""
    printed = subprocess.run([binary, "report", str(folder), "--format", "json"], check=True, capture_output=True)
    reports = map(json.loads, printed.stdout.splitlines())
    found = [[Path(path) for path in report["sources"]["paths"]] for report in reports]
    return [files for files in found if any(file.suffix == ".mp3" for file in files)]


def overlong_log(folder: Path) -> Path:
    """One line more than a log may have."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "events.jsonl").write_text('{"t_ms": 0, "event": "state_enter", "state_id": "a"}\n' * 2_000_001)
    return folder


def saved_reports(folder: Path, binary: str, original: Path, count: int) -> Path:
    """The original's report as `report --out` saves it, under many ids, builds and start times."""
    if folder.exists():
        return folder
    printed = subprocess.run([binary, "report", str(original), "--format", "json"], check=True, capture_output=True)
    report = json.loads(printed.stdout)
    for number in range(count):
        name = f"call-{number:05}"
        started_at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(FIRST_START_S + 60 * number))
        own = {"session_id": name, "started_at": started_at, "labels": {"build": str(number % 7)}}
        (folder / name).mkdir(parents=True)
        (folder / name / "state_audio_timeline.json").write_text(json.dumps(report | own, indent=2))
    return folder
