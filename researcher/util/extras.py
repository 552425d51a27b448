"""The optional parts, which are imported only when they are used."""

from importlib.util import find_spec

from ..errors import UsageError


def require(module: str, extra: str, purpose: str) -> None:
    if find_spec(module) is None:
        install = f'pip install ".[{extra}]"'
        raise UsageError(f"{purpose} needs an extra. In the project's folder, run: {install} (or .venv/bin/{install})")
