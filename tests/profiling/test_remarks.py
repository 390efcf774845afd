"""Which warnings are only remarks, in a study of three against three."""

import numpy as np
import pytest
from chain import Scripts
from pipeline import TINY
from synthetic import write_study

from coassign.store.files import read_json


def remarks(folder, depth=1.3, named=True, twin=False):
    """The first strain's cultures are nearly alike, and are sequenced `depth` times as deeply."""
    rng, strain = np.random.default_rng(0), np.repeat([0, 1], 3)
    spread = np.where(strain, 0.3, 0.3 if twin else 0.02)[:, None]
    logs = rng.normal(6, 1, (2, 300))[strain] + spread * rng.normal(size=(6, 300))
    logs[1] = logs[0] if twin else logs[1]
    shares = np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)
    counts = rng.poisson(1e6 * np.where(strain, 1, depth)[:, None] * shares)
    files = write_study(folder, counts, strain) | ({} if named else {"classes": []})
    made = Scripts(folder, TINY | {"input": files, "preprocess": "rnaseq_counts", "k": [2]})
    verdict = read_json(made.output(made.jobs("conclude")[0].address) / "verdict.json")
    return {each["kind"]: each["remark"] for each in verdict["warnings"]}


@pytest.mark.parametrize(
    ("study", "technical", "replicates"),
    [
        ({}, True, True),
        ({"depth": 5}, False, True),
        ({"named": False}, True, False),
        ({"twin": True}, True, False),
    ],
)
def test_only_a_large_gap_in_depth_or_an_unexplained_repeat_is_a_warning(
    tmp_path, study, technical, replicates
):
    found = remarks(tmp_path, **study)
    assert (found["technical"], found["replicates"]) == (technical, replicates)
