"""The digests that name work, the jobs' resources, and launching Snakemake."""
