"""Wraps an agent's nodes, because LiveKit has no event for what they make."""

import functools
import time
from collections.abc import AsyncIterable, Callable
from typing import Any, NamedTuple

from livekit import rtc
from livekit.agents import Agent, llm, tts
from livekit.agents.metrics import TTSMetrics
from livekit.agents.types import USERDATA_TTS_STARTED_TIME

from earwitness._follow.reply import Reply
from earwitness._follow.states import States
from earwitness._guard import never_raises
from earwitness._writer import CallWriter
from earwitness.livekit._realtime import RealtimeReplies
from earwitness.livekit._replies import Replies, log_failure
from earwitness.livekit._streams import WatchedStream, Watcher
from earwitness.livekit._tools import declarations


class Watchers(NamedTuple):
    """For one call of a node: what watches the stream that it is given, and what watches its output."""

    given: Watcher | None = None
    output: Watcher | None = None


class NodeWatcher:
    def __init__(self, call: CallWriter, replies: Replies, realtime: RealtimeReplies, states: States) -> None:
        self.guard = call.guard
        self._call = call
        self._replies = replies
        self._realtime = realtime
        self._states = states
        self._restore: Callable[[], None] | None = None

    def watch(self, agent: Agent, synthesiser: tts.TTS[Any] | None) -> None:
        """Watches `agent` in place of the one before, which may come back or go on to serve another call."""
        self.stop()
        wrappers = {
            "llm_node": self._wrapped(agent.llm_node, self._model_called),
            "tts_node": self._wrapped(agent.tts_node, self._synthesiser_called),
            "realtime_audio_output_node": self._wrapped(agent.realtime_audio_output_node, self._model_speaks),
            "transcription_node": self._wrapped(agent.transcription_node, self._words_follow),
        }
        # An attribute of the instance hides its class's method, and leaves other instances alone.
        attributes = vars(agent)
        hidden = {name: attributes[name] for name in wrappers if name in attributes}

        def restore() -> None:
            for name in wrappers:
                attributes.pop(name, None)
            attributes.update(hidden)
            if synthesiser:
                synthesiser.off("metrics_collected", self._synthesis_reported)

        self._restore = restore
        attributes.update(wrappers)
        if synthesiser:
            synthesiser.on("metrics_collected", self._synthesis_reported)

    def stop(self) -> None:
        restore, self._restore = self._restore, None
        if restore:
            restore()

    def _wrapped(self, node: Callable[..., object], begin: Callable[..., Watchers]) -> Callable[..., object]:
        @functools.wraps(node)
        def wrapper(*args: object, **kwargs: object) -> object:
            watchers = Watchers()
            with self.guard:
                watchers = begin(*args, **kwargs)
            if given := watchers.given:
                args = tuple(_watched_if_stream(value, given) for value in args)
                kwargs = {name: _watched_if_stream(value, given) for name, value in kwargs.items()}
            run = functools.partial(node, *args, **kwargs)
            return watchers.output.call(run) if watchers.output else run()

        return wrapper

    def _model_called(self, *args: Any, **kwargs: Any) -> Watchers:
        tools = kwargs["tools"] if "tools" in kwargs else args[1]
        self._states.offered_to_model(declarations(tools), self._call.now_ms())
        reply = self._replies.begin()
        if reply is None:
            return Watchers()
        reply.model_requested(self._call.now_ms())
        return Watchers(output=self._text_watcher(reply, is_whole_completion=True))

    def _synthesiser_called(self, *_args: object, **_kwargs: object) -> Watchers:
        running = self._replies.running()
        reply = running or self._replies.begin()
        if reply is None:
            return Watchers()
        reply.start_synthesis(self._call.now_ms())
        # With no reply running, this is speech that no model wrote, from `session.say`.
        return Watchers(given=None if running else self._text_watcher(reply), output=self._audio_watcher(reply, "tts"))

    def _model_speaks(self, *_args: object, **_kwargs: object) -> Watchers:
        reply = self._realtime.for_audio()
        return Watchers(given=self._audio_watcher(reply, "model") if reply else None)

    def _words_follow(self, *_args: object, **_kwargs: object) -> Watchers:
        reply = self._realtime.for_words()
        return Watchers(given=self._text_watcher(reply) if reply else None)

    def _text_watcher(self, reply: Reply, *, is_whole_completion: bool = False) -> Watcher:
        def ended(cause: BaseException | None) -> None:
            if isinstance(cause, Exception):
                log_failure(reply, "model", cause, self._call.now_ms())
            elif cause is None and is_whole_completion:
                reply.model_finished(self._call.now_ms())
            reply.end_text()

        return Watcher(self.guard, functools.partial(self._generated, reply), ended)

    def _audio_watcher(self, reply: Reply, stage: str) -> Watcher:
        def ended(cause: BaseException | None) -> None:
            if isinstance(cause, Exception):
                log_failure(reply, stage, cause, self._call.now_ms())
            reply.end_synthesis(self._call.now_ms(), cancelled=not isinstance(cause, Exception | None))

        return Watcher(self.guard, functools.partial(self._synthesised, reply), ended)

    def _generated(self, reply: Reply, chunk: object) -> None:
        delta = chunk.delta if isinstance(chunk, llm.ChatChunk) else None
        text = delta.content if delta else chunk
        if isinstance(text, str) and text:
            reply.add_text(text, self._call.now_ms())
        if delta and delta.tool_calls:
            reply.called_tool(self._call.now_ms())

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


def _watched_if_stream(value: object, watcher: Watcher) -> object:
    return WatchedStream(value, watcher) if isinstance(value, AsyncIterable) else value
