"""Runs the kit many times beside two busy loops: the exit code and the tested set must not vary."""

import argparse
import contextlib
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator

import kit
import sdks
from processes import Failed, agent, expect


@contextlib.contextmanager
def busy_loop() -> Iterator[None]:
    # It ends by itself if this script is killed.
    code = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**6))"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        try:
            yield
        finally:
            process.kill()


def check(runs: int) -> str:
    sdk = sdks.SDKS["a2a-python"]
    command = sdks.python_command()
    codes: set[int] = set()
    tested: Counter[str] = Counter()
    with busy_loop(), busy_loop():
        for number in range(runs):
            with agent(command) as url:
                known = ("--known-failures", sdk.known_failures)
                run = kit.attempt_test(f"under-load/{number}", url, *known)
            names = run.names(kit.TESTED)
            print(f"run {number}: exit {run.code}, {len(names)} tested", flush=True)
            codes.add(run.code)
            tested.update(names)
    unsteady = [f"{name} in {n}" for name, n in sorted(tested.items()) if n < runs]
    expect(not unsteady, "\n  ".join([f"not tested in all {runs} runs:", *unsteady]))
    expect(codes == {0}, f"the exit codes were {sorted(codes)}")
    return f"{runs} runs exit 0 with the same {len(tested)} trials tested"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    try:
        print(f"under load: ok, {check(parser.parse_args().runs)}")
    except Failed as failure:
        print(f"under load: FAILED\n{failure}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
