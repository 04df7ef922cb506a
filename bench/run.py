#!/usr/bin/env python3
"""Times earwitness beside sox, ffmpeg and hotato on the same files, and prints a Markdown table.

    run.py target/release/earwitness SCRATCH_DIR [REAL_CALLS_DIR...] [--mp3-call DIR] [--quick]

Needs sox, ffmpeg and jq; hotato is timed if it is on PATH. The scratch folder takes 5 GB and is reused.
The stereo WAV files in the real folders are joined into one more call, and their MP3 calls fill one more large folder.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import calls
from terminal import Session

RUNS = 7
# A frame is written in one piece, so its first escape sequence marks its arrival.
FRAME = "\x1b["


def measure(
    command: list[str], runs: int = RUNS, cwd: Path | None = None, warm_ups: int = 1, worst_exit: int = 1
) -> tuple[float, float]:
    """The median wall time in ms, and the highest peak memory in MiB."""
    times_ms, peak_kib = [], 0
    for _ in range(warm_ups + runs):
        started = time.perf_counter()
        # A child of this interpreter would inherit its peak, so GNU time does the forking.
        done = subprocess.run(
            ["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False, cwd=cwd
        )
        times_ms.append((time.perf_counter() - started) * 1000)
        if done.returncode > worst_exit:
            sys.exit(f"{command}: {done.stderr.decode()}")
        peak_kib = max(peak_kib, int(done.stderr.split()[-1]))
    return statistics.median(times_ms[warm_ups:]), peak_kib / 1024


def processor_ms(command: list[str]) -> float:
    """The time that one run took on all cores, its own and the kernel's."""

    def used_s() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before_s = used_s()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return (used_s() - before_s) * 1000


def row(work: str, ours: str, peer: str = "") -> None:
    print(f"| {work} | {ours} | {peer} |", flush=True)


def report_cost(binary: str, audio: Path) -> tuple[float, float]:
    return measure([binary, "report", str(audio.parent), "--format", "json"])


def beside_sox(work: str, binary: str, audio: Path) -> float:
    """Prints a row, and returns our time in ms."""
    (ours_ms, mib), (sox_ms, _) = report_cost(binary, audio), measure(["sox", str(audio), "-n", "stats"])
    row(work, f"{ours_ms:.0f} ms, {mib:.0f} MiB", f"sox {sox_ms:.0f} ms: {ours_ms / sox_ms:.2f}x")
    return ours_ms


def headless(binary: str, scratch: Path, real_calls: list[Path]) -> None:
    report = partial(report_cost, binary)
    audio = calls.call(scratch / "30", 30)
    ours_ms = beside_sox("30-minute WAV with its log", binary, audio)
    beside_sox("The same, noisy throughout", binary, calls.noisy(scratch / "noisy", audio))
    if real_calls:
        beside_sox("30 minutes of real calls", binary, calls.end_to_end(scratch / "real", real_calls, 30))
    if shutil.which("hotato"):
        hotato_ms, hotato_mib = measure(["hotato", "autopsy", str(audio)], runs=1, cwd=scratch)
        row("The first row's call", "", f"hotato {hotato_ms:.0f} ms, {hotato_mib:.0f} MiB")
    for work, longer in [
        ("300 minutes", calls.call(scratch / "300", 300)),
        ("Ten times the events", calls.call(scratch / "events", 30, extra_per_event=9)),
    ]:
        ms, mib = report(longer)
        row(work, f"{ms:.0f} ms, {mib:.0f} MiB", f"{ms / ours_ms:.1f}x the first row")
    for name, extension in [("MP3", "mp3"), ("Vorbis", "oga"), ("Opus", "opus")]:
        audio = calls.call(scratch / f"3-{extension}", 3, extension)
        (ms, _), (ffmpeg_ms, _) = report(audio), measure(["ffmpeg", "-nostdin", "-i", str(audio), "-f", "null", "-"])
        row(f"3-minute {name}", f"{ms:.0f} ms", f"ffmpeg {ffmpeg_ms:.0f} ms: {ms / ffmpeg_ms:.2f}x")
    stereo = calls.call(scratch / "3", 3)
    mono = calls.mixed(scratch / "3-mono", stereo)
    # On one core, the wall time is the processor's.
    (mono_ms, mono_mib), (stereo_ms, stereo_mib) = (
        measure(["taskset", "--cpu-list", "0", binary, "report", str(audio.parent)]) for audio in (mono, stereo)
    )
    row(
        "3-minute mono WAV", f"{mono_ms:.0f} ms, {mono_mib:.0f} MiB", f"stereo {stereo_ms:.0f} ms, {stereo_mib:.0f} MiB"
    )
    refusal = ["prlimit", f"--as={512 << 20}", binary, "report", str(calls.overlong_log(scratch / "overlong"))]
    row("Refusing a log of 2,000,001 lines, capped at 512 MiB", f"{measure(refusal, worst_exit=2)[0]:.0f} ms")


def many_calls(binary: str, scratch: Path) -> None:
    short = calls.call(scratch / "3", 3).parent
    for count in (100, 1000):
        many = calls.copies(scratch / f"many-{count}", [list(short.iterdir())], count)
        ms, mib = measure([binary, "gate", str(many)], runs=3)
        row(f"`gate` on {count:,} three-minute WAV calls", f"{ms / 1000:.1f} s, {mib:.0f} MiB")
    saved = calls.saved_reports(scratch / "reports-10000", binary, short, 10_000)
    ms, mib = measure([binary, "problems", str(saved)], runs=3)
    jq_ms, _ = measure(["find", str(saved), "-name", "*.json", "-exec", "jq", "empty", "{}", "+"], runs=1)
    row("`problems` on 10,000 saved reports", f"{ms / 1000:.1f} s, {mib:.0f} MiB", f"jq {jq_ms / 1000:.1f} s")


def beside_decoding(work: str, binary: str, audio: Path) -> None:
    """The two take turns, so that a change in the machine's load falls on both."""
    ours = [binary, "report", str(audio.parent), "--format", "json"]
    ffmpeg = ["ffmpeg", "-nostdin", "-i", str(audio), "-f", "null", "-"]
    turns = [(processor_ms(ours), processor_ms(ffmpeg)) for _ in range(RUNS)]
    ours_ms, ffmpeg_ms = (statistics.median(times_ms) for times_ms in zip(*turns, strict=True))
    row(f"{work}, in processor time", f"{ours_ms:.0f} ms", f"ffmpeg {ffmpeg_ms:.0f} ms: {ours_ms / ffmpeg_ms:.2f}x")


def decoding(binary: str, scratch: Path, mp3_call: Path | None) -> None:
    noisy = calls.noisy(scratch / "4-noisy", calls.call(scratch / "4", 4))
    beside_decoding("Noisy 4-minute MP3 at 48 kHz", binary, calls.wideband_mp3(scratch / "4-wideband", noisy))
    if mp3_call:
        beside_decoding(f"The real call {mp3_call.name}", binary, next(mp3_call.glob("*.mp3")))


def three_looks(work: str, binary: str, folder: Path) -> None:
    """With an empty cache, with the cache that the first look left, and with another threshold for dead air."""
    cache, settings = folder.with_name("cache"), folder.with_name("dead-air.toml")
    shutil.rmtree(cache, ignore_errors=True)
    settings.write_text("[thresholds]\ndead_air_ms = 3000\n")
    gate = ["env", "--unset=EARWITNESS_NO_CACHE", f"XDG_CACHE_HOME={cache}", binary, "gate", str(folder)]

    def look(name: str, command: list[str], runs: int, peer: str = "") -> None:
        entries_before = len(list(cache.rglob("*.levels")))
        ms, mib = measure(command, runs, warm_ups=0)
        decoded = len(list(cache.rglob("*.levels"))) - entries_before
        row(f"{work}, {name}", f"{ms / 1000:.1f} s, {mib:.0f} MiB, {decoded:,} recordings measured", peer)

    look("first look", gate, 1)
    # The cache knows a recording by its bytes, so no look can be faster than reading them.
    cksum_ms, _ = measure(["find", str(folder), "-type", "f", "-exec", "cksum", "{}", "+"], runs=3)
    look("second look", gate, 3, f"cksum {cksum_ms / 1000:.1f} s")
    look("with a threshold changed", [*gate, "--config", str(settings)], 1)


def cached(binary: str, scratch: Path) -> None:
    made = list(calls.call(scratch / "3-mp3", 3, "mp3").parent.iterdir())
    three_looks("`gate` on 1,000 three-minute MP3 calls", binary, calls.distinct(scratch / "mp3-1000", [made], 1000))


def cached_real(binary: str, scratch: Path, real_folders: list[Path]) -> None:
    """Copies of one recording share an entry, which shortens only the first look."""
    folder = scratch / "real-1000"
    if not folder.exists() and (real := [call for each in real_folders for call in calls.mp3_calls(binary, each)]):
        calls.copies(folder, real, 1000)
    if folder.exists():
        three_looks("`gate` on 1,000 copies of real MP3 calls", binary, folder)


def interactive(binary: str, scratch: Path) -> None:
    def timed(work: str, path: Path, journey: Callable[[Session], float], runs: int = RUNS) -> None:
        times_ms = []
        for _ in range(runs):
            with closing(Session([binary, str(path)], scratch)) as session:
                times_ms.append(journey(session))
        row(work, f"{statistics.median(times_ms):.0f} ms")

    def key_to_frame(ready: str) -> Callable[[Session], float]:
        def journey(session: Session) -> float:
            session.ms_until_text(ready)
            times_ms = []
            for _ in range(5):
                session.press("j")
                times_ms.append(session.ms_until_text(FRAME))
            return statistics.median(times_ms)

        return journey

    def key_to_sound(session: Session) -> float:
        session.ms_until_text("Window")
        session.press("Gk")
        session.press("b")
        return session.ms_until_sound()

    timed("First frame", scratch / "30", lambda session: session.ms_until_text("earwitness"))
    timed("The 30-minute call on screen", scratch / "30", lambda session: session.ms_until_text("Window"))
    many = calls.copies(scratch / "many-2000", [list((scratch / "3").iterdir())], 2000)
    timed("2,000 calls listed", many, lambda session: session.ms_until_text("call-00"))
    timed("Key to frame while they load", many, key_to_frame("call-00"))
    states = sum(event["event"] == "state_enter" for event in calls.events(30, extra_per_event=9))
    timed(f"Key to frame with {states:,} states", scratch / "events", key_to_frame("Window"), runs=3)
    for extension in calls.ENCODERS:
        hour = calls.call(scratch / f"61-{extension}", 61, extension).parent
        timed(f"Key to sound an hour into .{extension}", hour, key_to_sound, runs=3)


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=path)
    parser.add_argument("scratch", type=path)
    parser.add_argument("real", type=path, nargs="*", help="folders of real calls, on the scratch folder's disk")
    parser.add_argument("--mp3-call", type=path, help="the folder of one real MP3 call, to time beside ffmpeg")
    parser.add_argument("--quick", action="store_true", help="time only decoding, and the cache on the real calls")
    args = parser.parse_args()
    binary, scratch = str(args.binary), args.scratch
    os.environ["EARWITNESS_NO_CACHE"] = "1"
    print("| Work | earwitness | Beside |\n|---|---|---|")
    decoding(binary, scratch, args.mp3_call)
    cached_real(binary, scratch, args.real)
    if not args.quick:
        headless(binary, scratch, [wav for folder in args.real for wav in sorted(folder.rglob("*.wav"))])
        many_calls(binary, scratch)
        cached(binary, scratch)
        interactive(binary, scratch)


if __name__ == "__main__":
    main()
