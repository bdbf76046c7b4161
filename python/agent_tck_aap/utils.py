"""Hashes and redactions to store in the place of data, as AAP's own Python package names them."""

from collections.abc import Container, Mapping
from typing import Any

from ._hashing import hash_payload

__all__ = ["hash_context", "hash_payload", "hash_prompt", "redact"]


def hash_context(context: object) -> str:
    """The `hash_payload` of what an agent knew when it decided."""
    return hash_payload(context)


def hash_prompt(prompt: str) -> str:
    """The SHA-256 of a prompt's UTF-8, with nothing trimmed or normalised."""
    return hash_payload(prompt)


def redact(data: Mapping[Any, Any], sensitive_keys: Container[Any]) -> dict[Any, Any]:
    """A copy in which each listed top-level key holds only the start of its value's hash."""
    return {
        key: f"[REDACTED:{hash_payload(value):.8}]" if key in sensitive_keys else value
        for key, value in data.items()
    }
