"""Options written back as a command line."""

import csv
import io
from fractions import Fraction
from typing import Any

from dilute.errors import spelling
from dilute.options.definition import Options
from dilute.options.preparing import EVERY_COLUMN


def arguments(options: Options) -> list[str]:
    """The flags that give the options that were given."""
    words = []
    for name, definition in options.definitions().items():
        value = getattr(options, name)
        if name not in options.given or value is False:
            continue
        for item in value if definition.many else [value]:
            words += [spelling(name)] if item is True else [spelling(name), _text(item)]
    return words


def _text(value: Any) -> str:
    match value:
        case (column, inner) if column == EVERY_COLUMN:
            return _text(inner)
        case (column, ()):
            return str(column)
        case (column, tuple() as listed):
            line = io.StringIO()
            csv.writer(line, lineterminator="").writerow(listed)
            return f"{column}={line.getvalue()}"
        case (column, inner):
            return f"{column}={_text(inner)}"
        case float() | Fraction():
            short = f"{float(value):.15g}"
            return short if Fraction(short) == Fraction(str(value)) else str(value)
    return str(value)
