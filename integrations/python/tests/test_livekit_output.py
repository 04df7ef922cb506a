"""What the tap on LiveKit's audio output records when a reply is paused or cleared."""

import asyncio

import pytest
from livekit import rtc
from livekit.agents.voice import io

from calls import RATE, channels, events, finish, level, runs
from earwitness import CallWriter
from earwitness._follow.caller import CallerSpeech
from earwitness.livekit._audio import AgentTap
from earwitness.livekit._replies import Replies
from live.livekit_line import LineOutput


class SetClockWriter(CallWriter):
    clock_ms = 0

    def now_ms(self):
        return self.clock_ms


class Playing:
    """A reply of 3 s, sent at once at the start of the call."""

    def __init__(self, root):
        self.call = SetClockWriter(root, sample_rate=RATE)
        self.caller = CallerSpeech(self.call)
        self.output = LineOutput(socket=None)
        self.tap = AgentTap(self.output, self.call, Replies(self.call, self.caller))
        asyncio.run(self.tap.capture_frame(rtc.AudioFrame(level(1, 3000), RATE, 1, 3 * RATE)))
        self.tap.flush()

    def at(self, clock_ms):
        self.call.clock_ms = clock_ms
        return self

    def recorded_and_logged(self):
        folder = finish(self.call, at_ms=9000)
        pushes = [(1, push["t_ms"], push["t_ms"] + push["duration_ms"]) for push in events(folder, "audio_pushed")]
        assert runs(channels(folder)[1]) == pushes
        return [push[1:] for push in pushes], [barge_in["t_ms"] for barge_in in events(folder, "barge_in")]


def test_a_false_interruption_is_a_barge_in_between_two_pushes(tmp_path):
    playing = Playing(tmp_path)
    playing.caller.started(700)
    playing.at(1000).tap.pause()
    playing.at(4000).tap.resume()
    playing.at(6000).output.on_playback_finished(playback_position=3, interrupted=False)
    assert playing.recorded_and_logged() == ([(0, 1000), (4000, 6000)], [1000])


def test_a_reply_that_the_agent_itself_stops_has_no_barge_in(tmp_path):
    playing = Playing(tmp_path)
    playing.at(1000).tap.clear_buffer()
    playing.at(1020).output.on_playback_finished(playback_position=1, interrupted=True)
    assert playing.recorded_and_logged() == ([(0, 1000)], [])


def test_a_method_of_the_agents_own_output_is_still_reached_through_the_tap(tmp_path):
    playing = Playing(tmp_path)
    assert playing.tap.play == playing.output.play


@pytest.mark.parametrize("method", ["flush", "clear_buffer", "pause", "resume"])
def test_an_argument_that_a_later_release_adds_reaches_the_output(tmp_path, monkeypatch, method):
    playing, given = Playing(tmp_path), []

    def pass_on(link, *args, **kwargs):
        if method in ("pause", "resume"):
            getattr(link.next_in_chain, method)(*args, **kwargs)

    monkeypatch.setattr(io.AudioOutput, method, pass_on)
    monkeypatch.setattr(playing.tap.next_in_chain, method, lambda *args, **kwargs: given.append((args, kwargs)))
    getattr(playing.tap, method)(1, fade=True)
    assert given == [((1,), {"fade": True})]
