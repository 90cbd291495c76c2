"""The base and the working tree as two copies, in which workers run a user's learner.

A gate that ran the same code twice would pass anything, and an editable install, an installed copy
or an absolute path can each lead back to it. So workers import from their copy first, and list the
files that they open, by which any such detour is found and refused.
"""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from filecmp import cmp
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from suite.errors import InputError
from suite.snapshot import Snapshot
from suite.tracking.copies import copy_commit, copy_working_tree, link_ignored
from suite.tracking.import_paths import home_of, installed_from, library_folders, usual_folders
from suite.usercode import OBJECTS, module_for

_CODE = (".py", ".pyc", ".so", ".dylib")
# A build writes these, and git ignores them. They hold no learner.
_VERSION_FILES = ("_version", "version", "__version__")
_METADATA = (".egg-info", ".dist-info")


@dataclass(frozen=True)
class Place:
    """What a worker needs in order to run in a copy of the repository."""

    root: Path
    copy: Path
    # The current folder, and those to import from, relative to either.
    current: Path
    imports: list[Path]
    libraries: list[Path]
    # Where the repository's packages are installed.
    installed: list[Path]
    # By location, the text of claims' files, which is the working tree's on both sides.
    claim_files: dict[str, bytes]

    @property
    def log(self) -> Path:
        return self.copy.with_suffix(".opened")

    def enter(self) -> None:
        """Move this process into the copy, for good."""
        os.chdir(self.copy / self.current)
        outside = [entry for entry in sys.path if not self.in_repository(Path(entry).resolve())]
        sys.path[:] = [*(str(self.copy / folder) for folder in self.imports), *outside]
        os.environ |= {"PYTHONPATH": os.pathsep.join(sys.path), "PWD": str(Path.cwd())}
        self._log_opened_files()

    def in_repository(self, path: Path) -> bool:
        is_copy = path.is_relative_to(self.copy.parent)
        is_library = any(map(path.is_relative_to, self.libraries))
        return path.is_relative_to(self.root) and not is_copy and not is_library

    def is_installed_copy(self, path: Path) -> bool:
        return any(
            path.is_relative_to(one) or path == one.with_suffix(".py") for one in self.installed
        )

    def _log_opened_files(self) -> None:
        log = os.open(self.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        seen: set[str] = set()

        def note(name: Any) -> None:
            if (
                isinstance(name, str | bytes | os.PathLike)
                and (text := os.fsdecode(name)) not in seen
            ):
                seen.add(text)
                path = Path(os.path.realpath(text))
                if path.suffix == ".pyc":
                    path = path.parent.with_name(path.name.partition(".")[0] + ".py")
                if path.suffix == ".py" and self.in_repository(path):
                    sys.dont_write_bytecode = True
                os.write(log, os.fsencode(path) + b"\0")

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in ("open", "ctypes.dlopen", "import"):
                # An import names its file only for a compiled module, which Python does not open.
                with suppress(OSError, ValueError):
                    note(arguments[event == "import"])

        for module in list(sys.modules.values()):
            note(getattr(module, "__dict__", {}).get("__file__"))
        sys.addaudithook(audit)


@dataclass
class CodeInCopy(Snapshot):
    """Stands for a snapshot, which the worker takes once it is in the copy."""

    place: Place | None = None
    # The files in which live objects are defined, as references.
    of_objects: list[str] = field(default_factory=list)

    @contextmanager
    def running(self, scratch: Path | None = None) -> Iterator[None]:
        assert self.place
        self.place.enter()
        named = [reference for reference in self.references if reference not in self.pickles]
        try:
            taken = Snapshot.take([*named, *self.of_objects])
        except InputError:  # Loading the reference raises it again, where it can be answered.
            taken = Snapshot()
        for location, text in self.place.claim_files.items():
            if source := taken.sources.get(module_for(location)):
                taken.sources[module_for(location)] = replace(source, text=text)
        with taken.running(scratch):
            yield


@dataclass(frozen=True)
class Checkout:
    """One side of a gate."""

    name: str
    place: Place
    files: set[Path]
    has_learners_file: bool
    # The working tree's files that git does not ignore.
    unignored: set[Path]

    def snapshot(self, references: tuple[str, ...]) -> Snapshot:
        live = Snapshot.take(reference for reference in references if reference in OBJECTS)
        files = [f"{source.location}:" for source in live.sources.values() if source.location]
        return CodeInCopy(references, pickles=live.pickles, place=self.place, of_objects=files)

    def opened(self) -> list[Path]:
        """The files that workers have opened so far."""
        log = self.place.log
        names = set(log.read_bytes().split(b"\0")) if log.exists() else set()
        paths = (Path(os.fsdecode(name)) for name in sorted(names))
        return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (it never raises)

    def borrowed(self) -> list[Path]:
        """The ignored data files that it read. Raises InputError if it left its copy for more."""
        place, borrowed = self.place, []
        for path in self.opened():
            if place.is_installed_copy(path):
                raise self._refusal(f"the installed {path}", "Uninstall it, or import it by name")
            if not place.in_repository(path):
                continue
            name = path.relative_to(place.root)
            if name in self.unignored:
                advice = (
                    "Look for an absolute path, or for an editable install with its own import hook"
                )
                raise self._refusal(f"{path} in the repository itself", advice)
            if path.stem in _VERSION_FILES or path.parent.suffix in _METADATA:
                continue
            if path.suffix in _CODE:
                advice = "The gate builds nothing, so it cannot judge compiled or generated code"
                raise self._refusal(f"{path}, which git ignores", advice)
            borrowed.append(name)
        return borrowed

    def _refusal(self, what: str, advice: str) -> InputError:
        return InputError(
            f"run in a copy of {self.name}, the learner still uses {what}. Both sides would use "
            f"that same file, and a regression in it would pass. {advice}"
        )


def differ_in_use(base: Checkout, head: Checkout) -> bool:
    """Whether any file that workers opened in either copy differs in the other, claims apart."""
    names = {
        path.relative_to(side.place.copy)
        for side in (base, head)
        for path in side.opened()
        if path.is_relative_to(side.place.copy)
    }
    names -= {Path(os.path.normpath(head.place.current / one)) for one in head.place.claim_files}
    return not all(
        name in base.files & head.files
        and cmp(base.place.copy / name, head.place.copy / name, False)
        for name in names & (base.files | head.files)
    )


@contextmanager
def checkouts(
    root: Path, commit: str, location: str, claim_files: Sequence[str]
) -> Iterator[tuple[Checkout, Checkout]]:
    """The base and the working tree. `location` is the learner's module or file."""
    here, installed = Path.cwd(), installed_from(root)
    file = Path(os.path.normpath(here / location)) if location.endswith(".py") else None
    modules = [*([] if file else [location]), *installed]
    packages = [module.partition(".")[0] for module in modules]
    usual = usual_folders(root, [here, file.parent] if file else [here], packages)
    texts = {name: Path(name).read_bytes() for name in claim_files if name != location}

    with TemporaryDirectory(prefix="pacbench-gate-") as scratch:
        old, new = (Path(scratch).resolve() / name for name in ("base", "head"))
        unignored = copy_working_tree(root, new)

        def checkout(name: str, copy: Path, files: set[Path]) -> Checkout:
            homes = [home_of(module, files, usual) for module in modules]
            imports = list(dict.fromkeys([*filter(None, homes), *usual]))
            place = Place(
                root,
                copy,
                here.relative_to(root),
                imports,
                library_folders(root),
                list(installed.values()),
                texts,
            )
            (copy / place.current).mkdir(parents=True, exist_ok=True)
            for path in (copy / place.current / name for name in texts):
                if not os.path.lexists(path) and path.resolve().is_relative_to(copy):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(root / path.resolve().relative_to(copy), path)
            has_file = file.relative_to(root) in files if file else homes[0] is not None
            return Checkout(name, place, files, has_file, unignored)

        base = checkout(f"the base ({commit[:8]})", old, copy_commit(root, commit, old))
        head = checkout("the working tree", new, unignored)
        link_ignored(root, (old, new))
        yield base, head
