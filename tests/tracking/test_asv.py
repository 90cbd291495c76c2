"""The real asv, in a scratch clone whose one claim has two small cells.

No time or memory is judged here.

It is one test because every step needs the environment and the measurements of those before it.
"""

import re
import subprocess

import pandas as pd
from uv import find_uv_bin

from tests.tracking.scratch import Scratch

CLAIM = "suite/claims/chapter/averaging_rcn.py"
SMALL_CLAIM = """
from suite.claims import Cell, Claim, D, Limit, problem

NOISY = problem(d=8, noise="rcn", nu=0.2)
CELL = Cell("averaging", NOISY, trials=300, epsilon=0.1, min_n=64, max_n=1024)
CLAIM = Claim(name="{name}", title="Small", checks=lambda profile: [Limit(CELL.sweep({grid}), D)])
"""
NEW_LEARNER = """
from suite.learners.halfspaces.averaging import Averaging

class Newcomer(Averaging):
    name = "newcomer"
"""


def shallow_detached_clone(folder):
    origin = Scratch.create(folder / "origin")
    origin.commit("the whole suite")
    (origin.folder / CLAIM).write_text(SMALL_CLAIM.format(name="averaging-rcn", grid="d=[12, 16]"))
    assert origin.tracking("cells", "averaging-rcn").returncode == 0
    origin.commit("base")
    origin.git("clone", "--depth", "1", origin.folder.as_uri(), folder / "clone")
    clone = Scratch(folder / "clone")
    clone.git("checkout", "--detach")
    clone.git("branch", "--delete", "--force", "main")
    (folder / "home").mkdir()
    cache = subprocess.run(
        [find_uv_bin(), "cache", "dir"], capture_output=True, text=True, check=True
    ).stdout.strip()
    clone.environment |= {
        "HOME": str(folder / "home"),
        "UV_CACHE_DIR": cache,
        "PACBENCH_CLAIMS": "averaging-rcn",
    }
    return clone


def gate(clone, base, *claims):
    return clone.tracking(
        "regressions", base, "--only", "trials", "--reuse-base", "--claim", "averaging-rcn", *claims
    )


def test_asv_runs_bare_and_the_gate_tells_faults_from_harmless_changes(tmp_path):
    clone = shallow_detached_clone(tmp_path)
    base = clone.git("rev-parse", "HEAD")
    done = clone.tracking("regressions")
    assert done.returncode == 2 and "git fetch --unshallow" in done.stderr

    # A bare `asv run` measures the commit and not the working tree, and says so.
    engine = clone.folder / "suite" / "measure" / "batch.py"
    engine.write_text(engine.read_text() + "\nbatch_trial = None\n")
    done = clone.python("asv", "run")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"uncommitted edits.*suite/measure/batch.py", done.stderr, re.DOTALL)
    # A second fork server takes longer to start than two small cells do to measure.
    clone.environment["PACBENCH_JOBS"] = "1"
    # With that edit no trial can run, so the report has measured nothing.
    assert clone.tracking("report").returncode == 0
    assert len(pd.read_csv(clone.folder / "reports/asv/timings.csv").dropna()) == 2

    for case, line in [
        ("nan", r"broken +averaging-rcn +averaging +track_draws"),
        (
            "raises",
            r"broken +averaging-rcn +averaging +failed trials(?s:.*)ArithmeticError: planted",
        ),
        ("more-samples", r"worse +averaging-rcn +averaging +draws +×1\.[23]"),
    ]:
        head = clone.plant(base, case)
        done = gate(clone, base)
        assert done.returncode == 1 and re.search(line, done.stdout), done.stdout + done.stderr
    assert "**worse**" in (clone.folder / "reports/regressions/comparison.md").read_text()

    assert clone.tracking("report").returncode == 0
    history = pd.read_csv(clone.folder / "reports/asv/history.csv").query("figure == 'draws'")
    draws = history.groupby("commit", sort=False)["value"].sum()
    assert (draws.index[0], draws.index[-1]) == (base, head) and draws[head] > 1.2 * draws[base]
    assert len(draws) == 4 and history["value"].isna().sum() == 2
    assert (
        "figures/averaging-rcn-history-1.svg"
        in (clone.folder / "reports/asv/pages/averaging-rcn.html").read_text()
    )

    done = clone.python("asv", "publish")
    assert done.returncode == 0, done.stdout + done.stderr
    graph = clone.read_json(".asv/html/graphs/summary/claims.averaging_rcn__d.track_draws.json")
    assert len(graph) == 2 and graph[1][1] > 1.2 * graph[0][1]

    # Other random numbers, a wider grid, a new claim, and a learner that the base lacks.
    clone.plant(base, "random-numbers")
    wider = 'learner=["averaging", "newcomer"], d=[8, 12, 16]'
    (clone.folder / CLAIM).write_text(SMALL_CLAIM.format(name="averaging-rcn", grid=wider))
    (clone.folder / "suite/claims/beyond/novel.py").write_text(
        SMALL_CLAIM.format(name="novel", grid="d=[8]")
    )
    (clone.folder / "suite/learners/newcomer.py").write_text(NEW_LEARNER)
    assert clone.tracking("cells", "averaging-rcn", "novel").returncode == 0
    clone.commit("harmless")
    done = gate(clone, base, "novel")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "3 cells were compared; 0 have identical rows" in done.stdout
    assert re.search(r"note +novel +new", done.stdout)


def test_asv_refuses_a_mistyped_claim_before_it_builds_anything(tmp_path):
    scratch = Scratch.create(tmp_path / "scratch")
    scratch.environment |= {"HOME": str(tmp_path), "PACBENCH_CLAIMS": "realisable"}
    done = scratch.python("asv", "run")
    assert done.returncode == 1 and "Did you mean 'realizable'?" in done.stderr
    assert not (scratch.folder / ".asv").exists()
