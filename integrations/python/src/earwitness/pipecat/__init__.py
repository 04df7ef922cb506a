"""Records a Pipecat pipeline's call."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pipecat.pipeline.worker import PipelineWorker

from earwitness._follow.states import States, Tool
from earwitness._guard import never_raises
from earwitness._writer import DEFAULT_ROOT, DEFAULT_SAMPLE_RATE, CallWriter
from earwitness.pipecat._observer import CallObserver
from earwitness.pipecat._pipeline import follow_flow, initial_tools, on_caller_hang_up

if TYPE_CHECKING:
    from pipecat.flows import FlowManager

__all__ = ["record"]


def record(
    worker: PipelineWorker,
    root: str | os.PathLike[str] = DEFAULT_ROOT,
    *,
    flow: "FlowManager | None" = None,
    session_id: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> CallWriter:
    """Records the call that `worker` is about to run, into a new folder under `root`.

    With `flow`, each Flows node is a state. The writer closes itself, and is returned for events of your own.
    """
    tools = initial_tools(worker) or []
    sample_rate = _output_sample_rate(worker) or DEFAULT_SAMPLE_RATE
    call = CallWriter(root, session_id=session_id, labels=labels, tools=tools or None, sample_rate=sample_rate)
    _attach(call, worker, flow, tools)
    return call


@never_raises
def _output_sample_rate(worker: PipelineWorker) -> int:
    """The recording takes the agent's rate, so that the audio being judged is stored as it was sent."""
    return worker.params.audio_out_sample_rate


@never_raises
def _attach(call: CallWriter, worker: PipelineWorker, flow: "FlowManager | None", tools: list[Tool]) -> None:
    states = States(call, tools)
    observer = CallObserver(call, states, has_flow=flow is not None)
    worker.add_observer(observer)
    on_caller_hang_up(worker, observer.caller_hung_up)
    if flow is not None:
        follow_flow(flow, call, states)
