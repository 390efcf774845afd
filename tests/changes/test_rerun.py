"""A rerun's closing lines, from the workflow's own scripts."""

from chain import Scripts
from manual import written
from pipeline import TINY
from synthetic import blobs, write_study


def test_a_rerun_says_what_changed_and_otherwise_nothing(tmp_path, capsys):
    def closing_lines(values):
        Scripts(tmp_path, TINY | {"input": write_study(tmp_path, values, truth)}).publish("verdict")
        return capsys.readouterr().out

    values, truth = blobs(sizes=(20, 8, 6), apart=12)
    assert "Since the last run" not in closing_lines(values)
    assert "Since the last run" not in closing_lines(values)

    values[truth == 2] += [0, 12, -12, 0, 0, 0]
    values[0] += [-12, 12, 0, 0, 0, 0]
    assert f"\n{written('facility.md', 'Since the last run')}" in closing_lines(values)
