"""Holds the kit's list of bugs in the SDKs' default handlers to a run on such a handler."""

import json

from kit import FAILING, Run
from processes import ROOT, expect

BUGS = json.loads((ROOT / "src/a2a/judge/sdk_bugs.json").read_text())


def knows(release: str) -> bool:
    return any(release in bug["releases"] for bug in BUGS)


def check(release: str, run: Run) -> int:
    """Every failure has a note that names the release, and every entry for it is borne out."""
    failures = [
        (
            trial,
            failure,
            f"{failure['at']}: expected {failure['expected']}, got {failure['got']}",
        )
        for trial in run.select(FAILING)
        for failure in trial["failures"]
    ]
    unnoted = [
        f"{trial['name']} {said}"
        for trial, failure, said in failures
        if release not in failure.get("note", "")
    ]
    expect(not unnoted, "\n  ".join([f"no note names {release} for:", *unnoted]))
    unseen = [
        f"{bug['requirement']} on {binding}: {bug['says']}"
        for bug in BUGS
        if release in bug["releases"] and not bug.get("sometimes")
        for binding in bug["bindings"]
        if not any(
            (trial["requirement"], trial["transport"]) == (bug["requirement"], binding)
            and all(words in said for words in bug["says"])
            for trial, _, said in failures
        )
    ]
    expect(not unseen, "\n  ".join([f"{release} did not show:", *unseen]))
    return len(failures)
