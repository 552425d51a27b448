"""A bounded disk cache of pages, searches and the model's measured speed."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

import diskcache

from ..errors import UsageError

MAX_BYTES = 256 * 2**20
HOUR = 3600


class Cache:
    """With no folder it keeps nothing. A full or busy disk costs a cache entry, never the run."""

    def __init__(self, folder: str | None) -> None:
        self._store = None
        if folder:
            try:
                Path(folder).mkdir(mode=0o700, parents=True, exist_ok=True)
                self._store = diskcache.FanoutCache(
                    folder, shards=1, timeout=0.2, disk=diskcache.JSONDisk, size_limit=MAX_BYTES
                )
            except (OSError, sqlite3.Error) as error:
                raise UsageError(f"Can't use the cache in {folder}: {error}. Delete it, or pass --no-cache.") from error

    def get(self, *key: object) -> Any:
        with suppress(OSError, sqlite3.Error):
            return None if self._store is None else self._store.get(repr(key))
        return None

    def put(self, *key: object, value: Any, seconds: float) -> None:
        if self._store is not None:
            with suppress(OSError, sqlite3.Error):
                self._store.set(repr(key), value, expire=seconds)

    def close(self) -> None:
        if self._store is not None:
            self._store.close()
