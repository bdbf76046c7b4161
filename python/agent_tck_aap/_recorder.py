"""A chain in a file, which threads and forked processes can share."""

from __future__ import annotations

import atexit
import contextlib
import itertools
import os
import threading
import warnings
import weakref
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from ._calls import Fields, ToolCall, now
from ._hashing import hash_payload
from ._process import RecordError, Refused
from ._writer import Writer

if TYPE_CHECKING:
    from typing_extensions import Self

    from . import core

Decision = Literal["invoke_tool", "delegate", "route", "internal_reasoning", "abort", "complete"]

_UNSET = object()  # None is a result like any other.

_recorders: weakref.WeakSet[Recorder] = weakref.WeakSet()


class Recorder:
    """Creates the chain at `path`, or verifies and continues it. Threads can share a recorder.

    `redact` names top-level keys of `intent_metadata` and `extension` to redact in every action.
    The program is `$AGENT_TCK_BIN`, or the one in the same wheel, or `agent-tck` on PATH.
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
        self._writer = Writer(os.path.abspath(path), session_id)
        self._call_names = itertools.count()
        self._unwritten: deque[Fields] = deque()
        """The actions of tools that have run. Nothing else is recorded or started before them."""
        self._lock = threading.RLock()
        self._busy = False
        self._closed = False
        _recorders.add(self)
        atexit.register(self.close)

    def record(
        self,
        decision: Decision | core.Decision,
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
        payloads = {
            "context_hash": {} if context is _UNSET else context,
            "parameters_hash": parameters,
            "result_hash": result,
        }
        action = {
            "decision": decision,
            "actor": actor,
            "tool": tool,
            "confidence_score": confidence_score,
            "intent_metadata": dict(intent_metadata) if intent_metadata else None,
            "extension": dict(extension) if extension else None,
            **{key: hash_payload(raw) for key, raw in payloads.items() if raw is not _UNSET},
        }
        with self._turn():
            return self._store(self._request({**action, "timestamp": now()}))

    def begin_tool(
        self,
        tool: str,
        parameters: object,
        *,
        actor: str | None = None,
        extension: Mapping[str, object] | None = None,
    ) -> ToolCall:
        """Notes that a tool starts. The call is recorded when it is told how it ended.

        Raises `RecordError` if it could not be recorded now. Do not run the tool then.
        """
        return ToolCall(self, tool, parameters, actor, extension)

    def close(self) -> None:
        """Records the calls that never ended as aborted, and stops. Also runs at exit."""
        with self._lock:
            # Busy means a signal handler in the middle of a record. The exit closes it then.
            if self._closed or self._busy:
                return
            atexit.unregister(self.close)
            unfinished = list(self._writer.running)
            for call in unfinished:
                self._queue(call, call._failure("Unfinished"))
            try:
                with self._turn():
                    pass
            except RecordError as error:
                if unfinished:
                    raise
                # The callers of these tools have had the error.
                warnings.warn(f"closed with actions unwritten: {error}", stacklevel=2)
            finally:
                self._closed = True
                self._writer.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The wrappers go through the public methods, which a subclass may have changed.

    def _record(self, decision: Any, context: object, **fields: Any) -> str:
        return self.record(decision, context, **fields)

    def _begin_tool(self, tool: str, parameters: object, **fields: Any) -> ToolCall:
        return self.begin_tool(tool, parameters, **fields)

    def _start(self, call: ToolCall, invocation: Fields) -> None:
        with self._turn():
            request = self._request({**invocation, "starts": next(self._call_names)})
            self._writer.send(request)
            self._writer.running[call] = request

    def _end(self, call: ToolCall, actions: list[Fields]) -> None:
        with self._lock:
            # Busy means that the garbage collector ended a generator in the middle of this
            # thread's own turn, which then writes these actions.
            if self._queue(call, actions) and not self._busy:
                with self._turn():
                    pass

    def _queue(self, call: ToolCall, actions: list[Fields]) -> bool:
        start = self._writer.running.pop(call, None)
        if start:
            self._unwritten += [self._request({**one, "ends": start["starts"]}) for one in actions]
        return bool(start)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        """The sole use of the writer, once nothing is left unwritten."""
        with self._lock:
            if self._closed:
                raise RecordError("the recorder is closed")
            if self._busy:
                raise RecordError("cannot record from a signal handler that interrupts a record")
            try:
                self._busy = True
                self._catch_up()
                yield
                with contextlib.suppress(RecordError):  # The next turn tries again, and raises.
                    self._catch_up()
            except Refused as refusal:
                raise RecordError(str(refusal)) from None
            finally:
                self._busy = False

    def _catch_up(self) -> None:
        while self._unwritten:
            try:
                self._store(self._unwritten[0])
            except Refused:
                self._unwritten.popleft()  # No later attempt would do better.
                raise
            except RecordError as error:
                tool = self._unwritten[0]["tool"]
                raise RecordError(
                    f"a call of {tool} has run and is not recorded: {error}"
                ) from None
            self._unwritten.popleft()

    def _request(self, action: Fields) -> Fields:
        actor = self._actor if action["actor"] is None else action["actor"]
        return {**action, "actor": actor, "redact": self._redact}

    def _store(self, request: Fields) -> str:
        answer = self._writer.send(request)
        self.head, self.session_id = answer["head"], answer["session_id"]
        return str(answer["head"])


def _after_fork() -> None:
    """The child gets none of the parent's work, nor a lock that another thread was holding."""
    for recorder in _recorders:
        recorder._lock, recorder._busy = threading.RLock(), False
        recorder._unwritten.clear()
        recorder._writer.leave_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
