"""What the API reference shows. The site and the test of the docstrings both read it from here.

A page in docs/reference asks for an object with a line `::: dotted.path`. A class shows all the
public members that it defines, or only those that follow on the line, where `-` means none.
`::: catalog learners` asks for every class of that catalog, and `::: bases learners` for the
classes from which they inherit methods.
"""

import inspect
import pkgutil
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from suite.catalog import LEARNERS, MARGINALS, NOISES, PROBLEMS

REQUEST = re.compile(r"^::: (.+)$", re.MULTILINE)
CATALOGS = {"learners": LEARNERS, "problems": PROBLEMS, "marginals": MARGINALS, "noises": NOISES}
_MEMBER_TYPES = (property, cached_property, classmethod, staticmethod)


@dataclass(frozen=True)
class Shown:
    """A class or function of the reference. `name` is what commands call it, if they can."""

    path: str
    members: tuple[str, ...] = ()
    name: str = ""

    @property
    def thing(self) -> Any:
        return pkgutil.resolve_name(self.path)


def requested(request: str) -> list[Shown]:
    """The objects that the text after one `:::` asks for."""
    match request.split():
        case ["catalog", kind]:
            # Users only name a built-in problem, marginal or noise, but they call a learner.
            return [
                Shown(path_of(one), public_members(one) if kind == "learners" else (), name)
                for name, one in _classes(kind).items()
            ]
        case ["bases", kind]:
            named = _classes(kind).values()
            bases = {base for one in named for base in inherited(one).values()} - set(named)
            ordered = sorted(bases, key=lambda base: (len(base.__mro__), base.__name__))
            return [Shown(path_of(base), public_members(base)) for base in ordered]
        case [path, "-"]:
            return [Shown(path)]
        case [path, *members]:
            return [Shown(path, tuple(members) or public_members(pkgutil.resolve_name(path)))]
    raise ValueError("a line that begins with ::: has to name an object")


def path_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def public_members(thing: Any) -> tuple[str, ...]:
    """The methods and properties that a class defines. A bare override is left to its base."""
    if not inspect.isclass(thing):
        return ()
    return tuple(
        name
        for name, member in vars(thing).items()
        if not name.startswith("_")
        and (inspect.isfunction(member) or isinstance(member, _MEMBER_TYPES))
        and (member.__doc__ or not any(hasattr(base, name) for base in thing.__bases__))
    )


def inherited(kind: type) -> dict[str, type]:
    """For each public member that a class has from another of this package, that other class."""
    owners = {
        name: base
        for base in reversed(kind.__mro__)
        if base.__module__.startswith("suite.")
        for name in public_members(base)
    }
    return {name: base for name, base in owners.items() if base is not kind}


def _classes(kind: str) -> dict[str, type]:
    return {name: CATALOGS[kind].load(name) for name in CATALOGS[kind].entries}
