"""Finds claims.

A built-in claim is a function under `@Claim.of` in a topic's module, or in a module of its folder.
The report keeps the order of `SECTIONS`, then of the file names, then of the functions.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from suite.claims.claim import Claim
from suite.errors import InputError
from suite.loading.catalog import load, load_module, module_name, unknown_name
from suite.loading.snapshot import Snapshot

SECTIONS = {
    "realizable": "No noise",
    "geometry": "Log-concave marginals",
    "random_noise": "Random noise",
    "massart": "Massart noise",
    "tsybakov": "Tsybakov noise",
    "adversarial": "Adversarial and malicious noise",
    "boolean": "Boolean formulas",
    "boosting": "Boosting",
    "online": "Online learning",
    "crowds": "Labels from a crowd",
    "leaderboard": "All learners side by side",
}
_FOLDER = Path(__file__).parent
_DEFINITION = re.compile(r"^@Claim\.of\(.*?^def (\w+)", re.MULTILINE | re.DOTALL)


def claim_files() -> dict[str, Path]:
    """The file of each built-in claim, by name and in order. Reading is quicker than importing."""
    files: dict[str, Path] = {}
    for path in (path for topic in SECTIONS for path in _modules_of(topic)):
        for function in _DEFINITION.findall(path.read_text(encoding="utf-8")):
            name = function.replace("_", "-")
            if name in files:
                raise InputError(f"two claims are named {name!r}; rename one")
            files[name] = path
    return files


def _modules_of(topic: str) -> list[Path]:
    return sorted([*_FOLDER.glob(f"{topic}.py"), *_FOLDER.glob(f"{topic}/[!_.]*.py")])


def find_claims(names: Sequence[str] = ()) -> list[Claim]:
    """These built-in claims, or all of them, in order."""
    files = claim_files()
    for name in names:
        if name not in files:
            raise unknown_name("claim", name, files)
    return [
        replace(
            load(f"{module_name(path)}:{name.replace('-', '_')}"),
            section=SECTIONS[path.relative_to(_FOLDER).parts[0].removesuffix(".py")],
        )
        for name, path in files.items()
        if not names or name in names
    ]


@contextmanager
def opened_claims(asked: Sequence[str | Path | Claim]) -> Iterator[tuple[list[Claim], Snapshot]]:
    """Claims by name, by file or as they are, and the running snapshot of those files."""
    words = list(dict.fromkeys(str(one) for one in asked if not isinstance(one, Claim)))
    files = [word for word in words if word.endswith(".py")]
    names = [word for word in words if word not in files]
    claims = find_claims(names) if names or not asked else []
    code = Snapshot.take(f"{file}:" for file in files)
    with code.running():
        claims += [claim for file in files for claim in _claims_in(file)]
        claims += [one for one in asked if isinstance(one, Claim)]
        taken = [claim.name for claim in claims]
        if twice := [name for name in taken if taken.count(name) > 1]:
            raise InputError(f"two claims are named {twice[0]!r}; rename one")
        yield sorted(claims, key=lambda claim: claim.order), code


def _claims_in(file: str) -> list[Claim]:
    """Those that the file holds in a variable or a list, except built-in ones that it imports."""
    values = list(vars(load_module(file)).values())
    values += [item for value in values if isinstance(value, list | tuple) for item in value]
    built_in = [
        getattr(sys.modules.get(module_name(path)), name.replace("-", "_"), None)
        for name, path in claim_files().items()
    ]
    own = {
        id(value): value for value in values if isinstance(value, Claim) and value not in built_in
    }
    if not own:
        raise InputError(f"{file} defines no claim; it needs a line such as CLAIM = Claim(...)")
    return list(own.values())
