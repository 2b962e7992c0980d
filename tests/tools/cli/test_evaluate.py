import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.models.sole import COLUMNS
from solegate_tools.simulator.doorway import Doorway
from tests.support.cohorts import manifest, scans, solegate, table, walks


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text.strip())


def rate_of(label, printed):
    return float(re.search(rf"^  {re.escape(label)} +([\d.]+)%", printed, re.MULTILINE)[1])


def test_every_experiment_lands_in_one_self_contained_page(tmp_path, capsys):
    """svm, because it is the quicker to train."""
    condition = "<script>$_$"
    rows = walks(tmp_path, range(14), 5) + walks(tmp_path, range(0, 14, 3), 3, condition=condition, pace=0.6)
    rows = [replace(row, subject=f"={row.subject}") for row in rows]
    (dense := tmp_path / "dense").mkdir()
    dense = manifest(dense / "all.csv", walks(dense, range(14), 5, door=Doorway(0, Geometry().denser(2))))
    options = ["--method", "svm", "--folds", 2, "--strides", 3, "--experiment", "all", "--denser", 2, dense]
    solegate("evaluate", manifest(tmp_path / "all.csv", rows), "--out", tmp_path / "out", *options)

    printed, page = capsys.readouterr().out, Page(tmp_path / "out/report.html")
    labels = ["1 enrolled", "left foot", "58 sensors", f"{condition}, not enrolled", f"{condition}, enrolled"]
    assert all(label in page.texts and 0 <= rate_of(label, printed) <= 100 for label in labels)
    assert rate_of("30 sensors", printed) > rate_of("352 sensors", printed)
    assert rate_of("88 sensors", printed) == rate_of("stride", printed) == rate_of("Equal error rate", printed)
    assert re.search(r"^  5,000 .* extrapolated$", printed, re.MULTILINE)
    assert any("simulated" in text for text in page.texts)
    assert "script" not in page.tags
    assert {source[:19] for source in page.sources} == {"data:image/svg+xml;"}
    scores = table(tmp_path / "out/scores.csv")
    assert len(scores) == (14 * 2 + 5 * 3) * 7
    assert all(row["subject"] == "'=p" + row["probe"].split("-")[0] for row in scores)


def test_strides_and_scans_each_get_a_chapter(tmp_path, capsys):
    rows = walks(tmp_path, range(12), 7) + scans(tmp_path, range(8), 2)
    options = ["--folds", 2, "--experiment", "feet"]
    solegate("evaluate", manifest(tmp_path / "all.csv", rows), "--out", tmp_path / "out", *options)
    printed = capsys.readouterr().out
    assert rate_of("stride", printed) < 15
    assert rate_of("right foot", printed) < 30
    assert rate_of("default fusion", printed) == 0
    assert {"Mat (plda)", "Scanner", *COLUMNS} <= set(Page(tmp_path / "out/report.html").texts)
    assert {row["probe"][-3:] for row in table(tmp_path / "out/scores.csv") if row["shape"]} == {"jpg"}


def test_too_few_people_leave_no_report(tmp_path):
    with pytest.raises(SolegateError, match=r"all\.csv: Only 3 people"):
        solegate("evaluate", manifest(tmp_path / "all.csv", walks(tmp_path, range(3), 7)), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
