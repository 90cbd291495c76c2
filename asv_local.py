"""An asv plugin that lets a bare `asv run` work, and says what it leaves out."""

import argparse
import difflib
import hashlib
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from asv import runner
from asv.machine import Machine, MachineCollection
from asv.plugins.virtualenv import Virtualenv
from asv.runner import get_spawner
from asv.util import UserError

ROOT = Path(__file__).parent


def setup() -> None:
    """asv calls this when it loads the plugin."""
    _describe_machine()
    runner.get_spawner = _spawner
    if {"run", "continuous"} & set(sys.argv):
        _require_known_claims()
        parser = argparse.ArgumentParser(add_help=False)
        parser.add_argument("--set-commit-hash")
        parser.add_argument("--python", "--environment", "-E", default="")
        options = parser.parse_known_args()[0]
        if options.set_commit_hash:
            _name_commit(options.set_commit_hash)
        # An existing environment runs whatever is installed in it, which may be the working tree.
        if options.python != "same" and not options.python.startswith("existing"):
            _warn_of_uncommitted_edits()


def _describe_machine() -> None:
    # Otherwise asv asks its questions on the terminal, and fails where there is none.
    try:
        MachineCollection.load(Machine.get_unique_machine_name())
    except UserError:
        defaults = Machine.get_defaults()
        MachineCollection.save(defaults["machine"], defaults)


def _spawner(env: Any, benchmark_dir: str, launch_method: str | None) -> Any:
    """What starts the benchmarks of one environment. asv.conf.json cannot choose by platform."""
    # Benchmarks file their rows under this name, which asv does not pass to an existing
    # environment.
    os.environ["ASV_ENV_NAME"] = env.name
    if sys.platform == "darwin":
        os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    # A fork saves each benchmark the imports. Only on Linux is it safe once they are loaded.
    if sys.platform == "linux" and launch_method in (None, "auto"):
        launch_method = "forkserver"
    return get_spawner(env, benchmark_dir, launch_method)


def _name_commit(revision: str) -> None:
    # Rows are filed by commit too, and asv names only a commit that it installs.
    command = ["git", "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}"]
    if commit := subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip():
        os.environ["ASV_COMMIT"] = commit


def _require_known_claims() -> None:
    # Otherwise asv builds its environment first, and then measures the others or finds nothing.
    known = sorted(path.stem for path in (ROOT / "benchmarks" / "cells").glob("*.json"))
    for name in os.environ.get("PACBENCH_CLAIMS", "").split():
        if name not in known:
            hint = "".join(
                f" Did you mean {close!r}?" for close in difflib.get_close_matches(name, known, n=1)
            )
            sys.exit(
                f"unknown claim {name!r} in PACBENCH_CLAIMS.{hint} benchmarks/cells has a file "
                "for each"
            )


def _warn_of_uncommitted_edits() -> None:
    command = ["git", "status", "--porcelain", "--", "suite", "pyproject.toml"]
    if edits := subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout:
        print(
            "warning: asv measures commits, so these uncommitted edits are not being "
            f"measured:\n{edits}Commit them first, or measure the working tree with `pacbench "
            "run`.",
            file=sys.stderr,
        )


class Locked(Virtualenv):
    """A virtualenv named after the lock file, so that other libraries mean other results."""

    tool_name = "locked"

    def __init__(
        self, conf: Any, python: str, requirements: Any, tagged_env_vars: dict[Any, str]
    ) -> None:
        lock = hashlib.sha256((ROOT / "requirements.lock").read_bytes()).hexdigest()[:8]
        super().__init__(conf, python, requirements, tagged_env_vars | {("build", "LOCK"): lock})
