# Rules of one's own, for the setting `custom_rules`. They list the pairs of samples that are
# neither clearly together nor clearly apart, with the number of runs that each pair's C rests on.


rule ambiguous_pairs_of_method:
    """Read the C and E that one job of `reduce` wrote, as it does for up to 300 samples."""
    input:
        rules.reduce.output,
    output:
        WORK / "{data}/{method}/{runs}/ambiguous_pairs.tsv",
    script:
        "ambiguous_pairs.py"


rule ambiguous_pairs:
    """Stack the methods' tables. It has no wildcards, so the target `all` makes it."""
    input:
        lambda wildcards: for_each_method(rules.ambiguous_pairs_of_method.output),
    output:
        run.outdir / "ambiguous_pairs.tsv",
    shell:
        "awk 'NR == 1 || FNR > 1' {input:q} > {output:q}"
