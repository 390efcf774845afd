import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

from coassign.cli.config import read_config, read_configs, with_flags
from coassign.cli.main import main
from coassign.errors import CoassignError
from coassign.settings.parse import parse_settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "c").write_text("report:\r\n  title: 2026-01-31\r\noutdir: ä\r\n", encoding)
    assert read_config(tmp_path / "c") == {"report": {"title": "2026-01-31"}, "outdir": "ä"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"seed: 1\nk: 2\nseed: 2\n", "line 3: seed is set twice"),
        (b"input:\n\tmatrix: m\n", "line 2.*indented with spaces"),
        (b"outdir: \xe4\n", "UTF-8"),
        (b"- kmeans\n", "must hold settings"),
    ],
)
def test_faults(tmp_path, content, message):
    (tmp_path / "c").write_bytes(content)
    with pytest.raises(CoassignError, match=message):
        read_config(tmp_path / "c")


def test_only_flags_that_were_given_win():
    config = {"outdir": "a", "input": {"matrix": "m", "classes": ["c"]}}
    flags = {"matrix": "n", "classes": (), "unit": None}
    merged = with_flags(config, {"outdir": None}, {"input": flags})
    assert merged == {"outdir": "a", "input": {"matrix": "n", "classes": ["c"]}}


def test_numbers_and_text_are_read_as_typed(tmp_path):
    (tmp_path / "c").write_text(
        "{outdir: 2024_01, report: {title: 1.10}, resampling: {runs: 0100, sample_fraction: .50},"
        " input: {matrix: m, exclude_samples: [007]}}"
    )
    settings = parse_settings(read_config(tmp_path / "c"))
    assert (settings.outdir, settings.report.title) == ("2024_01", "1.10")
    assert (settings.resampling.runs, settings.resampling.sample_fraction) == (100, 0.5)
    assert settings.input.exclude_samples == ["007"]


@pytest.mark.parametrize(
    ("house", "study", "both"),
    [
        ("k: {max: 3}", "seed: 2", "{k: {max: 3}, seed: 2}"),
        ("k: {min: 3, max: 4}", "k: {max: 6}", "k: {min: 3, max: 6}"),
        ("k: {max: 3}", "k: [4, 5]", "k: [4, 5]"),
        ("methods: [pam, ward]", "methods: [kmeans]", "methods: [kmeans]"),
        ("methods: {name: a, algorithm: pam}", "methods: {algorithm: ward}", None),
        ("verdict: {use: {method: pam, k: 3}}", "verdict: {use: {method: mine}}", None),
        ("input: {keep: {a: x}}", "input: {keep: {b: y}}", "input: {keep: {a: x, b: y}}"),
        ("input: {survival: {time: t}}", "input: {survival: null}", None),
        ("report: {title: Core}", "report:", "report: {title: Core}"),
        ("seed: 3", "", "seed: 3"),
    ],
)
def test_files_are_merged_and_the_later_wins(tmp_path, house, study, both):
    for name, text in {"house": house, "study": study}.items():
        (tmp_path / name).write_text(text)
    assert read_configs([tmp_path / "house", tmp_path / "study"]) == yaml.safe_load(both or study)


@pytest.fixture
def two_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = np.random.default_rng(0).normal(size=(20, 12))
    pd.DataFrame(rows).add_prefix("s").add_prefix("g", axis=0).to_csv("x.csv")
    (tmp_path / "core").mkdir()
    (tmp_path / "core/house.yaml").write_text("{k: {max: 3}, seed: 5, input: {missing: [ND]}}")
    (tmp_path / "study.yaml").write_text("{input: {matrix: x.csv}, seed: 6}")
    return ["--config", "core/house.yaml", "--config", "study.yaml"]


def test_a_command_takes_every_config(two_files, tmp_path):
    assert CliRunner().invoke(main, ["init", *two_files]).exit_code == 0
    written = parse_settings(read_config(tmp_path / "coassign.yaml"))
    assert (written.k.max, written.seed, written.input.missing) == (3, 6, ["ND"])


@pytest.mark.parametrize(
    "command",
    [
        "run x.csv --unit a --unit b -- verdict",
        "check x.csv --preprocess log2 --preprocess=scale",
        "assign results x.csv --layer a --layer b",
    ],
)
def test_an_option_that_takes_one_value_is_not_repeated(two_files, command):
    done = CliRunner().invoke(main, command.split())
    assert done.exit_code == 2 and "is given twice" in done.output


def test_a_flags_filter_leaves_the_configs_others_in_force():
    config = {"input": {"keep": {"consent": ["yes"], "site": ["A"]}}}
    merged = with_flags(config, {}, {"input": {"keep": {"site": ["B"]}}})
    assert merged["input"]["keep"] == {"consent": ["yes"], "site": ["B"]}
