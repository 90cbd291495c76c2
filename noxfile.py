"""Every task of the project. `nox -l` lists them."""

import shutil
import sys
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv"
nox.options.reuse_venv = "yes"
nox.options.sessions = ["tests", "lint", "docs"]

TRACKING = ("python", "-m", "suite.cli.tracking")
PARALLEL = ("--numprocesses", "auto", "--maxprocesses", "4")


def install(session: nox.Session, *options: str) -> None:
    """The package and its locked libraries."""
    environment = {"UV_PROJECT_ENVIRONMENT": session.virtualenv.location}
    session.run_install(
        "uv", "sync", "--quiet", "--frozen", "--no-default-groups", *options, env=environment
    )


@nox.session
def asv(session: nox.Session) -> None:
    """Measure the learners with `asv run`, and write the report. Further arguments go to asv."""
    install(session, "--group", "bench")
    # On macOS it is not safe to fork once the system's numerical libraries are loaded.
    launch = ["--launch-method", "spawn"] if sys.platform == "darwin" else []
    try:
        session.run("asv", "run", *launch, *session.posargs)
    finally:
        # A benchmark that fails should not cost the report of the others.
        session.run(*TRACKING, "report")


@nox.session
def bench(session: nox.Session) -> None:
    """Judge the claims, into reports/claims: -- [CLAIM ...] [--profile full] [--seed N]."""
    install(session)
    session.run("pacbench", "run", "--out", "reports/claims", "--update", *session.posargs)


@nox.session
def report(session: nox.Session) -> None:
    """Write reports/asv/index.html from what asv has measured."""
    install(session)
    session.run(*TRACKING, "report", *session.posargs)


@nox.session
def regressions(session: nox.Session) -> None:
    """Fail if the working tree is worse than BASE: -- [BASE] [--claim NAME ...] [--help]."""
    install(session)
    session.run(*TRACKING, "regressions", *session.posargs)


@nox.session(name="gate-trials")
def gate_trials(session: nox.Session) -> None:
    """Try the gate on identical code and on planted faults, in a scratch clone: -- [CASE ...]."""
    install(session)
    session.run("python", "-m", "tests.tracking.gate_trials", *session.posargs)


@nox.session
def mutants(session: nox.Session) -> None:
    """Run the claims on wrong learners, and print which are caught: -- [CLAIM ...] [--seed N]."""
    install(session, "--group", "test")
    session.run("python", "-m", "tests.mutants", *session.posargs)


@nox.session
def publish(session: nox.Session) -> None:
    """Write asv's own site to .asv/html, from every commit that it has measured."""
    install(session, "--group", "bench")
    session.run("asv", "publish")


@nox.session
def peers(session: nox.Session) -> None:
    """Time our routes beside their peers: -- [RACE ...] [scaling] [interfaces] [--shape S]."""
    install(session, "--group", "peers")
    session.run("python", "-m", "peers", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests. Further arguments go to pytest."""
    install(session, "--group", "test", "--all-extras")
    session.run("pytest", *(session.posargs or PARALLEL))


@nox.session(python="3.11", reuse_venv=False)
def lowest(session: nox.Session) -> None:
    """Run the tests on the lowest declared version of each library.

    Further arguments go to pytest.
    """
    # uv pip leaves uv.lock alone. The test tools declare no floors, so they come at any version
    # that fits.
    session.install("--resolution", "lowest-direct", "--editable", ".[cleanlab,dask]")
    floors = Path(session.create_tmp()) / "floors.txt"
    frozen = session.run("uv", "pip", "freeze", "--quiet", "--exclude-editable", silent=True)
    floors.write_text(str(frozen))
    session.install("--group", "test", "--constraint", str(floors))
    environment = {"NUMBA_CACHE_DIR": str(floors.parent.resolve() / "numba")}
    session.run("pytest", *(session.posargs or PARALLEL), env=environment)


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff, mypy and the check that imports run downward."""
    install(session, "--group", "lint", "--all-extras")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def docs(session: nox.Session) -> None:
    """Build the manual and the reference report into site/. A broken link fails it."""
    install(session, "--group", "docs")
    # A page that is left from an earlier build would hide the links that still lead to it.
    shutil.rmtree("site", ignore_errors=True)
    cache = str(Path(session.create_tmp()) / "doctrees")
    options = ("--quiet", "--fail-on-warning", "--fresh-env", "--doctree-dir", cache)
    session.run("sphinx-build", *options, "docs", "site", *session.posargs)


@nox.session
def tutorial(session: nox.Session) -> None:
    """Run the code of docs/tutorial.md, and remake its pictures and printed output."""
    install(session)
    session.run("python", "-m", "docs.tools.tutorial")


@nox.session(venv_backend="none")
def lock(session: nox.Session) -> None:
    """Update uv.lock."""
    from uv import find_uv_bin

    session.run(find_uv_bin(), "lock", *session.posargs)
