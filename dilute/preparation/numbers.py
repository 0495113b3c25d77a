"""Numbers as people write them: grouped, with a decimal comma, a currency sign or a unit."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.compiled import Flags, Floats

_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|Rs\.?)"
_GAPS = r" '\x{2019}\x{a0}\x{202f}"
_LARGEST = 1e300  # leaves room to round up
_MULTIPLIERS = {"k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6, "mn": 1e6, "B": 1e9, "bn": 1e9}
_ONLY_FOR_MONEY = ("m", "B")  # else metres, or a code


def parse_numbers(texts: Sequence[str], *, decimal_comma: bool) -> Floats:
    """Each text's value, or NaN."""
    array = pa.array(texts, pa.string())
    point, group = _marks(decimal_comma)
    # Taking a text apart is slow, so the commonest spellings go round it.
    digits = rf"(\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{point}]\d+)?"
    plain = _has(array, rf"^[$£€]?-?{digits}( ?[€%])?$")
    numbers = np.empty(len(array))
    numbers[plain] = _read_digits(pc.utf8_trim(array.filter(plain), "$£€% "), decimal_comma)
    if not plain.all():
        numbers[~plain] = _parse_dressed(array.filter(~plain), decimal_comma)
    return np.where(np.abs(numbers) < _LARGEST, numbers, np.nan)


def units(texts: Sequence[str], *, decimal_comma: bool) -> set[str]:
    """The words that follow the numbers. Several suggest codes, such as 1A, or mixed measures."""
    parts = pc.extract_regex(pa.array(texts, pa.string()), _pattern(decimal_comma))
    found = set(pc.struct_field(parts, "unit").drop_null().to_pylist())
    found -= {"", *_MULTIPLIERS}
    return {unit.lower().removesuffix("s") for unit in found}


def _marks(decimal_comma: bool) -> tuple[str, str]:
    """The decimal mark, and the one that groups thousands."""
    return (",", ".") if decimal_comma else (".", ",")


def _read_digits(digits: pa.Array, decimal_comma: bool) -> Floats:
    point, group = _marks(decimal_comma)
    ungrouped = pc.replace_substring(digits, group, "")
    return _to_floats(pc.replace_substring(ungrouped, point, "."))


def _pattern(decimal_comma: bool) -> str:
    point, group = _marks(decimal_comma)
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}{_GAPS}]\d{{2,3}})*[{group}{_GAPS}]\d{{3}}"
    digits = rf"(?:(?:{grouped}|\d+)(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d{{1,3}})?"
    return (
        rf"^(?P<before>\(?[-+\x{{2212}}]?(?:{_CURRENCY}\pZ?-?)?)(?P<digits>{digits})"
        rf"\pZ?(?P<unit>[\pL%°][\pL/²³2]{{0,6}}|)(?P<after>\pZ?{_CURRENCY}|)\)?$"
    )


def _parse_dressed(array: pa.Array, decimal_comma: bool) -> Floats:
    parts = pc.extract_regex(array, _pattern(decimal_comma))
    before, digits, unit, after = (pc.struct_field(parts, [index]) for index in range(4))
    numbers = _read_digits(pc.replace_substring_regex(digits, f"[{_GAPS}]", ""), decimal_comma)
    numbers[_has(before, r"[-(\x{2212}]")] *= -1
    for suffix in _MULTIPLIERS.keys() & set(pc.unique(unit).to_pylist()):
        scaled = _has(unit, f"^{suffix}$")
        if suffix in _ONLY_FOR_MONEY:
            scaled &= _has(before, _CURRENCY) | _has(after, _CURRENCY)
        with np.errstate(over="ignore"):
            numbers[scaled] = np.round(numbers[scaled] * _MULTIPLIERS[suffix], 6)
    return numbers


def _has(array: pa.Array, pattern: str) -> Flags:
    return np.asarray(pc.match_substring_regex(array, pattern).fill_null(False))


def _to_floats(array: pa.Array) -> Floats:
    return np.array(array.cast(pa.float64()).to_numpy(zero_copy_only=False), np.float64)
