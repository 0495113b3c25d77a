from datetime import date, timedelta

import pytest

import dilute
from dilute import InputError
from tests.preparing import draws, frame_with, prepare

BORN = draws(lambda r: date(1970, 1, 1) + timedelta(r.gauss(0, 4000)))
AGES = [(date(2020, 6, 1) - day).days // 365 for day in BORN]
KINDS = draws(lambda r: r.randrange(16), seed=1)
SEXES = draws(lambda r: r.choice("FM"), seed=2)


def left_out(frame, **options):
    return set(frame) - set(prepare(frame, **options).table.names)


@pytest.mark.parametrize(
    ("copy", "kept"),
    [
        (["12"[sex == "M"] for sex in SEXES], SEXES),
        (["12"[sex == "M" or row == 7] for row, sex in enumerate(SEXES)], SEXES),
        (["12"[sex == "M"] if row % 5 else "" for row, sex in enumerate(SEXES)], SEXES),
        ([1 if sex == "M" else 0 for sex in SEXES], ["x" * (sex == "M") for sex in SEXES]),
        ([kind * 7 % 16 for kind in KINDS], [chr(97 + kind) for kind in KINDS]),
        (BORN, AGES),
        (BORN, [age + row % 2 for row, age in enumerate(AGES)]),
        (AGES, ["young" if age < 40 else "middle" if age < 55 else "old" for age in AGES]),
        ([round(age * 2.54 + row % 3 / 10, 1) for row, age in enumerate(AGES)], AGES),
    ],
)
def test_one_of_two_twins_is_left_out(copy, kept):
    assert left_out(frame_with(copy=copy, kept=kept)) == {"copy"}


def test_the_advice_on_twins_works():
    frame = frame_with(sex=SEXES, code=["12"[sex == "M"] for sex in SEXES])
    assert "drop='sex' releases this one instead" in prepare(frame).steps[0]
    assert left_out(frame, drop="sex") == left_out(frame, category="code") == {"sex"}
    with pytest.raises(InputError, match=r"give each other away.*allow_copy='code'"):
        prepare(frame, category=["sex", "code"])
    assert not left_out(frame, category=["sex", "code"], allow_copy="code")
    with pytest.raises(InputError, match=r"left out of the release \(gives 'sex' away"):
        dilute.init(frame, decision="d", quasi="code")


def test_partial_dependencies_stay():
    def service(seed):
        own = draws(lambda r: r.choice(["yes", "no"]), seed=seed)
        return [
            value if kind > 3 else "no internet" for value, kind in zip(own, KINDS, strict=True)
        ]

    def spending(seed):
        own = draws(lambda r: r.randint(1, 900), seed=seed)
        return [value * (kind < 2) for value, kind in zip(own, KINDS, strict=True)]

    frame = frame_with(
        backup=service(5),
        support=service(6),
        internet=[kind > 3 for kind in KINDS],
        food=spending(7),
        fuel=spending(8),
        age=AGES,
        retired=[age > 60 for age in AGES],
    )
    assert not left_out(frame)


def test_a_monthly_index_is_no_band_of_the_month():
    periods = draws(lambda r: r.randrange(26), 4000)
    index = [round(92 + period * 7 % 26 / 9, 3) for period in periods]
    assert not left_out(frame_with(month=["abcdefghijkl"[p % 12] for p in periods], index=index))


@pytest.mark.parametrize("nothing", ["", "?"])
@pytest.mark.parametrize("decisions", [["no", "yes"], ["stayed", "left", "fired"]])
def test_a_reason_that_is_blank_for_one_decision_is_left_out(decisions, nothing):
    decided = draws(lambda r: r.choice(decisions), seed=3)
    pairs = zip(decided, KINDS, strict=True)
    frame = frame_with(d=decided, why=[nothing if d == decisions[0] else f"r{k}" for d, k in pairs])
    assert left_out(frame) == {"why"} and not left_out(frame, allow_copy="why")


def test_so_is_one_beside_a_decision_whose_blank_means_no():
    frame = frame_with(why=[f"r{k}" for k in KINDS])
    frame.loc[frame.d == "no", ["d", "why"]] = ""
    assert left_out(frame) == {"why"}


@pytest.mark.parametrize(("rows", "decision"), [(1, ""), (40, ""), (1, "see notes")])
def test_unfinished_rows_cost_no_column(rows, decision):
    frame = frame_with(sex=SEXES, kind=[f"r{k}" for k in KINDS])
    frame.iloc[:rows] = ""
    frame.loc[: rows - 1, "d"] = decision
    assert not left_out(frame)


def test_so_is_a_leaving_date():
    frame = frame_with(end=BORN)
    frame["end"] = frame.end.where(frame.d == "yes", "9999-12-31")
    assert left_out(frame) == {"end"}


@pytest.mark.parametrize(
    "make",
    [
        lambda row, d: int(d == "yes"),
        lambda row, d: int(d == "yes" and row > 0),
        lambda row, d: d if row % 5 else "",
        lambda row, d: "keine" if d == "no" else "abc"[row % 3],
    ],
)
def test_a_copy_of_the_decision_stops_a_release_but_not_mining(make):
    frame = frame_with(x=SEXES)
    frame["flag"] = [str(make(row, d)) for row, d in enumerate(frame.d)]
    with pytest.raises(InputError, match=r"'flag' copies the decision.*drop='flag'"):
        prepare(frame)
    assert "flag" in prepare(frame, allow_copy="flag").mined.names
    assert any("flag" in rule["if"] for rule in dilute.mine(frame, decision="d").to_json()["rules"])


def test_a_numeric_decision_in_other_units_is_a_copy():
    marks = [n % 21 for n in range(210)]
    with pytest.raises(InputError, match="'percent' copies"):
        prepare(frame_with(d=marks, percent=[7 * mark for mark in marks]))


def test_a_match_by_luck_in_a_tiny_table_is_no_copy():
    assert not left_out(frame_with(d="yynnyn", x="aabbab", y="ppqqpq"))
