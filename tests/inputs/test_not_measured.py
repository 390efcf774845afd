"""What was never measured, or only numbers the rows, makes neither a link nor a cluster."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from told import said, texts

from coassign import CoassignError
from coassign.inputs.feature_columns import on_sex_chromosomes
from coassign.inputs.features import FeatureSheet
from coassign.inputs.files import InputFile
from coassign.inputs.reading import read_samples
from coassign.inputs.tables import read_table
from coassign.preprocess.recipe import prepare
from coassign.settings.parse import input_files, parse_settings
from coassign.settings.published import for_publishing
from coassign.settings.study import Long
from coassign.study.sheet import Roles
from coassign.study.sources import read_features, read_views

MATRIX = "id,a,b,c,d\nx,1,2,3,4\ny,4,5,7,9\n"


def two_sheets(write, counter, link, numbers=(1, 2, 3, 4)):
    samples = pd.DataFrame({counter: numbers, "sample": list("abcd"), link: list("ppqq")})
    patients = pd.DataFrame({counter: [1, 2], link: list("pq"), "diagnosis": ["ill", "well"]})
    return [write(each.to_csv(index=False), f"{i}") for i, each in enumerate([samples, patients])]


@pytest.mark.parametrize("numbers", [(1, 2, 3, 4), (2, 1, 4, 3), (1, 2, 5, 9)])
@pytest.mark.parametrize("counter", ["ID", "X", "No", "index", "row_id"])
def test_a_row_counter_is_no_link(write, counter, numbers):
    found = read_samples(write(MATRIX), two_sheets(write, counter, "patient_id", numbers))
    assert texts(found, "diagnosis") == {"diagnosis": ["ill", "ill", "well", "well"]}
    with pytest.raises(CoassignError, match=f"'{counter}'.*only number the rows.*patient_id"):
        read_samples(write(MATRIX), two_sheets(write, counter, "MRN", numbers))


@pytest.mark.parametrize(
    ("title", "numbers", "expected"),
    [("ID", "2211", "vvuu"), ("patient_id", "4321", "xwvu"), ("Subject", "4321", "xwvu")],
)
def test_patients_who_are_numbered_from_one_are_a_link(write, title, numbers, expected):
    samples = pd.DataFrame({"sample": list("abcd"), title: list(numbers)}).to_csv(index=False)
    sheets = [write(samples, "1"), write(f"{title},arm\n1,u\n2,v\n3,w\n4,x\n", "2")]
    assert texts(read_samples(write(MATRIX), sheets), "arm") == {"arm": list(expected)}


def test_a_join_after_which_another_column_disagrees_is_refused(write):
    sheets = two_sheets(write, "tube_id", "case")
    with pytest.raises(CoassignError, match="Joined on 'tube_id', the sheets disagree in 'case'"):
        read_samples(write(MATRIX), sheets)


def test_row_numbers_that_r_read_back_name_no_samples(write):
    sheet = write("X,sample,arm\n1,003,w\n2,001,u\n3,002,v\n", "sheet")
    with pytest.raises(CoassignError, match="'001'"):
        read_samples(write("gene,1,2,3\na,1,2,3\nb,4,5,7\n"), sheet)


def test_names_are_not_cut_down_to_a_sheets_row_numbers(write):
    sheet = write("No,name\n1,3_T\n2,2_T\n3,1-T\n", "sheet")
    with pytest.raises(CoassignError, match="'1_T' may be the sheet's '1-T'"):
        read_samples(write("gene,1_T,2_T,3_T\na,1,2,3\nb,4,5,7\n"), sheet)


def widened(write, wide, title):
    table = wide.rename_axis(index="s", columns="f").stack().dropna().reset_index(name=title)
    path = write(table.to_csv(index=False))
    return read_samples(path, long=Long(sample="s", feature="f", value=title))


@pytest.mark.parametrize(("title", "lowest"), [("pg_ml", 24), ("ng/mL", 1), ("value", 24)])
def test_analytes_without_a_row_were_not_measured(write, title, lowest):
    levels = np.geomspace(lowest, 2000, 30) * np.random.default_rng(0).uniform(1, 2, (20, 30))
    wide = pd.DataFrame(levels.round()).add_prefix("f").add_prefix("s", axis=0)
    wide.iloc[10:, 5:8] = np.nan
    found = widened(write, wide, title)
    assert_array_equal(found.matrix.values, wide)
    if lowest > 1:
        assert prepare(found, "auto").preset == "linear_expression"


def test_counts_are_known_by_their_many_ones_and_doubt_is_refused(write):
    counts = np.random.default_rng(0).poisson(np.geomspace(0.5, 90, 30), (20, 30))
    wide = pd.DataFrame(counts).add_prefix("f").add_prefix("s", axis=0)
    found = widened(write, wide.where(wide > 0), "value").matrix.to_frame()
    assert_array_equal(found[wide.columns], wide)
    with pytest.raises(CoassignError, match=r"call that column 'count'.*'concentration'"):
        widened(write, wide.where(wide > 9), "value")
    for title, gap in {"count": 0, "concentration": np.nan}.items():
        found = widened(write, wide.where(wide > 9), title).matrix.to_frame()
        assert_array_equal(found, wide.where(wide > 9, gap)[found.columns])


def test_a_rank_is_summed_where_the_rows_share_no_reads(write):
    family = "d__B;p__P;c__C;o__O;f__F"
    ends = ["g__A;s__a", "g__A;s__b", "g__A;__", "g__B;s__c", "__;__"]
    rows = "".join(f"{family};{end}\t{2**i}\t{3**i}\n" for i, end in enumerate(ends))
    path = write(f"#OTU ID\ta\tb\n{rows}")
    assert read_samples(path, layer="genus").matrix.to_frame().to_dict("list") == {
        f"{family};g__A": [7, 13],
        f"{family};g__B": [8, 27],
        f"{family};__": [16, 81],
    }
    assert read_samples(path, layer="phylum").matrix.values.tolist() == [[31], [121]]


def test_a_rank_is_refused_where_no_lineage_gives_it(write):
    path = write("taxon\ta\tb\ng__A\t1\t2\ns__b\t50\t60\ns__c\t7\t9\n")
    with pytest.raises(CoassignError, match="'s__b' has no lineage to tell its genus"):
        read_samples(path, layer="genus")


@pytest.mark.parametrize(
    ("form", "tally"),
    [("K{:05}", []), ("1.1.1.{}", []), ("GO:{:07}", ["UNGROUPED"]), ("PF{:05}", ["UNMAPPED"])],
)
def test_regrouped_gene_families_are_a_composition(write, form, tally):
    names, samples = [*tally, *map(form.format, range(60))], [f"S{i}" for i in range(8)]
    values = np.exp(np.random.default_rng(0).normal(4, 1.5, (len(names), 8)))
    table = pd.DataFrame(values, names, samples)
    assert prepare(read_samples(write(table.to_csv())), "auto").preset == "compositional"
    path = write(table.add_suffix("_Abundance-RPKs").to_csv())
    assert read_samples(path, write("\n".join(["id", *samples]), "s")).matrix.samples == samples


@pytest.mark.parametrize("name", ["UNCLASSIFIED", "UNKNOWN", "unclassified"])
def test_the_unclassified_share_is_no_species(write, name):
    shares = np.random.default_rng(0).uniform(0.1, 3, (30, 8)) * [0.3, 1, 0.3, 1, 1, 1, 1, 1]
    rows = {name: 100 - shares.sum(axis=0), "k__B": shares.sum(axis=0)}
    rows |= {f"k__B|s__S{j}": own for j, own in enumerate(shares)}
    found = read_samples(write(pd.DataFrame(rows).T.add_prefix("m").to_csv(sep="\t")))
    assert_allclose(found.matrix.values, shares.T)
    assert f"Dropped '{name}'" in " ".join(said(found))
    assert prepare(found, "auto").preset == "compositional"


@pytest.fixture
def chosen(write):
    def known(features, manifest=None, **lists):
        betas = np.random.default_rng(0).beta(0.3, 0.3, (len(features), 6))
        matrix = write(pd.DataFrame(betas, features, list("abcdef")).to_csv())
        sheet = manifest and str(write(pd.DataFrame(manifest, features).to_csv(), "manifest"))
        config = {"input": {"matrix": str(matrix)}, "features": {"sheet": sheet, **lists}}
        settings = parse_settings(config)
        assert all(for_publishing(settings)["features"][key] == lists[key] for key in lists)
        paths = {key: type(matrix)(path) for key, path in input_files(settings).items()}
        readings = read_views(settings, paths, Roles.of(settings)).values()
        return read_features(settings, paths, readings, None)[1]

    return known


CHROMOSOMES = ["X", "Y", "X", *["1", "2", "21"] * 9]


@pytest.mark.parametrize("form", ["cg{:08}", "rs{}", "promoter{}"])
@pytest.mark.parametrize(("title", "prefix"), [("CHR", ""), ("CpG_chrm", "chr")])
def test_the_list_sex_takes_all_of_x_from_measurements_of_dna(chosen, form, title, prefix):
    probes, symbols = list(map(form.format, range(30))), {"symbol": ["XIST", *"g" * 29]}
    manifest = {title: [prefix + each for each in CHROMOSOMES]}
    assert chosen(probes, manifest | symbols, drop=["sex"]).drop == set(probes[:3])
    assert chosen(probes, manifest, drop=["sex"]).drop == set(probes[:3])
    with pytest.raises(CoassignError, match=r"chromosomes are unknown.*features\.sheet"):
        chosen(probes, symbols, drop=["sex"])


def test_illuminas_manifest_is_read_between_its_heading_and_its_controls(write):
    manifest = write(
        "Illumina, Inc.\n[Heading]\nLoci Count ,2\n[Assay]\nIlmnID,Name,AddressA_ID,CHR,MAPINFO\n"
        "cg1,cg1,31729416,Y,85\ncg2,cg2,43735326,1,93\n[Controls]\n21630339,STAINING,-99,DNP\n"
    )
    sheet = FeatureSheet(read_table(InputFile(manifest, "features.sheet")), ["cg1", "cg2"])
    assert on_sex_chromosomes(["cg1", "cg2"], sheet, "features.drop")[0] == {"cg1"}


def test_a_region_names_its_own_chromosome(chosen):
    regions = [f"chr{each}:{j}00-{j}99" for j, each in enumerate(CHROMOSOMES, start=1)]
    assert chosen(regions, drop=["sex"]).drop == set(regions[:3])


def test_a_column_of_the_feature_sheet_selects(chosen):
    probes = [f"cg{j:08}" for j in range(30)]
    manifest = {"CHR": CHROMOSOMES, "place": ["TSS200;Body", "Body", "TSS1500"] * 10}
    assert chosen(probes, manifest, drop=[{"chr": ["X", "Y"]}]).drop == set(probes[:3])
    both = [{"CHR": ["1", "X"], "place": ["TSS200"]}]
    assert chosen(probes, manifest, keep=both).keep == set(probes[::3])
    with pytest.raises(CoassignError, match=r"no feature has '23' in the column 'CHR'.*'21'"):
        chosen(probes, manifest, drop=[{"CHR": ["23"]}])
    with pytest.raises(CoassignError, match="names the column 'CHR', but no sheet"):
        chosen(probes, drop=[{"CHR": ["X"]}])
