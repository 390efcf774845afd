"""Read a table of projects, and after the run put a row for each into one MultiQC table."""

import csv
import json
import re
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import coassign

COLUMNS = ("project", "matrix", "sample_sheet", "config")
ERROR_MARK = "coassign error: "
STARTED = time.time()


@dataclass
class Project:
    name: str
    config: dict[str, Any] | None = None
    refusal: str = ""
    """Why it has no config."""

    @property
    def row(self) -> str:
        return f"multiqc/rows/{self.name}.json"

    @property
    def is_finished(self) -> bool:
        return self.config is not None and Path(self.row).exists()

    def failure(self) -> str:
        """Give the refusal, or else the message that one of this run's jobs left in its log."""
        if self.refusal:
            return self.refusal
        logs = Path("results", self.name, "logs")
        for log in logs.glob("*/*.log"):
            if log.stat().st_mtime >= STARTED:
                text = log.read_text("utf-8", "replace")
                if ERROR_MARK in text:
                    return text.rpartition(ERROR_MARK)[2].strip()
        return f"It did not finish. See {logs} and Snakemake's log."


def read(table: str, house: str) -> list[Project]:
    """Give each line's project. A fault in one line leaves out that project alone."""
    with Path(table).open(encoding="utf-8-sig", newline="") as file:
        header, *lines = (
            [cell.strip() for cell in line] for line in csv.reader(file, delimiter="\t")
        )
    if "project" not in header or len(set(header) & set(COLUMNS)) < len(list(filter(None, header))):
        sys.exit(f"{table} must be tab-separated, and its columns among: {', '.join(COLUMNS)}.")
    rows = [dict(zip(header, line, strict=False)) for line in lines if any(line)]
    uses = Counter(row.get("project", "").casefold() for row in rows)
    return [_project(row, house, uses) for row in rows]


def _project(row: dict[str, str], house: str, uses: Counter[str]) -> Project:
    name = row.get("project", "")
    if not re.fullmatch(r"\w[\w .-]*", name):
        return Project(name, refusal="A name may have letters, digits, spaces, . - and _ only.")
    if uses[name.casefold()] > 1:
        return Project(name, refusal="Two projects have this name, and would share a folder.")
    own_config = [row["config"]] if row.get("config") else []
    files = {key: row[key] for key in ("matrix", "sample_sheet") if row.get(key)}
    title, places = {"report": {"title": name}}, {"input": files, "outdir": f"results/{name}"}
    try:
        return Project(name, coassign.checked_config(house, title, *own_config, places))
    except coassign.CoassignError as error:
        return Project(name, refusal=str(error))


def forget_rows(projects: list[Project]) -> None:
    """Remove the last run's rows, so that none passes for this run's."""
    for project in projects:
        if project.config:
            Path(project.row).unlink(missing_ok=True)


def summarise(projects: list[Project]) -> None:
    """Write the MultiQC report, and exit with each failed project's cause if there are any."""
    content, rows, failures = {"id": "coassign", "plot_type": "table"}, {}, []
    for project in projects:
        if project.is_finished:
            content = json.loads(Path(project.row).read_bytes())
            [row] = content["data"].values()
        else:
            row = {"status": "failed", "sentence": escape(project.failure())}
            failures.append(f"Project {project.name} failed: {project.failure()}")
        rows[escape(project.name)] = row
    table = Path("multiqc/projects_mqc.json")
    table.parent.mkdir(exist_ok=True)
    table.write_text(json.dumps(content | {"data": rows}))
    options = ["--force", "--fullnames", "--no-version-check", "--no-ai", "--outdir", "multiqc"]
    subprocess.run([sys.executable, "-m", "multiqc", *options, table], check=True)
    if failures:
        print(*failures, sep="\n", file=sys.stderr)
        sys.exit(1)
