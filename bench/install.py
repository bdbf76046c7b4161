#!/usr/bin/env python3
"""The time from nothing to a verdict: a new venv or npm project, the package, and one `--start`.

The packages are those in `dist/`, and no Rust is on PATH. The agent is the Python SDK's echo agent,
whose own libraries are installed beforehand, as its author has them.
"""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DIST = shlex.quote(os.environ.get("DIST") or str(ROOT / "dist"))
REPEATS = 3
LIMIT_SECONDS = 10
ROUTES = {
    "wheel": [
        f"{shlex.quote(sys.executable)} -m venv .venv",
        f".venv/bin/pip install --no-index {DIST}/*.whl",
        ".venv/bin/agent-tck",
    ],
    "npm": [
        "npm init --yes",
        f"npm install --offline --save-dev {DIST}/*.tgz",
        "npx --no -- agent-tck",
    ],
}


def measure(commands: list[str]) -> list[float]:
    """The wall time of each command, and then of all."""
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(folder for folder in folders if not Path(folder, "cargo").exists())
    times = []
    with tempfile.TemporaryDirectory(prefix="project") as project:
        for command in commands:
            started = time.monotonic()
            ended = subprocess.run(
                command,
                shell=True,
                cwd=project,
                env={**os.environ, "PATH": path},
                capture_output=True,
                text=True,
                check=False,
            )
            times.append(time.monotonic() - started)
            # The kit exits with 1 for a failure, which is a verdict too.
            if ended.returncode and "\nFAILED: " not in ended.stdout:
                sys.exit(f"{command} exited with {ended.returncode}:\n{ended.stderr}")
    return [*times, sum(times)]


def main() -> None:
    python = subprocess.check_output(
        [sys.executable, "-B", ROOT / "interop/a2a/sdks.py"], text=True
    )
    agent = shlex.join(
        [python.strip(), str(ROOT / "interop/a2a/echo_agent.py"), "--port", "{port}"]
    )
    print("| Route | New project | Install | Start and test | In all |\n|---|---|---|---|---|")
    totals = []
    for name, (*set_up, kit) in ROUTES.items():
        commands = [*set_up, f"{kit} --quiet --start {shlex.quote(agent)}"]
        samples = [measure(commands) for _ in range(REPEATS)]
        medians = [statistics.median(column) for column in zip(*samples, strict=True)]
        print(f"| {name} | {' | '.join(f'{it:.1f} s' for it in medians)} |", flush=True)
        totals.append(medians[-1])
    if max(totals) > LIMIT_SECONDS:
        sys.exit(f"A route takes more than {LIMIT_SECONDS} s.")


if __name__ == "__main__":
    main()
