# From the matrix and the solutions to the answer: are there clusters, and how many.


rule verdict_null:
    """Put one block of null data sets through the verdict's search for clusters."""
    input:
        matrix=flow.made_by("extract_matrix"),
    output:
        flow.work("verdict_null"),
    log:
        flow.log("verdict_null"),
    benchmark:
        flow.benchmark("verdict_null")
    priority: 3
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes,
    params:
        script=flow.script("verdict_null"),
        spec=flow.planned("seed", "start", "stop"),
    shell:
        "{params.script:q} --matrix {input.matrix:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule test_structure:
    """Test for structure, and find the levels of clusters or the gradient."""
    input:
        matrix=flow.made_by("extract_matrix"),
        nulls=flow.made_by("verdict_null"),
    output:
        flow.work("test_structure"),
    log:
        flow.log("test_structure"),
    benchmark:
        flow.benchmark("test_structure")
    priority: 3
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes,
    params:
        script=flow.script("test_structure"),
        spec=flow.planned("ks", "seed", "level", "null_datasets", "noun"),
    shell:
        "{params.script:q} --matrix {input.matrix:q} --nulls {input.nulls:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule headline_shard:
    """Cluster one block of resamples at the verdict's k, if that lies past the range of k."""
    input:
        matrix=flow.made_by("extract_matrix"),
        test=flow.made_by("test_structure"),
    output:
        flow.work("headline_shard"),
    log:
        flow.log("headline_shard"),
    benchmark:
        flow.benchmark("headline_shard")
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes,
    params:
        script=flow.script("headline_shard"),
        spec=flow.planned("clusterer", "resampler", "start", "stop"),
    shell:
        "{params.script:q} --matrix {input.matrix:q} --test {input.test:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule variant:
    """Repeat the verdict's test and its choice of k, under other preprocessing or on one view."""
    input:
        matrix=flow.made_by("extract_variant"),
    output:
        flow.work("variant"),
    log:
        flow.log("variant"),
    benchmark:
        flow.benchmark("variant")
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes,
    params:
        script=flow.script("variant"),
        spec=flow.planned("variant", "ks", "seed", "level", "null_datasets"),
    shell:
        "{params.script:q} --matrix {input.matrix:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule conclude:
    """Give the answer, with its solution, its warnings and its tables."""
    input:
        matrix=flow.made_by("extract_matrix"),
        annotation=flow.made_by("extract_annotation"),
        test=flow.made_by("test_structure"),
        reduced=flow.made_by("reduce", "import_clusterings"),
        variants=flow.made_by("variant"),
        judged=flow.made_by("judge_partitions"),
    output:
        flow.work("conclude"),
    log:
        flow.log("conclude"),
    benchmark:
        flow.benchmark("conclude")
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes,
    params:
        script=flow.script("conclude"),
        spec=flow.planned("method", "use", "seeks", "export"),
    shell:
        "{params.script:q} --matrix {input.matrix:q} --annotation {input.annotation:q}"
        " --test {input.test:q} --reduced {input.reduced:q} --variants {input.variants:q}"
        " --judged {input.judged:q} --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule profile:
    """Describe the answer: its markers and signature, and the sheet's columns beside it."""
    input:
        matrix=flow.made_by("extract_matrix"),
        annotation=flow.made_by("extract_annotation"),
        verdict=flow.made_by("conclude"),
    output:
        flow.work("profile"),
    log:
        flow.log("profile"),
    benchmark:
        flow.benchmark("profile")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(copies=3),
        runtime=flow.minutes,
    params:
        script=flow.script("profile"),
        spec=flow.planned("seed"),
    shell:
        "{params.script:q} --matrix {input.matrix:q} --annotation {input.annotation:q}"
        " --verdict {input.verdict:q} --output {output:q} <<< {params.spec:q} 2> {log:q}"
