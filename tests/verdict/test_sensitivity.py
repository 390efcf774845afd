"""Other verdicts beside the main one."""

from dataclasses import astuple
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from coassign.study.dataset import Variant
from coassign.verdict.sensitivity import Repeats

SAMPLES, MAIN = list("abcdefghijkl"), np.repeat([1, 2, 3], 4)


def variant(labels, samples=SAMPLES, pattern="clusters"):
    status = "structure" if pattern == "clusters" else "none"
    fixed = {
        "status": status,
        "pattern": pattern,
        "p_value": 0.01,
        "features": 5,
        "borderline": False,
    }
    return fixed | {"labels": list(labels), "samples": samples}


def repeats(chosen=MAIN, **found):
    verdict = SimpleNamespace(
        annotation=SimpleNamespace(variants=[Variant(n, n) for n in found]),
        matrix=SimpleNamespace(samples=SAMPLES),
        grouping=SimpleNamespace(labels=chosen),
        data=SimpleNamespace(views=()),
        found=SimpleNamespace(status="structure", pattern="clusters", candidate=MAIN),
        has_structure=True,
    )
    return Repeats(verdict, found)


def rows(found, table):
    return [row for name, each in found.tables() if name == table for row in each]


def test_the_same_clusters_under_other_numbers_and_with_fewer_samples_hold():
    found = repeats(renumbered=variant(4 - MAIN), fewer=variant(MAIN[1:], SAMPLES[1:]))
    assert [(row["ari"], row["holds"]) for row in rows(found, "sensitivity")] == [(1, True)] * 2
    assert [row["stays"] for row in rows(found, "variant_samples")] == [True] * 23
    assert list(found.cautions()) == []


def test_clusters_that_merge_or_vanish_are_warned_of():
    merged = MAIN.clip(max=2)
    found = repeats(merged=variant(merged), gone=variant(MAIN, pattern="none"))
    one, other = rows(found, "sensitivity")
    assert one["ari"] == pytest.approx(adjusted_rand_score(MAIN, merged))
    assert (other["k"], other["ari"], other["holds"]) == (1, None, False)
    assert [row["jaccard"] for row in rows(found, "variant_clusters")] == [1, 0.5, 0.5, 0, 0, 0]
    [(kind, message, _)] = map(astuple, found.cautions())
    assert kind == "sensitive"
    assert "2 of 2" in message


def test_what_was_adjusted_away_is_expected_to_differ():
    assert list(repeats(unadjusted=variant(np.arange(12) % 2 + 1)).cautions()) == []


def test_a_solution_of_the_users_choice_does_not_make_the_answer_sensitive():
    found = repeats(MAIN.clip(max=2), same=variant(MAIN))
    [row] = rows(found, "sensitivity")
    assert (row["ari"], row["holds"], list(found.cautions())) == (1, True, [])
    assert row["ari_chosen"] == pytest.approx(adjusted_rand_score(MAIN, MAIN.clip(max=2)))


def test_a_variant_that_just_misses_the_level_counts_neither_way():
    missed = variant(MAIN, pattern="none")
    found = repeats(close=missed | {"borderline": True}, far=missed)
    assert [row["holds"] for row in rows(found, "sensitivity")] == [None, False]
