"""What no frame tells: the call's id, the first tools, the services' settings, and a caller who hangs up."""

from collections.abc import Callable, Iterator

from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregator
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.llm_service import LLMService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_input import BaseInputTransport

from earwitness._follow.labels import Labels
from earwitness._follow.states import Tool

HANG_UP_EVENT = "on_client_disconnected"
INSTRUCTION_ROLES = ("system", "developer")
# Where each carrier's serializer keeps the call's id, and then the stream's. None of them makes it public.
CALL_ID_NAMES = ("_call_sid", "_call_control_id", "_call_id", "_stream_sid", "_stream_id")


def carriers_call_id(worker: PipelineWorker) -> str | None:
    inputs = [processor for processor in processors(worker.pipeline) if isinstance(processor, BaseInputTransport)]
    serializers = [getattr(getattr(processor, "_params", None), "serializer", None) for processor in inputs]
    ids = [getattr(serializer, name, None) for serializer in serializers for name in CALL_ID_NAMES]
    return next((found for found in ids if found and isinstance(found, str)), None)


def context_tools(context: LLMContext) -> list[Tool]:
    schemas = getattr(context.tools, "standard_tools", [])
    return [Tool(name=schema.name, description=schema.description) for schema in schemas]


def initial_tools(worker: PipelineWorker) -> list[Tool]:
    for processor in processors(worker.pipeline):
        if isinstance(processor, LLMUserAggregator):
            return context_tools(processor.context)
    return []


def learn_labels(labels: Labels, service: FrameProcessor, context: LLMContext | None, at_ms: float) -> None:
    if isinstance(service, LLMService):
        settings = service.settings
        prompt = getattr(settings, "system_instruction", None) or _first_instruction(context)
        labels.learn(at_ms, model=settings.model, voice=_model_voice(settings), prompt=prompt)
    elif isinstance(service, TTSService):
        labels.learn(at_ms, voice=getattr(service.settings, "voice", None))


def _first_instruction(context: LLMContext | None) -> str | None:
    for message in context.get_messages() if context else []:
        if isinstance(message, dict) and message.get("role") in INSTRUCTION_ROLES:
            return str(message.get("content") or "")
    return None


def _model_voice(settings: object) -> object:
    """OpenAI Realtime keeps its voice deeper than the other speech-to-speech models do."""
    voice = settings
    for name in ("session_properties", "audio", "output", "voice"):
        voice = getattr(voice, name, None)
    return voice or getattr(settings, "voice", None)


def on_caller_hang_up(worker: PipelineWorker, callback: Callable[[], None]) -> None:
    """An input has no public way to its transport. One that keeps none has no caller who could hang up."""

    async def handler(*_args: object, **_kwargs: object) -> None:
        callback()

    for processor in processors(worker.pipeline):
        transport = getattr(processor, "_transport", None) if isinstance(processor, BaseInputTransport) else None
        if transport is not None and HANG_UP_EVENT in transport._event_handlers:
            transport.add_event_handler(HANG_UP_EVENT, handler)


def processors(parent: FrameProcessor) -> Iterator[FrameProcessor]:
    for processor in parent.processors:
        yield processor
        yield from processors(processor)
