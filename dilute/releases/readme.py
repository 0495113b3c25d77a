"""The page that tells a recipient how to read a release. It sees only the public files."""

import shlex
from importlib.resources import files

import jinja2

from dilute.releases.release import Release
from dilute.tables.cells import format_cell
from dilute.tables.printable import visible
from dilute.tables.sidecars import manifest_path

_RULES_SHOWN = 10


def render_readme(release: Release, name: str) -> bytes:
    """The page for a release whose file has this name."""
    manifest = release.manifest
    template = jinja2.Template(
        files("dilute.releases").joinpath("readme.html").read_text("utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=visible,
    )
    page: str = template.render(
        name=name,
        manifest_name=manifest_path(name).name,
        manifest=manifest,
        rows=len(release.table),
        rules=manifest.rules[:_RULES_SHOWN],
        example=_example_set(release),
        has_unknown=not all(column.known.all() for column in release.table.columns),
        file_argument=shlex.quote(f"./{name}" if name.startswith("-") else name),
        column_arguments=shlex.join(_cross_tab_columns(release)),
        python_name=repr(name),
    )
    return page.encode(errors="backslashreplace")  # a file's name need not be Unicode


def _example_set(release: Release) -> str:
    """The shortest of the sets that come first in a column."""
    firsts = (c.cell(int(c.codes[c.wide][0])) for c in release.table.columns if c.wide.any())
    return min(map(format_cell, firsts), key=len, default="{a|b}")


def _cross_tab_columns(release: Release) -> list[str]:
    names = [release.blocks.columns[0].name, release.manifest.decision]
    return ["--", *names] if any(name.startswith("-") for name in names) else names
