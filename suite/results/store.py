"""The folder that holds a run: manifest.json, claims/NAME.json and rows/CELL.csv."""

import errno
import io
import json
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
from filelock import FileLock, Timeout

from suite.errors import InputError
from suite.plain import digest
from suite.results.cell import Cell
from suite.results.damage import rows_fault
from suite.results.provenance import provenance
from suite.results.records import ClaimRecord, SafeName

FORMAT_VERSION = 2
# Rows are reused only if all of these are unchanged.
IDENTITY = ("format_version", "source", "user_code", "libraries", "seed", "profile", "claims")
_IN_WORDS = {
    "source": "the package's source",
    "user_code": "the code of",
    "libraries": "library",
    "claims": "claim",
}
_LOCK = ".lock"
# The figures that do not repeat exactly.
TIME, MEMORY = "fit time (s)", "peak memory (MB)"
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


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader, or a crash, sees either the whole file or none of it."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with _explaining_a_full_disk(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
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
    profile: str
    command: str
    claims: dict[SafeName, str]


def new_manifest(
    claims: Sequence[ClaimRecord],
    seed: int,
    profile: str,
    command: str,
    user_code: dict[str, str] | None = None,
) -> dict[str, Any]:
    """`user_code` holds a hash, or a version, of each learner or claim from outside the package."""
    return {
        "format_version": FORMAT_VERSION,
        **provenance(),
        "user_code": user_code or {},
        "seed": seed,
        "profile": profile,
        "command": command,
        "claims": {claim.name: digest(claim.describe())[:16] for claim in claims},
    }


class Run:
    """A stored run, read as it is needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def open(cls, folder: Path) -> "Run":
        path = folder / "manifest.json"
        if not path.is_file():
            raise InputError(f"{folder} holds no run: it has no manifest.json")
        run = cls(folder)
        version = run.manifest.get("format_version")
        if type(version) is not int or version < 1:
            raise _damaged(path, "it gives no format version")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{folder} has format version {version}, which is newer than the "
                f"{FORMAT_VERSION} that this pacbench reads; upgrade pacbench"
            )
        try:
            msgspec.convert(run.manifest, _Manifest)
        except msgspec.ValidationError as error:
            raise _damaged(path, str(error)) from error
        return run

    @classmethod
    @contextmanager
    def writing(
        cls, folder: Path, manifest: dict[str, Any], claims: Sequence[ClaimRecord]
    ) -> Iterator["Run"]:
        """Start a run in an empty folder, or go on with the same run.

        Anything else is left untouched.
        """
        # Before the lock, so that a refusal leaves no file; and under it, since another run may
        # have come first.
        cls._require_empty_or_same(folder, manifest)
        with exclusive_access(folder):
            cls._require_empty_or_same(folder, manifest)
            for pattern in (".manifest.json.*.partial", "claims/.*.partial", "rows/.*.partial"):
                for leftover in folder.glob(pattern):
                    leftover.unlink()
            if not (folder / "manifest.json").is_file():
                write_atomically(folder / "manifest.json", json.dumps(manifest, indent=1) + "\n")
            for claim in claims:
                write_atomically(
                    folder / "claims" / f"{claim.name}.json", json.dumps(claim.describe()) + "\n"
                )
            yield cls(folder)

    @classmethod
    def require_room(cls, folder: Path, manifest: dict[str, Any]) -> None:
        """Refuse now what `writing` would, for a command whose claims take long to make."""
        if (folder / "manifest.json").is_file():
            stored = cls.open(folder).manifest
            if stored["command"] != manifest["command"]:
                raise InputError(
                    f"{folder} holds the results of another command, so choose another folder"
                )
            manifest = manifest | {"claims": stored["claims"]}
        cls._require_empty_or_same(folder, manifest)
        with exclusive_access(folder):
            pass

    @classmethod
    def _require_empty_or_same(cls, folder: Path, manifest: dict[str, Any]) -> None:
        if (folder / "manifest.json").is_file():
            if found := differences(cls.open(folder).manifest, manifest):
                raise InputError(
                    f"{folder} holds other results, so choose another folder. They differ in "
                    f"{found}"
                )
        elif folder.exists() and (
            not folder.is_dir() or not all(map(_precedes_manifest, folder.iterdir()))
        ):
            raise InputError(
                f"{folder} is not an empty folder, and holds no run; choose another folder"
            )

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return _read_json(self.folder / "manifest.json")

    @cached_property
    def claims(self) -> list[ClaimRecord]:
        return [self._claim(name, expected) for name, expected in self.manifest["claims"].items()]

    def _claim(self, name: str, expected_digest: str) -> ClaimRecord:
        path = self.folder / "claims" / f"{name}.json"
        data = _read_json(path)
        if digest(data)[:16] != expected_digest:
            raise _damaged(path, "it is not the claim that manifest.json lists")
        try:
            claim = ClaimRecord.parse(data)
        except (msgspec.ValidationError, AttributeError) as error:
            raise _damaged(path, str(error)) from error
        if claim.name != name:
            raise _damaged(path, f"it holds the claim {claim.name!r}")
        return claim

    def has(self, cell: str) -> bool:
        return self._rows_path(cell).is_file()

    def require_rows(self) -> None:
        """Refuse to report a run that has lost rows, since that would replace its page with less.

        A run that is unfinished has no page yet. One that asv collected may lack some cells.
        """
        missing = [key for key in self._cells if not self.has(key)]
        reported = (self.folder / "index.html").is_file()
        if missing and (len(missing) == len(self._cells) or (reported and self._had_rows(missing))):
            raise InputError(
                f"{self.folder / 'rows'} lacks {len(missing):,} of the run's {len(self._cells):,} "
                f"cells, so nothing was written. To measure them: {self.manifest['command']} "
                f"--out {shlex.quote(str(self.folder))}"
            )

    def _had_rows(self, cells: Sequence[str]) -> bool:
        """Whether the report in the folder drew any of these cells."""
        tables = (self.folder / "tables" / f"{claim.name}.csv" for claim in self.claims)
        drawn = "".join(path.read_text() for path in tables if path.is_file())
        return any(cell in drawn for cell in cells)

    def rows(self, cell: str) -> pd.DataFrame:
        """Read the trials behind one point of a figure.

        Parameters
        ----------
        cell
            Give a value from the column `cell` of `points`.

        Returns
        -------
        pandas.DataFrame
            There is a row for each trial, at each sample size that was tried.
        """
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
        if cell in self._cells:
            described, quantities = self._cells[cell]
            if fault := rows_fault(rows, described, quantities):
                raise _damaged(path, fault + advice)
            # A cell whose every trial failed lacks the trial's own columns.
            if (absent := quantities - set(rows)) and rows["failure"].isna().any():
                raise InputError(
                    f"a check reads {min(absent)!r}, and {path} has only {', '.join(rows)}"
                )
        return rows

    def rows_if_measured(self, cell: str) -> pd.DataFrame | None:
        return self.rows(cell) if self.has(cell) else None

    @cached_property
    def _cells(self) -> dict[str, tuple[Cell, set[str]]]:
        """Each cell, with the columns that checks read. asv's folders of rows have no manifest."""
        claims = self.claims if (self.folder / "manifest.json").is_file() else []
        cells = {key: (cell, set[str]()) for claim in claims for key, cell in claim.cells.items()}
        for check in (check for claim in claims for check in claim.checks):
            for point in check.points:
                cells[point.cell][1].add(check.quantity)
        return cells

    def write_rows(self, cell: str, rows: pd.DataFrame) -> None:
        write_atomically(self._rows_path(cell), rows.to_csv(index=False, lineterminator="\n"))

    def timings(self) -> pd.DataFrame | None:
        """What asv's time_ and peakmem_ benchmarks measured, if asv made this run."""
        return self._table("timings.csv", TIMINGS)

    def history(self) -> pd.DataFrame | None:
        """Each of asv's metrics at each commit, oldest first, if asv made this run."""
        return self._table("history.csv", HISTORY)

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
                    if name == "claims"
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
