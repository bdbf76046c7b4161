"""Checks the verdict and line of each test vector, and each hashing and redaction pair.

usage: vectors.py PROGRAM FOLDER
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from agent_tck_aap import utils, verify

EXIT_CODES = {"valid": 0, "invalid": 1, "unreadable": 2}
REQUEST_FIELDS = {
    "hash_context": "context",
    "hash_payload": "parameters",
    "hash_prompt": "prompt",
    "redact": "intent_metadata",
}


def sessions(program: str, folder: Path) -> Iterator[str | None]:
    """What is wrong, if anything, for each vector. Each holds at most one edit."""
    rows = (folder / "expected.tsv").read_text("utf-8").splitlines()
    for row in csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE):
        command = [program, "aap", "verify", str(folder / row["file"])]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        output = done.stdout + done.stderr
        found = (done.returncode, re.findall(r"^  line (\d+): (?!warning)", output, re.MULTILINE))
        expected = (EXIT_CODES[row["verdict"]], row["line"].split())
        yield None if found == expected else f"expected {expected}, got {found}:\n{output}"


def in_python(_: str, folder: Path) -> Iterator[str | None]:
    """`agent_tck_aap.verify` judges no field's form, but must not fault a valid chain."""
    rows = (folder / "expected.tsv").read_text("utf-8").splitlines()
    for row in csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE):
        if row["verdict"] == "valid":
            issues = verify.verify_chain(verify.load_actions(folder / row["file"]))[1]
            yield f"{row['file']}: {issues}" if issues else None


def helpers(program: str, folder: Path) -> Iterator[str | None]:
    pairs = [json.loads(line) for line in (folder / "helpers.jsonl").read_bytes().splitlines()]
    requests = [
        {REQUEST_FIELDS[pair["function"]]: pair["input"], "redact": pair.get("keys")}
        for pair in pairs
    ]
    text = "\n".join(json.dumps({"decision": "route", **request}) for request in requests)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "chain.jsonl")
        command = [program, "aap", "record", str(path), "--actor", "vectors"]
        subprocess.run(command, input=text.encode(), stdout=subprocess.DEVNULL, check=True)
        actions = [json.loads(line) for line in path.read_bytes().splitlines()]
    for pair, action in zip(pairs, actions, strict=True):
        if pair["function"] == "redact":
            outputs = [action["intent_metadata"], utils.redact(pair["input"], pair["keys"])]
        else:
            stored = {**action, **action.get("intent_metadata", {})}
            field = REQUEST_FIELDS[pair["function"]] + "_hash"
            outputs = [stored[field], getattr(utils, pair["function"])(pair["input"])]
        yield None if all(one == pair["output"] for one in outputs) else f"{pair}: got {outputs}"


def main(program: str, folder: str) -> None:
    failed = False
    checks = {
        "session vectors": sessions,
        "valid ones in Python": in_python,
        "helper pairs": helpers,
    }
    for name, check in checks.items():
        results = list(check(program, Path(folder)))
        for problem in filter(None, results):
            print(problem)
        print(f"aap: {results.count(None)} of {len(results)} {name} as expected")
        failed |= any(results) or not results
    sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
