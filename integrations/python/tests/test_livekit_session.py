"""Conversations with no audio through a real LiveKit session."""

import asyncio
import json
import math
import time
from dataclasses import dataclass
from datetime import date
from typing import Literal

import aiohttp
import pytest
from livekit import rtc
from livekit.agents import Agent, AgentSession, RunContext, function_tool, room_io
from livekit.agents.voice import events as session_events
from livekit.rtc._proto import participant_pb2

import earwitness.livekit
from calls import events, finish, labels, recorder_errors
from live import script
from live.livekit_agent import Model, new_realtime_session
from scripted import NEVER_ANSWERS, Completions, until

Reason = rtc.DisconnectReason


@dataclass
class Outcome:
    success: bool


def converse(root, agent, *completions, during=None):
    """Runs `during`, or else asks for one reply and waits for it."""

    async def run():
        services = Completions(*completions)
        # LiveKit's other ways to detect a turn or an interruption call its cloud.
        turns = {"turn_detection": "manual", "interruption": {"mode": "vad"}}
        session = AgentSession(llm=Model(services), vad=None, turn_handling=turns)
        call = earwitness.livekit.record(session, root)
        await session.start(agent, record=False)
        if during:
            await during(session, services)
        else:
            await session.generate_reply(user_input=script.BOOK)
        await session.aclose()
        return finish(call)

    return asyncio.run(run())


def agent_whose_tool_returns(result, progress=None):
    @function_tool(name=script.TOOL, description=script.TOOL_DESCRIPTION)
    async def book(context: RunContext, day: str):
        if progress:
            await context.update(progress)
        return result

    return Agent(instructions=script.PROMPT, tools=[book])


def tool_result(root, result, progress=None):
    folder = converse(root, agent_whose_tool_returns(result, progress), script.TOOL)
    assert not recorder_errors(folder)
    assert "" not in [output["text"] for output in events(folder, "model_output")], "a tool call is not empty"
    [logged] = events(folder, "tool_result")
    return {key: value for key, value in logged.items() if key not in ("t_ms", "event", "id")}


def test_only_a_tool_that_returns_nothing_but_an_agent_is_a_handoff(tmp_path):
    failed = {"success": False}
    assert tool_result(tmp_path, Agent(instructions="")) == {"handoff": True}
    assert tool_result(tmp_path, (Agent(instructions=""), failed)) == {"result": failed}
    assert tool_result(tmp_path, None) == {}


@pytest.mark.parametrize("only_hands_over", [True, False])
def test_the_binary_lets_no_handoff_back_a_claim(tmp_path, report, only_hands_over):
    @function_tool(name="table_booking", description="Book a table.")
    async def hand_over(day: str):
        return Agent(instructions="") if only_hands_over else (Agent(instructions=""), {"booking_id": "B17"})

    folder = converse(tmp_path, Agent(instructions="", tools=[hand_over]), "table_booking")
    # With no audio, nothing is spoken.
    claim = {"event": "transcript", "speaker": "agent", "text": "Your table is booked."}
    with open(folder / "events.jsonl", "a") as log:
        print(json.dumps(claim | {"t_ms": events(folder, "call_end")[0]["t_ms"]}), file=log)
    backed = [judged["text"] for judged in report(folder)["claims"] if judged["truth"] == "backed"]
    assert backed == ([] if only_hands_over else [claim["text"]])


@pytest.mark.parametrize("more", [{"score": math.nan}, {"page": "x" * 300_000}], ids=["NaN", "long"])
def test_a_result_that_is_no_literal_keeps_its_fields(tmp_path, more):
    assert tool_result(tmp_path, more | {"success": False})["result"]["success"] is False


@pytest.mark.parametrize("result", [Outcome(False), {date(2026, 3, 1): 2}, b"\xff"], ids=["dataclass", "date", "bytes"])
def test_a_result_that_livekit_refuses_is_an_error(tmp_path, result):
    assert tool_result(tmp_path, result)["status"] == "error"


def test_a_tool_that_sends_progress_has_one_result_which_is_its_last(tmp_path):
    assert tool_result(tmp_path, {"success": False}, progress="Looking.") == {"result": {"success": False}}


def test_a_tool_that_does_not_exist_is_unrouted(tmp_path):
    folder = converse(tmp_path, agent_whose_tool_returns(None), "reserve_slot")
    assert [result["status"] for result in events(folder, "tool_result")] == ["unrouted"]


@pytest.mark.parametrize("words", [[], [" ", "\n"]])
def test_a_completion_with_no_words_is_logged_as_empty(tmp_path, words):
    request, output = events(converse(tmp_path, Agent(instructions=""), words), "model_request", "model_output")
    assert (output["text"], output["reply_id"]) == ("", request["reply_id"])


def test_a_cancelled_completion_is_not_logged_as_empty(tmp_path):
    async def interrupt(session, services):
        session.generate_reply(user_input=script.BOOK)
        await until(lambda: services.requests)
        await session.interrupt()

    folder = converse(tmp_path, Agent(instructions=""), NEVER_ANSWERS, during=interrupt)
    assert [event["event"] for event in events(folder, "model_request", "model_output")] == ["model_request"]


@pytest.mark.parametrize(("cancels", "last_words"), [(False, [script.FAREWELL]), (True, [])])
def test_a_realtime_model_owes_words_after_a_tool_unless_the_agent_cancels_them(tmp_path, cancels, last_words):
    async def run():
        async with aiohttp.ClientSession() as http:
            session = await new_realtime_session(Completions(script.TOOL), http)
            call = earwitness.livekit.record(session, tmp_path)
            if cancels:
                session.on("function_tools_executed", lambda event: event.cancel_tool_reply())
            await session.start(agent_whose_tool_returns({"id": "B17"}), record=False)
            for _ in ("the greeting", "the tool"):
                await session.generate_reply()
            await session.aclose()
        return finish(call)

    folder = asyncio.run(run())
    assert [output["text"] for output in events(folder, "model_output")] == [script.GREETING, *last_words]
    assert len(events(folder, "model_request")) == 2 + len(last_words)


def test_the_prompt_label_changes_with_the_prompt_and_only_then(tmp_path):
    prompts = ["Be brief.", "Be brief.", "Be kind."]
    first, same, other = (labels(converse(tmp_path, Agent(instructions=text))) for text in prompts)
    assert first == same and first["prompt"] != other["prompt"]
    assert first["model"] == other["model"] == script.MODEL


NODES = ["llm_node", "tts_node", "transcription_node", "realtime_audio_output_node"]


@pytest.mark.parametrize("node", NODES)
def test_a_node_gets_every_argument_and_its_stream_keeps_its_ways(tmp_path, node):
    class Stream:
        request_id, is_closed = "7", False

        async def __aiter__(self):
            yield "Hello."

        async def aclose(self):
            self.is_closed = True

    agent, stream, given = Agent(instructions=""), Stream(), []
    own_node = vars(agent)[node] = lambda *args, **kwargs: given.append((args, kwargs)) or stream

    async def call_node(_session, _services):
        assert getattr(agent, node) is not own_node
        output = getattr(agent, node)("first", [], "third", 4, later=True)
        assert [item async for item in output] == ["Hello."] and output.request_id == "7"
        await output.aclose()

    converse(tmp_path, agent, during=call_node)
    assert given == [(("first", [], "third", 4), {"later": True})] and stream.is_closed
    assert getattr(agent, node) is own_node, "the agent is left as it was found"


def test_an_event_that_a_later_release_drops_is_logged_and_the_rest_is_recorded(tmp_path, monkeypatch):
    names = [name for name in session_events.EventTypes.__args__ if name != "tool_execution_updated"]
    monkeypatch.setattr(session_events, "EventTypes", Literal[tuple(names)])
    folder = converse(tmp_path, Agent(instructions=""), ["Hello."])
    assert recorder_errors(folder) == ["this release of LiveKit Agents has no event tool_execution_updated"]
    assert events(folder, "model_output")[0]["text"] == "Hello."


def test_a_callers_line_is_timed_by_the_edges_of_speech_and_not_by_their_events(tmp_path):
    async def speak(session, _services):
        # The call's clock must have run for as long as the speech is set back.
        await asyncio.sleep(0.9)
        now_s = time.time()
        session._update_user_state("speaking", last_speaking_time=now_s - 0.9)
        session._update_user_state("listening", last_speaking_time=now_s - 0.4)
        session.emit(
            "user_input_transcribed", session_events.UserInputTranscribedEvent(transcript="Yes", is_final=True)
        )

    folder = converse(tmp_path, Agent(instructions=""), during=speak)
    [line], [timing] = events(folder, "transcript"), events(folder, "stage_timing")
    assert line["end_ms"] - line["t_ms"] == pytest.approx(500, abs=100) and timing["duration_ms"] >= 399


def caller_leaves(reason):
    def leave(room, caller):
        caller._info.disconnect_reason = reason
        room.emit("participant_disconnected", caller)

    return leave


@pytest.mark.parametrize(
    ("hang_up", "by", "reason"),
    [
        (caller_leaves(Reason.CLIENT_INITIATED), "caller", "client_initiated"),
        (caller_leaves(Reason.ROOM_DELETED), "agent", "room_deleted"),
        (caller_leaves(Reason.PARTICIPANT_REMOVED), "agent", "participant_removed"),
        (caller_leaves(Reason.SIP_TRUNK_FAILURE), None, "sip_trunk_failure"),
        (lambda room, _caller: room.emit("disconnected", Reason.ROOM_DELETED), "agent", "room_deleted"),
        (lambda _room, _caller: None, "agent", "user_initiated"),
    ],
)
def test_who_hung_up(tmp_path, hang_up, by, reason):
    """The room is not connected. It is made to emit what a server's messages would make it emit."""

    async def take_call(session, _services):
        off = dict.fromkeys(["audio_input", "audio_output", "text_input", "text_output"], False)
        room = rtc.Room()
        session._room_io = room_io.RoomIO(session, room, participant="caller", options=room_io.RoomOptions(**off))
        await session.room_io.start()
        caller = rtc.RemoteParticipant(participant_pb2.OwnedParticipant(info={"identity": "caller"}))
        room.emit("participant_connected", caller)
        await session.generate_reply(user_input=script.BOOK)
        hang_up(room, caller)
        await asyncio.sleep(0)

    folder = converse(tmp_path, Agent(instructions=""), during=take_call)
    [end] = events(folder, "call_end")
    assert (end.get("by"), end["reason"]) == (by, reason) and not recorder_errors(folder)
