"""Which reply a Pipecat frame is counted to, when the stages are at different replies."""

import pytest
from pipecat.frames import frames

from calls import RATE, events, finish, level
from earwitness import CallWriter
from earwitness.pipecat._replies import Replies


@pytest.fixture
def call(tmp_path):
    return CallWriter(tmp_path)


@pytest.fixture
def replies(call):
    return Replies(call)


def audio(duration_ms, context_id=None):
    return frames.TTSAudioRawFrame(level(1, duration_ms), RATE, 1, context_id=context_id)


def generate(replies, text):
    """Returns the markers that begin and end the reply."""
    start, end = frames.LLMFullResponseStartFrame(), frames.LLMFullResponseEndFrame()
    for frame in (start, frames.LLMTextFrame(text), end):
        replies.from_model(frame, 0)
    return start, end


def synthesise(replies, markers, duration_ms, stops=True):
    """Returns the marker that begins the reply's audio."""
    context_id = markers[0].name
    started = frames.TTSStartedFrame(context_id=context_id)
    stopped = [frames.TTSStoppedFrame(context_id=context_id)] if stops else []
    for frame in (markers[0], started, audio(duration_ms, context_id), *stopped, markers[1]):
        replies.from_synthesiser(frame, 100, is_its_own=frame not in markers)
    return started


def send(replies, at_ms, *sent):
    for frame in sent:
        replies.from_transport(frame, at_ms)


def durations(call, event):
    return [(line["reply_id"], line["duration_ms"]) for line in events(finish(call), event)]


def test_two_replies_in_the_pipeline_at_once_keep_their_own_audio(call, replies):
    first, second = generate(replies, "One moment."), generate(replies, "It is booked.")
    first_started, second_started = synthesise(replies, first, 400), synthesise(replies, second, 900)
    send(replies, 200, first_started, frames.BotStartedSpeakingFrame(), audio(400))
    send(replies, 600, second_started, audio(900))
    send(replies, 1500, frames.BotStoppedSpeakingFrame())
    assert durations(call, "tts_output") == durations(call, "audio_pushed") == [("r1", 400), ("r2", 900)]


def test_a_reply_that_ended_without_a_stop_frame_is_not_interrupted_by_the_next_turn(call, replies):
    started = synthesise(replies, generate(replies, "Hello."), 400, stops=False)
    send(replies, 200, started, frames.BotStartedSpeakingFrame(), audio(400))
    send(replies, 600, frames.BotStoppedSpeakingFrame())
    replies.interrupt(2000)
    assert durations(call, "tts_output") == [("r1", 400)]
    assert not events(call.folder, "barge_in")


def test_an_interruption_cancels_a_waiting_reply_too_and_its_trailing_frame_is_no_push(call, replies):
    started = synthesise(replies, generate(replies, "Hello."), 400)
    generate(replies, "Anything else?")
    send(replies, 200, started, frames.BotStartedSpeakingFrame(), audio(200))
    replies.interrupt(400)
    send(replies, 410, audio(40), frames.BotStoppedSpeakingFrame())
    assert durations(call, "audio_pushed") == [("r1", 200)]
    assert [line["reply_id"] for line in events(call.folder, "barge_in")] == ["r1", "r2"]


def test_uninterruptible_speech_has_no_barge_in(call, replies):
    started = synthesise(replies, generate(replies, "This call is recorded."), 400)
    half = audio(200)
    half.interruptible = False
    send(replies, 200, started, frames.BotStartedSpeakingFrame(), half)
    replies.interrupt(300)
    send(replies, 400, half, frames.BotStoppedSpeakingFrame())
    assert durations(call, "audio_pushed") == [("r1", 400)]
    assert not events(call.folder, "barge_in")


def test_a_trailing_frame_that_restarts_the_bot_does_not_finish_the_interrupted_reply(call, replies):
    started = synthesise(replies, generate(replies, "Hello."), 400)
    send(replies, 200, started, frames.BotStartedSpeakingFrame(), audio(200))
    replies.interrupt(400)
    send(replies, 410, frames.BotStartedSpeakingFrame(), audio(40), frames.BotStoppedSpeakingFrame())
    assert durations(call, "audio_pushed") == [("r1", 200)]
    assert not events(call.folder, "transcript")


@pytest.fixture
def speech_model(replies):
    replies.completions.is_speech_to_speech = True
    return replies


def make(replies, at_ms, *made):
    for frame in made:
        replies.from_model(frame, at_ms)


def test_a_spoken_reply_that_begins_while_the_one_before_plays_keeps_its_own_audio(call, speech_model):
    first = [frames.LLMFullResponseStartFrame(), frames.TTSStartedFrame(), audio(400), frames.TTSStoppedFrame()]
    second = [frames.LLMFullResponseStartFrame(), audio(900), frames.TTSStoppedFrame()]
    make(speech_model, 100, *first, frames.LLMFullResponseEndFrame(), *second, frames.LLMFullResponseEndFrame())
    send(speech_model, 200, frames.BotStartedSpeakingFrame(), *first, *second)
    assert durations(call, "tts_output") == durations(call, "audio_pushed") == [("r1", 400), ("r2", 900)]


def test_a_tool_that_answers_before_its_completion_ends_leaves_no_empty_reply(call, speech_model):
    speech_model.completions.caller_finished(100)
    make(speech_model, 300, frames.FunctionCallsStartedFrame([]))
    speech_model.completions.tool_answered(310)
    make(speech_model, 320, frames.LLMFullResponseEndFrame(), frames.LLMFullResponseStartFrame())
    make(speech_model, 810, frames.LLMTextFrame("Booked."), frames.LLMFullResponseEndFrame())
    assert durations(call, "stage_timing") == [("r1", 200), ("r2", 500)]
    assert [output["text"] for output in events(call.folder, "model_output")] == ["Booked."]


def test_what_trails_a_cancelled_spoken_reply_is_no_reply(call, speech_model):
    speech_model.completions.caller_finished(100)
    make(speech_model, 300, frames.LLMFullResponseStartFrame())
    speech_model.interrupt(400)
    make(speech_model, 450, frames.LLMTextFrame("Well"), audio(100), frames.LLMFullResponseEndFrame())
    assert [event["event"] for event in events(finish(call)) if "reply_id" in event] == ["model_request", "barge_in"]


def test_a_completion_that_only_marks_the_turn_as_unfinished_is_not_empty(call, replies):
    make(replies, 0, frames.LLMFullResponseStartFrame(), frames.LLMMarkerFrame("○"), frames.LLMFullResponseEndFrame())
    replies.end_all("call_ended", 5000)
    assert not events(finish(call), "model_output")


def test_a_completion_whose_tool_was_not_announced_is_not_empty(call, replies):
    make(replies, 0, frames.LLMFullResponseStartFrame(), frames.LLMFullResponseEndFrame())
    make(replies, 5, frames.FunctionCallInProgressFrame("cancel_task", "1", {}))
    replies.end_all("call_ended", 5000)
    assert not events(finish(call), "model_output")
