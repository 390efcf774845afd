"""Stop a run in which `input.within` would come to mean other samples."""

from collections.abc import Mapping
from pathlib import Path

from coassign.changes.answers import published_in
from coassign.changes.matching import Clusters
from coassign.changes.naming import code_of
from coassign.errors import CoassignError, some
from coassign.inputs.subsets import earlier_clusters
from coassign.settings.study import Within


def members_code(within: Within | None, files: Mapping[str, Path], last: Path) -> str | None:
    """Give the code of the samples that `within` means, unless the `last` results had others."""
    if not within:
        return None
    by_sample, numbers = earlier_clusters(files["input.within"], within)
    now = Clusters(by_sample)
    members, code = now.members(*numbers), code_of(now.members(*numbers))
    provenance, before = published_in(last)
    asked = provenance.get("settings", {}).get("input", {}).get("within") or {}
    is_asked_again = all(asked.get(key) == getattr(within, key) for key in ("cluster", "level"))
    used = set(before.by_sample) if is_asked_again else set()
    # Older results have no code, and other settings may have left members out of their tables.
    recorded = provenance.get("within_members", code if used <= members else "")
    if code == (within.members or (recorded if is_asked_again else code)):
        return code
    changes = cure = ""
    for verb, names in ("lost", used - members), ("gained", members - used):
        if used and names:
            changes += f" It has {verb} {len(names):,}: {some(sorted(names))}."
    heirs = [n for n in now.numbers if 2 * len(now.members(n) & used) > len(now.members(n))]
    if heirs and heirs != numbers:
        cure = (
            " To follow the samples that were used, write in within: "
            f"cluster: [{', '.join(heirs)}], members: {code_of(now.members(*heirs))}."
        )
    raise CoassignError(
        f"Setting input.within: cluster {' and '.join(map(str, within.cluster))} of "
        f"{within.results} no longer has the samples that were used.{changes}{cure} To take it as "
        f"it is now, write in within: members: {code}."
    )
