r"""Text for pages, figures and terminals. $...$ marks mathematics, and \$ is a dollar sign."""

import re
from collections.abc import Callable, Iterable
from textwrap import wrap
from typing import Any, TypeVar

Item = TypeVar("Item")
FORMULA = re.compile(r"((?<!\\)\$(?:[^$\\]|\\.)+\$)")
_SYMBOLS = {
    **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "theta": "θ"},
    **{"kappa": "κ", "mu": "μ", "nu": "ν", "pi": "π", "chi": "χ", "tau": "τ"},
    **{"Delta": "Δ", "Pi": "Π", "Sigma": "Σ", "sqrt": "√", "approx": "≈", "leq": "≤", "geq": "≥"},
    **{"lceil": "⌈", "rceil": "⌉", "mathrm": "", "overline": "upper ", "underline": "lower "},
}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def literal(text: str) -> str:
    """A name, such as a learner's, written so that no part of it is read as mathematics."""
    return text.replace("$", r"\$")


def series_name(series: str) -> str:
    """A series as a sentence can list it, without commas of its own.

    >>> series_name("hinge, rcn, d = 2"), series_name("hinge")
    ('hinge (rcn; d = 2)', 'hinge')
    """
    learner, *conditions = literal(series).split(", ")
    return f"{learner} ({'; '.join(conditions)})" if conditions else learner


def plain_text(text: str) -> str:
    r"""The text as a terminal can show it.

    >>> plain_text(r"$\ln(1/\epsilon)$"), plain_text(r"$d^2\,\ln d/\mathrm{opt}$ for \$5")
    ('ln(1/ε)', 'd² ln d/opt for $5')
    >>> plain_text(r"$\frac{d + 1}{\epsilon^{2-a}}$")
    '(d + 1)/(ε^(2-a))'
    """
    parts = FORMULA.split(text)
    return "".join(
        _plain_formula(part[1:-1]) if index % 2 else part.replace(r"\$", "$")
        for index, part in enumerate(parts)
    )


def scientific(value: float) -> str:
    """A number other than 0 as a multiple of a power of ten, to three digits.

    >>> scientific(1e6), scientific(2.5e-5)
    ('10⁶', '2.5×10⁻⁵')
    """
    mantissa, exponent = f"{value:.2e}".split("e")
    power = f"10{str(int(exponent)).translate(_RAISED)}"
    return power if float(mantissa) == 1 else f"{float(mantissa):g}×{power}"


def wrapped(text: str, width: int) -> list[str]:
    r"""The text in lines of about `width` characters. No formula is broken.

    >>> wrapped(r"stated rate $d \cdot n$ here", 12)
    ['stated rate', '$d \\cdot n$', 'here']
    """
    lines: list[str] = []
    words = re.findall(rf"(?:{FORMULA.pattern[1:-1]}|\S)+", text)
    for word in (part for one in words for part in ([one] if "$" in one else wrap(one, width))):
        if lines and len(plain_text(f"{lines[-1]} {word}")) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def listed(names: Iterable[str]) -> str:
    """The names as a sentence gives them.

    >>> listed("abc"), listed("a")
    ('a, b and c', 'a')
    """
    *first, last = list(names) or [""]
    return " and ".join(filter(None, [", ".join(first), last]))


def grouped(items: Iterable[Item], key: Callable[[Item], Any]) -> dict[Any, list[Item]]:
    """The items of each key, in the order in which they come."""
    groups: dict[Any, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def reuse_in_words(reused: int, measured: int) -> str:
    return f"Cells: {reused:,} reused, {measured:,} measured."


def counted(count: int, noun: str) -> str:
    """Such as "1 check" and "2 checks"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def capitalised(text: str) -> str:
    """The text with a capital first letter. `str.capitalize` would lower all the others."""
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    """The text with a capital letter and a full stop."""
    return f"{capitalised(text)}."


def _plain_formula(formula: str) -> str:
    formula = re.sub(
        r"\^(\d|\{-?\d+\})", lambda power: power[1].strip("{}").translate(_RAISED), formula
    )
    formula = re.sub(r"(\^|\\sqrt)\{([^{}]{2,})\}", r"\1(\2)", formula)
    formula = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)", formula)
    formula = re.sub(r"\\([A-Za-z]+)", lambda name: _SYMBOLS.get(name[1], name[1]), formula)
    return re.sub(r"[{}\\]", "", formula.replace(r"\,", " "))
