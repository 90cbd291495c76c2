"""Saves a figure or a table in a report's folder, and returns what a page needs to show it."""

import base64
import io
import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import msgspec
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from suite.analysis.verdicts import Outcome
from suite.cache.database import Database
from suite.cache.fingerprints import Code
from suite.cache.folders import trial_folder
from suite.errors import InputError
from suite.loading.plain import digest
from suite.report.html import render
from suite.report.style import Block, FigureBlock, Placed, TableBlock, number, theme
from suite.results.provenance import machine
from suite.results.store import IN_A_REPORT, write_atomically


def points_table(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """Every measured point of a claim, with the parameters of its cell."""
    return pd.DataFrame(
        {
            "check": outcome.check_number,
            "kind": outcome.check.kind,
            "title": outcome.check.title,
            "series": outcome.series,
            "quantity": outcome.check.quantity,
            "axis": outcome.check.axis.name,
            "axis_value": reading.value,
            "status": reading.status,
            "measured": reading.estimate.value,
            "low": reading.estimate.low,
            "high": reading.estimate.high,
            "stated": reading.stated,
            "reference": reading.reference,
            "best_possible": reading.best_possible,
            "multiple_of_best": reading.multiple,
            "failed_trials": reading.failures,
            "cell": reading.cell.key,
        }
        | {
            name: value
            for name, value in reading.cell.parameters.items()
            if name not in ("label", "min_n")
        }
        for outcome in outcomes
        for reading in outcome.readings
    )


def to_csv(table: pd.DataFrame, digits: int) -> str:
    """CSV in which no text can run as a spreadsheet formula. Numbers are cut to `digits`."""

    def inert(value: Any) -> Any:
        return (
            f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
        )

    safe = table.map(inert).rename(columns=inert)
    return safe.to_csv(index=False, lineterminator="\n", float_format=f"%.{digits}g")


# Verdana has nearly the same widths, and is on the systems that lack DejaVu.
_FONTS = "text{font-family:'DejaVu Sans',Verdana,sans-serif}"


def compact(svg: str) -> str:
    """The same picture. Only tags are changed, and never the text between them."""
    classes: dict[str, int] = {}
    # For each open group, whether it is kept. Most have only a name.
    kept: list[bool] = []

    def as_class(style: re.Match[str]) -> str:
        rules = re.sub(r"font-family: [^;]*DejaVu[^;]*;? ?", "", style[1])
        return f' class="s{classes.setdefault(rules, len(classes))}"'

    def shorten(match: re.Match[str]) -> str:
        tag = re.sub(r'^<g id="[^"]*"', "<g", re.sub(r"\s+", " ", match[0]))
        tag = re.sub(r' d="[^"]*"', lambda path: re.sub(r" ?([MLCz]) ", r"\1", path[0]), tag)
        if tag == "</g>":
            return tag if kept.pop() else ""
        if re.match(r"<g[ >]", tag) and not tag.endswith("/>"):
            kept.append(tag != "<g>")
        if tag in ("<g>", "<g/>"):
            return ""
        if not tag.startswith("<image") and "scale(" not in tag:
            tag = re.sub(r'(?<=\d\.\d\d)\d+| transform="rotate\(-0 [^"]*"', "", tag)
        tag = re.sub(r' clip-path="([^"]*)" style="', r' style="clip-path: \1; ', tag)
        return re.sub(r' style="([^"]*)"', as_class, tag)

    svg = re.sub(r"<!--.*?-->|<!DOCTYPE.*?>", "", svg, flags=re.DOTALL)
    svg = re.sub(r"<[^>]+>", shorten, re.sub(r">\s*\n\s*<", "><", svg))
    rules = "".join(f".s{number}{{{style}}}" for style, number in classes.items())
    return svg.replace("</style>", f"{_FONTS}{rules}</style>", 1)


# The dates inside matplotlib's own mathematical fonts draw a warning whenever a PDF embeds one.
logging.getLogger("fontTools.ttLib.tables._h_e_a_d").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Asset(Placed):
    """A saved figure, which has a size in inches, or a saved table, which has rows."""

    # Such as "Figure 2". It may be empty.
    label: str
    finding: str
    caption: str
    # Paths from the report's folder, by format.
    files: dict[str, str]
    inches: tuple[float, float] | None = None
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    folded: bool = False


class Shelf:
    """Writes one page and its files. Figures and tables are numbered, as PREFIX-NUMBER."""

    def __init__(self, folder: Path, prefix: str, pdf: bool = True, png: bool = False) -> None:
        self.folder, self.prefix, self.pdf = folder, prefix, pdf
        self.formats = ["PDF"] * pdf + ["PNG"] * png
        self.figures = self.tables = 0
        self.written: dict[str, bytes] = {}

    def kept(self, draw: Callable[..., Iterable[Block]], inputs: str, *given: Any) -> list[Asset]:
        """Save `draw(*given)`, or from the cache what that saved from the same inputs."""
        code = _package(trial_folder())
        # The whole module, since it also makes the arguments.
        drawing = code.fingerprint([draw.__module__])
        style = {name: str(mpl.rcParams[name]) for name in mpl.rcParams if name != "backend"}
        libraries = [machine(), mpl.__version__, sns.__version__]
        state = [style, self.prefix, self.pdf, self.figures, self.tables, libraries]
        key = f"figures {digest([drawing, inputs, state])}"
        if code.is_as_imported() and (found := code.database.get(key)):
            drawn, files, self.figures, self.tables = found
            for name, content in files.items():
                self._write(name, content.encode("latin-1"))
            return msgspec.convert(drawn, list[Asset])
        drawn = self.save_all(draw(*given))
        if code.is_as_imported():
            files = {name: content.decode("latin-1") for name, content in self.written.items()}
            code.database.put(key, [msgspec.to_builtins(drawn), files, self.figures, self.tables])
        return drawn

    def _write(self, name: str, content: str | bytes) -> None:
        if not IN_A_REPORT.fullmatch(name):
            raise InputError(f"{name!r} is no name for a file of a report")
        self.written[name] = content.encode() if isinstance(content, str) else content
        write_atomically(self.folder / name, self.written[name])
        if name.endswith(".svg") and not self.pdf:  # An earlier report's may show something else.
            (self.folder / name).with_suffix(".pdf").unlink(missing_ok=True)

    def csv(self, name: str, table: pd.DataFrame) -> None:
        self._write(f"tables/{name}.csv", to_csv(table, digits=8))

    def page(self, name: str, template: str, /, **values: Any) -> Path:
        self.written[name] = render(template, root="../" * name.count("/"), **values).encode()
        write_atomically(self.folder / name, self.written[name])
        return self.folder / name

    def save_all(self, blocks: Iterable[Block]) -> list[Asset]:
        """Blocks that a generator makes are drawn in the theme."""
        with theme():
            return list(map(self.save, blocks))

    def save(self, block: Block) -> Asset:
        """Write the block's files, under its own name if it has one."""
        asset = self._figure(block) if isinstance(block, FigureBlock) else self._table(block)
        return replace(asset, heading=block.heading, row=block.row, shows=block.shows)

    def _figure(self, block: FigureBlock) -> Asset:
        self.figures += 1
        name = block.name or f"{self.prefix}-{self.figures}"
        svg = _saved(block.figure, "svg").decode()
        block.figure.set_layout_engine("none")  # Laying out is half the cost, and is done.
        if _ONLY_IN_MATPLOTLIB.search(svg):
            svg = _saved(block.figure, "svg", outlines=True).decode()
        contents: dict[str, str | bytes] = {"SVG": compact(svg)}
        contents |= {kind: _saved(block.figure, kind.lower()) for kind in self.formats}
        contents["CSV"] = to_csv(block.marks.dropna(axis="columns", how="all"), digits=6)
        files = {kind: f"figures/{name}.{kind.lower()}" for kind in contents}
        for kind, content in contents.items():
            self._write(files[kind], content)
        width, height = map(float, block.figure.get_size_inches())
        return Asset(f"Figure {self.figures}", block.finding, block.caption, files, (width, height))

    def _table(self, block: TableBlock) -> Asset:
        self.tables += 1
        name = block.name or f"{self.prefix}-table-{self.tables}"
        files = {"CSV": f"tables/{name}.csv"}
        self.csv(name, block.table)
        if block.latex:
            files["LaTeX"] = f"tables/{name}.tex"
            self._write(files["LaTeX"], to_latex(block.table))
        return Asset(
            f"Table {self.tables}",
            block.finding,
            block.caption,
            files,
            header=tuple(map(str, block.table)),
            rows=tuple(tuple(map(_cell_text, row)) for row in block.table.itertuples(index=False)),
            folded=block.folded,
        )


# A browser lacks these fonts, and would draw a root sign apart from its bar.
_ONLY_IN_MATPLOTLIB = re.compile("√|'STIX|'cm")
# No dates, so that the same rows give the same bytes.
_UNSIGNED = {"svg": ["Date", "Creator", "Format", "Type"], "pdf": ["CreationDate"], "png": []}


def _saved(figure: Figure, kind: str, outlines: bool = False) -> bytes:
    file = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "path" if outlines else "none"}):
        Figure.savefig(figure, file, format=kind, dpi=200, metadata=dict.fromkeys(_UNSIGNED[kind]))
    return file.getvalue()


def in_a_notebook(table: pd.DataFrame, figures: Sequence[Figure]) -> str:
    """HTML that needs no file."""
    images = (
        f'<img width="{100 * figure.get_figwidth():.0f}" alt="Its figure" '
        f'src="data:image/png;base64,{base64.b64encode(_saved(figure, "png")).decode()}">'
        for figure in figures
    )
    with theme():
        shown = "".join(images)
    return table.to_html(index=False, na_rep="", float_format=number, max_rows=60) + shown


@cache
def _package(cache_folder: Path) -> Code:
    return Code(Database(cache_folder))


def _cell_text(value: object) -> str:
    return number(value) if isinstance(value, float) else "" if value is None else str(value)


_GREEK = "αβγδεζηθικλμνξπρστυφχψω"
# LaTeX reads none of these without a package.
_SYMBOLS = {"×": "times", "∞": "infty", "≤": "leq", "≥": "geq", "÷": "div", "≈": "approx"}
_SYMBOLS |= {one: unicodedata.name(one).split()[-1].lower().replace("md", "mbd") for one in _GREEK}
_IN_LATEX = str.maketrans(
    {one: rf"$\{name}$" for one, name in _SYMBOLS.items()}
    | {one: f"${one}$" for one in "<>|"}
    | {one: rf"\{one}" for one in "&%$#_{}"}
    | {"−": "$-$", "\\": r"\textbackslash ", "~": r"\textasciitilde ", "^": r"\textasciicircum "}
)
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"


def latex_text(text: object, minus: bool = True) -> str:
    """Whatever a user wrote stays text. With `minus`, a hyphen before a number is a sign."""
    text = re.sub(r"(?<![a-zA-Z-])-(?=[\d∞])", "−" if minus else "-", " ".join(str(text).split()))
    text = text.translate(_IN_LATEX).replace("--", "-{}-")
    lowered = str.maketrans(_RAISED, "-0123456789")
    return re.sub(f"[{_RAISED}]+", lambda power: f"$^{{{power[0].translate(lowered)}}}$", text)


def to_latex(table: pd.DataFrame, booktabs: bool = False) -> str:
    r"""A `tabular`. Only `booktabs` needs a package.

    >>> to_latex(pd.DataFrame({"my_ε": ["[-1.5×10⁻⁵]"]})).splitlines()[2::2]
    ['{}my\\_$\\epsilon$ \\\\', '{}[$-$1.5$\\times$10$^{-5}$] \\\\', '\\end{tabular}']
    """
    texts = table.map(latex_text).rename(columns=latex_text)
    latex = texts.to_latex(index=False, column_format="l" + "r" * (table.shape[1] - 1))
    # After the line before, a bracket or a star would be read as part of its ending.
    latex = re.sub(r"(?m)^(?=.* \\\\$)", "{}", latex)
    return latex if booktabs else re.sub(r"(?m)^\\(top|mid|bottom)rule$", r"\\hline", latex)
