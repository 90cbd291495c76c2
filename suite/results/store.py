"""The folder that holds a run: manifest.json, its claims and grids, and rows/CELL.csv."""

import errno
import io
import json
import os
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
from filelock import FileLock, Timeout

from suite.errors import InputError
from suite.loading.plain import digest
from suite.loading.references import short_hash
from suite.results.cell import Cell
from suite.results.migration import upgraded_manifest, upgraded_parts, upgraded_picture
from suite.results.provenance import provenance
from suite.results.records import ClaimRecord, Part, SafeName
from suite.results.study import Grid, Study, StudyKind

FORMAT_VERSION = 3
# Rows are reused only if all of these are unchanged.
IDENTITY = (
    "format_version",
    "source",
    "user_code",
    "libraries",
    "seed",
    "profile",
    "claims",
    "grids",
)
_IN_WORDS = {
    "source": "the package's source",
    "user_code": "the code of",
    "libraries": "library",
    "claims": "claim",
    "grids": "grid",
}
_LOCK = ".lock"
# The first row names its cell in this column, so that a file under another name is noticed.
_OWNER = "rows_of"
_ELSEWHERE = "choose another folder, or replace them with --update"
# It lists what a report wrote, so that a later one can delete that and nothing else.
REPORT_FILES = ".report-files"
IN_A_REPORT = re.compile(r"(pages|figures|tables)/[\w.-]+")
_ROWS = re.compile(r"[a-z0-9-]+-[0-9a-f]{16}\.csv")
_BESIDE_THE_MANIFEST = (
    *("index.html", "reading.html", "comparison.html", "comparison.md"),
    *("timings.csv", "history.csv", "pictures.csv"),
)
# The figures that do not repeat exactly.
TIME, MEMORY = "fit time (s)", "peak memory (MB)"
# In the two tables of asv, the column "claim" names a page, or else has this.
WITHOUT_A_PAGE = "overview"
TIMINGS = {
    "claim": str,
    "sweep": str,
    "cell": str,
    "n": int,
    TIME: float,
    MEMORY: float,
}
HISTORY = {
    "commit": str,
    "date": str,
    "claim": str,
    "sweep": str,
    "figure": str,
    "cell": str,
    "value": float,
}
# What is drawn of a picture's rows. docs/report.md describes them.
PICTURES = dict.fromkeys(["title", "series", "part"], str) | dict.fromkeys(
    [
        *("trial", "n", "round", "along", "across", "level", "low", "high", "label", "corrupted"),
        *("corrupted_share", "weight", "example", "ring", "flip", "predicted", "mass"),
        *("loss", "error", "opt"),
    ],
    float,
)


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader, or a crash, sees either the whole file or none of it."""
    content = content.encode() if isinstance(content, str) else content
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with _explaining_a_full_disk(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _explaining_a_full_disk(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(
            f"cannot write {path}: {error.strerror}. What was finished is kept: make room, and "
            "repeat the command"
        ) from error


@contextmanager
def exclusive_access(folder: Path) -> Iterator[None]:
    """Be the folder's only writer.

    The system ends the hold when its process dies, however that happens.
    """
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        with _explaining_a_full_disk(folder):
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
    except Timeout:
        raise InputError(
            f"another run is writing to {folder}; wait for it, or choose another folder"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


@dataclass(frozen=True)
class _Manifest:
    """The fields that every manifest has."""

    pacbench: str
    commit: str | None
    source: str
    libraries: dict[str, str]
    cpu: str
    user_code: dict[str, str]
    seed: int
    kind: StudyKind
    request: dict[str, Any]
    profile: str
    command: str
    claims: dict[SafeName, str]
    grids: dict[SafeName, str]


def new_manifest(
    study: Study, seed: int, user_code: dict[str, str] | None = None
) -> dict[str, Any]:
    """`user_code` holds a hash, or a version, of each learner or claim from outside the package."""
    given = {name: value for name, value in study.request.items() if value is not None}
    return {
        "format_version": FORMAT_VERSION,
        **provenance(),
        "user_code": user_code or {},
        "seed": seed,
        "kind": study.kind,
        "request": json.loads(json.dumps(given, default=str)),
        "profile": study.request.get("profile", study.kind),
        "command": study.command,
        "claims": {claim.name: digest(claim.describe())[:16] for claim in study.claims},
        "grids": {grid.name: digest(grid.describe())[:16] for grid in study.grids},
    }


class Run:
    """A stored run, read as it is needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def open(cls, folder: Path) -> "Run":
        """The run in this folder, once its manifest is known to be sound."""
        if not (folder / "manifest.json").is_file():
            raise InputError(f"{folder} holds no run: it has no manifest.json")
        run = cls(folder)
        run.manifest  # noqa: B018 (reading it checks it)
        return run

    @classmethod
    @contextmanager
    def writing(
        cls, folder: Path, manifest: dict[str, Any], study: Study, update: bool = False
    ) -> Iterator["Run"]:
        """Start a run in an empty folder, or go on with the same run.

        With `update`, another run there is replaced. Anything else is left untouched.
        """
        # Before the lock, so that a refusal leaves no file; and under it, since another run may
        # have come first.
        cls._outdated(folder, manifest, update)
        with exclusive_access(folder):
            if outdated := cls._outdated(folder, manifest, update):
                outdated._discard()
            for pattern in (".manifest.json.*.partial", "*/.*.partial"):
                for leftover in folder.glob(pattern):
                    leftover.unlink()
            if update or not (folder / "manifest.json").is_file():
                write_atomically(folder / "manifest.json", json.dumps(manifest, indent=1) + "\n")
            for kind, parts in (("claims", study.claims), ("grids", study.grids)):
                for part in parts:
                    path = folder / kind / f"{part.name}.json"
                    write_atomically(path, json.dumps(part.describe()) + "\n")
            yield cls(folder)

    @classmethod
    def require_room(cls, folder: Path, manifest: dict[str, Any], update: bool = False) -> None:
        """Refuse now what `writing` would, for a command whose cells take long to make."""
        if (folder / "manifest.json").is_file() and not update:
            stored = cls.open(folder).manifest
            if stored["command"] != manifest["command"]:
                raise InputError(f"{folder} holds the results of another command, so {_ELSEWHERE}")
            manifest = manifest | {"grids": stored["grids"]}
        cls._outdated(folder, manifest, update)
        with exclusive_access(folder):
            pass

    @classmethod
    def _outdated(cls, folder: Path, manifest: dict[str, Any], update: bool) -> "Run | None":
        """The run that has to give way, if any. Raises InputError if the folder cannot be used."""
        if (folder / "manifest.json").is_file():
            stored = cls.open(folder)
            if (found := differences(stored.manifest, manifest)) and not update:
                raise InputError(
                    f"{folder} holds other results, so {_ELSEWHERE}. They differ in {found}"
                )
            return stored if found else None
        if folder.exists() and (
            not folder.is_dir() or not all(map(_precedes_manifest, folder.iterdir()))
        ):
            raise InputError(
                f"{folder} is not an empty folder, and holds no run; choose another folder"
            )
        return None

    def _discard(self) -> None:
        """Delete the rows and the report. The manifest stays, and so do a user's own files."""
        ours = [self.folder / name for name in _BESIDE_THE_MANIFEST] + self.report_files()
        ours += self._paths("claims") + self._paths("grids")
        ours += [path for path in self.folder.glob("rows/*.csv") if _ROWS.fullmatch(path.name)]
        for path in ours:
            path.unlink(missing_ok=True)

    def report_files(self) -> list[Path]:
        """The files that its pages show or link to, as the last report listed them."""
        listing = self.folder / REPORT_FILES
        names = listing.read_text().splitlines() if listing.is_file() else []
        return [self.folder / name for name in names if IN_A_REPORT.fullmatch(name)]

    @cached_property
    def manifest(self) -> dict[str, Any]:
        path = self.folder / "manifest.json"
        stored = _read_json(path)
        version = stored.get("format_version")
        if version is None and "pacbench" not in stored:
            raise InputError(f"{self.folder} holds no run: its manifest.json is not pacbench's")
        if type(version) is not int or version < 1:
            raise _damaged(path, "it gives no format version")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.folder} has format version {version}, which is newer than the "
                f"{FORMAT_VERSION} that this pacbench reads; upgrade pacbench"
            )
        try:
            manifest = upgraded_manifest(stored)
            msgspec.convert(manifest, _Manifest)
        except ValueError as error:
            raise _damaged(path, str(error)) from error
        return manifest

    @property
    def kind(self) -> StudyKind:
        return StudyKind(self.manifest["kind"])

    @cached_property
    def study(self) -> Study:
        """What was to be measured."""
        claims, grids = (list(map(self._part, self._paths(kind))) for kind in ("claims", "grids"))
        try:
            claims, grids = upgraded_parts(self.manifest, claims, grids)
            parts = [ClaimRecord.parse(one) for one in claims], [Grid.parse(one) for one in grids]
        except (msgspec.ValidationError, AttributeError, KeyError) as error:
            names = [*self._paths("claims"), *self._paths("grids")]
            raise _damaged(names[0] if len(names) == 1 else self.folder, str(error)) from error
        return Study(self.kind, self.manifest["request"], *parts)

    @property
    def claims(self) -> Sequence[ClaimRecord]:
        return self.study.claims

    @property
    def command_here(self) -> str:
        """The line that measures into this folder whatever it lacks."""
        return f"{self.manifest['command']} --out {shlex.quote(str(self.folder))}"

    def _paths(self, kind: str) -> list[Path]:
        return [self.folder / kind / f"{name}.json" for name in self.manifest[kind]]

    def _part(self, path: Path) -> dict[str, Any]:
        data, listed = _read_json(path), self.manifest[path.parent.name][path.stem]
        if digest(data)[:16] != listed or data.get("name") != path.stem:
            raise _damaged(path, "it is not the one that manifest.json lists")
        return data

    def has(self, cell: str) -> bool:
        return self._rows_path(cell).is_file()

    def require_rows(self) -> None:
        """Refuse to report a run that has lost rows, since that would replace its page with less.

        A run that is unfinished has no page yet, or one that says what is missing.
        """
        missing = [key for key in self._cells if not self.has(key)]
        reported = (self.folder / "index.html").is_file()
        if missing and (len(missing) == len(self._cells) or (reported and self._had_rows(missing))):
            raise InputError(
                f"{self.folder / 'rows'} lacks {len(missing):,} of the run's {len(self._cells):,} "
                f"cells, so nothing was written. To measure them: {self.command_here}"
            )

    def _had_rows(self, cells: Sequence[str]) -> bool:
        """Whether the report in the folder drew any of these cells."""
        names = [*self.manifest["claims"], *self.manifest["grids"]]
        tables = (self.folder / "tables" / f"{name}.csv" for name in names)
        drawn = "".join(path.read_text() for path in tables if path.is_file())
        return any(cell in drawn for cell in cells)

    def rows(self, cell: str) -> pd.DataFrame:
        """The trials behind one point of a figure. Give a value from the column `cell`."""
        path = self._rows_path(cell)
        advice = ". Delete it, and the run's command measures that cell again"
        content = path.read_bytes()
        if not content.endswith(b"\n"):
            raise _damaged(path, f"it is cut short{advice}")
        try:
            rows = pd.read_csv(
                io.BytesIO(content), keep_default_na=False, na_values=[""], low_memory=False
            )
        except ValueError as error:
            raise _damaged(path, " ".join(str(error).split()) + advice) from error
        if _OWNER in rows and rows.pop(_OWNER).iloc[:1].tolist() != [cell]:
            raise _damaged(path, f"it holds the trials of another cell{advice}")
        if cell in self._cells:
            described, quantities = self._cells[cell]
            if fault := rows_fault(rows, described, quantities):
                raise _damaged(path, fault + advice)
            # A cell whose every trial failed lacks the trial's own columns.
            if (absent := quantities - set(rows)) and rows["failure"].isna().any():
                raise InputError(
                    f"a check reads {min(absent)!r}, and {path} has only {', '.join(rows)}"
                )
            return upgraded_picture(rows, described)
        return rows

    def hash_of(self, part: Part) -> str:
        """It changes with the claim or the grid, and with any of its rows."""
        rows = [self._rows_path(key).read_bytes() if self.has(key) else b"" for key in part.cells]
        return short_hash([json.dumps(part.describe()).encode(), *rows])

    def rows_if_measured(self, cell: str) -> pd.DataFrame | None:
        return self.rows(cell) if self.has(cell) else None

    @cached_property
    def _cells(self) -> dict[str, tuple[Cell, set[str]]]:
        """Each cell, with the columns that checks read."""
        cells = {key: (cell, set[str]()) for key, cell in self.study.cells().items()}
        for check in (check for claim in self.claims for check in claim.checks):
            for point in check.points:
                cells[point.cell][1].add(check.quantity)
        return cells

    def write_rows(self, cell: str, rows: pd.DataFrame) -> None:
        owned = rows.assign(**{_OWNER: [cell, *[""] * (len(rows) - 1)]})
        write_atomically(self._rows_path(cell), owned.to_csv(index=False, lineterminator="\n"))

    def remove_rows(self, cells: Iterable[str]) -> None:
        for cell in cells:
            self._rows_path(cell).unlink(missing_ok=True)

    def record_counts(self, **cells: int) -> None:
        """Add to the manifest how many cells were reused, and how many measured."""
        self.manifest.update(cells)
        write_atomically(self.folder / "manifest.json", json.dumps(self.manifest, indent=1) + "\n")

    def timings(self) -> pd.DataFrame | None:
        """What asv's time_ and peakmem_ benchmarks measured, if asv made this run."""
        return self._table("timings.csv", TIMINGS)

    def history(self) -> pd.DataFrame | None:
        """Each of asv's metrics at each commit, oldest first, if asv made this run."""
        return self._table("history.csv", HISTORY)

    def pictures(self) -> pd.DataFrame | None:
        """The rows of a picture of each noise, if asv made this run."""
        return self._table("pictures.csv", PICTURES)

    def _table(self, name: str, columns: dict[str, Any]) -> pd.DataFrame | None:
        path = self.folder / name
        if not path.is_file():
            return None
        try:
            return pd.read_csv(
                path, usecols=list(columns), dtype=columns, keep_default_na=False, na_values=[""]
            )
        except ValueError as error:
            raise _damaged(path, " ".join(str(error).split())) from error

    def _rows_path(self, cell: str) -> Path:
        return self.folder / "rows" / f"{cell}.csv"


def differences(stored: dict[str, Any], wanted: dict[str, Any]) -> str:
    """In words, what keeps the rows of one manifest from standing for those of another."""
    found = []
    for name in IDENTITY:
        there, here, words = stored[name], wanted[name], _IN_WORDS.get(name, name.replace("_", " "))
        if not isinstance(here, dict):
            found += [f"{words} ({there} there, {here} here)"] if there != here else []
            continue
        for key in there | here:
            if key not in there or key not in here:
                found.append(f"{words} {key} (only {'there' if key in there else 'here'})")
            elif there[key] != here[key]:
                detail = (
                    "its cells or text"
                    if name in ("claims", "grids")
                    else f"{there[key]} there, {here[key]} here"
                )
                found.append(f"{words} {key} ({detail})")
    return "; ".join(found[:6]) + (f"; and {len(found) - 6} more" if len(found) > 6 else "")


def _precedes_manifest(path: Path) -> bool:
    """Whether a run that was killed before it had a manifest can have left this."""
    return path.name == _LOCK or path.match(".manifest.json.*.partial")


def _damaged(path: Path, fault: str) -> InputError:
    return InputError(f"{path} is damaged: {fault}")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise _damaged(path, f"it is not JSON ({error})") from error
    if not isinstance(data, dict):
        raise _damaged(path, "it is not a JSON object")
    return data


def rows_fault(rows: pd.DataFrame, cell: Cell, quantities: Collection[str]) -> str | None:
    """The fault, or None. `quantities` are the columns that checks read."""
    always = ["trial", "n", "seconds", *(["loss"] if cell.searches else [])]
    if missing := [name for name in [*always, "failure"] if name not in rows]:
        return f"it has no column {missing[0]!r}"
    for name in [*always, *(name for name in quantities if name in rows)]:
        if pd.api.types.is_numeric_dtype(rows[name]):
            continue
        if (pd.to_numeric(rows[name], errors="coerce").isna() & rows[name].notna()).any():
            return f"its column {name!r} holds something that is not a number"
    if rows["trial"].hasnans or rows["n"].hasnans:
        return "a row names no trial"
    trials, sizes = rows["trial"].tolist(), rows["n"].tolist()
    complete = len(set(trials)) == cell.trials
    if cell.searches:
        places = set(zip(sizes, trials, strict=True))
        complete = complete and len(rows) == len(places) == cell.trials * len(set(sizes))
    return None if complete else f"it does not hold exactly the cell's {cell.trials} trials"
