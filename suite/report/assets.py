"""Saves a figure or a table beside the page, and returns what the page needs to show it."""

import base64
import io
import logging
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from suite.report.latex import tabular
from suite.report.points import to_csv
from suite.report.style import Block, FigureBlock, number
from suite.results.store import write_atomically

# The dates inside matplotlib's own mathematical fonts draw a warning whenever a PDF embeds one.
logging.getLogger("fontTools.ttLib.tables._h_e_a_d").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Asset:
    caption: str
    # Paths from the page, by format.
    files: dict[str, str]
    image: str = ""
    inches: float = 0
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


def save_block(block: Block, folder: Path, name: str) -> Asset:
    """Write the block's files, under its own name or else under this one."""
    name = block.name or name
    if isinstance(block, FigureBlock):
        return _save_figure(block.figure, block.caption, folder, name)
    write_atomically(folder / "tables" / f"{name}.csv", to_csv(block.table))
    rows = tuple(tuple(map(_cell_text, row)) for row in block.table.itertuples(index=False))
    files = {"CSV": f"tables/{name}.csv"}
    if block.latex:
        files["LaTeX"] = f"tables/{name}.tex"
        write_atomically(folder / files["LaTeX"], tabular(block.table))
    return Asset(block.caption, files, header=tuple(map(str, block.table)), rows=rows)


def _save_figure(figure: Figure, caption: str, folder: Path, name: str) -> Asset:
    # No dates, so that the same rows give the same bytes.
    svg, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    figure.set_layout_engine("none")  # Laying out is half the cost of drawing, and is done.
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    files = {"PDF": f"figures/{name}.pdf", "SVG": f"figures/{name}.svg"}
    write_atomically(folder / files["PDF"], pdf.getvalue())
    write_atomically(folder / files["SVG"], svg.getvalue())
    image = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return Asset(caption, files, image, figure.get_figwidth())


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else number(value)
    return "" if value is None else str(value)
