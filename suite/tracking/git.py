"""What the gate asks of git: commits, and copies of them made without writing to the repository.

`git worktree` would leave an entry there if the command were killed, `git archive` omits what is
marked export-ignore, and a clone of a shallow repository lacks a commit that was only fetched.
"""

import os
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from suite.analysis.regressions.findings import Origin
from suite.errors import InputError

# In a clone of one branch, origin/HEAD is that branch, whatever it is.
_MAIN_BRANCHES = ("origin/main", "origin/master", "main", "master")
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
            f"this command measures a learner at earlier commits, so it must run inside a git "
            f"repository, and cannot use {folder} ({error})"
        ) from error
    except FileNotFoundError as error:
        raise InputError("this command needs git, which is not installed") from error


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
    checkout = "shallow checkout" if is_shallow else "checkout"
    raise InputError(
        f"the base {name!r} is not in this {checkout}. Fetch it with "
        f"{fetch} (in GitHub Actions, give actions/checkout `fetch-depth: 0`)"
    )


def default_base(root: Path) -> str:
    """Where HEAD left the main branch. On that branch it is HEAD if edited, and else its parent."""
    head = resolve(root, "HEAD")
    forks = (git(root, "merge-base", "HEAD", branch) for branch in _MAIN_BRANCHES)
    if not (fork := next(filter(None, forks), None)):
        # The parent would pass a regression that came in earlier on this branch.
        raise InputError(
            "this checkout has no main or master branch that HEAD comes from, so name the commit "
            "to compare with by --base (in GitHub Actions, give actions/checkout `fetch-depth: 0`)"
        )
    return fork if fork != head or has_edits(root) else resolve(root, "HEAD~1")


def commits_in(root: Path, commits: str) -> list[list[str]]:
    """The hash, date and subject of each, oldest first. A merge stands for its branch."""
    words = ["--first-parent", "--reverse", "--no-show-signature", "-z", "--format=%H %cI %s"]
    listed = required_git(root, "log", *words, "--end-of-options", commits, "--")
    return [entry.split(" ", 2) for entry in listed.split("\0")[:-1]]


def origins(root: Path, commit: str, seed: int, profile: str) -> tuple[Origin, Origin]:
    """How a comparison names that commit and the working tree."""
    edited = "-dirty" if git(root, "status", "--porcelain") else ""
    head = git(root, "rev-parse", "--verify", "--quiet", "HEAD")
    return (
        Origin(commit[:8], seed, profile, commit),
        Origin("the working tree", seed, profile, head and head + edited),
    )


_SUBMODULE_MODE = "160000"
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta", ".package-lock.json")
# With these a private index is whole, stays out of .git, and starts nothing.
_PRIVATE_INDEX = (
    *("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"),
    *("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}"),
)


def copy_commit(root: Path, commit: str, folder: Path) -> set[Path]:
    """Write the commit's files, and those of its submodules that are here. Returns their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        for words in (["read-tree", commit], ["checkout-index", "--all", f"--prefix={folder}/"]):
            required_git(root, *_PRIVATE_INDEX, *words, GIT_INDEX_FILE=f"{scratch}/index")
    files = set()
    for entry in _entries(root, "ls-tree", "-r", commit):
        about, _, name = entry.partition("\t")
        mode, _, pinned = about.split()
        if mode != _SUBMODULE_MODE:
            files.add(Path(name))
        elif (root / name / ".git").exists():
            if not git(root / name, "rev-parse", "--verify", "--quiet", f"{pinned}^{{commit}}"):
                raise InputError(
                    f"the base needs commit {pinned[:8]} of the submodule {name}; fetch it there"
                )
            files |= {name / path for path in copy_commit(root / name, pinned, folder / name)}
    return files


def copy_working_tree(root: Path, folder: Path) -> set[Path]:
    """Copy every file that git does not ignore, committed or not. Returns their paths."""
    names = {Path(name) for name in _entries(root, "ls-files", "-co", "--exclude-standard")}
    environments = {name.parent for name in names if name.name == "pyvenv.cfg"} - {Path()}
    files = set()
    folder.mkdir(parents=True, exist_ok=True)
    for name in sorted(names):
        source = root / name
        if not environments.isdisjoint(name.parents) or not _stays_inside(folder, name):
            continue
        if source.is_symlink() or source.is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, folder / name, follow_symlinks=False)
            files.add(name)
        elif (source / ".git").exists():
            files |= {name / path for path in copy_working_tree(source, folder / name)}
    return files


def link_ignored(root: Path, folder: Path) -> None:
    """Lend the copy the files that git ignores, such as data or a generated version file.

    Their folders are its own, so what a learner stores there reaches no other copy.
    """
    listed = _entries(root, "ls-files", "-oi", "--exclude-standard", "--directory")
    waiting = [Path(name) for name in listed]
    while waiting:
        name = waiting.pop()
        link, source = folder / name, root / name
        if "__pycache__" in name.parts or not (
            link.parent.is_dir() and _stays_inside(folder, name)
        ):
            continue
        is_lent_whole = any(os.path.lexists(source / mark) for mark in _ENVIRONMENT_MARKS)
        if source.is_dir() and not (source.is_symlink() or is_lent_whole or link.is_symlink()):
            with suppress(OSError):
                link.mkdir(exist_ok=True)
                waiting += [name / child.name for child in source.iterdir()]
        elif not os.path.lexists(link):
            link.symlink_to(source)


def _stays_inside(folder: Path, name: Path) -> bool:
    """Whether writing this file would not follow a link out of the folder."""
    return (folder / name).parent.resolve().is_relative_to(folder)


def _entries(root: Path, command: str, *words: str) -> list[str]:
    return required_git(root, command, "-z", *words).split("\0")[:-1]
