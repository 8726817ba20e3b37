"""Streams in bounded windows. In a stream, None marks a pause: answer what has come so far."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
PAUSE_SECONDS = 0.2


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
    """The items, with one None wherever the next is slow to come."""
    arrivals: queue.Queue[Item | Exception] = queue.Queue(maxsize=64)

    def read() -> None:
        try:
            for item in items:
                arrivals.put(item)
            arrivals.put(StopIteration())
        except Exception as error:
            arrivals.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            arrival = arrivals.get(timeout=PAUSE_SECONDS)
        except queue.Empty:
            yield None
            arrival = arrivals.get()
        if isinstance(arrival, StopIteration):
            return
        if isinstance(arrival, Exception):
            raise arrival
        yield arrival
