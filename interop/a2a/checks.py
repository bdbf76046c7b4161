"""The kit against agents on the Python and JavaScript SDKs, and behind nginx."""

import functools
import os
import sys
import time
from collections.abc import Callable

import fidelity
import kit
import nginx
import sdk_notes
import sdks
import shipped_bugs
from kit import BINDINGS, FAILING, TESTED, Run
from processes import HERE, ROOT, Command, Failed, agent, expect, run
from sdks import NEWEST_PYTHON

PYTHON = sdks.SDKS["a2a-python"]
TOKENS = ("first-secret-3f9a1c7e", "second-secret-8b2d64f0")
CREDENTIALS = ("--bearer", TOKENS[0], "--second-bearer", TOKENS[1])
# The first run goes through cargo, as the README's does, unless KIT names a binary. The settings
# are those of `make test`, so that nothing is built again.
SELF_TEST = ["--all-features", "--config", ".cargo/self-test.toml"]
CARGO_TEST: Command = (
    [kit.BINARY]
    if "KIT" in os.environ
    else ["cargo", "test", "-q", *SELF_TEST, "--test", "tck", "--"]
)


def at_least(count: int, wanted: int, what: str) -> str:
    expect(count >= wanted, f"only {count} {what}, not {wanted}")
    return f"{count} {what}"


def official_musts() -> set[str]:
    """By the ledger's levels, which are the specification's."""
    lines = (ROOT / "scenarios/requirements/a2a.yaml").read_text().splitlines()
    entries = [
        line for line in lines if "level: MUST" in line and "official: true" in line
    ]
    return {entry.split("id: ")[1].split(",")[0] for entry in entries}


def descriptor() -> str:
    sdks.python_project()
    return run([sdks.PYTHON, "-B", HERE / "descriptor.py"]).strip()


@functools.cache
def generated(target: str) -> Run:
    sdk = sdks.SDKS[target]
    program = CARGO_TEST if sdk is PYTHON else [kit.BINARY]
    with agent(sdk.build()) as url:
        known: Command = ["--strict", "--known-failures", sdk.known_failures]
        tested = kit.test(target, url, *known, program=program).is_as_recorded()
        fidelity.check(url)
    sdk_notes.check(sdk.release(), tested)
    return tested


def coverage(tested: Run) -> str:
    passed = min(
        len(tested.held(level="MUST", transport=binding)) for binding in BINDINGS
    )
    judged = tested.requirements(TESTED)
    return ", ".join(
        [
            at_least(passed, 25, "MUSTs pass on the weakest binding"),
            at_least(len(judged & official_musts()), 85, "official MUSTs tested"),
            at_least(len(judged), 150, "requirements tested"),
        ]
    )


def python() -> str:
    return coverage(generated("a2a-python"))


def js() -> str:
    return coverage(generated("a2a-js"))


def plain(kind: str, musts: int) -> str:
    with sdks.python_script("plain_agent.py", kind) as url:
        tested = kit.test(kind, url, "--known-failures", PYTHON.known_failures)
        # An ordinary agent does not show every bug of its SDK, so known failures may pass.
        tested.has_no_new_failure()
    return at_least(
        len(tested.requirements(TESTED, level="MUST")), musts, "MUSTs tested"
    )


def newest_python() -> str:
    with sdks.python_release(NEWEST_PYTHON) as url:
        tested = kit.test("newest-python", url)
    noted = sdk_notes.check(f"a2a-sdk {NEWEST_PYTHON}", tested)
    return f"each of its {noted} failures has a note"


def passes(tested: Run, musts: int, *bindings: str) -> str:
    tested.exits(0)
    held = min(len(tested.held(level="MUST", transport=each)) for each in bindings)
    return "exit 0, " + at_least(held, musts, "MUSTs pass on each binding")


def sdk_echo() -> str:
    with sdks.python_release(NEWEST_PYTHON, "echo_agent.py") as url:
        return passes(kit.test("sdk-echo", url), 55, "jsonrpc", "http_json")


def budget() -> str:
    flags = ("--transport", "jsonrpc", "--max-messages", "20")
    with sdks.python_release(NEWEST_PYTHON, "echo_agent.py") as url:
        tested = kit.test("budget", url, *flags).exits(0)
    musts = tested.requirements(TESTED, level="MUST")
    return at_least(len(musts), 75, "MUSTs tested with 20 messages")


def guarded(name: str, *flags: str) -> Run:
    with sdks.python_script("bearer_agent.py", *TOKENS, *flags) as url:
        known: Command = ["--known-failures", PYTHON.known_failures]
        tested = kit.test(name, url, *CREDENTIALS, *known, "--verbose-log")
    reports = [
        path.read_text(errors="replace")
        for path in tested.folder.rglob("*")
        if path.is_file()
    ]
    for token in TOKENS:
        shown = any(token in text for text in [tested.output, *reports])
        expect(not shown, f"a token is in the output, or in {tested.folder}")
    return tested


def bearer() -> str:
    tested, unguarded = guarded("bearer"), generated("a2a-python")
    tested.has_no_new_failure()
    # By requirement, since load can make a single trial that races the agent not testable.
    # Only the open agent lacks an extended card, and so can show how it refuses one.
    lost = (
        unguarded.requirements(TESTED) - tested.requirements(TESTED) - {"CORE-CAP-003"}
    )
    expect(not lost, f"tested only without credentials: {sorted(lost)}")
    both = tested.names(TESTED) & unguarded.names(TESTED)
    changed = (tested.names(FAILING) ^ unguarded.names(FAILING)) & both
    expect(not changed, f"other verdicts than on the open agent: {sorted(changed)}")
    for binding in BINDINGS:
        missing = {"AUTH-SERVER-002", "AUTH-SCOPE-002"} - tested.held(transport=binding)
        expect(not missing, f"{sorted(missing)} did not pass on {binding}")
    gained = tested.requirements(TESTED) - unguarded.requirements(TESTED)
    return f"the same verdicts, and {len(gained)} more requirements tested"


def open_rest() -> str:
    tested = guarded("open-rest", "--open-rest").exits(1)
    unchecked = {
        t["transport"]
        for t in tested.select(("failed",), requirement="AUTH-SERVER-002")
    }
    expect(unchecked == {"http_json"}, f"AUTH-SERVER-002 failed on {sorted(unchecked)}")
    for binding in "jsonrpc", "grpc":
        blamed = tested.names(("failed",), transport=binding)
        expect(not blamed, f"a guarded binding is blamed: {sorted(blamed)}")
    return "fails on http_json: " + ", ".join(sorted(tested.requirements(("failed",))))


CHECKS: dict[str, Callable[[], str]] = {
    "descriptor": descriptor,
    "python": python,
    "js": js,
    "echo": lambda: plain("echo", 55),
    "message": lambda: plain("message", 25),
    "input": lambda: plain("input", 55),
    "slow": lambda: plain("slow", 55),
    "sdk-echo": sdk_echo,
    "budget": budget,
    "nginx": nginx.default,
    "nginx-limit": nginx.limited,
    "bearer": bearer,
}
# Only run by name, as `make interop-all` does.
SLOW_CHECKS: dict[str, Callable[[], str]] = {
    "newest-python": newest_python,
    "open-rest": open_rest,
    "shipped-bugs": shipped_bugs.check,
}


def main(names: list[str]) -> int:
    checks = CHECKS | SLOW_CHECKS
    if unknown := set(names) - checks.keys():
        print(f"no check is called {sorted(unknown)}; there are {', '.join(checks)}")
        return 2
    failed = 0
    for name in names or CHECKS:
        started = time.monotonic()
        try:
            verdict = f"ok, {checks[name]()}"
        except Failed as failure:
            failed += 1
            verdict = f"FAILED\n{failure}\n"
        print(f"a2a {name}: {verdict} ({time.monotonic() - started:.0f} s)", flush=True)
    print(f"a2a: {len(names or CHECKS) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
