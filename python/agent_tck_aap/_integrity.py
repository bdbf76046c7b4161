"""Seals actions, and checks the hashes and links of a chain (AAP §6, §7), for `core` and `verify`.

The rules for single fields are left to `agent-tck aap verify`.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ._hashing import hash_payload

Action = dict[str, Any]
Issue = dict[str, Any]


def canonical(action: Action, *, escaped: bool = True) -> str:
    # Read back first, so that keys such as 9 and 10 sort as the text that a verifier will see.
    as_read = json.loads(json.dumps(action))
    return json.dumps(as_read, sort_keys=True, separators=(",", ":"), ensure_ascii=escaped)


def own_hash(action: Action, *, escaped: bool = True) -> str:
    rest = {field: value for field, value in action.items() if field != "hash_self"}
    return hash_payload(canonical(rest, escaped=escaped))


def is_intact(action: Action) -> bool:
    """§6 is silent on escapes, so another writer may have hashed its text without them."""
    stored = _lower(action.get("hash_self"))
    return stored == own_hash(action) or stored == own_hash(action, escaped=False)


def check(actions: Iterable[Action]) -> tuple[bool, list[Issue]]:
    issues: list[Issue] = []
    ids: set[str] = set()
    previous = None
    for index, action in enumerate(actions):
        action_id = action.get("action_id", "unknown")
        errors = list(_errors(action, previous))
        if str(action_id).lower() in ids:
            errors.append("action_id is that of an earlier action")
        issues += [{"index": index, "action_id": action_id, "error": error} for error in errors]
        ids.add(str(action_id).lower())
        previous = action
    return not issues, issues


def _errors(action: Action, previous: Action | None) -> Iterator[str]:
    # Programs match on the words before each colon.
    try:
        json.dumps(action, allow_nan=False)
    except (TypeError, ValueError) as error:
        yield f"the action has no JSON form: {error}"
    else:
        if not is_intact(action):
            yield "hash_self mismatch: the action is not as it was sealed, so it was tampered with"
    if previous is None:
        if action.get("hash_prev", "absent") is not None:
            yield "first action: its hash_prev should be null"
        return
    if _lower(action.get("hash_prev")) != _lower(previous.get("hash_self")):
        yield "chain break: hash_prev mismatch with the hash_self of the action before"
    if action.get("session_id") != previous.get("session_id"):
        yield "session_id differs from that of the action before"


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value
