"""Reads a call from the frames that pass through its pipeline."""

import asyncio
import math

from pipecat.frames import frames
from pipecat.observers.base_observer import BaseObserver, FramePushed
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.llm_service import LLMService
from pipecat.services.stt_service import STTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.utils.errors import ErrorCategory

from earwitness._follow.caller import CallerSpeech
from earwitness._follow.states import States
from earwitness._guard import never_raises
from earwitness._writer import CallWriter, Party
from earwitness.pipecat._pipeline import context_tools
from earwitness.pipecat._replies import Replies

NANOSECONDS_PER_MS = 1_000_000


class CallObserver(BaseObserver):
    """Pipecat gives each observer its own queue, so no frame waits for this one."""

    def __init__(self, call: CallWriter, states: States, *, has_flow: bool) -> None:
        super().__init__()
        self._call = call
        self._states = states
        self._has_flow = has_flow
        self._caller = CallerSpeech(call)
        self._replies = Replies(call)
        self._ended_by: Party | None = None
        self._end_reason: str | None = None
        self._hung_up_ms: float | None = None
        self._clock_offset_ms = -math.inf

    async def on_push_frame(self, data: FramePushed) -> None:
        self._observe(data)

    async def cleanup(self) -> None:
        await super().cleanup()  # type: ignore[no-untyped-call]
        end_ms = self._call.now_ms() if self._hung_up_ms is None else self._hung_up_ms
        never_raises(self._replies.end_all)("call_ended", end_ms)
        self._call.close(by=self._ended_by, reason=self._end_reason, at_ms=end_ms)
        # The call is over, and its process may exit without running exit handlers.
        await asyncio.to_thread(self._call.wait)

    def caller_hung_up(self) -> None:
        if self._ended_by is None:
            self._ended_by, self._hung_up_ms = "caller", self._call.now_ms()

    @never_raises
    def _observe(self, data: FramePushed) -> None:
        frame, source = data.frame, data.source
        # A broadcast frame is two objects, one for each direction.
        if frame.broadcast_sibling_id is not None and data.direction is FrameDirection.UPSTREAM:
            return
        if not (data.first_push or isinstance(source, TTSService | BaseOutputTransport) or _is_model_input(data)):
            return
        at_ms = self._pushed_at_ms(data)

        if _is_model_input(data):
            self._follow_tools(frame, at_ms)
        if isinstance(source, BaseOutputTransport):
            self._record_sent_audio(frame, at_ms)
            self._replies.from_transport(frame, at_ms)
        elif isinstance(source, TTSService):
            self._replies.from_synthesiser(frame, at_ms, is_its_own=data.first_push)
        elif isinstance(source, LLMService) and data.first_push:
            self._replies.from_model(frame, at_ms)
        if data.first_push:
            self._follow_caller(frame, source, at_ms)
            self._follow_tool_call(frame, at_ms)
            self._follow_pipeline(frame, source, at_ms)

    def _pushed_at_ms(self, data: FramePushed) -> float:
        """A frame is seen some time after it was pushed, and is stamped on the pipeline's clock."""
        offset_ms = self._call.now_ms() - data.source.get_clock().get_time() / NANOSECONDS_PER_MS
        # A delay between the two readings makes the offset too small, so the largest is the truest.
        self._clock_offset_ms = max(self._clock_offset_ms, offset_ms)
        return self._clock_offset_ms + data.timestamp / NANOSECONDS_PER_MS

    def _record_sent_audio(self, frame: frames.Frame, at_ms: float) -> None:
        if isinstance(frame, frames.OutputAudioRawFrame) and frame.transport_destination is None:
            self._call.agent_audio(frame.audio, frame.sample_rate, channels=frame.num_channels, at_ms=at_ms)
        elif isinstance(frame, frames.InterruptionFrame):
            self._call.clear_agent_audio(at_ms=at_ms)

    def _follow_tools(self, frame: frames.Frame, at_ms: float) -> None:
        # A flow declares its tools with each node, and a request from the node before may still be on its way.
        if isinstance(frame, frames.LLMContextFrame) and not self._has_flow:
            self._states.offered_to_model(context_tools(frame.context), at_ms)

    def _follow_caller(self, frame: frames.Frame, source: FrameProcessor, at_ms: float) -> None:
        match frame:
            case frames.InputAudioRawFrame() if isinstance(source, BaseInputTransport):
                self._call.caller_audio(frame.audio, frame.sample_rate, channels=frame.num_channels, at_ms=at_ms)
            case frames.VADUserStartedSpeakingFrame():
                self._caller.started(at_ms - 1000 * frame.start_secs)
            case frames.VADUserStoppedSpeakingFrame():
                self._caller.stopped(at_ms - 1000 * frame.stop_secs)
            case frames.TranscriptionFrame():
                self._caller.transcribed(frame.text, at_ms)
            case frames.UserStoppedSpeakingFrame():
                self._call.event("end_of_turn", at_ms=at_ms)
            case frames.InputDTMFFrame():
                self._call.event("dtmf", at_ms=at_ms, digit=frame.button.value)
            case frames.InterruptionFrame():
                self._replies.interrupt(at_ms)

    def _follow_tool_call(self, frame: frames.Frame, at_ms: float) -> None:
        match frame:
            case frames.FunctionCallInProgressFrame():
                self._call.event(
                    "tool_call",
                    at_ms=at_ms,
                    reply_id=self._replies.at_model.id if self._replies.at_model else None,
                    id=frame.tool_call_id,
                    name=frame.function_name,
                    arguments=frame.arguments,
                )
            case frames.FunctionCallResultFrame() if frame.properties is None or frame.properties.is_final:
                result = frame.error or frame.result
                self._call.event(
                    "tool_result", at_ms=at_ms, id=frame.tool_call_id, status=_status(frame), result=result
                )
            case frames.FunctionCallCancelFrame():
                # It was stopped part of the way, and may have done its work.
                self._call.event("tool_result", at_ms=at_ms, id=frame.tool_call_id, status="unknown", code="cancelled")

    def _follow_pipeline(self, frame: frames.Frame, source: FrameProcessor, at_ms: float) -> None:
        match frame:
            case frames.ErrorFrame():
                stage = _failed_stage(frame, frame.processor or source)
                reply = {"model": self._replies.at_model, "tts": self._replies.at_synthesiser}.get(stage or "")
                if reply:
                    reply.failed(stage, frame.error, at_ms)
                else:
                    self._call.event("error", at_ms=at_ms, stage=stage, reason=frame.error)
            case frames.EndFrame() | frames.CancelFrame():
                # A cancelled pipeline does not say who ended the call; an orderly end is the agent's choice.
                if self._ended_by is None and isinstance(frame, frames.EndFrame):
                    self._ended_by = "agent"
                if frame.reason:
                    self._end_reason = str(frame.reason)


def _is_model_input(data: FramePushed) -> bool:
    return isinstance(data.frame, frames.LLMContextFrame) and isinstance(data.destination, LLMService)


def _status(frame: frames.FunctionCallResultFrame) -> str | None:
    """None leaves it to the reader of the log, which tells an error from the result itself."""
    if frame.error:
        return "error"
    no_handler = LLMService.MISSING_FUNCTION_CALL_MESSAGE_TEMPLATE.format(function_name=frame.function_name)
    return "unrouted" if frame.result == no_handler else None


def _failed_stage(frame: frames.ErrorFrame, processor: FrameProcessor) -> str | None:
    match processor:
        case TTSService():
            return "tts"
        case STTService():
            return "transcription"
        case LLMService():
            # The model's service runs the tools, and reports their exceptions as the application's.
            return "tool" if frame.category is ErrorCategory.APPLICATION else "model"
        case BaseInputTransport() | BaseOutputTransport():
            return "transport"
    return None
