from popsketch.pipeline.job import run_job

run_job("popsketch.stages.projecting", "add_up", stage="project")
