"""Running the binary, and reading what it leaves."""

import contextlib
import dataclasses
import functools
import json
import os
import pathlib
import subprocess

ROOT = pathlib.Path(__file__).resolve().parents[2]
BINARY = ROOT / "target/debug/agent-tck"
BINDINGS = ["grpc", "jsonrpc", "http_json"]
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.upper().startswith("TCK_") and not name.upper().endswith("_PROXY")
}


@functools.cache
def switch(kind, name):
    """One of the reference agent's "faults" or "variants"."""
    catalog = json.loads(subprocess.check_output([BINARY, "serve", "--list", "--json"]))
    return next(each for each in catalog[kind] if each["name"] == name)


@contextlib.contextmanager
def serve(*flags):
    """The reference agent's URL, while it runs."""
    command = [BINARY, "serve", "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as agent:
        try:
            yield agent.stdout.readline().split()[-1]
        finally:
            agent.kill()


@dataclasses.dataclass
class Run:
    folder: pathlib.Path
    code: int
    output: str

    def path(self, name):
        return self.folder / "reports" / name

    @functools.cached_property
    def report(self):
        return json.loads(self.path("compatibility.json").read_text())

    def failures(self, requirement, transport):
        trials = self.report["trials"]
        own = [t for t in trials if (t["requirement"], t["transport"]) == (requirement, transport)]
        failures = [failure for trial in own for failure in trial.get("failures", [])]
        assert failures, self.output
        return failures

    def exchanges(self):
        """Every exchange of the run with its replay command, as the trial page stores them."""
        stored = self.path("tck_report.html").read_text().split('id="exchanges">')[1]
        return [json.loads(line) for line in stored.split("\n</script>")[0].split("\n")]

    def shell(self, command, **variables):
        """Runs a command as a user would who pasted it, in the folder of the run."""
        return subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=ENVIRONMENT | variables,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )


def run(folder, url, *flags):
    command = [BINARY, "--sut-host", url, *flags]
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    return Run(folder, done.returncode, done.stdout + done.stderr)
