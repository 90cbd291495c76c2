"""Whatever the API reference shows is documented whole."""

import inspect
import re
from enum import Enum
from pathlib import Path
from typing import Protocol

import pytest

import suite.api
import suite.claims
from manual.reference import REQUEST, requested

PAGES = sorted((Path(__file__).parents[1] / "docs" / "reference").glob("*.md"))
TEXT = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
SHOWN = [one for request in REQUEST.findall(TEXT) for one in requested(request)]
# Their subclasses add to a long list of parameters, and refer the reader to it.
BASES = [one.thing for one in SHOWN if one.path.endswith((".Check", ".Noise", ".Marginal"))]
OBJECTS = {one.path: one.thing for one in SHOWN} | {
    f"{one.path}.{name}": getattr(one.thing, name) for one in SHOWN for name in one.members
}


def entries(thing, section):
    """The heading and the description of each entry in one section of a numpy docstring."""
    pattern = rf"^{section}\n-+\n(.*?)(?=^\w+\n-+\n|\Z)"
    found = re.search(pattern, inspect.cleandoc(thing.__doc__), re.M | re.S)
    pairs = re.findall(r"^(\S.*)((?:\n(?:    .*)?)*)", found[1] if found else "", re.M)
    return {heading.partition(" : ")[0]: " ".join(text.split()) for heading, text in pairs}


def parameters(thing):
    """What a caller can pass, as a docstring spells it."""
    # Nobody calls a property, a protocol, an enum or an exception with arguments of its own.
    if not callable(thing) or {Protocol, Enum, Exception} & set(getattr(thing, "__mro__", ())):
        return set()
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    taken = inspect.signature(thing).parameters.values()
    return {stars.get(one.kind, "") + one.name for one in taken} - {"self"}


def is_prose(text):
    return len(text.split()) >= 3 and text.endswith(".") and not text[0].islower()


@pytest.mark.parametrize("path", OBJECTS)
def test_the_docstring_gives_each_parameter_and_the_result(path):
    thing = OBJECTS[path]
    assert thing.__doc__, "it has no docstring"
    # The parameters of a named tuple are its attributes.
    section = "Attributes" if hasattr(thing, "_fields") else "Parameters"
    documented, taken = entries(thing, section), parameters(thing)
    referred = {
        name
        for base in BASES
        if inspect.isclass(thing) and base in thing.__mro__[1:]
        for name in parameters(base)
    }
    assert taken - referred <= documented.keys() <= taken
    results = entries(thing, "Returns") | entries(thing, "Yields")
    if inspect.isroutine(thing) and callable(thing):
        assert bool(results) == (inspect.signature(thing).return_annotation is not None)
    assert [text for text in (documented | results).values() if not is_prose(text)] == []


@pytest.mark.parametrize("module", [suite.api, suite.claims])
def test_the_reference_shows_all_that_is_exported(module):
    for name in module.__all__:
        assert f"{module.__name__}.{name}" in OBJECTS or (
            name.isupper() and f"| `{name}` |" in TEXT
        )
