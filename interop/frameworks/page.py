"""Writes one framework's row and section of docs/frameworks.md, and leaves the rest of the page."""

import re

from frameworks import Framework
from kit import FAILING, TESTED, Run
from processes import ROOT, expect

PAGE = ROOT / "docs/frameworks.md"


def counts(tested: Run) -> tuple[int, int, int, int]:
    """Requirements tested; MUSTs tested; MUSTs failed; others failed."""
    broken = tested.requirements(FAILING, level="MUST")
    return (
        len(tested.requirements(TESTED)),
        len(tested.requirements(TESTED, level="MUST")),
        len(broken),
        len(tested.requirements(FAILING) - broken),
    )


def result(tested: Run) -> str:
    every, musts, broken, lesser = counts(tested)
    return f"exit {tested.code}, {every} requirements tested, {broken} of {musts} MUSTs fail, warnings: {lesser}"


def link(framework: Framework) -> str:
    anchor = re.sub(r"[^\w -]", "", framework.title.lower()).replace(" ", "-")
    return f"[{framework.title}](#{anchor})"


def row(framework: Framework, tested: Run) -> str:
    versions = sorted(tested.report()["summary"]["versions"], reverse=True)
    cells = [
        link(framework),
        f"`{framework.package}` {framework.version()}",
        " and ".join(versions),
        tested.code,
        *counts(tested),
    ]
    return f"| {' | '.join(map(str, cells))} |"


def failures(framework: Framework, tested: Run) -> list[str]:
    """A row for each cause, with the MUSTs first."""
    by_cause: dict[str, dict[str, str]] = {}
    order = ["MUST", "SHOULD", "MAY"]
    trials = sorted(
        tested.select(FAILING),
        key=lambda trial: (order.index(trial["level"]), trial["requirement"]),
    )
    for trial in trials:
        cause = framework.cause(trial["requirement"]) or ""
        by_cause.setdefault(cause, {})[trial["requirement"]] = trial["level"]
    rows = [
        f"| {', '.join(levels)} | {', '.join(dict.fromkeys(levels.values()))} | {cause} |"
        for cause, levels in by_cause.items()
    ]
    return (
        ["| Requirement | Level | Cause |", "|---|---|---|", *rows, ""] if rows else []
    )


def section(framework: Framework, tested: Run) -> list[str]:
    return [
        f"## {framework.title}",
        "",
        framework.expose.strip(),
        "",
        "```sh",
        f"agent-tck --sut-host localhost:{framework.port}{framework.path}",
        "```",
        "",
        *failures(framework, tested),
    ]


def write(framework: Framework, tested: Run) -> None:
    lines = PAGE.read_text().splitlines()
    rows = [n for n, it in enumerate(lines) if it.startswith(f"| {link(framework)} |")]
    heading = f"## {framework.title}"
    expect(
        rows and heading in lines,
        f"{PAGE} needs a row that starts with {link(framework)}, and the heading {heading!r}",
    )
    lines[rows[0]] = row(framework, tested)
    start = lines.index(heading)
    end = next(n for n, it in enumerate(lines) if n > start and it.startswith("## "))
    lines[start:end] = section(framework, tested)
    PAGE.write_text("\n".join(lines) + "\n")
