# Snakemake applies this profile by itself.

# Every path under work/ holds a digest of its inputs, settings and code, so Snakemake's own
# checks of parameters and code could only cause needless reruns.
rerun-triggers: [mtime]
rerun-incomplete: true
# A fault in a figure must not stop the tables.
keep-going: true
show-failed-logs: true
scheduler: greedy
