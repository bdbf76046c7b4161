"""Runs the kit on the AAEP project's published producers and subscriber, and expects exactly their faults.

usage: published.py KIT, with the Python of the environment that has them.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent
START_SECONDS = 120

BOTH_WARN = {"custom-fields", "no-echoed-secrets"}
MAF_ERRORS = {
    "error-category",
    "confirmed-first",
    "accept-honoured",
    "modified-action",
    "reply-timestamp",
    "reply-dated-late",
    "reply-type",
}
LISTEN_ERRORS = {"wrong-types", "null-type"}


@dataclass(frozen=True)
class Case:
    program: str
    flags: list[str]
    errors: set[str]
    warnings: set[str]
    passes: set[str]
    # Text that the message of a test must hold.
    says: dict[str, str]


CASES = [
    Case(
        "aaep-maf-server",
        ["--level", "2", "--prompt", "error=search fail", "--prompt", "error=email fail"],
        MAF_ERRORS,
        BOTH_WARN | {"reply-without-subscription"},
        {"blocks", "reject-honoured", "unknown-token", "single-use", "first-reply-wins", "concurrent"},
        {
            "timeout-resolves": "--timeout 300",
            "error-category": "authorization",
            "language-declared": "advice",
        },
    ),
    Case(
        "aaep-langchain-server",
        ["--level", "1"],
        {"error-category"},
        BOTH_WARN | {"irreversible-unconfirmed"},
        {"terminal-event", "call-completes", "position"},
        {"error-category": "network"},
    ),
    Case(
        "aaep-langchain-server",
        ["--level", "3", "--prompt", "confirmation=email", "--prompt", "confirmation=transfer"],
        {"error-category", "confirmed-first", "handshake-answered", "manifest-published"},
        BOTH_WARN,
        {"terminal-event"},
        {"confirmed-first": "transfer_funds"},
    ),
    Case(
        "aaep-listen",
        ["--level", "1"],
        LISTEN_ERRORS,
        set(),
        {"bad-json", "unknown-type", "unknown-extension"},
        {},
    ),
    Case(
        "aaep-listen",
        # It makes no handshake, which the kit waits for.
        ["--level", "3", "--timeout", "15"],
        LISTEN_ERRORS | {"clarifies", "deduplicates", "handshake"},
        {"reply-any-subscription", "checks-context"},
        {"confirms", "token-echoed", "concurrent"},
        {"ask-crlf": "advice"},
    ),
]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(command: list[str], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    with log.open("ab") as out:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def await_port(port: int, process: "subprocess.Popen[bytes]") -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)


def drive(kit: str, case: Case, folder: Path) -> int | None:
    port, program = free_port(), str(BIN / case.program)
    url, flags = f"http://127.0.0.1:{port}", [*case.flags, "--report-dir", str(folder)]
    if case.program != "aaep-listen":
        with running([program, "--host", "127.0.0.1", "--port", str(port)], folder / "program.log") as server:
            await_port(port, server)
            with running([kit, "aaep", "producer", "--endpoint", url, *flags], folder / "kit.log") as run:
                return run.wait()
    with running([kit, "aaep", "subscriber", "--listen", str(port), *flags], folder / "kit.log") as run:
        await_port(port, run)
        # Some tests crash it, and the rest need it back.
        while run.poll() is None:
            with running([program, "--endpoint", url, "--auto-reject"], folder / "program.log") as subscriber:
                while subscriber.poll() is None and run.poll() is None:
                    time.sleep(0.05)
        return run.returncode


def differences(case: Case, report: Path) -> Iterator[str]:
    document = json.loads(report.read_text())
    results = {
        entry["name"].rsplit("::", 1)[1]: entry for entry in document["test_results"] + document["failures"]
    }
    for severity, expected in (("error", case.errors), ("warning", case.warnings)):
        found = {name for name, entry in results.items() if entry["severity"] == severity}
        yield from (f"missed the {severity} {name}" for name in expected - found)
        yield from (f"false {severity} {name}" for name in found - expected)
    yield from (f"{name} did not pass" for name in case.passes if not results[name]["passed"])
    for name, text in case.says.items():
        said = [results[name]["message"], *(item["actual"] for item in results[name].get("evidence", []))]
        if not any(text in one for one in said):
            yield f"{name} does not mention {text}"


def check(kit: str, case: Case) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        code = drive(kit, case, folder)
        wrong = (
            list(differences(case, folder / "conformance-report.json"))
            if code == 1
            else [f"exit code {code}"]
        )
        heading = f"aaep: {case.program} at level {case.flags[1]}"
        if wrong:
            logs = [log.read_text(errors="replace")[-6000:] for log in sorted(folder.glob("*.log"))]
            print("\n".join([*logs, f"{heading}: {'; '.join(wrong)}"]))
        else:
            print(f"{heading}: {len(case.errors)} errors and {len(case.warnings)} warnings, as expected")
        return not wrong


if __name__ == "__main__":
    with ThreadPoolExecutor(3) as pool:
        sys.exit(int(not all(list(pool.map(lambda case: check(sys.argv[1], case), CASES)))))
