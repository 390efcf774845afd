# Stage 3. From the shards' labels to the co-clustering matrix C and the eligibility counts E.


rule reduce:
    """Count one method's `shards` into C and E, and summarise them.

    The folder has the joined labels in store/, any C and E as text in coclustering/, and tables
    such as consensus.tsv.

    `further` has the shards at the verdict's k, if that may lie past the range of k. One job takes
    the user's `imported` runs and partitions instead, and `judged` tells it which partition is
    advised. In a large study, other jobs of this rule first count one k each, and this one takes
    their summaries as its `parts`.
    """
    input:
        unpack(labels_to_count),
        matrix=undated(rules.extract_matrix.output),
    output:
        folder(WORK / "{data}/{method}/{runs}/coclustering"),
    log:
        LOGS / "reduce/{data}.{method}.{runs}.log",
    benchmark:
        LOGS / "reduce/{data}.{method}.{runs}.benchmark.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda job: 2 * job.matrix + job.distances + 4 * job.exported + job.labels),
        runtime=minutes(),
    params:
        script=command("reduce"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --shards {input.shards:q}"
        " --further {input.further:q} --parts {input.parts:q} --imported {input.imported:q}"
        " --judged {input.judged:q} --output {output:q} <<< {params.spec:q} 2> {log:q}"
