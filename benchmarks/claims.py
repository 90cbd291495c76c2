"""An asv class for each sweep in cells/, which `nox -s cells` generates from the claims.

PACBENCH_PROFILE and PACBENCH_SEED choose what is measured, and PACBENCH_CLAIMS (names separated by
spaces) limits it to some claims.
"""

import gc
import itertools
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from suite.tracking import benchmark

_HERE = Path(__file__).resolve().parent
_PROFILE = os.environ.get("PACBENCH_PROFILE", "quick")
_SEED = int(os.environ.get("PACBENCH_SEED", "0"))
_CHOSEN = os.environ.get("PACBENCH_CLAIMS", "").split()
# Many samples of one call each: other work on the machine then spoils a few of them, not every one
# a little.
_TIMING = {
    "timer": time.process_time,
    "rounds": 2,
    "number": 1,
    "repeat": (2, 50, 0.15),
    "warmup_time": 0.01,
}


def _rows_folder() -> Path | None:
    # With an existing environment and no --set-commit-hash, asv names no commit and saves nothing.
    if "ASV_COMMIT" not in os.environ:
        return None
    commit, environment = os.environ["ASV_COMMIT"], os.environ["ASV_ENV_NAME"]
    return _HERE.parent / ".asv" / "rows" / commit / environment / f"{_PROFILE}_{_SEED}"


def _sweep_class(claim: str, sweep: dict[str, Any]) -> type:
    index_of = {place: index for index, place in enumerate(itertools.product(*sweep["params"]))}

    # Not in `setup`, which asv repeats before each sample. The first call is the warm-up, and is
    # not kept.
    @cache
    def fit(index: int) -> Callable[[], Any]:
        return benchmark.fit_once(sweep["cells"][index], sweep["timed_n"][index], _SEED)

    def time_fit(self: object, *place: Any) -> None:
        fit(index_of[place])()

    def peakmem_trial(self: object, *place: Any) -> None:
        fit(index_of[place])

    def tracker(quantity: str, statistic: str) -> Callable[..., float]:
        def track(self: object, *place: Any) -> float:
            cell = sweep["cells"][index_of[place]]
            return benchmark.track(
                claim, cell, quantity, statistic, _PROFILE, _SEED, _rows_folder()
            )

        track.__name__ = f"track_{quantity}"
        vars(track)["unit"] = quantity
        return track

    def setup(self: object, *place: Any) -> None:
        raise NotImplementedError(f"this commit does not have {claim}")

    vars(time_fit).update(_TIMING)
    methods: list[Callable[..., Any]] = [tracker(*tracked) for tracked in sweep["tracked"].items()]
    methods += [time_fit, peakmem_trial] if sweep["timed_n"] else []
    if benchmark.has_claim(claim):
        # A module that fails to import must fail its own benchmarks, not the whole tree.
        with suppress(Exception):
            benchmark.preload(claim, [cell["learner"] for cell in sweep["cells"]])
    else:
        methods.append(setup)
    fields = {
        "params": sweep["params"],
        "param_names": sweep["param_names"],
        "version": f"{sweep['version']}-{_SEED}",
    }
    return type(sweep["name"], (), fields | {method.__name__: method for method in methods})


for _file in sorted((_HERE / "cells").glob("*.json")):
    if not _CHOSEN or _file.stem in _CHOSEN:
        for _sweep in json.loads(_file.read_bytes())[_PROFILE]:
            globals()[_sweep["name"]] = _sweep_class(_file.stem, _sweep)

# Otherwise each forked benchmark's collector walks, and so copies, all that has been imported.
gc.freeze()
