"""Payloads are hashed here, so that they never leave the process and have no size limit."""

import dataclasses
import hashlib
import json


def hash_payload(payload: object) -> str:
    """The SHA-256, in hex, that a chain stores for a context, parameters or a result.

    A dict or list is hashed as canonical JSON, and anything else as its `str`. No value is
    refused, since being recorded must not make a tool fail.
    """
    return hashlib.sha256(_text(payload).encode("utf-8", "surrogatepass")).hexdigest()


class ListHash:
    """The `hash_payload` of a list that comes item by item, and need not be kept."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256(b"[")
        self._separator = ""

    def add(self, item: object) -> None:
        text = self._separator + _text([item])[1:-1]
        self._hash.update(text.encode("utf-8", "surrogatepass"))
        self._separator = ","

    def finish(self) -> str:
        self._hash.update(b"]")
        return self._hash.hexdigest()


def _text(payload: object) -> str:
    try:
        if isinstance(payload, str):
            return payload
        if isinstance(payload, dict | list):
            try:
                return json.dumps(payload, sort_keys=True, separators=(",", ":"), default=_plain)
            except (TypeError, ValueError):  # Keys that do not sort, or a cycle.
                pass
        return str(payload)
    except Exception:  # noqa: BLE001 (a value's own __str__ may raise anything)
        return f"<{type(payload).__qualname__}>"


def _plain(value: object) -> object:
    """What stands for a value that JSON has no type for."""
    if isinstance(value, type):
        return str(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, set | frozenset):
        return sorted(map(_text, value))  # A set's own order differs from run to run.
    return str(value)
