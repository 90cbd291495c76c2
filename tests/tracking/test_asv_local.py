"""The real asv in the tests' own environment, so that nothing has to be installed."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tracking.scratch import Scratch
from tests.tracking.test_asv import CLAIM, SMALL_CLAIM

CHOICE = """
import sys
from types import SimpleNamespace
from asv import runner
import asv_local

runner.Spawner, runner.ForkServer = (lambda *_: "spawn"), (lambda *_: "fork")
asv_local.sys = SimpleNamespace(platform=sys.argv[1], argv=[])
asv_local.os.environ.pop("VECLIB_MAXIMUM_THREADS", None)
asv_local.setup()
spawner = runner.get_spawner(SimpleNamespace(name=""), "", "auto")
print(spawner, asv_local.os.environ.get("VECLIB_MAXIMUM_THREADS"))
"""
# Each exact figure waits until another has begun, so one process alone could not finish them.
MEETING = """
import os, pathlib, time

LOG = pathlib.Path(os.environ["HOME"], "log")

def note(word):
    with LOG.open("a") as log:
        print(word, os.environ["PACBENCH_SHARED_ROWS"], file=log)

def time_before():
    note("timing")

def track_meeting(number):
    note("begun")
    while LOG.read_text().count("begun") < 2:
        time.sleep(0.01)
    note("ended")
    return 1 / number

time_before.repeat = time_before.number = 1
time_before.warmup_time = 0
track_meeting.params, track_meeting.timeout = [1, 2, 0, 4], 60
"""


@pytest.mark.parametrize("launch", ["forkserver", "spawn"])
def test_exact_figures_run_at_once_and_end_before_any_timing(root, tmp_path, launch):
    scratch = Scratch(tmp_path)
    scratch.write({"benchmarks/__init__.py": "", "benchmarks/made_up.py": MEETING})
    for name in ("asv.conf.json", "asv_local.py", "requirements.lock"):
        shutil.copy(root / name, tmp_path)
    scratch.git("init")
    scratch.commit("made up")
    scratch.environment |= {"HOME": str(tmp_path), "PACBENCH_JOBS": "2"}
    words = f"asv run --python=same --set-commit-hash HEAD --launch-method {launch}"
    done = scratch.python(*words.split(), "-b", "time_", "-b", r"meeting\([120]\)")
    assert done.returncode == 2, done.stdout + done.stderr

    events, folders = zip(*map(str.split, (tmp_path / "log").read_text().splitlines()), strict=True)
    assert sorted(events[:6]) == ["begun"] * 3 + ["ended"] * 3 and set(events[6:]) == {"timing"}
    assert not any(Path(folder).exists() for folder in folders)
    (file,) = tmp_path.glob(".asv/results/*/*-existing*.json")
    values = json.loads(file.read_text())["results"]["made_up.track_meeting"][0]
    assert str(values) == "[1.0, 0.5, None, nan]"


def test_an_existing_environment_gives_a_report_in_a_home_that_knows_other_hosts(tmp_path):
    scratch = Scratch.create(tmp_path / "scratch")
    (scratch.folder / CLAIM).write_text(SMALL_CLAIM.format(name="averaging-rcn", grid="d=[12]"))
    assert scratch.tracking("cells", "averaging-rcn").returncode == 0
    head = scratch.commit("small")
    hosts = {name: {"machine": name} for name in ("other-one", "other-two")}
    (tmp_path / ".asv-machine.json").write_text(json.dumps(hosts | {"version": 1}))
    scratch.environment |= {"HOME": str(tmp_path), "PACBENCH_CLAIMS": "averaging-rcn"}
    scratch.environment |= {"ASV_PYTHONPATH": str(scratch.folder)}

    done = scratch.python(
        "asv", "run", "--python=same", "--set-commit-hash", "HEAD", "--bench", "track_"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert hosts.items() < json.loads((tmp_path / ".asv-machine.json").read_text()).items()
    done = scratch.tracking("report")
    assert done.returncode == 0, done.stderr
    assert scratch.read_json("reports/asv/manifest.json")["commit"] == head


@pytest.mark.parametrize(("platform", "choice"), [("linux", "fork None"), ("darwin", "spawn 1")])
def test_only_linux_forks_and_macos_limits_accelerate(
    root, tmp_path, monkeypatch, platform, choice
):
    monkeypatch.setenv("HOME", str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", CHOICE, platform], cwd=root, capture_output=True, text=True
    )
    assert done.stdout.strip() == choice, done.stderr
    assert "launch_method" not in json.loads((root / "asv.conf.json").read_text())
