"""Fills a template.

Every value is escaped unless it went through the typesetter, which escapes it itself.
"""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context

from suite.analysis.sentences import has_exponent, signed, subject
from suite.report.typeset import Typesetter
from suite.wording import capitalised, plain_text

_PIXELS_PER_INCH = 105


def render(template: str, **values: Any) -> str:
    """The page. It ends with the outlines of the glyphs that its formulas use."""
    environment, typesetter = _environment()
    typesetter.start_page()
    return environment.get_template(template).render(glyphs=typesetter.definitions, **values)


@cache
def _environment() -> tuple[Environment, Typesetter]:
    environment = Environment(
        loader=PackageLoader("suite.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    typesetter = Typesetter()
    environment.filters |= {
        # Taking the context keeps a constant formula from being set just once, when it is compiled.
        "math": pass_context(lambda context, text: typesetter(text)),
        "plain": plain_text,
        "exponent": signed,
        "subject": subject,
        "capital": capitalised,
        "anchor": lambda label: label.lower().replace(" ", "-"),
        "pixels": lambda inches: round(inches * _PIXELS_PER_INCH),
    }
    environment.tests["sloped"] = has_exponent
    return environment, typesetter
