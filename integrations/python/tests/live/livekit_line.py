"""The carrier's stream as a LiveKit session's audio input and output, in place of a room."""

import asyncio
import json
import time

from livekit import rtc
from livekit.agents.voice import io

from live.carrier import PACKET_BYTES, PACKET_S, media_message, payload
from live.voices import LINE_RATE, from_mulaw, to_mulaw


class LineInput(io.AudioInput):
    def __init__(self, socket):
        super().__init__(label="line")
        self._messages = aiter(socket)

    async def __anext__(self):
        pcm = from_mulaw(payload(json.loads(await anext(self._messages))))
        return rtc.AudioFrame(pcm, LINE_RATE, 1, len(pcm) // 2)


class LineOutput(io.AudioOutput):
    """Like a room's output, it takes a reply at once, plays it in real time, and can pause."""

    def __init__(self, socket):
        super().__init__(label="line", sample_rate=LINE_RATE, capabilities=io.AudioOutputCapabilities(pause=True))
        self._socket = socket
        self._unsent = b""
        self._played_s = 0.0
        self._is_playing = self._is_flushed = self._is_cleared = self._is_paused = False

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        self._unsent += to_mulaw(frame.data)
        self._is_playing = True

    def flush(self):
        super().flush()
        self._is_flushed = self._is_playing

    def clear_buffer(self):
        self._is_cleared = self._is_playing

    def pause(self):
        self._is_paused = True

    def resume(self):
        self._is_paused = False

    async def play(self):
        due = time.monotonic()
        while True:
            if self._is_cleared:
                await self._socket.send(json.dumps({"event": "clear"}))
                self._finish(interrupted=True)
            elif self._unsent and not self._is_paused:
                await self._send_packet()
            elif self._is_flushed and not self._unsent:
                self._finish(interrupted=False)
            due += PACKET_S
            await asyncio.sleep(due - time.monotonic())

    async def _send_packet(self):
        if not self._played_s:
            self.on_playback_started(created_at=time.time())
        packet, self._unsent = self._unsent[:PACKET_BYTES], self._unsent[PACKET_BYTES:]
        self._played_s += len(packet) / LINE_RATE
        await self._socket.send(media_message(packet))

    def _finish(self, interrupted):
        played_s, self._played_s, self._unsent = self._played_s, 0.0, b""
        self._is_playing = self._is_flushed = self._is_cleared = False
        self.on_playback_finished(playback_position=played_s, interrupted=interrupted)
