"""Worker processes for extraction, killed when they overrun.

These are plain subprocesses: multiprocessing would import the caller's script again, and its pools can't kill one job.
"""

import asyncio
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from dataclasses import dataclass

import psutil

from ..errors import PageError
from ..results import Page

DEADLINE = 10  # seconds, and one more for each megabyte
_SLOW = {b"%PDF-": 200_000, b"PK": 20_000}  # or for each so many bytes of a PDF, or of a zipped file such as Word's
MAX_MEMORY = 700 * 2**20
RETIRE_AT = 200 * 2**20  # parsers keep memory, so a worker that has grown is replaced
_START = (
    "import json, os, sys; print(os.getpid(), flush=True); sys.path[:] = json.loads(sys.argv[1]); "
    "from researcher.web.worker import main; main(sys.argv[2:])"
)


@dataclass
class _Worker:
    process: Process
    pid: int = 0  # as it tells itself. In a Windows environment the process that is started is only a launcher.

    @property
    def memory(self) -> int:
        with suppress(psutil.Error):
            return int(psutil.Process(self.pid or self.process.pid).memory_info().rss)
        return 0

    def kill(self) -> None:
        if self.process.returncode is None:
            with suppress(psutil.Error):
                psutil.Process(self.pid or self.process.pid).kill()
            with suppress(ProcessLookupError):
                self.process.kill()


class ExtractorPool:
    def __init__(self) -> None:
        self.size = min(4, os.cpu_count() or 1)
        self._slots = asyncio.Semaphore(self.size)
        self._idle: list[_Worker] = []

    async def warm(self) -> None:
        """Start a worker now, so that its imports overlap the first search."""
        async with self._slots:
            if not self._idle:
                self._idle.append(await _spawn("trafilatura"))

    async def extract(self, url: str, content_type: str, body: bytes) -> Page:
        deadline = DEADLINE + len(body) // next(
            (size for start, size in _SLOW.items() if body.startswith(start)), 10**6
        )
        async with self._slots:
            self._idle = [worker for worker in self._idle if worker.process.returncode is None]
            worker = self._idle.pop() if self._idle else await _spawn()
            watchdog, line = asyncio.create_task(_watch_memory(worker)), b""
            try:
                jobs, replies = worker.process.stdin, worker.process.stdout
                assert jobs and replies
                async with asyncio.timeout(deadline):
                    worker.pid = worker.pid or int(await replies.readline() or 0)
                    jobs.write(json.dumps([url, content_type, len(body)]).encode() + b"\n" + body)
                    line = await replies.readline()
            except TimeoutError:
                raise PageError("timeout", f"reading it took more than {deadline} seconds") from None
            finally:
                watchdog.cancel()
                if line.endswith(b"\n") and worker.memory < RETIRE_AT:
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


async def _spawn(*preload: str) -> _Worker:
    path = json.dumps([entry for entry in sys.path if entry] + [_package_root()])
    command = [sys.executable, "-P", "-c", _START, path, *preload]  # -P: import nothing from the current directory
    process = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=2**27, start_new_session=True
    )
    return _Worker(process)


def _package_root() -> str:
    return os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


async def _watch_memory(worker: _Worker) -> None:
    while worker.memory < MAX_MEMORY:
        await asyncio.sleep(0.1)
    worker.kill()


async def _end(worker: _Worker) -> None:
    worker.kill()
    await worker.process.communicate(b"")
