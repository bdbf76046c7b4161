"""Holds scenarios/requirements/aaep-statements.yaml against chapter 5 of the specification.

usage: statements.py CHAPTER.md

Prints each sentence with a MUST, a SHOULD or a MAY that the list lacks, and each entry that the chapter lacks.
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIST = Path(__file__).resolve().parents[2] / "scenarios/requirements/aaep-statements.yaml"
# The last three are rules that the chapter states with no keyword.
KEYWORD = re.compile(r"\b(MUST|SHOULD|MAY|precedence|Same semantics|retain)\b")


def sentences(chapter: str) -> Iterator[tuple[str, str]]:
    """Each normative sentence, with its section. An item of a list that a keyword introduces is one too."""
    section, fenced, introduced = "5", False, False
    for line in chapter.splitlines():
        text = line.strip()
        fenced ^= text.startswith("```")
        if fenced or not text:
            continue
        if heading := re.match(r"#+ (5[.\d]*) ", text):
            section = heading[1]
        is_item = re.match(r"(-|\d\.) ", text) is not None
        if introduced and is_item:
            yield section, text
            continue
        parts = [text] if text.startswith("|") else re.split(r"(?<=\.) (?=[A-Z])", text)
        yield from ((section, part) for part in parts if KEYWORD.search(part))
        introduced = text.endswith("MUST:")


def main(chapter: str) -> int:
    found = {
        (section, hashlib.sha256(text.encode()).hexdigest()[:12]): text
        for section, text in sentences(Path(chapter).read_text(encoding="utf-8"))
    }
    listed = set(re.findall(r'section: "([^"]+)", fingerprint: "(\w+)"', LIST.read_text(encoding="utf-8")))
    for key, text in found.items():
        if key not in listed:
            print(f"aaep: not accounted for: {key[0]} {key[1]} {text}")
    for section, fingerprint in sorted(listed - found.keys()):
        print(f"aaep: no longer in the chapter: {section} {fingerprint}")
    print(f"aaep: {len(listed & found.keys())} of the {len(found)} statements of chapter 5 are accounted for")
    return int(listed != found.keys())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
