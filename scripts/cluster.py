from popsketch.pipeline.job import run_job

run_job("popsketch.steps.clustering", "cluster", stage="cluster")
