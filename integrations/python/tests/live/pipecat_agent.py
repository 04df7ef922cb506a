"""Answers one call with Pipecat and Flows, then exits."""

import asyncio
import json
import socket
import sys

import uvicorn
from fastapi import FastAPI, WebSocket
from loguru import logger
from openai.types.chat import ChatCompletionChunk
from pipecat.audio.vad.vad_analyzer import VADAnalyzer, VADParams
from pipecat.flows import FlowManager, FlowsFunctionSchema
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_service import SegmentedSTTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

import earwitness.pipecat
from live import script
from live.voices import LINE_RATE, is_speech


class EnergyDetector(VADAnalyzer):
    def num_frames_required(self):
        return self.sample_rate // 50

    def voice_confidence(self, buffer):
        return float(is_speech(buffer))


class Recogniser(SegmentedSTTService):
    def __init__(self, services):
        super().__init__(settings=STTSettings(model="scripted", language=None), ttfs_p99_latency=1.0)
        self._services = services

    async def run_stt(self, audio):
        yield frames.TranscriptionFrame(await self._services.transcribe(), user_id="caller", timestamp="")


class Model(OpenAILLMService):
    def __init__(self, services):
        super().__init__(api_key="unused")
        self._services = services

    def create_client(self, **_options):
        return None

    async def get_chat_completions(self, context):
        answer = await self._services.generate()
        if isinstance(answer, str):
            function = {"name": answer, "arguments": json.dumps(script.TOOL_ARGUMENTS)}
            return self._stream([{"tool_calls": [{"index": 0, "id": "call_1", "function": function}]}])
        return self._stream([{"content": word} for word in answer])

    async def _stream(self, deltas):
        for delta in deltas:
            choices = [{"index": 0, "delta": delta}]
            yield ChatCompletionChunk(id="1", created=0, model="", object="chat.completion.chunk", choices=choices)


class Synthesiser(TTSService):
    def __init__(self, services):
        settings = TTSSettings(model="scripted", voice=None, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)
        self._services = services

    async def run_tts(self, text, context_id):
        if pcm := await self._services.synthesise(text):
            yield frames.TTSAudioRawFrame(pcm, script.AGENT_RATE, 1, context_id=context_id)


class BeforeTransport(FrameProcessor):
    """Drops audio if that is the fault, and sees the transport stop speaking."""

    def __init__(self, services):
        super().__init__()
        self._services = services

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.BotStoppedSpeakingFrame):
            script.tell_carrier("quiet")
        if not (isinstance(frame, frames.TTSAudioRawFrame) and self._services.drops_audio):
            await self.push_frame(frame, direction)


def first_node(services):
    async def book(_arguments, _flow):
        return await services.book(), {"name": "booked", "task_messages": []}

    tool = FlowsFunctionSchema(script.TOOL, script.TOOL_DESCRIPTION, {"day": {"type": "string"}}, ["day"], book)
    greet = {"type": "tts_say", "text": script.GREETING}
    return {
        "name": "greeting",
        "task_messages": [],
        "functions": [tool],
        "pre_actions": [greet],
        "respond_immediately": False,
    }


def caller_turns():
    return LLMUserAggregatorParams(
        vad_analyzer=EnergyDetector(params=VADParams(start_secs=0.1, stop_secs=script.END_OF_SPEECH_S, min_volume=0)),
        user_turn_strategies=UserTurnStrategies(stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0.3)]),
        audio_idle_timeout=script.NEVER_S,
        user_turn_stop_timeout=script.NEVER_S,
    )


async def answer(websocket, services, root):
    # With auto_hang_up, the serializer would call Twilio's API.
    serializer = TwilioFrameSerializer("stream", params=TwilioFrameSerializer.InputParams(auto_hang_up=False))
    audio = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
    transport = FastAPIWebsocketTransport(websocket, audio)
    model = Model(services)
    turns = LLMContextAggregatorPair(LLMContext(), user_params=caller_turns())
    listening = [transport.input(), Recogniser(services), turns.user()]
    speaking = [Synthesiser(services), BeforeTransport(services), transport.output(), turns.assistant()]
    rates = PipelineParams(audio_in_sample_rate=LINE_RATE, audio_out_sample_rate=LINE_RATE)
    worker = PipelineWorker(Pipeline([*listening, model, *speaking]), params=rates, enable_rtvi=False)
    flow = FlowManager(worker=worker, llm=model, context_aggregator=turns)

    call = earwitness.pipecat.record(worker, root, flow=flow, session_id=f"pipecat-{services.fault}")

    @worker.event_handler("on_pipeline_started")
    async def start(*_arguments):
        script.tell_carrier(f"folder {call.folder}")
        await flow.initialize(first_node(services))

    @worker.event_handler("on_pipeline_error")
    async def fail(*_arguments):
        script.tell_carrier("failed")

    @transport.event_handler("on_client_disconnected")
    async def stop(*_arguments):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


async def serve(services, root):
    app = FastAPI()
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws_ping_interval=None))

    @app.websocket("/")
    async def stream(websocket: WebSocket):
        await websocket.accept()
        try:
            await answer(websocket, services, root)
        finally:
            server.should_exit = True

    with socket.create_server(("127.0.0.1", 0)) as listener:
        script.tell_carrier(f"port {listener.getsockname()[1]}")
        await server.serve([listener])


if __name__ == "__main__":
    logger.remove()
    logger.add(sys.stderr, level="WARNING")
    asyncio.run(serve(script.Services(script.Fault(sys.argv[1])), sys.argv[2]))
