"""Turn Snakemake's events into a line for each stage, and on a terminal a count of jobs."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from tqdm import tqdm

from coassign.workflow.rules import RULES


def show_progress(events: Iterable[Mapping[str, Any]]) -> None:
    """Show each event that adds something, until they end."""
    stages = {rule.name: rule.stage for rule in RULES.values() if rule.stage}
    # The total is not known at first, and the rules that always run print for themselves.
    counted = {rule.name for rule in RULES.values() if rule.output} - {"prepare"}
    rule, wording = "", "{n} of {total} jobs done ..."
    with tqdm(bar_format=wording, disable=None, leave=False, delay=1e9) as count:
        for event in events:
            if event["event"] == "job_info":
                rule = event["rule_name"]
                count.clear()
                if rule in stages:
                    print(f"{stages.pop(rule)} ...", file=sys.stderr)
            elif event["event"] == "conda":
                print("Building the pinned environment ...", file=sys.stderr)
            elif event["event"] == "progress":
                count.n, count.total = event["done"], event["total"]
            if rule in counted:
                count.refresh()
        count.clear()
