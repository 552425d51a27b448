"""The one background thread. Blocking calls hand their work to its event loop, so they work from any thread or loop."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from ..errors import UsageError
from ..events import Listener, listening


class BackgroundThread:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="researcher", daemon=True)
        self._thread.start()
        self._calls: set[Future[Any]] = set()

    def call[T](self, work: Coroutine[Any, Any, T], *listeners: Listener | None) -> T:
        """Run the work and wait for it. Ctrl+C cancels it."""
        if self._loop.is_closed() or threading.current_thread() is self._thread:
            work.close()
            raise UsageError("A Researcher can't be called after it is closed, or from its own event listener.")

        async def heard() -> T:
            with listening(*listeners):
                return await work

        future = asyncio.run_coroutine_threadsafe(heard(), self._loop)
        self._calls.add(future)
        try:
            while not future.done():  # in short waits, since on Windows a long one is deaf to Ctrl+C
                with suppress(TimeoutError):
                    future.exception(0.25)
            return future.result()
        finally:
            future.cancel()
            self._calls.discard(future)

    def cancel(self) -> None:
        for future in list(self._calls):
            future.cancel()

    def close(self, last_work: Coroutine[Any, Any, None]) -> None:
        async def finish() -> None:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            while others:  # a task cancelled while starting a subprocess waits on for it, until cancelled again
                for task in others:
                    task.cancel()
                _, others = await asyncio.wait(others, timeout=0.5)
            await last_work
            await self._loop.shutdown_asyncgens()

        self.call(finish())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
