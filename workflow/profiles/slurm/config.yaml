# Needs the `slurm` extra. docs/clusters.md says how to add an account or a partition.
executor: slurm
jobs: 64
retries: 2
latency-wait: 60
keep-going: true
