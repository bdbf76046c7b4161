"""Tests the generated agent of every SDK, and writes the table of docs/sdk-matrix.md."""

import sys

import fidelity
import kit
import sdk_notes
from kit import BINDINGS, FAILING, TESTED
from processes import ROOT, Failed, agent
from sdks import SDKS, NotInstalled, Sdk

PAGE = ROOT / "docs/sdk-matrix.md"


def cell(tested: kit.Run, binding: str) -> str:
    judged = tested.requirements(TESTED, level="MUST", transport=binding)
    failed = tested.requirements(FAILING, level="MUST", transport=binding)
    return f"{len(judged - failed)} of {len(judged)}"


def cells(sdk: Sdk) -> list[str]:
    try:
        command = sdk.build()
    except NotInstalled as failure:
        print(
            f"{sdk.target}: NOT TESTED, because it could not be installed:\n{failure}"
        )
        return ["not tested: could not be installed", "", "", ""]
    with agent(command) as url:
        tested = kit.test(
            sdk.target, url, "--strict", "--known-failures", sdk.known_failures
        )
        tested.is_as_recorded()
        fidelity.check(url)
    if sdk_notes.knows(sdk.release()):
        sdk_notes.check(sdk.release(), tested)
    lesser = tested.requirements(FAILING) - tested.requirements(FAILING, level="MUST")
    return [*(cell(tested, binding) for binding in BINDINGS), str(len(lesser))]


def replace_row(sdk: Sdk, row: str) -> None:
    lines = PAGE.read_text().splitlines()
    place = next(
        n for n, line in enumerate(lines) if line.startswith(f"| `{sdk.target}` |")
    )
    lines[place] = row
    PAGE.write_text("\n".join(lines) + "\n")


def main(targets: list[str]) -> int:
    if unknown := set(targets) - SDKS.keys():
        print(f"no target is called {sorted(unknown)}; there are {', '.join(SDKS)}")
        return 2
    failed = False
    for sdk in (SDKS[target] for target in targets or SDKS):
        try:
            results = cells(sdk)
        except Failed as failure:
            failed = True
            print(f"{sdk.target}: FAILED\n{failure}", flush=True)
            continue
        row = " | ".join(
            [f"`{sdk.target}`", f"`{sdk.package}` {sdk.version()}", *results]
        )
        print(row, flush=True)
        replace_row(sdk, f"| {row} |")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
