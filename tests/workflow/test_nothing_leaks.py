"""Marked strings are planted in a sheet and in paths, and sought in all that is sent on."""

import base64
import re
import zlib
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from chain import Scripts
from click.testing import CliRunner
from pipeline import TINY, published
from synthetic import blobs

from coassign.cli.main import main

MARK = re.compile(rb"Secret\w*")
VALUES, TRUTH = blobs((10, 9, 8))
SAMPLES = ["SecretExcluded", "SecretNoConsent", "SecretFailed", *(f"s{i}" for i in range(24))]


def layers(content):
    """The bytes, and whatever is packed in them, at any depth."""
    yield content
    if content.startswith(b"PK"):
        with ZipFile(BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from layers(archive.read(name))
    packed = re.findall(rb"stream\r?\n(.*?)endstream", content, re.S)
    for text in re.findall(rb"[A-Za-z0-9+/]{40,}={0,2}", content):
        with suppress(ValueError):
            packed.append(base64.b64decode(text))
    for each in packed:
        yield each
        for window in (47, -15):
            with suppress(zlib.error):
                yield zlib.decompress(each, window)


def marks(files):
    found = {
        name: {m for layer in layers(content) for m in MARK.findall(layer)}
        for name, content in files.items()
    }
    return {name: sorted(each) for name, each in found.items() if each}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("SecretFolder")
    genes = pd.Index([f"g{j}" for j in range(6)], name="gene")
    files = [f"/SecretBams/{name}.bam" for name in SAMPLES]
    pd.DataFrame(VALUES.T, genes, files).to_csv(folder / "matrix.tsv", sep="\t")
    rows = np.arange(28)
    sheet = {
        "SecretHeading": [f"SecretName{i // 2}" for i in rows],
        "id": [*SAMPLES, "SecretOtherClient"],
        "group": [*(f"type {group}" for group in TRUTH), "SecretDiagnosis"],
        "consent": np.where(rows == 1, "SecretRefused", "yes"),
        "infected": np.where(rows % 2, "SecretYes", "SecretNo"),
        "site": np.where(rows % 3, "SecretAskedFor", "elsewhere"),
    }
    pd.DataFrame(sheet).to_csv(folder / "sheet.csv", index=False)
    (folder / "genes.csv").write_text("id,symbol\ng0,ESR1\ng5,XIST\n")
    (folder / "drop.txt").write_text("XIST\n")
    given = {
        "matrix": str(folder / "matrix.tsv"),
        "sample_sheet": str(folder / "sheet.csv"),
        "classes": ["group"],
        "exclude_samples": ["SecretExcluded", "SecretFailed"],
        "keep": {"consent": ["yes"]},
    }
    features = {"sheet": str(folder / "genes.csv"), "drop": [str(folder / "drop.txt")]}
    config = TINY | {"input": given, "features": features, "report": {"other_columns": ["site"]}}
    return folder, Scripts(folder, config).publish()


def test_a_run_publishes_only_the_column_that_was_asked_for(study):
    files = published(study[1]) | {"provenance.json": (study[1] / "provenance.json").read_bytes()}
    assert {"results.xlsx", "store/matrix.npz", "verdict.json"} < files.keys()
    assert marks(files) == {"report.html": [b"SecretAskedFor"]}
    for name in ("report.html", "provenance.json"):
        for counted in (
            b"Left out 2 samples",
            b"Kept the 24 of 25",
            b"Ignored 1 row",
            b"sheet.csv",
        ):
            assert counted in files[name]


def test_assign_names_on_the_screen_alone_whom_it_left_out(study):
    folder, results = study
    new = [
        results,
        folder / "matrix.tsv",
        "--samples",
        folder / "sheet.csv",
        "--outdir",
        folder / "new",
    ]
    left_out = [part for name in SAMPLES[:3] for part in ("--exclude-samples", name)]
    done = CliRunner().invoke(main, ["assign", *map(str, new), *left_out])
    assert "'SecretNoConsent'" in done.output and "'SecretOtherClient'" in done.output
    files = {path.name: path.read_bytes() for path in (folder / "new").rglob("*.*")}
    assert {"report.html", "results.xlsx", "assigned.tsv"} < files.keys()
    assert marks(files) == {}


@pytest.mark.parametrize(
    ("given", "more"),
    [
        (
            {"covariates": ["all"], "keep": {"patient": [f"SecretMRN{i}" for i in range(9)]}},
            {"report": {"other_columns": True}},
        ),
        ({"technical": ["patient"], "classes": ["group", "Patient"]}, {"adjust": ["patient"]}),
    ],
)
def test_units_are_numbered_whatever_else_names_their_column(tmp_path, given, more):
    samples, patient = [f"s{i}" for i in range(27)], np.arange(27) // 3
    values, truth = blobs((9, 9, 9))
    pd.DataFrame(values.T, columns=samples).add_prefix("g", axis=0).to_csv(tmp_path / "x.csv")
    sheet = {
        "id": samples,
        "patient": ["secretMRN0", *(f"SecretMRN{i}" for i in patient[1:])],
        "surname": [f"SecretName{i}" for i in patient],
        "group": [f"type {group}" for group in truth],
    }
    pd.DataFrame(sheet).to_csv(tmp_path / "sheet.csv", index=False)
    files = {"matrix": str(tmp_path / "x.csv"), "sample_sheet": str(tmp_path / "sheet.csv")}
    config = TINY | more | {"input": files | given | {"unit": "patient"}}
    results = Scripts(tmp_path, config).publish()
    # Without the patients' own effects, no clusters are left to assign.
    if "adjust" not in more:
        new = [files["matrix"], "--samples", files["sample_sheet"], "--covariates", "all"]
        done = CliRunner().invoke(main, ["assign", str(results), *new, f"--outdir={results}/new"])
        assert done.exit_code == 0, done.output
    sent = published(results) | {path: path.read_bytes() for path in results.glob("new/**/*.*")}
    assert marks(sent | {"provenance": (results / "provenance.json").read_bytes()}) == {}
    assert any(b"unit 9" in layer for layer in layers(sent["report.html"]))
