"""Damage, full disks, broken plotting and odd names."""

import os
import re
import shutil
import time
from contextlib import suppress

import pytest
from pipeline import MORE, QUICK, TINY, published, python, run, tables, with_modules
from reference import ROOT
from synthetic import write_study

import coassign


def failure(folder, config, *arguments, **options):
    said = run(folder, config, *arguments, fails=True, **options).stderr
    assert "Traceback" not in said
    return said.partition("Error: ")[2]


def assert_whole(outdir, base):
    assert published(outdir) == published(base / "results")
    assert coassign.load(outdir).runs("ward", 2).shape == (10, 20)


def truncated(content):
    return content[:-40]


def altered(content):
    middle = content.index(b"k3.npy") + 60
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [truncated, altered])
def test_a_damaged_shard_is_never_counted(copy, base, damage):
    for shard in copy.glob("results/work/*/*/shards/0-5.npz"):
        shard.write_bytes(damage(shard.read_bytes()))
    said = re.match(r"(.*0-5\.npz) is damaged.*\nLog: (.*)", failure(copy, MORE, *QUICK))
    assert "Error in rule" in (copy / said[2]).read_text()
    assert_whole(copy / "results", base)
    (copy / said[1]).unlink()
    run(copy, MORE, *QUICK)
    runs = coassign.load(copy / "results").runs("ward", 2)
    assert (runs[:10] == coassign.load(base / "results").runs("ward", 2)).all()


@pytest.mark.parametrize("pattern", ["**/tables/consensus.tsv", "**/dataset/store/matrix.npz"])
def test_damaged_work_is_never_published(copy, base, pattern):
    [file] = (copy / "results/work").glob(pattern)
    file.write_bytes(truncated(file.read_bytes()))
    assert "is damaged" in failure(copy, TINY)
    assert_whole(copy / "results", base)


def test_a_disk_that_fills_at_any_point(copy, base, mount):
    disk = mount(copy / "disk", "-t", "tmpfs", "-o", "size=64m", "tmpfs")
    outdir, filler = shutil.move(copy / "results", disk / "results"), disk / "filler"
    with suppress(OSError), filler.open("wb") as file:
        while True:
            file.write(bytes(4096))
    command = ["coassign", "run", "--config", "config.yaml", "--outdir", outdir, *QUICK]
    # Also writes the config.
    assert "No space left on device" in failure(copy, MORE, "--outdir", outdir, *QUICK)
    failed_in = set()
    while True:
        assert_whole(outdir, base)
        os.truncate(filler, filler.stat().st_size - 24_576)
        done = python(copy, *command)
        if done.returncode == 0:
            break
        assert "No space left on device" in done.stderr, done.stderr
        assert "Traceback" not in done.stderr
        failed_in.add(done.stderr.partition("Error: ")[0])
    assert len(failed_in) > 1
    assert coassign.load(outdir).runs("ward", 2).shape == (15, 20)


def test_a_read_only_disk(copy, mount):
    mount(copy / "disk", "-t", "tmpfs", "-o", "ro", "tmpfs")
    assert failure(copy, TINY, "--outdir", "disk").startswith("Cannot write in disk: Read-only")


def test_a_folder_that_cannot_be_made(copy):
    said = failure(copy, TINY, "--outdir", "matrix.tsv/below")
    assert said.startswith("Cannot write in matrix.tsv/below: Not a directory")


def test_a_plotting_fault_loses_no_table(copy, base):
    (copy / "broken/matplotlib").mkdir(parents=True)
    (copy / "broken/matplotlib/__init__.py").write_text("raise RuntimeError('no fonts')")
    config = TINY | {"input": TINY["input"] | {"technical": ["group"]}}
    said = failure(copy, config, env=with_modules(copy / "broken"))
    assert "failed: RuntimeError: no fonts" in said
    finished = copy / re.search("The finished tables are in (results/work/.*)", said)[1]
    assert "group" in (finished / "technical.tsv").read_text()
    assert "technical" in (copy / re.search("The verdict is (.*)", said)[1]).read_text()
    assert_whole(copy / "results", base)


def test_someone_elses_report_is_not_overwritten(copy):
    (copy / "theirs").mkdir()
    (copy / "theirs/report.html").write_text("theirs")
    assert "'report.html'" in failure(copy, TINY, "--outdir", "theirs")
    options = ["-s", ROOT / "Snakefile", "-c1", "--configfile", "config.yaml"]
    done = python(copy, "snakemake", *options, "--config", "outdir=theirs")
    assert "'report.html', which coassign did not write" in done.stderr
    assert (copy / "theirs/report.html").read_text() == "theirs"


def test_plain_snakemake_names_the_setting_of_a_missing_input(copy):
    (copy / "sheet.csv").unlink()
    done = python(copy, "snakemake", "-s", ROOT / "Snakefile", "-c1", "--configfile", "config.yaml")
    assert done.returncode
    assert "Setting input.sample_sheet: sheet.csv does not exist" in done.stderr


def test_names_stay_text_and_results_stay_in_their_folder(base, tmp_path):
    odd = "-{x} <y> 'ä' \"b\" $(touch made) `touch made`; *"
    write_study(tmp_path / odd)
    # A clock that was ahead, or an archive from another time zone.
    os.utime(tmp_path / odd / "sheet.csv", (0, time.time() + 86_400))
    (tmp_path / odd / "sheet.csv").rename(tmp_path / "sheet.csv")
    config = TINY | {
        "input": TINY["input"] | {"matrix": f"{odd}/matrix.tsv"},
        "outdir": f"{odd}/{{data}}",
        "report": {"title": f"../../{odd}"},
    }
    done = run(tmp_path, config)
    outdir = tmp_path / config["outdir"]
    assert tables(outdir) == tables(base / "results")
    assert {path.name for path in tmp_path.iterdir()} == {
        ".snakemake",
        "config.yaml",
        "sheet.csv",
        odd,
    }
    assert {path.name for path in (tmp_path / odd).iterdir()} == {"matrix.tsv", "{data}"}

    assert "Clustering resamples ...\n" in done.stderr
    assert all(line.endswith(" ...") for line in done.stderr.splitlines())
    assert "\nThe 20 samples fall into 3 clusters" in done.stdout
    assert "verdict.json" not in done.stdout, "A remark is printed, or not spoken of."
    assert done.stdout.endswith(f"Report: {outdir}/report.html\n")
