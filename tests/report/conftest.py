"""Whole reports of small studies, each made once, and a browser to read them in."""

import os
import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest
import reference
from chain import Scripts
from pipeline import TINY
from synthetic import ODD_NAMES, blobs, write_study


def odd(folder):
    """Three clusters, with awkward text wherever a user can put some."""
    values, truth = blobs()
    files = write_study(folder, values, truth, [*ODD_NAMES, *(f"s{i}" for i in range(16))])
    matrix = pd.read_csv(files["matrix"], sep="\t", index_col=0)
    matrix.set_axis([*ODD_NAMES, "g4", "g5"]).rename_axis("gene").to_csv(files["matrix"], sep="\t")
    sheet = pd.DataFrame({"id": matrix.columns, "$x^$": np.array(ODD_NAMES)[truth]})
    sheet["<i>batch"], sheet["RIN"] = ["a", "b"] * 10, np.linspace(5, 9.1, 20)[::-1]
    sheet["</script>mine"], sheet["run"] = truth == 0, [f"run {i}" for i in range(20)]
    sheet["<u>age"], sheet["=stage"] = 40 + 9 * truth + np.arange(20) % 7, np.resize(ODD_NAMES, 20)
    sheet["months"], sheet["status"] = np.arange(20) * 3.5 + 1, ["DECEASED", "LIVING"] * 10
    sheet.to_csv(files["sample_sheet"], index=False)
    genes = pd.DataFrame({"id": [*ODD_NAMES, "g4"], "symbol": ["<u>A", "$B$", "=C", "D&", "E"]})
    genes.to_csv(folder / "genes.csv", index=False)
    columns = {
        "covariates": ["<u>age", "=stage"],
        "survival": {"time": "months", "event": "status"},
        "classes": ["$x^$"],
        "technical": ["<i>batch", "RIN", "run"],
        "partitions": ["</script>mine"],
    }
    return {
        "input": files | columns,
        "k": [2, 3, 4],
        "resampling": {"runs": 40},
        "features": {"sheet": str(folder / "genes.csv")},
        "sensitivity": "auto",
        "report": {
            "title": " ".join(ODD_NAMES),
            "byline": "<b>Core</b>, project 7",
            "clusters": {3: "<u>$rare"},
            "figures": "all",
        },
    }


def bare(folder):
    """One method and one k, two runs and no sheet. It has more samples than a picture has rows."""
    files = write_study(folder, *blobs((250, 200)))
    return {
        "input": {"matrix": files["matrix"]},
        "k": [2],
        "resampling": {"runs": 2},
        "refit_samples": 100,
        "indices": ["pac", "fom"],
        "left_out_features": 2,
    }


def noise(folder):
    """No structure. NMF always fails on negative values, and density finds no two clusters."""
    values = np.random.default_rng(3).normal(size=(30, 6))
    files = write_study(folder, values, np.arange(30) % 2)
    return {"input": files, "methods": ["ward", "nmf", "density"]}


def few(folder):
    """Five donors measured twice, and a sample that is left out."""
    files = write_study(folder, *blobs((4, 7)))
    sheet = pd.read_csv(files["sample_sheet"]).sort_values("id")
    sheet.assign(donor=np.arange(11) // 2).to_csv(files["sample_sheet"], index=False)
    files |= {"unit": "donor", "exclude_samples": ["s10"]}
    return {"input": files, "k": [2], "indices": ["pac"]}


def nested(folder):
    """Two far groups of two. The user's partition halves one group, and has a cluster of two."""
    values, truth = blobs((16, 12, 14, 10), apart=10)
    values[truth > 1, 5] += 60
    files = write_study(folder, values, truth)
    mine = np.where(truth > 1, "far", np.resize(["<b>even", "odd"], len(truth)))
    mine[-2:] = "tiny"
    sheet = pd.read_csv(files["sample_sheet"]).sort_values("id")
    sheet.assign(mine=mine).to_csv(files["sample_sheet"], index=False)
    return {"input": files | {"partitions": ["mine"]}, "k": [2], "indices": ["pac"]}


def gradient(folder):
    """Twenty genes that peak one after another, in samples that are in the order of time."""
    time = np.linspace(0, 1, 60)[:, None]
    values = 5 * np.exp(-((time - np.linspace(0, 1, 20)) ** 2) / 0.2)
    values += np.random.default_rng(0).normal(scale=0.2, size=values.shape)
    return {"input": write_study(folder, values, np.arange(60) // 20), "indices": ["pac"]}


def small(folder):
    files = write_study(folder, *blobs((4, 4), apart=0))
    return {"input": files, "k": [2], "indices": ["pac"]}


def designed(folder):
    """Three against three."""
    return {"input": write_study(folder, *blobs((3, 3))), "k": [2], "indices": ["pac"]}


def genes(folder):
    """Sixty genes that rise or fall over eight samples, clustered by their profiles."""
    shapes = np.outer(np.linspace(-3, 3, 8), np.repeat([1, -1], 30))
    values = shapes + np.random.default_rng(0).normal(scale=0.5, size=shapes.shape)
    files = write_study(folder, values, np.arange(8) // 2)
    return {"input": files, "cluster": "features", "k": [2], "indices": ["pac"]}


def views(folder):
    """Each view shows another split, and four samples lack the second."""
    halves, parity = np.arange(48) // 24, np.arange(48) % 2
    rng = np.random.default_rng(0)
    rna, protein = (rng.normal(size=(48, 30)) + 2 * each[:, None] for each in (halves, parity))
    files = write_study(folder, rna, 2 * halves + parity)
    second = write_study(folder / "protein", 1000 * protein[:44], parity[:44])["matrix"]
    paths = {"rna": files.pop("matrix"), "protein": second}
    given = {name: {"matrix": path, "preprocess": "none"} for name, path in paths.items()}
    return {
        "input": files | {"views": given},
        "preprocess": "auto",
        "k": [2, 3, 4],
        "indices": ["pac"],
    }


def even(folder):
    """Enough runs for every pair. Two control probes are dropped, and few features clustered."""
    values, truth = blobs(features=42)
    values[:, 10:30] = values[:, :1] / 4 + np.random.default_rng(1).normal(size=(20, 20)) / 20
    files = write_study(folder, values, truth)
    matrix = pd.read_csv(files["matrix"], sep="\t", index_col=0)
    names = [*matrix.index[:40], "AFFX-BioB-3_at", "AFFX-BioC-3_at"]
    matrix.set_axis(names).rename_axis("gene").to_csv(files["matrix"], sep="\t")
    steps = [{"top_features": {"n": 6}}, {"center": {"by": "median"}}]
    config = {"preprocess": steps, "methods": [], "k": [3], "resampling": {"runs": 80}}
    return {"input": files, "indices": ["pac"], **config}


def confounded(folder):
    """A batch that moves the data, and holds most of one class."""
    group, batch = np.arange(40) // 20, np.repeat([0, 1, 0, 1], [16, 4, 4, 16])
    values = np.random.default_rng(0).normal(size=(40, 12)) + 0.8 * batch[:, None]
    files = write_study(folder, values, group)
    sheet = pd.read_csv(files["sample_sheet"]).sort_values("id")
    sheet.assign(batch=np.array(["a", "b"])[batch]).to_csv(files["sample_sheet"], index=False)
    return {"input": files | {"technical": ["batch"]}, "k": [2], "indices": ["pac"]}


def imported(folder):
    runs = {"runs": str(reference.path("consensus/sparse.runs.tsv"))}
    return {"input": runs, "methods": [], "k": [2]}


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """The scripts of a study, by its name. Their `out` is the published folder."""
    makers = (odd, bare, noise, few, nested, gradient, small, designed, genes, views, imported)
    studies = {each.__name__: each for each in (*makers, even, confounded)}

    @cache
    def made(name):
        folder = tmp_path_factory.mktemp(name)
        nulls = TINY["nulls"] | {"indices": ["sse", "pac"]}
        cheap = {"nulls": nulls, "indices": ["silhouette", "pac"]}
        scripts = Scripts(folder, TINY | cheap | studies[name](folder))
        scripts.out = scripts.publish()
        scripts.table = lambda table: pd.read_csv(scripts.out / f"tables/{table}.tsv", sep="\t")
        return scripts

    return made


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        # Chromium refuses to use its sandbox as root.
        yield playwright.chromium.launch(
            executable_path=chromium, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def visit(browser, study, tmp_path):
    """Open a report and its appendix, away from its folder. A message or request fails the test."""
    context, events = browser.new_context(viewport={"width": 1280, "height": 800}), []

    context.set_default_timeout(10_000)

    def opened(name, place=""):
        address, page = (tmp_path / "report.html").as_uri(), context.new_page()
        shutil.copy(study(name).out / "report.html", tmp_path)
        page.on("console", events.append)
        page.on("pageerror", events.append)
        page.on(
            "request",
            lambda request: request.url.startswith((address, "blob:")) or events.append(request),
        )
        page.goto(address + place)
        page.wait_for_selector("#explorer[aria-busy=false]", state="attached")
        page.evaluate("document.querySelectorAll('.part').forEach(each => each.open = true)")
        return page

    yield opened
    context.close()
    assert events == []
