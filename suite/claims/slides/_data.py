"""Public data sets, which are read from the folder $PACBENCH_DATA and are never fetched."""

import hashlib
import io
import os
from pathlib import Path
from typing import Any

import pandas as pd

from suite.errors import InputError
from suite.measure.trial import Trial
from suite.problems.base import Parameters


def data_problem(name: str) -> Parameters | None:
    """A problem that names the file and its content, so changed data make another cell.

    None without the file.
    """
    content = _content(name)
    return (
        None
        if content is None
        else Parameters({"file": name, "sha256": hashlib.sha256(content).hexdigest()})
    )


def read_public_data(trial: Trial, **options: Any) -> pd.DataFrame:
    """The file that the trial's problem names. `options` go to pandas."""
    name = trial.cell.problem["file"]
    content = _content(name)
    if content is None or hashlib.sha256(content).hexdigest() != trial.cell.problem["sha256"]:
        raise InputError(f"{name} in PACBENCH_DATA is missing, or has changed since the run began")
    return pd.read_csv(io.BytesIO(content), **options)


def only_with(name: str, exhibit: str) -> str:
    return (
        f"{exhibit} is left out unless the environment variable PACBENCH_DATA names a folder "
        f"that holds {name}."
    )


def _content(name: str) -> bytes | None:
    folder = os.environ.get("PACBENCH_DATA")
    return Path(folder, name).read_bytes() if folder and Path(folder, name).is_file() else None
