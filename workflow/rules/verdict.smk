# Stage 4, continued. The verdict's own test against null models, and the answer that follows.


rule verdict_null:
    """Put one block of null data sets through the verdict's search for clusters."""
    input:
        matrix=undated(rules.extract_matrix.output),
    output:
        WORK / "{data}/verdict/nulls/{block}.npz",
    log:
        LOGS / "verdict_null/{data}.{block}.log",
    benchmark:
        LOGS / "verdict_null/{data}.{block}.benchmark.tsv"
    priority: 4
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda job: 6 * job.matrix + 3 * job.distances_of_verdict),
        runtime=minutes(lambda job: job.block * job.seconds_to_search),
    params:
        script=command("verdict_null"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule test_structure:
    """Test the matrix or a variant for structure, and find its clusters or its gradient."""
    input:
        matrix=undated(rules.extract_matrix.output),
        annotation=annotation_to_word_verdict,
        nulls=verdict_nulls,
    output:
        WORK / "{data}/verdict/{test}.npz",
    log:
        LOGS / "test_structure/{data}.{test}.log",
    benchmark:
        LOGS / "test_structure/{data}.{test}.benchmark.tsv"
    priority: 4
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda job: 6 * job.matrix + 3 * job.distances_of_verdict),
        runtime=minutes(lambda job: job.spec["null_datasets"] * job.seconds_to_search),
    params:
        script=command("test_structure"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --annotation {input.annotation:q}"
        " --nulls {input.nulls:q} --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule judge_partitions:
    """Find which clusters of the user's partitions are apart, which to merge, and how stable."""
    input:
        matrix=undated(rules.extract_matrix.output),
        annotation=annotation,
        shards=stand_in_shards,
    output:
        WORK / "{data}/verdict/partitions/{partitions}.npz",
    log:
        LOGS / "judge_partitions/{data}.{partitions}.log",
    benchmark:
        LOGS / "judge_partitions/{data}.{partitions}.benchmark.tsv"
    priority: 3
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda job: 8 * job.matrix + 3 * job.distances_of_verdict),
        runtime=minutes(lambda job: job.seconds_to_test_pairs),
    params:
        script=command("judge_partitions"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --annotation {input.annotation:q}"
        " --shards {input.shards:q} --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule conclude:
    """Write the answer: verdict.json, store/answer.npz, and tables such as assignments.tsv."""
    input:
        unpack(evidence),
        matrix=undated(rules.extract_matrix.output),
        annotation=annotation,
        reduced=reduced,
    output:
        folder(WORK / "{data}/answers/{answer}/conclusion"),
    log:
        LOGS / "conclude/{data}.{answer}.log",
    benchmark:
        LOGS / "conclude/{data}.{answer}.benchmark.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(
            lambda job: 8 * job.matrix
            + 3 * job.distances_of_verdict
            + job.labels
            + 2 * job.inputs
            + job.distances * bool(job.spec["used"])
        ),
        runtime=minutes(),
    params:
        script=command("conclude"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --annotation {input.annotation:q}"
        " --test {input.test:q} --reduced {input.reduced:q} --variants {input.variants:q}"
        " --others {input.others:q} --resampled {input.resampled:q} --judged {input.judged:q}"
        " --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule profile:
    """Describe the answer, in markers/, signature/, and tables that set the sheet beside it."""
    input:
        matrix=undated(rules.extract_matrix.output),
        annotation=annotation,
        verdict=undated(rules.conclude.output),
    output:
        folder(WORK / "{data}/answers/{answer}/profile"),
    log:
        LOGS / "profile/{data}.{answer}.log",
    benchmark:
        LOGS / "profile/{data}.{answer}.benchmark.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda job: 400 + 3 * job.inputs),
        runtime=minutes(),
    params:
        script=command("profile"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --annotation {input.annotation:q}"
        " --verdict {input.verdict:q} --output {output:q} <<< {params.spec:q} 2> {log:q}"
