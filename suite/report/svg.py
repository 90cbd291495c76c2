"""Makes matplotlib's SVG a third as large, and gives its text fonts to fall back on."""

import re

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
            return tag * kept.pop()
        if re.match(r"<g[ >]", tag) and not tag.endswith("/>"):
            kept.append(tag != "<g>")
        if tag in ("<g>", "<g/>"):
            return ""
        if not tag.startswith("<image"):
            tag = re.sub(r'(?<=\d\.\d\d)\d+| transform="rotate\(-0 [^"]*"', "", tag)
        tag = re.sub(r' clip-path="([^"]*)" style="', r' style="clip-path: \1; ', tag)
        return re.sub(r' style="([^"]*)"', as_class, tag)

    svg = re.sub(r"<!--.*?-->|<!DOCTYPE.*?>", "", svg, flags=re.DOTALL)
    svg = re.sub(r"<[^>]+>", shorten, re.sub(r">\s*\n\s*<", "><", svg))
    rules = "".join(f".s{number}{{{style}}}" for style, number in classes.items())
    return svg.replace("</style>", f"{_FONTS}{rules}</style>", 1)
