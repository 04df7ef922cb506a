"""Records a Pipecat pipeline's call.

Pipecat is imported only inside the guard, since a release that lacks one of its names must not stop the agent.
"""

import contextlib
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from earwitness._versions import require_supported
from earwitness._writer import DEFAULT_ROOT, DEFAULT_SAMPLE_RATE, CallWriter

if TYPE_CHECKING:
    from pipecat.flows import FlowManager
    from pipecat.pipeline.worker import PipelineWorker

__all__ = ["record"]


def record(
    worker: "PipelineWorker",
    root: str | os.PathLike[str] = DEFAULT_ROOT,
    *,
    flow: "FlowManager | None" = None,
    session_id: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> CallWriter:
    """Records the call that `worker` is about to run, into a new folder under `root`.

    `session_id` defaults to the carrier's id for the call, by which `earwitness replay` finds the log.
    With `flow`, each Flows node is a state. The writer closes itself, and is returned for events of your own.
    """
    sample_rate, tools = DEFAULT_SAMPLE_RATE, None
    # There is no log yet. The default rate loses nothing, and a failure to read the tools recurs below.
    with contextlib.suppress(Exception):
        from earwitness.pipecat._pipeline import carriers_call_id, initial_tools

        session_id = session_id or carriers_call_id(worker)
        tools = initial_tools(worker)
        # The recording takes the agent's rate, so that the audio being judged is stored as it was sent.
        sample_rate = worker.params.audio_out_sample_rate
    call = CallWriter(root, session_id=session_id, labels=labels, tools=tools or None, sample_rate=sample_rate)
    with call.guard:
        require_supported("pipecat-ai")
        from earwitness.pipecat._observer import CallObserver

        CallObserver(call).attach(worker, flow)
    return call
