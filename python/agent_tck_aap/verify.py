"""Checks the hashes and links of a stored chain, as AAP's own Python package names the steps.

    python -m agent_tck_aap.verify FILE

`agent-tck aap verify` checks every other rule too, and does not hold the file in memory.
"""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from . import _integrity

__all__ = ["load_actions", "main", "verify_action_hash", "verify_chain"]


def load_actions(source: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """Reads JSON Lines from a file, or from standard input for `-`.

    Raises `ValueError`, with the line's number, if a line is not a JSON object.
    """
    if source == "-":
        data = getattr(sys.stdin, "buffer", sys.stdin).read()
    else:
        data = Path(source).read_bytes()
    text = data if isinstance(data, str) else data.decode("utf-8-sig")
    actions = []
    # Not `splitlines`, which also splits at characters that a JSON string may hold.
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            action = json.loads(line, object_pairs_hook=_object)
        except json.JSONDecodeError as error:
            start = sum(len(earlier) + 1 for earlier in text.split("\n")[: number - 1])
            raise json.JSONDecodeError(error.msg, text, start + error.pos) from None
        except (ValueError, RecursionError) as error:
            raise ValueError(f"line {number}: {error}") from None
        if not isinstance(action, dict):
            raise ValueError(f"line {number}: not a JSON object")  # noqa: TRY004 (bad input)
        actions.append(action)
    return actions


def verify_action_hash(action: dict[str, Any]) -> bool:
    """Whether `hash_self` is the hash of the action's other fields."""
    return _integrity.is_intact(action)


def verify_chain(actions: Iterable[dict[str, Any]]) -> tuple[bool, list[dict[str, Any]]]:
    """As `SessionChain.verify`, but an issue has only the first 8 characters of its `action_id`."""
    is_valid, issues = _integrity.check(actions)
    return is_valid, [{**issue, "action_id": str(issue["action_id"])[:8]} for issue in issues]


def main() -> None:
    """Checks the file that the command line names. Exits with 0 if it is intact, and else with 1."""
    is_valid, lines = _report(sys.argv[1:])
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        # The file's own text must not act on a terminal.
        shown = "".join(one if one.isprintable() else ascii(one)[1:-1] for one in line)
        print(shown.encode(encoding, "replace").decode(encoding))
    sys.exit(0 if is_valid else 1)


def _report(arguments: list[str]) -> tuple[bool, list[str]]:
    if len(arguments) != 1:
        return False, ["Usage: python -m agent_tck_aap.verify FILE, or - for standard input"]
    try:
        actions = load_actions(arguments[0])
    except (OSError, ValueError) as error:
        return False, [f"✗ Failed to load: {error}"]
    if not actions:
        return False, ["✗ No actions found"]
    is_valid, issues = verify_chain(actions)
    if is_valid:
        facts = ["Chain integrity: intact", f"Session: {actions[0].get('session_id')}"]
        return True, [f"✓ {fact}" for fact in [f"{len(actions)} actions loaded", *facts]]
    return False, [
        f"✗ {len(actions)} actions loaded",
        "✗ Chain integrity: FAILED",
        *(f"  position {one['index']} (id={one['action_id']}): {one['error']}" for one in issues),
    ]


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(members)
    if len(found) < len(members):
        raise ValueError("an object has a key twice, and the hash would cover only one value")
    return found


if __name__ == "__main__":
    main()
