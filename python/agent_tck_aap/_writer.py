"""Gets each action of a `Recorder` into its file once, even if `aap record` is killed on the way."""

import contextlib
import json
import os
import warnings

from ._calls import Fields, ToolCall
from ._process import Died, Process, RecordError, Refused

_ATTEMPTS = 3  # A program that dies this often in a row will not do better.

# With its time, to the microsecond, these tell an action from any other.
_MARKS = ("timestamp", "decision", "actor", "tool", "context_hash", "parameters_hash")


def _program() -> str:
    try:
        from agent_tck import program
    except ImportError:  # This package was installed alone, without the wheel's program.
        return os.environ.get("AGENT_TCK_BIN") or "agent-tck"
    return program()


class Writer:
    """For one thread at a time. Starts the program again whenever it is needed and gone."""

    def __init__(self, path: str, session_id: str | None) -> None:
        self.running: dict[ToolCall, Fields] = {}
        """The `starts` line of each call in progress, for a new process to learn."""
        self._path = path
        self._command = [_program(), "aap", "record"]
        if session_id is not None:
            self._command.append(f"--session={session_id}")
        self._command.append(path)
        self._process: Process | None = None
        self._opened = False
        self._last: str | None = None
        """The hash of the last action known to be in the file."""
        self.send({"check": True})
        self._opened = True

    def send(self, request: Fields) -> Fields:
        """Raises `Refused` if this request is at fault, and `RecordError` if the file is."""
        for _ in range(_ATTEMPTS):
            try:
                answer = self._attempt(request)
            except Refused:
                raise
            except Died as error:
                self.stop()
                death = error
            except BaseException:
                # After Ctrl-C too: what it has read and written is no longer known.
                self.stop()
                raise
            else:
                self._last = answer.get("head") or answer["after"]
                return answer
        raise RecordError(str(death))

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.stop()

    def leave_to_parent(self) -> None:
        """After a fork, the process and the calls in progress are the parent's."""
        if self._process:
            self._process.let_go()
        self._process, self.running = None, {}

    def _attempt(self, request: Fields) -> Fields:
        if self._process:
            return self._process.ask(request)
        if self._opened and not os.path.exists(self._path):
            raise self._error("the file has been deleted or renamed since it was opened")
        self._process = process = Process(self._command)
        try:
            process.ask({"check": True})
        except Refused as error:
            raise RecordError(
                f"{self._command[0]} is older than this package; update it"
            ) from error
        for note in process.notes:
            warnings.warn(note, stacklevel=5)
        stored = self._find(request) if self._opened else None
        for start in list(self.running.values()):
            with contextlib.suppress(Refused):  # Out of room, but the tool is running already.
                process.ask(start)
        return stored or process.ask(request)

    def _find(self, request: Fields) -> Fields | None:
        """The answer that a killed process did not live to give, if it stored the action.

        Raises unless the file, which the new process has verified, is still the same chain.
        """
        sought = self._last
        time = request.get("timestamp") if "starts" not in request else None
        try:
            with open(self._path, "rb") as file:
                for line in file:
                    if sought:
                        if sought.encode() in line.lower() and _hash_of(line) == sought:
                            sought = None
                    elif time and time.encode() in line and (answer := _answer(line, request)):
                        return answer
        except OSError as error:
            raise self._error(str(error)) from error
        if sought:
            raise self._error(f"the file has lost the action {sought}; it was cut or replaced")
        return None

    def _error(self, cause: str) -> RecordError:
        return RecordError(f"cannot record to {self._path}: {cause}")


def _parse(line: bytes) -> Fields:
    try:
        return dict(json.loads(line))
    except ValueError:  # Another writer is in the middle of this line.
        return {}


def _hash_of(line: bytes) -> str:
    return str(_parse(line).get("hash_self")).lower()


def _answer(line: bytes, request: Fields) -> Fields | None:
    action = _parse(line)
    if all(action.get(mark) == request.get(mark) for mark in _MARKS):
        return {"head": action["hash_self"], "session_id": action["session_id"]}
    return None
