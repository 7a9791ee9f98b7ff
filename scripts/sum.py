from popsketch.pipeline.job import run_job

run_job("popsketch.steps.projecting", "add_up", stage="project")
