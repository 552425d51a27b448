"""Run a blocking call that can't be interrupted, without it ever holding up the program's exit."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


def in_daemon_thread[T](function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(function(*arguments))
        except StopIteration:  # asyncio can't carry this one
            future.set_exception(RuntimeError("an iterator ran out"))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(future)


async def call_either(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a user's function, which may be blocking or async."""
    result = await in_daemon_thread(function, *arguments)
    return await result if inspect.isawaitable(result) else result
