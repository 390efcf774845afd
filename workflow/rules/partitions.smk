# From the user's own partitions to what should be kept and merged.


rule extract_partitions:
    """Address the user's partitions by their labels, so that a new sheet reclusters nothing."""
    input:
        dataset=ancient(flow.dataset),
    output:
        flow.work("extract_partitions"),
    log:
        flow.log("extract_partitions"),
    benchmark:
        flow.benchmark("extract_partitions")
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(copies=0),
        runtime=minutes_to_read,
    params:
        script=flow.script("extract_partitions"),
        spec=flow.planned("partitions"),
    shell:
        "{params.script:q} --dataset {input.dataset:q}"
        " --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule stand_in_shard:
    """Cluster one block of resamples into as many clusters as the user's partitions have."""
    input:
        matrix=flow.made_by("extract_matrix"),
        partitions=flow.made_by("extract_partitions"),
    output:
        flow.work("stand_in_shard"),
    log:
        flow.log("stand_in_shard"),
    benchmark:
        flow.benchmark("stand_in_shard")
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes,
    params:
        script=flow.script("stand_in_shard"),
        spec=flow.planned("partitions", "names", "resampler", "start", "stop"),
    shell:
        "{params.script:q} --matrix {input.matrix:q} --partitions {input.partitions:q}"
        " --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule judge_partitions:
    """Find which clusters of the user's partitions are apart, which to merge, and how stable."""
    input:
        matrix=flow.made_by("extract_matrix"),
        partitions=flow.made_by("extract_partitions"),
        runs=flow.made_by("stand_in_shard"),
    output:
        flow.work("judge_partitions"),
    log:
        flow.log("judge_partitions"),
    benchmark:
        flow.benchmark("judge_partitions")
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes,
    params:
        script=flow.script("judge_partitions"),
        spec=flow.planned("partitions", "seed", "level", "null_datasets"),
    shell:
        "{params.script:q} --matrix {input.matrix:q} --partitions {input.partitions:q} --runs {input.runs:q}"
        " --output {output:q} <<< {params.spec:q} 2> {log:q}"
