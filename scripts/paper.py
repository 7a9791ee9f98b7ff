from popsketch.paper.job import run_paper_job

run_paper_job()
