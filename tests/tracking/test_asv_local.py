"""The real asv in the tests' own environment, so that nothing has to be installed."""

import json
import subprocess
import sys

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
