"""What the Snakemake rules need: the plan of a run, its lock, and one function a job."""
