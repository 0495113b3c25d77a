import json

import pytest

from dilute import InputError
from tests.preparing import cells_of, draws, frame_with, prepare, public_part, rebuilt

MODES = ["bici", "coche", "metro", "pie", "taxi", "tren"]


@pytest.mark.parametrize(
    ("options", "most", "write"),
    [
        (MODES, 4, lambda picks: ";".join(sorted(picks))),
        (MODES, 3, ", ".join),
        (MODES[:3], 3, lambda picks: "|".join(sorted(picks))),
        (MODES, 3, " ".join),
        (MODES, 3, json.dumps),
        ("123456", 2, lambda picks: ",".join(sorted(picks))),
        ("123456", 3, ",".join),
    ],
)
def test_each_answer_gets_a_column(options, most, write):
    picked = draws(lambda r: r.sample(options, r.randint(0, most)))
    frame = frame_with(Q=[*map(write, picked), "?"])
    prepared = prepare(frame)
    assert prepared.table.names[2:] == tuple(f"Q: {option}" for option in options)
    for table in (prepared.table, rebuilt(frame, prepared).table):
        for option in options:
            expected = ["yes" if option in picks else "no" for picks in picked]
            assert cells_of(table, f"Q: {option}") == [*expected, None]


def test_rare_answers_stay_private_and_options_can_name_the_rest():
    cells = draws(lambda r: ";".join(sorted(r.sample(MODES, r.randint(1, 3)))))
    who = [f"P{1000 + row // 6}" for row in range(300)]
    frame = frame_with(Q=["bici;my own jet"] * 6 + cells[6:], who=who)
    prepared = prepare(frame, drop="Q: taxi")
    public = public_part(prepared)
    assert "Q: tren" in public and "jet" not in public and "taxi" not in public
    assert rebuilt(frame, prepared).people.max() == 49
    with pytest.raises(
        InputError, match=r"; name 'Q: bici', 'Q: coche', 'Q: metro', 'Q: pie', 'Q: tren'$"
    ):
        prepared.released_name("Q", "quasi")
    assert "Q" in prepare(frame, category="Q").table.names


def test_lists_of_names_give_no_headings():
    names = ["Anna Okafor", "Omar Haddad", "Peter Moreau", "Maria Baptiste"]
    cells = draws(lambda r: "; ".join(r.sample(names, r.randint(1, 3))))
    assert "Okafor" not in public_part(prepare(frame_with(Q=cells)))


@pytest.mark.parametrize(
    "values",
    [
        "1;1,5;2;2,5;3;3,5;4;4,5;5",
        "1;1,3;1,7;2;2,3;2,7;3;3,3;3,7;4",
        "$0 - $24,999;$25,000 - $49,999;$50,000 - $99,999;$100,000+",
        "good;very good;not very good;bad;very bad;not bad",
        "UK;Kent, UK;Dover, Kent, UK;Deal, Kent, UK;Hove, Sussex, UK;Rye, Sussex, UK",
        "No;Yes, often;Yes, sometimes;Yes, often, at work;No, never",
    ],
)
def test_other_values_with_separators_stay_whole(values):
    frame = frame_with(Q=draws(lambda r: r.choice(values.split(";"))))
    assert prepare(frame).table.names == ("noise", "d", "Q")
