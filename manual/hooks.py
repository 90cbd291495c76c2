"""What MkDocs calls while it builds the site. mkdocs.yml names this file."""

import json
import re
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import get_plugin_logger
from mkdocs.structure.files import File, Files

from manual.links import faults
from manual.reference import REQUEST, Shown, inherited, path_of, requested

ROOT = Path(__file__).parent.parent
REPORT = "reports/reference"


def on_config(config: MkDocsConfig) -> None:
    """Leave out the page for a missing address, whose links need to know where the site lies."""
    config.theme.static_templates.discard("404.html")


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Make the reference report a part of the site."""
    for path in (ROOT / REPORT).rglob("[!.]*"):
        if path.is_file():
            address = path.relative_to(ROOT).as_posix()
            files.append(File.generated(config, address, abs_src_path=str(path)))


def on_page_markdown(markdown: str, **_: Any) -> str:
    """The pages are written to be read in the repository too, where two things differ."""
    # There the report lies beside docs/, and here inside it.
    markdown = markdown.replace(f"../{REPORT}/", f"{REPORT}/")
    # There a bar in a table's code needs a backslash, and here that would show.
    markdown = re.sub(r"`[^`\n]+`", lambda code: code[0].replace(r"\|", "|"), markdown)
    return REQUEST.sub(lambda line: "\n".join(map(_entry, requested(line[1]))), markdown)


def on_post_build(config: MkDocsConfig) -> None:
    """Any warning fails the build, which is strict."""
    for fault in faults(Path(config.site_dir)):
        get_plugin_logger("links").warning(fault)


def _entry(shown: Shown) -> str:
    """The instruction to mkdocstrings. A class of a catalog is headed by its name in commands."""
    options = {
        "members": list(shown.members),
        "inherited_members": list(shown.members),
        "show_root_heading": not shown.name,
        "show_root_toc_entry": False,
        "heading_level": 3 if shown.name else 2,
    }
    heading = f"## {shown.name}\n\n{_python_names(shown)}\n\n" if shown.name else ""
    return f"{heading}::: {shown.path}\n    options: {json.dumps(options)}\n"


def _python_names(shown: Shown) -> str:
    if not shown.path.startswith("suite.learners."):
        return f"The class is `{shown.path}`."
    links = [f"[`{name}`][{path_of(base)}.{name}]" for name, base in inherited(shown.thing).items()]
    return f"The class is `suite.learners.{shown.thing.__name__}`. It inherits {', '.join(links)}."
