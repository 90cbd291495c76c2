"""A table as LaTeX that needs no package. Whatever a user wrote in it stays text."""

import re

import pandas as pd

_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": "$<$",
    ">": "$>$",
    "×": r"$\times$",
    "∞": r"$\infty$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "\n": " ",
    "\r": " ",
}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma "
    "sigma tau upsilon phi chi psi omega"
)
_SPECIAL |= {
    chr(ord("α") + i): "$o$" if name == "o" else f"$\\{name}$"
    for i, name in enumerate(_GREEK.split())
}
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"


def tabular(table: pd.DataFrame) -> str:
    r"""The `tabular` environment, for \input inside a table of the paper's own."""

    def line(texts: list[str]) -> str:
        # After the line before, a bracket or a star would be read as part of its ending.
        return "{}" + " & ".join(map(_escaped, texts)) + r" \\"

    body = [line(list(row)) for row in table.itertuples(index=False)]
    start = rf"\begin{{tabular}}{{l{'r' * (table.shape[1] - 1)}}}"
    rule = r"\hline"
    return "\n".join([start, rule, line(list(table)), rule, *body, rule, r"\end{tabular}", ""])


def _escaped(text: str) -> str:
    r"""
    >>> print(_escaped("my_net 50% ε [-1.5×10⁻⁵]"))
    my\_net 50\% $\epsilon$ [$-$1.5$\times$10$^{-5}$]
    """
    text = re.sub(r"(?<![\w-])-(?=[\d∞])", "−", str(text)).translate(str.maketrans(_SPECIAL))
    lowered = str.maketrans(_RAISED, "-0123456789")
    return re.sub(f"[{_RAISED}]+", lambda power: f"$^{{{power[0].translate(lowered)}}}$", text)
