"""One declaration and one script add a rule, as docs/architecture.md shows."""

import os

from manual import written
from pipeline import TINY, run
from synthetic import write_study


def test_the_manuals_rule_runs_once_something_asks_for_its_output(repository, tmp_path):
    with (repository / "workflow/rules/report.smk").open("a") as rules:
        rules.write(f"\n\n{written('architecture.md', 'rule count_members')}")
    script = written("architecture.md", "# scripts/count_members.py")
    (repository / "scripts/count_members.py").write_text(script)
    write_study(study := tmp_path / "study")
    (study / "mine.smk").write_text(
        "rule mine:\n"
        "    input: lambda _: undated(rules.count_members.output, **study().outcome)\n"
        "    output: 'members.tsv'\n"
        "    shell: 'cp {input:q}/members.tsv {output}'\n"
    )
    env = os.environ | {"PYTHONPATH": str(repository / "src")}
    run(study, TINY | {"custom_rules": ["mine.smk"]}, env=env)
    rows = (study / "members.tsv").read_text().splitlines()
    assert rows == ["cluster\tsize", "1\t8", "2\t7", "3\t5"]
