"""Deconvolutions, GISTIC, Kraken, QIIME, 10x, AnnData and NanoString, and false alarms."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal
from told import said, texts

from coassign import CoassignError, read_matrix
from coassign.arrays import Matrix
from coassign.inputs.oddities import oddities
from coassign.inputs.reading import Reading, read_samples
from coassign.inputs.subsets import SubsetRules
from coassign.preprocess.design import coding
from coassign.preprocess.fitted import NOTHING
from coassign.settings.parse import input_files, parse_settings
from coassign.study.dataset import Sheet
from coassign.study.given import as_matrix
from coassign.study.quality import check_samples
from coassign.study.sheet import Roles
from coassign.study.sources import read_features, read_views
from coassign.study.views import PreparedView

SAMPLES = [f"S{i}" for i in range(12)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("whole", "after"),
    [(1, ["P-value", "Correlation", "RMSE"]), (100, ["fit"]), (None, ["P.value", "r", "score"])],
)
def test_a_fits_statistics_are_no_features(write, rng, whole, after):
    shares = rng.dirichlet(np.ones(9), 12) * (whole or rng.uniform(1, 3, (12, 1)))
    frame = pd.DataFrame(
        np.c_[shares, rng.random((12, len(after)))], SAMPLES, [*"abcdefghi", *after]
    )
    found = read_samples(write(frame.to_csv()), samples_in="rows")
    assert_allclose(found.matrix.values, shares)
    assert ", ".join(map(repr, after)) in " ".join(said(found))


def test_peaks_that_are_listed_twice_are_read_once(write, rng):
    peaks, changes = [f"Peak {j}" for j in range(6)], rng.normal(0, 1, (6, 12))
    calls = np.digitize(changes, [0.1, 0.9])
    names = [*peaks, *(f"{name} - CN values" for name in peaks)]
    found = read_samples(write(pd.DataFrame(np.r_[calls, changes], names, SAMPLES).to_csv()))
    assert_array_equal(found.matrix.values, calls.T)
    assert "listed twice" in " ".join(said(found))
    alike = pd.DataFrame(rng.normal(size=(12, 12)), names, SAMPLES)
    assert read_samples(write(alike.to_csv())).matrix.features == names


def test_krakens_combined_report_gives_one_rank(write, tmp_path):
    path = write(
        "#Number of Samples: 2\n#a\ta.kreport\n#b\tb.kreport\n"
        "#perc\ttot_all\ttot_lvl\ta_all\ta_lvl\tb_all\tb_lvl\tlvl_type\ttaxid\tname\n"
        "50\t30\t30\t10\t10\t20\t20\tU\t0\tunclassified\n50\t30\t3\t12\t1\t18\t2\tG\t5\t Blautia\n"
        "30\t20\t5\t8\t2\t12\t3\tS\t6\t  B. obeum\n20\t15\t15\t6\t6\t9\t9\tS1\t7\t   B. obeum A\n"
        "10\t7\t7\t3\t3\t4\t4\tS\t8\t  B. faecis\n"
    )
    assert read_matrix(path).to_dict() == {
        "B. obeum": {"a": 8, "b": 12},
        "B. faecis": {"a": 3, "b": 4},
    }
    assert read_matrix(path, layer="genus").to_dict() == {"Blautia": {"a": 12, "b": 18}}
    (tmp_path / "reports").mkdir()
    write(" 50.00\t10\t10\tU\t0\tunclassified\n 50.00\t10\t0\tR\t1\troot\n", "reports/a.txt")
    with pytest.raises(CoassignError, match=r"one sample's profile.*combine_kreports\.py"):
        read_samples(tmp_path / "reports")


@pytest.mark.parametrize(
    "below", ["#A comment\n", "#A comment\t\t\n", "#q2:types\tcategorical\tnumeric\n"]
)
@pytest.mark.parametrize("corner", ["#SampleID", "sample-id"])
def test_qiimes_sheet_may_have_comments_below_its_header(write, corner, below):
    sheet = write(f"{corner}\tsite\tage\n{below}a\tgut\t20\n# Another\nb\ttongue\t21\n", "map")
    found = read_samples(write("id,a,b\nx,1,2\n"), sheet)
    assert texts(found, "site") == {"site": ["gut", "tongue"]}
    assert len(found.sheet.table.rows) == 2


def test_biom_files_are_told_the_command_that_converts_them(write, tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "hdf5", "w") as root:
        root.create_group("observation")
    with zipfile.ZipFile(tmp_path / "qza", "w") as archive:
        archive.writestr("0a1b/VERSION", "")
        archive.writestr("0a1b/data/feature-table.biom", "")
    write(json.dumps({"format": "Biological Observation Matrix 1.0.0"}), "json")
    for name in ("hdf5", "qza", "json"):
        with pytest.raises(CoassignError, match="biom convert --to-tsv"):
            read_samples(tmp_path / name)


@pytest.mark.parametrize("as_sheet", [False, True])
def test_a_10x_folders_symbols_match_a_list(formats, write, as_sheet):
    listed = next((formats / "tenx").glob("features*"))
    genes = pd.read_csv(listed, sep="\t", header=None)
    features = {"drop": str(write(f"{genes[1][0]}\n")), "sheet": str(listed) if as_sheet else None}
    settings = parse_settings({"input": {"matrix": str(formats / "tenx")}, "features": features})
    paths = {key: type(listed)(path) for key, path in input_files(settings).items()}
    readings = read_views(settings, paths, Roles.of(settings)).values()
    assert read_features(settings, paths, readings, None)[1].drop == {genes[0][0]}


def test_anndatas_parts_have_the_same_names_in_a_file_and_in_memory(tmp_path, rng):
    anndata = pytest.importorskip("anndata")
    cells = anndata.AnnData(rng.random((12, 5)))
    cells.raw, cells.layers["raw"] = cells, rng.random((12, 5))
    cells.obsm["X_frame"] = pd.DataFrame(rng.random((12, 3)), cells.obs_names, list("xyz"))
    cells.obsm["X_umap"] = rng.random((12, 2))
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    parts = {"raw": cells.layers["raw"], ".raw": cells.X, "X_frame": cells.obsm["X_frame"]}
    for name, values in parts.items():
        assert_array_equal(read_matrix(path, layer=name), values)
        assert_array_equal(as_matrix(cells, name).values, values)
    for read, source in ((read_matrix, path), (as_matrix, cells)):
        with pytest.warns(UserWarning, match="'X_umap' is a map for drawing"):
            read(source, layer="X_umap")
    (tmp_path / "store").mkdir()
    (tmp_path / "store" / "zarr.json").write_text("{}")
    with pytest.raises(CoassignError, match="write_h5ad"):
        read_matrix(tmp_path / "store")


def test_nanostrings_further_control_classes_are_dropped(write):
    classes = "PROTEIN_NEG PROTEIN_CELL_NORM SNV_POS SNV_NEG SNV_INPUT_CTL SNV_PCR_CTL SNV_UDG_CTL"
    kept = ["Endogenous", "Housekeeping", "PROTEIN", "SNV_VAR"]
    rows = "".join(f"p{c},{c},{j},{j * j}\n" for j, c in enumerate([*kept, *classes.split()]))
    found = read_samples(write(f"Name,CodeClass,a,b\n{rows}"))
    assert found.matrix.features == [f"p{name}" for name in kept]


def test_keep_takes_a_range_and_the_refusal_to_adjust_gives_its_line(write):
    matrix = write("id,a,b,c,d\nx,1,2,3,4\n")
    sheet = write("id,purity,site\na,0.2,u\nb,0.4,\nc,NA,v\nd,0.9,v\n", "sheet")

    def kept(keep):
        given = parse_settings({"input": {"matrix": "m", "keep": keep}}).input
        return read_samples(matrix, sheet, subset=SubsetRules(given.keep)).matrix.samples

    assert kept({"purity": {"min": 0.4}}) == ["b", "d"]
    assert kept({"purity": {"min": 0.1, "max": 0.4}, "site": "u"}) == ["a"]
    with pytest.raises(CoassignError, match="min is 2, which is above max"):
        kept({"purity": {"min": 2, "max": 1}})
    for name, expected in {"purity": "abd", "site": "acd"}.items():
        column = read_samples(matrix, sheet).sheet.typed(name, {"adjust": None})[0]
        with pytest.raises(CoassignError) as refusal:
            coding({name: column}, list("abcd"))
        assert kept(yaml.safe_load(str(refusal.value).partition("keep: ")[2])) == list(expected)


def warnings_of(values, form="g{}"):
    names = [f"s{i}" for i in range(len(values))], list(map(form.format, range(values.shape[1])))
    reading = Reading(Matrix(values.astype(float), *names))
    view = PreparedView.of("", reading, np.arange(len(values)), "auto", NOTHING)
    return [n.text for n in [*view.notes, *check_samples(view, Sheet(), None)[1]] if n.warning]


def test_altered_tumours_are_on_the_same_scale(rng):
    ratios = rng.normal(0, 0.004, (30, 60))
    ratios[:2] += rng.choice([-0.8, 0.6], (2, 60))
    assert warnings_of(ratios) == []


def test_rare_taxa_at_the_end_are_no_other_kind(rng):
    counts = rng.poisson(np.r_[np.geomspace(900, 3, 60), np.full(400, 0.01)], (30, 460))
    assert not any("input.views" in text for text in warnings_of(counts, "Otu{}"))


@pytest.mark.parametrize(("form", "taxa"), [("OTU_{}", 8), ("OTU_{}", 60), ("clone{}", 8)])
def test_a_poor_community_has_failed_only_if_its_library_is_small(rng, form, taxa):
    counts = rng.multinomial(5000, rng.dirichlet(np.full(300, 2.0)), 30)
    counts[0] = rng.multinomial(5000, np.r_[rng.dirichlet(np.ones(taxa)), np.zeros(300 - taxa)])
    assert not any("has failed" in text for text in warnings_of(counts, form))
    counts[0] //= 50
    assert any("has failed" in text for text in warnings_of(counts, form))


def test_shallow_libraries_are_warned_of_and_are_no_medians(rng):
    depths = np.r_[np.full(5, 2000), np.ones(7)][:, None]
    counts = rng.poisson(np.exp(rng.normal(2, 1.5, 900)) * depths * rng.gamma(10, 0.1, (12, 900)))
    [(note, is_sure)] = oddities(Matrix(counts.astype(float), SAMPLES, list(map(str, range(900)))))
    assert (note.doubted, is_sure) == (tuple(SAMPLES[5:]), False)
    assert "differ greatly in depth" in note.text
