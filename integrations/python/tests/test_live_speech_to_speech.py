"""Real calls through each framework's own client for a speech-to-speech model, against a server on loopback."""

import pytest

from calls import events, labels, steps_of
from live import script
from live.carrier import SPEECH_TO_SPEECH, place_calls
from live.script import Fault
from live.voices import AGENT_VOICE, speak

# Pipecat sends no frame for an empty turn of Gemini's.
FAULTS = dict.fromkeys(SPEECH_TO_SPEECH, Fault.MODEL_EMPTY) | {"pipecat-gemini": Fault.NONE}

pytestmark = pytest.mark.parametrize("stack", SPEECH_TO_SPEECH)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return place_calls(list(FAULTS.items()), tmp_path_factory.mktemp("calls"))


@pytest.fixture
def folder(folders, stack):
    return folders[stack, FAULTS[stack]]


def test_each_completion_is_one_reply_with_its_words(folder, stack):
    last = "" if FAULTS[stack] is Fault.MODEL_EMPTY else script.FAREWELL
    outputs = events(folder, "model_output")
    assert [output["text"] for output in outputs] == [script.GREETING, script.BOOKED, script.HOURS, last]
    answered = {event["reply_id"] for event in [*outputs, *events(folder, "tool_call")]}
    assert {event["reply_id"] for event in events(folder) if "reply_id" in event} == answered and len(answered) == 5
    assert not events(folder, "error")


@pytest.mark.parametrize("text", [script.GREETING, script.HOURS])
def test_a_reply_has_its_own_audio(folder, text):
    steps, spoken_ms = (
        steps_of(folder, text),
        len(speak(text, AGENT_VOICE, script.AGENT_RATE)) * 500 / script.AGENT_RATE,
    )
    assert steps["tts_output"]["duration_ms"] == pytest.approx(spoken_ms, abs=5)
    assert steps["audio_pushed"]["duration_ms"] == pytest.approx(spoken_ms, abs=50)
    assert steps["transcript"]["text"] == text


def test_the_wait_is_the_models_and_no_other_stages(folder):
    assert {timing["stage"] for timing in events(folder, "stage_timing")} == {"model"}
    # The server waits this long between a tool's result and its answer.
    assert steps_of(folder, script.BOOKED)["model"]["duration_ms"] >= 500 * script.SERVICE_DELAY_S


def test_a_callers_line_stands_where_it_was_spoken(folder):
    lines = [line for line in events(folder, "transcript") if line["speaker"] == "caller"]
    assert [line["text"] for line in lines] == script.CALLER_LINES
    turn_ends = events(folder, "end_of_turn")
    assert all(line["t_ms"] < line["end_ms"] <= end["t_ms"] for line, end in zip(lines, turn_ends, strict=True))
    assert lines[0]["t_ms"] < events(folder, "tool_call")[0]["t_ms"]


def test_only_the_interrupted_reply_has_a_barge_in(folder):
    assert events(folder, "barge_in") == [steps_of(folder, script.BOOKED)["barge_in"]]


def test_the_model_the_voice_and_the_prompt_are_labels(folder):
    logged = labels(folder)
    assert (logged["model"], logged["voice"], len(logged["prompt"])) == (script.MODEL, script.VOICE, 8)


def test_the_binary_checks_the_agents_claim_against_its_tool(folder, report):
    [claim] = report(folder)["claims"]
    assert (claim["truth"], claim["tool"]) == ("backed", script.TOOL)
