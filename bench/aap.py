#!/usr/bin/env python3
"""Times `aap verify` against a plain Python loop, and measures its peak memory.

usage: bench/aap.py [ACTIONS]    (after `cargo build --release`; needs 1.5 GB of temporary space)

Exits with 1 if it is less than 5 times as fast, or needs more than 100 MiB.
"""

import hashlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "target/release/agent-tck"
ROUNDS = 3
LEAST_SPEEDUP = 5
MOST_MIB = 100

# It checks only hashes and links, and none of the field rules.
PLAIN_LOOP = """
import hashlib, json, sys

def main():
    previous = None
    for line in open(sys.argv[1], encoding="utf-8"):
        action = json.loads(line)
        stored = action.pop("hash_self")
        text = json.dumps(action, sort_keys=True, separators=(",", ":"))
        if hashlib.sha256(text.encode()).hexdigest() != stored or action["hash_prev"] != previous:
            sys.exit(1)
        previous = stored

main()
"""


def canonical(action: dict[str, object]) -> str:
    return json.dumps(action, sort_keys=True, separators=(",", ":"))


def actions(count: int) -> Iterator[dict[str, object]]:
    """A seeded session: two tool calls to each routing decision."""
    rng = random.Random(1)

    def new_id() -> str:
        return str(uuid.UUID(bytes=rng.randbytes(16), version=4))

    session, head = new_id(), None
    for index in range(count):
        action: dict[str, object] = {
            "action_id": new_id(),
            "session_id": session,
            "actor": "support-agent",
            "decision": "invoke_tool" if index % 3 else "route",
            "timestamp": f"2026-03-04T10:30:{index % 60:02}.{rng.randrange(10**6):06}+00:00",
            "context_hash": rng.randbytes(32).hex(),
            "hash_prev": head,
        }
        if index % 3:
            action["tool"] = rng.choice(["search_docs", "refund", "create_ticket"])
            action["parameters_hash"] = rng.randbytes(32).hex()
            action["result_hash"] = rng.randbytes(32).hex()
            action["extension"] = {"langchain.run_id": new_id()}
        else:
            action["confidence_score"] = round(rng.random(), 2)
            action["intent_metadata"] = {"step": index, "next": rng.choice(["reply", "café"])}
        head = hashlib.sha256(canonical(action).encode()).hexdigest()
        yield {**action, "hash_self": head}


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds by the clock, and peak resident MiB."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} rejected the chain")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * unit / 2**20


def compare(path: Path) -> bool:
    ours, loop = [], []
    for _ in range(ROUNDS):
        ours.append(measure([str(PROGRAM), "aap", "verify", str(path)]))
        loop.append(measure([sys.executable, "-c", PLAIN_LOOP, str(path)]))
    our_time, loop_time = (statistics.median(run[0] for run in runs) for runs in (ours, loop))
    peak, speedup = max(run[1] for run in ours), loop_time / our_time
    print(
        f"| {path.stem} | {path.stat().st_size / 1e6:.0f} MB | {our_time:.2f} s | {peak:.0f} MiB "
        f"| {loop_time:.1f} s | {speedup:.1f}x |"
    )
    return speedup >= LEAST_SPEEDUP and peak <= MOST_MIB


def main(count: str = "1000000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        # As a recorder writes it; and with spaces and unsorted keys, which must be put in order.
        paths = [Path(folder, "canonical.jsonl"), Path(folder, "respaced.jsonl")]
        with paths[0].open("w") as exact, paths[1].open("w") as loose:
            for action in actions(int(count)):
                print(canonical(action), file=exact)
                print(json.dumps(action), file=loose)
        python = sys.version.split()[0]
        print(f"aap verify: {count} actions, {os.cpu_count()} cores, Python {python}")
        print("| Lines | Size | `aap verify` | Peak memory | Python loop | Speed-up |")
        print("|---|---|---|---|---|---|")
        met = [compare(path) for path in paths]
    sys.exit(not all(met))


if __name__ == "__main__":
    main(*sys.argv[1:])
