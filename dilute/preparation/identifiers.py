"""Spotting columns that identify people: by their values' shape, their heading, or their variety.

A heading alone often misleads: `address` may hold U and R, and `phone` yes and no.
"""

import re

import numpy as np

from dilute.preparation import vocabulary
from dilute.preparation.profile import FEW, Profile
from mining.compiled import Floats

SMALL_TABLE = 100  # rows; up to here, every value is rare
RARE = 5  # people
NAMES = "names"

_MOST_CATEGORIES = 1_000
_PERSONAL_SHAPES = {
    "e-mail addresses": r".*[\w.+-]@[\w-]+\.\w.*",
    "account numbers": r"\d{3}-\d\d-\d{4}|(\d{4}[ -]){3}\d{4}|[A-Z]{2}\d\d( ?[A-Z\d]){12,30}",
    "phone numbers": r"[+0]\d([ ()/-]*\d){7,13}|(\+?1[ .-])?\(?\d{3}[ ).-]+\d{3}[ .-]\d{4}(x\d+)?",
}
_KEY = r"(?i)\{?(?=.*[a-f])(?=.*\d)[\da-f]{8}(-?[\da-f]{4}){2,}\}?"
_OTHER_SHAPES = {
    "web addresses": r"(?i)(https?://|www\.)\S+",
    "network addresses": r"(?i)(?!\d+(\.\d{3}){3}$)\d{1,3}(\.\d{1,3}){3}|(\w\w[:-]){5}\w\w",
    "keys": _KEY,
    "postcodes": r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{5}-\d{4}",
    "street addresses": r"(?is)\d+\w? (?!wheel).+ (street|st|road|rd|avenue|ave|lane|drive)\b.*",
}
_FULL_NAME = r"[^\W\d][^\s\d]*( [^\s\d]+){1,3}"
_NUMBERED_LABEL = r"(?=\S*\d{3})\S*[^\W\d_]\S*|[\d/-]{4,}"  # such as CE899, unlike E11.9


def why_identifying(profile: Profile) -> str | None:
    """What makes this column unfit for release, if anything."""
    if not len(profile.filled) or (profile.holds_dates and not _heading_names_identifier(profile)):
        return None
    if reason := why_personal(profile) or _shape_among(_OTHER_SHAPES, profile):
        return reason
    if _heading_names_identifier(profile):
        return "an identifier, by its heading"
    if profile.measure is None or holds_codes(profile):
        return _why_too_varied(profile)
    return "serial numbers" if _holds_serials(profile, profile.measure.values) else None


def why_personal(profile: Profile) -> str | None:
    """What the values are, if they are of a kind that each belongs to one person."""
    if not len(profile.filled) or profile.holds_dates:
        return None
    return _shape_among(_PERSONAL_SHAPES, profile) or (NAMES if _holds_names(profile) else None)


def heading_numbers_people(profile: Profile) -> bool:
    """Such as `patient_id`, unlike `visit_id`."""
    says_so = vocabulary.PERSON_NUMBER.fullmatch("".join(profile.words))
    return bool(says_so) and _heading_names_identifier(profile)


def is_key(profile: Profile) -> bool:
    """Does each value stand for one thing, which may be a person, rather than for a place?"""
    words = profile.words
    if not words or profile.holds_dates or vocabulary.CONTACTS.intersection(words):
        return False
    is_headed = (words[0] == "id" or words[-1] in vocabulary.KEYS) and _heading_names_identifier(
        profile
    )
    return is_headed or profile.share_matching(_KEY) >= 0.5 or _holds_numbered_labels(profile)


def looks_like_labels(profile: Profile) -> bool:
    """Could these be people's names or numbers, in any language?"""
    if profile.holds_dates:
        return False
    if profile.measure:
        are_long = (
            profile.share_matching(r"\d{4,}[1-9]") > 0.5 and len(set(map(len, profile.sample))) == 1
        )
        return are_long or (holds_codes(profile) and profile.share_matching(r"\d+") == 1)
    return look_like_full_names(profile) or profile.share_matching(r"[^\d\s]*\d\d+[^\d\s]*") >= 0.9


def holds_codes(profile: Profile) -> bool:
    """Are these digits labels, such as 007 or a diagnosis, rather than amounts?"""
    if profile.share_matching(r"\d+(\.\d+)?") < 0.8 or profile.holds_dates:
        return False
    is_named_so = vocabulary.CODES.intersection(profile.words[-1:])
    return bool(is_named_so) or profile.share_matching(r"0\d\d+") > 0 or _are_scattered(profile)


def _are_scattered(profile: Profile) -> bool:
    """Amounts that repeat lie side by side or are round, and have as many decimals as each other.

    Codes are equally long, and each is common though the numbers next to it never occur.
    """
    parts = [
        m for text in profile.sample if (m := re.fullmatch(r"([1-9]\d{0,17})(?:\.(\d+))?", text))
    ]
    counts = profile.counts[profile.filled]
    if len(parts) <= FEW or np.median(counts) < 3 or profile.share_matching(r"0\b.*") > 0:
        return False
    widths = np.bincount([len(part[1]) for part in parts])
    decimals = np.bincount([len(part[2] or "") for part in parts])
    is_round = sum(part[0][-1] in "059" for part in parts) > 0.75 * len(parts)
    are_fractions = len(decimals) > 1 and (len(decimals) == 2 or decimals[-1] > 0.7 * len(parts))
    inner = np.ptp(np.quantile([int(part[1]) for part in parts], [0.1, 0.9]))  # without any 999
    is_sparse = inner > 4 * len(counts)
    return is_sparse and widths.max() >= 0.8 * len(parts) and not (is_round or are_fractions)


def _shape_among(shapes: dict[str, str], profile: Profile) -> str | None:
    return next((k for k, shape in shapes.items() if profile.share_matching(shape) >= 0.5), None)


def _each_covers_few(profile: Profile) -> bool:
    """Among many diagnoses or job titles a few are far commoner than most. Among people none is."""
    counts = profile.counts[profile.filled]
    if len(counts) <= 2 * FEW or profile.says(vocabulary.ANY_FACT | vocabulary.SENSITIVE):
        return False
    share = counts.max() / counts.sum()
    return bool(share < 0.02 or (share < 0.1 and counts.max() <= 8 * np.median(counts)))


def _holds_numbered_labels(profile: Profile) -> bool:
    is_text = profile.measure is None or holds_codes(profile)
    return is_text and _each_covers_few(profile) and profile.share_matching(_NUMBERED_LABEL) >= 0.9


def look_like_full_names(profile: Profile) -> bool:
    """Two to four words, of which neither the first nor the last is in lower case."""
    full = [text.split() for text in profile.sample if re.fullmatch(_FULL_NAME, text[:300])]
    capitalised = sum(not (words[0][0].islower() or words[-1][0].islower()) for words in full)
    return capitalised >= 0.9 * len(profile.sample)


def _holds_names(profile: Profile) -> bool:
    """The less the heading says, the more the values must look like names."""
    if profile.measure is not None or _holds_answers(profile):
        return False
    if vocabulary.PERSONAL_NAME.fullmatch("".join(profile.words)):
        return True
    distinct, last_word = len(profile.sample), "".join(profile.words[-1:])
    named = sum(map(_is_personal_name, profile.sample)) / distinct
    are_full = profile.share_matching(_FULL_NAME) >= 0.8
    if named >= 0.4 and (distinct > 2 or are_full):
        return True
    if look_like_full_names(profile) and _each_covers_few(profile):
        return True
    if sum(text[0].isupper() for text in profile.sample) < 0.8 * distinct:
        return False
    if last_word in vocabulary.NAMED_PEOPLE:
        return distinct > 2 or are_full or named > 0
    if last_word in vocabulary.DESCRIBED_PEOPLE | vocabulary.NUMBERED_PEOPLE:
        return named > 0 or (are_full and distinct > FEW / 2)
    return are_full and named >= 0.15 and distinct > FEW


def _is_personal_name(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.casefold()[:100])
    if not 0 < len(words) <= 5:
        return False
    given = words[1] if "," in text and len(words) > 1 else words[0]
    return given in vocabulary.GIVEN_NAMES or (len(words) > 1 and given in vocabulary.TITLES)


def _holds_answers(profile: Profile) -> bool:
    return all(len(t) == 1 or t.lower() in vocabulary.ANSWERS for t in profile.sample)


def _heading_names_identifier(profile: Profile) -> bool:
    words, distinct = profile.words, len(profile.filled)
    if distinct <= 2 and _holds_answers(profile):
        return False
    if profile.measure is not None and profile.share_matching(r"-?\d+[.,]\d*[1-9]\d*") > 0.5:
        return False  # fractions are amounts, whatever the heading
    if vocabulary.PERSONAL_KEY.fullmatch("".join(words)):
        return True
    if "".join(words) in vocabulary.NUMBERED_PEOPLE and profile.share_matching(r"\D*\d+") >= 0.9:
        return distinct > 2
    is_varied = distinct > FEW or distinct > max(profile.counts[profile.filled].sum() * 0.7, 2)
    if not (is_varied and words):
        return False
    if words[0] == "id" or words[-1] in vocabulary.KEYS:
        return True
    is_contact = bool(vocabulary.CONTACTS.intersection(words[-2:]))
    if profile.measure is None:
        return is_contact and words[-1] not in vocabulary.KINDS
    is_long = profile.share_matching(r"[\d .]{4,}") >= 0.8
    is_postcode = is_contact and words[-1] == "code"
    return is_long and (is_postcode or words[-1] in vocabulary.NUMBERS | vocabulary.CONTACTS)


def _holds_serials(profile: Profile, values: Floats) -> bool:
    """Whole numbers that count the rows, or that are too distinct or too long to be amounts."""
    if profile.share_matching(r"\d+(\.0)?") < 0.95:
        return False
    numbers = values[profile.filled][np.isfinite(values[profile.filled])]
    distinct, span = len(numbers), float(np.ptp(numbers)) + 1
    same_width = len({len(text) for text in profile.sample}) == 1
    if same_width and numbers.min() >= 1e8 and (numbers % 100 != 0).mean() > 0.5:
        return True
    if distinct < max(0.99 * profile.counts[profile.filled].sum(), 5):
        return False
    expected_repeats = distinct**2 / (2 * span)
    return span == distinct or expected_repeats > 10 + distinct / 50


def _why_too_varied(profile: Profile) -> str | None:
    counts = profile.counts[profile.filled]
    distinct, rows = len(counts), int(counts.sum())
    is_prose = profile.share_matching(r"(?s)(\S+\s+){5,}.*") >= 0.5
    if distinct > rows / 2 and (is_prose or vocabulary.NOTES.intersection(profile.words[-1:])):
        return "free text"
    if distinct > max(0.85 * rows, 3) or distinct > max(rows / 2, FEW):
        return "nearly everyone has their own value"
    is_large = len(profile.column) > SMALL_TABLE
    if is_large and distinct > FEW and counts[counts < RARE].sum() > rows / 2:
        return "free text" if is_prose else "most people have a rare value"
    if _holds_numbered_labels(profile):
        return "numbered labels that each cover few rows"
    return "too many values" if (counts >= RARE).sum() > _MOST_CATEGORIES else None
