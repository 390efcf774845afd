"""A caller's method on a caller's matrix, checked and resolved as in the pipeline."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from coassign.api.arguments import as_arguments, code_of, name_of, plain
from coassign.arrays import Clustered
from coassign.clustering.given_distances import points_for
from coassign.clustering.own_clusterer import OwnClusterer
from coassign.clustering.requirements import check_amounts, check_data
from coassign.errors import CoassignError
from coassign.registry.own_code import is_own, without_folders
from coassign.settings.parse import parse_settings
from coassign.settings.procedure import Clusterer
from coassign.settings.resolve import resolve


class Procedure:
    """`config` holds further settings, by the names that they have in the pipeline."""

    def __init__(
        self,
        data: Clustered,
        algorithm: Any,
        options: Mapping[str, Any] | None,
        distance: str,
        **config: Any,
    ) -> None:
        options = dict(options or {})
        if isinstance(algorithm, Mapping):
            options = {**algorithm, **options}
            algorithm, distance = options.pop("algorithm", None), options.pop("distance", distance)
        if not (isinstance(algorithm, str) or callable(algorithm) or hasattr(algorithm, "fit")):
            raise CoassignError(
                f"The algorithm must be a name, an estimator or a function, not {algorithm!r}."
            )
        name = algorithm if isinstance(algorithm, str) else name_of(algorithm)
        method = {"algorithm": name, "distance": distance, **({} if is_own(name) else options)}
        config |= {"methods": [method], "preprocess": "none", "export_matrices": "none"}
        config["input"] = {"matrix": "X", "samples_in": "rows"}
        units = None if data.units is None else int(data.units.max()) + 1
        with as_arguments():
            self.settings = settings = parse_settings(plain(config))
            self.analysis = analysis = resolve(settings, len(data.matrix.samples), units)
            check_amounts(data.matrix, settings.methods, [])
            check_data(data, settings, "coclustering", analysis.ks[0])
        [own] = settings.methods
        self.name = own.name
        if is_own(name):
            fields = analysis.ks, own.distance, options, settings.seed
            self.clusterer = Clusterer(without_folders(name), *fields, code=code_of(algorithm))
            if OwnClusterer(self.clusterer).finds_its_own_k:
                self.clusterer = replace(self.clusterer, ks=[2], takes_no_k=True)
        else:
            self.clusterer = analysis.clusterer(own)
        self.points = points_for(data, self.clusterer)
