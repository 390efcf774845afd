# Stage 2. From the matrix to the labels of its resamples, in shards.


rule cluster_shard:
    """Cluster one block of resamples with one method, at every k. The first also fits all samples.

    The output has the labels, runs by samples, for each k. Besides the configured methods, there is
    the verdict's tree at a k past their range, which alone reads `test` to learn that k, and a
    stand-in for whatever made the user's own partitions.
    """
    input:
        matrix=undated(rules.extract_matrix.output),
        test=test_that_sets_k,
    output:
        WORK / "{data}/{method}/shards/{block}.npz",
    log:
        LOGS / "cluster_shard/{data}.{method}.{block}.log",
    benchmark:
        LOGS / "cluster_shard/{data}.{method}.{block}.benchmark.tsv"
    priority: 3
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda job: 6 * job.matrix + job.to_fit + job.labels),
        runtime=minutes(lambda job: (job.block + 1) * job.seconds_to_fit),
    params:
        script=command("cluster_shard"),
        spec=spec,
    shell:
        "{params.script:q} --matrix {input.matrix:q} --test {input.test:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"
