"""Streams in bounded windows. In a stream, None marks a pause: answer what has come so far."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
# Input is slow when it keeps us waiting this long, in all, for this many items.
PAUSE_SECONDS, BRISK_ITEMS = 0.2, 50


def windows(
    items: Iterable[Item | None], weight: Callable[[Item], int], limit: int
) -> Iterator[list[Item]]:
    """Consecutive items up to a total weight. An empty window marks a pause."""
    window: list[Item] = []
    total = 0
    for item in items:
        if item is not None:
            window.append(item)
            total += weight(item)
        if window and (item is None or total >= limit):
            yield window
            window, total = [], 0
        if item is None:
            yield []
    if window:
        yield window


def with_pauses(items: Iterable[Item]) -> Iterator[Item | None]:
    """The items, with a None wherever they stall or trickle."""
    arrivals: queue.Queue[Item | Exception] = queue.Queue(maxsize=16)

    def read() -> None:
        try:
            for item in items:
                arrivals.put(item)
            arrivals.put(StopIteration())
        except Exception as error:
            arrivals.put(error)

    threading.Thread(target=read, daemon=True).start()
    waited, arrived = 0.0, 0
    while True:
        started = time.monotonic()
        try:
            arrival = arrivals.get(timeout=max(0, PAUSE_SECONDS - waited))
            waited, arrived = waited + time.monotonic() - started, arrived + 1
        except queue.Empty:
            yield None
            arrival, arrived = arrivals.get(), BRISK_ITEMS
        if arrived == BRISK_ITEMS:
            waited, arrived = 0.0, 0
        if isinstance(arrival, StopIteration):
            return
        if isinstance(arrival, Exception):
            raise arrival
        yield arrival
