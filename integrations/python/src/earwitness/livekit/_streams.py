"""Watches what a node returns, and leaves it as the node's caller expects to find it."""

import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from earwitness._guard import Guard


@dataclass
class Watcher:
    """`on_end` is given None for an output that ran to its end, or else what stopped it. Both run in the guard."""

    guard: Guard
    on_item: Callable[[Any], None]
    on_end: Callable[[BaseException | None], None]
    _has_ended: bool = False

    def call(self, node: Callable[[], object]) -> object:
        """A node may return a stream, one value, or a coroutine that gives either."""
        try:
            output = node()
        except BaseException as error:
            self.ended(error)
            raise
        return self._awaited(output) if inspect.iscoroutine(output) else self._watched(output)

    def saw(self, item: object) -> None:
        with self.guard:
            self.on_item(item)

    def ended(self, cause: BaseException | None) -> None:
        if not self._has_ended:
            self._has_ended = True
            with self.guard:
                self.on_end(cause)

    async def _awaited(self, coroutine: Awaitable[object]) -> object:
        try:
            return self._watched(await coroutine)
        except BaseException as error:
            self.ended(error)
            raise

    def _watched(self, output: object) -> object:
        if isinstance(output, AsyncIterable):
            return WatchedStream(output, self)
        # A node that returns None has chosen to be skipped, and has not given an empty answer.
        if output is None:
            self.ended(GeneratorExit())
        else:
            self.saw(output)
            self.ended(None)
        return output


class WatchedStream:
    """Passes on every item, exception, cancellation and attribute of a stream."""

    def __init__(self, stream: AsyncIterable[object], watcher: Watcher) -> None:
        self.__stream = stream
        self.__watcher = watcher
        self.__items: AsyncIterator[object] | None = None

    def __getattr__(self, name: str) -> object:
        return getattr(self.__stream, name)

    def __aiter__(self) -> "WatchedStream":
        return self

    async def __anext__(self) -> object:
        try:
            if self.__items is None:
                self.__items = aiter(self.__stream)
            item = await anext(self.__items)
        except BaseException as error:
            self.__watcher.ended(None if isinstance(error, StopAsyncIteration) else error)
            raise
        self.__watcher.saw(item)
        return item

    async def aclose(self, *args: object, **kwargs: object) -> None:
        self.__watcher.ended(GeneratorExit())
        if close := getattr(self.__stream, "aclose", None):
            await close(*args, **kwargs)
