# From the user's files to the dataset, which is read once, and on to its two parts.


checkpoint fingerprint:
    """Name the dataset by the bytes of the user's files, without parsing them."""
    input:
        flow.started,
        files=flow.files,
    output:
        flow.fingerprint,
    log:
        flow.log("fingerprint", "last"),
    benchmark:
        flow.benchmark("fingerprint", "last")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(copies=0),
        runtime=minutes_to_read,
    params:
        script=flow.script("fingerprint"),
        spec=flow.asked("outdir", "reading"),
    shell:
        "{params.script:q} --files {input.files:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule prepare:
    """Read and preprocess the user's files, unless this dataset is there already."""
    input:
        files=flow.files,
    output:
        flow.work("prepare", "{key}"),
    log:
        flow.log("prepare", "{key}"),
    benchmark:
        flow.benchmark("prepare", "{key}")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(copies=40),
        runtime=minutes_to_read,
    params:
        script=flow.script("prepare"),
        spec=flow.asked("reading", "key"),
    shell:
        "{params.script:q} --files {input.files:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


checkpoint check_settings:
    """Hold the settings against the dataset. All later jobs are planned from what it finds."""
    input:
        fingerprint=flow.fingerprint,
        dataset=flow.dataset,
    output:
        flow.checked,
    log:
        flow.log("check_settings", "last"),
    benchmark:
        flow.benchmark("check_settings", "last")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(copies=4),
        runtime=minutes_to_read,
    params:
        script=flow.script("check_settings"),
        spec=flow.asked("config", "target"),
    shell:
        "{params.script:q} --fingerprint {input.fingerprint:q} --dataset {input.dataset:q}"
        " --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule extract_matrix:
    """Address the matrix by its values, so that a new sheet or reader reclusters nothing."""
    input:
        dataset=ancient(flow.dataset),
    output:
        flow.work("extract_matrix"),
    log:
        flow.log("extract_matrix"),
    benchmark:
        flow.benchmark("extract_matrix")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(copies=0),
        runtime=minutes_to_read,
    params:
        script=flow.script("extract_matrix"),
        spec=flow.planned(),
    shell:
        "{params.script:q} --dataset {input.dataset:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule extract_annotation:
    """Keep the known classes, the notes and the user's own labels away from all clustering."""
    input:
        dataset=ancient(flow.dataset),
    output:
        flow.work("extract_annotation"),
    log:
        flow.log("extract_annotation"),
    benchmark:
        flow.benchmark("extract_annotation")
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(copies=0),
        runtime=minutes_to_read,
    params:
        script=flow.script("extract_annotation"),
        spec=flow.planned(),
    shell:
        "{params.script:q} --dataset {input.dataset:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule extract_variant:
    """Address a variant's matrix by its values too."""
    input:
        dataset=ancient(flow.dataset),
    output:
        flow.work("extract_variant"),
    log:
        flow.log("extract_variant"),
    benchmark:
        flow.benchmark("extract_variant")
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(copies=0),
        runtime=minutes_to_read,
    params:
        script=flow.script("extract_variant"),
        spec=flow.planned("variant"),
    shell:
        "{params.script:q} --dataset {input.dataset:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule import_clusterings:
    """Store the user's own partitions, and reduce their own runs to C and E."""
    input:
        matrix=flow.made_by("extract_matrix"),
        annotation=flow.made_by("extract_annotation"),
        shards=flow.made_by("stand_in_shard"),
    output:
        flow.work("import_clusterings"),
    log:
        flow.log("import_clusterings"),
    benchmark:
        flow.benchmark("import_clusterings")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory_to_import,
        runtime=flow.minutes,
    params:
        script=flow.script("import_clusterings"),
        spec=flow.planned("exports", "has_runs", "used"),
    shell:
        "{params.script:q} --matrix {input.matrix:q} --annotation {input.annotation:q}"
        " --shards {input.shards:q} --output {output:q} <<< {params.spec:q} 2> {log:q}"
