"""Has asv measure one commit, and reads back what it stored."""

import os
import re
import subprocess
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from suite.errors import InputError
from suite.tracking.asv_results import Result, read_result_file, result_files, results_in
from suite.tracking.collect import Measurement

# `asv run` exits with 2 when a benchmark fails, which is a result like any other.
_MEASURED = (0, 2)


@dataclass(frozen=True)
class CommitResults:
    """One commit's results, by benchmark and parameters, and the rows behind them."""

    path: Path
    results: dict[str, Result]
    measurement: Measurement


@dataclass(frozen=True)
class Asv:
    root: Path
    profile: str
    seed: int
    log: Path

    def measure(
        self, commit: str, claims: Collection[str], patterns: Sequence[str]
    ) -> CommitResults:
        """Measure the benchmarks of these claims that match a pattern.

        One commit a call, because asv imports only its first commit before it measures: any other
        would compile its kernels in the fork server, and that memory would count against it.
        """
        command = [sys.executable, "-m", "asv", "run", f"{commit}^!", "--show-stderr"]
        command += [word for pattern in patterns for word in ("--bench", pattern)]
        chosen = {"CLAIMS": " ".join(claims), "PROFILE": self.profile, "SEED": str(self.seed)}
        environment = os.environ | {f"PACBENCH_{name}": value for name, value in chosen.items()}
        with self.log.open("ab") as log:
            done = subprocess.run(
                command,
                cwd=self.root,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if done.returncode not in _MEASURED or not (paths := result_files(self.root, commit)):
            ending = "\n".join(self.log.read_text(errors="replace").splitlines()[-10:])
            raise InputError(f"asv could not measure {commit[:8]}. {self.log} ends:\n{ending}")
        return self.read(paths[0], claims, patterns)

    def read(self, path: Path, claims: Collection[str], patterns: Sequence[str]) -> CommitResults:
        data, wanted = read_result_file(path), re.compile("|".join(patterns))
        found = results_in(path, self.root / "benchmarks" / "cells", self.profile, self.seed)
        results = {
            result.name: result
            for result in found
            if result.claim in claims and wanted.search(result.name)
        }
        folder = (
            self.root
            / ".asv"
            / "rows"
            / data["commit_hash"]
            / data["env_name"]
            / f"{self.profile}_{self.seed}"
        )
        return CommitResults(path, results, Measurement(self.root, folder))
