# The folders, the helpers and the input functions of all rules.
#
# Work lives at a path that changes whenever its content could, so a file that exists is right.
# Each wildcard's value is a word and a digest, as in kmeans-1333de5e0a, and stands for settings:
#
#   {key}         the bytes of the user's files, and how they are read
#   {data}        a preprocessed matrix, the seed, and the code that computes
#   {method}      an algorithm with its distance, its range of k and the resampling
#   {block}       the numbers of some runs or null data sets, as in 0-125
#   {runs}        how many runs are counted, under which name, and in a large study at which k
#   {methods}     the methods that are put through the same null data
#   {model}       a null model
#   {scoring}     the indices, and the null data that they are set beside
#   {test}        the settings of the verdict's test
#   {partitions}  the user's own partitions, and how they are tested
#   {comparison}  the sample sheet, and every setting but those of the verdict and the report
#   {answer}      the sample sheet, and every setting but those of the report
#   {names}       the names that the user gave to the clusters
#   {look}        the figures' settings, and the code that presents
#   {page}        all that the page states, such as its title
#
# `spec` hands a script just the settings that the wildcards in its path stand for, so no setting
# can change a result without changing its path.
#
# Each rule runs scripts/RULE.py, with its files as flags and its spec as JSON on standard input. A
# NAME.tsv in a job's folder holds that job's rows of the published table of that name.
# docs/architecture.md shows how to add a rule.

import re
from math import ceil

from coassign.registry.null_models import FIRST_LOOK
from coassign.report import catalogue
from coassign.store.layout import published_files
from coassign.workflow.binding import Binding
from coassign.workflow.resources import memory_to_read, minutes_to_read
from coassign.workflow.storage import top_names
from coassign.workflow.wildcards import NAMED, blocks

# This config in this invocation. `run.files` are the user's input files.
run = Binding(workflow, config, rules, checkpoints)
WORK, LOGS = run.outdir / "work", run.outdir / "logs"
ENVIRONMENT = "../envs/coassign.yaml"

# The wildcards' values for this config. It waits for the checkpoint `check_settings`. Most are
# named after their wildcard, as `study().data` is. These are not:
#
#   variants     the {data} of the same study under other preprocessing
#   on_variants  the {method} that is resampled on those, if consensus classes were chosen
#   counted      for each method, its {data}, {method}, {runs} and {scoring}
#   null_data    for each {scoring}, the {methods} whose null shards it reads
#   outcome      the {data}, {comparison}, {answer}, {names}, {look} and {page} of the last jobs
study = run.study
# A rule's params: the command that starts a script, and the settings that it is given.
command, spec, whole_config = run.command, run.spec, run.whole_config
# A rule's resources. Each may take a function of `job`, a coassign.workflow.resources.JobSize,
# that gives the megabytes of its arrays or the seconds of its work.
memory, minutes = run.memory, run.minutes


wildcard_constraints:
    **dict.fromkeys(NAMED, r"[\w+]+-[0-9a-f]+"),


def folder(path, **shown):
    """Declare a folder as an output. With `shown`, `snakemake --report` shows files in it."""
    if run.on_storage:
        return f"{path}.zip"
    return report(directory(path), **shown) if shown else directory(path)


def undated(output, **wildcards):
    """Expand a rule's output as ancient files: under work/, no date is a reason to run again.

    A wildcard that is not given keeps the value that it has in the job which asks.
    """
    return ancient(expand(run.pattern(output), allow_missing=True, **wildcards))


def for_each_method(output):
    """Expand an output once for each method whose runs are counted, and for imported ones."""
    return [path for each in study().counted for path in expand(run.pattern(output), **each)]


# Stage 1.


def dataset_to_check(wildcards):
    """`run.key()` waits for the checkpoint `fingerprint`."""
    return undated(rules.prepare.output.dataset, key=run.key())


def annotation_to_check(wildcards):
    return undated(rules.prepare.output.annotation, key=run.key())


def dataset(wildcards):
    """A dry run leaves out a new dataset, since a run would have made it before any later job."""
    return run.once_prepared(undated(rules.prepare.output.dataset, key=study().key))


def annotation(wildcards):
    return run.once_prepared(undated(rules.prepare.output.annotation, key=study().key))


# Stages 2 and 3.


def shards(method, runs, data=None):
    """The shards that hold a method's first so many runs, by default on the main matrix."""
    if not method:
        return []
    numbers = blocks(runs, study().runs_per_shard[method])
    data = study().data if data is None else data
    return undated(rules.cluster_shard.output, data=data, method=method, block=numbers)


def test_that_sets_k(wildcards):
    """Only the shards at the verdict's k have one."""
    test = study().settings_of(wildcards).get("test")
    return undated(rules.test_structure.output, test=test) if test else []


def labels_to_count(wildcards):
    """The inputs of `reduce`, which its {runs} name. Most jobs have only `shards`."""
    given = study().settings_of(wildcards)
    return {
        "shards": shards(given["shards"], given["runs"]),
        "further": shards(given["further"], given["runs"]),
        "parts": undated(rules.reduce.output, runs=given.get("parts", [])),
        "judged": undated(rules.judge_partitions.output, partitions=given.get("judged", [])),
        "imported": annotation(wildcards) if "imported" in given else [],
    }


# Stage 4.


def first_null_shards(wildcards):
    """The first data sets decide whether the later ones can stop early."""
    given, size = study().settings_of(wildcards), study().datasets_per_shard
    if not given["stop_early"] or given["stop"] <= FIRST_LOOK:
        return []
    first = blocks(given["start"], size)[: ceil(FIRST_LOOK / size)]
    return undated(rules.null_shard.output, block=first)


def null_shards(wildcards):
    """Every block of every null model. Only the configured methods have any."""
    if not (methods := study().null_data.get(wildcards.scoring)):
        return []
    nulls = study().settings.nulls
    numbers = blocks(nulls.datasets, study().datasets_per_shard)
    return undated(rules.null_shard.output, methods=methods, model=nulls.models, block=numbers)


def annotation_to_word_verdict(wildcards):
    """The sheet reaches only the early line on the screen, which a variant does not print."""
    return annotation(wildcards) if wildcards.data == study().data else []


def verdict_nulls(wildcards):
    """Every block of the verdict's null data. A variant's one job draws its own."""
    if wildcards.data != study().data:
        return []
    test = study().settings.verdict
    numbers = blocks(test.datasets, test.datasets_per_shard)
    return undated(rules.verdict_null.output, block=numbers)


def stand_in_shards(wildcards):
    """The resamples of the method that stands in for whatever made the user's partitions."""
    given = study().settings_of(wildcards)
    return shards(given["shards"], given["runs"])


def reduced(wildcards):
    return ancient(for_each_method(rules.reduce.output))


def validated(wildcards):
    return ancient(for_each_method(rules.validate.output)) if study().target == "all" else []


def evidence(wildcards):
    """The verdict's test, each variant's test, matrix and runs, and the test of the partitions."""
    test, partitions = study().test, study().partitions
    return {
        "test": undated(rules.test_structure.output, test=test),
        "variants": undated(rules.test_structure.output, data=study().variants, test=test),
        "others": undated(rules.extract_matrix.output, data=study().variants),
        "resampled": shards(
            study().on_variants, study().settings.resampling.runs, study().variants
        ),
        "judged": undated(rules.judge_partitions.output, partitions=partitions),
    }


def conclusion(wildcards):
    """The answer. There is none for C and E alone, or without a matrix."""
    return undated(rules.conclude.output, **study().outcome) if study().has_verdict else []


def description(wildcards):
    is_wanted = study().has_verdict and study().target == "all"
    return undated(rules.profile.output, **study().outcome) if is_wanted else []


# Stage 5.


def table_parts(wildcards):
    """The folders that hold rows of the tables, in the order in which those are stacked."""
    parts = [*reduced(wildcards), *validated(wildcards)]
    if study().target != "coclustering":
        parts += annotation(wildcards)
    if study().target == "all":
        parts += description(wildcards)
        parts += undated(rules.compare.output, **study().outcome)
    return [*parts, *conclusion(wildcards)]


def collected(wildcards):
    return undated(rules.collect.output, **study().outcome)


def drawn(wildcards):
    return undated(rules.figures.output, **study().outcome)


def results(wildcards):
    """The folders whose files are published."""
    parts = [*reduced(wildcards), *conclusion(wildcards), *description(wildcards)]
    parts += collected(wildcards)
    if study().target == "all":
        parts += [*drawn(wildcards), *undated(rules.report.output, **study().outcome)]
    return [*parts, *dataset(wildcards)]


def done(target):
    """The file that marks a target as published."""
    return f"{LOGS}/publish/{target if run.on_storage else 'last'}.done"


def published(wildcards):
    return done(run.target())


def uploaded(target):
    """On remote storage, the published files and folders. On disk, none is declared."""
    names = top_names(target, run.settings.input.has_values) if run.on_storage else []
    return [run.outdir / name if "." in name else directory(run.outdir / name) for name in names]


def finished_work():
    """What is worth opening after a failure."""
    return {
        "The finished tables are in {}/tables": collected(None),
        "The verdict is {}/verdict.json": conclusion(None),
    }
