"""Real calls through Pipecat and LiveKit. These check order and amounts, never how fast the machine was."""

import asyncio

import pytest

from calls import channels, events
from live import script
from live.carrier import FRAMEWORKS, place_call
from live.script import Fault
from live.voices import is_speech

FAULTS = [Fault.TTS_NONE, Fault.PIPELINE_DROP, Fault.RECORDER_BROKEN]

pytestmark = pytest.mark.parametrize("framework", FRAMEWORKS)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The calls run at the same time, since each mostly waits."""
    root = tmp_path_factory.mktemp("calls")
    calls = [(framework, fault) for framework in FRAMEWORKS for fault in FAULTS]

    async def place_all():
        return await asyncio.gather(*(place_call(framework, fault, root) for framework, fault in calls))

    return dict(zip(calls, asyncio.run(place_all()), strict=True))


@pytest.fixture
def folder(folders, framework):
    return folders[framework, Fault.TTS_NONE]


def steps_of(folder, text):
    """The events of the reply with this text, by name, or by stage for a timing."""
    [reply_id] = [event["reply_id"] for event in events(folder, "model_output") if event["text"] == text]
    steps = [event for event in events(folder) if event.get("reply_id") == reply_id]
    return {event["stage"] if event["event"] == "stage_timing" else event["event"]: event for event in steps}


def has_speech(samples, rate, from_ms, to_ms):
    return is_speech(samples[from_ms * rate // 1000 : to_ms * rate // 1000].tobytes())


@pytest.mark.parametrize(("fault", "stage"), [(Fault.TTS_NONE, "tts"), (Fault.PIPELINE_DROP, "pipeline")])
def test_the_binary_finds_the_lost_reply_and_its_stage(folders, framework, report, fault, stage):
    """A loaded machine gives true dropouts and delays, so findings of other kinds may stand beside this one."""
    findings = report(folders[framework, fault])["summary"]["findings"]
    [lost] = [finding for finding in findings if finding["code"] == "MODEL_GENERATED_BUT_NOT_SENT"]
    assert lost["stage"] == stage and script.HOURS in lost["message"]


def test_a_reply_is_followed_from_the_model_to_the_transport(folder):
    steps = steps_of(folder, script.FAREWELL)
    order = ["model_request", "model", "model_output", "tts", "audio_pushed", "audio_done"]
    times_ms = [steps[step]["t_ms"] for step in order]
    assert times_ms == sorted(times_ms)
    assert steps["audio_pushed"]["duration_ms"] == pytest.approx(steps["tts_output"]["duration_ms"], abs=50)
    assert steps["tts_output"]["sample_rate"] == script.AGENT_RATE and -20 < steps["tts_output"]["peak_dbfs"] < 0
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


def test_a_broken_recorder_lets_the_call_run_to_its_end(folders, framework):
    """The caller hangs up only after hearing every reply."""
    folder = folders[framework, Fault.RECORDER_BROKEN]
    assert not events(folder, "model_output")
    assert events(folder, "call_end")[0]["by"] == "caller"
