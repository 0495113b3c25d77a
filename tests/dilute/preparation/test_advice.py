import random
import re
from pathlib import Path

import pandas as pd
import pytest

import dilute
from dilute import InputError
from dilute.options.thresholds import ThresholdOptions
from dilute.preparation.advice import check_thresholds
from mining import apriori
from tests.preparing import frame_with, prepare

CLINIC = Path(__file__).parents[3] / "models" / "clinic.csv"


def refusal(prepared, **thresholds):
    with pytest.raises(InputError) as caught:
        check_thresholds(prepared, ThresholdOptions.parse(thresholds))
    return str(caught.value)


def suggested(message):
    options = re.findall(r"([a-z_]+)=([\d.]+)", message)
    rules = int(re.search(r"gives (\d+) rule", message)[1])
    return dict(options), rules


def test_no_rules_is_refused_with_thresholds_that_give_some():
    message = refusal(prepare(CLINIC, decision="diagnosis"), support=0.9)
    options, rules = suggested(message)
    assert "no rules" in message
    assert len(dilute.mine(CLINIC, decision="diagnosis", **options)) == rules >= 5


def test_a_default_accuracy_that_guessing_meets_is_refused():
    frame = frame_with(x="pq" * 200, d=["no", "no", "no", "yes"] * 60 + ["no"] * 160)
    prepared = prepare(frame)
    message = refusal(prepared)
    options, rules = suggested(message)
    assert message.startswith("85% of rows have d=no") and "min_z" in options
    assert len(dilute.mine(frame, decision="d", **options)) == rules
    for given in ({"accuracy": 0.8}, {"min_z": 3}, options):
        check_thresholds(prepared, ThresholdOptions.parse(given))


def test_too_many_implications_says_what_to_lower(monkeypatch):
    monkeypatch.setattr(apriori, "MAX_CANDIDATES", 500)
    message = refusal(prepare(CLINIC, decision="diagnosis"), support=0.001, max_length="all")
    assert "lower max_length" in message


def test_ten_rows_by_thirty_columns_get_useful_thresholds():
    rng = random.Random(5)
    frame = pd.DataFrame({f"c{n}": rng.choices("abc", k=10) for n in range(30)})
    proposal = dilute.init(frame, decision="c0")
    assert 5 <= len(dilute.mine(frame, **proposal.options)) <= 100
