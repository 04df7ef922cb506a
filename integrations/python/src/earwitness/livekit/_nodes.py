"""Wraps an agent's `llm_node` and `tts_node`, because LiveKit has no event for what they make.

The wrappers pass on every item, exception and cancellation unchanged.
"""

import inspect
import time
from collections.abc import AsyncGenerator, AsyncIterable, Callable
from typing import Any, TypeVar

from livekit import rtc
from livekit.agents import Agent, ModelSettings, llm, tts
from livekit.agents.metrics import TTSMetrics
from livekit.agents.types import USERDATA_TTS_STARTED_TIME

from earwitness._follow.reply import Reply
from earwitness._follow.states import States
from earwitness._guard import never_raises
from earwitness._writer import CallWriter
from earwitness.livekit._replies import Replies
from earwitness.livekit._tools import declarations

Item = TypeVar("Item")


class NodeWatcher:
    def __init__(self, call: CallWriter, replies: Replies, states: States) -> None:
        self._call = call
        self._replies = replies
        self._states = states
        self._restore: Callable[[], None] | None = None

    def watch(self, agent: Agent, synthesiser: tts.TTS[Any] | None) -> None:
        """Watches `agent` in place of the one before, which may come back or go on to serve another call."""
        self.stop()
        llm_node, tts_node = agent.llm_node, agent.tts_node

        async def watched_llm_node(chat_ctx: llm.ChatContext, tools: list[llm.Tool], settings: ModelSettings) -> object:
            reply = self._model_requested(tools)
            output = await self._output_of(lambda: llm_node(chat_ctx, tools, settings), reply, "model")
            return self._watch_model(output, reply) if reply else output

        async def watched_tts_node(text: AsyncIterable[str], settings: ModelSettings) -> object:
            reply, text = self._synthesis_requested(text) or (None, text)
            output = await self._output_of(lambda: tts_node(text, settings), reply, "tts")
            return self._watch_synthesis(output, reply) if reply else output

        # An attribute of the instance hides its class's method, and leaves other instances alone.
        attributes = vars(agent)
        wrappers = {"llm_node": watched_llm_node, "tts_node": watched_tts_node}
        hidden = {name: attributes[name] for name in wrappers if name in attributes}
        attributes.update(wrappers)
        if synthesiser:
            synthesiser.on("metrics_collected", self._synthesis_reported)

        def restore() -> None:
            for name in wrappers:
                attributes.pop(name, None)
            attributes.update(hidden)
            if synthesiser:
                synthesiser.off("metrics_collected", self._synthesis_reported)

        self._restore = restore

    def stop(self) -> None:
        if self._restore:
            self._restore()
            self._restore = None

    @never_raises
    def _model_requested(self, tools: list[llm.Tool]) -> Reply | None:
        self._states.offered_to_model(declarations(tools), self._call.now_ms())
        if reply := self._replies.begin():
            reply.model_requested(self._call.now_ms())
        return reply

    @never_raises
    def _synthesis_requested(self, text: AsyncIterable[str]) -> tuple[Reply, AsyncIterable[str]] | None:
        reply = self._replies.running()
        if reply is None:
            # Speech that no model wrote, from `session.say`.
            reply = self._replies.begin()
            if reply is None:
                return None
            text = self._watch_text(text, reply)
        reply.start_synthesis(self._call.now_ms())
        return reply, text

    async def _output_of(self, node: Callable[[], object], reply: Reply | None, stage: str) -> object:
        """A node may be a generator or a coroutine."""
        try:
            output = node()
            return await output if inspect.isawaitable(output) else output
        except Exception as error:
            self._failed(reply, stage, error)
            raise

    def _watch_model(self, output: object, reply: Reply) -> object:
        if isinstance(output, AsyncIterable):
            return self._watch_text(output, reply)
        self._generated(reply, output)
        never_raises(reply.end_text)()
        return output

    async def _watch_text(self, stream: AsyncIterable[Item], reply: Reply) -> AsyncGenerator[Item, None]:
        try:
            async for chunk in stream:
                self._generated(reply, chunk)
                yield chunk
        except Exception as error:
            self._failed(reply, "model", error)
            raise
        finally:
            never_raises(reply.end_text)()
            await _close(stream)

    def _watch_synthesis(self, output: object, reply: Reply) -> object:
        return self._watch_audio(output, reply) if isinstance(output, AsyncIterable) else output

    async def _watch_audio(self, stream: AsyncIterable[Any], reply: Reply) -> AsyncGenerator[Any, None]:
        cancelled = True
        try:
            async for frame in stream:
                self._synthesised(reply, frame)
                yield frame
            cancelled = False
        except Exception as error:
            cancelled = False
            self._failed(reply, "tts", error)
            raise
        finally:
            never_raises(reply.end_synthesis)(self._call.now_ms(), cancelled=cancelled)
            await _close(stream)

    @never_raises
    def _generated(self, reply: Reply, chunk: object) -> None:
        delta = chunk.delta if isinstance(chunk, llm.ChatChunk) else None
        text = delta.content if delta else chunk
        if isinstance(text, str) and text:
            reply.add_text(text, self._call.now_ms())
        elif delta and delta.tool_calls:
            reply.model_answered(self._call.now_ms())

    @never_raises
    def _synthesised(self, reply: Reply, frame: rtc.AudioFrame) -> None:
        now_ms = self._call.now_ms()
        # The node starts on the first word, and the synthesiser only when it has been given enough of them.
        started_s = frame.userdata.get(USERDATA_TTS_STARTED_TIME)
        requested_ms = None if started_s is None else now_ms - 1000 * (time.perf_counter() - started_s)
        reply.add_synthesised(frame.data, frame.sample_rate, frame.num_channels, now_ms, requested_ms)

    @never_raises
    def _synthesis_reported(self, metrics: TTSMetrics) -> None:
        if reply := self._replies.running():
            reply.add_reported_synthesis(1000 * metrics.audio_duration)

    @never_raises
    def _failed(self, reply: Reply | None, stage: str, error: Exception) -> None:
        # A service's failure has been logged from the session's event. One in the agent's own node has no event.
        if reply and not reply.has_failed:
            reply.failed(stage, f"{type(error).__name__}: {error}", self._call.now_ms())


async def _close(stream: object) -> None:
    """Closing a wrapper closes the generator inside it, as closing that generator itself would have."""
    if isinstance(stream, AsyncGenerator):
        await stream.aclose()
