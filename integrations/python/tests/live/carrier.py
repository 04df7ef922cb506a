"""A carrier that speaks Twilio's media stream, and the caller behind it. The agent runs in a process of its own."""

import asyncio
import base64
import contextlib
import json
import sys
import time
from pathlib import Path

import websockets

from live import script
from live.script import Fault
from live.voices import AGENT_VOICE, CALLER_VOICE, LINE_RATE, speak, to_mulaw

FRAMEWORKS = ["pipecat", "livekit"]
SPEECH_TO_SPEECH = ["pipecat-openai", "pipecat-gemini", "livekit-openai"]

PACKET_S = 0.02
PACKET_BYTES = round(PACKET_S * LINE_RATE)
MULAW_SILENCE = b"\xff"
# Only a call that hangs comes near this.
CALL_TIMEOUT_S = 600
# Resamplers keep back the last few samples of a reply.
LENGTH_TOLERANCE_S = 0.15
CALLER_PAUSE_S = 0.7
BARGE_IN_AFTER_S = 2.2
PATIENCE_S = 4


def place_calls(calls, root):
    """Returns the folder of each (stack, fault). The calls run at the same time, since each mostly waits."""

    async def place_all():
        return await asyncio.gather(*(place_call(stack, fault, root) for stack, fault in calls))

    return dict(zip(calls, asyncio.run(place_all()), strict=True))


@contextlib.asynccontextmanager
async def running_agent(stack, fault, root):
    """Gives the process and its address. It answers one call, and its recorder writes under `root`."""
    framework, _, speech_model = stack.partition("-")
    agent = await asyncio.create_subprocess_exec(
        *[sys.executable, "-m", f"live.{framework}_agent", fault, Path(root).absolute(), speech_model],
        cwd=Path(__file__).parents[1],
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        async with asyncio.timeout(CALL_TIMEOUT_S):
            yield agent, f"ws://127.0.0.1:{await _told(agent, 'port')}/"
            status = await agent.wait()
            assert status == 0 or fault is Fault.KILLED, f"the agent exited with status {status}"
    finally:
        if agent.returncode is None:
            agent.kill()
            await agent.wait()


async def place_call(stack, fault, root):
    """Returns the folder that the agent's recorder wrote."""
    async with (
        running_agent(stack, fault, root) as (agent, address),
        websockets.connect(address, proxy=None, ping_interval=None) as socket,
    ):
        if stack.startswith("pipecat"):
            start = {"streamSid": "stream", "callSid": f"pipecat-{fault}"}
            for message in ({"event": "connected"}, {"event": "start", "start": start}):
                await socket.send(json.dumps(message))
        folder = await _told(agent, "folder")
        async with Line(socket) as line:
            await _converse(line, agent, fault)
    return Path(folder)


async def _converse(line, agent, fault):
    async def listen_to(text):
        await line.listen_for(line.length_s[text] - LENGTH_TOLERANCE_S)
        await _told(agent, "quiet")
        await asyncio.sleep(CALLER_PAUSE_S)

    async def wait_in_vain():
        await _told(agent, "failed")
        await asyncio.sleep(PATIENCE_S)

    await listen_to(script.GREETING)
    await line.say(script.BOOK)
    await line.listen_for(BARGE_IN_AFTER_S)
    await line.say(script.ASK_HOURS, wait_for_clear=fault is not Fault.NO_YIELD)
    if fault is Fault.NO_YIELD:
        await line.hear_out(script.BOOKED, since_s=BARGE_IN_AFTER_S)
    else:
        await _told(agent, "quiet")
    if fault is Fault.KILLED:
        await line.listen_for(1)
        agent.kill()
        return
    await (wait_in_vain() if fault in script.LOSES_THE_REPLY else listen_to(script.HOURS))
    await line.say(script.ASK_CARD)
    await (wait_in_vain() if fault is Fault.MODEL_EMPTY else listen_to(script.FAREWELL))


async def _told(agent, topic):
    async for line in agent.stdout:
        word, _, rest = line.decode().strip().partition(" ")
        if word == topic:
            return rest
    raise AssertionError(f"the agent exited before it told its {topic}")


class Line:
    """Sends a packet every 20 ms, and counts the agent's audio since the caller last spoke."""

    def __init__(self, socket):
        self._socket = socket
        self._unsent = b""
        self._received_s = 0.0
        self._cleared = False
        for text in script.CALLER_LINES:
            speak(text, CALLER_VOICE, LINE_RATE)
        replies = [script.GREETING, *script.ANSWERS.values()]
        self.length_s = {text: len(speak(text, AGENT_VOICE, LINE_RATE)) / 2 / LINE_RATE for text in replies}

    async def __aenter__(self):
        self._tasks = [asyncio.create_task(self._send()), asyncio.create_task(self._receive())]
        return self

    async def __aexit__(self, *_error):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def say(self, text, wait_for_clear=False):
        self._unsent = to_mulaw(speak(text, CALLER_VOICE, LINE_RATE))
        self._cleared, self._received_s = False, 0.0
        await self._until(lambda: not self._unsent and (self._cleared or not wait_for_clear))

    async def listen_for(self, seconds):
        await self._until(lambda: self._received_s >= seconds)

    async def hear_out(self, text, since_s):
        """Waits for the rest of a reply, of which `since_s` had come when the caller last began."""
        await self.listen_for(self.length_s[text] - since_s - LENGTH_TOLERANCE_S)
        self._received_s = 0.0

    async def _until(self, condition):
        while not condition():
            assert not any(task.done() for task in self._tasks), "the agent hung up"
            await asyncio.sleep(PACKET_S)

    async def _send(self):
        due = time.monotonic()
        while True:
            packet, self._unsent = self._unsent[:PACKET_BYTES], self._unsent[PACKET_BYTES:]
            await self._socket.send(media_message(packet.ljust(PACKET_BYTES, MULAW_SILENCE)))
            due += PACKET_S
            await asyncio.sleep(due - time.monotonic())

    async def _receive(self):
        async for text in self._socket:
            message = json.loads(text)
            if message["event"] == "media":
                self._received_s += len(payload(message)) / LINE_RATE
            elif message["event"] == "clear":
                self._cleared, self._received_s = True, 0.0


def media_message(mulaw):
    return json.dumps({"event": "media", "media": {"payload": base64.b64encode(mulaw).decode()}})


def payload(message):
    return base64.b64decode(message["media"]["payload"])
