from popsketch.pipeline.job import run_job

run_job("popsketch.stages.judging", "evaluate", stage="evaluate")
