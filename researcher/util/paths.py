"""A path as the user typed it."""

import os
from pathlib import Path


def user_path(name: str | Path) -> Path:
    """`~` is the home folder. `Path.expanduser` would raise on a name such as Word's `~$memo.docx`."""
    return Path(os.path.expanduser(name))
