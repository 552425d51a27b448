"""Let the user go first: background work with the model is broken off for them, and redone afterwards."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any


class Turns:
    def __init__(self) -> None:
        self._holds = 0
        self._free = asyncio.Event()
        self._free.set()
        self._running: set[asyncio.Task[Any]] = set()

    def hold(self) -> None:
        self._holds += 1
        self._free.clear()
        for task in self._running:
            task.cancel()

    def release(self) -> None:
        self._holds -= 1
        if not self._holds:
            self._free.set()

    @contextmanager
    def first(self) -> Iterator[None]:
        self.hold()
        try:
            yield
        finally:
            self.release()

    async def wait(self) -> None:
        while self._holds:
            await self._free.wait()

    async def background[T](self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        while True:
            await self.wait()
            task = asyncio.create_task(work())
            self._running.add(task)
            try:
                return await task
            except asyncio.CancelledError:
                caller = asyncio.current_task()
                if caller and caller.cancelling():
                    raise
            finally:
                self._running.discard(task)
