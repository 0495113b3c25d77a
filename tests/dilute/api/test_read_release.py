import numpy as np
import pytest

import dilute
from mining.table import Table
from tests.files import publish_as_is, table_of


def test_sets_domains_and_rules(tmp_path):
    original = Table.of({"a": ["x", "=y|z", None], "d": ["p", "q", "q"]})
    widened = Table.of({"a": [{"x", "=y|z"}, "=y|z", None], "d": ["p", "q", "q"]})
    publish_as_is(original, widened, tmp_path / "out.csv", budget=9, keep_order=True)
    release = dilute.read_release(tmp_path / "out.csv")
    assert release.sets().to_dict("list") == {
        "a": [{"x", "=y|z"}, {"=y|z"}, None],
        "d": [{"p"}, {"q"}, {"q"}],
    }
    assert release.domains == {"a": ("=y|z", "x"), "d": ("p", "q")}
    assert ({"a": "x"}, "p") in release.rules
    assert repr(release) == "<Release of 3 rows and 2 columns, with 3 rules for 'd'>"
    with pytest.warns(UserWarning, match="no counts"):
        assert release.member_weights()["a", "x"].tolist() == [0.5, 0, 0.25]


def test_weights_follow_the_counts():
    original = table_of("d,a\n" + "p,x\n" * 540 + "p,y\n" * 60 + "q,x\nq,y\n" * 200)
    widened = table_of("d,a\n" + "p,{x|y}\n" * 600 + "q,x\nq,y\n" * 200)
    checked = publish_as_is(original, widened, budget=9, publish_counts=True)
    release = dilute.read_release(checked.to_frame())
    weights = release.member_weights()
    assert np.allclose(weights["a"].sum(axis=1), 1)
    assert weights["a", "x"][weights["d", "p"] == 1].mean() == pytest.approx(0.9, abs=0.07)
    assert not hasattr(dilute.read_release(checked), "order")


def test_a_table_without_a_manifest_is_refused(tmp_path):
    (tmp_path / "plain.csv").write_text("a,b\n1,2\n")
    with pytest.raises(dilute.InputError, match=r"no .*plain\.manifest\.json"):
        dilute.read_release(tmp_path / "plain.csv")
