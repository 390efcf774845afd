# Snakemake applies this profile by itself.

# One project's failure must not stop the others.
keep-going: true
# coassign's paths hold digests of inputs, settings and code, which replace Snakemake's checks.
rerun-triggers: [mtime]
rerun-incomplete: true
scheduler: greedy
