"""Runs the kit, and reads its report."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from processes import ROOT, WORK, Command, attempt, expect

BINARY = Path(os.environ.get("KIT", ROOT / "target/debug/agent-tck"))
BINDINGS = ("jsonrpc", "grpc", "http_json")
FAILING = ("failed", "warned", "known")
TESTED = ("passed", "fixed", *FAILING)


@dataclass(frozen=True)
class Run:
    code: int
    output: str
    folder: Path
    trials: list[dict[str, Any]]

    def select(self, outcomes: tuple[str, ...], **keys: str) -> list[dict[str, Any]]:
        return [
            trial
            for trial in self.trials
            if trial["outcome"] in outcomes and keys.items() <= trial.items()
        ]

    def names(self, outcomes: tuple[str, ...], **keys: str) -> set[str]:
        return {trial["name"] for trial in self.select(outcomes, **keys)}

    def requirements(self, outcomes: tuple[str, ...], **keys: str) -> set[str]:
        return {trial["requirement"] for trial in self.select(outcomes, **keys)}

    def held(self, **keys: str) -> set[str]:
        """The requirements that were tested and never failed."""
        return self.requirements(TESTED, **keys) - self.requirements(FAILING, **keys)

    def report(self) -> Any:
        return json.loads((self.folder / "compatibility.json").read_text())

    def verdicts(self) -> dict[str, str]:
        return {trial["name"]: trial["outcome"] for trial in self.trials}

    def exits(self, code: int) -> "Run":
        expect(self.code == code, f"exit code {self.code}, not {code}:\n{self.output}")
        return self

    def has_no_new_failure(self) -> "Run":
        new = sorted(self.names(("failed", "warned", "kit_error")))
        expect(
            not new, f"failures that are no known bug of the SDK: {new}\n{self.output}"
        )
        return self

    def is_as_recorded(self) -> "Run":
        """A known failure whose reason starts with "Sometimes" is a race, and may pass."""
        fixed = self.has_no_new_failure().select(("fixed",))
        gone = [
            trial["name"]
            for trial in fixed
            if not trial["known"].startswith("Sometimes")
        ]
        expect(not gone, f"known failures that now pass: {gone}")
        return self.exits(1 if fixed else 0)


def attempt_test(
    name: str,
    url: str,
    *arguments: str | Path,
    program: Command = (BINARY,),
    limit: int | None = None,
) -> Run:
    """Tests the agent at `url`, and keeps the reports in a folder called `name`."""
    folder = WORK / "reports" / name
    report = folder / "compatibility.json"
    report.unlink(missing_ok=True)
    code, output = attempt(
        [*program, "--sut-host", url, "--report-dir", folder, *arguments], limit=limit
    )
    trials = json.loads(report.read_text())["trials"] if report.exists() else []
    return Run(code, output, folder, trials)


def test(
    name: str, url: str, *arguments: str | Path, program: Command = (BINARY,)
) -> Run:
    """As `attempt_test`, for a run that must come to a verdict."""
    run = attempt_test(name, url, *arguments, program=program)
    expect(run.code in (0, 1) and run.trials, f"the kit gave no verdict:\n{run.output}")
    return run
