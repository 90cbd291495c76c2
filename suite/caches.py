"""Lends numba and matplotlib a temporary folder where they have none that they can write to.

Without one, numba refuses to import a kernel, and matplotlib warns in every process.
"""

import atexit
import os
import sys
from pathlib import Path


def provide_cache_folders() -> None:
    """Set the libraries' variables, which workers inherit.

    The folder lasts as long as this process.
    """
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path's raises for a user who has no home)
    if sys.platform == "darwin":
        cache, plots = home / "Library" / "Caches", home / ".matplotlib"
    else:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
        plots = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "matplotlib"
    kernels = [Path(__file__).with_name("__pycache__"), cache / "numba"]
    kernels += map(Path, filter(None, [os.environ.get("NUMBA_CACHE_DIR")]))

    if not any(map(_is_writable, kernels)):
        os.environ["NUMBA_CACHE_DIR"] = _temporary_folder()
        if numba := sys.modules.get("numba"):
            numba.config.reload_config()
    if not os.environ.get("MPLCONFIGDIR") and not _is_writable(plots):
        os.environ["MPLCONFIGDIR"] = _temporary_folder()


def _is_writable(folder: Path) -> bool:
    """Whether it can be written to, or else made."""
    nearest = next((path for path in (folder, *folder.parents) if os.access(path, os.F_OK)), folder)
    return folder.is_absolute() and nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _temporary_folder() -> str:
    import shutil
    import tempfile

    folder = tempfile.mkdtemp(prefix="pacbench-cache-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
