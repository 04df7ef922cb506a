"""A queue between the call and the writer's thread that refuses an item when it is full, and never waits."""

from queue import SimpleQueue
from typing import Generic, TypeVar

Item = TypeVar("Item")

# Roughly what Python needs for an item apart from its data, so that a flood of tiny items is bounded too.
ITEM_OVERHEAD_BYTES = 400


class Inbox(Generic[Item]):
    """Any thread may put; one thread takes. There is no lock, so a signal handler may put as well."""

    def __init__(self, capacity_bytes: int) -> None:
        self._capacity_bytes = capacity_bytes
        self._items: SimpleQueue[tuple[Item, int]] = SimpleQueue()
        self._put_bytes = 0
        self._taken_bytes = 0
        self.refused = 0

    def put(self, item: Item, data_bytes: int) -> None:
        size = data_bytes + ITEM_OVERHEAD_BYTES
        if self._put_bytes - self._taken_bytes + size > self._capacity_bytes:
            self.refused += 1
            return
        self._put_bytes += size
        self._items.put((item, size))

    def take_all(self) -> list[Item]:
        sized = [self._items.get() for _ in range(self._items.qsize())]
        self._taken_bytes += sum(size for _, size in sized)
        return [item for item, _ in sized]
