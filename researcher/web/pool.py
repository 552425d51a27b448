"""Worker processes for extraction, killed when they overrun.

These are plain subprocesses: multiprocessing would import the caller's script again, and its pools can't kill one job.
"""

import asyncio
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

import psutil

from ..errors import PageError
from ..results import Page

DEADLINE = 10  # seconds, and one more for each megabyte
_SLOW = {b"%PDF-": 200_000, b"PK": 20_000}  # or for each so many bytes of a PDF, or of a zipped file such as Word's
MAX_MEMORY = 700 * 2**20
RETIRE_AT = 200 * 2**20  # parsers keep memory, so a worker that has grown is replaced
_START = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from researcher.web.worker import main; main()"


class ExtractorPool:
    def __init__(self) -> None:
        self.size = min(4, os.cpu_count() or 1)
        self._slots = asyncio.Semaphore(self.size)
        self._idle: list[Process] = []

    async def warm(self) -> None:
        """Start a worker now, so that its imports overlap the first search."""
        async with self._slots:
            if not self._idle:
                self._idle.append(await _spawn())

    async def extract(self, url: str, content_type: str, body: bytes) -> Page:
        deadline = DEADLINE + len(body) // next(
            (size for start, size in _SLOW.items() if body.startswith(start)), 10**6
        )
        async with self._slots:
            self._idle = [worker for worker in self._idle if worker.returncode is None]
            worker = self._idle.pop() if self._idle else await _spawn()
            watchdog, line = asyncio.create_task(_watch_memory(worker)), b""
            try:
                assert worker.stdin and worker.stdout
                async with asyncio.timeout(deadline):
                    worker.stdin.write(json.dumps([url, content_type, len(body)]).encode() + b"\n" + body)
                    line = await worker.stdout.readline()
            except TimeoutError:
                raise PageError("timeout", f"reading it took more than {deadline} seconds") from None
            finally:
                watchdog.cancel()
                if line.endswith(b"\n") and _memory(worker) < RETIRE_AT:
                    self._idle.append(worker)
                else:
                    await _end(worker)
        if not line.endswith(b"\n"):
            raise PageError("unreadable", "reading it crashed the parser or took too much memory")
        reply = json.loads(line)
        if "error" in reply:
            raise PageError(*reply["error"])
        return Page(**reply["page"])

    async def close(self) -> None:
        while self._idle:
            await _end(self._idle.pop())


async def _spawn() -> Process:
    path = json.dumps([entry for entry in sys.path if entry] + [_package_root()])
    command = [sys.executable, "-P", "-c", _START, path]  # -P: import nothing from the current directory
    return await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=2**27, start_new_session=True
    )


def _package_root() -> str:
    return os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def _memory(worker: Process) -> int:
    with suppress(psutil.Error):
        return int(psutil.Process(worker.pid).memory_info().rss)
    return 0


async def _watch_memory(worker: Process) -> None:
    while _memory(worker) < MAX_MEMORY:
        await asyncio.sleep(0.1)
    worker.kill()


async def _end(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate(b"")
