# `coassign run --slurm`, or `snakemake --profile profiles/slurm`. See docs/facility.md.

executor: slurm
jobs: 100
# Each rule asks for more memory and time at each try.
retries: 2
# A file written on one node can take this many seconds to show on another.
latency-wait: 60
# Most jobs take a minute or less, and the executor would first look at them after 40 seconds.
slurm-init-seconds-before-status-checks: 10
# Otherwise a shell expands any $ or ` in the output folder's name.
slurm-pass-command-as-script: true
