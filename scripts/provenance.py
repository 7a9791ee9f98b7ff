from popsketch.pipeline.job import run_job

run_job("popsketch.stages.provenance", "provenance", stage="provenance")
