"""Fetch a small model's files into Hugging Face's cache. Its own client starts a broken-off download afresh."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import httpx
from filelock import FileLock
from huggingface_hub import constants

from ..errors import ModelError
from ..util.http import proxy_for, tls
from ..util.text import one_line, shorten
from .catalogue import SmallModel

TOKENIZER = "tokenizer.json"
Progress = Callable[[int, int], None]  # bytes so far, and in all


def path_of(model: SmallModel, name: str) -> Path:
    folder = f"models--{model.repository.replace('/', '--')}"
    return Path(constants.HF_HUB_CACHE, folder, "snapshots", model.revision, name)


def is_here(model: SmallModel) -> bool:
    return all(path_of(model, name).exists() for name in (TOKENIZER, model.weights))


def fetch(model: SmallModel, name: str, progress: Progress = lambda done, total: None) -> Path:
    """The file's path. The network is used only for the part that isn't here yet. Raises ModelError."""
    path = path_of(model, name)
    if path.exists():
        return path
    if constants.HF_HUB_OFFLINE:
        raise ModelError(f"The {model.purpose} isn't downloaded yet, and HF_HUB_OFFLINE is set.")
    part = path.with_name(f"{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f"{path.name}.lock")):
            if not path.exists():  # another program may have finished it meanwhile
                _complete(f"{constants.ENDPOINT}/{model.repository}/resolve/{model.revision}/{name}", part, progress)
                if name == model.weights and _digest(part) != model.sha256:
                    part.unlink()
                    raise ModelError(f"The {model.purpose} arrived damaged. The next start downloads it again.")
                part.replace(path)
    except (httpx.HTTPError, OSError) as error:
        cause = shorten(one_line(str(error)), 90) or type(error).__name__
        remedy = "Check the connection and the free disk space; the next start goes on with it."
        raise ModelError(f"The {model.purpose} can't be had from {constants.ENDPOINT} ({cause}). {remedy}") from error
    return path


def _complete(url: str, part: Path, progress: Progress) -> None:
    have = part.stat().st_size if part.exists() else 0
    headers = {"Range": f"bytes={have}-", "Accept-Encoding": "identity"}
    with httpx.stream(
        "GET", url, headers=headers, follow_redirects=True, verify=tls(), proxy=proxy_for(httpx.URL(url)),
        trust_env=False, timeout=httpx.Timeout(30, connect=5),
    ) as reply:  # fmt: skip
        if reply.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:  # all of it is here
            return
        resumed = reply.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
        with part.open("ab" if resumed else "wb", buffering=0) as file:
            total = file.tell() + int(reply.headers.get("Content-Length", 0))
            for piece in reply.iter_bytes():
                file.write(piece)
                progress(file.tell(), total)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
