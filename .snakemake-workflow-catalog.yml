# What the Snakemake workflow catalog shows.
usage:
  mandatory-flags:
    desc: >-
      First install the coassign library beside Snakemake, from the same version of this repository,
      as docs/installation.md describes. With conda, the jobs run with pinned versions of all else.
  software-stack-deployment:
    conda: true
    singularity: false
    singularity+conda: false
  report: true
