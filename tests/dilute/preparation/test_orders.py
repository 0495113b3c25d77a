import json

import pytest

from dilute import InputError
from tests.preparing import cells_of, frame_with, prepare


@pytest.mark.parametrize(
    "order",
    [
        ("-1", "2", "10"),
        ("low", "med", "high", "vhigh"),
        ("Mar", "Apr", "Dec"),
        ("2", "3", "5more"),
        ("<=24", "25-34", "35-60", "> 60"),
        ("$0 - $24,999", "$25,000 - $99,999", "$100,000+"),
    ],
)
def test_natural_orders(order):
    cells = [*order, ""] * 5
    prepared = prepare(frame_with(x=cells), ordered="x", as_is=True)
    assert prepared.table["x"].domain == (*order, "(blank)")
    assert prepared.ordered == {"x": len(order)}
    assert cells_of(prepared.table, "x") == [cell or "(blank)" for cell in cells]


@pytest.mark.parametrize("ordered", ['x=S,"m, or so",l,xl', {"x": ["s", "m, or so", "l"]}])
def test_a_listed_order(ordered):
    prepared = prepare(frame_with(x=["l", "s", "m, or so"] * 5), ordered=ordered)
    assert prepared.table["x"].domain == ("s", "m, or so", "l")


@pytest.mark.parametrize(("ordered", "message"), [("x", "no natural order"), ("x=red", "'blue'")])
def test_an_order_is_never_made_up(ordered, message):
    with pytest.raises(InputError, match=message):
        prepare(frame_with(x=["red", "blue"] * 5), ordered=ordered)


JOBS = ["nurse", "carer", "clerk", "farmer"] * 30 + ["spy"]
LINES = "Nurse;care;*\ncarer;care;*\nclerk;desk;*\nspy;desk;*\nfarmer;land;*\nwizard;land;*\n"


@pytest.mark.parametrize("separator", ";,\t")
def test_a_hierarchy_keeps_only_released_values(tmp_path, separator):
    path = tmp_path / "jobs.csv"
    path.write_text(LINES.replace(";", separator))
    prepared = prepare(frame_with(x=JOBS), hierarchy={"x": path})
    everything = {"nurse", "carer", "clerk", "farmer", "(other)"}
    assert prepared.hierarchies == {"x": ({"nurse", "carer"}, everything)}
    public = json.dumps(prepared.recipe.to_json())
    assert not any(word in public for word in ("spy", "wizard", "desk", "jobs.csv"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        (b"", "needs a value and its groups"),
        (b"nurse;care;*\n", "no line for 'carer'"),
        (LINES.encode() + b"nurse;desk;*\n", "two different lines"),
        (b"caf\xe9;x", "(?i)not utf-8"),
    ],
)
def test_bad_hierarchies(tmp_path, content, message):
    path = tmp_path / "jobs.csv"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        prepare(frame_with(x=JOBS), hierarchy=f"x={path}")
