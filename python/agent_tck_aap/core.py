"""Actions, and a chain of them in memory, under the names that AAP's own Python package uses."""

from __future__ import annotations

import dataclasses
import enum
import os
import threading
import uuid
from collections.abc import Iterator
from typing import Any

from . import _integrity
from ._calls import Fields, ToolCall, now
from ._hashing import hash_payload

__all__ = ["AgentAction", "Decision", "SessionChain"]

# One for all chains, so that a chain can be copied and pickled.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class Decision(str, enum.Enum):
    """What an agent decided to do (AAP §8)."""

    INVOKE_TOOL = "invoke_tool"
    DELEGATE = "delegate"
    ROUTE = "route"
    INTERNAL_REASONING = "internal_reasoning"
    ABORT = "abort"
    COMPLETE = "complete"


def _random_id() -> str:
    return str(uuid.uuid4())


@dataclasses.dataclass
class AgentAction:
    """One decision (AAP §5). Contexts, parameters and results go in only as hashes; see `utils`."""

    session_id: str
    actor: str
    decision: Decision
    context_hash: str
    action_id: str = dataclasses.field(default_factory=_random_id)
    timestamp: str = dataclasses.field(default_factory=now)
    hash_prev: str | None = None
    tool: str | None = None
    parameters_hash: str | None = None
    result_hash: str | None = None
    confidence_score: float | None = None
    intent_metadata: dict[Any, Any] | None = None
    extension: dict[Any, Any] | None = None
    hash_self: str | None = dataclasses.field(default=None, init=False)

    def seal(self) -> AgentAction:
        """Sets `hash_self` from the other fields as they are now, and returns this action."""
        self.hash_self = _integrity.own_hash(self.to_dict())
        return self

    def verify(self) -> bool:
        """Whether the action is sealed, and unchanged since."""
        return _integrity.is_intact(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """The fields that are stored: the required ones, and the optional ones that are set."""
        stored = {}
        for field in dataclasses.fields(AgentAction):
            value = getattr(self, field.name)
            if value is not None or field.name not in _OPTIONAL:
                stored[field.name] = value.value if isinstance(value, Decision) else value
        return stored

    def to_json(self) -> str:
        """The action as a line of a chain, in canonical form and with no line end."""
        return _integrity.canonical(self.to_dict())

    def __repr__(self) -> str:
        # Leaves out the metadata, which should not reach a log by accident.
        return (
            f"AgentAction(id={str(self.action_id)[:8]}... decision={self.decision} "
            f"actor={self.actor} sealed={'yes' if self.hash_self else 'no'})"
        )


_OPTIONAL = frozenset(
    ["tool", "parameters_hash", "result_hash", "confidence_score", "intent_metadata", "extension"]
)


class SessionChain:
    """The actions of one session, each linked to the one before. Threads can share it.

    A wrapped tool that is still running shows at the end of the chain, with no result. It gets its
    final place and hash when it ends, so the hash of an action that was added never changes.
    """

    def __init__(self, session_id: str | None = None) -> None:
        self.session_id = session_id or _random_id()
        self._added: list[AgentAction] = []
        self._running: dict[ToolCall, AgentAction] = {}

    def add(self, action: AgentAction) -> AgentAction:
        """Links, seals and returns the action. Raises `ValueError` if it is another session's."""
        if action.session_id != self.session_id:
            raise ValueError(
                f"session_id {action.session_id!r} does not match the chain's, {self.session_id!r}"
            )
        with _lock:
            length = None
            # Meanwhile the garbage collector may end a wrapped generator, which adds to the chain.
            while length != len(self._added):
                length = len(self._added)
                _link(action, self._added)
            self._added.append(action)
        return action

    def verify(self) -> tuple[bool, list[dict[str, Any]]]:
        """Whether all hashes and links hold, and the `index`, `action_id` and `error` of each issue.

        The form of each field is not judged. `agent-tck aap verify` does that.
        """
        with _lock:
            actions = [action.to_dict() for action in self._actions]
        return _integrity.check(actions)

    def to_jsonl(self) -> str:
        """The chain as JSON Lines, with no line end after the last."""
        with _lock:
            return "\n".join(action.to_json() for action in self._actions)

    def __len__(self) -> int:
        with _lock:
            return len(self._added) + len(self._running)

    def __iter__(self) -> Iterator[AgentAction]:
        return iter(self._actions)

    @property
    def _actions(self) -> list[AgentAction]:
        """Programs written for AAP's own package read and change this list, private as it is."""
        with _lock:
            if not self._running:
                return self._added
            actions = list(self._added)
            for action in list(self._running.values()):
                actions.append(_link(dataclasses.replace(action), actions))
            return actions

    @_actions.setter
    def _actions(self, actions: list[AgentAction]) -> None:
        self._added = actions

    def _action(self, fields: Fields) -> AgentAction:
        if fields["actor"] is None:
            raise TypeError("a SessionChain has no actor of its own; give one with actor=")
        return AgentAction(self.session_id, **{**fields, "decision": Decision(fields["decision"])})

    def _record(self, decision: Any, context: object, **fields: Any) -> AgentAction:
        for raw in fields.keys() & {"parameters", "result"}:
            fields[f"{raw}_hash"] = hash_payload(fields.pop(raw))
        fields.update(decision=decision, context_hash=hash_payload(context))
        return self.add(self._action(fields))

    def _begin_tool(self, tool: str, parameters: object, **fields: Any) -> ToolCall:
        return ToolCall(self, tool, parameters, **fields)

    def _start(self, call: ToolCall, invocation: Fields) -> None:
        action = self._action(invocation).seal()
        with _lock:
            self._running[call] = action

    def _end(self, call: ToolCall, actions: list[Fields]) -> None:
        with _lock:
            if shown := self._running.pop(call, None):
                self.add(self._action({**actions[0], "action_id": shown.action_id}))
                for action in actions[1:]:
                    self.add(self._action(action))


def _link(action: AgentAction, before: list[AgentAction]) -> AgentAction:
    action.hash_prev = before[-1].hash_self if before else None
    return action.seal()
