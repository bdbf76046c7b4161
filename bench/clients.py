"""Wall time of `agent-tck client`, from the driver's start to the reports, and what it tests."""

import statistics
import sys
import time

import drivers
from kit import TESTED
from processes import Failed, expect

REPEATS = 3
LEAST_TESTED = 40
MOST_SECONDS = 10


def measure(target: str) -> None:
    driver, times = drivers.DRIVERS[target].build(), []
    for _ in range(REPEATS):
        started = time.monotonic()
        run = drivers.test("bench", driver)
        times.append(time.monotonic() - started)
    wall, tested = statistics.median(times), len(run.requirements(TESTED))
    print(f"| `{target}` | {len(run.trials)} | {tested} | {wall:.1f} s |", flush=True)
    expect(
        tested >= LEAST_TESTED, f"fewer than {LEAST_TESTED} requirements were tested"
    )
    expect(wall < MOST_SECONDS, f"the run took {MOST_SECONDS} s or more")


if __name__ == "__main__":
    print("| Client | Trials | Requirements tested | Wall time |\n|---|---|---|---|")
    try:
        measure("a2a-python")
        measure("a2a-js")
    except Failed as failure:
        sys.exit(str(failure))
