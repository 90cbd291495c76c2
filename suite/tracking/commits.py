"""What the gates ask of git."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from suite.errors import InputError

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
# Git sets these for a hook, and they would misdirect a command in another folder.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def required_git(root: Path, *words: str, **variables: str) -> str:
    """The command's output. If it fails, git's own message is raised."""
    inherited = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
    # Otherwise `git status` rewrites the index.
    environment = inherited | {"GIT_OPTIONAL_LOCKS": "0"} | variables
    done = subprocess.run(["git", *words], cwd=root, env=environment, capture_output=True)
    if done.returncode:
        raise InputError(f"git says: {' '.join(done.stderr.decode(errors='replace').split())}")
    return os.fsdecode(done.stdout)


def git(root: Path, *words: str) -> str:
    """The command's output, which is empty if it fails."""
    try:
        return required_git(root, *words).strip()
    except InputError:
        return ""


def repository_root(folder: Path) -> Path:
    try:
        return Path(required_git(folder, "rev-parse", "--show-toplevel").rstrip("\n")).resolve()
    except InputError as error:
        raise InputError(
            f"the gate compares a learner with an earlier commit, so it must run inside a git "
            f"repository, and cannot use {folder} ({error})"
        ) from error
    except FileNotFoundError as error:
        raise InputError("the gate needs git, which is not installed") from error


def has_edits(root: Path) -> bool:
    """Whether a tracked file differs from HEAD. A stray untracked file is no change to judge."""
    return bool(git(root, "status", "--porcelain", "--untracked-files=no"))


def resolve(root: Path, name: str) -> str:
    if commit := git(
        root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
    ):
        return commit
    if not git(root, "rev-parse", "--verify", "--quiet", "HEAD"):
        raise InputError("the gate needs a commit to compare with, and this folder has none")
    is_shallow = git(root, "rev-parse", "--is-shallow-repository") == "true"
    if not is_shallow and not git(root, "remote"):
        raise InputError(f"there is no commit {name!r} in this repository; name another base")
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


def default_base(root: Path, with_edits: bool = False) -> str:
    """Where HEAD left the main branch; on the main branch, its parent.

    `with_edits` is for a gate that measures the working tree, whose edits have HEAD for a parent.
    """
    head = resolve(root, "HEAD")
    fork = next(
        filter(None, (git(root, "merge-base", "HEAD", branch) for branch in _MAIN_BRANCHES)), head
    )
    if fork != head or (with_edits and has_edits(root)):
        return fork
    return resolve(root, "HEAD~1")


def sweeps_at(root: Path, commit: str, profile: str) -> dict[str, list[dict[str, Any]]]:
    """A commit's own benchmarks/cells, by claim."""
    paths = git(root, "ls-tree", "--name-only", commit, "benchmarks/cells/").splitlines()
    files = (path for path in paths if path.endswith(".json"))
    return {
        Path(path).stem: json.loads(git(root, "show", f"{commit}:{path}"))[profile]
        for path in files
    }
