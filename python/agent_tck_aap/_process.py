"""The conversation with `agent-tck aap record`: a line in, a line out."""

import contextlib
import json
import os
import subprocess
import tempfile
import threading
import warnings


class RecordError(Exception):
    """A decision was not recorded."""


def check(command: list[str]) -> None:
    """Runs the command with no input, so that a bad file is known before any tool has run."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise RecordError(
            f"cannot run {command[0]}: {error.strerror}. Put agent-tck on PATH or name it in "
            "AGENT_TCK_BIN"
        ) from error
    message = done.stderr.decode(errors="replace").strip()
    if done.returncode != 0:
        raise RecordError(message)
    if message:
        warnings.warn(message, stacklevel=3)


class Process:
    def __init__(self, command: list[str]) -> None:
        self.owner = os.getpid()
        self._lock = threading.Lock()
        self._sent = 0
        # A file, since nobody reads a pipe until the end and it could fill.
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            # Ctrl-C must not reach it: the abort that follows is still to be recorded.
            start_new_session=True,
        )

    def ask(self, request: str) -> dict[str, str]:
        """Returns once the decision is on disk."""
        assert self._child.stdin and self._child.stdout
        with self._lock:
            self._sent += 1
            with contextlib.suppress(BrokenPipeError):
                self._child.stdin.write(request.encode() + b"\n")
                self._child.stdin.flush()
            for line in self._child.stdout:
                answer = json.loads(line)
                # An earlier answer is still in the pipe if its caller was interrupted.
                if answer.pop("line") == self._sent:
                    if "error" in answer:
                        raise RecordError(answer["error"])
                    return dict(answer)
            code = self._child.wait()
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").splitlines()[-1:]
            raise RecordError(": ".join([f"agent-tck ended with status {code}", *last_words]))

    def close(self) -> None:
        with self._lock:
            # Every decision has been answered, and a forked child may hold its input open.
            self._child.terminate()
            self._child.communicate()
            self._errors.close()
