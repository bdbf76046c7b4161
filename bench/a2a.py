"""Wall time, CPU time and peak memory of the kit's process, and whether its verdicts repeat.

PEER is a shell command to measure beside the kit, with `{url}` for the agent's address.
"""

import json
import os
import re
import shutil
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import kit
import sdks
from processes import ROOT, WORK, Command, Failed, agent, expect, run

REPEATS = 5
RUNS_IN_A_ROW = 20
COPIES = 10

# A child's peak memory starts at its parent's, so the parent is a fresh, small interpreter.
MEASURE = """
import os, sys, time
started = time.monotonic()
quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
mebibytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(os.waitstatus_to_exitcode(status), time.monotonic() - started, used.ru_utime + used.ru_stime, mebibytes)
"""

AGENTS: dict[str, Callable[[], Command]] = {
    "reference": lambda: [kit.BINARY, "serve", "--port", "{port}"],
    "Python": sdks.python,
    "JavaScript": sdks.js,
}


def measure(name: str, command: Callable[[str], Command], repeats: int) -> str:
    """The medians of some runs, each against an agent just started."""
    samples = []
    for _ in range(repeats):
        with agent(AGENTS[name]()) as url:
            code, *figures = run(
                [sys.executable, "-S", "-c", MEASURE, *command(url)]
            ).split()
        expect(code in ("0", "1"), f"{command(url)} exited with {code}")
        samples.append([float(figure) for figure in figures])
    wall, cpu, memory = map(statistics.median, zip(*samples, strict=True))
    return f"{wall:.1f} s | {cpu:.2f} s | {memory:.0f} MiB"


def kit_row(label: str, name: str, *arguments: str | Path) -> None:
    folder = WORK / "reports/bench"
    command: Command = [kit.BINARY, "--report-dir", folder, *arguments, "--sut-host"]
    figures = measure(name, lambda url: [*command, url], REPEATS)
    trials = len(json.loads((folder / "compatibility.json").read_text())["trials"])
    print(f"| {label} | {name} | {trials} | {figures} |", flush=True)


def speed() -> None:
    peer = os.environ.get("PEER")
    for name in AGENTS:
        kit_row("agent-tck", name)
        if peer:
            figures = measure(
                name, lambda url: ["sh", "-c", peer.replace("{url}", url)], 1
            )
            print(f"| PEER, one run | {name} | | {figures} |", flush=True)


def scale() -> None:
    """Adds renamed copies of the suite, as a user's own scenarios."""
    folder = WORK / "suite-copies"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    test_id = re.compile(r"(id: [\w-]+)(?=,?\s+(name|x-requirement|level):)")
    for source in ROOT.glob("scenarios/*/*.acts.yaml"):
        for copy in range(1, COPIES):
            renamed = test_id.sub(rf"\1-copy{copy}", source.read_text())
            (folder / f"{copy}-{source.parent.name}-{source.name}").write_text(renamed)
    kit_row(f"agent-tck, {COPIES} times the suite", "reference", "--scenarios", folder)


def repeat() -> None:
    """The agent keeps every task, so each run meets all that the earlier ones left."""
    with agent(sdks.python()) as url:
        first = kit.test("repeat", url).verdicts()
        later: list[Command] = [[]] * (RUNS_IN_A_ROW - 1) + [["--jobs", "1"]]
        for number, arguments in enumerate(later, 2):
            verdicts = kit.test("repeat", url, *arguments).verdicts()
            changed = sorted(first.items() ^ verdicts.items())
            expect(not changed, f"run {number} differs from the first: {changed}")
    print(
        f"\n{RUNS_IN_A_ROW} runs, and one more at --jobs 1, gave the same {len(first)} verdicts."
    )


PARTS = {"speed": speed, "scale": scale, "repeat": repeat}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= PARTS.keys():
        sys.exit(f"usage: bench/a2a [{'] ['.join(PARTS)}]")
    print(
        "| Kit | Agent | Trials | Wall time | CPU time | Peak memory |\n|---|---|---|---|---|---|"
    )
    try:
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
    except Failed as failure:
        sys.exit(str(failure))
