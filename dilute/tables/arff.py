"""ARFF, as Weka reads it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from dilute.errors import InputError
from dilute.tables.cells import UNKNOWN_TEXT, format_cell
from dilute.tables.frames import as_text
from dilute.tables.grid import Grid, Texts, TextTable
from dilute.tables.names import name_columns

# Commas count as spaces, and the end of a line closes a quote.
_QUOTED = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""
_TOKEN = re.compile(rf"""{_QUOTED}|[{{}}]|%.*|[^\0- ,{{}}%'"]+""")
# For version 1, % began a comment only at the start of a line, and an empty field was unknown.
_VERSION_1_TOKEN = re.compile(rf"""{_QUOTED}|[{{}}]|[^\0- ,{{}}'"]+|(?<![^,])(?= *(?:,|$))""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NUMERIC = ("numeric", "real", "integer")

_Lines = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    declared: dict[str, str]  # a nominal attribute's values, with their tokens


def read_arff(text: str, label: str, version: int) -> TextTable:
    lines = _tokenize(text, _TOKEN if version > 1 else _VERSION_1_TOKEN)
    attributes = list(_attributes(lines, label, version))
    omitted = [next(iter(attribute.declared.values()), "0") for attribute in attributes]
    grid = Grid.of(label, ((n, _row(tokens, omitted, label, n)) for n, tokens in lines))
    if not grid.columns:
        raise InputError(f"{label} has a header and no rows; export it with its data")
    names, notes = name_columns([attribute.name.strip() for attribute in attributes])
    columns = [_column(grid, *numbered, version) for numbered in enumerate(attributes)]
    return TextTable(dict(zip(names, columns, strict=True)), notes)


def _tokenize(text: str, token: re.Pattern[str]) -> _Lines:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        tokens = [found for found in token.findall(line.strip()) if found[:1] != "%"]
        if tokens and line.lstrip()[:1] not in ("", "%"):
            yield number, tokens


def _attributes(lines: _Lines, label: str, version: int) -> Iterator[_Attribute]:
    next(lines, None)  # @relation
    for number, (keyword, *words) in lines:
        if keyword.lower() == "@data" and not words:
            return
        name, kind = map(_unquote, [*words, "", ""][:2])
        kind = kind.lower()
        if keyword.lower() != "@attribute" or kind not in (*_NUMERIC, "string", "date", "{"):
            raise InputError(
                f"line {number} of {label} is neither @data nor a numeric, nominal, string or "
                "date attribute; mend it"
            )
        if version == 1 and (cut := re.match(r"(\S+)\s+date\b", name, re.IGNORECASE)):
            name, kind = cut[1], "string"
        values = [word for word in words[2:] if word != "}"] if kind == "{" else []
        yield _Attribute(name, kind, {_unquote(value): value for value in values})


def _row(tokens: list[str], omitted: list[str], label: str, line: int) -> list[str]:
    """A token for each attribute. `omitted` has those that a sparse row need not state."""
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        tokens = tokens[:-3]  # a weight: to us, each row is one row
    if tokens[0] == "{" and tokens[-1] == "}" and len(tokens) % 2 == 0:
        stated = dict(zip(tokens[1:-1:2], tokens[2:-1:2], strict=True))
        row = [stated.pop(str(index), token) for index, token in enumerate(omitted)]
        tokens = [] if stated else row
    if len(tokens) != len(omitted) or "{" in tokens or "}" in tokens:
        raise InputError(
            f"line {line} of {label} does not fit its {len(omitted)} attributes; mend it, and put "
            "quotes around any value with a space, comma, brace or % in it"
        )
    return tokens


def _column(grid: Grid, index: int, attribute: _Attribute, version: int) -> Texts:
    tokens, texts = grid.columns[index], []
    for code, token in enumerate(tokens.distinct):
        try:
            texts.append(_text(token, attribute, version))
        except (OverflowError, ValueError):
            place = grid.place(int((tokens.codes == code).argmax()))
            raise InputError(
                f"{place} has {token!r}, which the declaration of {attribute.name!r} does not "
                "allow; mend one of them"
            ) from None
    return Texts.of(texts, tokens.codes)


def _text(token: str, attribute: _Attribute, version: int) -> str:
    if token in (UNKNOWN_TEXT, ""):
        return UNKNOWN_TEXT
    value = _unquote(token)
    if attribute.kind in _NUMERIC:
        cut = version == 1 and attribute.kind == "integer"
        return as_text(int(float(value)) if cut else float(value))
    if attribute.kind == "{" and value not in attribute.declared:
        raise ValueError(value)
    return format_cell((value,)) if value == UNKNOWN_TEXT and version > 1 else value


def _unquote(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token
    return _ESCAPE.sub(_unescape, token[1:].removesuffix(token[0]))


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)
