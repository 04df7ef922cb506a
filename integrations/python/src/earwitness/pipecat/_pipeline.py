"""What no frame tells: the first tools, a caller who hangs up, and Flows nodes.

Every use of Pipecat's private names is here. If one of them changes, only that fact goes unlogged.
"""

import inspect
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregator
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.transports.base_input import BaseInputTransport

from earwitness._follow.states import States, Tool
from earwitness._guard import never_raises
from earwitness._writer import CallWriter

if TYPE_CHECKING:
    from pipecat.flows import FlowManager, NodeConfig

HANG_UP_EVENT = "on_client_disconnected"


def context_tools(context: LLMContext) -> list[Tool]:
    schemas = getattr(context.tools, "standard_tools", [])
    return [Tool(name=schema.name, description=schema.description) for schema in schemas]


@never_raises
def initial_tools(worker: PipelineWorker) -> list[Tool]:
    for processor in _processors(worker.pipeline):
        if isinstance(processor, LLMUserAggregator):
            return context_tools(processor.context)
    return []


@never_raises
def on_caller_hang_up(worker: PipelineWorker, callback: Callable[[], None]) -> None:
    async def handler(*_arguments: object) -> None:
        callback()

    for processor in _processors(worker.pipeline):
        transport = getattr(processor, "_transport", None) if isinstance(processor, BaseInputTransport) else None
        if transport is not None and HANG_UP_EVENT in transport._event_handlers:
            transport.add_event_handler(HANG_UP_EVENT, handler)


def follow_flow(flow: "FlowManager", call: CallWriter, states: States) -> None:
    set_node = flow._set_node

    async def log_and_set_node(node_id: str, node_config: "NodeConfig") -> None:
        _log_node(flow, node_id, node_config, states, call.now_ms())
        await set_node(node_id, node_config)

    flow._set_node = log_and_set_node  # type: ignore[method-assign]


@never_raises
def _log_node(flow: "FlowManager", node_id: str, node: "NodeConfig", states: States, at_ms: float) -> None:
    tools = [
        Tool(name=function.__name__, description=inspect.getdoc(function))
        if callable(function)
        else Tool(name=function.name, description=function.description)
        for function in [*flow._global_functions, *node.get("functions", [])]
    ]
    states.enter(node_id, tools, at_ms, speech="dynamic" if node.get("respond_immediately", True) else "none")


def _processors(parent: FrameProcessor) -> Iterator[FrameProcessor]:
    for processor in parent.processors:
        yield processor
        yield from _processors(processor)
