import numpy as np
import pandas as pd
import pytest
from synthetic import blobs, write_study

from coassign.settings.parse import parse_settings
from coassign.workflow.checking import Checked
from coassign.workflow.preparing import Sources


@pytest.fixture
def read(tmp_path):
    """`sheet` has further columns, and `given` further keys of `input`. It keeps the last facts."""

    def dataset(sheet=None, given=None, sizes=(8, 7, 5), **config):
        values, truth = blobs(sizes)
        files, samples = (
            write_study(tmp_path, values, truth),
            [f"s{i:02}" for i in range(len(truth))],
        )
        columns = {"id": samples, "group": np.array(list("BTN"))[truth], **(sheet or {})}
        pd.DataFrame(columns).to_csv(files["sample_sheet"], index=False)
        if "views" in (given or {}):
            del files["matrix"]
            config["preprocess"] = "auto"
        settings = parse_settings({"input": files | (given or {}), "preprocess": "none", **config})
        sources = Sources(settings)
        found = sources.read(sources.key)
        dataset.facts = Checked(found, "", settings, "all").facts
        return found

    return dataset
