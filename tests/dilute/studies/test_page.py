from xml.etree import ElementTree

from dilute.studies.folder import open_folder
from dilute.studies.page import write_summary
from tests.studying import figures, inputs, made_up_study


def summarise(path, table, scores, **lists):
    with open_folder(path, inputs(), force=False) as folder:
        write_summary(made_up_study(scores, path, **lists), folder, table)
    return (path / "index.html").read_text(encoding="utf-8")


def test_page_and_plot_point_out_the_knee_and_keep_users_text_as_text(tmp_path):
    name = "$\\oops$ <b>\x1b表"
    kept = figures(150, crosstab_error=0.123, auc=0.7, original_auc=0.8)
    page = summarise(tmp_path, name, [100, kept, "<script>", 155], budget="0,1,2,9")
    assert ">0.123<" in page
    assert "The knee is at budget 1" in page
    assert "Failed: &lt;script&gt;" in page
    assert "$ &lt;b&gt;" in page
    assert "intersect" in page
    words = "".join(ElementTree.parse(tmp_path / "frontier.svg").getroot().itertext())
    assert "Knee: budget 1" in words
    assert "trained on the original" in words
    assert "$\\oops$ <b>\\x1b表" in words
    assert (tmp_path / "frontier.png").read_bytes().startswith(b"\x89PNG")
