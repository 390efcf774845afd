"""docs/own-methods.md, as it is written."""

import sys

from manual import Reader, written
from reference import ROOT

import coassign
from coassign.store.tables import read_table


def test_from_a_file_to_the_report(tmp_path, monkeypatch):
    (tmp_path / "resources").symlink_to(ROOT / "resources")
    (tmp_path / "mylab.py").write_text(written("own-methods.md", "# mylab.py"))
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    reader = Reader(tmp_path, tmp_path)
    reader.follow("own-methods.md")
    assert reader.python["scores"].loc["compactness", "p_value"] <= 0.1
    results = coassign.load(tmp_path / "results")
    assert results.provenance["resampled_methods"][:2] == ["on_components", "Birch"]
    nulls = read_table(tmp_path / "results/tables", "nulls")
    own = nulls[nulls["index"] == "mylab.py:compactness:lower"]
    assert set(own["method"]) == {"on_components", "Birch"} and own["p_value"].notna().all()
    assert ">compactness<" in (tmp_path / "results/report.html").read_text()
