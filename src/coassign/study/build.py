"""The one way from settings and files to a Dataset."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from coassign.arrays import Clustered, Ints
from coassign.errors import CoassignError
from coassign.hashing import content_hash
from coassign.inputs.columns import Column
from coassign.inputs.files import InputFile
from coassign.inputs.imported import code_labels
from coassign.inputs.sparse import sparse_content
from coassign.notes import sheet as of_sheet
from coassign.notes import values as of_values
from coassign.notes.record import Note, published
from coassign.settings.models import Settings
from coassign.study.by_features import by_features
from coassign.study.cells import cells_of
from coassign.study.dataset import Annotation, Dataset, Details, Preprocessing, Screen, Subset
from coassign.study.gene_sets import match_gene_sets
from coassign.study.inspection import Inspection
from coassign.study.sheet import Columns, Roles
from coassign.study.sources import Paths, read_features, read_imported, read_views, without_matrix
from coassign.study.variants import make_variants
from coassign.study.views import PreparedView, all_samples, joined, joint_sheet, to_cluster


def read_study(settings: Settings, paths: Paths, checksums: Mapping[str, str]) -> Dataset:
    """Read, preprocess and inspect a study. Its files go by the settings that name them."""
    given, roles = settings.input, Roles.of(settings)
    if given.has_values:
        readings = read_views(settings, paths, roles)
    else:
        imported = read_imported(given, paths)
        readings = {"": without_matrix(given, paths, imported.samples)}
    samples, rows = all_samples({name: each.matrix.samples for name, each in readings.items()})
    columns = Columns(joint := joint_sheet(readings, rows), samples, roles)
    sheet, units = columns.by_role(), columns.units()
    partitions = {name: _labels(each, given.unassigned) for name, each in sheet.partitions.items()}
    chosen = [each.subset for each in readings.values() if each.subset]
    left_out = sorted({sample for each in chosen for sample in each.left_out})
    if given.has_values:
        imported = read_imported(given, paths, samples, left_out)
    of_features = settings.cluster == "features"
    cells = None if given.views or of_features else cells_of(readings[""])
    info, listed, feature_notes = read_features(settings, paths, readings.values(), cells)

    for_steps = columns.named([*roles.adjust, *roles.in_steps])
    known = replace(
        listed, columns=for_steps, adjust=list(roles.adjust), clusters_features=of_features
    )
    recipe = {"": settings.preprocess} | {name: v.preprocess for name, v in given.views.items()}
    is_reduced = bool(cells and cells.is_reduced)
    views = [
        PreparedView.of(n, readings[n], rows[n], recipe[n], known, is_reduced) for n in readings
    ]
    matrix, ends, wide = joined(views, samples)
    adjusted = columns.named(name for view in views for name in view.adjusted)
    measures = {} if ends else views[0].prepared.sample_measures
    sheet = replace(
        sheet,
        adjusted=adjusted,
        measures={name: Column.of_amounts(name, each) for name, each in measures.items()},
    )
    data = to_cluster(matrix, units, adjusted, ends)

    inspection = Inspection(sheet, data, views)
    variants, variant_data, untried = make_variants(views, data, settings, inspection.flagged)
    if ends:
        info = {f"{v.name}:{f}": info[f] for v in views for f in v.wide.features if f in info}
    tables = inspection.tables
    expression, cell_notes = cells.described(listed.drop) if cells else (None, [])
    if cells:
        tables["embedding"] = list(cells.map_rows())
    set_files = [
        InputFile(path, "features.sets", given.encoding)
        for setting, path in paths.items()
        if setting.startswith("features.sets")
    ]
    described = (expression or wide).features
    sets, set_counts, set_notes = match_gene_sets(set_files, described, info, list(given.views))
    lacking = sorted(set(chosen[0].lacking).difference(samples)) if chosen else []
    notes = [
        *(note for view in views for note in inspection.unexplained(view)),
        *cell_notes,
        *_about_members(views, samples, lacking),
        *(*columns.notes, *feature_notes, *set_notes, *imported.notes, *_about_result(data)),
        *(*inspection.notes, *untried),
    ]
    of_genes = expression and content_hash(*sparse_content(expression))
    annotation = Annotation(
        checksums={setting.removeprefix("input."): each for setting, each in checksums.items()},
        layout=f"{len(views)} views" if ends else views[0].reading.layout,
        features_read=sum(len(view.reading.matrix.features) for view in views)
        + sum(note.dropped for note in notes),
        views=list(given.views),
        excluded=len(given.exclude_samples),
        subset=Subset(chosen[0].rules, len(left_out), bool(given.within)) if chosen else None,
        sheet=sheet,
        preprocessing=_preprocessing(views),
        drops_features=bool(settings.features.drop),
        detection_limits={view.name: view.prepared.limit(view.wide) for view in views},
        variants=variants,
        notes=published(notes),
        details=content_hash(
            [wide.features, info, tables, of_genes, sets and sets.digest],
            {"wide": wide.values},
        ),
        of_cells=cells is not None,
        gene_sets=set_counts,
    )
    dataset = Dataset(
        data,
        # No one matrix could be taken through the steps of several views.
        [] if ends else views[0].prepared.fitted,
        annotation,
        partitions,
        imported.labels,
        Screen(list(dict.fromkeys(notes)), joint.names),
        Details(wide, info, tables, variant_data, expression, sets),
    )
    return by_features(dataset, views[0]) if of_features else dataset


def _labels(column: Column, unassigned: Collection[str]) -> Ints:
    where = f"input.partitions, column {column.name!r}"
    labels, clusters = code_labels(column.texts, unassigned, where)
    if not clusters:
        raise CoassignError(f"{where}: no sample has a cluster.")
    return labels


def _preprocessing(views: Sequence[PreparedView]) -> Preprocessing:
    """List every view's steps in turn."""

    def said(view: PreparedView, text: str) -> str:
        return f"View {view.name}: {text}" if view.name else text

    return Preprocessing(
        views[0].prepared.preset if len(views) == 1 else None,
        " ".join(said(view, view.prepared.why) for view in views if view.prepared.why) or None,
        [step for view in views for step in view.prepared.steps],
        [said(view, sentence) for view in views for sentence in view.prepared.sentences],
        [step.is_idle for view in views for step in view.prepared.fitted],
    )


def _about_members(
    views: Sequence[PreparedView], samples: Sequence[str], lacking: Sequence[str]
) -> Iterator[Note]:
    for view in views:
        if absent := sorted(set(samples).difference(view.reading.matrix.samples)):
            yield of_sheet.view_lacks(absent).in_view(view.name)
    if lacking:
        yield from (of_sheet.members_counted(lacking), of_sheet.members_named(lacking))


def _about_result(data: Clustered) -> Iterator[Note]:
    if not data.views and np.isnan(data.matrix.values).any():
        yield of_values.gaps_remain()
    if "NA" in data.matrix.samples:
        yield of_values.sample_called_na()
