import subprocess
import sys

MANY_SHORT_JOBS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from popsketch.cli import executor

sys.setswitchinterval(1e-6)
executor.run_job = abs
with ThreadPoolExecutor(8) as pool:
    print(len(list(pool.map(executor._fork, range(400)))))
"""


def test_a_job_that_ends_as_another_starts_is_not_taken_to_have_failed():
    assert subprocess.check_output([sys.executable, "-c", MANY_SHORT_JOBS]) == b"400\n"
