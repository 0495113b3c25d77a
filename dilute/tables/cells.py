"""The notation of one cell: `value`, `{a|b}` or `?`."""

import re
import unicodedata
from collections.abc import Iterable

BLANK = "(blank)"
UNKNOWN_TEXT = "?"

_FORMULA_STARTS = "=+-@\uff1d\uff0b\uff0d\uff20"  # and full-width
_SIGN = f"[{re.escape(_FORMULA_STARTS)}]"
# A spreadsheet that splits at semicolons or tabs ignores our quotes, and starts a cell here.
_INNER_FORMULA = re.compile(rf'([;\t\r\n](?:"|[^\S\t\r\n])*+)(?={_SIGN})')
_MEMBER = re.compile(rf"(?:[^\\{{}}|]++|\\[\\{{}}|]|\\{_SIGN})++")
_SET = re.compile(rf"\{{{_MEMBER.pattern}(?:\|{_MEMBER.pattern})*+\}}")
_ESCAPED = re.compile(r"\\(.)")
_ESCAPES = str.maketrans({character: "\\" + character for character in "\\{}|"})
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]+)?")


def format_cell(members: tuple[str, ...] | None) -> str:
    """A cell as a release shows it. None is unknown."""
    if members is None:
        return UNKNOWN_TEXT
    if len(members) == 1 and not _needs_braces(members[0]):
        return members[0] or BLANK
    return format_set(map(escape, members))


def escape(value: str) -> str:
    """A value as it stands inside braces."""
    return _INNER_FORMULA.sub(r"\1\\", value.translate(_ESCAPES)) or BLANK


def format_set(escaped_members: Iterable[str]) -> str:
    return "{" + "|".join(escaped_members) + "}"


def parse_cell(text: str) -> tuple[str, ...] | None:
    """A cell's members, or None if it is unknown. Text that is not a well-formed set is a value."""
    if text == UNKNOWN_TEXT:
        return None
    if not (text.startswith("{") and _SET.fullmatch(text)):
        return (text or BLANK,)
    if "\\" in text:
        members = [_ESCAPED.sub(r"\1", member) for member in _MEMBER.findall(text)]
    else:
        members = text[1:-1].split("|")
    return tuple(members) if len(set(members)) == len(members) else (text,)


def parse_heading(text: str) -> str:
    members = parse_cell(text)
    return members[0] if members and len(members) == 1 else text


def trim(text: str) -> str:
    """Text without the spaces around it, or the byte-order mark of a file pasted in above it."""
    return text.removeprefix("\ufeff").strip()


def spelling_key(text: str) -> str:
    """What spellings share when they differ only in letter case or Unicode form."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def is_formula(text: str) -> bool:
    """Might a spreadsheet run this text, or a part that it takes for a cell?"""
    if text.lstrip().startswith(tuple(_FORMULA_STARTS)) and not _NEGATIVE_NUMBER.fullmatch(text):
        return True
    return bool(_INNER_FORMULA.search(text))


def _needs_braces(value: str) -> bool:
    return value == UNKNOWN_TEXT or value[:1] == "{" or value != trim(value) or is_formula(value)
