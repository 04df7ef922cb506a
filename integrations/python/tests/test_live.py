"""Real calls through Pipecat and LiveKit. These check order and amounts, never how fast the machine was."""

import pytest

from calls import channels, events, findings, labels, recorder_errors, steps_of
from live import script
from live.carrier import FRAMEWORKS, place_calls
from live.script import Fault
from live.voices import LINE_RATE, is_speech

FAULTS = [Fault.TTS_NONE, Fault.PIPELINE_DROP, Fault.MODEL_EMPTY, Fault.RECORDER_BROKEN]

pytestmark = pytest.mark.parametrize("framework", FRAMEWORKS)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    calls = [(framework, fault) for framework in FRAMEWORKS for fault in FAULTS]
    return place_calls(calls, tmp_path_factory.mktemp("calls"))


@pytest.fixture
def folder(folders, framework):
    return folders[framework, Fault.TTS_NONE]


def has_speech(samples, rate, from_ms, to_ms):
    return is_speech(samples[from_ms * rate // 1000 : to_ms * rate // 1000].tobytes())


@pytest.mark.parametrize(("fault", "stage"), [(Fault.TTS_NONE, "tts"), (Fault.PIPELINE_DROP, "pipeline")])
def test_the_binary_finds_the_lost_reply_and_its_stage(folders, framework, report, fault, stage):
    """A loaded machine gives true dropouts and delays, so findings of other kinds may stand beside this one."""
    [lost] = findings(report(folders[framework, fault]), "MODEL_GENERATED_BUT_NOT_SENT")
    assert lost["stage"] == stage and script.HOURS in lost["message"]


def test_the_binary_blames_an_empty_completion_on_the_model(folders, framework, report):
    folder = folders[framework, Fault.MODEL_EMPTY]
    assert steps_of(folder, "").keys() == {"model_request", "model", "model_output"}
    assert ("model", "error") in [(found["stage"], found["severity"]) for found in findings(report(folder), "DEAD_AIR")]


def test_the_recorder_follows_this_release_with_no_failure(folders, framework):
    assert not any(recorder_errors(folders[framework, fault]) for fault in FAULTS if fault is not Fault.RECORDER_BROKEN)


def test_the_model_the_voice_and_the_prompt_are_labels(folder, report):
    logged = labels(folder)
    assert (logged["model"], logged["voice"], len(logged["prompt"])) == (script.MODEL, script.VOICE, 8)
    assert report(folder)["labels"] == logged


def test_the_second_state_is_on_the_recording(folder):
    _, agent, rate = channels(folder)
    entered, sent = events(folder, "state_enter")[1], steps_of(folder, script.BOOKED)["audio_pushed"]
    assert entered["t_ms"] <= sent["t_ms"] and has_speech(agent, rate, sent["t_ms"], sent["t_ms"] + sent["duration_ms"])


def test_a_reply_is_followed_from_the_model_to_the_transport(folder):
    steps = steps_of(folder, script.FAREWELL)
    order = ["model_request", "model", "model_output", "tts", "audio_pushed", "audio_done"]
    times_ms = [steps[step]["t_ms"] for step in order]
    assert times_ms == sorted(times_ms)
    assert steps["audio_pushed"]["duration_ms"] == pytest.approx(steps["tts_output"]["duration_ms"], abs=50)
    # Newer Pipecat converts the audio to the line's rate inside its TTS service.
    assert steps["tts_output"]["sample_rate"] in (script.AGENT_RATE, LINE_RATE)
    assert -20 < steps["tts_output"]["peak_dbfs"] < 0
    assert steps["transcript"]["text"] == script.FAREWELL


def test_a_timing_is_stamped_when_its_stage_ended(folder):
    steps = steps_of(folder, script.FAREWELL)
    assert steps["model"]["t_ms"] - steps["model"]["duration_ms"] == pytest.approx(
        steps["model_request"]["t_ms"], abs=2
    )
    assert steps["model"]["duration_ms"] >= 1000 * script.SERVICE_DELAY_S - 5


def test_scripted_speech_is_a_reply_with_no_model_request(folder):
    steps = steps_of(folder, script.GREETING)
    assert "audio_pushed" in steps and "model_request" not in steps


def test_the_lost_reply_has_no_audio_and_an_error_of_its_stage(folder):
    steps = steps_of(folder, script.HOURS)
    assert (steps["tts_output"]["duration_ms"], steps["error"]["stage"]) == (0, "tts")
    assert "audio_pushed" not in steps


def test_only_the_interrupted_reply_has_a_barge_in(folder):
    steps = steps_of(folder, script.BOOKED)
    assert events(folder, "barge_in") == [steps["barge_in"]]
    assert steps["audio_done"]["reason"] == "interrupted" and "transcript" not in steps
    assert steps["audio_pushed"]["duration_ms"] < steps["tts_output"]["duration_ms"]


def test_states_tools_turns_and_the_end_are_logged(folder):
    states = [(event["state_id"], event["tools"]) for event in events(folder, "state_enter")]
    assert states == [("greeting", [{"name": script.TOOL, "description": script.TOOL_DESCRIPTION}]), ("booked", [])]
    tool_call, tool_result = events(folder, "tool_call", "tool_result")
    assert (tool_call["name"], tool_call["arguments"]) == (script.TOOL, script.TOOL_ARGUMENTS)
    assert tool_result["id"] == tool_call["id"]
    caller_lines = [event["text"] for event in events(folder, "transcript") if event["speaker"] == "caller"]
    assert caller_lines == script.CALLER_LINES
    assert len(events(folder, "end_of_turn")) == len(script.CALLER_LINES)
    assert events(folder, "call_end")[0]["by"] == "caller"


def test_each_voice_is_on_its_own_channel_where_the_log_says(folder):
    caller, agent, rate = channels(folder)
    greeting, farewell = (steps_of(folder, text)["transcript"] for text in (script.GREETING, script.FAREWELL))
    assert all(has_speech(agent, rate, line["t_ms"], line["end_ms"]) for line in (greeting, farewell))
    assert has_speech(caller, rate, greeting["end_ms"], farewell["t_ms"])
    lost_ms = steps_of(folder, script.HOURS)["model_output"]["t_ms"]
    assert not has_speech(agent, rate, lost_ms, steps_of(folder, script.FAREWELL)["model_request"]["t_ms"])
    assert not has_speech(caller, rate, 0, greeting["t_ms"] + 1000)


def test_a_broken_recorder_lets_the_call_run_to_its_end_and_the_call_is_not_ok(folders, framework, report):
    """The caller hangs up only after hearing every reply."""
    folder = folders[framework, Fault.RECORDER_BROKEN]
    assert not events(folder, "model_output")
    assert events(folder, "call_end")[0]["by"] == "caller"
    assert "the recorder is broken" in recorder_errors(folder)[0]
    assert findings(report(folder), "LOG_DAMAGED") and report(folder)["summary"]["verdict"] != "ok"
