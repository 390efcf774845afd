# Stage 5. From the finished work to the tables, the figures and the page, at their fixed paths.


rule collect:
    """Stack each NAME.tsv of the earlier jobs' folders into tables/NAME.tsv.

    The drawing waits for it, so a fault in a figure loses no table.
    """
    input:
        parts=table_parts,
    output:
        folder(WORK / "{data}/answers/{answer}/collected/{names}"),
    log:
        LOGS / "collect/{data}.{answer}.{names}.log",
    benchmark:
        LOGS / "collect/{data}.{answer}.{names}.benchmark.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        script=command("collect"),
        spec=spec,
    shell:
        "{params.script:q} --parts {input.parts:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule figures:
    """Draw figures/, and pack every solution's C and E for the page."""
    input:
        annotation=annotation,
        tables=collected,
        verdict=conclusion,
        matrix=undated(rules.extract_matrix.output),
        reduced=reduced,
    output:
        folder(
            WORK / "{data}/answers/{answer}/report/{look}",
            patterns=["figures/{figure}.png"],
            caption="../report/figure.rst",
            category=lambda wildcards: catalogue.caption(wildcards.figure).category,
            labels=lambda wildcards: {"figure": catalogue.full_title(wildcards.figure)},
        ),
    log:
        LOGS / "figures/{data}.{answer}.{look}.log",
    benchmark:
        LOGS / "figures/{data}.{answer}.{look}.benchmark.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=memory(lambda job: 4 * job.matrix + job.labels),
        runtime=minutes(),
    params:
        script=command("figures"),
        spec=spec,
        catalogue=lambda wildcards, input: catalogue,
    shell:
        "{params.script:q} --annotation {input.annotation:q} --tables {input.tables:q}"
        " --verdict {input.verdict:q} --matrix {input.matrix:q} --reduced {input.reduced:q}"
        " --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule report:
    """Write report.html and results.xlsx."""
    input:
        annotation=annotation,
        tables=collected,
        verdict=conclusion,
        figures=drawn,
    output:
        folder(
            WORK / "{data}/answers/{answer}/page/{page}",
            patterns=["{file,report.html|results.xlsx}"],
            caption="../report/page.rst",
            category="The answer",
            labels={"figure": "{file}"},
        ),
    log:
        LOGS / "report/{data}.{answer}.{page}.log",
    benchmark:
        LOGS / "report/{data}.{answer}.{page}.benchmark.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        script=command("report"),
        spec=spec,
    shell:
        "{params.script:q} --annotation {input.annotation:q} --tables {input.tables:q}"
        " --verdict {input.verdict:q} --figures {input.figures:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"


rule publish:
    """Copy the results from `sources` to the top of the output folder. It runs every time.

    It alone writes report.html, verdict.json, tables/ and the rest there. On disk they are not
    declared, because Snakemake would delete the last results before the new ones are safe.
    """
    input:
        run.existing_work,  # Not read. It makes this job wait for any that is redone.
        checked=rules.check_settings.output,
        sources=results,
    output:
        uploaded("all"),
        done=touch(done("all")),
    log:
        LOGS / "publish/last.log",
    benchmark:
        LOGS / "publish/last.benchmark.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=30,
    params:
        script=command("publish"),
        spec=whole_config,
    shell:
        "{params.script:q} --checked {input.checked:q} --sources {input.sources:q}"
        " <<< {params.spec:q} 2> {log:q}"


if run.on_storage:

    # Snakemake uploads only what a rule declares, and a shorter target publishes fewer files.
    use rule publish as publish_coclustering with:
        output:
            uploaded("coclustering"),
            done=touch(done("coclustering")),
        localrule: True

    use rule publish as publish_verdict with:
        output:
            uploaded("verdict"),
            done=touch(done("verdict")),
        localrule: True

    ruleorder: publish > publish_coclustering > publish_verdict

else:

    rule published:
        """Let a target or another rule name a published file. It runs no command."""
        input:
            published,
        output:
            run.outdir / "{file}",
        wildcard_constraints:
            file="|".join(map(re.escape, published_files("all", run.settings.input.has_values))),
        localrule: True
