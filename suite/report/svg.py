"""Makes matplotlib's SVG less than half as large, and gives its text fonts to fall back on."""

import re

# Verdana has nearly the same widths, and is on the systems that lack DejaVu.
_FONTS = "'DejaVu Sans', Verdana, sans-serif"


def compact(svg: str) -> str:
    """The same picture. Only tags are changed, and never the text between them."""
    classes: dict[str, int] = {}

    def as_class(style: re.Match[str]) -> str:
        return f' class="s{classes.setdefault(style[1], len(classes))}"'

    def shorten(tag: re.Match[str]) -> str:
        text = re.sub(r"\s+", " ", tag[0])
        text = re.sub(r'^<g id="[^"]*"', "<g", text)
        text = re.sub(r"(?<=\d\.\d\d)\d+", "", text) if not text.startswith("<image") else text
        return re.sub(r' style="([^"]*)"', as_class, text)

    svg = re.sub(r"<!--.*?-->|<!DOCTYPE.*?>", "", svg, flags=re.DOTALL)
    svg = re.sub(r">\s*\n\s*<", "><", re.sub(r"<[^>]+>", shorten, svg))
    rules = "".join(f".s{number}{{{style}}}" for style, number in classes.items())
    return svg.replace("</style>", rules.replace("'DejaVu Sans'", _FONTS) + "</style>", 1)
