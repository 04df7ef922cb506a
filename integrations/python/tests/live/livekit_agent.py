"""Answers one call with LiveKit Agents, then exits."""

import asyncio
import json
import sys
import time

import aiohttp
import websockets
from livekit.agents import Agent, AgentSession, APIConnectOptions, CloseReason, function_tool, llm, stt, tts, vad
from livekit.agents.voice.agent_session import SessionConnectOptions

import earwitness.livekit
from live import script, speech_models
from live.livekit_line import LineInput, LineOutput
from live.voices import is_speech

NO_RETRY = APIConnectOptions(max_retry=0, timeout=script.NEVER_S)
START_OF_SPEECH_S = 0.1


class EnergyDetector(vad.VAD):
    def __init__(self):
        super().__init__(capabilities=vad.VADCapabilities(update_interval=0.02))

    def stream(self):
        return EnergyStream(self)


class EnergyStream(vad.VADStream):
    async def _main_task(self):
        self._speaking, self._speech_s, self._silence_s = False, 0.0, 0.0
        async for frame in self._input_ch:
            if not isinstance(frame, self._FlushSentinel):
                self._hear(frame)

    def _hear(self, frame):
        loud = is_speech(frame.data)
        self._silence_s = 0.0 if loud else self._silence_s + frame.duration
        self._speech_s = self._speech_s + frame.duration if loud or self._speaking else 0.0
        self._emit(vad.VADEventType.INFERENCE_DONE, frame, loud)
        if not self._speaking and self._speech_s >= START_OF_SPEECH_S:
            self._speaking = True
            self._emit(vad.VADEventType.START_OF_SPEECH, frame, loud)
        elif self._speaking and self._silence_s >= script.END_OF_SPEECH_S:
            self._speaking = False
            self._emit(vad.VADEventType.END_OF_SPEECH, frame, loud)

    def _emit(self, kind, frame, loud):
        event = vad.VADEvent(kind, 0, time.time(), self._speech_s, self._silence_s, [frame], speaking=self._speaking)
        event.raw_accumulated_speech = self._speech_s if loud else 0.0
        event.raw_accumulated_silence = self._silence_s
        self._event_ch.send_nowait(event)


class Recogniser(stt.STT):
    def __init__(self, services):
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))
        self._services = services

    async def _recognize_impl(self, buffer, **_options):
        words = stt.SpeechData(language="en", text=await self._services.transcribe())
        return stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[words])


class Model(llm.LLM):
    def __init__(self, services):
        super().__init__()
        self.services = services

    @property
    def model(self):
        return script.MODEL

    def chat(self, *, chat_ctx, tools=None, **_options):
        return ModelStream(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=NO_RETRY)


class ModelStream(llm.LLMStream):
    async def _run(self):
        answer = await self._llm.services.generate()
        if isinstance(answer, str):
            tool_call = llm.FunctionToolCall(name=answer, arguments=json.dumps(script.TOOL_ARGUMENTS), call_id="call_1")
            deltas = [llm.ChoiceDelta(tool_calls=[tool_call])]
        else:
            deltas = [llm.ChoiceDelta(content=word) for word in answer]
        for delta in deltas:
            self._event_ch.send_nowait(llm.ChatChunk(id="1", delta=delta))


class Synthesiser(tts.TTS):
    def __init__(self, services):
        capabilities = tts.TTSCapabilities(streaming=False)
        super().__init__(capabilities=capabilities, sample_rate=script.AGENT_RATE, num_channels=1)
        self.services = services
        self.voice = script.VOICE

    def synthesize(self, text, **_options):
        return SynthesisStream(tts=self, input_text=text, conn_options=NO_RETRY)


class SynthesisStream(tts.ChunkedStream):
    async def _run(self, output_emitter):
        output_emitter.initialize(request_id="1", sample_rate=script.AGENT_RATE, num_channels=1, mime_type="audio/pcm")
        output_emitter.push(await self._tts.services.synthesise(self.input_text))


class Greeting(Agent):
    def __init__(self, services):
        super().__init__(instructions=script.PROMPT)
        self._services = services

    async def on_enter(self):
        self.session.say(script.GREETING)

    @function_tool(name=script.TOOL, description=script.TOOL_DESCRIPTION)
    async def book(self, day: str):
        await self._services.book()
        return Booked(self._services)


class Booked(Agent):
    def __init__(self, services):
        super().__init__(instructions="")
        self._services = services

    async def on_enter(self):
        self.session.generate_reply()

    async def tts_node(self, text, model_settings):
        async for frame in Agent.default.tts_node(self, text, model_settings):
            if not self._services.drops_audio:
                yield frame


class SpeechToSpeech(Agent):
    def __init__(self, services):
        super().__init__(instructions=script.PROMPT)
        self._services = services

    async def on_enter(self):
        self.session.generate_reply()

    @function_tool(name=script.TOOL, description=script.TOOL_DESCRIPTION)
    async def book(self, day: str):
        return await self._services.book()


async def new_realtime_session(services, http):
    from livekit.plugins.openai.realtime import RealtimeModel

    address = await speech_models.serve(speech_models.OpenAIRealtime, services)
    connection = {"base_url": f"http://{address}/v1", "http_session": http, "conn_options": NO_RETRY}
    model = RealtimeModel(model=script.MODEL, voice=script.VOICE, api_key="unused", **connection)
    turns = {"turn_detection": "realtime_llm", "interruption": {"mode": "vad"}}
    return AgentSession(llm=model, vad=None, turn_handling=turns, aec_warmup_duration=None)


def new_session(services):
    interruption = {"mode": "vad", "min_duration": 0.3, "false_interruption_timeout": script.NEVER_S}
    return AgentSession(
        vad=EnergyDetector(),
        stt=Recogniser(services),
        llm=Model(services),
        tts=Synthesiser(services),
        # LiveKit's other ways to detect a turn or an interruption call its cloud.
        turn_handling={"turn_detection": "vad", "interruption": interruption},
        conn_options=SessionConnectOptions(tts_conn_options=NO_RETRY),
        aec_warmup_duration=None,
    )


async def answer(socket, session, agent, services, root):
    call = earwitness.livekit.record(session, root, session_id=f"livekit-{services.fault}")

    output = LineOutput(socket)
    session.input.audio, session.output.audio = LineInput(socket), output
    output.on("playback_finished", lambda _event: script.tell_carrier("quiet"))
    session.on("error", lambda _event: script.tell_carrier("failed"))
    playing = asyncio.create_task(output.play())
    await session.start(agent, record=False)
    script.tell_carrier(f"folder {call.folder}")
    await socket.wait_closed()
    # This is how a room closes the session when its participant leaves.
    await session._aclose_impl(reason=CloseReason.PARTICIPANT_DISCONNECTED)
    playing.cancel()
    # On a loaded machine the files can take longer than the recorder waits for them at exit.
    call.wait(script.NEVER_S)


async def serve(services, root, speech_model):
    sockets = asyncio.Queue()

    async def accept(socket):
        sockets.put_nowait(socket)
        await socket.wait_closed()

    async with websockets.serve(accept, "127.0.0.1", 0, ping_interval=None) as server, aiohttp.ClientSession() as http:
        if speech_model:
            session, agent = await new_realtime_session(services, http), SpeechToSpeech(services)
        else:
            session, agent = new_session(services), Greeting(services)
        script.tell_carrier(f"port {server.sockets[0].getsockname()[1]}")
        await answer(await sockets.get(), session, agent, services, root)


if __name__ == "__main__":
    asyncio.run(serve(script.Services(script.Fault(sys.argv[1])), *sys.argv[2:]))
