"""Turn Snakemake's events into a line for each stage, and on a terminal a count of jobs."""

import sys
from collections.abc import Iterable, Iterator

from tqdm import tqdm

from coassign.workflow.engine import Event

_STAGES = {
    "fingerprint": "Reading the inputs",
    "verdict_null": "Testing for structure",
    "judge_partitions": "Judging your partitions",
    "cluster_shard": "Clustering resamples",
    "null_shard": "Clustering null data",
    "reduce": "Counting C and E",
    "validate": "Computing indices",
    "figures": "Drawing figures",
    "report": "Writing the report",
}
# Before the checkpoints the total is not known, and the last jobs print for themselves.
_NOT_COUNTED = ("fingerprint", "prepare", "check_settings", "all", "verdict", "coclustering")


def with_progress(events: Iterable[Event]) -> Iterator[Event]:
    """Pass the events on, and show each that adds something."""
    stages, rule, wording = dict(_STAGES), "fingerprint", "{n} of {total} jobs done ..."
    with tqdm(bar_format=wording, disable=None, leave=False, delay=1e9) as count:
        for event in events:
            if event["event"] == "job_info":
                rule = event["rule_name"]
                count.clear()
                if rule in stages:
                    print(f"{stages.pop(rule)} ...", file=sys.stderr)
            elif event["msg"].startswith("Creating conda environment"):
                print("Building the pinned environment ...", file=sys.stderr)
            elif event["event"] == "progress":
                count.n, count.total = event["done"], event["total"]
            if rule not in _NOT_COUNTED and not rule.startswith("publish"):
                count.refresh()
            yield event
        count.clear()
