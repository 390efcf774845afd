"""The sheet or a pattern says which columns are samples, and each refusal's cure reads the file."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from numpy.testing import assert_allclose
from told import said, texts

from coassign import CoassignError, read_matrix
from coassign.cli.main import main
from coassign.inputs.reading import read_samples
from coassign.settings.study import Long

RNG = np.random.default_rng(0)
FEATURES = [f"f{j}" for j in range(120)]
NUMBERED = [f"S{i}" for i in range(1, 9)]
NAMED = ["root", "stem", "leaf", "bud", "seed", "petal", "pod", "node"]
REPLICATES = [f"{group}_{i}" for group in ("WT", "KO") for i in range(1, 5)]
AMOUNTS = np.exp(RNG.normal(5, 1.5, (120, 1)) + RNG.normal(0, 0.4, (120, 8)))
COUNTS, LOGS, CHANCES = RNG.poisson(AMOUNTS), np.log2(AMOUNTS), RNG.random((120, 8))
PEPTIDES = RNG.poisson(5, (120, 8))
ANNOTATION = pd.DataFrame(
    {"tx_len": RNG.integers(300, 9000, 120), "gcpct": RNG.uniform(0.3, 0.7, 120)}, FEATURES
)


def table(values, names):
    return pd.DataFrame(values, FEATURES, names)


def interleaved(families, names):
    columns = {
        form.format(name): values[:, i]
        for i, name in enumerate(names)
        for form, values in families.items()
    }
    return pd.DataFrame(columns, FEATURES)


@pytest.fixture
def read(write):
    def read_frame(frame, listed=None, corner="id", **options):
        sheet = listed and write("".join(f"{n},{n}\n" for n in ["sample", *listed]), "sheet")
        return read_samples(write(frame.to_csv(index_label=corner)), sheet, **options)

    return read_frame


@pytest.fixture
def offered(read):
    """Give the patterns of a refusal, as a config that holds its lines would."""

    def patterns(*arguments, **options):
        with pytest.raises(CoassignError) as refusal:
            read(*arguments, **options)
        lines = str(refusal.value).splitlines()[1:]
        return [yaml.safe_load(line)["sample_columns"] for line in lines]

    return patterns


@pytest.mark.parametrize("names", [NUMBERED, NAMED])
@pytest.mark.parametrize("is_listed", [False, True])
@pytest.mark.parametrize(
    "families",
    [
        {"{}_FPKM": AMOUNTS, "{}_conf_lo": AMOUNTS * CHANCES, "{}_conf_hi": AMOUNTS / CHANCES},
        {"Abundances Normalized {}": AMOUNTS, "Abundance {}": 2 * AMOUNTS},
        {"{} Area": 1e4 * AMOUNTS, "{} Count": PEPTIDES},
        {"{}_num": COUNTS, "{}_frac": COUNTS / COUNTS.sum(axis=0)},
        {"{}.sig": AMOUNTS, "{}.pval": CHANCES},
        {"{}": AMOUNTS, "{}.Detection Pval": CHANCES, "{}.Avg_NBEADS": PEPTIDES},
    ],
)
def test_the_plain_family_is_taken(read, families, names, is_listed):
    found = read(interleaved(families, names), names if is_listed else None)
    assert_allclose(found.matrix.values.T, next(iter(families.values())))


@pytest.mark.parametrize("names", [NUMBERED, NAMED, REPLICATES])
@pytest.mark.parametrize(
    "families",
    [
        {"{}_est": AMOUNTS, "{}_lo": AMOUNTS * CHANCES, "{}_hi": AMOUNTS * (1 + CHANCES)},
        {"{}": LOGS, "{} (lower)": LOGS - CHANCES, "{} (upper)": LOGS + CHANCES},
        {"{}": AMOUNTS, "Detection {}": CHANCES},
        {"Quant {}": 1e4 * AMOUNTS, "Peps {}": PEPTIDES},
        {"Quant {}": 100 * COUNTS * (CHANCES > 0.3), "Peps {}": PEPTIDES},
        {"{} Abundance": 1e4 * AMOUNTS, "{} Count": PEPTIDES},
        {"{}_mean": AMOUNTS, "{}_sd": AMOUNTS * CHANCES / 3},
        {"{}_value": LOGS, "{}_error": 2 * CHANCES},
        {"{}_a": AMOUNTS, "{}_b": AMOUNTS * np.linspace(0.8, 1.2, 8)},
    ],
)
def test_other_families_are_offered_and_each_line_reads_its_own(read, offered, families, names):
    frame = pd.concat([ANNOTATION[["gcpct"]], interleaved(families, names)], axis=1)
    patterns = offered(frame)
    assert len(patterns) == len(families) + 1
    for pattern, values in zip(patterns, families.values(), strict=False):
        found = read(frame, sample_columns=pattern).matrix
        assert found.samples == names
        assert_allclose(found.values.T, values)
    assert len(read(frame, sample_columns=patterns[-1]).matrix.samples) == 8 * len(families)


@pytest.mark.parametrize(
    "names",
    [
        REPLICATES,
        [f"P{i}_{tissue}" for i in range(4) for tissue in ("tumour", "normal")],
        [f"{group}_{i}" for group in ("Poor", "Average") for i in range(1, 5)],
        [f"{nerve}_nerve_{i}" for nerve in ("median", "ulnar") for i in range(1, 5)],
        [f"{group}_{i}" for group in ("Area", "Control") for i in range(1, 5)],
        ["CP", "CP.1", "CP.2", "CP.3", "VZ", "VZ.1", "VZ.2", "VZ.3"],
    ],
)
def test_a_crossed_design_is_all_samples_however_deep_its_replicates(read, names):
    assert read(table(COUNTS * [1, 1, 1, 9, 1, 1, 1, 9], names)).matrix.samples == names


@pytest.mark.parametrize("form", ["{}", "{}_est"])
def test_an_excluded_sample_does_not_make_samples_of_the_bounds(read, offered, form):
    frame = interleaved({form: AMOUNTS, "{}_lo": AMOUNTS * CHANCES}, NAMED)
    excluded = {"exclude_samples": [form.format("root")]}
    found = read(frame, sample_columns=offered(frame, **excluded)[0], **excluded)
    assert found.matrix.samples == NAMED[1:]


def test_true_means_are_dropped_although_they_are_numbered(read):
    means = {"mean_day1": AMOUNTS[:, :4].mean(axis=1), "mean_day2": AMOUNTS[:, 4:].mean(axis=1)}
    assert read(table(AMOUNTS, NUMBERED).assign(**means)).matrix.samples == NUMBERED


@pytest.mark.parametrize("names", [NUMBERED, NAMED])
@pytest.mark.parametrize("form", ["{}", "{}_S1_L001", "my run.{}"])
def test_the_sheet_says_who_the_samples_are(read, names, form):
    chromosomes = pd.Series(["X", *map(str, range(1, 20))] * 6, FEATURES, name="gene_chr")
    frame = pd.concat([ANNOTATION, table(COUNTS, map(form.format, names)), chromosomes], axis=1)
    found = read(frame, names)
    assert found.matrix.samples == names
    assert "'tx_len', 'gcpct', 'gene_chr'" in " ".join(said(found))
    # A row may have been forgotten.
    with pytest.raises(CoassignError, match="no row for 2 of the 8") as refusal:
        read(frame, names[:-2])
    unwanted = json.loads(re.search(r"exclude_samples: (\[.*?\])", str(refusal.value))[1])
    assert read(frame, names[:-2], exclude_samples=unwanted).matrix.samples == names[:-2]


@pytest.mark.parametrize(
    ("names", "form"),
    [(NAMED, "{}_FPKM"), (NAMED, "{}.bam"), ([*NAMED[:6], "Average_1", "Average_2"], "{}")],
)
def test_a_forgotten_row_stops_the_run_if_its_column_is_named_as_the_samples_are(read, names, form):
    values = np.c_[AMOUNTS[:, :7], AMOUNTS[::-1, 7]]
    with pytest.raises(CoassignError, match=f"no row for 1 of the 8 .*'{names[-1]}'"):
        read(table(values, map(form.format, names)), names[:-1])


@pytest.mark.parametrize("form", ["{}_TPM", "{}.bam"])
def test_a_measure_or_an_extension_tells_the_samples_as_numbers_do(read, form):
    frame = table(COUNTS, map(form.format, NAMED)).join(ANNOTATION["gcpct"])
    assert_allclose(read(frame).matrix.values.T, COUNTS)


def test_annotation_with_a_shared_prefix_does_not_pass_for_the_samples(read, offered):
    tallies = table(PEPTIDES[:, :4], [f"Number of {x}" for x in ("PSMs", "AAs", "Ions", "Hits")])
    frame = tallies.join(table(1e4 * AMOUNTS[:, :3], NAMED[:3]))
    assert read(frame, sample_columns=offered(frame)[0]).matrix.samples == NAMED[:3]


def test_one_cure_keeps_the_doubtful_columns_whose_values_are_a_samples(read, offered):
    names = ["MZ", "RT", *NAMED[2:]]
    frame = table(COUNTS, names).join(ANNOTATION)
    assert names in [read(frame, sample_columns=each).matrix.samples for each in offered(frame)]


def test_a_failed_library_without_a_row_is_no_annotation(read):
    with pytest.raises(CoassignError, match=r"no row for 1 of the 9 .*'S9'"):
        read(table(AMOUNTS, NUMBERED).assign(S9=0), NUMBERED)


@pytest.mark.parametrize(
    ("names", "others"),
    [(NAMED, ANNOTATION), (NUMBERED, table(CHANCES[:, :3], ["score1", "score2", "score3"]))],
)
def test_columns_of_another_kind_are_named_at_once(read, offered, names, others):
    frame = pd.concat([table(COUNTS, names), others], axis=1)
    found = read(frame, sample_columns=offered(frame)[0])
    assert found.matrix.samples == names
    assert read(frame, exclude_samples=list(others)).matrix.samples == names


@pytest.mark.parametrize("values", [COUNTS, LOGS, 1e4 * AMOUNTS, LOGS - LOGS.mean(axis=1)[:, None]])
@pytest.mark.parametrize("form", ["{}", "Abundance: {}"])
def test_as_much_annotation_as_samples_is_dropped_or_named_in_one_cure(read, values, form):
    rng, names = np.random.default_rng(1), list(map(form.format, NUMBERED))
    ranges = {"# Peptides": 30, "# PSMs": 300, "# AAs": 2000, "Score": 90, "kDa": 200, "pI": 11}
    annotation = {
        name: rng.uniform(1, top, 120).round(2 * ("#" not in name)) for name, top in ranges.items()
    }
    frame = pd.concat(
        [ANNOTATION, pd.DataFrame(annotation, FEATURES), table(values, names)], axis=1
    )
    try:
        found = read(frame)
    except CoassignError as refusal:
        found = read(frame, **yaml.safe_load(str(refusal).splitlines()[1]))
    assert found.matrix.samples == names


def test_the_cure_for_a_groups_deviation_leaves_out_its_mean_too(read, offered):
    names, halves = [f"{g}_{i}" for g in ("WT", "KO") for i in range(4)], AMOUNTS.reshape(120, 2, 4)
    frame = table(AMOUNTS, names)
    frame[["WT_mean", "KO_mean"]], frame[["WT_sd", "KO_sd"]] = halves.mean(2), halves.std(2)
    assert read(frame, sample_columns=offered(frame)[0]).matrix.samples == names


PATIENTS = [f"TCGA-{site}{i}-A{i}B{site}" for site in "AB" for i in range(4)]
ALIQUOTS = [f"{name}-01A-1{i}R-A08{i}-07" for i, name in enumerate(PATIENTS)]
ACCESSIONS = [f"GSM{37 * i}" for i in range(1, 9)]


@pytest.mark.parametrize(
    ("written", "listed"),
    [
        (ALIQUOTS, PATIENTS),
        ([name.replace("-", ".") for name in ALIQUOTS], PATIENTS),
        ([f"{a}_{b}_x.CEL.gz" for a, b in zip(ACCESSIONS, NAMED, strict=True)], ACCESSIONS),
        (
            ["X1.A", "X2.B", "X007", "T.8", "Xen", "a.b", "c", "X9"],
            ["1-A", "2-B", "007", "T+8", "Xen", "a'b", "c", "9"],
        ),
        ([f"[{i}] 2024_{name}_run{i}.raw" for i, name in enumerate(NUMBERED)], NUMBERED),
        ([f"Sample_{i}" for i in range(1, 9)], list("12345678")),
    ],
)
def test_longer_or_rewritten_names_get_the_pattern_that_joins_them(read, offered, written, listed):
    frame = table(COUNTS, written).assign(Length=900)
    [pattern] = offered(frame, listed[::-1])
    found = read(frame, listed[::-1], sample_columns=pattern)
    assert found.matrix.samples == listed
    assert found.sheet.table.column(1)[found.sheet.rows[0]] == listed[0]


def test_a_pattern_is_offered_for_rows_too_and_leaves_a_forgotten_sample_in(read, offered):
    frame = table(COUNTS, ALIQUOTS).T
    [pattern] = offered(frame, PATIENTS)
    assert read(frame, PATIENTS, sample_columns=pattern).matrix.samples == PATIENTS
    [pattern] = offered(frame.T, PATIENTS[1:])
    with pytest.raises(CoassignError, match="no row for 1 of the 8"):
        read(frame.T, PATIENTS[1:], sample_columns=pattern)


@pytest.mark.parametrize("names", [NAMED, [f"C{j}" for j in range(8)]])
@pytest.mark.parametrize("statistics", [{}, {"r": CHANCES[:, 0], "RMSE": CHANCES[:, 1]}])
def test_shares_that_add_up_along_the_rows_put_the_orientation_in_doubt(read, names, statistics):
    shares = table(CHANCES / CHANCES.sum(axis=1, keepdims=True), names).assign(**statistics)
    with pytest.raises(CoassignError, match="may have its samples in the rows"):
        read(shares)


@pytest.mark.parametrize("normals", [2, 8])
def test_one_plates_ending_is_not_taken_for_the_samples_suffix(read, offered, normals):
    tumours = [f"{name}-01A-11R-A10{i % 3}-07" for i, name in enumerate(PATIENTS)]
    healthy = [f"{name}-11A-11R-A200-07" for name in PATIENTS[:normals]]
    frame = table(np.c_[COUNTS, COUNTS[::-1, :normals]], tumours + healthy)
    found = [read(frame, PATIENTS, sample_columns=p).matrix for p in offered(frame, PATIENTS)]
    assert [each.samples for each in found] == [PATIENTS, PATIENTS[:normals]]
    assert_allclose(found[0].values, COUNTS.T)


def test_a_sheet_does_not_choose_peptide_counts_for_having_the_bare_names(read, offered):
    frame = interleaved({"{}_quant": 1e4 * AMOUNTS, "{}": PEPTIDES}, NUMBERED)
    found = [read(frame, NUMBERED, sample_columns=p).matrix for p in offered(frame, NUMBERED)]
    assert sorted(each.values.sum() for each in found) == pytest.approx(
        [PEPTIDES.sum(), 1e4 * AMOUNTS.sum()]
    )


def test_excluding_a_sample_spares_the_feature_of_that_name(read):
    found = read(pd.DataFrame(LOGS.T), samples_in="rows", exclude_samples=["3"]).matrix
    assert_allclose(found.values, np.delete(LOGS.T, 3, axis=0))


@pytest.mark.parametrize("name", ["Sub_type", "Sub type", "[Group]", "Class*"])
def test_numbered_classes_are_no_feature_however_they_are_punctuated(read, name):
    frame = table(LOGS, NUMBERED).T
    frame.insert(0, name, np.arange(8) % 3 + 1)
    assert read(frame, samples_in="rows").matrix.features == FEATURES


def test_a_sample_whose_gaps_fall_on_the_probed_features_is_not_taken_for_empty(read):
    frame = pd.DataFrame(np.tile(LOGS, (42, 1))[:5000], columns=[*NUMBERED[:7], "pool"])
    frame.loc[::25, "pool"] = np.nan
    frame = frame.add_prefix("g", axis=0)
    assert read(frame).matrix.samples == list(frame)
    with pytest.raises(CoassignError, match=r"no row for 1 of.*'pool'"):
        read(frame, NUMBERED[:7])


def test_two_aliquots_of_one_patient_are_never_merged(read, offered):
    frame = table(COUNTS, [*ALIQUOTS[:7], f"{PATIENTS[0]}-11A"])
    tumours = read(frame, PATIENTS[:7], sample_columns=offered(frame, PATIENTS[:7])[0]).matrix
    assert_allclose(tumours.values, COUNTS[:, :7].T)
    with pytest.raises(CoassignError, match=r"is used 2 times.*-11A'.*exclude_samples"):
        read(frame, PATIENTS, sample_columns="(.{12}).*")
    found = read(frame, PATIENTS, sample_columns="(.{12}).*", exclude_samples=[frame.columns[7]])
    assert found.matrix.samples == PATIENTS[:7]


def test_rs_names_are_joined_by_the_offered_pattern(formats, clean_counts):
    paths = formats / "r_check_names.tsv", formats / "samples.tsv"
    with pytest.raises(CoassignError) as refusal:
        read_samples(*paths)
    found = read_samples(*paths, **yaml.safe_load(str(refusal.value).splitlines()[1]))
    assert found.matrix.samples == list(clean_counts.index)
    assert texts(found, "group") == {"group": list("ABBABAABABBA")}


def test_a_pattern_serves_python_the_command_and_a_tools_layout(write, formats):
    path = write(interleaved({"{}_count": COUNTS, "{}_TPM": AMOUNTS}, NAMED).to_csv())
    frame = read_matrix(path, sample_columns="(.*)_TPM")
    pd.testing.assert_frame_equal(frame, table(AMOUNTS, NAMED).T, check_names=False)
    assert read_samples(path, sample_columns="(.*)_TPM").holds == "normalised"
    said = CliRunner().invoke(main, ["check", str(path), "--sample-columns", "(.*e.*)_TPM"]).output
    assert "Samples: 'stem', 'leaf', 'seed', 'petal', 'node'." in said
    proteins = formats / "maxquant_proteinGroups.txt"
    chosen = read_matrix(proteins, sample_columns="Intensity (.*)")
    pd.testing.assert_frame_equal(chosen, read_matrix(proteins, layer="Intensity"))


@pytest.mark.parametrize(
    ("pattern", "message"), [("_TPM", "matches none.*whole name"), ("*_TPM", "no regular")]
)
def test_a_pattern_that_cannot_work_is_refused(read, pattern, message):
    with pytest.raises(CoassignError, match=message):
        read(table(AMOUNTS, NAMED).add_suffix("_TPM"), sample_columns=pattern)


def test_a_header_and_values_that_agree_turn_the_table_and_values_alone_ask(read):
    names = [f"{a}{b}ine" for a in NAMED for b in "xyz"]
    levels = pd.DataFrame(LOGS[:24].T, NUMBERED, names)
    assert read(levels, corner="sample").matrix.samples == NUMBERED
    with pytest.raises(CoassignError, match="differ as those of features do"):
        read(levels)
    assert read(levels.T, corner="sample").matrix.samples == NUMBERED


def test_a_wide_table_is_read_only_if_its_columns_agree_as_samples_do(read):
    wide = pd.DataFrame(np.tile(LOGS[:30], 15) + RNG.normal(0, 0.1, (30, 120)), columns=FEATURES)
    wide = wide.add_prefix("m", axis=0)
    assert read(wide).matrix.samples == FEATURES
    centred = wide.sub(wide.mean(axis=1), axis=0)
    with pytest.raises(CoassignError, match="more columns than rows"):
        read(centred)
    assert read(centred, samples_in="columns").matrix.samples == FEATURES


@pytest.mark.parametrize("title", ["X", "Unnamed: 0", "No", "ID"])
def test_two_columns_of_row_numbers_name_no_features(write, title):
    frame = table(COUNTS, NUMBERED).reset_index(names="gene")
    frame.insert(0, title, range(1, 121))
    found = read_samples(write(frame[5:].to_csv())).matrix
    assert (found.features, found.samples) == (FEATURES[5:], NUMBERED)


def test_a_long_table_whose_samples_have_two_keys(write):
    wide = table(AMOUNTS, pd.MultiIndex.from_product([["ctl", "drug"], range(4)]))
    rows = wide.stack([0, 1], future_stack=True).rename_axis(["id", "condition", "replicate"])
    others = {name: rows * i for i, name in enumerate(["raw", "scaled", "inner", "outer"], 2)}
    path = write(pd.DataFrame({**others, "FPKM": rows}).to_csv())
    with pytest.raises(CoassignError) as refusal:
        read_samples(path)
    in_config, flags = re.search(
        r"input\.long: ({.*}).*--long (.*?)\. ", str(refusal.value)
    ).groups()
    for long in (
        yaml.safe_load(in_config),
        dict(zip(Long.model_fields, flags.split(), strict=True)),
    ):
        assert_allclose(read_samples(path, long=Long(**long)).matrix.values.T, AMOUNTS)
