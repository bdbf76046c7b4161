"""The conversation with one `agent-tck aap record`: a line in, a line out. Used by `_writer`."""

import contextlib
import json
import subprocess

from ._calls import Fields

_CANNOT_GO_ON = 2  # The exit code with which the program gives up, having said why.


class RecordError(Exception):
    """A decision was not recorded."""


class Refused(Exception):
    """The program turned this line down, and takes others."""


class Died(Exception):
    """The program ended without a reason of its own, as when it is killed."""


class Process:
    def __init__(self, command: list[str]) -> None:
        self.notes: list[str] = []
        """What the program printed beside its last answer."""
        try:
            self._child = subprocess.Popen(
                command,
                # No buffers, which a fork would copy and write twice.
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                # Ctrl-C must not reach it: the abort that follows is still to be recorded.
                start_new_session=True,
                # A limit on file size is then an error that it can name, and not a signal.
                restore_signals=False,
            )
        except OSError as error:
            raise RecordError(
                f"cannot run {command[0]}: {error.strerror}. Put agent-tck on PATH or name it in "
                "AGENT_TCK_BIN"
            ) from error

    def ask(self, request: Fields) -> Fields:
        """Returns once the decision is on disk. After any error but `Refused`, call `stop`."""
        assert self._child.stdin and self._child.stdout
        try:
            unsent = memoryview(json.dumps(request, allow_nan=False).encode() + b"\n")
        except (TypeError, ValueError) as error:
            raise Refused(f"the action has no JSON form: {error}") from error
        with contextlib.suppress(OSError):  # It has ended, and its output says why.
            while unsent:
                unsent = unsent[self._child.stdin.write(unsent) :]
        output = b""
        while more := self._child.stdout.read(1 << 16):
            output += more
            *notes, last = output.decode(errors="replace").removesuffix("\n").split("\n")
            if output.endswith(b"}\n") and last.startswith("{"):
                self.notes = notes
                answer: Fields = json.loads(last)
                if "error" in answer:
                    raise Refused(answer["error"])
                return answer
        code, words = self._child.wait(), output.decode(errors="replace").strip()
        if code == _CANNOT_GO_ON:
            raise RecordError(words)
        raise Died(f"agent-tck ended with status {code}" + (f": {words}" if words else ""))

    def stop(self) -> None:
        """Killed, since at the end of its input it would record the calls that it knows of."""
        self._child.kill()
        self._child.wait()
        self.let_go()

    def let_go(self) -> None:
        """Closes this process's ends of the pipes. After a fork, the parent still has its own."""
        for pipe in filter(None, [self._child.stdin, self._child.stdout]):
            pipe.close()
        self._child.poll()
