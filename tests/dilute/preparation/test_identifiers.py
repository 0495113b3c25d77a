import random
import uuid

import pytest

from tests.preparing import frame_with, prepare, role_of

SURNAMES = ["Okafor", "Lindqvist", "Baptiste", "Kowalczyk", "Haddad", "Moreau"]
WORDS = ["the", "parcel", "came", "late", "and", "was", "left", "outside", "again", "today"]

# A heading, and how to make row i. A heading of x gives no hint.
IDENTIFYING = [
    ("x", lambda i, r: i + 1),
    ("x", lambda i, r: f"{i * 7:05}"),
    ("x", lambda i, r: f"C-{i * 13}"),
    ("x", lambda i, r: uuid.UUID(int=r.getrandbits(128))),
    ("x", lambda i, r: f"user{i % 3}@example.org"),
    ("x", lambda i, r: f"(202) 555-01{i % 4:02}"),
    ("x", lambda i, r: f"+44 7700 900{i % 4:03}"),
    ("x", lambda i, r: r.randrange(2_000_000_000, 9_000_000_000)),
    ("x", lambda i, r: f"192.0.2.{i % 5}"),
    ("x", lambda i, r: f"SW{i % 4} 1AA"),
    ("x", lambda i, r: f"{i % 4 + 1} Mill Road"),
    ("x", lambda i, r: f"{['Anna', 'Omar', 'Peter'][i % 3]} {SURNAMES[i % 3]}"),
    ("x", lambda i, r: f"Dr {SURNAMES[i % 4]}"),
    ("x", lambda i, r: " ".join(r.choices(WORDS, k=9))),
    ("Surname", lambda i, r: SURNAMES[i % 6]),
    ("surgeon", lambda i, r: f"Q. {SURNAMES[i % 3]}"),
    ("patient_id", lambda i, r: 100 + i % 4 * 17),
    ("subject", lambda i, r: f"S{i % 4}"),
    ("doctor", lambda i, r: SURNAMES[i % 4]),
    ("customerid", lambda i, r: 100 + i % 4 * 17),
    ("EmployeeNumber", lambda i, r: r.randrange(5000)),
    ("Order #", lambda i, r: r.randrange(10_000, 90_000)),
    ("zip", lambda i, r: r.randrange(10_000, 99_999)),
    ("mobile", lambda i, r: r.randrange(5_550_000, 5_559_999)),
]
HARMLESS = [
    ("address", lambda i, r: "UR"[i % 2], "kept"),
    ("phone", lambda i, r: ["yes", "no"][i % 2], "kept"),
    ("product_name", lambda i, r: ["Green Tea", "Black Tea"][i % 2], "kept"),
    ("customer", lambda i, r: ["New", "Returning"][i % 2], "kept"),
    ("store_id", lambda i, r: i % 4, "kept"),
    ("branch", lambda i, r: f"{i % 4 + 5:03}", "kept"),
    ("state", lambda i, r: ["Georgia", "Virginia", "New York"][i % 3], "kept"),
    ("answer", lambda i, r: f"I would rather not say so {'at all' * (i % 2)}", "kept"),
    ("body mass index", lambda i, r: r.randint(17, 45), "binned"),
    ("paid_by", lambda i, r: ["Credit Card", "Bank Transfer"][i % 2], "kept"),
    ("paid", lambda i, r: r.randrange(20_000, 90_000), "binned"),
    ("phone_minutes", lambda i, r: r.randrange(1000, 5000), "binned"),
    ("number_of_visits", lambda i, r: r.randrange(400), "binned"),
    (
        "x",
        lambda i, r: f"{r.randint(1, 28):02}-{r.randint(1, 12):02}-19{r.randint(40, 99)}",
        "binned",
    ),
]


def role(heading, make, rows):
    rng = random.Random(1)
    frame = frame_with(**{heading: [make(i, rng) for i in range(rows)]})
    return role_of(prepare(frame), heading)


@pytest.mark.parametrize("rows", [10, 300])
@pytest.mark.parametrize(("heading", "make"), IDENTIFYING)
def test_identifiers_are_left_out(heading, make, rows):
    assert role(heading, make, rows) == "left out"


@pytest.mark.parametrize("rows", [10, 300])
@pytest.mark.parametrize(("heading", "make", "expected"), HARMLESS)
def test_lookalikes_are_released(heading, make, expected, rows):
    assert role(heading, make, rows) == expected


def test_labels_that_repeat_are_left_out_without_a_hint():
    assert role("x", lambda i, r: f"P{1000 + i // 6}", 300) == "left out"


def test_the_user_has_the_last_word():
    frame = frame_with(patient_id=[i % 4 for i in range(200)], site=["n", "s"] * 100)
    prepared = prepare(frame, category="PATIENT_ID", drop="site")
    assert prepared.table.names == ("noise", "d", "patient_id")
    assert prepared.steps == ("left out site: as asked",)
