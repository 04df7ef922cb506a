"""The writer never blocks, never raises, holds bounded memory, and survives a kill or a full disk."""

import asyncio
import errno
import gc
import os
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import pytest

from calls import RATE, channels, events, finish, level, recorder_errors, runs, stream_caller
from earwitness import CallWriter

MEGABYTE = 2**20


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def file_size(path):
    return path.stat().st_size if path.exists() else 0


class Disk:
    """Stands in for `os.write`, as a disk that can hang or fill up."""

    def __init__(self, root):
        self.capacity_bytes = float("inf")
        self.responds = threading.Event()
        self.responds.set()
        self.writing_threads = set()
        self.refusals = 0
        self._root = root
        self._write = os.write

    def write(self, descriptor, data):
        self.writing_threads.add(threading.current_thread())
        assert self.responds.wait(timeout=60)
        used = sum(file_size(path) for path in self._root.glob("*/*"))
        overwritten = os.fstat(descriptor).st_size - os.lseek(descriptor, 0, os.SEEK_CUR)
        room = min(len(data), max(0, self.capacity_bytes - used) + overwritten)
        if not room:
            self.refusals += 1
            raise OSError(errno.ENOSPC, "No space left on device")
        return self._write(descriptor, data[:room])


@pytest.fixture
def disk(tmp_path, monkeypatch):
    disk = Disk(tmp_path)
    monkeypatch.setattr(os, "write", disk.write)
    yield disk
    disk.responds.set()


def test_a_disk_that_hangs_holds_up_nothing_and_loses_nothing(tmp_path, disk):
    disk.responds.clear()
    call = CallWriter(tmp_path, sample_rate=RATE)
    stream_caller(call, 1, 0, 10_000)
    call.event("dtmf", digit="1")
    call.close(at_ms=10_000)
    assert not call.wait(timeout_s=0)

    disk.responds.set()
    assert runs(channels(finish(call))[0]) == [(1, 0, 10_000)]
    assert [event["event"] for event in events(call.folder)] == ["call_start", "dtmf", "call_end"]
    assert threading.current_thread() not in disk.writing_threads


def test_memory_is_bounded_while_the_disk_hangs_and_the_loss_is_logged(tmp_path, disk):
    disk.responds.clear()
    call = CallWriter(tmp_path, sample_rate=48_000)
    wait_until(lambda: disk.writing_threads)
    tracemalloc.start()
    for second in range(1, 400):
        call.caller_audio(level(1, 1000, 48_000), 48_000, at_ms=second * 1000)
        call.event("model_output", text="x" * 50_000)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 22 * MEGABYTE, "58 MB were handed over"

    disk.responds.set()
    caller, _, _ = channels(finish(call))
    assert len(caller) > 100 * 48_000 and 0 not in caller, "the recording ends early, and has no false silence"
    stopped, lost = recorder_errors(call.folder)
    assert stopped == "the recording stopped: the disk did not keep up"
    assert "events were lost" in lost
    assert events(call.folder, "call_end")


def test_memory_does_not_grow_with_the_length_of_the_call_or_of_a_gap(tmp_path):
    call = CallWriter(tmp_path, sample_rate=RATE)
    tracemalloc.start()
    for minute in range(10):
        for second in range(60 * minute, 60 * minute + 60):
            call.agent_audio(level(2, 1000), RATE, at_ms=second * 1000)
        wait_until(lambda minute=minute: file_size(call.folder / "call.wav") > (60 * minute + 50) * RATE * 4)
    call.caller_audio(level(1, 20), RATE, at_ms=1_200_000)
    finish(call, at_ms=1_200_000)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert file_size(call.folder / "call.wav") == 44 + 1200 * RATE * 4
    assert peak_bytes < 4 * MEGABYTE


def test_agent_audio_that_never_plays_stops_the_recording(tmp_path):
    call = CallWriter(tmp_path, sample_rate=RATE)
    call.pause_agent_audio()
    call.agent_audio(level(1, 301_000), RATE)
    assert "waiting to play" in recorder_errors(finish(call))[0]


def test_a_writer_that_is_dropped_unclosed_ends_its_thread(tmp_path):
    before = set(threading.enumerate())
    call = CallWriter(tmp_path)
    (thread,) = set(threading.enumerate()) - before
    del call
    gc.collect()
    wait_until(lambda: not thread.is_alive())


def test_wrong_arguments_never_raise_and_spoil_nothing_else(tmp_path, caplog):
    class Unprintable:
        def __str__(self):
            raise RuntimeError

    call = CallWriter(tmp_path, sample_rate=RATE)
    call.event("tool_result", result=Unprintable())
    call.event("stall", at_ms=float("nan"))
    call.caller_audio("text", RATE)
    call.agent_audio(b"\0\0", 0)
    call.agent_audio(b"\0\0", RATE, encoding="opus")
    call.agent_audio(b"\0\0", RATE, at_ms=time.time() * 1000)
    call.clear_agent_audio(at_ms="soon")
    call.agent_audio(level(2, 100), RATE, at_ms=500)
    assert runs(channels(finish(call, at_ms=1000))[1]) == [(2, 500, 600)]
    assert {event["event"] for event in events(call.folder)} == {"call_start", "error", "call_end"}
    assert any("at_ms=nan" in reason for reason in recorder_errors(call.folder))
    assert "the call goes on" in caplog.text


def test_a_failure_that_recurs_is_logged_once_for_each_call(tmp_path):
    for _ in range(2):
        call = CallWriter(tmp_path)
        for _ in range(100):
            call.caller_audio("text", RATE)
        [reason] = recorder_errors(finish(call))
        assert reason.startswith("the recorder failed in caller_audio: TypeError")


def test_the_guard_lets_a_cancellation_through(tmp_path):
    call = CallWriter(tmp_path)
    with pytest.raises(asyncio.CancelledError), call.guard:
        raise asyncio.CancelledError
    assert not recorder_errors(finish(call))


def test_a_setting_that_cannot_be_used_gives_way_to_its_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call = CallWriter(None, sample_rate=0)
    call.agent_audio(level(2, 100), RATE)
    assert channels(finish(call))[2] == 16_000
    assert list((tmp_path / "calls").iterdir()) == [call.folder.absolute()]
    assert "cannot record at 0 Hz" in recorder_errors(call.folder)[1]


def test_a_folder_that_cannot_be_made_is_a_warning(tmp_path, caplog):
    (tmp_path / "file").touch()
    call = CallWriter(tmp_path / "file")
    stream_caller(call, 1, 0, 1000)
    assert not finish(call).exists()
    assert f"{call.folder}: cannot write the log" in caplog.text


def test_on_a_full_disk_the_recording_stops_and_the_log_goes_on(tmp_path, disk, report):
    disk.capacity_bytes = 10 * RATE * 4 + 1001
    call = CallWriter(tmp_path, sample_rate=RATE)
    stream_caller(call, 1, 0, 30_000)
    wait_until(lambda: disk.refusals)
    for number in range(200):
        call.event("transcript", at_ms=150 * number, speaker="caller", text="word " * 30)
    folder = finish(call, at_ms=30_000)

    assert len(events(folder, "transcript")) == 200 and events(folder, "call_end")
    assert recorder_errors(folder) == ["the recording stopped: [Errno 28] No space left on device"]
    [(_, start_ms, end_ms)] = runs(channels(folder)[0])
    assert start_ms == 0 and 7_000 <= end_ms <= 10_000
    assert report(folder)["duration_ms"] == 30_000


def test_a_log_that_cannot_be_written_has_no_torn_line_and_catches_up(tmp_path, disk):
    disk.capacity_bytes = 500
    call = CallWriter(tmp_path)
    wait_until(lambda: file_size(call.folder / "events.jsonl"))
    call.event("model_output", text="x" * 1000)
    wait_until(lambda: disk.refusals)
    disk.capacity_bytes = float("inf")
    assert [event["event"] for event in events(finish(call))] == ["call_start", "model_output", "call_end"]


AGENT = f"""
import sys
from calls import stream_caller
from earwitness import CallWriter

call = CallWriter(sys.argv[1], sample_rate={RATE})
call.event("state_enter", at_ms=0, state_id="greeting")
stream_caller(call, 1, 0, 10_000)
print(call.folder, flush=True)
sys.stdin.read()
"""


def start_agent(root):
    pipe = subprocess.PIPE
    agent = subprocess.Popen([sys.executable, "-c", AGENT, root], cwd=Path(__file__).parent, stdin=pipe, stdout=pipe)
    return agent, Path(agent.stdout.readline().decode().strip())


def test_a_killed_process_leaves_all_but_the_last_second(tmp_path, report):
    agent, folder = start_agent(tmp_path)
    with agent:
        wait_until(lambda: file_size(folder / "call.wav") >= 9 * RATE * 4)
        agent.kill()
    assert [event["event"] for event in events(folder)] == ["call_start", "state_enter"]
    # The kill may fall between the last write and its header.
    [(_, start_ms, end_ms)] = runs(channels(folder)[0])
    assert start_ms == 0 and end_ms >= 8_000
    assert report(folder)["recording"]["duration_ms"] >= 8_000


def test_a_process_that_exits_without_closing_leaves_everything(tmp_path):
    agent, folder = start_agent(tmp_path)
    agent.communicate()
    assert runs(channels(folder)[0]) == [(1, 0, 10_000)]
