"""A chain in a file, and the tool calls in progress on it."""

from __future__ import annotations

import atexit
import json
import os
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Literal

from ._hashing import hash_payload
from ._process import Process, RecordError, check

if TYPE_CHECKING:
    from typing_extensions import Self

Decision = Literal["invoke_tool", "delegate", "route", "internal_reasoning", "abort", "complete"]

_UNSET = object()  # None is a result like any other.


class Recorder:
    """Creates the chain at `path`, or verifies and continues it. Threads can share a recorder.

    `redact` names top-level keys of `intent_metadata` and `extension` to redact in every action.
    The program is `$AGENT_TCK_BIN`, or `agent-tck` on PATH.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        actor: str,
        *,
        redact: Sequence[str] = (),
        session_id: str | None = None,
    ) -> None:
        self.head: str | None = None
        """The hash of the last action that this recorder added."""
        self.session_id = session_id
        """Known once an action has been recorded."""
        self._actor = actor
        self._redact = [redact] if isinstance(redact, str) else list(redact)
        self._command = [os.environ.get("AGENT_TCK_BIN") or "agent-tck", "aap", "record"]
        if session_id is not None:
            self._command.append(f"--session={session_id}")
        self._command.append(os.path.abspath(path))
        self._calls: dict[ToolCall, None] = {}
        check(self._command)
        self._process: Process | None = Process(self._command)
        atexit.register(self.close)

    def record(
        self,
        decision: Decision,
        context: object = _UNSET,
        *,
        actor: str | None = None,
        tool: str | None = None,
        parameters: object = _UNSET,
        result: object = _UNSET,
        confidence_score: float | None = None,
        intent_metadata: Mapping[str, object] | None = None,
        extension: Mapping[str, object] | None = None,
    ) -> str:
        """Appends an action, and returns its hash once it is on disk.

        `context`, `parameters` and `result` are stored only as hashes. Raises `RecordError` if the
        action breaks a rule of AAP or cannot be written.
        """
        payloads = {"context_hash": context, "parameters_hash": parameters, "result_hash": result}
        return self._send(
            decision=decision,
            actor=actor,
            tool=tool,
            confidence_score=confidence_score,
            intent_metadata=dict(intent_metadata) if intent_metadata else None,
            extension=dict(extension) if extension else None,
            **{key: hash_payload(raw) for key, raw in payloads.items() if raw is not _UNSET},
        )

    def begin_tool(
        self,
        tool: str,
        parameters: object,
        *,
        actor: str | None = None,
        extension: Mapping[str, object] | None = None,
    ) -> ToolCall:
        """Notes that a tool starts. The call is recorded when it is told how it ended."""
        self._running()
        common = {"tool": tool, "actor": actor, "extension": dict(extension) if extension else None}
        call = ToolCall(self, common, hash_payload(parameters))
        self._calls[call] = None
        return call

    def close(self) -> None:
        """Records the calls that never ended as aborted, and stops. Also runs at exit."""
        atexit.unregister(self.close)
        if self._process is None or self._process.owner != os.getpid():
            return
        try:
            for call in list(self._calls):
                call.fail("Unfinished")
        finally:
            self._process.close()
            self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _running(self) -> Process:
        if self._process is None:
            raise RecordError("the recorder is closed")
        if self._process.owner != os.getpid():
            # After a fork, the pipes and the calls in progress are the parent's.
            self._process = Process(self._command)
            self._calls = {}
        return self._process

    def _send(self, **fields: object) -> str:
        if fields.get("actor") is None:
            fields["actor"] = self._actor
        try:
            request = json.dumps({**fields, "redact": self._redact}, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise RecordError(f"the action has no JSON form: {error}") from error
        answer = self._running().ask(request)
        self.head, self.session_id = answer["head"], answer["session_id"]
        return answer["head"]


class ToolCall:
    """A call in progress, from `Recorder.begin_tool`. Only its first ending counts."""

    def __init__(
        self, recorder: Recorder, common: Mapping[str, object], parameters_hash: str
    ) -> None:
        self._recorder = recorder
        self._common = common
        self._invocation = {
            **common,
            "decision": "invoke_tool",
            "timestamp": datetime.now(timezone.utc).isoformat(),
            "context_hash": hash_payload({"tool": common["tool"]}),
            "parameters_hash": parameters_hash,
        }

    def succeed(self, result: object) -> None:
        """Records `invoke_tool` with the hashes of the parameters and the result."""
        if self._end():
            self._recorder._send(**self._invocation, result_hash=hash_payload(result))

    def fail(self, error: BaseException | str) -> None:
        """Records `invoke_tool` with no result, then `abort` with the error's type or this name."""
        if self._end():
            name = error if isinstance(error, str) else type(error).__name__
            self._recorder._send(**self._invocation)
            self._recorder._send(
                **self._common,
                decision="abort",
                context_hash=hash_payload({"error": name, "tool": self._common["tool"]}),
                intent_metadata={"error_type": name},
            )

    def _end(self) -> bool:
        return self._recorder._calls.pop(self, _UNSET) is not _UNSET
