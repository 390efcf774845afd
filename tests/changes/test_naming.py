"""Names, colours and `within` stay with their samples, or the run stops with the cure."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from coassign.changes.naming import Naming
from coassign.changes.within import members_code
from coassign.errors import CoassignError
from coassign.inputs.subsets import SubsetRules
from coassign.settings.parse import parse_settings
from coassign.store.files import read_rows, write_json
from coassign.store.tables import name_clusters, write_rows

BASAL, LUMINAL, NORMAL = (
    [f"{g}{i}" for i in range(n)] for g, n in zip("BLN", (12, 11, 9), strict=True)
)
FIRST, SWAPPED = [BASAL, LUMINAL, NORMAL], [LUMINAL, BASAL[2:], NORMAL]
NAMES = {1: "Basal", 2: "Luminal", 3: "Normal"}
MENDED = {1: "Luminal", 2: "Basal", 3: "Normal"}
TABLE = Path("results/tables/assignments.tsv")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def publish(clusters, looks=None, outdir="results"):
    given = {"input": {"matrix": "m.tsv"}, "report": {"clusters": looks or {}}}
    config = parse_settings(given).model_dump(mode="json")
    rest = dict.fromkeys(["candidate", "consensus", "share", "next_cluster", "firmness", "name"])
    rows = [{"sample": s, "cluster": n} | rest for n, own in enumerate(clusters, 1) for s in own]
    (table := Path("work/assignments.tsv")).unlink(missing_ok=True)
    write_rows(table, rows)
    name_clusters(table.parent, {n: c["name"] for n, c in config["report"]["clusters"].items()})
    naming = Naming(table, config, Path(outdir))
    naming.check()
    write_json(Path(outdir, "provenance.json"), {"settings": config})
    shutil.copytree("work", Path(outdir, "tables"), dirs_exist_ok=True)
    return list(map(str, naming.notes()))


def cures(*args, **more):
    with pytest.raises(CoassignError) as stop:
        publish(*args, **more)
    return [yaml.safe_load(each) for each in re.findall(r"clusters: (\{.*?\})\. ", str(stop.value))]


def names(outdir="results"):
    return {row["sample"][0]: row["name"] for row in read_rows(Path(outdir, "tables", TABLE.name))}


@pytest.mark.parametrize("named_before", [NAMES, {}])
def test_names_never_move_and_the_cure_keeps_them(named_before):
    publish(FIRST, named_before)
    for _ in range(2):
        cure = cures(SWAPPED, NAMES)[0]
        assert {n: look if named_before else look["name"] for n, look in cure.items()} == MENDED
    publish(SWAPPED, cure)
    assert names() == {"B": "Basal", "L": "Luminal", "N": "Normal"}
    assert sorted(path.name for path in Path().iterdir()) == ["results", "work"]


def test_a_new_folder_says_which_samples_each_name_went_to():
    publish(FIRST, NAMES)
    assert publish(SWAPPED, NAMES, "other")[0].startswith(
        "Cluster 1 is now 'Basal': 11 samples, 'L0'"
    )


def test_colours_and_shared_names_follow_too():
    publish(FIRST, {1: {"colour": "#112233"}, 2: "Rest", 3: "Rest"})
    [cure, _] = cures(SWAPPED, {1: {"colour": "#112233"}, 2: "Rest", 3: "Rest"})
    assert cure == {1: "Rest", 2: {"colour": "#112233"}, 3: "Rest"}


def test_renaming_and_small_changes_go_through():
    publish(FIRST, NAMES)
    assert publish(FIRST, MENDED)[0].startswith("Cluster 1 is now 'Luminal': 12 samples, 'B0'")
    publish([[*BASAL[1:], "new"], [*LUMINAL, BASAL[0]], NORMAL], MENDED | {3: "007"})
    assert names()["N"] == "007"


def test_a_merged_cluster_takes_a_name_only_by_its_code():
    publish(FIRST, NAMES)
    merged = [BASAL + LUMINAL, NORMAL]
    followed, pinned = cures(merged, NAMES)
    assert followed == {2: "Normal"}
    publish(merged, pinned)
    assert cures(FIRST, pinned, "elsewhere")


def test_a_name_without_a_cluster_is_pointed_out():
    assert "'Ghost' to cluster 7" in publish(FIRST, NAMES | {7: "Ghost"})[-1]
    assert len(publish([BASAL + LUMINAL + NORMAL], NAMES)) == 3
    assert set(names().values()) == {"NA"}


def within(**given):
    config = {"input": {"matrix": "m", "within": {"results": "results", **given}}}
    return parse_settings(config).input.within


def checked(**given):
    return members_code(within(**given), {"input.within": TABLE}, Path("child"))


def publish_child(code, samples):
    publish([samples[:5], samples[5:]], outdir="child")
    settings = {"input": {"within": {"cluster": [1], "level": None}}, "report": {}}
    write_json(Path("child/provenance.json"), {"settings": settings} | code)


@pytest.mark.parametrize("has_code", [True, False])
def test_within_stops_when_its_members_change(has_code):
    publish(FIRST)
    code = checked(cluster=1)
    publish_child({"within_members": code} if has_code else {}, BASAL)
    assert checked(cluster=1) == code
    publish(SWAPPED)
    with pytest.raises(CoassignError, match=r"lost 12.*gained 11.*cluster: \[2\]") as stop:
        checked(cluster=1)
    for cluster, code in zip((2, 1), re.findall(r"members: (\S+)\.", str(stop.value)), strict=True):
        assert checked(cluster=cluster, members=code) == code


def test_within_stops_when_its_cluster_only_grows():
    publish(FIRST)
    publish_child({"within_members": checked(cluster=1)}, BASAL)
    publish([BASAL + LUMINAL[:1], LUMINAL[1:], NORMAL])
    with pytest.raises(CoassignError, match="gained 1: 'L0'"):
        checked(cluster=1)


def test_within_takes_a_name_and_misses_no_member():
    publish(SWAPPED, MENDED)
    subset = SubsetRules({}, within(cluster="basal"), TABLE)
    chosen = subset.choose(None, [*NORMAL, *BASAL[4:]], excluded=["B2"])
    assert (chosen.places, chosen.lacking) == (list(range(9, 17)), ["B3"])
    with pytest.raises(
        CoassignError, match=r"lacks 1 of the cluster's 10 samples, 'B2', but has 'b2'"
    ):
        subset.choose(None, ["b2", *BASAL[3:]])
    with pytest.raises(CoassignError, match="are 1 Luminal, 2 Basal, 3 Normal"):
        SubsetRules({}, within(cluster="Her2"), TABLE).choose(None, BASAL)
