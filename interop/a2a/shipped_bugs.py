"""Bugs that were published: the kit must fail the bad release, and clear the fixed one."""

from collections.abc import Callable
from dataclasses import dataclass

import kit
import sdks
from kit import BINDINGS, FAILING
from processes import expect


@dataclass(frozen=True)
class Fix:
    target: str
    start: Callable[[str], sdks.Agent]
    bad: str
    fixed: str
    # Each requirement that the bad release breaks, and the bindings on which it does.
    broken: dict[str, tuple[str, ...]]


JSON = ("jsonrpc", "http_json")
FIXES = [
    Fix(
        "a2a-js",
        sdks.js_release,
        "1.0.1",
        "1.1.0",
        {"CORE-LIST-001": JSON, "CORE-GET-002": JSON, "CORE-CANCEL-002": JSON},
    ),
    Fix("a2a-js", sdks.js_release, "1.1.0", "1.2.0", {"CORE-ERR-007": BINDINGS}),
    Fix(
        "a2a-python",
        sdks.python_release,
        "1.3.0",
        "1.4.1",
        {"CORE-MULTI-005": BINDINGS},
    ),
]


def test(fix: Fix, release: str) -> kit.Run:
    with fix.start(release) as url:
        return kit.test(f"{fix.target}-{release}", url, "--strict", *fix.broken)


def check() -> str:
    for fix in FIXES:
        bad, fixed = test(fix, fix.bad).exits(1), test(fix, fix.fixed)
        for requirement, bindings in fix.broken.items():
            for binding in bindings:
                where = f"{requirement} on {binding} of {fix.target}"
                caught = requirement in bad.requirements(FAILING, transport=binding)
                expect(caught, f"{where} {fix.bad} did not fail:\n{bad.output}")
                cleared = requirement in fixed.held(transport=binding)
                expect(cleared, f"{where} {fix.fixed} did not pass:\n{fixed.output}")
    return "; ".join(
        f"{fix.target} {fix.bad} fails and {fix.fixed} passes" for fix in FIXES
    )
