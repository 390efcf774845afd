from dataclasses import fields

from coassign.store.multiqc import multiqc_content
from coassign.verdict.record import Verdict

VERDICT = Verdict(
    **dict.fromkeys(each.name for each in fields(Verdict))
    | {
        "status": "none",
        "pattern": "none",
        "k": 1,
        "p_value": 1,
        "warnings": [],
        "sentence": "None.",
    }
)


def name(checksum="ab", seed=1):
    provenance = {
        "settings": {"seed": seed, "report": {"title": "Run 7"}},
        "inputs": {"matrix": {"path": "counts.tsv", "sha256": checksum}},
    }
    [(found, row)] = multiqc_content(VERDICT, provenance)["data"].items()
    assert found.endswith(" Run 7") and row["matrix"] == "counts.tsv"
    return found


def test_analyses_of_one_title_and_one_answer_get_rows_of_their_own():
    assert len({name(), name(), name(checksum="cd"), name(seed=2)}) == 3
