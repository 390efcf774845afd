"""The public names' documentation, and the short forms of their results."""

import doctest
import inspect
import re
from contextlib import chdir

import pytest
from reference import ROOT
from synthetic import blobs

import coassign

CALLED = sorted(set(coassign.__all__) - {"CoassignError", "Assessment", "Results"})
DOCUMENTED = [name for name in CALLED if ".api." in getattr(coassign, name).__module__]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_each_parameter_is_described_and_the_example_holds(name, base):
    text = inspect.getdoc(public := getattr(coassign, name))
    described = re.findall(r"^([\w, ]+?)(?: :.*)?\n    ", text.partition("Parameters")[2], re.M)
    assert set(inspect.signature(public).parameters) <= set(", ".join(described).split(", "))
    with chdir(base):
        example = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
        outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


def test_results_print_briefly_and_plot(base):
    results, verdict = coassign.load(base / "results"), coassign.assess(blobs()[0])
    assert isinstance(results, coassign.Results) and isinstance(verdict, coassign.Assessment)
    for each in (results, verdict):
        assert "fall into 3 clusters" in repr(each) and len(repr(each)) < 400
        assert "fall into 3 clusters" in each._repr_html_()
    assert repr(results.coclustering("ward", 3)) == "<C and E of 20 samples, with a PAC of 0.00>"
    assert any("trimmed, k = 3" in text.get_text() for text in results.plot().texts)


def test_a_users_text_stays_text(copy):
    folder = (copy / "results").rename(copy / "<img src=x>")
    assert "&lt;img src=x&gt;" in coassign.load(folder)._repr_html_()


@pytest.mark.parametrize(
    "folder", sorted(ROOT.glob("tests/data/stored/*/provenance.json")), ids=str
)
def test_so_do_those_of_every_release(folder):
    results = coassign.load(folder.parent)
    assert folder.parent.name in repr(results)
    if results.provenance["resampled_methods"]:
        assert results.plot().axes
