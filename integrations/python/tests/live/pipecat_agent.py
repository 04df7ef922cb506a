"""Answers one call with Pipecat, then exits. It uses Flows and a text model, or else a speech-to-speech model."""

import asyncio
import json
import socket
import sys
from unittest import mock

import uvicorn
from fastapi import FastAPI, WebSocket
from loguru import logger
from openai.types.chat import ChatCompletionChunk
from pipecat.audio.vad.vad_analyzer import VADAnalyzer, VADParams
from pipecat.flows import FlowManager, FlowsFunctionSchema
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import FunctionSchema, LLMContext, ToolsSchema
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_service import SegmentedSTTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.turns.user_start import VADUserTurnStartStrategy
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies, UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

import earwitness.pipecat
from live import script, speech_models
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
        super().__init__(api_key="unused", settings=self.Settings(model=script.MODEL, system_instruction=script.PROMPT))
        self._services = services

    def create_client(self, **_options):
        return mock.AsyncMock()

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
        settings = TTSSettings(model="scripted", voice=script.VOICE, language=None)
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


def caller_turns(yields=True):
    start = None if yields else [VADUserTurnStartStrategy(enable_interruptions=False)]
    stop = [SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0.3)]
    return LLMUserAggregatorParams(
        vad_analyzer=EnergyDetector(params=VADParams(start_secs=0.1, stop_secs=script.END_OF_SPEECH_S, min_volume=0)),
        user_turn_strategies=UserTurnStrategies(start=start, stop=stop),
        audio_idle_timeout=script.NEVER_S,
        user_turn_stop_timeout=script.NEVER_S,
    )


async def openai_realtime(services):
    """The service finds the caller's turns, and there is no local voice detector."""
    from pipecat.services.openai.realtime import events
    from pipecat.services.openai.realtime.llm import OpenAIRealtimeLLMService as Service

    address = await speech_models.serve(speech_models.OpenAIRealtime, services)
    session = events.SessionProperties(audio=events.AudioConfiguration(output=events.AudioOutput(voice=script.VOICE)))
    settings = Service.Settings(model=script.MODEL, system_instruction=script.PROMPT, session_properties=session)
    turns = LLMUserAggregatorParams(
        user_turn_strategies=ExternalUserTurnStrategies(), user_turn_stop_timeout=script.NEVER_S
    )
    return Service(api_key="unused", base_url=f"ws://{address}", settings=settings), turns


async def gemini_live(services):
    # Google's client takes seconds to import, which the other calls are spared.
    from google.genai.types import HttpOptions
    from pipecat.services.google.gemini_live.llm import GeminiLiveLLMService as Service

    server_tls, client_tls = speech_models.loopback_tls()
    address = await speech_models.serve(speech_models.GeminiLive, services, server_tls)
    options = HttpOptions(base_url=f"https://{address}", async_client_args={"ssl": client_tls})
    settings = Service.Settings(model=script.MODEL, system_instruction=script.PROMPT, voice=script.VOICE)
    return Service(api_key="unused", http_options=options, settings=settings), caller_turns()


def new_worker(processors, sample_rate):
    rates = PipelineParams(audio_in_sample_rate=sample_rate, audio_out_sample_rate=sample_rate)
    return PipelineWorker(Pipeline(processors), params=rates, enable_rtvi=False)


def with_flows(transport, services):
    """Returns the worker, its flow, and what starts the conversation."""
    model = Model(services)
    user_params = caller_turns(yields=services.fault is not script.Fault.NO_YIELD)
    turns = LLMContextAggregatorPair(LLMContext(), user_params=user_params)
    listening = [transport.input(), Recogniser(services), turns.user()]
    speaking = [Synthesiser(services), BeforeTransport(services), transport.output(), turns.assistant()]
    worker = new_worker([*listening, model, *speaking], LINE_RATE)
    flow = FlowManager(worker=worker, llm=model, context_aggregator=turns)
    return worker, flow, lambda: flow.initialize(first_node(services))


def with_speech_model(transport, services, model, user_params):
    async def book(parameters):
        await parameters.result_callback(await services.book())

    model.register_function(script.TOOL, book)
    tool = FunctionSchema(script.TOOL, script.TOOL_DESCRIPTION, {"day": {"type": "string"}}, ["day"])
    context = LLMContext([{"role": "user", "content": "Greet me."}], ToolsSchema([tool]))
    turns = LLMContextAggregatorPair(context, user_params=user_params)
    speaking = [BeforeTransport(services), transport.output(), turns.assistant()]
    worker = new_worker([transport.input(), turns.user(), model, *speaking], speech_models.RATE)
    return worker, None, lambda: worker.queue_frame(frames.LLMRunFrame())


async def answer(websocket, services, root, speech_model):
    _, opening = await parse_telephony_websocket(websocket)
    # With auto_hang_up, the serializer would call Twilio's API.
    params = TwilioFrameSerializer.InputParams(auto_hang_up=False)
    serializer = TwilioFrameSerializer(opening["stream_id"], opening["call_id"], params=params)
    audio = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
    transport = FastAPIWebsocketTransport(websocket, audio)
    if speech_model:
        connect = {"openai": openai_realtime, "gemini": gemini_live}[speech_model]
        worker, flow, begin = with_speech_model(transport, services, *await connect(services))
    else:
        worker, flow, begin = with_flows(transport, services)

    call = earwitness.pipecat.record(worker, root, flow=flow)

    @worker.event_handler("on_pipeline_started")
    async def start(*_arguments):
        script.tell_carrier(f"folder {call.folder}")
        await begin()

    @worker.event_handler("on_pipeline_error")
    async def fail(*_arguments):
        script.tell_carrier("failed")

    @transport.event_handler("on_client_disconnected")
    async def stop(*_arguments):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()
    # On a loaded machine the files can take longer than the recorder waits for them at exit.
    call.wait(script.NEVER_S)


async def serve(services, root, speech_model):
    app = FastAPI()
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws_ping_interval=None))

    @app.websocket("/")
    async def stream(websocket: WebSocket):
        await websocket.accept()
        try:
            await answer(websocket, services, root, speech_model)
        finally:
            server.should_exit = True

    with socket.create_server(("127.0.0.1", 0)) as listener:
        script.tell_carrier(f"port {listener.getsockname()[1]}")
        await server.serve([listener])


if __name__ == "__main__":
    logger.remove()
    logger.add(sys.stderr, level="WARNING")
    asyncio.run(serve(script.Services(script.Fault(sys.argv[1])), *sys.argv[2:]))
