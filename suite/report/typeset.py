"""Text with $mathematics$ as HTML. Formulas become SVG outlines, which need no font or script."""

from markupsafe import Markup, escape
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextToPath

from suite.wording import FORMULA, plain_text

_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
# Computer Modern looks small beside the text at an equal size.
_UNITS_PER_EM = 92


class Typesetter:
    """Each glyph's outline is written once, by `definitions`, and the formulas refer to it."""

    def __init__(self) -> None:
        self._font = FontProperties(size=TextToPath.FONT_SCALE, math_fontfamily="cm")
        self._layout = TextToPath()
        self._glyphs: dict[str, tuple[int, str]] = {}

    def __call__(self, text: str) -> Markup:
        return Markup("").join(
            self._formula(part) if i % 2 else escape(part.replace(r"\$", "$"))
            for i, part in enumerate(FORMULA.split(text))
        )

    def start_page(self) -> None:
        """Forget the glyphs of the page before."""
        self._glyphs.clear()

    def definitions(self) -> Markup:
        paths = "".join(
            f'<path id="g{number}" d="{outline}"/>' for number, outline in self._glyphs.values()
        )
        return Markup(f'<svg class="glyphs" aria-hidden="true"><defs>{paths}</defs></svg>')

    def _formula(self, source: str) -> Markup:
        try:
            width, height, depth = self._layout.get_text_width_height_descent(
                source, self._font, ismath=True
            )
        except ValueError:
            return escape(source)
        placed, outlines, rules = self._layout.get_glyphs_mathtext(self._font, source)
        for name, (vertices, codes) in outlines.items():
            if name not in self._glyphs:
                self._glyphs[name] = (len(self._glyphs), _outline(Path(vertices, codes)))
        shapes = [
            f'<use href="#g{self._glyphs[name][0]}" '
            + (
                f'x="{x:.0f}" y="{y:.0f}"/>'
                if size == 1
                else f'transform="translate({x:.0f} {y:.0f})scale({size:.2f})"/>'
            )
            for name, x, y, size in placed
        ]
        shapes += [f'<path d="{_outline(Path(vertices, codes))}"/>' for vertices, codes in rules]
        style = f"width:{width / _UNITS_PER_EM:.2f}em;vertical-align:{-depth / _UNITS_PER_EM:.2f}em"
        return Markup(
            f'<svg class="math" role="img" aria-label="{escape(plain_text(source))}" style="{style}" '
            f'viewBox="0 {depth - height:.0f} {width:.0f} {height:.0f}"><g transform="scale(1 -1)">'
            f"{''.join(shapes)}</g></svg>"
        )


def _outline(path: Path) -> str:
    return "".join(
        "Z"
        if code == Path.CLOSEPOLY
        else _COMMANDS[code] + " ".join(f"{value:.1f}".removesuffix(".0") for value in points)
        for points, code in path.iter_segments(simplify=False)
    )
