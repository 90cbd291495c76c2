"""Compiles kernels with numba, and keeps them under a hash of their sources.

numba's own cache watches only a kernel's own file, so it misses an edit to a kernel that is called.
It is also tied to the installation's folder, so every new installation would compile again.

A kernel lives in the file that calls it, and is compiled again when that file changes, or a module
of this package that it imports. So the slow ones are solvers, which import no learner. An explicit
signature has a kernel loaded on import, and never during a timed fit.
"""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any, Self

import numba
import numpy as np
from numba.core import caching

from suite.arrays import Array, Floats
from suite.cache.folders import kernel_folder

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from (suite[\w.]*) import (\([^)]*\)|.*)|^import (suite[\w.]*)", re.M)


def kernel(signature: str | list[str] | None = None, **options: Any) -> Any:
    """`numba.njit`, with a cache."""
    return numba.njit(signature, cache=True, **options)


def for_kernel(array: Array) -> Floats:
    """As float64, row by row and writable, which a memory map is not. It copies only if it must."""
    return np.require(array, float, ["C", "W"])


@cache
def _source_hash(module: str) -> str:
    """Of a module and all that it imports of this package, as they were when first compiled."""
    path = _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    if not path.is_file():  # A package, or a name within a module.
        return ""
    text = path.read_bytes()
    total = hashlib.sha256(text + f"{numba.__version__} {np.__version__}".encode())
    for source, names, whole in _IMPORT.findall(text):
        members = [source + b"." + name for name in re.findall(rb"\w+", names)]
        for imported in (source or whole, *members):
            total.update(_source_hash(imported.decode()).encode())
    return total.hexdigest()[:16]


class _BySources(caching._CacheLocator):
    """numba's name for what says where a function is cached, and whether that copy is current."""

    def __init__(self, function: Any, file: str, folder: Path) -> None:
        self._py_file = file  # numba's warnings read it.
        self._line = function.__code__.co_firstlineno
        self._hash = _source_hash(function.__module__)
        self._folder = folder / f"pacbench-{Path(file).stem}-{self._hash}"

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._hash

    def get_disambiguator(self) -> str:
        return str(self._line)

    @classmethod
    def from_function(cls, function: Any, file: str) -> Self | None:
        folder = kernel_folder() if Path(file).is_relative_to(_PACKAGE) else None
        return cls(function, file, folder) if folder else None


_locators: list[Any] = caching.CacheImpl._locator_classes
_locators.insert(0, _BySources)
