"""Holds the kit's list of bugs in the SDKs' default handlers to a run on such a handler."""

import json
from typing import Any

from kit import FAILING, Run
from processes import ROOT, expect

BUGS = json.loads((ROOT / "src/a2a/judge/sdk_bugs.json").read_text())


def knows(release: str) -> bool:
    return any(release in bug["releases"] for bug in BUGS)


def failures(run: Run) -> list[tuple[dict[str, Any], dict[str, Any], str]]:
    """Each failure with its trial, and as the one sentence that entries are matched against."""
    return [
        (
            trial,
            failure,
            f"{failure['at']}: expected {failure['expected']}, got {failure['got']}",
        )
        for trial in run.select(FAILING)
        for failure in trial["failures"]
    ]


def are_borne_out(release: str, run: Run, version: str) -> None:
    """The run shows every entry for the release in this version of A2A."""
    suffix = "_v03" if version == "0.3" else ""
    seen = failures(run)
    unseen = [
        f"{bug['requirement']} on {binding}: {bug['says']}"
        for bug in BUGS
        if release in bug["releases"] and not bug.get("sometimes")
        if bug["requirement"].startswith("V03-") == (version == "0.3")
        for binding in bug["bindings"]
        if not any(
            trial["requirement"] == bug["requirement"]
            and trial["transport"] == binding + suffix
            and all(words in said for words in bug["says"])
            and release in failure.get("note", "")
            for trial, failure, said in seen
        )
    ]
    expect(not unseen, "\n  ".join([f"{release} did not show:", *unseen]))


def check(release: str, run: Run) -> int:
    """In 1.0, every failure has a note that names the release, and every entry is borne out."""
    unnoted = [
        f"{trial['name']} {said}"
        for trial, failure, said in failures(run)
        if release not in failure.get("note", "")
    ]
    expect(not unnoted, "\n  ".join([f"no note names {release} for:", *unnoted]))
    are_borne_out(release, run, "1.0")
    return len(failures(run))
