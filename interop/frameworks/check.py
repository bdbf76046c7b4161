"""Tests each framework's agent with no flag but its address, and holds it to its recorded causes."""

import argparse
import sys
import time

import expectations
import kit
import page
from frameworks import FRAMEWORKS, HERE, WORK, Framework, install
from kit import FAILING, Run
from processes import Failed, expect, run
from sdks import NotInstalled

# Both speak 0.3, and install the least.
IN_CI = ["python-0.3", "js-0.3"]


def has_recorded_causes(framework: Framework, tested: Run) -> None:
    expect(not tested.select(("kit_error",)), f"the kit broke down:\n{tested.output}")
    wrong = [
        f"{trial['name']} has no recorded cause: expected {failure['expected']}, got {failure['got']}"
        for trial in tested.select(FAILING)
        for failure in trial["failures"][:1]
        if not framework.cause(trial["requirement"])
    ]
    wrong += [
        f"{requirement} has a recorded cause, and did not fail"
        for requirements, cause in framework.causes.items()
        for requirement in requirements.split()
        if requirement not in tested.requirements(FAILING)
        and not cause.startswith("Sometimes")
    ]
    expect(not wrong, "\n".join([*wrong, f"The reports are in {tested.folder}"]))


def origin_is_explained(framework: Framework, origin: str) -> None:
    """A user who gives only the origin must learn what the server said there."""
    bare = kit.attempt_test(f"frameworks/{framework.name}-origin", origin).exits(2)
    expect(
        framework.answers_at_origin in bare.output,
        f"the kit does not quote {framework.answers_at_origin!r}:\n{bare.output}",
    )


def test(framework: Framework) -> Run:
    with framework.start() as origin:
        tested = kit.test(f"frameworks/{framework.name}", origin + framework.path)
        if framework.path:
            origin_is_explained(framework, origin)
    has_recorded_causes(framework, tested)
    expectations.check(framework, tested)
    return tested


def lint(frameworks: list[Framework]) -> None:
    install(HERE / "package.json", WORK / "linters")
    linters = WORK / "linters/node_modules/.bin"
    run([linters / "oxlint", "--deny-warnings", HERE / "agents"])
    for framework in frameworks:
        framework.check_types(linters / "tsc")


def main() -> int:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(IN_CI)}")
    parser.add_argument("--all", action="store_true", help=" ".join(FRAMEWORKS))
    parser.add_argument("--write", action="store_true", help="to docs/frameworks.md")
    parser.add_argument("--lint", action="store_true", help="the agents, and run none")
    args = parser.parse_args()
    if unknown := set(args.names) - FRAMEWORKS.keys():
        parser.error(f"{sorted(unknown)} is not among {', '.join(FRAMEWORKS)}")
    names = list(FRAMEWORKS) if args.all else args.names or IN_CI
    frameworks = [FRAMEWORKS[name] for name in names]
    if args.lint:
        lint(frameworks)
        return 0
    failed = 0
    for framework in frameworks:
        started = time.monotonic()
        try:
            tested = test(framework)
        except NotInstalled as failure:
            failed += 1
            verdict = f"NOT TESTED, because it could not be installed\n{failure}\n"
        except Failed as failure:
            failed += 1
            verdict = f"FAILED\n{failure}\n"
        else:
            verdict = f"ok, {page.result(tested)}"
            if args.write:
                page.write(framework, tested)
        seconds = time.monotonic() - started
        print(f"frameworks {framework.name}: {verdict} ({seconds:.0f} s)", flush=True)
    print(f"frameworks: {len(frameworks) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failed as failure:
        sys.exit(str(failure))
