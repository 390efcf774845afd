"""check and init, which need no run."""

import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from reference import ROOT
from synthetic import write_study

from coassign.cli.config import read_config
from coassign.cli.main import main
from coassign.settings.parse import parse_settings

FORMATS = ROOT / "tests/data/formats"
COUNTS = [str(FORMATS / "featurecounts.txt"), "--samples", str(FORMATS / "samples.tsv")]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments, fails=False):
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert bool(done.exit_code) == fails, done.output
    return done.output


def test_check_says_what_a_run_would_do_and_writes_nothing():
    said = command("check", *COUNTS, "--classes", "GROUP")
    for words in ("12 samples and 30 features (featureCounts)", "'Length'", "preset rnaseq_counts"):
        assert words in said
    assert "The largest usable k is 8." in said
    assert not list(Path().iterdir())


def test_init_writes_a_config_that_means_the_same_and_overwrites_nothing():
    before = command("check", *COUNTS, "--technical", "batch")
    command("init", *COUNTS, "--technical", "batch")
    text = Path("coassign.yaml").read_text()
    assert "'group'" in text
    assert len(text.splitlines()) < 25
    after = command("check", "--config", "coassign.yaml")
    assert [line[:16] for line in before.splitlines() if line not in after] == ["Chose the preset"]
    assert "exists already" in command("init", *COUNTS, fails=True)
    assert Path("coassign.yaml").read_text() == text


def test_init_keeps_odd_paths_and_settings_that_were_given():
    matrix = write_study(Path('a: "b" #c'))["matrix"]
    Path("c.yaml").write_text("{k: [3], resampling: {runs: 5}, preprocess: [center]}")
    command("init", matrix, "--config", "c.yaml")
    written = parse_settings(read_config(Path("coassign.yaml")))
    given = parse_settings(read_config(Path("c.yaml")) | {"input": {"matrix": matrix}})
    assert written.model_dump() == given.model_dump()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "study.yaml"], "use --config"),
        (["run", "coclustering"], "-- coclustering"),
        (["check", *COUNTS, "--outdir", COUNTS[0]], "Setting outdir"),
        (["check", *COUNTS, "--classes", "grup"], "no column 'grup'"),
        (["check"], "input.matrix is required"),
    ],
)
def test_common_mistakes(arguments, message):
    assert message in command(*arguments, fails=True)


def test_windows_is_told_that_it_needs_wsl():
    without_locks = "import sys; sys.modules['fcntl'] = None; import coassign.__main__"
    done = subprocess.run([sys.executable, "-c", without_locks, "run"], capture_output=True)
    assert done.returncode == 1
    assert b"WSL" in done.stderr and b"Traceback" not in done.stderr
