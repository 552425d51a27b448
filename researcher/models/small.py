"""The small models as research gets them: loaded in the background, and waited for only while that makes progress."""

import asyncio
import contextvars
import time
from contextlib import suppress

from ..errors import ModelError
from ..events import Notice, emit, waiting
from ..util.threads import in_daemon_thread
from . import download, runner
from .catalogue import SmallModel

STALL = 2  # seconds with no byte, after which work goes on without the model
PATIENCE = 45  # seconds for which a download is waited for. It then goes on in the background.
RETRY = 600  # seconds before a failed download is tried again


class _Load:
    def __init__(self, model: SmallModel) -> None:
        self.started = self.active = time.monotonic()
        self.reported = ""
        self._model = model
        self._loop, self._context = asyncio.get_running_loop(), contextvars.copy_context()
        self._tenths = -1
        self.network = in_daemon_thread(runner.load, model, self._progress)
        self.network.add_done_callback(lambda done: done.cancelled() or done.exception())  # nobody may ask for it

    def _progress(self, done: int, total: int) -> None:
        self.active = time.monotonic()
        if total > 2e7 and 10 * done // total > self._tenths:
            self._tenths = 10 * done // total
            notice = Notice(f"Downloading the {self._model.purpose}, once: {done / 1e6:.0f} of {total / 1e6:.0f} MB.")
            with suppress(RuntimeError):  # the Researcher is closed
                self._loop.call_soon_threadsafe(emit, notice, context=self._context)


class SmallModels:
    def __init__(self, *, may_download: bool) -> None:
        self._may_download = may_download
        self._loads: dict[SmallModel, _Load] = {}

    def start(self, model: SmallModel) -> _Load | None:
        """Begin loading it, unless it would need a download that the settings forbid."""
        load = self._loads.get(model)
        failed = load and load.network.done() and load.network.exception() and time.monotonic() > load.active + RETRY
        if (not load or failed) and (self._may_download or download.is_here(model)):
            load = self._loads[model] = _Load(model)
        return load

    async def get(self, model: SmallModel, otherwise: str) -> runner.Network | None:
        """None if it can't be had now. The user is then told why, once, and what happens `otherwise`."""
        if not (load := self.start(model)):
            emit(Notice(f"The {model.purpose} isn't downloaded, and the embeddings setting is off. {otherwise}", True))
            return None
        if not load.network.done():
            with waiting(f"the {model.purpose}"):
                while not load.network.done() and (download.is_here(model) or _is_moving(load)):
                    await asyncio.wait([load.network], timeout=0.1)
        try:
            problem = f"The {model.purpose} hasn't arrived yet; its download goes on, also after a restart."
            if load.network.done():
                return load.network.result()
        except ModelError as error:
            problem = str(error)
        if problem != load.reported:
            load.reported = problem
            emit(Notice(f"{problem} {otherwise}", warning=True))
        return None


def _is_moving(load: _Load) -> bool:
    return time.monotonic() < min(load.active + STALL, load.started + PATIENCE)
