"""Reads asv's result files, which have no public interface."""

import ast
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from suite.errors import InputError
from suite.results.cell import Cell
from suite.results.store import MEMORY, TIME

# For each benchmark of a resource, the figure's name and its unit in asv's own.
RESOURCES = {"time_fit": (TIME, 1.0), "peakmem_trial": (MEMORY, 1e6)}


@dataclass(frozen=True)
class Result:
    """One benchmark at one combination of parameters.

    None is a failure, and NaN a benchmark not run.
    """

    claim: str
    sweep: str
    method: str
    label: str
    cell: Cell
    timed_n: int | None
    statistic: str | None
    value: float | None
    # The benchmark with its parameters, as `asv run --bench` sees it.
    name: str
    # Of a time's samples. Other work on the machine only adds time, and moves this less than the
    # median.
    lower_quartile: float | None

    @property
    def works(self) -> bool:
        return self.value is not None and math.isfinite(self.value)

    @property
    def metric(self) -> str:
        return (
            RESOURCES[self.method][0]
            if self.method in RESOURCES
            else self.method.removeprefix("track_")
        )

    @property
    def unit(self) -> float:
        return RESOURCES[self.method][1] if self.method in RESOURCES else 1.0


def result_files(root: Path, commit: str = "") -> list[Path]:
    """The files of one commit, or of all, the most recently written first."""
    paths = (root / ".asv" / "results").glob(f"*/{commit[:8] or '?' * 8}-*.json")
    return sorted(paths, key=lambda path: -path.stat().st_mtime_ns)


def read_result_file(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(
            f"{path} is damaged ({error}); delete it, and measure that commit again"
        ) from error


def results_in(path: Path, cells_folder: Path, profile: str, seed: int) -> Iterator[Result]:
    """The results that belong to today's benchmarks.

    Those of earlier versions linger in the same file.
    """
    data = read_result_file(path)
    stored = {
        name: dict(zip(data["result_columns"], row, strict=False))
        for name, row in data["results"].items()
    }
    for file in sorted(cells_folder.glob("*.json")):
        for sweep in json.loads(file.read_bytes())[profile]:
            for name, entry in stored.items():
                if (
                    name.split(".")[-2] == sweep["name"]
                    and entry.get("version") == f"{sweep['version']}-{seed}"
                ):
                    yield from _sweep_results(file.stem, sweep, name, entry)


def _sweep_results(
    claim: str, sweep: dict[str, Any], name: str, entry: dict[str, Any]
) -> Iterator[Result]:
    method = name.rpartition(".")[2]
    places = list(
        itertools.product(
            *([ast.literal_eval(text) for text in values] for values in entry["params"])
        )
    )
    values = dict(zip(places, entry.get("result") or itertools.repeat(None), strict=False))
    quartiles = dict(zip(places, entry.get("stats_q_25") or itertools.repeat(None), strict=False))
    for index, place in enumerate(itertools.product(*sweep["params"])):
        named = zip(sweep["param_names"], place, strict=True)
        yield Result(
            claim=claim,
            sweep=sweep["name"],
            method=method,
            label=", ".join(
                str(value) if key in ("learner", "cell") else f"{key} = {value}"
                for key, value in named
            ),
            cell=Cell(**sweep["cells"][index]),
            timed_n=sweep["timed_n"][index] if sweep["timed_n"] else None,
            statistic=sweep["tracked"].get(method.removeprefix("track_")),
            value=values[place],
            name=f"{name}({', '.join(map(repr, place))})",
            lower_quartile=quartiles[place],
        )
