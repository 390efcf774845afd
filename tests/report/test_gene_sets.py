"""Gene sets from the user's file to the table, the story and the figure."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from chain import Scripts
from click.testing import CliRunner
from pipeline import TINY

from coassign.cli.main import main

GENES = [f"GENE{j}" for j in range(120)]
SETS = {
    "<b>$first$_set": ("na", GENES[:15]),
    "nearly the first": ("na", GENES[1:15]),
    "GO:0000002": ("second process", [*GENES[15:30], "ABSENT"]),
    "idle": ("na", GENES[60:90]),
}


def study(folder, signal, **settings):
    """The first 15 genes follow the signal, and the next 15 go against it."""
    values = np.outer(np.repeat([1, -1, 0], [15, 15, 90]), signal)
    values = values + np.random.default_rng(0).normal(size=values.shape)
    pd.DataFrame(values, GENES).add_prefix("s").rename_axis("gene").to_csv(folder / "x.csv")
    lines = ("\t".join([name, about, *genes]) for name, (about, genes) in SETS.items())
    (folder / "sets.gmt").write_text("\n".join(lines))
    files = {
        "input": {"matrix": str(folder / "x.csv")},
        "features": {"sets": str(folder / "sets.gmt")},
    }
    return TINY | files | settings


def story(results):
    """Give the words beside each heading in the list of leading sets."""
    page = (results / "report.html").read_text()
    assert "<b>$first" not in page and 'id="figure-gene_sets"' in page
    assert "Of the 61 genes in your 4 sets, 60 are in the data." in page
    listed = re.search('id="leading-sets">(.*?)</dl>', page, re.S)[1]
    pairs = re.findall("<dt>(.*?)</dt>.*?<dd>(.*?)</dd>", listed, re.S)
    return dict(
        [unescape(re.sub(r"<small>.*?</small>|<.*?>", "", x)).strip(" .\n") for x in pair]
        for pair in pairs
    )


def test_clusters_of_samples_are_named_by_their_sets(tmp_path):
    results = Scripts(tmp_path, study(tmp_path, np.repeat([2, -2], [14, 10]))).publish()
    assert story(results) in [
        {"1": first, "2": "second process"} for first in ("<b>$first$ set", "nearly the first")
    ]
    table = pd.read_csv(results / "tables/enrichment.tsv", sep="\t")
    assert list(table)[:6] == ["cluster", "set", "size", "effect", "p_value", "q_value"]
    assert table.groupby("cluster")["size"].agg(sorted).tolist() == [[14, 15, 15, 30]] * 2
    assert len(pd.read_excel(results / "results.xlsx", "enrichment")) == 6
    assert str(tmp_path) not in (results / "provenance.json").read_text()


def test_a_gradient_has_sets_that_rise_and_fall(tmp_path):
    results = Scripts(tmp_path, study(tmp_path, np.linspace(-6, 6, 40))).publish()
    position = pd.read_csv(results / "tables/gradient.tsv", sep="\t").position
    way = "Fall along it" if position.iloc[-1] > position.iloc[0] else "Rise along it"
    assert story(results)[way] == "second process"


def test_clusters_of_genes_are_named_by_their_overlaps(tmp_path):
    config = study(tmp_path, np.repeat([4, -4], 10), cluster="features")
    values = pd.read_csv(tmp_path / "x.csv", index_col=0)
    values.iloc[30:] += np.tile([4, -4], 10)
    values.to_csv(tmp_path / "x.csv")
    results = Scripts(tmp_path, config).publish()
    cluster = pd.read_csv(results / "tables/assignments.tsv", sep="\t").cluster
    assert story(results)[str(cluster[20])] == "second process"


@pytest.mark.parametrize("change", [str, str.title])
def test_check_says_how_many_genes_match_or_stops(tmp_path, change):
    study(tmp_path, np.zeros(12))
    (path := tmp_path / "sets.gmt").write_text(change(path.read_text()))
    done = CliRunner().invoke(main, ["check", str(tmp_path / "x.csv"), "--gene-sets", str(path)])
    said = "61 genes in the sets of sets.gmt, 60 are" if change is str else "only 0 of its 61"
    assert said in done.output and done.exit_code == (change is not str)


def test_other_sets_recluster_nothing(tmp_path):
    config = study(tmp_path, np.repeat([2, -2], [14, 10]))
    before, after = (
        {
            job.address: job.rule
            for job in Scripts(tmp_path, each).graph("all")
            if "output" in job.files
        }
        for each in (config | {"features": {}}, config)
    )
    redone = {after[address] for address in after.keys() - before.keys()}
    assert "profile" in redone and "cluster_shard" in after.values()
    assert not [rule for rule in redone if re.search("shard|null|reduce|structure", rule)]
