"""What a rerun says has changed, and `coassign compare`. The expected moves are planted."""

import json
import random
import shutil

import pytest
from click.testing import CliRunner
from reference import ROOT

from coassign.changes.answers import AnswerChange, PublishedAnswer, since_last
from coassign.changes.matching import Clusters
from coassign.cli.main import main
from coassign.store.archives import read_fits, read_runs, write_fits, write_runs
from coassign.store.files import checksum, read_json, write_json
from coassign.store.layout import stored_fits, stored_runs

STORED = ROOT / "tests/data/stored"
RELEASED = sorted(path.name for path in STORED.iterdir() if path.is_dir())
A, B, C = (
    [f"{letter}{i}" for i in range(n)] for letter, n in zip("abc", (30, 12, 10), strict=True)
)


def answer(*clusters, noise=(), status=None, positions=None):
    status = status or ("structure" if len(clusters) > 1 else "none")
    verdict = {"status": status, "k": len(clusters), "pattern": "gradient" if positions else "none"}
    numbers = {name: str(n) for n, members in enumerate(clusters, 1) for name in members}
    found = Clusters(numbers | dict.fromkeys(noise, "NA"))
    return PublishedAnswer(verdict, found, positions or {}, "sample")


def said(old, new):
    return " ".join(AnswerChange(old, new).sentences())


def compare(old, new):
    done = CliRunner().invoke(main, ["compare", str(old), str(new)])
    return done.exit_code, done.output


def rewritten(folder, name, edit):
    """As if a run had written it so."""
    (folder / name).write_text(edit((folder / name).read_text()))
    restated(folder, name)


def restated(folder, *names):
    provenance = read_json(folder / "provenance.json")
    provenance["files"] |= {name: checksum(folder / name) for name in names}
    write_json(folder / "provenance.json", provenance)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (
            answer(A[4:], A[:4] + B + C),
            "k went from 3 to 2, since clusters 2 and 3 joined. 4 other samples moved.",
        ),
        (
            answer(A[:17], A[17:], B, C),
            "k went from 3 to 4, since cluster 1 split into the new 1 and 2. "
            "By size, cluster 2 is now 3 and cluster 3 is now 4.",
        ),
        (
            answer(A + C[:5], B + C[5:]),
            "k went from 3 to 2, since cluster 3 broke up. 10 other samples moved.",
        ),
        (
            answer(A, B),
            "k went from 3 to 2, since cluster 3 was left out. 10 samples were left out.",
        ),
        (
            answer(A, B, C, ["d0", "d1"]),
            "k went from 3 to 4, since a new cluster 4 formed. 2 samples were added.",
        ),
        (
            answer(B + C, A[:16], A[16:]),
            "k is still 3, but cluster 1 split into the new 2 and 3, and clusters 2 and 3 joined.",
        ),
        (answer(A[1:], B + A[:1], C), "1 sample moved."),
        (answer(A[2:], B, C, noise=A[:2]), "2 samples moved."),
        (answer(A + B + C), "The verdict went from 3 clusters to no clusters."),
        (
            answer(A[:3], status="too_few"),
            "The verdict went from 3 clusters to too few samples to test. "
            "49 samples were left out.",
        ),
        (answer(["x"], ["y"]), "The two results have no sample in common."),
    ],
)
def test_each_kind_of_change_is_told(new, expected):
    assert said(answer(A, B, C), new) == expected
    assert not AnswerChange(answer(A, B, C), new).is_same


def test_other_numbers_are_told_but_are_the_same_answer():
    change = AnswerChange(answer(A, B, C), answer(A, C, B))
    assert change.is_same
    assert change.sentences() == ["By size, cluster 2 is now 3 and cluster 3 is now 2."]


def test_a_grouping_that_is_described_without_structure_is_told():
    plain, described = answer(A + B), answer(A, B, status="none")
    assert said(plain, described) == "A grouping into 2 clusters is now described."
    assert said(described, plain) == "A grouping into 2 clusters is no longer described."
    assert not AnswerChange(plain, described).is_same


def test_a_gradient_may_be_reversed_but_not_reordered():
    along, back, other = (
        answer(A, positions={name: float(place(i)) for i, name in enumerate(A)})
        for place in (lambda i: i, lambda i: -i, lambda i: abs(i - 14.5))
    )
    assert said(along, back) == "" and AnswerChange(along, back).is_same
    assert said(along, other) == "The positions along the gradient changed (correlation 0.00)."
    assert not AnswerChange(along, other).is_same
    assert said(answer(A), along) == "The verdict went from no clusters to a gradient."


def test_two_answers_are_the_same_just_when_their_clusters_are_equal_sets():
    rng, seen = random.Random(0), set()
    for _ in range(3000):
        drawn = [[rng.randrange(4) for _ in range(5)] for _ in range(2)]
        groups = [[{i for i, n in enumerate(each) if n == g} for g in range(4)] for each in drawn]
        sets = [(noise, set(map(frozenset, filter(None, rest)))) for noise, *rest in groups]
        if all(len(clusters) > 1 for _, clusters in sets):
            change = AnswerChange(*(answer(*clusters, noise=noise) for noise, clusters in sets))
            assert change.is_same == (sets[0] == sets[1])
            assert change.is_same or change.sentences()
            seen.add(change.is_same)
    assert seen == {True, False}


@pytest.mark.parametrize("old", RELEASED)
@pytest.mark.parametrize("new", RELEASED)
def test_every_released_format_is_compared_with_every_other(old, new):
    status, output = compare(STORED / old, STORED / new)
    # The first two have the same C and E, which came from other settings.
    assert status == (old != new and {old, new} != {"format_1", "format_2"}), output
    assert ("Settings" in output) == (old != new)


def test_the_whole_of_it(tmp_path):
    new = shutil.copytree(old := STORED / "format_3", tmp_path / "new")
    rewritten(new, "tables/assignments.tsv", lambda text: text.replace("old0\t1", "old0\t2"))
    provenance = read_json(new / "provenance.json")
    provenance["settings"] |= {"seed": 2, "a_later_setting": []}
    provenance["settings"]["methods"][0]["distance"] = "pearson"
    provenance["inputs"]["matrix"]["sha256"] = 64 * "0"
    provenance["environment"]["versions"]["numpy"] = "9.0"
    write_json(new / "provenance.json", provenance)
    sentence = read_json(old / "verdict.json")["sentence"]
    assert compare(old, new) == (
        1,
        f"""The answer differs. 1 sample moved.

Settings
  seed: 1 -> 2
  methods.ward.distance: euclidean -> pearson

Inputs
  matrix: old.tsv (SHA-256 15c5a8a5ac1b) -> old.tsv (SHA-256 000000000000)

Versions
  numpy: 2.4.6 -> 9.0

Verdicts
  Old: {sentence}
  New: {sentence}

Old clusters in rows against new ones, by their shared samples
          1    2
      1   9*   1
      2   0   10*
  * One of the two holds most of the other.

The samples that moved
  from old 1 to new 2: 'old0'
""",
    )


def test_without_a_verdict_the_methods_labels_are_the_answer(tmp_path):
    new = shutil.copytree(STORED / "format_2", tmp_path / "new")
    fits, runs = read_fits(new / stored_fits("ward")), read_runs([new / stored_runs("ward")])
    fits.labels[2][0] = 3 - fits.labels[2][0]
    runs.labels[2][0] = runs.labels[2][1]
    write_fits(new / stored_fits("ward"), fits)
    write_runs(new / stored_runs("ward"), runs)
    restated(new, stored_fits("ward"), stored_runs("ward"))
    status, output = compare(STORED / "format_1", new)
    assert status == 1 and "stored format: 1 -> 2" in output
    assert output.endswith(
        "Methods\n  ward, k = 2: 1 sample moved. "
        "The resamples' labels, from which C and E are counted, differ.\n"
    )


def test_a_verdict_of_format_1_has_no_pattern(tmp_path):
    old = shutil.copytree(STORED / "format_2_verdict", tmp_path / "old")
    kept = {k: v for k, v in read_json(old / "verdict.json").items() if k != "pattern"}
    rewritten(old, "verdict.json", lambda _: json.dumps(kept | {"status": "none", "k": 1}))
    assert "from no clusters to 2 clusters" in compare(old, STORED / "format_2_verdict")[1]


@pytest.mark.parametrize("name", ["provenance.json", "verdict.json", "tables/assignments.tsv"])
@pytest.mark.parametrize(
    "spoil", [lambda path: path.unlink(), lambda path: path.write_text('{"format_version": 3}')]
)
def test_a_spoilt_result_is_neither_the_same_nor_different(tmp_path, name, spoil):
    new = shutil.copytree(STORED / "format_3", tmp_path / "new")
    spoil(new / name)
    status, output = compare(STORED / "format_3", new)
    assert status == 2 and str(new) in output and new.joinpath(name).name in output

    files = {
        name: STORED / "format_3" / name for name in ("verdict.json", "tables/assignments.tsv")
    }
    assert since_last(new, files, read_json(STORED / "format_3/provenance.json")["settings"]) == []
