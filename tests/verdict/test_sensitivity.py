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
        "stray_zeros": False,
    }
    return fixed | {"labels": list(labels), "samples": samples}


def repeats(chosen=None, refit=None, stray_zeros=False, **found):
    verdict = SimpleNamespace(
        annotation=SimpleNamespace(variants=[Variant(n, n) for n in found]),
        matrix=SimpleNamespace(samples=SAMPLES),
        grouping=SimpleNamespace(labels=MAIN if chosen is None else chosen),
        data=SimpleNamespace(views=()),
        found=SimpleNamespace(
            status="structure",
            pattern="clusters",
            candidate=MAIN,
            evidence=SimpleNamespace(stray_zeros=stray_zeros),
        ),
        has_structure=True,
        is_described=True,
        is_chosen=chosen is not None,
        k=2,
    )
    return Repeats(verdict, found, {} if refit is None else dict.fromkeys(found, refit))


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


def test_a_variant_that_hides_the_stray_zeros_is_not_held_against_the_answer():
    seen = variant(MAIN) | {"stray_zeros": True}
    found = repeats(stray_zeros=True, scaled=variant(MAIN, pattern="none"), fewer=seen)
    scaled, fewer = rows(found, "sensitivity")
    assert (scaled["status"], scaled["holds"], fewer["holds"]) == (None, None, True)
    assert "stray zeros" in scaled["reason"]
    assert list(found.cautions()) == []


def test_what_was_adjusted_away_is_expected_to_differ():
    assert list(repeats(unadjusted=variant(np.arange(12) % 2 + 1)).cautions()) == []


def test_a_chosen_grouping_holds_only_if_its_own_method_finds_it_again():
    chosen, other = MAIN.clip(max=2), np.arange(12) % 2 + 1
    found = repeats(chosen, chosen, vanished=variant(MAIN, pattern="none"))
    [row] = rows(found, "sensitivity")
    assert (row["ari_chosen"], row["holds"], list(found.cautions())) == (1, True, [])
    found = repeats(chosen, other, same=variant(MAIN))
    [row], [warning] = rows(found, "sensitivity"), found.cautions()
    assert (row["k"], row["ari"], row["holds"], warning.remark) == (3, 1, False, False)
    assert row["ari_chosen"] == pytest.approx(adjusted_rand_score(chosen, other))
    assert "2 chosen clusters were not found again" in warning.message
    assert "automatic answer holds under 1" in warning.message


def test_an_undefined_agreement_with_the_choice_is_not_told_as_zero():
    found = repeats(MAIN.clip(max=2), np.full(12, -3), same=variant(MAIN))
    [row], [warning] = rows(found, "sensitivity"), found.cautions()
    assert row["ari_chosen"] is None
    assert "same: no clusters to compare" in warning.message


def test_given_labels_are_neither_said_to_hold_nor_to_be_sensitive():
    found = repeats(MAIN.clip(max=2), same=variant(MAIN))
    [row] = rows(found, "sensitivity")
    assert (row["ari"], row["holds"], list(found.cautions())) == (1, None, [])
    assert row["ari_chosen"] == pytest.approx(adjusted_rand_score(MAIN, MAIN.clip(max=2)))


def test_a_variant_that_just_misses_the_level_counts_neither_way():
    missed = variant(MAIN, pattern="none")
    found = repeats(close=missed | {"borderline": True}, far=missed)
    assert [row["holds"] for row in rows(found, "sensitivity")] == [None, False]
