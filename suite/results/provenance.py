"""What produced a run: the source, the libraries and the machine."""

import hashlib
import json
import platform
import re
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from suite.catalog import PACKAGE_ROOT

_LIBRARIES = (
    "numpy",
    "scipy",
    "scikit-learn",
    "numba",
    "llvmlite",
    "highspy",
    "cvxpy",
    "clarabel",
    "pandas",
)


@cache
def source_hash() -> str:
    """A hash of every Python file of the package, since any of them can change a row."""
    total = hashlib.sha256()
    for path in sorted(PACKAGE_ROOT.rglob("*.py")):
        total.update(
            path.relative_to(PACKAGE_ROOT).as_posix().encode() + b"\0" + path.read_bytes() + b"\0"
        )
    return total.hexdigest()[:16]


def provenance() -> dict[str, Any]:
    return {
        "pacbench": metadata.version("pacbench"),
        "commit": _commit(),
        "source": source_hash(),
        "libraries": {"python": platform.python_version()}
        | {name: metadata.version(name) for name in _LIBRARIES},
        "cpu": _cpu(),
    }


def _commit() -> str | None:
    if (PACKAGE_ROOT.parent / ".git").exists():
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        try:
            return (
                subprocess.run(
                    command, cwd=PACKAGE_ROOT, capture_output=True, text=True
                ).stdout.strip()
                or None
            )
        except FileNotFoundError:
            return None
    origin = json.loads(metadata.distribution("pacbench").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")


def _cpu() -> str:
    # On Linux, platform.processor() does not name the model.
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or platform.machine()
