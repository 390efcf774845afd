import os
import time
from pathlib import Path

import pytest

from coassign.errors import CoassignError
from coassign.settings.parse import parse_settings
from coassign.workflow.paths import for_snakemake, unaliased


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["{x}", "{a.b}", "{n,3}", "<results>", "a{b/c}d"])
def test_a_path_that_looks_like_a_pattern_is_reached_through_a_link(name):
    alias = for_snakemake(name, "outdir")
    assert not set("{<") & set(str(alias))
    (alias / "file").write_text("here")
    assert Path(name, "file").read_text() == "here"
    assert unaliased(alias / "file") == Path(name, "file").absolute()
    with pytest.raises(CoassignError, match="on remote storage"):
        for_snakemake(name, "outdir", on_storage=True)


@pytest.mark.parametrize("name", ["run#2.tsv", "why?.tsv"])
def test_what_a_url_would_lose_is_refused_only_on_remote_storage(name):
    assert for_snakemake(name, "input.matrix") == Path(name)
    with pytest.raises(CoassignError, match=r"Setting input\.matrix: on remote storage"):
        for_snakemake(name, "input.matrix", on_storage=True)


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ({"input": {"matrix": "s3://lab/a/m.tsv"}}, "write a/m.tsv here.*-prefix s3://lab$"),
        ({"input": {"matrix": "m.tsv"}, "outdir": "s3://lab/out"}, "outdir: a URL.*write out here"),
        ({"input": {"matrix": "m.tsv", "sample_sheet": "https://example.org/s"}}, "Use a copy"),
    ],
)
def test_a_url_is_refused_with_what_to_write(config, advice):
    with pytest.raises(CoassignError, match=advice):
        parse_settings(config)


def test_other_paths_need_no_link():
    assert for_snakemake("./a b/'ä'.tsv", "input.matrix") == Path("a b/'ä'.tsv")
    assert for_snakemake("-x.tsv", "input.matrix") == Path.cwd() / "-x.tsv"
    assert unaliased("a/b/c/d") == Path("a/b/c/d")
    assert not list(Path().iterdir())


def test_a_file_from_the_future_gets_todays_date():
    Path("m.tsv").touch()
    os.utime("m.tsv", (0, time.time() + 3600))
    assert for_snakemake("m.tsv", "input.matrix").lstat().st_mtime <= time.time()
