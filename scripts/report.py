from popsketch.pipeline.job import run_job

run_job("popsketch.steps.reporting", "report", stage="report")
