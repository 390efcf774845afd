import numpy as np
import pytest
import reference
from told import said

from coassign.coclustering.matrices import cocluster
from coassign.errors import CoassignError
from coassign.inputs.imported import code_labels, read_runs


def read(tmp_path, text, *arguments, **options):
    (tmp_path / "runs.csv").write_text(text)
    return read_runs(tmp_path / "runs.csv", *arguments, **options)


def test_the_peers_runs_give_its_matrix_in_the_order_of_the_matrix():
    want = reference.expected("consensus/dense")
    runs = read_runs(reference.path("consensus/dense.runs.tsv"), want["items"][::-1])
    got = cocluster(runs.labels["imported"][4]).C
    np.testing.assert_array_equal(got[::-1, ::-1], want["k4"]["consensus_matrix"])
    assert said(runs) == []


def test_as_r_and_pandas_write_them(tmp_path):
    text = '"","Method","run","K","a","b","c"\n"1","x",1,2,1.0,1,0\n"2","y",1,2,B,NA,-1\n'
    runs = read(tmp_path, text, ["c", "b", "a", "d"], unassigned=["0"])
    assert runs.labels["x"][2].tolist() == [[-2, 1, 1, -1]]
    assert runs.labels["y"][2].tolist() == [[-2, -1, 1, -1]]
    assert "lacks 1 sample, never eligible: 'd'" in said(runs)[0]


def test_zero_is_a_cluster_unless_listed_and_a_surplus_is_noted(tmp_path):
    runs = read(tmp_path, "run,k,a,b,c\n1,2,0,1,2\n")
    assert runs.labels["imported"][2].tolist() == [[1, 2, 3]]
    assert "input.unassigned" in said(runs)[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run,a,b\n1,1,2\n", "It needs `run`, `k`"),
        ("run,k,a,b\n1,2,1,2\n1,2,2,1\n", "line 3 repeats run '1'"),
        ("run,k,a,b\n1,two,1,2\n", "k is 'two'"),
        ("run,k,a,a\n1,2,1,2\n", "repeats the name 'a'"),
        ("run,k,a,b,z\n1,2,1,2,1\n", "'z', which the matrix lacks"),
        ("run,k,a,b\n1,2,0.25,2\n", "'0.25' is a fraction"),
    ],
)
def test_faults(tmp_path, text, message):
    with pytest.raises(CoassignError, match=message):
        read(tmp_path, text, ["a", "b"])


def test_many_clusters_keep_their_labels():
    assert code_labels([str(i) for i in range(300)], (), "")[0].tolist() == list(range(1, 301))


def test_subclusters_are_labels_but_other_fractions_are_not():
    labels, names = code_labels(["0", "1.1", "1.2", "2.0", "2.1", "-1", "1.1"], (), "here")
    assert (labels.tolist(), names) == ([1, 2, 3, 4, 5, -2, 2], ["0", "1.1", "1.2", "2.0", "2.1"])
    with pytest.raises(CoassignError, match="fraction"):
        code_labels(["0.1", "0.2", "0.25"], (), "here")
