# Stage 4. From labels to indices, each beside the same index on data without clusters.


rule null_shard:
    """Put one block of null data sets through the methods that can share them, and the indices.

    It copies any scores that it finds for the same block under another {methods}, so that adding
    or removing a method has no other clustered again.
    """
    input:
        matrix=undated(rules.extract_matrix.output),
        first=first_null_shards,
    output:
        WORK / "{data}/nulls/{methods}/{model}/{block}.npz",
    log:
        LOGS / "null_shard/{data}.{methods}.{model}.{block}.log",
    benchmark:
        LOGS / "null_shard/{data}.{methods}.{model}.{block}.benchmark.tsv"
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda job: 10 * job.matrix + 8 * job.distances_of_null_data),
        runtime=minutes(lambda job: job.block * job.seconds_to_score),
    params:
        script=command("null_shard"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --first {input.first:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule validate:
    """Score one method's solutions beside its null data, in tables such as indices.tsv."""
    input:
        matrix=undated(rules.extract_matrix.output),
        reduced=undated(rules.reduce.output),
        nulls=null_shards,
    output:
        folder(WORK / "{data}/{method}/{runs}/{scoring}"),
    log:
        LOGS / "validate/{data}.{method}.{runs}.{scoring}.log",
    benchmark:
        LOGS / "validate/{data}.{method}.{runs}.{scoring}.benchmark.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda job: 10 * job.matrix + 3 * job.distances + job.to_rank + job.labels),
        runtime=minutes(lambda job: job.seconds_to_score),
    params:
        script=command("validate"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --reduced {input.reduced:q}"
        " --nulls {input.nulls:q} --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule compare:
    """Tabulate how solutions agree with known classes and each other, and any cluster tendency."""
    input:
        matrix=undated(rules.extract_matrix.output),
        annotation=annotation,
        reduced=reduced,
        validated=validated,
    output:
        folder(WORK / "{data}/comparisons/{comparison}"),
    log:
        LOGS / "compare/{data}.{comparison}.log",
    benchmark:
        LOGS / "compare/{data}.{comparison}.benchmark.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda job: 8 * job.matrix + 3 * job.distances + job.to_rank),
        runtime=minutes(),
    params:
        script=command("compare"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --annotation {input.annotation:q}"
        " --reduced {input.reduced:q} --validated {input.validated:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"
