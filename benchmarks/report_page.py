"""Time how long a run's report.html takes to open, in each browser that is installed.

    popsketch simulate -o sim --samples 30000 --lineages 30 --sites 5000 --formats alignment
    popsketch run sim/snps.fa -o out --metadata sim/truth.tsv
    python benchmarks/report_page.py out

Chromium also gives its own CPU time, which other work on the machine does not inflate.
"""

import argparse
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from browsers import Browser, programs

REPEATS = 3
# From the start of loading to the frame after the one that shows the finished page.
PAINTED = (
    "requestAnimationFrame(() => requestAnimationFrame(() => arguments[0](performance.now())))"
)


def cpu_seconds(browser):
    metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    report = parser.parse_args().run.resolve() / "report.html"
    print(f"{report}: {report.stat().st_size / 1e6:.1f} MB")
    for name in filter(lambda name: all(programs(name)), ("chromium", "firefox")):
        with TemporaryDirectory() as folder:
            browser, seconds, cpu = Browser(name, Path(folder)), [], []
            try:
                for _ in range(REPEATS):
                    browser.driver.switch_to.new_window("tab")  # and so a new process
                    browser.open(report)
                    seconds.append(browser.driver.execute_async_script(PAINTED) / 1000)
                    if name == "chromium":
                        browser.driver.execute_cdp_cmd("Performance.enable", {})
                        cpu.append(cpu_seconds(browser))
            finally:
                browser.driver.quit()
        print(
            f"{name}: {median(seconds):.2f} s",
            *[f"({median(cpu or [0]):.2f} s of CPU)"] * bool(cpu),
        )


if __name__ == "__main__":
    main()
