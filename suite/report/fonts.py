"""DejaVu Sans, cut down to the letters and symbols that figures use.

Each PDF embeds a subset of its fonts. Taking that from the whole of DejaVu, with its tables for
hinting and layout, would take as long as all the rest of a report.
"""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib as mpl
from fontTools import subset
from matplotlib.font_manager import FontEntry, fontManager

_FAMILY = "pacbench Sans"
_FILES = {"normal": "DejaVuSans.ttf", "italic": "DejaVuSans-Oblique.ttf"}
# Latin-1, Greek and some symbols. Any other character comes from the whole font.
_SYMBOLS = "ϵ′–“”⁻⁰⁴⁵⁶⁷⁸⁹→−⋅∞≈≤≥⌈⌉△✕‖"
_CHARACTERS = [*range(0x20, 0x100), *range(0x391, 0x3CA), *map(ord, _SYMBOLS)]
SETTINGS = {
    "font.family": [_FAMILY, "DejaVu Sans"],
    "mathtext.fontset": "custom",
    "mathtext.rm": _FAMILY,
    "mathtext.it": f"{_FAMILY}:italic",
    "mathtext.cal": f"{_FAMILY}:italic",
    "mathtext.fallback": "stixsans",
}


@cache
def register() -> TemporaryDirectory[str]:
    """Make the font known to matplotlib. Its files last as long as this process."""
    folder = TemporaryDirectory(prefix="pacbench-fonts-")
    options = subset.Options(hinting=False, name_IDs=[0, 1, 2, 4, 6], notdef_outline=True)
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "FFTM", "kern"]
    whole = Path(mpl.get_data_path(), "fonts", "ttf")
    # Few figures have bold text, so that font is not worth cutting down.
    bold = str(whole / "DejaVuSans-Bold.ttf")
    fontManager.ttflist.append(FontEntry(bold, name=_FAMILY, weight="bold", size="scalable"))
    for style, name in _FILES.items():
        path = Path(folder.name, name)
        with subset.load_font(whole / name, options) as font:
            cutter = subset.Subsetter(options)
            cutter.populate(unicodes=_CHARACTERS)
            cutter.subset(font)
            font.save(path)
        fontManager.ttflist.append(FontEntry(str(path), name=_FAMILY, style=style, size="scalable"))
    return folder
