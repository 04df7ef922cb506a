"""Conversations with no audio through a real Pipecat pipeline and Flows."""

import asyncio
import contextlib
from types import SimpleNamespace

import pytest
from pipecat import flows
from pipecat.frames import frames
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
from pipecat.workers.runner import WorkerRunner

import earwitness.pipecat
from calls import events, labels, recorder_errors
from live import script
from live.pipecat_agent import Model, caller_turns, new_worker
from scripted import NEVER_ANSWERS, Completions, until

LAST_NODE = {"name": "last", "task_messages": []}


def first_node(result=None, next_node=LAST_NODE, **more):
    async def handle(_arguments, _flow):
        return result, next_node

    tool = flows.FlowsFunctionSchema(script.TOOL, script.TOOL_DESCRIPTION, {}, [], handle)
    return {"name": "first", "task_messages": [], "functions": [tool], **more}


@contextlib.asynccontextmanager
async def running_flow(root, completions, flow_class=flows.FlowManager):
    model, turns = Model(completions), LLMContextAggregatorPair(LLMContext(), user_params=caller_turns())
    worker = new_worker([turns.user(), model, turns.assistant()], 8000)
    flow = flow_class(worker=worker, llm=model, context_aggregator=turns)
    call = earwitness.pipecat.record(worker, root, flow=flow)
    started = asyncio.Event()
    worker.add_event_handler("on_pipeline_started", lambda *_arguments: started.set())
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())
    await started.wait()
    yield SimpleNamespace(flow=flow, worker=worker, folder=call.folder)
    await worker.stop_when_done()
    await running


def converse(root, node, *completions, flow_class=flows.FlowManager):
    async def run():
        services = Completions(*completions)
        async with running_flow(root, services, flow_class) as agent:
            await agent.flow.initialize(node)
            await until(lambda: services.requests == len(completions))
        return agent.folder

    return asyncio.run(run())


def state_ids(folder):
    return [state["state_id"] for state in events(folder, "state_enter")]


@pytest.mark.parametrize(
    ("result", "next_node", "handoff"), [(None, LAST_NODE, True), ({"id": "B17"}, LAST_NODE, None), (None, None, None)]
)
def test_only_a_function_that_moves_on_with_no_result_is_a_handoff(tmp_path, result, next_node, handoff):
    folder = converse(tmp_path, first_node(result, next_node), script.TOOL, ["Done."])
    [tool_result] = events(folder, "tool_result")
    assert tool_result.get("handoff") is handoff
    assert [output["text"] for output in events(folder, "model_output")] == ["Done."], "a tool call is not empty"
    assert not recorder_errors(folder)


def test_an_argument_that_a_later_flows_adds_reaches_it(tmp_path):
    given = []

    class LaterFlows(flows.FlowManager):
        async def _set_node(self, node_id, node_config, *more, **options):
            given.append((more, options.pop("reason", None)))
            await super()._set_node(node_id, node_config, **options)

        async def _execute_transition(self, transition):
            await self._set_node("last", transition["next_node"], 7, reason="booked")

    folder = converse(tmp_path, first_node(), script.TOOL, ["Done."], flow_class=LaterFlows)
    assert given == [((), None), ((7,), "booked")]
    assert state_ids(folder) == ["first", "last"] and not recorder_errors(folder)


def test_without_the_private_hook_the_public_one_is_used_or_else_the_log_says_so(tmp_path):
    class RenamedFlows(flows.FlowManager):
        async def _set_node(self, name, node, **options):
            await super()._set_node(name, node, **options)

    folder = converse(tmp_path, first_node(), script.TOOL, ["Done."], flow_class=RenamedFlows)
    assert events(folder, "model_output")[0]["text"] == "Done."
    if hasattr(flows, "NodeEntered"):
        assert list(dict.fromkeys(state_ids(folder))) == ["first", "last"] and not recorder_errors(folder)
        assert script.TOOL in [tool["name"] for state in events(folder, "state_enter") for tool in state["tools"]]
    else:
        assert recorder_errors(folder) == ["this release of Flows has no hook for its nodes that the recorder knows"]


@pytest.mark.parametrize("words", [[], [" ", "\n"]])
def test_a_completion_with_no_words_is_logged_as_empty(tmp_path, words):
    request, output = events(converse(tmp_path, first_node(), words), "model_request", "model_output")
    assert (output["text"], output["reply_id"]) == ("", request["reply_id"])


@pytest.mark.parametrize("stop", [frames.InterruptionFrame, frames.CancelFrame])
def test_a_cancelled_completion_is_not_logged_as_empty(tmp_path, stop):
    async def run():
        services = Completions(NEVER_ANSWERS)
        async with running_flow(tmp_path, services) as agent:
            await agent.flow.initialize(first_node())
            await until(lambda: services.requests)
            await (agent.worker.cancel() if stop is frames.CancelFrame else agent.worker.queue_frame(stop()))
        return agent.folder

    assert [event["event"] for event in events(asyncio.run(run()), "model_request", "model_output")] == [
        "model_request"
    ]


def test_the_prompt_label_changes_with_the_prompt_and_only_then(tmp_path):
    prompts = ["Be brief.", "Be brief.", "Be kind."]
    first, same, other = (labels(converse(tmp_path, first_node(role_message=text), ["Hi."])) for text in prompts)
    assert first == same and first["prompt"] != other["prompt"]
    assert first["model"] == other["model"] == script.MODEL


def test_a_model_that_was_never_asked_is_on_the_labels(tmp_path):
    assert labels(converse(tmp_path, first_node(respond_immediately=False)))["model"] == script.MODEL
