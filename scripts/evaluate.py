from popsketch.pipeline.job import run_job

run_job("popsketch.steps.evaluate", "evaluate", stage="evaluate")
