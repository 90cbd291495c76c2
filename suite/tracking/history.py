"""Each tracked figure over the commits that asv has measured on one machine."""

from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from suite.results.store import HISTORY
from suite.tracking.asv_results import read_result_file, result_files, results_in
from suite.tracking.commits import git


def history(root: Path, current: Path, profile: str, seed: int) -> pd.DataFrame:
    """Oldest first.

    A commit that was measured on several sets of libraries counts on those of `current`.
    """
    environment = read_result_file(current)["env_name"]
    files: dict[str, tuple[int, Path]] = {}
    for path in result_files(root):
        data = read_result_file(path)
        if path.parent == current.parent and (
            data["commit_hash"] not in files or data["env_name"] == environment
        ):
            files[data["commit_hash"]] = data["date"], path

    def age(commit: str) -> tuple[int, int]:
        # A rebase gives many commits one date, and then the number of ancestors orders them.
        return files[commit][0], int(git(root, "rev-list", "--count", commit) or 0)

    rows = []
    for commit in sorted(files, key=age):
        milliseconds, path = files[commit]
        date = datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()
        for result in results_in(path, root / "benchmarks" / "cells", profile, seed):
            # A failure is kept, without a value. A benchmark that was skipped is not.
            if result.works or result.value is None:
                value = None if result.value is None else result.value / result.unit
                rows.append(
                    (commit, date, result.claim, result.sweep, result.metric, result.label, value)
                )
    return pd.DataFrame(rows, columns=list(HISTORY))
