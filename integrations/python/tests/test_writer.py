"""What the plain writer puts in the log, and where it puts audio in the recording."""

import math
from array import array

import pytest

from calls import RATE, channels, events, finish, level, runs, stream_caller
from earwitness import CallWriter
from earwitness._disk.pcm import Chunk, Converter


@pytest.fixture
def call(tmp_path):
    return CallWriter(tmp_path, session_id="order-27", labels={"language": "es"}, sample_rate=RATE)


def test_the_log_has_a_start_the_events_and_one_end(call):
    call.event("tool_call", at_ms=1200.4, id="1", name="book", arguments={"día": 3}, reply_id=None)
    call.close(by="caller", at_ms=2000)
    call.event("stall")
    start, tool_call, end = events(finish(call))
    assert (start["t_ms"], start["session_id"], start["labels"]) == (0, "order-27", {"language": "es"})
    assert start["recording"] == {"tap": "server", "agent_channel": "right"}
    assert tool_call == {"t_ms": 1200, "event": "tool_call", "id": "1", "name": "book", "arguments": {"día": 3}}
    assert end == {"t_ms": 2000, "event": "call_end", "by": "caller"}
    assert not (call.folder / "call.wav").exists()


@pytest.mark.parametrize("suffix", [0, 12_345, 99_999_999])
def test_the_binary_names_a_call_by_its_whole_twilio_sid(tmp_path, monkeypatch, report, suffix):
    monkeypatch.setattr("secrets.randbelow", lambda _limit: suffix)
    call_sid = "CA24afb2b30adb28ae4ca250be7754b65a"
    call = CallWriter(tmp_path, session_id=call_sid)
    stream_caller(call, 1, 0, 1000)
    folder = finish(call, at_ms=1000)
    shown = report(folder)
    assert call_sid in folder.name and (shown["name"] or shown["session_id"]) == call_sid


def test_calls_with_one_id_get_their_own_folders_inside_the_root(tmp_path):
    folders = {finish(CallWriter(tmp_path, session_id="../a/b")) for _ in range(2)}
    assert folders == set(tmp_path.iterdir())
    assert [events(folder)[0]["session_id"] for folder in folders] == ["../a/b", "../a/b"]


def test_an_exception_in_a_with_block_ends_the_call_and_is_not_swallowed(call):
    with pytest.raises(KeyError), call:
        raise KeyError
    end = events(finish(call))[-1]
    assert (end["by"], end["reason"]) == ("system", "KeyError")


def test_the_caller_is_on_the_left_and_the_agent_on_the_right(call):
    stream_caller(call, 1, 500, 1000)
    call.agent_audio(level(2, 300), RATE, at_ms=1500)
    caller, agent, _ = channels(finish(call, at_ms=2000))
    assert (runs(caller), runs(agent), len(agent)) == ([(1, 500, 1000)], [(2, 1500, 1800)], 2 * RATE)


def test_audio_sent_faster_than_it_plays_is_queued_until_a_clear_or_the_end(call):
    call.agent_audio(level(1, 1000), RATE, at_ms=100)
    call.agent_audio(level(2, 9000), RATE, at_ms=110)
    call.clear_agent_audio(at_ms=1500)
    call.agent_audio(level(3, 9000), RATE, at_ms=2000)
    assert runs(channels(finish(call, at_ms=2500))[1]) == [(1, 100, 1100), (2, 1100, 1500), (3, 2000, 2500)]


def test_jitter_leaves_no_gap_and_a_dropout_does(call):
    for value, sent_ms in [(1, 100), (2, 230), (3, 450)]:
        call.agent_audio(level(value, 100), RATE, at_ms=sent_ms)
    assert runs(channels(finish(call, at_ms=1000))[1]) == [(1, 100, 200), (2, 200, 300), (3, 450, 550)]


def test_paused_audio_plays_on_when_resumed_unless_it_was_cleared(call):
    call.agent_audio(level(1, 1000), RATE, at_ms=0)
    call.pause_agent_audio(at_ms=400)
    call.agent_audio(level(2, 1000), RATE, at_ms=500)
    call.resume_agent_audio(at_ms=2000)
    call.pause_agent_audio(at_ms=3000)
    call.clear_agent_audio(at_ms=3500)
    call.resume_agent_audio(at_ms=3600)
    assert runs(channels(finish(call, at_ms=5000))[1]) == [(1, 0, 400), (1, 2000, 2600), (2, 2600, 3000)]


def test_a_burst_after_a_stall_goes_back_to_when_it_was_spoken(call):
    stream_caller(call, 1, 0, 1000)
    for _ in range(100):
        call.caller_audio(level(2, 20), RATE, at_ms=3000)
    stream_caller(call, 3, 3000, 4000)
    first, delayed, after = runs(channels(finish(call, at_ms=4200))[0])
    assert first == (1, 0, 1000)
    assert delayed[2] - delayed[1] == 2000
    assert after[1] == pytest.approx(3000, abs=120)


def test_audio_from_before_the_call_does_not_delay_the_caller(call):
    call.caller_audio(level(1, 3000), RATE, at_ms=100)
    stream_caller(call, 2, 100, 1000)
    assert runs(channels(finish(call, at_ms=1000))[0]) == [(1, 0, 100), (2, 100, 1000)]


def test_mulaw_is_decoded_as_g711_defines_it():
    decoded = Converter(RATE).convert(Chunk(bytes([0xFF, 0xFE, 0x7E, 0xEF, 0x80, 0x00]), RATE, 1, "mulaw"))
    assert list(decoded) == [0, 8, -8, 132, 32124, -32124]


def test_stereo_that_is_cut_inside_a_sample_is_mixed_down_whole():
    converter, audio = Converter(RATE), array("h", [100, 300, -50, -150]).tobytes()
    pieces = [converter.convert(Chunk(piece, RATE, 2, "pcm16")) for piece in (audio[:5], audio[5:])]
    assert list(pieces[0] + pieces[1]) == [200, -100]


@pytest.mark.parametrize(("from_rate", "to_rate"), [(8_000, 24_000), (22_050, 16_000), (48_000, 8_000)])
def test_a_tone_keeps_its_length_pitch_and_level_at_another_rate(from_rate, to_rate):
    hertz, amplitude = 300, 32_767
    tone = array("h", [round(amplitude * math.sin(2 * math.pi * hertz * n / from_rate)) for n in range(from_rate)])
    converter, converted = Converter(to_rate), array("h")
    for start in range(0, len(tone), 157):
        converted += converter.convert(Chunk(tone[start : start + 157].tobytes(), from_rate, 1, "pcm16"))
    assert len(converted) == pytest.approx(to_rate, abs=3)
    # Going down, a sample stands for the middle of its window.
    lead_s = max(0, 1 / to_rate - 1 / from_rate) / 2
    ideal = [amplitude * math.sin(2 * math.pi * hertz * (n / to_rate + lead_s)) for n in range(len(converted))]
    assert max(abs(got - wanted) for got, wanted in zip(converted, ideal, strict=True)) < amplitude / 100
