"""A cohort with other probes on another scale, from the run to its validation."""

import shutil
import subprocess
import warnings
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
import yaml
from chain import Scripts
from click.testing import CliRunner
from manual import written
from pipeline import DRAWING
from reference import ROOT

import coassign
from coassign.arrays import Clustered, Matrix
from coassign.cli.main import main
from coassign.inputs.reading import Reading
from coassign.preprocess.fitted import NOTHING
from coassign.preprocess.recipe import prepare
from coassign.study.cohort import NewCohort
from coassign.transfer.matching import Symbols, matched
from coassign.transfer.origin import Origin
from coassign.verdict.answer import Answer

pytestmark = pytest.mark.xdist_group("other_platform")
RNG, GENES, SIZE = np.random.default_rng(0), 80, 60
GROUPS = (np.arange(SIZE) % 3 == 0).astype(int)
EFFECTS = RNG.choice([-1.5, 0, 1.5], GENES)
JOBS = ROOT.parent / "shared/jobs"
CHEAP = {"methods": ["ward"], "k": [2], "resampling": {"runs": 4}, "nulls": {"models": []}}
CHEAP |= {"indices": "usual", "sensitivity": "none", "verdict": {"datasets": 19}}


def cohort(name, baseline, gain, genes):
    levels = (np.outer(GROUPS, EFFECTS) + RNG.normal(size=(SIZE, GENES)))[:, genes]
    values = baseline + RNG.normal(size=len(genes)) * gain + levels * gain
    probes = [f"{name}_{j}_at" for j in range(len(genes))]
    matrix = pd.DataFrame(values, [f"{name}{i}" for i in range(SIZE)], probes)
    sheet = pd.DataFrame({"er": np.where(GROUPS, "neg", "pos")}, matrix.index)
    sheet["age"], sheet["dead"] = RNG.integers(30, 80, SIZE), RNG.binomial(1, 0.8, SIZE)
    sheet["days"] = RNG.exponential(1000 / (1 + 2 * GROUPS)).round()
    return matrix, sheet, pd.Series([f"GENE{j}" for j in genes], probes, name="symbol")


OLD = cohort("old", 9, 1, range(GENES))
NEW = cohort("new", 0, 0.2, [*range(79, 29, -1), 40, 41])


def saved(folder, name, parts):
    paths = [str(folder / f"{name}.{part}.csv") for part in ("matrix", "sheet", "probes")]
    for path, frame in zip(paths, (parts[0].T, *parts[1:]), strict=True):
        frame.to_csv(path, index_label="id")
    return paths


def described(folder, config):
    """Publish a run's tables and signature, without drawing anything."""
    return Scripts(folder, CHEAP | config).publish(without=DRAWING)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    matrix, sheet, probes = saved(folder, "old", OLD)
    given = {"matrix": matrix, "sample_sheet": sheet, "classes": ["er"], "covariates": "all"}
    given["survival"] = {"time": "days", "event": "dead", "adjust_for": ["age"]}
    return described(folder, {"input": given, "features": {"sheet": probes}})


@pytest.fixture(autouse=True)
def few_null_data(monkeypatch):
    monkeypatch.setattr("coassign.transfer.replication.DATASETS", 99)
    monkeypatch.setattr("coassign.cli.main.exit_quickly", lambda: None)


def validated(results, matrix, *sheet, **options):
    with warnings.catch_warnings(record=True, action="always") as said:
        tables = coassign.load(results).validate(matrix, *sheet, standardize=True, **options)
    return tables, " ".join(str(each.message) for each in said)


def test_the_command_says_what_it_needs_and_then_gives_what_python_does(results, tmp_path):
    secret = NEW[1].assign(SECRET1=["SECRET2", "SECRET3"] * 30)
    matrix, sheet, probes = saved(tmp_path, "new", (NEW[0], secret, NEW[2]))
    command, out = ["assign", str(results), matrix, "--samples", sheet], tmp_path / "assigned"
    for flag in (["--features", probes], ["--standardize"]):
        refused = CliRunner().invoke(main, command)
        assert refused.exit_code == 1 and flag[0] in refused.output
        command += flag
    done = CliRunner().invoke(main, [*command, "--outdir", str(out)], catch_exceptions=False)
    assert "50 of the 80 clustered features matched through symbols" in done.output
    assert "Warning" not in done.output
    # The old analysis's `covariates: all` vouched for its own sheet only.
    assert not any(b"SECRET" in path.read_bytes() for path in out.rglob("*.*"))
    page = (out / "report.html").read_text()
    assert "The two cohorts side by side" in page and "figure-cox" in page
    doubts = pd.read_csv(out / "assigned.tsv", sep="\t").doubt
    assert f">All</td><td>{SIZE}</td><td>{sum(~doubts)}</td><td>{sum(doubts)}</td>" in page

    tables = validated(results, NEW[0], NEW[1][::-1], features=NEW[2])[0]
    assert tables["assigned"].cluster.tolist() == list(GROUPS + 1)
    assert tables["replication"].replicated.all() and tables["markers"].same_way.mean() > 0.9
    assert tables["cox"].term.tolist() == ["cluster 2", "age"]
    files = {"cox": out / "tables/cox.tsv", "old_cox": results / "tables/cox.tsv"}
    files |= {"old_characteristics": results / "tables/characteristics.tsv"}
    for name, path in (files | {"replication": out / "replication.tsv"}).items():
        numbers = pd.read_csv(path, sep="\t").select_dtypes("number").dropna(axis=1)
        np.testing.assert_allclose(tables[name][list(numbers)].astype(float), numbers, rtol=1e-6)


def test_symbols_come_in_any_form_and_unlogged_values_are_logged(caplog, results):
    symbols = NEW[2].str.lower()
    forms = [symbols.to_dict(), symbols.rename_axis("probe").reset_index(), symbols.to_frame()]
    found = [validated(results, NEW[0], features=form)[0]["assigned"] for form in forms]
    named = NEW[0].set_axis(NEW[2], axis=1)
    found.append(validated(results, named)[0]["assigned"])
    for each in found:
        pd.testing.assert_frame_equal(each, found[0])
    tables, _ = validated(results, 2 ** (10 + 5 * named))
    assert "linear_expression" in caplog.text
    np.testing.assert_allclose(tables["assigned"].distance, found[0].distance, atol=0.02)


def test_a_genes_most_variable_probe_stands_for_it_and_numbers_are_no_match():
    new = Matrix(np.outer([0.0, 1], [1, 3, 2, 9]), ["a", "b"], ["1", "2", "3", "4"])
    ours, theirs = (
        {name: {"symbol": gene} for name, gene in zip("1234", genes, strict=True)}
        for genes in ("CAAZ", "AABC")
    )
    found = matched(list("1234"), np.array([1.0, 1, 2, 1]), new, Symbols(ours, theirs))
    assert (found.places.tolist(), found.by_symbol) == ([3, -1, 1, -1], True)


@pytest.mark.parametrize("lacking", ["old", "new"])
def test_a_probe_keeps_its_namesake_where_only_one_cohort_gives_its_gene(lacking):
    probes = ["a_at", "b_at", "3"]
    info = {name: {"symbol": gene} for name, gene in zip(probes, "ABC", strict=True)}
    symbols = Symbols({}, info) if lacking == "old" else Symbols(info, {})
    found = matched(probes, np.ones(3), Matrix(np.eye(3), list("xyz"), probes), symbols)
    assert (found.places.tolist(), found.by_symbol) == ([0, 1, -1], False)


def test_other_probes_on_a_like_scale_are_not_assigned_as_they_are(results):
    matrix, _, symbols = cohort("alike", 9, 1, range(GENES))
    with pytest.raises(coassign.CoassignError, match=r"share an offset.*standardize=True"):
        coassign.load(results).assign(matrix, features=symbols)


@pytest.mark.parametrize("group", [0, 1])
def test_a_cohort_of_one_subtype_is_warned_of(results, group):
    assert "another mix" in validated(results, NEW[0][group == GROUPS], features=NEW[2])[1]


def test_known_classes_show_another_mix_unless_they_are_spelt_otherwise(results):
    rows = (GROUPS == 1) | (np.arange(SIZE) < 15)
    matrix, sheet = NEW[0][rows], NEW[1][rows]
    said = validated(results, matrix, sheet, features=NEW[2])[1]
    assert "by its column 'er', cluster 2 should have 67% of it, against 33%" in said
    renamed = sheet.replace("pos", "positive")
    assert "by its column 'er'" not in validated(results, matrix, renamed, features=NEW[2])[1]


def test_copies_of_new_samples_are_no_more_evidence(results):
    few = NEW[0][:15]
    copied = pd.concat([few.add_suffix(f".{i}", axis=0) for i in range(3)])
    found = validated(results, copied, features=NEW[2])[0]["replication"]
    assert found.samples.sum() <= 15


def test_a_noisier_platform_is_allowed_for_but_shuffled_values_are_not():
    rng, truth = np.random.default_rng(0), np.arange(60) % 2
    effects, names = rng.normal(size=300), list(map(str, range(300)))

    def measured(label, noise):
        values = np.outer(truth, effects) + noise * rng.normal(size=(60, 300))
        return Matrix(values, [f"{label}{i}" for i in range(60)], names)

    origin = Origin(Clustered(measured("old", 0.7)), Answer([truth + 1], 0), [], {}, {})
    new = measured("new", 1.2)
    own, shuffled = (
        origin.assign(NewCohort(Reading(each)), standardize=True, preprocess="none")
        for each in (new, new.with_values(rng.permuted(new.values, axis=0)))
    )
    assert own.headline.is_far.mean() <= 0.1 and shuffled.headline.is_far.mean() >= 0.9
    with pytest.raises(coassign.CoassignError, match="needs 10 samples, and this one has 1"):
        origin.assign(NewCohort(Reading(new.keep_samples(np.arange(1)))), standardize=True)


def test_the_old_patients_on_another_platform_replicate_nothing(caplog, results):
    again = (OLD[0] + RNG.normal(size=OLD[0].shape) / 2)[:40] / 5 - 2
    tables, _ = validated(results, again)
    assert "holds 40 of these samples" in caplog.text and not tables["replication"].replicated.any()
    strangers = validated(results, NEW[0].set_axis(OLD[0].index), features=NEW[2])[0]
    assert strangers["replication"].replicated.all()


def test_components_are_judged_by_what_the_lacking_features_leave_of_them():
    values = RNG.normal(size=(90, 30)) + 5 * np.eye(3, 30)[truth := np.arange(90) % 3]
    whole = Matrix(values, list(map(str, range(90))), [f"g{j}" for j in range(30)])
    old = prepare(Reading(whole.keep_samples(np.arange(60))), [{"pca": {"n": 5}}], NOTHING)
    origin = Origin(Clustered(old.matrix), Answer([truth[:60] + 1], 0), old.fitted, {}, {})

    def assigned(columns, **options):
        new = whole.keep_samples(np.arange(60, 90)).keep_features(columns)
        return origin.assign(NewCohort(Reading(new)), **options)

    assert assigned(np.arange(10)).headline.clusters.tolist() == list(truth[60:] + 1)
    with pytest.raises(coassign.CoassignError, match="cannot be assigned"):
        assigned(np.arange(3, 30))
    with pytest.raises(coassign.CoassignError, match="only their principal components"):
        assigned(np.arange(30), standardize=True)


@pytest.mark.parametrize("language", ["python", "r"])
def test_the_manuals_lines_classify_another_platform(results, tmp_path, language):
    code = written("validate.md", {"python": "idxmin", "r": "which.min"}[language])
    if language == "r" and not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    shutil.copytree(results / "signature", tmp_path / "leukaemia/signature")
    genes = pd.read_csv(results / "signature/centroids.tsv", sep="\t").symbol
    matrix = (OLD[0].T * 0.2 - 3).rename(lambda probe: f"new_{probe}")
    symbols = OLD[2].set_axis(matrix.index)
    matrix.loc[symbols == genes[1], "old3"] = None
    matrix.sample(frac=1, random_state=0).to_csv(tmp_path / "leukaemia.tsv", sep="\t")

    def classified(absent):
        symbols.mask(symbols.isin(absent)).to_csv(tmp_path / "leukaemia.probes.csv")
        with chdir(tmp_path):
            if language == "r":
                return subprocess.check_output(["Rscript", "-e", code + "cat(cluster)"]).split()
            exec(code, names := {})
        return names["cluster"]

    assert np.mean(np.array(classified(genes[:1]), int) == GROUPS + 1) >= 0.9
    with pytest.raises((AssertionError, subprocess.CalledProcessError)):
        classified(genes[1:])


def test_the_signatures_own_means_give_the_stated_accuracy(results):
    table = pd.read_csv(results / "signature/centroids.tsv", sep="\t", index_col="feature")
    z = (OLD[0][table.index] - table["mean"]) / table["sd"]
    nearest = table[["1", "2"]].apply(lambda centre: ((z - centre) ** 2).sum(axis=1)).idxmin(axis=1)
    stated = pd.read_csv(results / "tables/signature.tsv", sep="\t").given_back[0]
    assert np.mean(nearest.astype(int) == GROUPS + 1) == pytest.approx(stated) and stated >= 0.95


def test_the_examples_signature_gives_its_clusters_back(tmp_path):
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text()) | {"methods": ["ward"]}
    config["input"] = {"matrix": str(ROOT / config["input"]["matrix"])}
    shares = pd.read_csv(described(tmp_path, config) / "tables/signature.tsv", sep="\t")
    assert shares.given_back.min() >= 0.95


@pytest.mark.skipif(not JOBS.exists(), reason="these cohorts may not be redistributed")
def test_the_clusters_of_vdx_recur_in_nki_but_not_in_its_null_data(tmp_path):
    def run(name):
        config = {"input": {"matrix": str(JOBS / f"{name}.tsv")}}
        config["input"] |= {"sample_sheet": str(JOBS / f"{name}.csv"), "classes": ["er"]}
        (tmp_path / name).mkdir()
        out = described(
            tmp_path / name, config | {"features": {"sheet": str(JOBS / f"{name}.annot.csv")}}
        )
        shares = pd.read_csv(out / "tables/signature.tsv", sep="\t").iloc[0]
        assert min(shares.given_back, shares.cross_validated) >= 0.95
        return out

    vdx, _, probes = run("vdx"), run("nki"), JOBS / "nki.annot.csv"
    nki = pd.read_csv(JOBS / "nki.tsv", sep="\t", index_col=0).T
    tables = validated(vdx, nki, features=probes)[0]
    assigned = tables["assigned"].set_index("sample")
    er = pd.read_csv(JOBS / "nki.csv", index_col=0).er[assigned.index]
    assert tables["matched"].new_feature.count() == 247 and assigned.doubt.mean() <= 0.2
    assert np.mean((assigned.cluster == 1) == er) >= 0.85
    assert tables["replication"].replicated.tolist() == [True, True]

    negative = nki[er == 0], er[er == 0].to_frame()
    assert "by its column 'er'" in validated(vdx, *negative, features=probes)[1]

    rng, centred = np.random.default_rng(0), (nki - nki.mean()).fillna(0).to_numpy()
    for null in (rng.permuted(centred, axis=0), rng.normal(size=(150, 150)) @ centred / 150**0.5):
        tables = validated(vdx, pd.DataFrame(null, *nki.axes), features=probes)[0]
        assert not tables["replication"].replicated.any()


def test_a_few_samples_of_another_platform_are_refused_too(results):
    matrix, _, symbols = cohort("alike", 9, 1, range(GENES))
    with pytest.raises(coassign.CoassignError, match=r"of the 5 new.*standardize=True.*least 10"):
        coassign.load(results).assign(matrix[:5], features=symbols)


def test_routine_notes_are_logged_and_are_no_warnings(results, caplog):
    assert validated(results, NEW[0], features=NEW[2])[1] == ""
    assert "matched through symbols" in caplog.text
