"""Count the conclusions on real data that stay when the default runs and null sets are raised.

FOLDER has `index.tsv`, with each set's `name`, `study`, `n` and `preprocess`, and `NAME.npz`, with
the samples x features `X`. Every fourth study that has a set of 20 to 60 samples is taken.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import coassign
from coassign.clustering.points import Points
from coassign.clustering.resampling import cluster_runs
from coassign.coclustering.firmness import Firmness
from coassign.coclustering.histogram import PairHistogram
from coassign.settings.parse import parse_settings
from coassign.settings.resolve import Analysis, resolve
from coassign.study.given import given_study
from coassign.validation.nulls import compare, score_block
from coassign.validation.scores import Trial

THOROUGH = {"resampling": {"runs": 1000}, "nulls": {"datasets": 99, "runs": 25}}
YARDSTICK = {
    "A cluster's firmness": 0.9,
    "A sample's firmness": 0.95,
    "A method's k of lowest PAC, or one within 0.02": 0.9,
    "Whether an index of the fit has p <= 0.05": 0.95,
    "Whether PAC has p <= 0.05": 0.9,
}
"""The least share of each kind of conclusion that must stay."""
CLUSTER, SAMPLE, LOWEST_PAC, OF_FIT, OF_PAC = YARDSTICK
Stays = Iterator[tuple[str, bool]]


def firmness(points: Points, default: Analysis, thorough: Analysis) -> Stays:
    labels, method = coassign.assess(points.values).candidate, default.verdict_method
    assert method
    k = max(2, int(labels.max()))
    clusterer = replace(default.clusterer(method), ks=[k])
    runs = cluster_runs(points, clusterer, default.resampler, _runs(thorough)).labels[k]
    both = [Firmness(runs[_runs(each)], labels, labels < 0) for each in (default, thorough)]
    for few, many in zip(*(each.clusters() for each in both), strict=True):
        yield CLUSTER, few["firmness"] == many["firmness"]
    for few, many in zip(*(each.samples([""] * points.size) for each in both), strict=True):
        yield SAMPLE, few["firmness"] == many["firmness"]


def pac(points: Points, default: Analysis, thorough: Analysis) -> Stays:
    for method in default.settings.methods:
        runs = cluster_runs(points, default.clusterer(method), default.resampler, _runs(thorough))
        few, many = (
            np.array([PairHistogram.of(own[_runs(each)]).pac() for own in runs.labels.values()])
            for each in (default, thorough)
        )
        yield LOWEST_PAC, many[np.nanargmin(few)] <= np.nanmin(many) + 0.02


def nulls(points: Points, default: Analysis, thorough: Analysis) -> Stays:
    for model in default.settings.nulls.models:
        both = (_p_values(points, each, model) for each in (default, thorough))
        for (index, few), (_, many) in zip(*both, strict=True):
            if not np.isnan([few, many]).all():
                yield OF_PAC if index == "pac" else OF_FIT, (few <= 0.05) == (many <= 0.05)


def _runs(analysis: Analysis) -> range:
    return range(analysis.settings.resampling.runs)


def _p_values(points: Points, analysis: Analysis, model: str) -> Iterator[tuple[str, float]]:
    wanted = analysis.settings.nulls
    trials = [
        Trial(analysis.clusterer(method), analysis.resampler, wanted.runs, analysis.null_indices)
        for method in analysis.settings.methods
    ]
    found = score_block(points, trials, model, range(wanted.datasets), [[] for _ in trials])
    for trial, scores in zip(trials, found, strict=True):
        yield from ((row.index, row.p_value) for row in compare(trial.scores(points), scores))


PARTS = {part.__name__: part for part in (firmness, pac, nulls)}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(folder: Path, parts: list[str]) -> None:
    index = pd.read_csv(folder / "index.tsv", sep="\t").sort_values("name")
    sets = index[index.n.between(20, 60)].drop_duplicates("study")[::4]
    stays = defaultdict(list)
    for name, preprocess in zip(sets.name, sets.preprocess, strict=True):
        values = np.load(folder / f"{name}.npz")["X"].astype(float)
        points = Points(given_study(values, None, None, preprocess).matrix.values)
        both = [
            resolve(parse_settings({"input": {"matrix": name}} | more), points.size)
            for more in ({}, THOROUGH)
        ]
        with threadpool_limits(1):
            for kind, stayed in (each for p in parts or PARTS for each in PARTS[p](points, *both)):
                stays[kind].append(stayed)
        print(name, *(f"{sum(each)}/{len(each)}" for each in stays.values()), flush=True)
    print("| Conclusion | Stays | Share | Yardstick |\n|---|---|---|---|")
    for kind, each in stays.items():
        share = f"{sum(each):,} of {len(each):,} | {np.mean(each):.1%}"
        print(f"| {kind} | {share} | {YARDSTICK[kind]:.0%} |")


if __name__ == "__main__":
    main()
