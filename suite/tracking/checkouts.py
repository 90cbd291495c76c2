"""The base and the working tree as two copies, in which workers run a user's learner.

A gate that ran the same code twice would pass anything, and an editable install, an installed copy
or an absolute path can each lead back to it. So workers import from their copy first, and list the
files that they open, by which any such detour is found and refused.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from suite.cache.watch import file_of
from suite.errors import InputError
from suite.loading.references import OBJECTS
from suite.loading.snapshot import Snapshot
from suite.tracking.git import copy_commit, copy_working_tree, link_ignored
from suite.tracking.import_paths import home_of, installed_from, library_folders, usual_folders

_CODE = (".py", ".pyc", ".so", ".dylib")
# A build writes these, and git ignores them. They hold no learner.
_VERSION_FILES = ("_version", "version", "__version__")
_WRITES = os.O_WRONLY | os.O_RDWR
_METADATA = (".egg-info", ".dist-info")


@dataclass(frozen=True)
class Workplace:
    """What a worker needs in order to run in a copy of the repository."""

    root: Path
    copy: Path
    # The current folder, and those to import from, relative to either.
    current: Path
    imports: list[Path]
    libraries: list[Path]
    # Where the repository's packages are installed.
    installed: list[Path]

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
        seen: set[Path] = set()

        def note(name: Path) -> None:
            if name not in seen:
                seen.add(name)
                path = Path(os.path.realpath(name))
                if path.suffix == ".py" and self.in_repository(path):
                    sys.dont_write_bytecode = True
                os.write(log, os.fsencode(path) + b"\0")

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if found := file_of(event, arguments):
                path, is_written = found
                with suppress(OSError, ValueError):
                    if event == "sqlite3.connect" or (event == "open" and arguments[2] & _WRITES):
                        self._make_its_own(path)
                    if not is_written or not path.is_relative_to(self.copy):
                        note(path)

        for module in list(sys.modules.values()):
            if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str):
                note(Path(file))
        sys.addaudithook(audit)

    def _make_its_own(self, path: Path) -> None:
        """Before a lent file is written, or the other side and the user would see the change."""
        if path.is_symlink() and path.parent.resolve().is_relative_to(self.copy):
            original = path.resolve()
            if self.in_repository(original):
                own = path.with_name(f"{path.name}.{os.getpid()}")
                Path(shutil.copy(original, own)).replace(path)


@dataclass
class CodeInCopy(Snapshot):
    """Stands for a snapshot, which the worker takes once it is in the copy."""

    place: Workplace | None = None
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
        with taken.running(scratch):
            yield


@dataclass(frozen=True)
class Checkout:
    """One side of a gate."""

    name: str
    place: Workplace
    has_learners_file: bool
    # The working tree's files that git does not ignore.
    unignored: set[Path]

    def snapshot(self, references: tuple[str, ...]) -> Snapshot:
        live = Snapshot.take(reference for reference in references if reference in OBJECTS)
        files = [f"{source.location}:" for source in live.sources.values() if source.location]
        objects: dict[str, Any] = {
            "pickles": live.pickles,
            "objects": live.objects,
            "of_objects": files,
        }
        return CodeInCopy(references, checkout=self.place.copy, place=self.place, **objects)

    def opened(self) -> list[Path]:
        """The files that workers have opened so far."""
        log = self.place.log
        names = set(log.read_bytes().split(b"\0")) if log.exists() else set()
        paths = (Path(os.fsdecode(name)) for name in sorted(names))
        return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (it never raises)

    def used(self) -> set[Path]:
        """Those of them that are in the copy, from its top."""
        copy = self.place.copy
        return {path.relative_to(copy) for path in self.opened() if path.is_relative_to(copy)}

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


@contextmanager
def checkouts(
    root: Path, location: str, claim_files: Sequence[str]
) -> Iterator[Callable[[str | None], Checkout]]:
    """Gives a function that copies a commit, or with None the working tree.

    `location` is the learner's module or file. Every copy has the working tree's claims.
    """
    here, installed = Path.cwd(), installed_from(root)
    file = Path(os.path.normpath(here / location)) if location.endswith(".py") else None
    modules = [*([] if file else [location]), *installed]
    packages = [module.partition(".")[0] for module in modules]
    usual = usual_folders(root, [here, file.parent] if file else [here], packages)
    texts = {name: Path(name).read_bytes() for name in claim_files if name != location}

    with TemporaryDirectory(prefix="pacbench-gate-") as scratch:
        tree = Path(scratch).resolve() / "head"
        unignored = copy_working_tree(root, tree)

        def checkout(commit: str | None) -> Checkout:
            copy = tree.with_name(commit) if commit else tree
            files = copy_commit(root, commit, copy) if commit else unignored
            homes = [home_of(module, files, usual) for module in modules]
            imports = list(dict.fromkeys([*filter(None, homes), *usual]))
            current, libraries = here.relative_to(root), library_folders(root)
            place = Workplace(root, copy, current, imports, libraries, list(installed.values()))
            (copy / current).mkdir(parents=True, exist_ok=True)
            for name, text in texts.items():
                if (path := copy / current / name).parent.resolve().is_relative_to(copy):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.unlink(missing_ok=True)
                    path.write_bytes(text)
            link_ignored(root, copy)
            has_file = file.relative_to(root) in files if file else homes[0] is not None
            name = f"commit {commit[:8]}" if commit else "the working tree"
            return Checkout(name, place, has_file, unignored)

        yield checkout
