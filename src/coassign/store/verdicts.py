"""Write verdict.json, and read it back with its types."""

from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from coassign.store.files import read_json, write_json
from coassign.verdict.record import Verdict

_ADAPTER = TypeAdapter(Verdict)


def write_verdict(path: Path, verdict: Verdict) -> None:
    content = asdict(verdict)
    if verdict.own_partitions is None:
        del content["own_partitions"]
    write_json(path, content)


def read_verdict(path: Path) -> Verdict:
    return _ADAPTER.validate_python(read_json(path))
