"""What is no measurement stays out, and the rules that see to it leave ordinary tables alone."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from told import said, texts

import coassign
from coassign import CoassignError
from coassign.inputs.reading import read_samples
from coassign.study.given import given_study

SAMPLES = [f"m{i}x" for i in range(12)]
TAXA = [f"d__Bacteria;p__P{j % 3};g__G{j}" for j in range(30)]
COMPOUNDS = [f"{a}{b}ate" for a in ("Ace", "Buty", "Cit", "Fuma", "Malo") for b in "lmnprs"]
GENES = [f"GN{j}" for j in range(30)]
TWO = ["left", "right"] * 6


def values(features, samples=SAMPLES):
    drawn = np.random.default_rng(0).integers(5, 900, (len(samples), len(features)))
    return pd.DataFrame(drawn, samples, features)


@pytest.fixture
def read(write):
    def table(frame, corner="id", sheet=None, **options):
        path = write(frame.to_csv(sep="\t", index_label=corner))
        return read_samples(path, sheet and write(sheet, "sheet.txt"), **options)

    return table


def beside(frame, before=(), after=()):
    parts = [pd.DataFrame(dict(each), frame.index) for each in (before, after)]
    return pd.concat([parts[0], frame, parts[1]], axis=1)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("features", "before", "after"),
    [
        (COMPOUNDS, {"Age": range(12), "Sex": TWO, "BMI": range(20, 32)}, {}),
        (COMPOUNDS, {"injectionOrder": range(12), "weight_kg": range(60, 72)}, {}),
        (COMPOUNDS, {}, dict.fromkeys(["PMI", "collection_yr", "BMI_kg_m2", "AGE"], range(12))),
        ([f"g__G{j}" for j in range(10)], {}, {"year": range(12), "bmi": range(20, 32)}),
    ],
)
def test_numbers_that_describe_the_samples_are_no_features(read, features, before, after, turned):
    frame = beside(values(features), before, after)
    found = read(frame.T if turned else frame, samples_in="columns" if turned else "rows")
    assert found.matrix.features == features
    assert_array_equal(found.matrix.values, values(features))
    assert set(found.sheet.names) == {*before, *after}


@pytest.mark.parametrize(
    ("features", "before", "after"),
    [
        (TAXA, {}, {"nitrate": range(12)}),
        ([f"OTU_{j}" for j in range(30)], {"arm": TWO, "crp": range(12)}, {}),
    ],
)
def test_numbers_beside_taxa_are_no_features(read, features, before, after):
    assert read(beside(values(features), before, after), samples_in="rows").matrix.features == (
        features
    )


@pytest.mark.parametrize(
    ("unclear", "words", "features"),
    [
        (["crp", "urea"], {"arm": TWO}, COMPOUNDS),
        (["crp", "z"], {"arm": TWO}, GENES),
        (["AGE"], {}, COMPOUNDS),
        (["Blautia"], {}, TAXA),
    ],
)
def test_what_may_be_either_is_refused_and_both_cures_work(read, unclear, words, features):
    frame = pd.concat([values(unclear), beside(values(features), words)], axis=1)
    with pytest.raises(CoassignError, match=f"{unclear[-1]}'. If.*exclude_samples.*the middle"):
        read(frame, samples_in="rows")
    assert read(frame, samples_in="rows", exclude_samples=unclear).matrix.features == features
    moved = [*features[:15], *unclear, *features[15:]]
    assert read(frame[[*words, *moved]], samples_in="rows").matrix.features == moved


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    "features",
    [
        ["glucose", "lactate", "alanine", *(f"M{j}" for j in range(40))],
        ["HLA-DR", "Ki67", "FoxP3", *(f"CD{j}" for j in range(3, 33))],
        ["Escherichia-Shigella", "Lachnospiraceae_unclassified", "uncultured", *TAXA, "Viruses;V"],
        ["plant_height", "seed_weight", "first_order_mean", *COMPOUNDS, "Alzheimer disease"],
    ],
)
def test_features_with_unlike_names_stay_beside_annotation(read, features, turned):
    frame = beside(values(features), {"Group": TWO})
    found = read(frame.T if turned else frame, samples_in="columns" if turned else "rows")
    assert found.matrix.features == features


def test_rows_that_the_header_calls_genes_stay(read):
    counted = [*(f"ENSG{j:011}" for j in range(30)), "EGFP", "Cre"]
    assert read(values([*counted, "__no_feature"]).T, "gene").matrix.features == counted
    named = ["AGE", *COMPOUNDS, "run"]
    assert read(values(named).T, "gene").matrix.features == named


def test_words_among_the_features_take_none_with_them(read):
    undetected, grouped = values(COMPOUNDS), values(GENES)
    undetected.insert(3, "urea", ["<LOD", "ND"] * 6)
    grouped.insert(4, "Group", TWO)
    assert read(undetected, samples_in="rows").matrix.features == COMPOUNDS
    assert read(grouped, samples_in="rows").matrix.features == GENES


@pytest.mark.parametrize(
    "features",
    [
        ["age", "bmi", "glucose", "insulin", "weight"],
        [*(f"ENSG{j:011}" for j in range(30)), "GFP"],
        ["age-1", "BMI1", *GENES[:15], "run", *GENES[15:], "RIN2"],
        ["Unassigned;__;__", *TAXA, "Other"],
        ["Alzheimer disease", *COMPOUNDS[:15], "Parkinson disease", *COMPOUNDS[15:]],
        ["P1", "P1;P2", *GENES, "POSTN", "NEGR1", "ERCC1", "AFFX-HUMGAPDH/M33197_5_at"],
        ["d__Bacteria", *TAXA],
    ],
)
def test_features_that_only_sound_like_something_else_stay(read, features):
    assert read(values(features), samples_in="rows").matrix.features == features


def test_the_tables_own_columns_serve_beside_a_sheet(read):
    sheet = "id,kind\n" + "".join(f"{name},k\n" for name in reversed(SAMPLES))
    frame, wanted = beside(values(GENES), {"arm": TWO}), {"input.classes": ["arm"]}
    assert texts(read(frame, sheet=sheet, wanted=wanted), "arm") == {"arm": TWO}


@pytest.mark.parametrize(
    "controls", [["ERCC-00002", "ERCC-00003"], ["AFFX-BioB-5_at"], ["POS_A(128)", "NegPrb1"]]
)
def test_controls_are_known_by_name(read, controls):
    found = read(values([*GENES, *controls]).T)
    assert (found.matrix.features, found.controls) == (GENES, controls)
    assert all(repr(name) in " ".join(said(found)) for name in controls)
    assert read(values([*GENES, *controls]).T, keeps_controls=True).matrix.features[30:] == controls
    with pytest.warns(UserWarning, match="control probes"):
        given_study(values([*GENES, *controls]), None, None, None)


@pytest.mark.parametrize(
    ("title", "usual", "other", "kept"),
    [
        ("CodeClass", "Endogenous1", "SpikeIn", 27),
        ("Probe type", "Endogenous", "Negative", 27),
        ("ControlType", 0, -1, 27),
        ("Category", "Apoptosis", "Cell cycle control", 30),
        ("Category", "main", "control->affx", 27),
        ("Ion type", "positive", "negative", 30),
    ],
)
def test_controls_are_known_by_their_class(read, title, usual, other, kept):
    frame = beside(values(GENES).T, {title: [usual] * 27 + [other] * 3})
    found = read(frame, "gene").matrix
    assert (found.features, found.samples) == (GENES[:kept], SAMPLES)


def lineages(mark, prefixes=("k__", "g__", "s__")):
    """Twelve species in four genera, with each ancestor as the sum of its species."""
    paths = [("B", f"G{j % 4}", f"S{j}") for j in range(12)]
    leaves, columns = values(paths), {}
    for j, path in enumerate(paths):
        for depth in (1, 2, 3):
            name = mark.join(map(str.__add__, prefixes, path[:depth]))
            columns[name] = columns.get(name, 0) + leaves.iloc[:, j]
    return pd.DataFrame(columns), leaves.to_numpy()


@pytest.mark.parametrize(
    ("mark", "prefixes"),
    [("|", "kgs"), ("; ", "kgs"), (".", "kgs"), ("|", None)],
)
def test_a_taxon_is_not_clustered_beside_its_ancestors(read, mark, prefixes):
    frame, leaves = lineages(mark, [f"{p}__" for p in prefixes] if prefixes else [""] * 3)
    assert_array_equal(read(frame.T).matrix.values, leaves)


def test_ranks_are_known_without_lineages_too(read):
    frame, leaves = lineages("|")
    frame.columns = [name.rpartition("|")[2] for name in frame.columns]
    assert_array_equal(read(frame.T).matrix.values, leaves)
    ranks = [name[0].upper() for name in frame.columns]
    frame.columns = [name[3:] for name in frame.columns]
    assert_array_equal(read(beside(frame.T, {"rank": ranks}), "taxon").matrix.values, leaves)


def test_a_rank_can_be_chosen_and_species_come_before_strains(read):
    frame, leaves = lineages("|")
    frame["k__B|g__G0|s__S0|t__SGB1"] = frame["k__B|g__G0|s__S0"]
    assert_array_equal(read(frame.T).matrix.values, leaves)
    assert read(frame.T, layer="Genus").matrix.features == [f"k__B|g__G{j}" for j in range(4)]
    with pytest.raises(CoassignError, match=r"unknown rank 'phylum'\. Accepted: kingdom, genus"):
        read(frame.T, layer="phylum")


def test_humann_gives_the_whole_pathways(read):
    wholes = [f"PWY-{j}: route {j}" for j in range(6)]
    parts = [f"{name}|{by}" for name in wholes for by in ("g__A.s__A_b", "unclassified")]
    frame = values(["UNMAPPED", "UNINTEGRATED", "UNINTEGRATED|g__A.s__A_b", *wholes, *parts])
    for corner in ("# Pathway", "# Gene Family", "#anything else"):
        found = read(frame.T, corner).matrix
        assert (found.features, found.samples) == (wholes, SAMPLES)


@pytest.mark.parametrize(
    ("annotation", "form"),
    [
        (["row m/z", "row retention time", "row CCS", "odd"], "{}.mzML Peak area"),
        (["mz", "rt", "odd"], "datafile:{}.mzML:area"),
        (["mzmed", "mzmin", "rtmed", "rtmax", "npeaks", "KO", "WT"], "{}.mzML"),
        (["Calc. MW", "m/z", "RT [min]", "Area (Max.)"], "{}"),
        (["Neutral mass (Da)", "m/z", "Retention time (min)"], "{}"),
    ],
)
def test_what_describes_a_peak_is_no_sample(read, annotation, form):
    found = read(values(GENES, [*annotation, *map(form.format, SAMPLES)]).T, "row ID")
    assert found.matrix.samples == SAMPLES
    assert all(repr(name) in " ".join(said(found)) for name in annotation)


@pytest.mark.parametrize(
    ("corner", "before"),
    [("Sample", {"Label": [0, 1] * 6}), ("Subject", {"Treatment": TWO})],
)
def test_the_header_shows_samples_in_rows(read, corner, before):
    assert read(beside(values(COMPOUNDS), before), corner).matrix.samples == SAMPLES


@pytest.mark.parametrize(
    ("corner", "after"),
    [("Mouse", {}), ("Patient ID", {}), ("name", {"Phenotype": ["u", "d"] * 15})],
)
def test_one_sign_turns_a_table_only_if_the_names_agree(read, corner, after):
    mice = ["WT1", "WT2", "WT3", "KO1", "KO2", "KO3"]
    frame = beside(values(COMPOUNDS, mice).T, after=after)
    with pytest.raises(CoassignError, match="may have its samples in the rows"):
        read(frame, corner)
    assert read(frame, corner, samples_in="columns").matrix.samples == mice
    patients = [f"patient{i}" for i in range(30)]
    assert read(frame.set_axis(patients), corner).matrix.samples == patients


@pytest.mark.parametrize("levels", [np.geomspace(10, 9000, 30).round(), 0])
def test_samples_named_as_a_peaks_annotation_are_not_lost(read, levels):
    names = ["MZ", "RTS", "CCS", *SAMPLES]
    frame = (values(GENES, names) + levels).T
    frame.insert(0, "Length", np.linspace(0.5, 9000, 30))
    with pytest.raises(CoassignError, match=r"'MZ', 'RTS', 'CCS'.*list them in a sample sheet"):
        read(frame, "gene")
    found = read(frame, "gene", "\n".join(["id", *names, ""]))
    assert found.matrix.samples == names


def test_a_peaks_short_annotation_is_known_by_its_values(read):
    peaks = {name: np.linspace(0.37, top, 30) for name, top in {"MZ": 900, "RT": 20}.items()}
    assert read(beside(values(GENES).T, peaks), "row ID").matrix.samples == SAMPLES


def test_a_functions_parts_go_under_bare_names_too(read):
    wholes = ["K1", "K2", "K3"]
    frame = values([*wholes, "K1|Bacteroides", "K1|Blautia", "K2|Prevotella"])
    assert read(frame.T).matrix.features == wholes
    sites = ["AKT1", "AKT1|pS473", *GENES]
    assert read(values(sites).T).matrix.features == sites


def test_weaker_signs_stop_the_run_until_either_orientation_is_stated(read):
    frame = beside(values(COMPOUNDS), {"Muscle loss": TWO})
    with pytest.raises(CoassignError, match="'Muscle loss' sorts the rows"):
        read(frame)
    assert [read(frame, samples_in=side).doubt for side in ("rows", "columns")] == [None, None]
    assert read(frame, wanted={"input.classes": ["muscle loss"]}).matrix.samples == SAMPLES


def test_a_row_of_classes_or_a_column_of_genes_keeps_the_samples_in_columns(read):
    labelled = beside(values(COMPOUNDS), {"Label": TWO}).T
    classed = beside(values(COMPOUNDS).T, {"Class": ["a", "b"] * 15})
    genes = values(["TP53", "ACTB", "MYC", *GENES]).T
    for found in (read(labelled, "Sample"), read(classed, "Lipid"), read(genes, "sample")):
        assert (found.matrix.samples, found.doubt) == (SAMPLES, None)


@pytest.mark.parametrize("features", [COMPOUNDS, ["ACGT" * 20 + "A" * j for j in range(30)]])
def test_a_right_orientation_is_not_doubted(read, features):
    frame = values(features, [f"L{i % 3}S{100 + i}" for i in range(12)])
    assert read(frame, samples_in="rows").doubt is None


def test_features_are_named_by_a_column_that_tells_them_apart(read):
    frame = beside(values(GENES).T, {"Name": GENES, "Accession": ["", *COMPOUNDS[1:]]})
    frame.index = ["Endogenous", "Housekeeping"] * 15
    found = read(frame, "CodeClass")
    assert (found.matrix.features, found.doubt) == (GENES, None)
    named = read(frame, "CodeClass", feature_id="accession").matrix
    assert (named.features[1:], named.samples) == (COMPOUNDS[1:], SAMPLES)
    with pytest.raises(CoassignError, match=r"input\.feature_id: the matrix has no column 'Nam'"):
        read(frame, "CodeClass", feature_id="Nam")


def test_the_names_may_stand_last(write):
    path = write("a,b,probe\n1,2,x\n3,4,y\n")
    with pytest.raises(CoassignError, match=r"input\.feature_id"):
        read_samples(path)
    frame = coassign.read_matrix(path, feature_id="probe")
    assert frame.to_dict() == {"x": {"a": 1, "b": 2}, "y": {"a": 3, "b": 4}}


def test_one_samples_strands_are_no_samples(write):
    text = "#gene\tunstranded\tstranded_first\tstranded_second\nN_unmapped\t1\t1\t1\ng\t9\t1\t8\n"
    with pytest.raises(CoassignError, match=r"one sample's file.*Give the folder"):
        read_samples(write(text))


@pytest.mark.parametrize("corner", ["Peptide Sequence", "Peptide"])
def test_intensities_come_before_spectral_counts(write, corner):
    header = f"{corner},Gene,a Spectral Count,b Spectral Count,a Intensity,b Intensity"
    found = read_samples(write(f"{header}\nAK,g,1,2,3000,4000\nCK,g,1,1,5000,6000\n"))
    assert_array_equal(found.matrix.values, [[3000, 5000], [4000, 6000]])


def test_htseqs_ambiguous_reads_are_no_feature(write):
    text = "id,a,b\nx,1,2\n__ambiguous[A+B],3,4\nX__ambiguous.A.C.,3,4\n"
    assert read_samples(write(text)).matrix.features == ["x"]


def test_a_table_that_is_its_own_sheet_keeps_its_numbers_of_record_out(write):
    after = {"consent": TWO, "MRN": range(7000, 7012), "hiv": [0, 1] * 6}
    path = write(beside(values(COMPOUNDS), after=after).to_csv(index_label="sample"))
    with pytest.raises(CoassignError, match=r"may be annotation.*'MRN', 'hiv'"):
        read_samples(path, path)
    assert read_samples(path, path, exclude_samples=["MRN", "hiv"]).matrix.features == COMPOUNDS


@pytest.mark.parametrize("form", ["X-{}", "Unknown_{}", "M{}"])
def test_named_metabolites_stay_beside_numbered_ones(read, form):
    features = [*COMPOUNDS[: 20 if form == "M{}" else 3], *map(form.format, range(40))]
    frame = beside(values(features), {"arm": TWO})
    assert read(frame, samples_in="rows").matrix.features == features


def test_mothurs_shared_table(read):
    otus = [f"Otu{j:03}" for j in range(30)]
    frame = beside(values(otus), {"Group": SAMPLES, "numOtus": [30] * 12})
    found = read(frame.set_axis([0.03] * 12), "label").matrix
    assert (found.samples, found.features) == (SAMPLES, otus)


def test_classes_are_no_names(read):
    frame = values(COMPOUNDS, TWO)
    with pytest.raises(CoassignError, match=r"all called 'left', 'right'.*input\.feature_id"):
        read(frame, "side")
    assert read(frame, "side", feature_id="side").matrix.features == TWO
