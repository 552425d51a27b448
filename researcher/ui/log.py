"""The `--verbose` log: every prompt, reply and score, so that a bad answer can be traced."""

import logging
import sys

from ..util.text import clean


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # On a terminal, stdout is what a live prompt redraws itself around.
        stream = sys.stdout if sys.stderr.isatty() and sys.stdout.isatty() else sys.stderr
        print(clean(f"[{record.module}] {record.getMessage()}"), file=stream)


def start() -> None:
    logger = logging.getLogger("researcher")
    logger.addHandler(_Handler())
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
