# Stage 1. From the user's files, which are parsed once, to the preprocessed matrix.


checkpoint fingerprint:
    """Name the user's files by their bytes, which gives {key}. It runs every time."""
    input:
        files=run.files,
    output:
        LOGS / "fingerprint/key.json",
    log:
        LOGS / "fingerprint/last.log",
    benchmark:
        LOGS / "fingerprint/last.benchmark.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_to_read(copies=0),
        runtime=minutes_to_read,
    params:
        script=command("fingerprint"),
        spec=whole_config,
    shell:
        "{params.script:q} --files {input.files:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule prepare:
    """Read and preprocess the user's files.

    `dataset` has store/matrix.npz, the fitted steps, and the variants' matrices. `annotation` has
    what no clustering sees: the sheet, the unselected features, and the user's own labels.
    """
    input:
        files=run.files,
    output:
        dataset=folder(WORK / "inputs/{key}/dataset"),
        annotation=folder(WORK / "inputs/{key}/annotation"),
    log:
        LOGS / "prepare/{key}.log",
    benchmark:
        LOGS / "prepare/{key}.benchmark.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_to_read(copies=40),
        runtime=minutes_to_read,
    params:
        script=command("prepare"),
        spec=whole_config,
    shell:
        "{params.script:q} --files {input.files:q} --dataset {output.dataset:q}"
        " --annotation {output.annotation:q} <<< {params.spec:q} 2> {log:q}"


checkpoint check_settings:
    """Check the settings against the dataset, and write what `study()` needs. It runs every time."""
    input:
        fingerprint=rules.fingerprint.output,
        dataset=dataset_to_check,
        annotation=annotation_to_check,
    output:
        LOGS / "check_settings/study.json",
    log:
        LOGS / "check_settings/last.log",
    benchmark:
        LOGS / "check_settings/last.benchmark.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_to_read(copies=4),
        runtime=minutes_to_read,
    params:
        script=command("check_settings"),
        spec=whole_config,
    shell:
        "{params.script:q} --fingerprint {input.fingerprint:q} --dataset {input.dataset:q}"
        " --annotation {input.annotation:q} --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule extract_matrix:
    """Copy the matrix, or a variant of it, to a path that a new sample sheet does not change.

    A variant is the same study under other preprocessing, on which the verdict is repeated.
    """
    input:
        dataset=dataset,
    output:
        WORK / "{data}/matrix.npz",
    log:
        LOGS / "extract_matrix/{data}.log",
    benchmark:
        LOGS / "extract_matrix/{data}.benchmark.tsv"
    priority: 4
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_to_read(copies=0),
        runtime=minutes_to_read,
    params:
        script=command("extract_matrix"),
        spec=spec,
    shell:
        "{params.script:q} --dataset {input.dataset:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"
