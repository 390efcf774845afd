"""A failure never looks like a success, and a user's work is never lost."""

import errno
import json
import os
import resource
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from chain import Scripts
from click.testing import CliRunner
from pipeline import QUICK, TINY, python, run
from reference import ROOT
from synthetic import blobs, write_study

from coassign.cli.main import main
from coassign.errors import CoassignError
from coassign.inputs.files import reading_as, require
from coassign.store.archives import read_record, write_record
from coassign.store.folders import atomic_folder, checked_folder
from coassign.store.publishing import publish, refuse_edited_files
from coassign.workflow import script

TWO_BATCHES = str(ROOT / "tests/data/faults/two_batches.tsv")
FEW = {"k": [2, 3], "resampling": {"runs": 4}}
NO_DENSE_CLUSTER = {"algorithm": "density", "min_size": 19}
"""It fits 20 samples, but no resample of them."""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(name, config, *arguments, fails=False):
    Path("c.yaml").write_text(json.dumps(config))
    done = CliRunner().invoke(
        main, [name, "--config", "c.yaml", *arguments], catch_exceptions=False
    )
    assert done.exit_code == fails, done.output
    return done.output


def test_21_nmf_on_centred_values_is_refused_before_any_fit(tmp_path):
    config = {"input": {"matrix": TWO_BATCHES}, "preprocess": ["center"], "methods": ["nmf"]}
    message = "Method 'nmf' gives no result at any k: NMF cannot take negative values"
    assert message in command("check", config, fails=True)
    assert f"Warning: {message}" in command("check", config | {"methods": ["ward", "nmf"]})
    done = run(tmp_path, config, *QUICK, fails=True)
    assert message in done.stderr
    assert "Results" not in done.stdout


def test_check_foresees_more_clusters_than_different_samples(tmp_path):
    values, truth = blobs()
    config = {"input": write_study(tmp_path, values[truth * 7], truth), "k": [4], "methods": "pam"}
    assert "'pam' gives no result at any k: there are fewer" in command("check", config, fails=True)


def publish_coclustering(folder, methods):
    Scripts(folder, FEW | {"input": write_study(folder), "methods": methods}).publish(
        "coclustering"
    )


def test_a_run_in_which_every_resample_fails_publishes_nothing(tmp_path):
    with pytest.raises(SystemExit, match=r"'density' gives no result at any k: .* too few samples"):
        publish_coclustering(tmp_path, [NO_DENSE_CLUSTER])
    assert not (tmp_path / "out/provenance.json").exists()


def test_a_method_that_fails_beside_a_sound_one_is_named(tmp_path, capsys):
    publish_coclustering(tmp_path, ["ward", NO_DENSE_CLUSTER])
    said = capsys.readouterr().out
    assert "Warning: Method 'density' gives no result at any k" in said
    assert "'ward'" not in said


@pytest.fixture
def published(tmp_path):
    source, outdir = tmp_path / "source", tmp_path / "out"
    source.write_text("content")
    finals = dict.fromkeys(["tables/consensus.tsv", "figures/a.png", "store/matrix.npz"], source)
    provenance = {"software": {"coassign": "0"}}
    publish(outdir, finals, "all", provenance)
    return outdir, lambda: publish(outdir, finals, "all", provenance)


@pytest.mark.parametrize("deleted", ["provenance.json", ".published.json"])
@pytest.mark.parametrize("edited", ["tables/consensus.tsv", "figures/a.png", "store/matrix.npz"])
def test_23_an_edit_survives_the_loss_of_either_list(published, edited, deleted):
    outdir, publish_again = published
    (outdir / edited).write_text("content\nmy line")
    (outdir / deleted).unlink()
    with pytest.raises(CoassignError, match=f"'{edited}' changed after the last run"):
        publish_again()
    assert (outdir / edited).read_text() == "content\nmy line"
    (outdir / edited).unlink()
    publish_again()
    assert (outdir / edited).read_text() == "content"


def test_a_note_in_the_provenance_itself_is_not_lost(published):
    outdir, publish_again = published
    path = outdir / "provenance.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"project": "P12"}))
    for refuses in (publish_again, lambda: refuse_edited_files(outdir)):
        with pytest.raises(CoassignError, match=r"'provenance\.json' changed"):
            refuses()


def test_a_folder_of_format_1_without_provenance_loses_no_file_that_differs(published):
    outdir, publish_again = published
    names = json.loads((outdir / ".published.json").read_text())["sha256"]
    (outdir / ".published.json").write_text(json.dumps({"files": list(names)}))
    (outdir / "provenance.json").unlink()
    (outdir / "figures/a.png").write_text("retouched")
    with pytest.raises(CoassignError, match=r"'figures/a\.png', .* did not write"):
        publish_again()


def test_a_publish_that_stopped_half_way_is_not_taken_for_an_edit(published):
    outdir, publish_again = published
    (newer := outdir.with_name("newer")).write_text("newer")
    moves = iter([shutil.move])
    with patch("shutil.move", lambda *paths: next(moves)(*paths)), pytest.raises(StopIteration):
        publish(outdir, dict.fromkeys(["figures/a.png", "store/matrix.npz"], newer), "all", {})
    assert (outdir / "figures/a.png").read_text() == "newer"
    refuse_edited_files(outdir)
    publish_again()
    assert (outdir / "figures/a.png").read_text() == "content"


def test_a_dry_run_notices_what_a_run_would(copy, monkeypatch):
    config = TINY
    monkeypatch.chdir(copy)
    assert "All work is done" in command("run", config, "--dry-run")
    for key, old, new in (("matrix", "\ng0\t", "\ng9\t"), ("sample_sheet", "type 2", "type 3")):
        path = Path(config["input"][key])
        before, dates = path.read_text(), path.stat()
        path.write_text(before.replace(old, new))
        os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        said = command("run", config, "--dry-run")
        assert f"the content of input.{key} changed" in said
        path.write_text(before)
    said = command("run", config | {"input": {"matrix": "matrix.tsv"}}, "--dry-run")
    assert "input.sample_sheet changed from sheet.csv to (none)" in said
    with Path("results/tables/consensus.tsv").open("a") as table:
        table.write("my line\n")
    Path("results/provenance.json").unlink()
    said = command("run", config, "--dry-run", fails=True)
    assert "'tables/consensus.tsv' changed after the last run" in said


@pytest.mark.parametrize("header", [b'{"k": 4}', b'{"K": 3}', b'{"k": 3'])
def test_json_between_jobs_has_a_checksum(tmp_path, header):
    write_record(path := tmp_path / "test.npz", {"k": 3})
    assert read_record(path) == {"k": 3}
    np.savez(path, header=header, sha256=np.load(path)["sha256"])
    with pytest.raises(CoassignError, match=r"test\.npz is damaged"):
        read_record(path)


@pytest.mark.parametrize("name", ["verdict.json", "contents.npz"])
def test_so_has_json_in_a_jobs_folder_and_the_folders_own_list(tmp_path, name):
    with atomic_folder(tmp_path / "job") as folder:
        (folder / "verdict.json").write_text('{"k": 3}')
    (tmp_path / "job" / name).write_text("{}")
    with pytest.raises(CoassignError, match="is damaged"), checked_folder(tmp_path / "job"):
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux keeps to a limit on memory.")
def test_24_a_command_under_a_memory_limit_says_so_in_one_line(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (200 * 2**20,) * 2)

    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = python(tmp_path, "coassign", "check", TWO_BATCHES, preexec_fn=limit, env=one_thread)
    [line] = done.stderr.splitlines()
    assert (done.returncode, line[:22]) == (1, "Error: Memory ran out.")


SHORTAGES = [
    MemoryError(),
    OSError(errno.ENOMEM, "Cannot allocate memory"),
    ImportError("libopenblas.so: failed to map segment from shared object"),
    RuntimeError("can't start new thread"),
]


@pytest.mark.parametrize("error", SHORTAGES)
@pytest.mark.parametrize("name", ["check", "init", "clean", "run"])
def test_so_does_every_command_however_memory_runs_out(name, error):
    with patch("coassign.cli.main.check_input_files", side_effect=error):
        said = command(name, {"input": {"matrix": TWO_BATCHES}}, fails=True)
    assert said.startswith("Error: Memory ran out.")


@pytest.mark.parametrize("error", SHORTAGES)
def test_so_does_a_job_and_no_file_or_extra_is_blamed(error):
    def job(spec):
        with reading_as("HDF5", "x.h5ad", "Save it again."):
            require("h5py", "hdf5", "x.h5ad")

    with (
        patch("coassign.inputs.files.import_module", side_effect=error),
        patch("json.load"),
        pytest.raises(SystemExit, match=r"^coassign error: Memory ran out\."),
    ):
        script.run(job, [])
