"""The pages on notebooks and on the user's own method, as they are written."""

from manual import Reader


def test_in_a_notebook(tmp_path):
    reader = Reader(tmp_path)
    reader.follow("notebooks.md")
    session = reader.python
    assert session["model"].n_clusters_ == session["verdict"].k == 3
    assert session["scores"].loc["silhouette", "p_value"] == 1 / 40
    assert set(session["by_distance"].labels_) == {0, 1, 2}
