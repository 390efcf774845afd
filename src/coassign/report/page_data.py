"""What the page's scripts draw from: every solution's C and E, and the samples' components."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from coassign.coclustering.consensus import FEW_RUNS
from coassign.report import colours
from coassign.report.nesting import tree
from coassign.report.outcome import Outcome
from coassign.report.tracks import Track, cluster_track, column_tracks, numeric_track, tracks_of
from coassign.report.wording import number


def page_data(outcome: Outcome, blocks: Mapping[str, Any]) -> dict[str, Any]:
    """All of it is for the samples that are drawn. `blocks` is what `draw_samples` packed."""
    rows, packed = outcome.drawn, {(m, k): each for m, k, each in blocks["solutions"]}
    solutions = []
    for each in outcome.solutions:
        sizes = np.bincount(outcome.labels(each)[rows])[1:].tolist()
        solutions.append(each._asdict() | {"blocks": packed.get(each), "sizes": sizes})
    tracks = [cluster_track(outcome)] * outcome.described + column_tracks(outcome)
    components = [
        {"title": title, "scores": [float(f"{score:.4g}") for score in scores]}
        for title, scores in outcome.components().items()
    ]
    return {
        "noun": outcome.noun,
        "samples": [outcome.samples[i] for i in rows],
        "solutions": solutions,
        "labels": [outcome.label(cluster + 1) for cluster in range(outcome.focus.k)],
        "first": outcome.solutions.index(outcome.focus),
        "runs": blocks["runs"],
        "tracks": [
            {"codes": each.codes[rows].tolist(), "palette": each.palette} for each in tracks
        ],
        "components": components,
        "colourings": [_colouring(each, outcome) for each in _all_tracks(outcome)],
        "fewRuns": 0 if outcome.is_advised else FEW_RUNS,
        "colours": {
            "C": colours.BLUES if outcome.described else colours.GREYS,
            "E": colours.GREYS,
            "undefined": colours.UNDEFINED,
            "thin": colours.THIN,
        },
    }


def _all_tracks(outcome: Outcome) -> Iterator[Track]:
    if outcome.described:
        yield cluster_track(outcome)
        yield from _level_tracks(outcome)
    if len(outcome.table("gradient")):
        yield numeric_track("position", outcome.table("gradient")["position"].to_numpy(float))
    sheet, named = outcome.sheet, column_tracks(outcome, None)
    yield from named
    rest, taken = {**sheet.partitions, **sheet.unit, **sheet.others}, {t.name for t in named}
    yield from tracks_of({name: column for name, column in rest.items() if name not in taken})


def _level_tracks(outcome: Outcome) -> Iterator[Track]:
    """The parts of one cluster are tints of its colour."""
    for level, nodes in zip(outcome.levels, tree(outcome.levels, outcome.key), strict=True):
        if level.headline:
            continue
        palette = [colours.ABSENT] * (level.k + 1)
        for colour in {node.colour for node in nodes}:
            alike = [node for node in nodes if node.colour == colour]
            base = colours.INK if colour == colours.OTHER else colour
            for place, node in enumerate(alike):
                palette[node.cluster] = colours.tint(base, 0.8 * place / len(alike))
        labels = outcome.table("levels", k=level.k)["cluster"].to_numpy(float, na_value=0)
        keys = [colours.Key(str(cluster), palette[cluster]) for cluster in range(1, len(palette))]
        yield Track(f"cluster at k = {level.k}", labels.astype(int), palette, keys)


def _colouring(track: Track, outcome: Outcome) -> dict[str, Any]:
    marks = dict(enumerate(track.marks))
    values = track.values or [
        marks.get(code, code) if code else None for code in track.codes.tolist()
    ]
    shown = (values[i] for i in outcome.drawn)
    return {
        "name": track.name,
        "codes": track.codes[outcome.drawn].tolist(),
        "palette": track.palette,
        "values": [number(each, 4) if isinstance(each, float) else each for each in shown],
        "keys": [[key.label, key.colour, key.glyph] for key in track.keys],
    }
