# From tables and labels to the figures and the page.

from coassign.report import catalogue


rule figures:
    """Draw the figures, and pack every solution's C and E for the page."""
    input:
        annotation=flow.made_by("extract_annotation"),
        tables=flow.made_by("collect"),
        verdict=flow.made_by("conclude"),
        matrix=flow.made_by("extract_matrix"),
        reduced=flow.made_by("reduce", "import_clusterings"),
    output:
        flow.drawn("figures"),
    log:
        flow.log("figures"),
    benchmark:
        flow.benchmark("figures")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes,
    params:
        script=flow.script("figures"),
        spec=flow.planned("clusters", "figures"),
        catalogue=lambda wildcards, input: catalogue,
    shell:
        "{params.script:q} --annotation {input.annotation:q} --tables {input.tables:q}"
        " --verdict {input.verdict:q} --matrix {input.matrix:q} --reduced {input.reduced:q}"
        " --output {output:q} <<< {params.spec:q} 2> {log:q}"


rule report:
    """Write the self-contained page, and the workbook."""
    input:
        annotation=flow.made_by("extract_annotation"),
        tables=flow.made_by("collect"),
        verdict=flow.made_by("conclude"),
        figures=flow.made_by("figures"),
    output:
        flow.work(
            "report",
            patterns=["{file,report.html|results.xlsx}"],
            caption="../report/page.rst",
            category="The answer",
            labels={"figure": "{file}"},
        ),
    log:
        flow.log("report"),
    benchmark:
        flow.benchmark("report")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes,
    params:
        script=flow.script("report"),
        spec=flow.planned(
            "methods",
            "verdict_method",
            "settings",
            "files",
            "features",
            "units",
            "notes",
            "software",
        ),
    shell:
        "{params.script:q} --annotation {input.annotation:q} --tables {input.tables:q}"
        " --verdict {input.verdict:q} --figures {input.figures:q} --output {output:q}"
        " <<< {params.spec:q} 2> {log:q}"
