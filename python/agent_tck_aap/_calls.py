"""How a tool call becomes actions. `wrap_tool` and the LangChain handler use it on any chain."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any, Protocol

from ._hashing import hash_payload

Fields = dict[str, Any]
"""An action before a chain gives it its id, session and links. None stands for a field not set."""


class Chain(Protocol):
    """What the wrappers need of a `Recorder` or a `SessionChain`."""

    def _record(self, decision: Any, context: object, **fields: Any) -> object:
        """Takes the arguments of `Recorder.record`."""

    def _begin_tool(self, tool: str, parameters: object, **fields: Any) -> ToolCall:
        """Takes the arguments of `Recorder.begin_tool`."""

    def _start(self, call: ToolCall, invocation: Fields) -> None:
        """Raises if the call could not be recorded, and then the tool must not run."""

    def _end(self, call: ToolCall, actions: list[Fields]) -> None:
        """Records these actions for the call, unless it has ended before."""


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


def graph_signal(error: BaseException | str) -> str | None:
    """The status for an exception by which LangGraph steers a run, and None for a failure."""
    kinds = {kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "langgraph.errors"}
    if kinds & {"GraphInterrupt", "GraphDrained"}:
        return "paused"
    return "handed_off" if "ParentCommand" in kinds else None


class ToolCall:
    """A call in progress, from `Recorder.begin_tool`. Only its first ending counts."""

    def __init__(
        self,
        chain: Chain,
        tool: str,
        parameters: object,
        actor: str | None = None,
        extension: Mapping[str, object] | None = None,
    ) -> None:
        self._chain = chain
        self._common: Fields = {
            "tool": tool,
            "actor": actor,
            "extension": dict(extension) if extension else None,
        }
        self._invocation: Fields = {
            **self._common,
            "decision": "invoke_tool",
            "timestamp": now(),
            "context_hash": hash_payload({"tool": tool}),
            "parameters_hash": hash_payload(parameters),
        }
        chain._start(self, self._invocation)

    def succeed(self, result: object) -> None:
        """Records `invoke_tool` with the hashes of the parameters and the result."""
        self._end(result_hash=hash_payload(result))

    def fail(self, error: BaseException | str) -> None:
        """Records `invoke_tool` with no result, then `abort` with the error's type or this name.

        LangGraph's `interrupt()` is no failure, and gets no `abort`.
        """
        if status := graph_signal(error):
            self._end(intent_metadata={"status": status})
        else:
            name = error if isinstance(error, str) else type(error).__name__
            self._chain._end(self, self._failure(name))

    def _end(self, **outcome: object) -> None:
        self._chain._end(self, [{**self._invocation, **outcome}])

    def _failure(self, name: str) -> list[Fields]:
        abort = {
            **self._common,
            "decision": "abort",
            "timestamp": now(),
            "context_hash": hash_payload({"error": name, "tool": self._common["tool"]}),
            "intent_metadata": {"error_type": name},
        }
        return [self._invocation, abort]
