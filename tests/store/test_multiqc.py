from coassign.store.multiqc import multiqc_content

VERDICT = {"status": "none", "pattern": "none", "k": None, "warnings": [], "sentence": "None."}


def test_analyses_of_one_title_get_rows_of_their_own():
    found = [multiqc_content(VERDICT | {"p_value": p}, "Run 7")["data"] for p in (0.2, 0.3, 0.3)]
    [one], [other], [again] = found
    assert one != other == again and one.endswith(" Run 7")
