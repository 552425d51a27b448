"""For scripts/setup. `suits` exits 0 if this Python has wheels of all that is needed; `finish` trims and compiles."""

import compileall
import platform
import re
import shutil
import sys
import sysconfig
from pathlib import Path

UNUSED = (
    "wordfreq/data/large_*", "wordfreq/data/jieba*",  # only the small word lists are read
    "onnxruntime/capi/libonnxruntime.*",  # a second copy of the runtime, for programs in C
    "onnxruntime/transformers", "onnxruntime/quantization", "numpy/**/tests",
    "pip/**/__pycache__", "setuptools/**/__pycache__",
)  # fmt: skip


def suits() -> bool:
    mac = platform.mac_ver()[0]
    older_mac = bool(mac) and (platform.machine() != "arm64" or int(mac.split(".")[0]) < 14)
    return sys.version_info[:2] in ([(3, 13)] if older_mac else [(3, 13), (3, 14)])


def finish() -> None:
    """Where Python may not keep bytecode by itself, each start would otherwise compile all that it imports."""
    packages = Path(sysconfig.get_path("platlib"))
    for path in [path for pattern in UNUSED for path in packages.glob(pattern)]:
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)
    for folder in (packages, Path(__file__).parent.parent / "researcher"):
        compileall.compile_dir(folder, quiet=2, workers=0, rx=re.compile(r"site-packages.(pip|setuptools)\W"))


if __name__ == "__main__":
    sys.exit(not suits()) if sys.argv[1] == "suits" else finish()
