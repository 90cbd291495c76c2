"""An asv plugin that lets a bare `asv run` work, on every core, and says what it leaves out."""

import argparse
import difflib
import hashlib
import math
import os
import queue
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from asv import runner
from asv.commands import run as run_command
from asv.console import log
from asv.machine import Machine, MachineCollection
from asv.plugins.virtualenv import Virtualenv
from asv.runner import _run_benchmark_single_param as run_one
from asv.runner import get_spawner
from asv.util import UserError

ROOT = Path(__file__).parent
_PROGRESS_SECONDS = 30


def setup() -> None:
    """asv calls this when it loads the plugin."""
    _describe_machine()
    runner.get_spawner = _spawner
    run_command.run_benchmarks = _run_benchmarks
    if {"run", "continuous"} & set(sys.argv):
        _jobs()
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


def _jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    jobs = os.environ.get("PACBENCH_JOBS") or str(cores or 1)
    if not (jobs.isdecimal() and int(jobs)):
        sys.exit(f"PACBENCH_JOBS must be a number of processes, at least 1, and is {jobs!r}")
    return int(jobs)


def _run_benchmarks(benchmarks: Any, env: Any, **options: Any) -> Any:
    """asv's own loop, but the `track_` benchmarks, which repeat exactly, run first and at once.

    The loop then only collects their results, so it times each fit with nothing beside it.
    """
    # asv runs them in round 1, and to profile one it has to run it again.
    if options.get("profile") or 1 not in (options.get("run_rounds") or [1]):
        return runner.run_benchmarks(benchmarks, env, **options)
    attributes = options.get("extra_params") or {}
    exact = [
        (benchmark, index)
        for name, benchmark in sorted(benchmarks.items())
        for index in range(math.prod(map(len, benchmark["params"])))
        if benchmark["type"] == "track"
        and ((chosen := benchmarks.benchmark_selection.get(name)) is None or index in chosen)
    ]
    results: dict[tuple[str, int], Any] = {}

    def another_spawner() -> Any:
        return _spawner(env, benchmarks.benchmark_dir, options.get("launch_method"))

    def collect(benchmark: Any, spawner: Any, index: int, **settings: Any) -> Any:
        if exact and not results:
            jobs = 1 if attributes.get("cpu_affinity") else min(_jobs(), len(exact))
            results.update(_run_at_once(exact, attributes, spawner, another_spawner, jobs))
        return results.get((benchmark["name"], index)) or run_one(
            benchmark, spawner, index, **settings
        )

    with (
        # Figures that read one cell share its rows. The folder is new for each commit and each
        # run: rows that outlived their code would hide its regressions.
        TemporaryDirectory(prefix="pacbench-rows-") as shared,
        patch.dict(os.environ, PACBENCH_SHARED_ROWS=shared),
        patch.object(runner, "_run_benchmark_single_param", collect),
    ):
        return runner.run_benchmarks(benchmarks, env, **options)


def _run_at_once(
    exact: list[tuple[Any, int]], attributes: Any, first: Any, another: Any, jobs: int
) -> dict[tuple[str, int], Any]:
    """The results by name and index. Every further spawner has ended when this returns."""
    idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
    idle.put(first)

    def join(spawner: Any) -> None:
        if spawner.preimport()[0]:
            idle.put(spawner)

    def run(benchmark: Any, index: int) -> Any:
        spawner = idle.get()
        try:
            return run_one(benchmark, spawner, index, False, attributes, None)
        finally:
            idle.put(spawner)

    log.info(f"Measuring {len(exact)} exact figures, {jobs} at a time")
    threads = ThreadPoolExecutor(jobs)
    with ExitStack() as stack:
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        others = [stack.enter_context(closing(another())) for _ in range(jobs - 1)]
        for spawner in others:
            threads.submit(join, spawner)
        futures = {(one["name"], index): threads.submit(run, one, index) for one, index in exact}
        try:
            while left := wait(futures.values(), _PROGRESS_SECONDS).not_done:
                log.info(f"{len(exact) - len(left)} of {len(exact)} exact figures are measured")
        except KeyboardInterrupt:
            threads.shutdown(wait=False, cancel_futures=True)
            for spawner in (first, *others):
                spawner.interrupt()
            raise UserError("Interrupted.") from None
        threads.shutdown()
    return {key: future.result() for key, future in futures.items()}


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
