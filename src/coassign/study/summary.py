"""Say on the screen what was read, assumed and done."""

from collections.abc import Iterable, Iterator

from coassign.errors import count
from coassign.notes.record import Note
from coassign.study.dataset import Dataset


def summary(dataset: Dataset, more: Iterable[Note] = ()) -> Iterator[str]:
    """Give a line for each note and each step, and the warnings last."""
    annotation, matrix, notes = dataset.annotation, dataset.matrix, [*dataset.screen.notes, *more]
    (noun, measured), preprocessing = annotation.nouns, annotation.preprocessing
    samples, features = count(len(matrix.samples), noun), count(len(matrix.features), measured)
    if annotation.of_samples is not None:
        samples, features = features, samples
    if matrix.features:
        read = count(annotation.features_read, "feature")
        yield f"Read {samples} and {read} ({annotation.layout})."
    else:
        yield f"Read runs for {samples}, and no matrix."
    yield from (str(note) for note in notes if not note.warning)
    if matrix.features:
        yield from filter(None, [preprocessing.why])
        yield from preprocessing.sentences or ["The values are used as they are."]
        if annotation.of_samples is None:
            yield f"{samples} and {features} go into the clustering."
        else:
            yield f"{features} are clustered, by their profiles over {samples}."
    yield from (str(note) for note in notes if note.warning)
