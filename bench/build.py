#!/usr/bin/env python3
"""The time of a user's first build, beside that of the release, which is taken from git history.

Each build is `cargo test --no-run` into an empty folder, with the crates already downloaded.
An argument gives the number of rounds, of which the medians are shown.
"""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "target/bench-build"
CARGO = os.environ.get("CARGO", "cargo")
RELEASE = "ef3a3bb"
# The share of the release's wall time that a build may take.
LIMIT = 0.9


class Build(NamedTuple):
    units: int
    wall: float
    cpu: float


def unpack_release() -> Path | None:
    """The release's sources, or None if this copy of the project lacks the commit."""
    try:
        archive = subprocess.run(
            ["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    folder = WORK / RELEASE
    folder.mkdir(parents=True)
    subprocess.run(["tar", "-xf", "-"], cwd=folder, input=archive.stdout, check=True)
    return folder


def cargo(source: Path, *arguments: str | Path) -> str:
    # A cache of compiled crates, or a developer's own choice, is no part of a first build.
    env = {**os.environ, "RUSTC_WRAPPER": ""}
    env.pop("CARGO_INCREMENTAL", None)
    # Cargo reads .cargo/ in the folder that it starts in and above, and ours must not reach the
    # release, which lies below it.
    start = ROOT if source == ROOT else ROOT.anchor
    ended = subprocess.run(
        [CARGO, *arguments, "--locked", "--manifest-path", source / "Cargo.toml"],
        cwd=start,
        env=env,
        capture_output=True,
        text=True,
        check=False,
    )
    if ended.returncode:
        sys.exit(f"cargo {arguments[0]} failed in {source}:\n{ended.stderr}")
    return ended.stdout


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def build(source: Path) -> Build:
    target = WORK / "target"
    cargo(source, "fetch")
    started, cpu_before = time.monotonic(), cpu_seconds()
    messages = cargo(
        source, "test", "--no-run", "--message-format=json", "--target-dir", target
    )
    wall, cpu = time.monotonic() - started, cpu_seconds() - cpu_before
    shutil.rmtree(target)
    reasons = [json.loads(line)["reason"] for line in messages.splitlines()]
    return Build(reasons.count("compiler-artifact"), wall, cpu)


def summarise(name: str, builds: list[Build]) -> Build:
    middle = Build(
        builds[0].units,
        statistics.median(each.wall for each in builds),
        statistics.median(each.cpu for each in builds),
    )
    print(f"| {name} | {middle.units} | {middle.wall:.0f} s | {middle.cpu:.0f} s |")
    return middle


def main(rounds: int) -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    release = unpack_release()
    ours, theirs = [], []
    # In turns, so that a change in the machine's load falls on both.
    for _ in range(rounds):
        ours.append(build(ROOT))
        if release:
            theirs.append(build(release))
    print("| Fresh build | Units | Wall time | CPU time |\n|---|---|---|---|")
    new = summarise("this tree", ours)
    if not release:
        print(
            f"\nNot compared: git cannot find the release, commit {RELEASE}, here. "
            "It needs a clone with the whole history (git fetch --unshallow)."
        )
        return
    old = summarise(RELEASE, theirs)
    ratio = new.wall / old.wall
    print(f"| ratio | | {ratio:.2f} | {new.cpu / old.cpu:.2f} |")
    if ratio > LIMIT:
        sys.exit(f"The build takes more than {LIMIT} of the release's wall time.")


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            main(1)
        case [rounds] if rounds.isdecimal() and int(rounds) > 0:
            main(int(rounds))
        case _:
            sys.exit("usage: bench/build.py [ROUNDS]")
