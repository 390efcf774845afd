"""Where work lives: at a path that changes whenever its content could."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from coassign.settings.names import VARIANT_DIGITS

DIGEST = "[0-9a-f]{16}"
ADDRESS = rf"\d+x\d+x\d+(-p?{DIGEST}|-v[0-9a-f]{{{VARIANT_DIGITS}}})+(/\d+-\d+)?"


@dataclass(frozen=True)
class Facts:
    """What the plan needs to know of the inputs.

    Every address repeats them, so a job on another machine can be planned from its path alone.
    """

    samples: int
    features: int
    units: int
    """The samples, counting replicates as one."""
    matrix: str
    annotation: str = ""
    variants: Sequence[str] = ()
    """The hashes of the other matrices on which the verdict is repeated."""
    partitions: str = ""
    """The hash of the user's partitions."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "variants", tuple(self.variants))

    @staticmethod
    def in_address(address: str) -> "Facts":
        """The annotation's hash is empty for a job that does not depend on it."""
        samples, features, units, *digests = re.split("[x-]", address.partition("/")[0])
        variants = [each[1:] for each in digests if each.startswith("v")]
        own = "".join(each[1:] for each in digests if each.startswith("p"))
        matrix, annotation, *_ = *(each for each in digests[:-1] if each[0] not in "vp"), ""
        return Facts(int(samples), int(features), int(units), matrix, annotation, variants, own)

    def prefix(self, annotated: bool, variant: str | None = None, partitioned: bool = False) -> str:
        """How a job's address begins. One that is annotated may rest on every variant."""
        parts = [f"{self.samples}x{self.features}x{self.units}", self.matrix]
        parts += [f"p{self.partitions}"] * bool(self.partitions and (annotated or partitioned))
        if annotated:
            return "-".join([*parts, *(f"v{each}" for each in self.variants), self.annotation])
        return "-".join([*parts, f"v{variant}"] if variant else parts)


@dataclass(frozen=True)
class Job:
    """One run of a rule. Equal addresses mean equal outputs."""

    rule: str
    address: str
    spec: Mapping[str, Any]
    """What the rule's script is told."""
    needs: Sequence["Job"] = field(repr=False)
    annotated: bool
    """Whether it depends on more of the inputs than the preprocessed matrix."""

    @property
    def facts(self) -> Facts:
        return Facts.in_address(self.address)


def digest(*content: Any) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
