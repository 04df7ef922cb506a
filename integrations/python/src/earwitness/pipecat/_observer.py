"""Reads a call from the frames that pass through its pipeline."""

import asyncio
import math
from typing import TYPE_CHECKING

from pipecat.frames import frames
from pipecat.observers.base_observer import BaseObserver, FramePushed
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.llm_service import LLMService
from pipecat.services.stt_service import STTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.utils.errors import ErrorCategory

from earwitness._follow.caller import CallerSpeech
from earwitness._follow.labels import Labels
from earwitness._follow.states import States
from earwitness._guard import never_raises
from earwitness._writer import CallWriter, Party
from earwitness.pipecat._pipeline import context_tools, initial_tools, learn_labels, on_caller_hang_up, processors
from earwitness.pipecat._replies import Replies
from earwitness.pipecat._tools import log_tool_frame

if TYPE_CHECKING:
    from pipecat.flows import FlowManager

NANOSECONDS_PER_MS = 1_000_000


class CallObserver(BaseObserver):
    """Pipecat gives each observer its own queue, so no frame waits for this one."""

    def __init__(self, call: CallWriter) -> None:
        super().__init__()
        self.guard = call.guard
        self._call = call
        self._states = States(call)
        self._nodes_declare_tools = False
        self._labels = Labels(call)
        self._processors: list[FrameProcessor] = []
        self._context: LLMContext | None = None
        self._caller = CallerSpeech(call)
        self._has_voice_detector = False
        self._replies = Replies(call)
        self._completions = self._replies.completions
        self._ended_by: Party | None = None
        self._end_reason: str | None = None
        self._hung_up_ms: float | None = None
        self._clock_offset_ms = -math.inf

    def attach(self, worker: PipelineWorker, flow: "FlowManager | None") -> None:
        """Each part is guarded alone, so that the rest is recorded when one fails."""
        worker.add_observer(self)
        with self.guard:
            self._processors = list(processors(worker.pipeline))
            self._states = States(self._call, initial_tools(worker))
        with self.guard:
            on_caller_hang_up(worker, self._caller_hung_up)
        if flow is not None:
            with self.guard:
                from earwitness.pipecat._flows import NodeFollower

                self._nodes_declare_tools = NodeFollower(self._call, self._states, flow).attach()

    async def on_push_frame(self, data: FramePushed) -> None:
        self._observe(data)

    async def cleanup(self) -> None:
        await super().cleanup()  # type: ignore[no-untyped-call]
        end_ms = self._call.now_ms() if self._hung_up_ms is None else self._hung_up_ms
        with self.guard:
            self._replies.end_all("call_ended", end_ms)
        with self.guard:
            # A service that never answered must be on the labels too, or its calls would not count against it.
            for processor in self._processors:
                learn_labels(self._labels, processor, self._context, end_ms)
        self._call.close(by=self._ended_by, reason=self._end_reason, at_ms=end_ms)
        with self.guard:
            # The call is over, and its process may exit without running exit handlers.
            await asyncio.to_thread(self._call.wait)

    def _caller_hung_up(self) -> None:
        if self._ended_by is None:
            self._ended_by, self._hung_up_ms = "caller", self._call.now_ms()

    @never_raises
    def _observe(self, data: FramePushed) -> None:
        frame, source = data.frame, data.source
        self._follow_cancellation(data)
        # A broadcast frame is two objects, one for each direction.
        if frame.broadcast_sibling_id is not None and data.direction is FrameDirection.UPSTREAM:
            return
        if not (data.first_push or isinstance(source, TTSService | BaseOutputTransport) or _is_model_input(data)):
            return
        at_ms = self._pushed_at_ms(data)
        self._completions.settle(at_ms)

        if isinstance(frame, frames.LLMContextFrame) and _is_model_input(data):
            self._follow_context(frame.context, at_ms)
        if isinstance(source, BaseOutputTransport):
            self._record_sent_audio(frame, at_ms)
            self._replies.from_transport(frame, at_ms)
        elif isinstance(source, TTSService):
            self._replies.from_synthesiser(frame, at_ms, is_its_own=data.first_push)
        elif isinstance(source, LLMService) and data.first_push:
            self._replies.from_model(frame, at_ms)
        if data.first_push:
            self._follow_caller(frame, source, at_ms)
            log_tool_frame(self._call, frame, self._replies.at_model, at_ms)
            self._follow_pipeline(frame, source, at_ms)

    def _follow_cancellation(self, data: FramePushed) -> None:
        """The model cancels its completion between taking one of these frames and passing it on."""
        if isinstance(data.frame, frames.InterruptionFrame | frames.CancelFrame):
            if isinstance(data.destination, LLMService):
                self._completions.is_being_cancelled = True
            elif isinstance(data.source, LLMService) and isinstance(data.frame, frames.InterruptionFrame):
                self._completions.is_being_cancelled = False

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

    def _follow_context(self, context: LLMContext, at_ms: float) -> None:
        self._context = context
        self._completions.context_given(at_ms)
        # A flow declares its tools with each node, and a request from the node before may still be on its way.
        if not self._nodes_declare_tools:
            self._states.offered_to_model(context_tools(context), at_ms)

    def _follow_caller(self, frame: frames.Frame, source: FrameProcessor, at_ms: float) -> None:
        match frame:
            case frames.InputAudioRawFrame() if isinstance(source, BaseInputTransport):
                self._call.caller_audio(frame.audio, frame.sample_rate, channels=frame.num_channels, at_ms=at_ms)
            case frames.VADUserStartedSpeakingFrame():
                self._has_voice_detector = True
                self._caller.started(at_ms - 1000 * frame.start_secs)
            case frames.VADUserStoppedSpeakingFrame():
                self._caller.stopped(at_ms - 1000 * frame.stop_secs)
            # A service's own detector does not say how long ago the edge was, so a local one outranks it.
            case frames.ProposedUserStartedSpeakingFrame():
                self._completions.caller_started()
                if not self._has_voice_detector:
                    self._caller.started(at_ms)
            case frames.ProposedUserStoppedSpeakingFrame():
                self._completions.caller_finished(at_ms)
                if not self._has_voice_detector:
                    self._caller.stopped(at_ms)
            case frames.TranscriptionFrame():
                self._caller.transcribed(frame.text, at_ms)
            case frames.UserStartedSpeakingFrame():
                self._completions.caller_started()
            case frames.UserStoppedSpeakingFrame():
                self._completions.caller_finished(at_ms)
                self._call.event("end_of_turn", at_ms=at_ms)
            case frames.InputDTMFFrame():
                self._call.event("dtmf", at_ms=at_ms, digit=frame.button.value)
            case frames.InterruptionFrame():
                self._replies.interrupt(at_ms)

    def _follow_pipeline(self, frame: frames.Frame, source: FrameProcessor, at_ms: float) -> None:
        match frame:
            case frames.LLMServiceMetadataFrame() if frame.is_realtime_service:
                self._completions.is_speech_to_speech = True
                self._caller.transcript_delays_reply = False
            case frames.LLMFullResponseStartFrame() | frames.TTSStartedFrame():
                learn_labels(self._labels, source, self._context, at_ms)
            case frames.FunctionCallResultFrame():
                self._completions.tool_answered(at_ms)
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
