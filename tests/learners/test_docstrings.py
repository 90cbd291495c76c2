"""The reference is made from the docstrings, so they have to be whole."""

import ast
import inspect
import re

import pytest

from suite.catalog import LEARNERS


@pytest.mark.parametrize("name", LEARNERS.entries)
def test_a_learner_documents_each_parameter_with_its_default(name):
    learner = LEARNERS.load(name)
    documented = dict(
        re.findall(r"^(\w+) : .*, default=(.*)$", inspect.cleandoc(learner.__doc__), re.MULTILINE)
    )
    defaults = {key: one.default for key, one in inspect.signature(learner).parameters.items()}
    assert {key: ast.literal_eval(text) for key, text in documented.items()} == defaults


def test_every_public_class_and_function_has_a_docstring(root):
    missing = [
        f"{path.name}: {node.name}"
        for package in ("learners", "solvers")
        for path in (root / "suite" / package).rglob("*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef | ast.FunctionDef)
        and node.name[0] != "_"
        and not ast.get_docstring(node)
    ]
    assert missing == []
