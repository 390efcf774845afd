"""Name the user's files by their bytes, without parsing them."""

from pathlib import Path

from coassign.changes.within import members_code
from coassign.settings.parse import parse_settings
from coassign.store.files import write_json
from coassign.store.publishing import refuse_edited_files, refuse_foreign_files
from coassign.workflow.preparing import Sources
from coassign.workflow.script import Spec, run


def main(spec: Spec, files: list[Path], output: Path) -> None:
    refuse_foreign_files(Path(spec["outdir"]))
    refuse_edited_files(Path(spec["outdir"]))
    settings = parse_settings(spec["config"])
    sources = Sources(settings, files)
    members = members_code(settings.input.within, sources.paths, Path(spec["last_results"]))
    write_json(output, {"key": sources.key, "within_members": members, "run": spec["run"]})


if __name__ == "__main__":
    run(main)
