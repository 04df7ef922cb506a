"""Links in the session's audio chains that copy what passes and change nothing."""

from typing import Any

from livekit import rtc
from livekit.agents.voice import io

from earwitness._follow.reply import Reply
from earwitness._guard import never_raises
from earwitness._writer import CallWriter
from earwitness.livekit._replies import Replies

LABEL = "earwitness"


class CallerTap(io.AudioInput):
    def __init__(self, source: io.AudioInput, call: CallWriter) -> None:
        self._tapped = source
        super().__init__(label=LABEL, source=source)
        self._call = call
        self.detached_ms: float | None = None

    def __getattr__(self, name: str) -> object:
        return _public_attribute(self._tapped, name)

    def on_attached(self, *args: Any, **kwargs: Any) -> None:
        super().on_attached(*args, **kwargs)
        self.detached_ms = None

    def on_detached(self, *args: Any, **kwargs: Any) -> None:
        super().on_detached(*args, **kwargs)
        self.detached_ms = self._call.now_ms()

    async def __anext__(self) -> rtc.AudioFrame:
        frame = await super().__anext__()
        with self._call.guard:
            self._call.caller_audio(frame.data, frame.sample_rate, channels=frame.num_channels)
        return frame


class AgentTap(io.AudioOutput):
    """LiveKit sends a reply faster than it plays, then pauses, resumes or clears what is waiting."""

    def __init__(self, sink: io.AudioOutput, call: CallWriter, replies: Replies) -> None:
        self._tapped = sink
        super().__init__(label=LABEL, next_in_chain=sink, capabilities=io.AudioOutputCapabilities(pause=True))
        self.guard = call.guard
        self._call = call
        self._replies = replies
        self._reply: Reply | None = None
        self._paused = False
        # While playing, when the audio sent so far will run out. While paused, how much of it is waiting.
        self._plays_until_ms = 0.0
        self._waiting_ms = 0.0
        self.on("playback_finished", self._playback_finished)

    def __getattr__(self, name: str) -> object:
        return _public_attribute(self._tapped, name)

    @property
    def sample_rate(self) -> int | None:
        return self.next_in_chain.sample_rate if self.next_in_chain else None

    async def capture_frame(self, frame: rtc.AudioFrame, *args: Any, **kwargs: Any) -> None:
        if self.next_in_chain:
            await self.next_in_chain.capture_frame(frame, *args, **kwargs)
        await super().capture_frame(frame, *args, **kwargs)
        self._sent(frame)

    def flush(self, *args: Any, **kwargs: Any) -> None:
        super().flush(*args, **kwargs)
        if self.next_in_chain:
            self.next_in_chain.flush(*args, **kwargs)

    def clear_buffer(self, *args: Any, **kwargs: Any) -> None:
        self._cleared()
        if self.next_in_chain:
            self.next_in_chain.clear_buffer(*args, **kwargs)

    def pause(self, *args: Any, **kwargs: Any) -> None:
        super().pause(*args, **kwargs)
        self._pause_began()

    def resume(self, *args: Any, **kwargs: Any) -> None:
        super().resume(*args, **kwargs)
        self._pause_ended()

    @never_raises
    def _sent(self, frame: rtc.AudioFrame) -> None:
        now_ms, duration_ms = self._call.now_ms(), 1000 * frame.duration
        self._call.agent_audio(frame.data, frame.sample_rate, channels=frame.num_channels, at_ms=now_ms)
        # A clip given to `session.say` has passed through no node.
        self._reply = self._replies.running() or self._reply or self._replies.begin()
        if self._paused:
            self._waiting_ms += duration_ms
        elif self._reply:
            self._plays_until_ms = max(self._plays_until_ms, now_ms) + duration_ms
            self._reply.add_sent(duration_ms, now_ms)

    @never_raises
    def _pause_began(self) -> None:
        if self.can_pause and not self._paused:
            now_ms = self._call.now_ms()
            self._paused = True
            self._waiting_ms = max(0, self._plays_until_ms - now_ms)
            self._call.pause_agent_audio(at_ms=now_ms)
            self._stop_reply(now_ms)

    @never_raises
    def _pause_ended(self) -> None:
        if self._paused:
            now_ms = self._call.now_ms()
            self._paused = False
            self._plays_until_ms = now_ms + self._waiting_ms
            self._call.resume_agent_audio(at_ms=now_ms)
            if self._reply and self._waiting_ms:
                self._replies.resumed(self._reply)
                self._reply.add_sent(self._waiting_ms, now_ms)

    @never_raises
    def _cleared(self) -> None:
        now_ms = self._call.now_ms()
        self._plays_until_ms = self._waiting_ms = 0
        self._call.clear_agent_audio(at_ms=now_ms)
        self._stop_reply(now_ms)

    @never_raises
    def _playback_finished(self, event: io.PlaybackFinishedEvent) -> None:
        if event.interrupted:
            self._cleared()
        elif self._reply:
            self._reply.end_sending("finished", self._call.now_ms())
        self._reply = None

    def _stop_reply(self, at_ms: float) -> None:
        if self._reply and self._reply.is_sending:
            self._replies.interrupted(self._reply, at_ms)
            self._reply.end_sending("interrupted", at_ms)


def _public_attribute(tapped: object, name: str) -> object:
    """The agent's code may call a method of its own input or output through the session, and now finds a tap there."""
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(tapped, name)


def tap_input(inputs: io.AgentInput, call: CallWriter) -> CallerTap | None:
    """Adds the tap unless the chain has it, and returns it."""
    link = inputs.audio
    while link is not None and not isinstance(link, CallerTap):
        link = link.source
    if link is None and inputs.audio is not None:
        link = inputs.audio = CallerTap(inputs.audio, call)
    return link


def tap_output(outputs: io.AgentOutput, call: CallWriter, replies: Replies) -> None:
    """Adds the tap unless the chain has it."""
    link = outputs.audio
    while link is not None and not isinstance(link, AgentTap):
        link = link.next_in_chain
    if link is None and outputs.audio is not None:
        outputs.audio = AgentTap(outputs.audio, call, replies)
