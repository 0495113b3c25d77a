"""The commented model file that `init` writes."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dilute.options.init import InitOptions
from dilute.options.preparing import EVERY_COLUMN, TableOptions
from dilute.preparation.prepared import Prepared
from dilute.preparation.suggestions import Suggestion

_OVERRIDES = {
    "drop": "leave these columns out",
    "category": "release these unbinned, with rare values pooled",
    "verbatim": "release these exactly as they were read",
    "ordered": "widen these only to unbroken ranges",
}


def model_text(
    table: Path, folder: Path, prepared: Prepared, suggestion: Suggestion, options: InitOptions
) -> str:
    """A model file for `folder`, which repeats the options that were given."""
    lines = [
        "# Run with: dilute optimize THIS-FILE --out release.csv",
        "# Any option can be set here, with _ for -. Keep this file private.",
        "",
        _setting("table", table, folder),
        _setting("decision", prepared.decision, folder),
        *_given_settings(options, folder),
        "",
        f"# What counts as a rule. These thresholds give {suggestion.rules:,}.",
        *(_setting(name, value, folder) for name, value in suggestion.settings().items()),
        "",
        *_role_comments(prepared),
        "",
        *_override_comments(prepared, options, folder),
        "",
        "# What must be hidden, and how long to search:",
        f"# hide = {{ {_key(prepared.decision)} = 0.25 }}",
        "# min_per_row = 1",
        "# time_limit = 30",
    ]
    return "\n".join(lines) + "\n"


def _given_settings(options: InitOptions, folder: Path) -> Iterator[str]:
    for name in TableOptions.definitions():
        if name not in options.given or name == "decision":
            continue
        value = getattr(options, name)
        if name == "edges":  # one line each, so that the suggested ones can join them
            yield from (_setting(f"edges.{_key(c)}", edges, folder) for c, edges in value)
        elif name == "bins":
            yield _setting(name, [n if c == EVERY_COLUMN else (c, n) for c, n in value], folder)
        else:
            yield _setting(name, value, folder)


def _role_comments(prepared: Prepared) -> Iterator[str]:
    yield "# Each column's role:"
    for column in prepared.to_json()["columns"]:
        yield "#   " + _escape(f"{column['name']}: {column['role']}; {column['detail']}")


def _override_comments(prepared: Prepared, options: InitOptions, folder: Path) -> Iterator[str]:
    yield "# To change a role, remove the # from a line below and edit it."
    for name, meaning in _OVERRIDES.items():
        if name not in options.given:
            yield f"# {name} = []  # {meaning}"
    given = {name.casefold() for name, _ in options.edges}
    for name, bins in prepared.recipe.bins.items():
        if bins.edges and name.casefold() not in given:
            yield "# " + _setting(f"edges.{_key(name)}", bins.notation.write(bins.edges), folder)


def _setting(key: str, value: Any, folder: Path) -> str:
    return f"{key} = {_toml(value, folder)}"


def _toml(value: Any, folder: Path) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(_toml(item, folder) for item in value)}]"
    if isinstance(value, Path):
        path, start = value.absolute(), folder.absolute()
        value = (path.relative_to(start) if path.is_relative_to(start) else path).as_posix()
    return _quoted(value) if isinstance(value, str) else json.dumps(value)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name)


def _quoted(text: str) -> str:
    return '"' + _escape(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def _escape(text: str) -> str:
    """No character may end a comment or a string early."""
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)
