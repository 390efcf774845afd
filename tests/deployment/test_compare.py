"""Keeping a result, rerunning and comparing, as the facility's page writes it."""

import subprocess

import pytest
import yaml
from manual import Reader, written
from pipeline import TINY


def test_the_exit_status_says_whether_the_answer_is_the_same(copy):
    reader, commands = Reader(copy, copy), written("facility.md", "coassign compare sent")
    (copy / "study.yaml").write_text(yaml.safe_dump(TINY | {"report": {"title": "Sent"}}))
    said = reader.run("bash", "-ec", commands)
    assert "Since the last run" not in said
    assert (
        "The answer is the same.\n\nSettings\n  report.title: Cluster validation -> Sent\n" in said
    )

    reader.run("coassign", "run", "--config", "study.yaml", "--use", "2", "--", "verdict")
    with pytest.raises(subprocess.CalledProcessError) as differs:
        reader.run("bash", "-ec", commands.splitlines()[-1])
    assert differs.value.returncode == 1
    assert differs.value.output.startswith("The answer differs. k went from 3 to 2, since clusters")
