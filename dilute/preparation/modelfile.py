"""The commented model file that `init` writes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli_w

from dilute.options.init import InitOptions
from dilute.options.preparing import EVERY_COLUMN, TableOptions
from dilute.preparation.prepared import Prepared
from dilute.preparation.suggestions import Suggestion
from dilute.tables.printable import visible

_OVERRIDES = {
    "drop": "leave these columns out",
    "category": "release these unbinned, with rare values pooled",
    "verbatim": "release these exactly as they were read",
    "ordered": "widen these only to unbroken ranges",
}
_GROUPS = {
    "quasi": ([], "what a reader may know about a person; with none, no identity is protected"),
    "min_group": (5, "the least people who are alike in those"),
    "sensitive": ([], "hidden before anything else"),
    "min_diversity": (2, "the least different true values of each of those in a group"),
}


def model_text(
    table: Path,
    folder: Path,
    prepared: Prepared,
    suggestion: Suggestion,
    groups: dict[str, Any],
    options: InitOptions,
) -> str:
    """A model file for `folder`, which repeats the options that were given."""
    settings = {"table": table, "decision": prepared.decision, **_given_settings(options)}
    roles = (f"{c['name']}: {c['role']}; {c['detail']}" for c in prepared.to_json()["columns"])
    lines = [
        "# Run with: dilute optimize THIS-FILE --out release.csv",
        "# Any option can be set here, with _ for -. Keep this file private.",
        "",
        *(_setting(name, _from_folder(value, folder)) for name, value in settings.items()),
        # One line each, so that the suggested ones can join them.
        *(_setting(column, edges, "edges.") for column, edges in options.edges),
        "",
        f"# What counts as a rule. These thresholds give {suggestion.rules:,}.",
        *(_setting(name, value) for name, value in suggestion.settings().items()),
        "",
        "# Whom to protect, and from what. The columns are guessed from headings: check them.",
        *(
            f"{'' if name in groups else '# '}{_setting(name, groups.get(name, example))}  # {why}"
            for name, (example, why) in _GROUPS.items()
        ),
        "",
        "# Each column's role:",
        *(f"#   {visible(role)}" for role in roles),
        "",
        *_override_comments(prepared, options),
        "",
        "# What must be hidden, and how long to search:",
        "# " + _setting(prepared.decision, 0.25, "hide."),
        "# min_per_row = 1",
        "# time_limit = 30",
        "",
        "# Noisy two-way counts let recipients draw realistic samples, and reveal more:",
        "# publish_counts = true",
    ]
    return "\n".join(lines) + "\n"


def _given_settings(options: InitOptions) -> dict[str, Any]:
    names = (name for name in TableOptions.definitions() if name not in ("decision", "edges"))
    given = {name: getattr(options, name) for name in names if name in options.given}
    if "bins" in given:
        given["bins"] = [n if c == EVERY_COLUMN else (c, n) for c, n in options.bins]
    return given


def _override_comments(prepared: Prepared, options: InitOptions) -> Iterator[str]:
    yield "# To change a role, remove the # from a line below and edit it."
    for name, meaning in _OVERRIDES.items():
        if name not in options.given:
            yield f"# {name} = []  # {meaning}"
    given = {name.casefold() for name, _ in options.edges}
    for name, bins in prepared.recipe.bins.items():
        if bins.edges and name.casefold() not in given:
            yield "# " + _setting(name, bins.notation.write(bins.edges), "edges.")


def _setting(key: str, value: Any, prefix: str = "") -> str:
    """On one line, so that it can be a comment. Strings have their line ends escaped."""
    text = tomli_w.dumps({key: value})
    return prefix + re.sub(r",?\n *(?=\])|\n *", "", re.sub(r",\n *(?=[^\] ])", ", ", text))


def _from_folder(value: Any, folder: Path) -> Any:
    """A value whose paths are text, and start from the folder if they lie in it."""
    if isinstance(value, list | tuple):
        return [_from_folder(item, folder) for item in value]
    if not isinstance(value, Path):
        return value
    path, start = value.absolute(), folder.absolute()
    return (path.relative_to(start) if path.is_relative_to(start) else path).as_posix()
