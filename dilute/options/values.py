"""Parsers for option values. See `Definition` for their contract."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

_Value = TypeVar("_Value")

# What Python callers may pass. Text is read as on the command line: "5%", "job=0.5".
Number = float | Fraction | str
FilePath = str | os.PathLike[str]
Many: TypeAlias = _Value | Iterable[_Value]
ByColumn = str | Mapping[str, _Value] | Iterable[str | tuple[str, _Value]]

_LARGEST = 10**12  # past any table, yet far from overflow in 64-bit arithmetic


def items(value: Any) -> list[Any]:
    """One value or any collection of them, as a list. A mapping gives its pairs."""
    if isinstance(value, Mapping):
        return list(value.items())
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def boolean(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"must be true or false, not {value!r}")
    return value


def text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"must be text, not {value!r}")
    return str(value)


def texts(items: Iterable[Any]) -> tuple[str, ...]:
    return tuple(text(item) for item in items)


def path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or value == "":
        raise ValueError(f"must be a path, not {value!r}")
    return Path(value)


def number(value: Any) -> Fraction:
    """The decimal as written, so that 0.28 is exactly 7/25."""
    try:
        if isinstance(value, Fraction) or "/" in str(value):
            float(Fraction(value))  # overflows if no float holds it
            return Fraction(value)
        if not math.isfinite(float(str(value))):
            raise ValueError
        return Fraction(str(value)) if float(str(value)) else Fraction(0)
    except (ValueError, TypeError, ArithmeticError):
        raise ValueError(f"must be a number such as 0.5, not {value!r}") from None


def positive(value: Any) -> float:
    parsed = float(number(value))
    if parsed <= 0:
        raise ValueError(f"must be above 0, not {value}")
    return parsed


def share(value: Any) -> Fraction:
    """A number from 0 to 1, or a percentage."""
    percent = isinstance(value, str) and value.strip().endswith("%")
    parsed = number(value.strip()[:-1]) / 100 if percent else number(value)
    if 1 < parsed <= 100 and not percent:
        raise ValueError(f"is a share of at most 1: write {float(parsed / 100):g} or {value}%")
    if not 0 <= parsed <= 1:
        raise ValueError(f"must be from 0 to 1, or from 0% to 100%, not {value}")
    return parsed


def whole(least: int, most: float = _LARGEST) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not str(value).strip().isdecimal() or int(value) < least:
            raise ValueError(f"must be a whole number from {least} up, not {value!r}")
        if int(value) > most:
            raise ValueError(f"must be at most {most:,}, not {value}")
        return int(value)

    return parse


seed = whole(0, math.inf)


def whole_or(word: str, least: int) -> Callable[[Any], int | str]:
    """For an upper limit, where anything past the largest number means the same."""

    def parse(value: Any) -> int | str:
        try:
            return word if value == word else min(whole(least, math.inf)(value), _LARGEST)
        except ValueError as error:
            raise ValueError(str(error).replace("must be", f"must be {word!r} or", 1)) from None

    return parse


def one_of(*words: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if value not in words:
            raise ValueError(f"must be one of {', '.join(words)}, not {value!r}")
        return str(value)

    return parse


def by_column(
    parse: Callable[[Any], _Value], default: _Value | None = None
) -> Callable[[Iterable[Any]], tuple[tuple[str, _Value], ...]]:
    """A parser of `COLUMN=VALUE` texts or (column, value) pairs. A default allows bare names."""

    def pair(item: Any) -> tuple[str, _Value]:
        if isinstance(item, tuple | list) and len(item) == 2:
            return text(item[0]), parse(item[1])
        name, equals, value = text(item).rpartition("=")
        if equals:
            return name, parse(value)
        if default is None:
            raise ValueError(f"takes COLUMN=VALUE, not {item!r}")
        return value, default

    return lambda items: tuple(pair(item) for item in items)
