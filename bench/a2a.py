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
from processes import ROOT, WORK, Command, Failed, agent, cpu_seconds, expect, run

REPEATS = 5
RUNS_IN_A_ROW = 20
COPIES = 10
EXPLORED = (2_000, 20_000)
# That of `tck-long-running`. The suite asks for the 4 s pause only of an agent that lacks this one.
LONGEST_PAUSE = 1.0
MOST_RATIO = 1.2
# A longer exploration meets a higher peak by chance.
MOST_GROWTH = 1.25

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


def figures_of(command: Command) -> list[float]:
    """The wall time, CPU time and peak memory of a run that comes to a verdict."""
    code, *figures = run([sys.executable, "-S", "-c", MEASURE, *command]).split()
    expect(code in ("0", "1"), f"{command} exited with {code}")
    return [float(figure) for figure in figures]


def measure(name: str, command: Callable[[str], Command], repeats: int) -> str:
    """The medians of some runs, each against an agent just started."""
    samples = []
    for _ in range(repeats):
        with agent(AGENTS[name]()) as url:
            samples.append(figures_of(command(url)))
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


def ratio_row(label: str, start: Callable[[], sdks.Agent], *arguments: str) -> float:
    """A run's wall time over the least that the agent allows: its CPU time, or its longest pause."""
    command: Command = [kit.BINARY, "--report-dir", WORK / "reports/bench", *arguments]
    samples = []
    for _ in range(REPEATS):
        with start() as url:
            idle = cpu_seconds(url)
            wall, own = figures_of([*command, "--sut-host", url])[:2]
            agents = cpu_seconds(url) - idle
        samples.append([wall, own, agents, wall / max(agents, LONGEST_PAUSE)])
    wall, own, agents, ratio = map(statistics.median, zip(*samples, strict=True))
    print(
        f"| {label} | {wall:.1f} s | {own:.2f} s | {agents:.1f} s | {ratio:.2f} |",
        flush=True,
    )
    return float(ratio)


def ratios() -> None:
    print(
        "\n| Agent | Wall time | Kit's CPU time | Agent's CPU time | Ratio |\n|---|---|---|---|---|"
    )
    rows: dict[str, Callable[[], sdks.Agent]] = {
        "Python": lambda: agent(sdks.python_command()),
        "Python, both versions": sdks.both_versions,
    }
    slow = [name for name, start in rows.items() if ratio_row(name, start) > MOST_RATIO]
    expect(not slow, f"the ratio is above {MOST_RATIO} on: {'; '.join(slow)}")


def explore_row(sequences: int) -> float:
    limits = ["--seed", "1", "--duration", "3600", "--sequences", str(sequences)]
    folder = WORK / "reports/bench"
    command: Command = [kit.BINARY, "explore", "--report-dir", folder, *limits]
    with agent(AGENTS["reference"]()) as url:
        wall, cpu, memory = figures_of([*command, "--sut-host", url])
    figures = f"{wall:.1f} s | {cpu:.2f} s | {memory:.0f} MiB"
    print(f"| explore, {sequences} sequences | reference | | {figures} |", flush=True)
    return memory


def explore() -> None:
    """Ten times the sequences should take no more memory."""
    short, long = map(explore_row, EXPLORED)
    expect(
        long <= short * MOST_GROWTH, f"memory grew from {short:.0f} to {long:.0f} MiB"
    )


PARTS = {
    "speed": speed,
    "scale": scale,
    "explore": explore,
    "repeat": repeat,
    "ratio": ratios,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= PARTS.keys():
        sys.exit(f"usage: bench/a2a [{'] ['.join(PARTS)}]")
    parts = sys.argv[1:] or list(PARTS)
    if {"speed", "scale"} & set(parts):
        print(
            "| Kit | Agent | Trials | Wall time | CPU time | Peak memory |\n|---|---|---|---|---|---|"
        )
    try:
        for part in parts:
            PARTS[part]()
    except Failed as failure:
        sys.exit(str(failure))
