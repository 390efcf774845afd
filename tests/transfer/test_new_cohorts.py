"""What `assign` refuses, withholds and writes, on results stored without a run."""

import json
import re
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from openpyxl import load_workbook
from scipy.stats import zscore
from synthetic import counts

import coassign
from coassign.arrays import Matrix
from coassign.cli.main import main
from coassign.preprocess.scales import mismatch, scale_of
from coassign.settings.parse import parse_settings
from coassign.store.answers import write_answer
from coassign.store.datasets import write_dataset
from coassign.store.files import checksum, read_rows, write_json
from coassign.store.layout import STORED_ANSWER
from coassign.verdict.answer import Answer
from coassign.workflow.preparing import Sources

GROUPS, BATCHES = np.arange(72) % 3, np.arange(72) % 2
READS = counts(GROUPS, effect=1.0, genes=300)
RNG = np.random.default_rng(0)
BATCHED = np.rint(READS * RNG.lognormal(0, 0.5, (2, 300))[BATCHES])
LOGS, BETAS = np.log2(READS + 1), RNG.beta(0.4, 0.4, READS.shape).clip(0.01, 0.99)
TPM = (per_base := READS / RNG.uniform(1, 5, 300)) / per_base.sum(axis=1, keepdims=True) * 1e6
KINDS = {
    "counts": READS,
    "tpm": TPM,
    "log2": LOGS,
    "ln": np.log1p(READS),
    "log10 tpm": np.log10(TPM + 1),
    "z": zscore(LOGS),
    "betas": BETAS,
}


def scale(values):
    return scale_of(Matrix(values, list(range(len(values))), list(range(values.shape[1]))))


@pytest.mark.parametrize("rows", [slice(36, 72), slice(40, 41)])
def test_values_go_only_through_steps_for_their_own_kind(rows):
    for name, old in KINDS.items():
        fits = [
            k for k, new in KINDS.items() if not mismatch(scale(old[:36]), scale(new[rows]), False)
        ]
        assert fits == [name]


def test_centring_mends_offsets_but_no_logarithm():
    def refused(old, new, center):
        return bool(mismatch(scale(old), scale(new), center))

    assert not refused(READS, TPM, True) and not refused(LOGS, KINDS["z"], True)
    assert refused(READS, LOGS, True) and refused(LOGS, READS, True)
    assert refused(BETAS, np.log2(BETAS / (1 - BETAS)), True) and refused(BETAS, 100 * BETAS, True)
    assert not refused(READS, RNG.binomial(READS.astype(int), 0.01).astype(float), False)


def write(path, values, names=None, **columns):
    names = names or [f"n{i}" for i in range(len(values))]
    pd.DataFrame(values.T, [f"g{j}" for j in range(300)], names).to_csv(path, index_label="gene")
    pd.DataFrame({"sample": names} | columns).to_csv(f"{path}.sheet.csv", index=False)
    return [str(path), "--samples", f"{path}.sheet.csv"]


@pytest.fixture(scope="module", params=["adjust", "combat"])
def results(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("SECRET")
    matrix, _, sheet = write(folder / "old.csv", BATCHED[:36], batch=BATCHES[:36] + 1)
    config = {"input": {"matrix": matrix, "sample_sheet": sheet}, "sensitivity": "none"}
    config["report"] = {"clusters": {1: "Basal", 2: "=Luminal"}}
    steps = ["filter_counts", "log_cpm", {"combat": {"batch": "batch"}}]
    config |= {"adjust": ["batch"]} if request.param == "adjust" else {"preprocess": steps}
    sources = Sources(settings := parse_settings(config))
    write_dataset(out := folder / "results", folder / "annotation", sources.read(sources.key))
    write_answer(out / STORED_ANSWER, Answer([GROUPS[:36] + 1], 0))
    files = {f"store/{path.name}": checksum(path) for path in out.glob("store/*.npz")}
    stated = {"format_version": 2, "files": files, "settings": settings.model_dump(mode="json")}
    write_json(out / "provenance.json", stated)
    return out


@pytest.fixture
def assign(results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("coassign.transfer.replication.DATASETS", 19)
    monkeypatch.setattr("coassign.cli.main.exit_quickly", lambda: None)

    def assigned(*args, fails=False):
        done = CliRunner().invoke(main, ["assign", str(results), *args], catch_exceptions=False)
        assert done.exit_code == fails, done.output
        assert "input." not in done.output
        return done.output

    return assigned


def test_a_label_gets_its_old_effect_only_if_it_is_the_old_batch(assign, tmp_path):
    said = assign(*write("new.csv", BATCHED[36:], batch=BATCHES[36:] + 1))
    assert "Adjusted 36 of" in said and "Warning" not in said
    # Batch 1 is the old one, and batch 2 is more of it under another number.
    said = assign(*write("b.csv", BATCHED[36::2], batch=[1, 2] * 9), "--outdir", "b")
    assert "Adjusted 9 of" in said and "batch '2' would make the fit worse for 9" in said
    assign(*write("b.csv", BATCHED[36::2], batch=[1, 7] * 9), "--outdir", "c")
    assert read_rows(tmp_path / "b/assigned.tsv") == read_rows(tmp_path / "c/assigned.tsv")


@pytest.mark.parametrize("results", ["adjust"], indirect=True)
def test_what_is_written_is_safe_to_send_and_never_lost(assign, results, tmp_path):
    (tmp_path / "SECRET").mkdir()
    names = ["=1+1", "007", *(f"n{i}" for i in range(9)), "SECRET1"]
    given = write(
        tmp_path / "SECRET/new.csv", BATCHED[36:48], names, batch=[1, 2] * 6, SECRET2="SECRET3"
    )
    with (tmp_path / given[2]).open("a") as sheet:
        sheet.write("SECRET4,1,x\n")
    given += ["--exclude-samples", "SECRET1"]
    assert "SECRET4" in assign(*given)
    out = tmp_path / "assigned"
    with ZipFile(out / "results.xlsx") as book:
        texts = [book.read(name) for name in book.namelist()]
    texts += [path.read_bytes() for path in out.rglob("*.*")]
    assert not any(b"SECRET" in text for text in texts)
    record = json.loads((out / "inputs.json").read_text())["inputs"]["matrix"]
    assert record == {"name": "new.csv", "sha256": checksum(tmp_path / "SECRET/new.csv")}
    assert "from new.csv" in (out / "report.html").read_text()
    rows = list(load_workbook(out / "results.xlsx")["assigned"])[1:3]
    cells = [(cell.value, cell.data_type) for row in rows for cell in (row[0], row[-1])]
    assert cells == [(text, "s") for text in ("=1+1", "Basal", "007", "=Luminal")]

    before = (out / "assigned.tsv").read_bytes()
    other = write("other.csv", BATCHED[48:60], names)
    assert "earlier cohort, from new.csv" in assign(*other, fails=True)
    assert (out / "assigned.tsv").read_bytes() == before
    assert "were replaced" in assign(*given, "--center")


@pytest.mark.parametrize("results", ["adjust"], indirect=True)
def test_refusals_give_advice_that_can_be_taken(assign, results):
    assert "they are not counts" in assign(*write("logs.csv", LOGS[36:]), "--center", fails=True)
    with pytest.raises(coassign.CoassignError, match="they are not counts"):
        coassign.load(results).assign(coassign.read_matrix("logs.csv"))
    short = write("short.csv", READS[36:40])[2]
    said = assign(write("new.csv", READS[36:41])[0], "--samples", short, fails=True)
    flags = {flag for each in main.commands["assign"].params for flag in each.opts}
    assert "--exclude-samples" in said and set(re.findall(r"--[a-z-]+", said)) <= flags


@pytest.mark.parametrize("results", ["adjust"], indirect=True)
def test_errors_name_the_flag_and_leave_a_name_like_a_setting_alone(results, tmp_path):
    given = write(tmp_path / "new.csv", READS[36:41])
    done = CliRunner().invoke(
        main, ["assign", str(results), *given, "--exclude-samples", "as input.layer"]
    )
    assert "--exclude-samples: 'as input.layer' not found" in done.output
