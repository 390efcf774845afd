"""The dataset's key changes whenever the dataset could, and its facts only when it does."""

import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from reference import ROOT
from synthetic import blobs, write_study

from coassign.errors import CoassignError
from coassign.inputs.imported import read_runs
from coassign.settings.parse import parse_settings
from coassign.store.datasets import read_dataset, write_dataset
from coassign.workflow.checking import Checked
from coassign.workflow.preparing import Sources
from coassign.workflow.wildcards import Study


def sources(given, **config):
    settings = parse_settings({"input": given, **config})
    return Sources(settings)


def key(given, **config):
    with patch("coassign.study.sources.read_samples", side_effect=AssertionError):
        return sources(given, **config).key


def facts(given, store_in=None):
    found = sources(given, preprocess="none")
    dataset = found.read(found.key)
    if store_in:
        write_dataset(store_in, store_in / "annotation", dataset)
        dataset = read_dataset(store_in, store_in / "annotation")
    return Checked(dataset, "", parse_settings({"input": given}), "coclustering").facts


def test_the_key_follows_the_bytes_and_the_settings_for_reading(tmp_path):
    given = write_study(tmp_path)
    matrix, first = Path(given["matrix"]), key(given)
    matrix.touch()
    assert key(given, methods="pam", seed=2, outdir="elsewhere") == first
    assert key(given, preprocess=["scale"]) != first
    assert key(given | {"exclude_samples": "s01"}) != first

    dates = matrix.stat()
    write_study(tmp_path, *blobs(seed=1))
    os.utime(matrix, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert key(given) != first


@pytest.mark.parametrize("name", ["tenx", "tenx/matrix.mtx.gz"])
def test_the_key_covers_every_file_of_a_10x_matrix(tmp_path, name):
    shutil.copytree(ROOT / "tests/data/formats/tenx", tmp_path / "tenx")
    given = {"matrix": str(tmp_path / name)}
    keys = {key(given), key(given)}
    for file in (tmp_path / "tenx").iterdir():
        file.write_bytes(file.read_bytes() + b"\0")
        keys.add(key(given))
    assert len(keys) == 4


def test_the_key_covers_a_folders_names_and_counts_but_no_alignments_content(tmp_path):
    given = {"matrix": str(tmp_path)}
    for name in ("a.txt", "b.txt", "a.bam"):
        (tmp_path / name).write_text("g1\t1\ng2\t2\n")
    keys = [key(given)]
    (tmp_path / "a.bam").write_text("other")
    assert key(given) == keys[0]
    (tmp_path / "b.txt").write_text("g1\t1\ng2\t3\n")
    keys.append(key(given))
    for old, new in (("b.txt", "c.txt"), ("a.bam", "b.bam")):
        (tmp_path / old).rename(tmp_path / new)
        keys.append(key(given))
    assert len(set(keys)) == 4


def test_a_file_that_changes_after_its_checksum_is_noticed(tmp_path):
    found = sources(write_study(tmp_path), preprocess="none")
    write_study(tmp_path, *blobs(seed=1))
    with pytest.raises(CoassignError, match="changed while the pipeline ran"):
        found.read(found.key)


def test_the_sheets_annotation_does_not_reach_the_matrixs_address(tmp_path):
    values, truth = blobs()
    first = facts(write_study(tmp_path, values, truth))
    assert facts(write_study(tmp_path, 2 * values, truth)).matrix != first.matrix
    relabelled = facts(write_study(tmp_path, values, truth[::-1]))
    assert relabelled.matrix == first.matrix
    assert relabelled.annotation != first.annotation


def test_a_stored_dataset_has_the_facts_that_a_dry_run_foretold(tmp_path):
    (tmp_path / "runs.csv").write_text("run,k,s00,s01,s19\n1,10,a,a,b\n2,2,NA,a,a\n")
    given = write_study(tmp_path) | {"runs": str(tmp_path / "runs.csv"), "partitions": "group"}
    assert facts(given, store_in=tmp_path / "stored") == facts(given)


def test_the_encoding_of_an_imported_methods_name_is_noticed(tmp_path):
    runs = tmp_path / "runs.csv"
    runs.write_text("method,run,k,a,b,c\n" + "жил,1,2,1,1,2\n", encoding="cp1251")
    one, other = (facts({"runs": str(runs), "encoding": name}) for name in ("cp1251", "koi8-r"))
    assert one != other


def test_a_renamed_file_redoes_only_the_page(tmp_path):
    def values(given):
        return Study(parse_settings({"input": given}), facts(given), "all").values

    before = values(given := write_study(tmp_path))
    after = values(given | {"matrix": shutil.copy(given["matrix"], str(tmp_path / "other.tsv"))})
    assert [wildcard for wildcard in after if after[wildcard] != before[wildcard]] == ["page"]


def test_runs_without_a_matrix_are_parsed_once(tmp_path):
    (tmp_path / "runs.csv").write_text("run,k,a,b,c\n1,2,1,1,2\n")
    with patch("coassign.study.sources.read_runs", wraps=read_runs) as reader:
        assert facts({"runs": str(tmp_path / "runs.csv")}).samples == 3
    assert reader.call_count == 1
