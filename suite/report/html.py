"""Fills a template.

Every value is escaped unless it went through the typesetter, which escapes it itself.
"""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from suite.report.typeset import Typesetter


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("suite.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    typesetter = Typesetter()
    environment.filters["math"] = typesetter
    environment.filters["exponent"] = lambda value: f"{value:z.2f}".replace("-", "−").replace(
        "inf", "∞"
    )
    return environment.get_template(template).render(glyphs=typesetter.definitions, **values)
