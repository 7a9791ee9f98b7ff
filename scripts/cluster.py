from popsketch.pipeline.job import run_job

run_job("popsketch.stages.clustering", "cluster", stage="cluster")
