"""Servers on loopback that speak the protocols of OpenAI Realtime and Gemini Live, and follow the script."""

import asyncio
import base64
import contextlib
import itertools
import json
import ssl
import subprocess
import tempfile
from pathlib import Path

import websockets

from live import script
from live.voices import AGENT_VOICE, is_speech, speak

RATE = script.AGENT_RATE
CHUNK_BYTES = RATE // 2


class SpeechModel:
    """One connection. It finds the caller's turns in their audio, as the real services do."""

    def __init__(self, socket, services):
        self._socket = socket
        self._services = services
        self._is_hearing = False
        self._silence_s = 0.0
        self._jobs = asyncio.Queue()

    async def run(self):
        worker = asyncio.create_task(self._work())
        with contextlib.suppress(websockets.ConnectionClosed):
            await self.connected()
            async for text in self._socket:
                await self.received(json.loads(text))
        worker.cancel()

    async def connected(self):
        pass

    async def caller_started(self):
        pass

    async def _work(self):
        while True:
            await (await self._jobs.get())()

    async def _hear(self, encoded):
        pcm = base64.urlsafe_b64decode(encoded)
        if is_speech(pcm):
            self._silence_s = 0.0
            if not self._is_hearing:
                self._is_hearing = True
                await self.caller_started()
        elif self._is_hearing:
            self._silence_s += len(pcm) / 2 / RATE
            if self._silence_s >= script.END_OF_SPEECH_S:
                self._is_hearing = False
                self._jobs.put_nowait(self.caller_finished)


async def greeting():
    await asyncio.sleep(script.SERVICE_DELAY_S)
    return [script.GREETING]


def audio_chunks(words):
    pcm = speak("".join(words).strip(), AGENT_VOICE, RATE)
    return [base64.b64encode(pcm[at : at + CHUNK_BYTES]).decode() for at in range(0, len(pcm), CHUNK_BYTES)]


class OpenAIRealtime(SpeechModel):
    def __init__(self, socket, services):
        super().__init__(socket, services)
        self._ids = (f"id_{number}" for number in itertools.count())
        self._has_greeted = False
        self._last_item_id = self._caller_item_id = None

    async def connected(self):
        await self._send("session.created", session={"type": "realtime"})

    async def received(self, event):
        match event["type"]:
            case "session.update":
                await self._send("session.updated", session={"type": "realtime"})
            case "conversation.item.create":
                await self._add_item(event["item"])
            case "input_audio_buffer.append":
                await self._hear(event["audio"])
            case "response.create":
                generate = self._services.generate if self._has_greeted else greeting
                self._has_greeted = True
                self._jobs.put_nowait(lambda: self._respond(generate, event.get("response", {}).get("metadata")))

    async def caller_started(self):
        self._caller_item_id = next(self._ids)
        await self._send("input_audio_buffer.speech_started", item_id=self._caller_item_id, audio_start_ms=0)

    async def caller_finished(self):
        item_id = self._caller_item_id
        await self._send("input_audio_buffer.speech_stopped", item_id=item_id, audio_end_ms=0)
        await self._add_item({"id": item_id, "type": "message", "role": "user", "content": [{"type": "input_audio"}]})
        heard = []

        async def generate():
            heard.append(await self._services.transcribe())
            return await self._services.generate()

        await self._respond(generate)
        # The real service transcribes on the side, and often finishes after the reply has begun.
        completed = "conversation.item.input_audio_transcription.completed"
        await self._send(completed, item_id=item_id, content_index=0, transcript=heard[0])

    async def _respond(self, generate, metadata=None):
        response = {"id": next(self._ids), "object": "realtime.response", "metadata": metadata, "output": []}
        response["status_details"] = None
        await self._send("response.created", response=response | {"status": "in_progress"})
        answer = await generate()
        item = {"id": next(self._ids)}
        place = {"response_id": response["id"], "output_index": 0}
        if isinstance(answer, str):
            call = {"call_id": "call_1", "name": answer, "arguments": json.dumps(script.TOOL_ARGUMENTS)}
            item |= {"type": "function_call", **call}
            await self._begin_item(item, place)
            await self._send("response.function_call_arguments.done", item_id=item["id"], **place, **call)
        elif answer:
            item |= {"type": "message", "role": "assistant", "content": []}
            await self._begin_item(item, place)
            part = place | {"item_id": item["id"], "content_index": 0}
            await self._send("response.content_part.added", part={"type": "audio"}, **part)
            for word in answer:
                await self._send("response.output_audio_transcript.delta", delta=word, **part)
            for chunk in audio_chunks(answer):
                await self._send("response.output_audio.delta", delta=chunk, **part)
        if answer:
            await self._send("response.output_item.done", item=item, **place)
        tokens = {"total_tokens": 2, "input_tokens": 1, "output_tokens": 1}
        usage = tokens | {"input_token_details": {}, "output_token_details": {}}
        await self._send("response.done", response=response | {"status": "completed", "usage": usage})

    async def _begin_item(self, item, place):
        await self._send("response.output_item.added", item=item, **place)
        await self._add_item(item)

    async def _add_item(self, item):
        previous_id, self._last_item_id = self._last_item_id, item["id"]
        await self._send("conversation.item.added", item=item, previous_item_id=previous_id)

    async def _send(self, kind, **fields):
        await self._socket.send(json.dumps({"type": kind, "event_id": next(self._ids), **fields}))


class GeminiLive(SpeechModel):
    async def received(self, message):
        # The client writes some names in snake case, which the service takes as well.
        [(kind, body)] = message.items()
        match kind.replace("_", "").lower():
            case "setup":
                await self._send(setupComplete={})
            case "clientcontent":
                self._jobs.put_nowait(lambda: self._respond(greeting))
            case "realtimeinput" if "audio" in body:
                await self._hear(body["audio"]["data"])
            case "toolresponse":
                self._jobs.put_nowait(lambda: self._respond(self._services.generate))

    async def caller_finished(self):
        await self._send(serverContent={"inputTranscription": {"text": await self._services.transcribe()}})
        await self._respond(self._services.generate)

    async def _respond(self, generate):
        answer = await generate()
        if isinstance(answer, str):
            await self._send(
                toolCall={"functionCalls": [{"id": "call_1", "name": answer, "args": script.TOOL_ARGUMENTS}]}
            )
            return
        for chunk in audio_chunks(answer) if answer else []:
            part = {"inlineData": {"mimeType": f"audio/pcm;rate={RATE}", "data": chunk}}
            await self._send(serverContent={"modelTurn": {"parts": [part]}})
        for word in answer:
            await self._send(serverContent={"outputTranscription": {"text": word}})
        await self._send(serverContent={"turnComplete": True}, usageMetadata={"totalTokenCount": 2})

    async def _send(self, **message):
        await self._socket.send(json.dumps(message))


async def serve(protocol, services, tls=None):
    """Returns the address of a server that runs until the process exits."""
    server = await websockets.serve(
        lambda socket: protocol(socket, services).run(), "127.0.0.1", 0, ssl=tls, ping_interval=None
    )
    return f"127.0.0.1:{server.sockets[0].getsockname()[1]}"


def loopback_tls():
    """The server's context and the client's, for a new certificate. Google's client speaks only TLS."""
    with tempfile.TemporaryDirectory() as folder:
        pem = Path(folder) / "loopback.pem"
        request = "req -x509 -newkey ed25519 -nodes -subj /CN=loopback -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(["openssl", *request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
        server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        server.load_cert_chain(pem)
        return server, ssl.create_default_context(cafile=pem)
