"""Bugs that were reported against clients: the kit must fail a release that has one, and clear
the release that fixed it."""

from collections.abc import Callable
from dataclasses import dataclass

import drivers
from kit import FAILING
from processes import Command, expect

RELEASES: dict[str, Callable[[str], Command]] = {
    "a2a-python": drivers.python_release,
    "a2a-js": drivers.js_release,
    "a2a-go": drivers.go_release,
}


@dataclass(frozen=True)
class Bug:
    target: str
    # Of the issue or pull request in the SDK's repository.
    number: int
    # A trial's name, without its level.
    trial: str
    bad: str
    # None while no release has the fix.
    fixed: str | None


PY, JS, GO = RELEASES
BUGS = [
    Bug(JS, 734, "jsonrpc::CL-IFACE-001::two-equal-interfaces", "1.3.0", None),
    Bug(JS, 714, "jsonrpc::CL-SSE-001::cr", "1.3.0", None),
    Bug(PY, 1354, "jsonrpc::CL-READ-006::send", "1.2.3", "1.3.0"),
    Bug(PY, 1456, "jsonrpc::CL-SSE-005::line-separators", "1.3.0", "1.4.1"),
    Bug(PY, 1436, "http_json::CL-REST-004::delimiters", "1.3.0", "1.4.1"),
    Bug(PY, 1304, "jsonrpc::CL-VER-004::patch-number", "1.2.1", "1.2.3"),
    Bug(PY, 1476, "jsonrpc::CL-ERR-003::with-http-404", "1.3.0", "1.4.1"),
    Bug(PY, 1300, "http_json::CL-ERR-005::string-under-error", "1.2.1", "1.2.3"),
    Bug(PY, 1464, "jsonrpc::CL-SSE-007::stream-in-capitals", "1.3.0", "1.4.1"),
    Bug(PY, 1489, "jsonrpc::CL-SSE-008::latin-1-label", "1.3.0", "1.4.1"),
    Bug(GO, 437, "agent_card::CL-CARD-002::scopes", "2.3.1", "2.7.0"),
    Bug(GO, 448, "http_json::CL-ERR-002::task-not-found", "2.3.1", "2.7.0"),
]


def check() -> str:
    releases = {(bug.target, it) for bug in BUGS for it in (bug.bad, bug.fixed) if it}
    for target, release in sorted(releases):
        bugs = [b for b in BUGS if b.target == target and release in (b.bad, b.fixed)]
        trials = [bug.trial for bug in bugs]
        run = drivers.test(f"{target}-{release}", RELEASES[target](release), *trials)
        for bug in bugs:
            wanted = FAILING if release == bug.bad else ("passed",)
            expect(
                any(name.endswith(f"::{bug.trial}") for name in run.names(wanted)),
                f"#{bug.number}: {bug.trial} is not {wanted[0]} on {target} {release}:\n{run.output}",
            )
    fixed = sum(bug.fixed is not None for bug in BUGS)
    return f"{len(BUGS)} bugs are caught, and the {fixed} that have a fix are cleared"
