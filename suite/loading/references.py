"""References to users' code, the live objects behind some of them, and errors that come from it."""

import hashlib
import io
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.abc import SourceLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from suite.errors import InputError

# A cell names its parts by text, so objects that no import can reach, such as a class defined in a
# notebook, are kept here by their references.
OBJECTS: dict[str, Any] = {}
# References to importable things that were given as objects, and so mean what is in memory.
GIVEN_AS_OBJECTS: set[str] = set()
_MEANING_OF_CODE = (
    *("code", "consts", "names", "varnames", "freevars", "cellvars", "exceptiontable"),
    *("argcount", "posonlyargcount", "kwonlyargcount", "flags"),
)


@dataclass(frozen=True)
class Source(SourceLoader):
    """A user's file as it was. With no modification time, no stale bytecode can stand in for it."""

    path: str
    text: bytes
    # The path/file.py by which a reference names it, if one does.
    location: str | None = None
    # A copy of the text on disk, for a library that looks for the file of a function.
    copy: str | None = None

    def get_filename(self, fullname: str) -> str:
        return self.path

    def get_data(self, path: str) -> bytes:
        return self.text if path == self.path else Path(path).read_bytes()

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.text, self.copy or self.path, "exec", dont_inherit=True)


def is_outside(reference: Any) -> bool:
    """Whether this is a reference to something that is not part of pacbench."""
    if not isinstance(reference, str) or ":" not in reference:
        return False
    return not reference.startswith("suite.") or reference.startswith("suite.py:")


def register(thing: Any, name: str) -> str:
    """A reference to a live object.

    An equal object gets the same one, so a repeated run resumes.
    """
    reference = f"#{int(identity_of(thing)[:10], 16)}:{name}"
    OBJECTS[reference] = thing
    return reference


def module_for(location: str) -> str:
    """The name under which a path/file.py is imported. Two files of one name get two."""
    return f"pacbench_user_{short_hash([location.encode()])}"


def module_at(location: str) -> str:
    """The name under which a package.module or a path/file.py is imported."""
    return module_for(location) if location.endswith(".py") else location


def location_of(module: ModuleType | None) -> str | None:
    """The path/file.py that this module was imported as, if any."""
    source = getattr(module, "__loader__", None)
    return source.location if isinstance(source, Source) else None


def describe_error(error: BaseException) -> str:
    """One line, with the last place in a user's own files that the error passed through."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        source, file = frame.f_globals.get("__loader__"), frame.f_code.co_filename
        if isinstance(source, Source) and file in (source.path, source.copy):
            place = f" ({Path(source.path).name}, line {line})"
        elif file == "<dynamic-code>":  # cloudpickle's name for what it sends by value.
            place = f" ({file}, line {line})"
    return " ".join(f"{type(error).__name__}: {error}".split())[:300] + place


def identity_of(thing: Any) -> str:
    """A hash that an equal object has in another process too, whichever lines define it."""
    return short_hash([pickled(thing, to_compare=True)[0]])


def pickled(thing: Any, to_compare: bool = False) -> tuple[bytes, set[str]]:
    """An object's bytes, and the modules that its classes and functions come from."""
    import cloudpickle

    modules: set[str] = set()

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, type | FunctionType | ModuleType):
                modules.add(
                    value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
                )
            if to_compare and isinstance(value, CodeType):
                return tuple, ([getattr(value, f"co_{part}") for part in _MEANING_OF_CODE],)
            reduced = super().reducer_override(value)
            if to_compare and isinstance(value, type) and reduced is not NotImplemented:
                # cloudpickle's last two arguments for a class that it copies are a random number
                # and None.
                make, arguments, *rest = reduced
                if rest:
                    members, _ = rest[0]
                    members.pop("__firstlineno__", None)  # Python 3.13 and later.
                return make, arguments[: -2 if rest else None], *rest
            return reduced

    stream = io.BytesIO()
    try:
        Pickler(stream).dump(thing)
    except Exception as error:
        raise InputError(f"cannot send {thing!r:.60} to a worker: {error}") from error
    return stream.getvalue(), modules


def short_hash(parts: Iterable[bytes]) -> str:
    """Sixteen hexadecimal digits that identify these texts."""
    total = hashlib.sha256()
    for part in parts:
        total.update(part + b"\0")
    return total.hexdigest()[:16]
