"""Cases of the caller's speech, replies and states that the live calls do not reach."""

import pytest

from calls import RATE, events, finish, level
from earwitness import CallWriter
from earwitness._follow.caller import CallerSpeech
from earwitness._follow.reply import Reply
from earwitness._follow.states import States


@pytest.fixture
def call(tmp_path):
    return CallWriter(tmp_path)


def caller_lines(call):
    return [(line["text"], line["t_ms"], line.get("end_ms")) for line in events(finish(call), "transcript")]


def test_a_line_spans_short_pauses_but_not_an_earlier_noise(call):
    caller = CallerSpeech(call)
    for start_ms, stop_ms in [(1000, 1200), (5000, 6000), (6500, 7000)]:
        caller.started(start_ms)
        caller.stopped(stop_ms)
    caller.transcribed("a table for two", 7400)
    assert caller_lines(call) == [("a table for two", 5000, 7000)]


def test_words_that_come_before_the_silence_is_certain_are_timed_once_it_is(call):
    caller = CallerSpeech(call)
    caller.started(1000)
    caller.transcribed("yes", 1700)
    caller.stopped(1500)
    caller.started(2500)
    caller.stopped(3000)
    caller.transcribed("please", 3300)
    assert caller_lines(call) == [("yes", 1000, 1700), ("please", 2500, 3000)]
    timings = [(timing["t_ms"], timing["duration_ms"]) for timing in events(call.folder, "stage_timing")]
    assert timings == [(1700, 200), (3300, 300)]


def test_with_no_voice_detector_a_line_has_no_end_and_no_timing(call):
    CallerSpeech(call).transcribed("yes", 1700)
    assert caller_lines(call) == [("yes", 1700, None)]
    assert not events(call.folder, "stage_timing")


def test_a_draft_is_logged_only_if_it_is_used(call):
    used = set()
    drafts = [Reply(call, number, lambda number=number: number in used) for number in (1, 2)]
    for draft in drafts:
        draft.model_requested(100)
        draft.add_text("Hello", 300)
        draft.end_text()
    used.add(2)
    for draft in drafts:
        draft.end("finished", 900)
    logged = [(event["reply_id"], event["t_ms"]) for event in events(finish(call), "model_request", "model_output")]
    assert logged == [("r2", 100), ("r2", 300)]


def test_cancelled_synthesis_is_not_logged_as_empty_and_silence_has_a_level(call):
    cancelled, silent = Reply(call, 1), Reply(call, 2)
    cancelled.start_synthesis(0)
    cancelled.end("interrupted", 100)
    silent.start_synthesis(200)
    silent.add_synthesised(level(0, 500), RATE, 1, 300)
    silent.end("finished", 400)
    [output] = events(finish(call), "tts_output")
    assert (output["reply_id"], output["duration_ms"], output["peak_dbfs"]) == ("r2", 500, -120)


def test_a_state_is_entered_again_only_when_it_gains_a_tool(call):
    book, cancel = ({"name": name, "description": None} for name in ("book", "cancel"))
    states = States(call, [book])
    for at_ms, tools in enumerate([[book], [], [book, cancel], [cancel]]):
        states.offered_to_model(tools, at_ms)
    [state] = events(finish(call), "state_enter")
    assert (state["t_ms"], state["state_id"], state["tools"]) == (2, "conversation", [book, cancel])
