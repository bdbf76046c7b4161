"""Breaks the Python SDK one line at a time, and checks that a recorded run does not stay green.

What counts as a change is decided here, from the reports, and never by the kit's exit code.
"""

import argparse
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import Any

import forked_agent
import kit
import mutation
from kit import BINDINGS, FAILING, TESTED, Run
from mutation import Mutation
from processes import CUT_OFF, WORK, Failed, NotStarted, expect

FOLDER = WORK / "mutants"
# What differs from run to run in a failure: a quoted body, and words with a digit, such as IDs.
UNSTEADY = re.compile(r'\{".*|[\w:.-]{7,}(?<=\d)\w*|[0-9a-f]{8}-[0-9a-f-]{27}|\[\d+\]')


class Verdict(Enum):
    NOT_STARTED = "did not start"
    SAME = "changed no outcome"
    RED_ALL_THE_SAME = "changed no outcome, and was not green"
    WARNS = "changed only warnings"
    CAUGHT = "caught"
    GREEN = "STAYED GREEN"


@dataclass(frozen=True)
class Mutant:
    change: Mutation
    binding: str


def complaints(trial: dict[str, Any]) -> set[str]:
    return {
        UNSTEADY.sub("*", failure[part])
        for failure in trial.get("failures", [])
        for part in ("expected", "got")
    }


def differences(before: Run, after: Run) -> tuple[list[str], list[str]]:
    """The outcomes that changed: those that should block, and mere warnings."""
    earlier = {trial["name"]: trial for trial in before.trials}
    lost = before.names(TESTED) - after.names(TESTED)
    blocking = [f"{name} is no longer tested" for name in sorted(lost)]
    warnings: list[str] = []
    for trial in after.select(FAILING):
        name = trial["name"]
        if new := complaints(trial) - complaints(earlier.get(name, {})):
            kind = blocking if trial["level"] == "MUST" else warnings
            kind.append(f"{name} fails anew: {min(new):.100}")
    return blocking, warnings


class Experiment:
    def __init__(self, timeout: str, limit: int) -> None:
        self.timeout, self.limit = timeout, limit
        self.recorded: dict[str, Run] = {}

    def test(self, name: str, url: str, binding: str, *flags: str | Path) -> Run:
        common = ["--transport", binding, "--timeout", self.timeout]
        return kit.attempt_test(
            f"mutants/{name}", url, *common, *flags, limit=self.limit
        )

    def record(self, binding: str) -> list[str]:
        """Records the unchanged agent, and gives the lines of the SDK that a run reaches."""
        file, trace = FOLDER / f"{binding}.yaml", FOLDER / f"{binding}.lines"
        file.unlink(missing_ok=True)
        with forked_agent.agent({}) as url:
            write = ("--write-known-failures", file)
            self.recorded[binding] = self.test(binding, url, binding, *write)
        # Were the unchanged agent red, every mutant would seem to be caught.
        with forked_agent.agent({}) as url:
            again = self.test(
                f"again-{binding}", url, binding, "--known-failures", file
            )
        again.exits(0)
        with forked_agent.agent({}, trace) as url:
            kit.test(f"mutants/trace-{binding}", url, "--transport", binding)
        return trace.read_text().splitlines()

    def judge(self, number: int, mutant: Mutant) -> Verdict:
        change, binding = mutant.change, mutant.binding
        known = FOLDER / f"{binding}.yaml"
        try:
            with forked_agent.agent({str(change.path): change.source()}) as url:
                run = self.test(str(number), url, binding, "--known-failures", known)
        except NotStarted:
            print(f"{number:3} {Verdict.NOT_STARTED.value}: {change}", flush=True)
            return Verdict.NOT_STARTED
        blocking, warnings = differences(self.recorded[binding], run)
        if blocking:
            verdict = Verdict.CAUGHT if run.code else Verdict.GREEN
        elif warnings:
            verdict = Verdict.WARNS
        else:
            verdict = Verdict.RED_ALL_THE_SAME if run.code else Verdict.SAME
        end = "cut off" if run.code == CUT_OFF else f"exit {run.code}"
        shown = [] if verdict is Verdict.CAUGHT else (blocking or warnings)[:5]
        heading = f"{number:3} {verdict.value} ({binding}, {end}): {change}"
        print("\n      ".join([heading, *shown]), flush=True)
        return verdict


def drawn(reached: dict[str, list[str]], chance: random.Random) -> Iterator[Mutant]:
    """Each mutant is tested on one of the bindings that reach its line."""
    bindings: dict[Path, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for binding, places in reached.items():
        for place in places:
            path, line = place.rsplit(":", 1)
            bindings[Path(path)][int(line)].append(binding)
    changes = [
        change
        for path in sorted(bindings)
        for change in mutation.on_lines(path, bindings[path])
    ]
    print(f"{len(changes)} mutations are on lines that a run reaches", flush=True)
    chance.shuffle(changes)
    for change in changes:
        yield Mutant(change, chance.choice(bindings[change.path][change.node.lineno]))


def check(args: argparse.Namespace) -> None:
    FOLDER.mkdir(exist_ok=True)
    experiment = Experiment(args.timeout, args.limit)
    with ThreadPoolExecutor(args.jobs) as pool:
        lines = pool.map(experiment.record, BINDINGS)
        mutants = drawn(
            dict(zip(BINDINGS, lines, strict=True)), random.Random(args.seed)
        )
        batch = [
            Mutant(each, "jsonrpc") for each in mutation.silent(forked_agent.PACKAGE)
        ]
        silent = len(batch)
        batch += islice(mutants, args.count)
        verdicts: list[Verdict] = []
        while batch:
            numbers = range(len(verdicts), len(verdicts) + len(batch))
            judged = list(pool.map(experiment.judge, numbers, batch))
            verdicts += judged
            batch = list(islice(mutants, judged.count(Verdict.NOT_STARTED)))

    count = Counter(verdicts)
    started = len(verdicts) - count[Verdict.NOT_STARTED]
    print(
        f"Of {started} mutants that start, {count[Verdict.CAUGHT] + count[Verdict.GREEN]} change"
        f" an outcome, and {count[Verdict.GREEN]} of those stay green."
        f" {count[Verdict.WARNS]} more change only warnings, which block under --strict."
        f" {count[Verdict.RED_ALL_THE_SAME]} are not green for another reason."
    )
    expect(not count[Verdict.GREEN], f"the reports are in {WORK}/reports/mutants")
    expect(started >= args.count + silent, f"only {started} mutants started")
    caught = set(verdicts[:silent]) == {Verdict.CAUGHT}
    expect(caught, f"the first {silent} mutants must change an outcome")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--count", type=int, default=100, help="drawn mutants")
    parser.add_argument("--seed", type=int, default=1, help="of the draw")
    parser.add_argument("--jobs", type=int, default=3, help="mutants at once")
    parser.add_argument("--timeout", default="6", help="the kit's, in seconds")
    parser.add_argument("--limit", type=int, default=240, help="seconds for one run")
    try:
        check(parser.parse_args())
    except Failed as failure:
        print(f"mutants: FAILED\n{failure}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
