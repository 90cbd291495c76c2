"""What the gate asks of git."""

import json
import shlex
import subprocess
from pathlib import Path
from typing import Any

from suite.errors import InputError

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


def git(root: Path, *words: str) -> str:
    """The command's output, which is empty if it fails."""
    done = subprocess.run(["git", *words], cwd=root, capture_output=True, text=True)
    return "" if done.returncode else done.stdout.strip()


def resolve(root: Path, name: str) -> str:
    if commit := git(
        root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
    ):
        return commit
    if not git(root, "rev-parse", "--verify", "--quiet", "HEAD"):
        raise InputError("asv measures commits, and this folder is not a git checkout that has one")
    is_shallow = git(root, "rev-parse", "--is-shallow-repository") == "true"
    if "~" in name or "^" in name:
        if not is_shallow:
            raise InputError(
                f"there is no commit {name!r} here; name another base, or fetch it with `git "
                "fetch origin`"
            )
        fetch = "`git fetch --unshallow`"
    else:
        wanted = shlex.quote(name.removeprefix("origin/"))
        fetch = f"`git fetch origin {wanted}`, and give FETCH_HEAD as the base"
    raise InputError(
        f"the base {name!r} is not in this {'shallow ' * is_shallow}checkout. Fetch it with "
        f"{fetch} (in GitHub Actions, give actions/checkout `fetch-depth: 0`)"
    )


def default_base(root: Path) -> str:
    """Where HEAD left the main branch; on the main branch, its parent."""
    head = resolve(root, "HEAD")
    fork = next(
        filter(None, (git(root, "merge-base", "HEAD", branch) for branch in _MAIN_BRANCHES)), head
    )
    return resolve(root, "HEAD~1") if fork == head else fork


def sweeps_at(root: Path, commit: str, profile: str) -> dict[str, list[dict[str, Any]]]:
    """A commit's own benchmarks/cells, by claim."""
    paths = git(root, "ls-tree", "--name-only", commit, "benchmarks/cells/").splitlines()
    files = (path for path in paths if path.endswith(".json"))
    return {
        Path(path).stem: json.loads(git(root, "show", f"{commit}:{path}"))[profile]
        for path in files
    }
