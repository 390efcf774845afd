from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from coassign import load
from coassign.clustering.labels import Runs
from coassign.errors import CoassignError
from coassign.store.archives import read_runs, write_runs
from coassign.store.folders import atomic_folder, checked_folder
from coassign.store.publishing import publish, refuse_edited_files, refuse_foreign_files
from coassign.store.tables import add_rows, write_square

LABELS = np.arange(24, dtype=np.int8).reshape(6, 4)


@pytest.fixture
def shards(tmp_path):
    paths = [tmp_path / f"{start}.npz" for start in (0, 2, 4)]
    for start, path in zip((0, 2, 4), paths, strict=True):
        write_runs(path, Runs({3: LABELS[start : start + 2]}, {3: {"why": 1}}), start)
    return paths


def test_shards_join_in_any_order(shards):
    runs = read_runs(shards[::-1])
    np.testing.assert_array_equal(runs.labels[3], LABELS)
    assert runs.failures == {3: {"why": 3}}


@pytest.mark.parametrize("chosen", [[0, 2], [0, 1, 1, 2], [1, 2]])
def test_a_shard_is_never_skipped_or_counted_twice(shards, chosen):
    with pytest.raises(CoassignError, match="the shards before it end at"):
        read_runs([shards[i] for i in chosen])


@pytest.mark.parametrize("kept", [0, 20, -30])
def test_a_truncated_shard_is_refused(shards, kept):
    shards[1].write_bytes(shards[1].read_bytes()[:kept])
    with pytest.raises(CoassignError, match=r"2\.npz is damaged"):
        read_runs(shards)


def test_an_altered_shard_is_refused(shards):
    with np.load(shards[0]) as archive:
        arrays = dict(archive)
    arrays["k3"][0, 0] += 1
    np.savez(shards[0], **arrays)
    with pytest.raises(CoassignError, match="checksum"):
        read_runs(shards)


def test_tables_keep_names_exactly(tmp_path):
    names = ["007", "5' end", 'a "b"', "tab\there", "#1", "Probe ä", "-1", "=1+1", "@x", "+A1"]
    rows = [{"sample": name, "cluster": None, "label": None} for name in names]
    add_rows(tmp_path, "partitions", rows, method="m", k=2)
    table = pd.read_csv(tmp_path / "partitions.tsv", sep="\t", dtype={"sample": str})
    assert list(table["sample"]) == names
    assert table.cluster.isna().all()


def test_numbers_keep_every_digit(tmp_path):
    values = np.array([1 / 3, np.nan, -1e-20, 0])
    write_square(tmp_path / "C.tsv", np.array([[0, 1], [2, 3]]), ["a", "b"], values.take)
    text = "sample\ta\tb\na\t0.3333333333333333\tNA\nb\t-1e-20\t0.0\n"
    assert (tmp_path / "C.tsv").read_text() == text


def test_a_failed_job_leaves_nothing_behind(tmp_path):
    with pytest.raises(KeyError), atomic_folder(tmp_path / "out") as folder:
        (folder / "half").touch()
        raise KeyError
    assert not list(tmp_path.iterdir())


def test_publishing_removes_only_what_it_wrote(tmp_path):
    source, outdir = tmp_path / "source", tmp_path / "out"
    source.write_text("content")
    publish(outdir, {"figures/old/a.png": source, "report.html": source}, "all", {})
    (outdir / "notes.txt").write_text("mine")
    refuse_foreign_files(outdir)
    publish(outdir, {"store/matrix.npz": source}, "coclustering", {})
    left = {path.relative_to(outdir).as_posix() for path in outdir.rglob("[!.]*")}
    assert left == {"notes.txt", "provenance.json", "coclustering", "store", "store/matrix.npz"}


@pytest.mark.parametrize("name", ["report.html", "figures/mine.pdf", "store", "provenance.json"])
def test_someone_elses_file_under_our_names_is_refused(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(CoassignError, match=name):
        refuse_foreign_files(tmp_path)


@pytest.mark.parametrize("lost", ["sub/table.tsv", "contents.npz"])
def test_a_work_folder_that_lost_a_file_is_refused(tmp_path, lost):
    with atomic_folder(tmp_path / "out") as folder:
        write_square(folder / "sub/table.tsv", np.eye(1, dtype=int), ["a"])
    with checked_folder(tmp_path / "out") as folder:
        assert folder == tmp_path / "out"
    (tmp_path / "out" / lost).unlink()
    with pytest.raises(CoassignError, match="is damaged"), checked_folder(tmp_path / "out"):
        pass


def test_a_zipped_folder_comes_back_whole_or_is_refused(tmp_path):
    zipped = tmp_path / "out.zip"
    with atomic_folder(zipped) as folder:
        write_square(folder / "sub/table.tsv", np.eye(1, dtype=int), ["ä"])
    with checked_folder(zipped) as folder:
        assert (folder / "sub/table.tsv").read_text() == "sample\tä\nä\t1\n"
    assert list(tmp_path.iterdir()) == [zipped]
    zipped.write_bytes(zipped.read_bytes()[:-30])
    with pytest.raises(CoassignError, match=r"out\.zip is damaged"), checked_folder(zipped):
        pass


def test_a_file_saved_during_the_run_survives_publishing(tmp_path):
    source, outdir = tmp_path / "source", tmp_path / "out"
    source.write_text("content")
    publish(outdir, {"figures/a/b.png": source}, "all", {})
    (outdir / "figures/a/mine.svg").write_text("mine")
    publish(outdir, {"figures/c.png": source}, "all", {})
    with pytest.raises(CoassignError, match="did not write"):
        publish(outdir, {"figures/a/mine.svg": source}, "all", {})
    assert (outdir / "figures/a/mine.svg").read_text() == "mine"


def test_an_interrupted_publish_is_recognisable_and_can_be_finished(tmp_path):
    source, outdir = tmp_path / "source", tmp_path / "out"
    source.write_text("content")
    publish(outdir, {"store/a": source}, "coclustering", {"format_version": 1})
    with patch("shutil.move", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        publish(outdir, {"store/b": source}, "coclustering", {"format_version": 1})
    with pytest.raises(CoassignError, match="no finished results"):
        load(outdir)
    refuse_foreign_files(outdir)
    publish(outdir, {"store/c": source}, "coclustering", {"format_version": 1})
    assert [path.name for path in (outdir / "store").iterdir()] == ["c"]


@pytest.mark.parametrize("next_name", ["results.xlsx", "report.html"])
def test_a_published_file_that_was_edited_is_not_lost(tmp_path, next_name):
    source, outdir = tmp_path / "source", tmp_path / "out"
    source.write_text("content")
    publish(outdir, {"results.xlsx": source}, "all", {})
    (outdir / "results.xlsx").write_text("with my notes")
    with pytest.raises(CoassignError, match=r"results\.xlsx.* changed after the last run"):
        publish(outdir, {next_name: source}, "all", {})
    with pytest.raises(CoassignError, match="changed after the last run"):
        refuse_edited_files(outdir)
    (outdir / "results.xlsx").rename(outdir / "notes.xlsx")
    publish(outdir, {next_name: source}, "all", {})
    assert (outdir / next_name).read_text() == "content"
