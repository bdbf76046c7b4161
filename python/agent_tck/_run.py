"""Runs the program once, and reads its reports as a result for each requirement.

Used by `_items`.
"""

import json
import re
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict
from xml.etree import ElementTree

from . import program

Status = Literal["pass", "fail", "xfail", "skip"]

_NO_VERDICT = 2
_HEADLINE = re.compile(r"^(?:PASSED|FAILED|NO VERDICT|NOTHING TESTED): .*\n.*\n.*", re.MULTILINE)
_ENDING = re.compile(r"^The agent's output ends\n(?:  \|.*\n)+", re.MULTILINE)


class KitError(Exception):
    """The program could not be run, or refused its arguments."""


class Result(TypedDict):
    status: Status
    text: str


class Run(TypedDict):
    """Plain data, since pytest-xdist's workers share it as JSON."""

    exit_code: int
    summary: str
    """The verdict in a few lines, or why there is none."""
    has_own_reason: bool
    """Something stands against the run that no requirement shows, such as too little coverage."""
    results: dict[str, Result]


def requirements(arguments: Sequence[str]) -> dict[str, set[str]]:
    """The ID of each requirement that has a selected trial, with the levels of its trials."""
    listed = _call([*arguments, "--list", "--format=terse"])
    if listed.returncode:
        raise KitError(listed.stderr.strip())
    levels = defaultdict(set)
    for line in listed.stdout.splitlines():
        level, _transport, requirement, _scenario = line.split("::", 3)
        levels[requirement].add(level)
    return dict(sorted(levels.items()))


def run(arguments: Sequence[str], report_dir: Path) -> Run:
    ended = _call([*arguments, f"--report-dir={report_dir}", "--format=terse", "--color=never"])
    # Only a run that printed a verdict has written reports; any others there are old.
    headline = _HEADLINE.search(ended.stdout)
    if not headline or not (report_dir / "junitreport.xml").is_file():
        raise KitError(ended.stderr.strip() or f"agent-tck exited with {ended.returncode}")
    report = json.loads((report_dir / "compatibility.json").read_bytes())
    cases = defaultdict(list)
    for case in ElementTree.parse(report_dir / "junitreport.xml").iter("testcase"):
        cases[case.attrib["name"]].append(case)
    results = {
        requirement: _result(entry, [case for name in entry["test_ids"] for case in cases[name]])
        for requirement, entry in report["per_requirement"].items()
    }
    lines = [*_ENDING.findall(ended.stdout), headline[0], f"Reports are in {report_dir}"]
    return Run(
        exit_code=ended.returncode,
        summary="\n".join([*lines, ended.stderr]).strip(),
        has_own_reason=ended.returncode not in (0, 1) or any(n.startswith("run::") for n in cases),
        results=results,
    )


def without_verdict(why: str) -> Run:
    return Run(exit_code=_NO_VERDICT, summary=why, has_own_reason=True, results={})


def _result(entry: dict[str, Any], cases: list[ElementTree.Element]) -> Result:
    """The worst of a requirement's trials. JUnit has the text of each, as the terminal shows it."""
    marks = [
        (case.attrib["name"], mark) for case in cases for mark in case if "type" in mark.attrib
    ]
    if blocking := [(name, mark) for name, mark in marks if mark.tag != "skipped"]:
        (_, first), *others = blocking
        lines = [first.attrib["message"], "", first.text or ""]
        lines += [f"also {name}: {mark.attrib['message']}" for name, mark in others]
        return Result(status="fail", text="\n".join(lines).strip())
    for _, mark in marks:
        if mark.attrib["type"] in ("known", "warned"):
            return Result(status="xfail", text=mark.attrib["message"])
    if entry["status"] == "PASS":
        return Result(status="pass", text="")
    kind = "not applicable" if entry["status"] == "SKIPPED" else "not tested"
    return Result(status="skip", text=f"{kind}: {entry.get('reason', 'no trial of it ran')}")


def _call(arguments: Sequence[str]) -> subprocess.CompletedProcess[str]:
    try:
        kit = subprocess.Popen(
            [program(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise KitError(f"cannot run {program()}: {error.strerror}") from error
    with kit:
        try:
            stdout, stderr = kit.communicate()
        except BaseException:  # Ctrl-C, or a time limit that another plugin has set.
            _wind_up(kit)
            raise
    return subprocess.CompletedProcess(kit.args, kit.returncode, stdout, stderr)


def _wind_up(kit: subprocess.Popen[str]) -> None:
    """Waits while the program cleans up, ends the agent and writes its reports."""
    try:
        # It may have had the Ctrl-C too. A second one would end it at once, and SIGHUP does not.
        # Only on Linux does it listen for SIGHUP when its output is a pipe.
        if sys.platform == "linux":
            kit.send_signal(signal.SIGHUP)
        kit.communicate()
    finally:
        kit.kill()  # It is still there only after a second Ctrl-C.
