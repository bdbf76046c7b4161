"""Commands and agents, which show their output only when they fail."""

import contextlib
import os
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = ROOT / "target/interop/a2a"
START_SECONDS = 120
# The exit code that timeout(1) gives.
CUT_OFF = 124

Command = Sequence[str | Path]
Env = Mapping[str, str]

# Agents are on loopback, whatever proxy the environment names.
http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# The process ID of each running agent, by its URL.
running: dict[str, int] = {}


class Failed(Exception):
    """A check did not hold."""


class NotStarted(Failed):
    """An agent never served its card."""


def expect(holds: object, message: str) -> None:
    if not holds:
        raise Failed(message)


def attempt(
    command: Command, cwd: Path = ROOT, env: Env | None = None, limit: int | None = None
) -> tuple[int, str]:
    """The exit code of a command, and all that it printed. It may take `limit` seconds."""
    try:
        ended = subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
            timeout=limit,
        )
    except subprocess.TimeoutExpired:
        return CUT_OFF, f"{command[0]} did not end within {limit} s"
    except FileNotFoundError:
        return 127, f"{command[0]} is not installed"
    return ended.returncode, ended.stdout


def run(command: Command, cwd: Path = ROOT, env: Env | None = None) -> str:
    code, output = attempt(command, cwd, env)
    expect(code == 0, f"{' '.join(map(str, command))} exited with {code}:\n{output}")
    return output


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def agent(
    command: Command, env: Env | None = None, port: int = 0, cwd: Path | None = None
) -> Iterator[str]:
    """Runs an agent, with a free port in place of `{port}`, and gives its URL."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            [str(word).replace("{port}", str(port)) for word in command],
            cwd=cwd,
            # In UTC, an agent that writes local time would look correct.
            env={**os.environ, "TZ": "Asia/Kolkata", **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        running[url] = process.pid
        try:
            wait_for_card(url, lambda: process.poll() is None)
            yield url
        except Failed as failure:
            log.seek(0)
            last = "".join(log.readlines()[-15:])
            raise Failed(f"{failure}\nThe agent's last lines:\n{last}") from None
        finally:
            del running[url]
            process.kill()
            process.wait()


def cpu_seconds(url: str) -> float:
    """The CPU time that the agent at `url` has used so far, in all its threads."""
    stat = Path(f"/proc/{running[url]}/stat")
    expect(stat.exists(), "measuring an agent's CPU time needs Linux's /proc")
    user, system = stat.read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def wait_for_card(url: str, is_alive: Callable[[], bool]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while is_alive() and time.monotonic() < deadline:
        try:
            http.open(f"{url}/.well-known/agent-card.json", timeout=5).close()
        except urllib.error.HTTPError:
            # It listens, and a bad card is for the kit to judge.
            return
        except OSError:
            time.sleep(0.1)
        else:
            return
    raise NotStarted("the agent did not start")
