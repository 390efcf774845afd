"""What is planted in a simulated RNA-seq study is found, and the manual's remedies work."""

import json

import numpy as np
import pandas as pd
from chain import afresh

GENES = 3000
NAMES = [f"GENE{j + 1}" for j in range(GENES)]
FEMALE, MALE = ["XIST"], ["RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", "USP9Y", "ZFY", "TXLNGY"]


def write_faulty_study(folder):
    """Cross three groups, two batches and both sexes. S07 has failed; S01 and S02 are swapped."""
    rng, places = np.random.default_rng(1), np.arange(48)
    group, batch, is_male = places % 3, places // 24, places // 3 % 2 == 1
    by_group = 0.9 * rng.normal(size=(3, GENES)) * (rng.random((3, GENES)) < 0.05)
    by_batch = 0.25 * rng.normal(size=(2, GENES))
    means = np.exp(rng.normal(5, 1.3, GENES) + by_group[group] + by_batch[batch])
    expressed = np.column_stack([~is_male] * len(FEMALE) + [is_male] * len(MALE))
    means = np.hstack([means, np.where(expressed, 2000, 0.5)]) * rng.lognormal(0, 0.25, (48, 1))
    means[6] *= 0.003
    reads = rng.poisson(means * rng.gamma(20, 1 / 20, means.shape))[[1, 0, *places[2:]]]
    sheet = {"group": np.array(list("ABC"))[group], "batch": batch + 1}
    return write(folder, reads, [*NAMES, *FEMALE, *MALE], sheet)


def write(folder, reads, genes, columns):
    names = pd.Index([f"S{i + 1:02}" for i in range(len(reads))], name="sample")
    pd.DataFrame(reads.T, genes, names).to_csv(folder / "counts.csv")
    sheet = pd.DataFrame(columns, names)
    sheet.to_csv(folder / "sheet.csv")
    return sheet


def judged(folder, inputs, **settings):
    files = {"matrix": "counts.csv", "sample_sheet": "sheet.csv"}
    out = afresh(folder, {"input": files | inputs} | settings, "verdict")
    tables = {path.stem: pd.read_csv(path, sep="\t", index_col=0) for path in out.glob("tables/*")}
    return json.loads((out / "verdict.json").read_text()), tables


def test_each_fault_is_named_and_without_them_the_groups_are_found(tmp_path):
    groups = write_faulty_study(tmp_path).group
    verdict, _ = judged(tmp_path, {"classes": ["group"], "technical": ["batch"]})
    said = {warning["kind"]: warning["message"] for warning in verdict["warnings"]}
    assert said.keys() >= {"quality", "mislabelled", "technical", "sex"}
    assert "S07" in said["quality"] and "input" not in said
    assert "S01" in said["mislabelled"] and "S02" in said["mislabelled"]

    kept = {"classes": ["group"], "exclude_samples": ["S01", "S02", "S07"]}
    verdict, tables = judged(tmp_path, kept, adjust=["batch"], features={"drop": ["sex"]})
    assert (verdict["k"], verdict["warnings"]) == (3, [])
    assert (tables["assignments"].cluster.groupby(groups).nunique() == 1).all()


def test_three_against_three_need_no_remark_on_fits_nor_any_method(tmp_path):
    rng = np.random.default_rng(1)
    by_group = rng.normal(size=(2, 300)).repeat(3, axis=0)
    write(tmp_path, rng.poisson(np.exp(rng.normal(6, 1.3, 300) + by_group)), NAMES[:300], {})
    quick = {"resampling": {"runs": 30}, "nulls": {"models": []}, "sensitivity": "none"}
    config = {"input": {"matrix": "counts.csv"}, **quick}
    out = afresh(tmp_path, config | {"methods": ["spectral"]})
    assert "equally good" in (out / "tables/failures.tsv").read_text()
    assert "failed_fits" not in (out / "verdict.json").read_text()
    for target in ("all", "coclustering"):
        out = afresh(tmp_path, config | {"methods": []}, target)
        assert set(pd.read_csv(out / "tables/consensus.tsv", sep="\t").method) == {"trimmed"}
        assert (out / "report.html").exists() == (target == "all")


def test_a_batch_that_cuts_across_the_clusters_is_a_remark(tmp_path, capsys):
    rng, (group, batch) = np.random.default_rng(2), np.divmod(np.arange(18), 9)
    effects = rng.normal(size=(2, GENES)) * [[0.6], [0.2]]
    means = np.exp(rng.normal(5, 1.3, GENES) + np.column_stack([group, batch % 2]) @ effects)
    means *= 1e6 * (1 + batch % 3)[:, None] / means.sum(axis=1, keepdims=True)
    sheet = {"group": np.array(["a", "b"])[group], "batch": batch % 2}
    write(tmp_path, rng.poisson(means * rng.gamma(20, 1 / 20, means.shape)), NAMES, sheet)

    verdict, _ = judged(tmp_path, {"classes": ["group"], "technical": ["batch"]}, k=[2])
    [said] = [each for each in verdict["warnings"] if "component 2" in each["message"]]
    assert verdict["k"] == 2 and said["remark"]
    closing = capsys.readouterr().out.partition(verdict["sentence"])[2]
    assert "Its groups separate." in closing and "May be technical" not in closing


def test_a_dose_shows_within_donors_though_there_are_no_clusters(tmp_path):
    rng, (donor, dose) = np.random.default_rng(1), np.divmod(np.arange(18), 3)
    by_donor = 0.2 * rng.normal(size=(6, GENES))
    by_dose = np.outer([0, 0, 0.6], rng.normal(size=GENES) * (rng.random(GENES) < 0.05))
    means = np.exp(rng.normal(5, 1.3, GENES) + by_donor[donor] + by_dose[dose])
    doses = np.array(["control", "low", "high"])[dose]
    sheet = {"donor": donor + 1, "dose": doses, "day": 1 + (donor + dose) % 2}
    write(tmp_path, rng.poisson(means * rng.gamma(20, 1 / 20, means.shape)), NAMES, sheet)

    verdict, tables = judged(tmp_path, {"classes": ["dose"], "technical": ["day"], "unit": "donor"})
    assert verdict["status"] == "none"
    assert tables["factors"].finding.to_dict() == {"dose": "differ", "day": "none"}
    assert (tables["factors"].permuted == "within units").all()
    differ = tables["factor_pairs"].query("finding == 'differ'")
    assert (differ.level + " " + differ.other_level).tolist() == ["control high", "high low"]
