"""Whatever our own parsers are given, the result is an answer or one line of refusal."""

import json
from pathlib import Path
from random import Random

import pandas as pd
import pytest

import dilute
from dilute.errors import InputError
from tests.files import PIECES, awkward_text, read

MODELS = Path(__file__).parents[2] / "models"
ODD_JSON = [
    None,
    True,
    -1,
    0,
    1.5,
    1e400,
    10**30,
    "",
    "x",
    "1/0",
    [],
    [[]],
    [1],
    ["x"],
    {},
    {"x": 1},
]
NUMBERS = [*"0123456789" * 2, *".,-+e%$€ ()'\xa0\u2212\u0663²", "1e999", "inf", "9" * 25, "kg"]
DATES = ["0001", "9999", "2024", "00", "13", "29", "31", "2", "Feb", "mars", "MÄR", "25:61", "+14"]
ARFF = ["@attribute a", "@data", " numeric", " date", " string", "{", "}", "1", "\\7", "inf", "\n"]


def outcome(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except InputError as error:
        assert "\n" not in str(error)
        return "refused"
    return "answered"


def mutate(random, text, pieces):
    for _ in range(random.randint(0, 3)):
        start = random.randint(0, len(text))
        text = text[:start] + random.choice(pieces) + text[start + random.randint(0, 3) :]
    return text


def test_headers_and_sets(tmp_path):
    random, path, outcomes = Random(0), tmp_path / "table.csv", set()
    for _ in range(600):
        width = random.randint(1, 4)
        rows = [
            ",".join(random.choice(["", "1", "a", awkward_text(random)]) for _ in range(width))
            for _ in range(random.randint(1, 9))
        ]
        path.write_bytes("\n".join(rows).encode())
        option = random.choice(["header_rows", "skip_rows", "unknown"])
        given = {option: random.choice([None, None, 1, 2, 9, "1=", "=a"])}
        outcomes.add(outcome(read, path, **given))
    assert outcomes == {"answered", "refused"}


def test_arff(tmp_path):
    random, path, outcomes = Random(0), tmp_path / "table.arff", set()
    text = "@attribute a {x,'y z'}\n@attribute b real\n@data\nx,1\n'y z',? {2}\n{1 3}\n"
    for _ in range(600):
        path.write_bytes(("@relation r\n" + mutate(random, text, [*PIECES, *ARFF])).encode())
        outcomes.add(outcome(read, path))
    assert outcomes == {"answered", "refused"}


@pytest.mark.parametrize(
    ("form", "pieces"),
    [
        ("{0}", NUMBERS),
        ("{0}.{1:03},5 €", NUMBERS),
        ("{0}e30{1}", NUMBERS),
        ("{1},{0}", NUMBERS),
        ("19{0:02}-{1:02}-28", DATES),
        ("{1}/{1}/{0:02} 10:30", DATES),
        ("{1} mars 19{0:02}", DATES),
    ],
    ids=range(7),
)
def test_numbers_and_dates(form, pieces):
    random, outcomes = Random(form), set()
    for share in (0.02, 0.1, 1) * 2:
        cells = [form.format(random.randint(0, 99), random.randint(1, 9)) for _ in range(60)]
        cells = [mutate(random, c, pieces) if random.random() < share else c for c in cells]
        frame = pd.DataFrame({"x": cells, "y": list("abc" * 20), "d": list("01" * 30)})
        outcomes.add(outcome(dilute.prepare, frame, decision="d"))
    assert "answered" in outcomes


def places(document):
    """Each container, with each of its first few keys."""
    keys = list(document) if isinstance(document, dict) else range(len(document))[:2]
    for key in keys:
        yield document, key
        if isinstance(document[key], dict | list):
            yield from places(document[key])


def test_manifests(tmp_path):
    random, out, outcomes = Random(0), tmp_path / "release.csv", set()
    dilute.optimize(MODELS / "clinic.toml", work_limit=0.3, out=out)
    manifest = out.with_suffix(".manifest.json")
    intact = manifest.read_text("utf-8")
    for _ in range(100):
        document = json.loads(intact)
        container, key = random.choice(list(places(document)))
        container[key] = random.choice(ODD_JSON)
        manifest.write_text(json.dumps(document), "utf-8")
        outcomes.add(outcome(dilute.verify, MODELS / "clinic.csv", out))
    assert outcomes == {"answered", "refused"}
