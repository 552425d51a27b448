"""An extraction worker: reads jobs from stdin and writes results to stdout, until stdin closes."""

import json
import os
import sys
from dataclasses import asdict
from importlib import import_module
from typing import Any

from ..errors import PageError
from .extract import extract


def _result(url: str, content_type: str, body: bytes) -> dict[str, Any]:
    try:
        return {"page": asdict(extract(url, content_type, body))}
    except PageError as error:
        return {"error": [error.kind, str(error)]}
    except (RecursionError, MemoryError):
        return {"error": ["too_large", "it is too large or too deeply nested to read"]}
    except Exception as error:  # any parser may fail in any way on outside bytes
        return {"error": ["unreadable", f"it is damaged or not what its name says ({type(error).__name__})"]}


def main(preload: list[str]) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the replies
    for module in preload:
        import_module(module)
    while header := sys.stdin.buffer.readline():
        url, content_type, size = json.loads(header)
        replies.write(json.dumps(_result(url, content_type, sys.stdin.buffer.read(size))).encode() + b"\n")
        replies.flush()
