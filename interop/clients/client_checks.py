"""Tests the SDKs' clients. Each argument is a target, `reported-bugs` or `lint`.

With `--write` first, each target's row goes into docs/sdk-matrix.md.
"""

import sys
import time

import drivers
import kit
import reported_bugs
from drivers import DRIVERS, HERE
from kit import BINDINGS, FAILING, TESTED
from matrix import PAGE, cell
from processes import Failed, expect

LEAST_TESTED = 70


def write_row(target: str, tested: kit.Run) -> None:
    lesser = tested.requirements(FAILING, level="SHOULD")
    release = f"`{DRIVERS[target].package}` {drivers.version(target)}"
    counts = [cell(tested, it) for it in ("agent_card", *BINDINGS)]
    start = f"| `{target}` client |"
    row = f"{start} {' | '.join([release, *counts, str(len(lesser))])} |"
    lines = PAGE.read_text().splitlines()
    PAGE.write_text("".join(f"{row if it.startswith(start) else it}\n" for it in lines))


def check(name: str, writes: bool) -> str:
    if name == "reported-bugs":
        return reported_bugs.check()
    if name == "lint":
        drivers.lint()
        return "the drivers are clean"
    known = HERE / f"known/{name}.yaml"
    # A busy machine must not be taken for a client that hangs.
    flags = ["--strict", "--timeout", "30", "--known-failures", str(known)]
    tested = drivers.test(name, DRIVERS[name].build(), *flags).is_as_recorded()
    count = len(tested.requirements(TESTED))
    expect(count >= LEAST_TESTED, f"only {count} requirements were tested")
    if writes:
        write_row(name, tested)
    return f"{count} requirements tested, {len(tested.requirements(FAILING))} failing as recorded"


def main(arguments: list[str]) -> int:
    names = [it for it in arguments if it != "--write"]
    if unknown := set(names) - {*DRIVERS, "reported-bugs", "lint"}:
        print(f"no check is called {sorted(unknown)}; the targets are {[*DRIVERS]}")
        return 2
    failed = False
    for name in names:
        started = time.monotonic()
        try:
            verdict = f"ok, {check(name, '--write' in arguments)}"
        except Failed as failure:
            failed, verdict = True, f"FAILED\n{failure}\n"
        took = time.monotonic() - started
        print(f"clients {name}: {verdict} ({took:.0f} s)", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
