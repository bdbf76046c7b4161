#!/usr/bin/env python3
"""Measures the time and peak memory of `aaep validate` on a recording near the limit of size.

usage: bench/aaep.py [PROGRAM [MIB]]    (after `cargo build --release`; needs 250 MiB of temporary space)

Exits with 1 if it needs more than 100 MiB.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

RELEASE = Path(__file__).resolve().parent.parent / "target/release/agent-tck"
MOST_MIB = 100
OPEN_SESSIONS = 50
TIME = "2026-05-24T14:22:11.342Z"

Message = dict[str, object]


def session(number: int) -> Iterator[Message]:
    """A confirmed call and a short answer."""
    token, call = f"rpl_{number:032x}", {"tool": "send_email", "tool_call_id": f"call_{number}"}
    count = itertools.count()

    def event(kind: str, **fields: object) -> Message:
        sequence = next(count)
        return {
            "@context": "https://aaep-protocol.org/context/v1",
            "type": f"aaep:agent.{kind}",
            "event_id": f"evt_{number:012x}{sequence:04x}",
            "session_id": f"sess_{number:012x}",
            "sequence_number": sequence,
            "timestamp": TIME,
            "producer": {"agent_id": "bench"},
            **fields,
        }

    yield event("session.started", summary_normal="Started.")
    yield event("state.changed", from_state="idle", to_state="thinking")
    yield event(
        "awaiting.confirmation",
        urgency="critical",
        action="Send the email.",
        consequence="It cannot be recalled.",
        reply_token=token,
        timeout_seconds=60,
        default_decision="reject",
    )
    yield {
        "type": "confirmation.reply",
        "reply_token": token,
        "decision": "accept",
        "subscription_id": "sub_1",
        "timestamp": TIME,
    }
    yield event("tool.invoked", summary_normal="Sending.", irreversible=True, **call)
    yield event("tool.completed", status="success", **call)
    for word in range(4):
        yield event("output.streaming", chunk="word ", position=5 * word, complete=word == 3)
    yield event("session.completed", summary_normal="Done.")


def write(path: Path, size: int, head: str, between: str, tail: str) -> int:
    """Writes sessions that interleave until the file has this size, and gives their number."""
    sessions = 0
    with path.open("w") as out:
        while out.tell() < size:
            turns = zip(*(session(sessions + nth) for nth in range(OPEN_SESSIONS)), strict=True)
            texts = (json.dumps(message, separators=(",", ":")) for turn in turns for message in turn)
            out.write((between if sessions else head) + between.join(texts))
            sessions += OPEN_SESSIONS
        out.write(tail)
    return sessions


def measure(program: str, path: Path) -> tuple[float, float]:
    """Seconds by the clock, and peak resident MiB."""
    started = time.perf_counter()
    with subprocess.Popen([program, "aaep", "validate", str(path)], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{program} did not find the recording valid")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * unit / 2**20


def main(program: str = str(RELEASE), mib: str = "246") -> None:
    print(f"aaep validate: {mib} MiB, {OPEN_SESSIONS} sessions open at a time")
    print("| Layout | Sessions | Time | Peak memory |\n|---|---|---|---|")
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "recording")
        for name, layout in (("JSON Lines", ("", "\n", "\n")), ("An array on one line", ("[", ",", "]"))):
            sessions = write(path, int(mib) << 20, *layout)
            seconds, peak = measure(program, path)
            print(f"| {name} | {sessions} | {seconds:.1f} s | {peak:.0f} MiB |", flush=True)
            peaks.append(peak)
    sys.exit(max(peaks) > MOST_MIB)


if __name__ == "__main__":
    main(*sys.argv[1:])
