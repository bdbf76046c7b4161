"""The commands of Getting started and of the npm recipe, as written, in an author's project."""

import hashlib
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

SLOW = bool(os.environ.get("SLOW"))
KIT = Path(sys.executable).with_name("agent-tck")
RUST_AGENT = """
mod my_agent;

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:9999").await?;
    my_agent::serve(listener, "http://127.0.0.1:9999".into()).await
}
"""
RUST_MANIFEST = """
[package]
name = "my-agent"
edition = "2024"

[dependencies]
axum = { version = "0.8", default-features = false, features = ["http1", "json", "tokio"] }
chrono = { version = "0.4", default-features = false }
serde_json = "1"
tokio = { version = "1", features = ["macros", "net", "rt"] }
uuid = { version = "1", features = ["v4"] }

[profile.dev]
debug = false
"""


class Project:
    """A folder beside `agent-tck`, with a free port in place of 9999 and no Rust on PATH."""

    def __init__(self, folder, root, port):
        self.folder, self.root, self.port = folder, root, port
        folders = os.environ["PATH"].split(os.pathsep)
        self.path = [
            it for it in folders if not any(Path(it, n).exists() for n in ("cargo", KIT.name))
        ]

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text.replace("9999", self.port))

    def block(self, page, heading, language="sh"):
        text = (self.root / "docs" / page).read_text()
        return re.search(rf"(?s)\n#+ {heading}\n.*?```{language}\n(.*?)```", text)[1]

    def run(self, script, code=0, **env):
        narrow = {} if SLOW else {"TCK_TRANSPORT": "jsonrpc", "TCK_LEVEL": "must"}
        ended = subprocess.run(
            ["/bin/sh", "-ec", script.replace("9999", self.port)],
            cwd=self.folder,
            env={**os.environ, "PATH": os.pathsep.join(self.path), **narrow, **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert code is None or ended.returncode == code, ended.stdout
        return ended.stdout

    def has_a_verdict(self, output):
        assert re.search("^(PASSED|FAILED): ", output, re.MULTILINE), output
        report = json.loads((self.folder / "reports/compatibility.json").read_text())
        assert report["per_requirement"]["CORE-SEND-001"]["status"] == "PASS"
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", self.port))


@pytest.fixture
def project(tmp_path, root, dist, port):
    (tmp_path / "agent-tck").mkdir()
    (tmp_path / "agent-tck/dist").symlink_to(dist)
    (tmp_path / "mine").mkdir()
    return Project(tmp_path / "mine", root, port)


def test_python(project, root):
    # A new venv, which borrows pip and the SDK from another, since they take long to install.
    ask = [os.environ["SDK_PYTHON"], "-c", "import site; print(*site.getsitepackages())"]
    borrowed = subprocess.check_output(ask, text=True).strip()
    project.run(f"{shlex.quote(os.environ['SDK_PYTHON'])} -m venv --without-pip .venv")
    [site] = project.folder.glob(".venv/lib/*/site-packages")
    (site / "borrowed.pth").write_text(borrowed)
    project.path.insert(0, str(project.folder / ".venv/bin"))

    echo = (root / "interop/a2a/echo_agent.py").read_text()
    project.write("agent.py", echo)
    install, test = project.block("getting-started.md", "Python").splitlines()
    project.run(install, PIP_NO_INDEX="1")
    project.has_a_verdict(project.run(test, None))

    bug = """class Handler(DefaultRequestHandler):
    async def on_get_task(self, *_):
        return {}["no such task"]
"""
    buggy = echo.replace("DefaultRequestHandler(", "Handler(").replace(
        "class Echo", f"{bug}class Echo"
    )
    project.write("agent.py", buggy)
    output = project.run(f"{test} CORE-GET-001", 1)
    assert "| KeyError: 'no such task'" in output and 'agent.py", line' in output


def test_the_recorder_finds_the_wheels_program_with_no_venv_on_path(project):
    record = "from agent_tck_aap import Recorder; Recorder('chain.jsonl', 'me').record('complete')"
    project.run(shlex.join([sys.executable, "-c", record]))
    assert '"complete"' in (project.folder / "chain.jsonl").read_text()


def test_typescript(project):
    if SLOW:
        project.run(f"{shlex.quote(str(KIT))} codegen --target a2a-js --out .")
        project.write("src/agent.ts", (project.folder / "src/agent.ts").read_text())
        project.run("npm install --no-audit --ignore-scripts")
    else:
        project.write("package.json", '{"scripts": {"start": "agent-tck serve --port 9999"}}')
    install, test = project.block("getting-started.md", "TypeScript").splitlines()
    project.run(install, npm_config_offline="true", npm_config_ignore_scripts="true")
    project.has_a_verdict(project.run(test, None))

    manifest = json.loads((project.folder / "package.json").read_text())
    recipe = json.loads(project.block("ci.md", "npm test", "json"))
    manifest["scripts"].update(recipe["scripts"])
    project.write("package.json", json.dumps(manifest))
    assert "\nPASSED: " in project.run("npm test -- CORE-GET-001")


def test_npm_takes_the_one_package_that_fits_the_machine(project, dist):
    [ours] = dist.glob("*.tgz")
    other = {"name": "other", "version": "1.0.0", "os": ["aix"], "bin": {"agent-tck": "x"}}
    project.write("package/package.json", json.dumps(other))
    project.write("package/x", "#!/bin/sh\nexit 9")
    project.run("tar -czf other.tgz package")
    name = ours.name.rsplit("-", 1)[0]
    both = {"other": "file:other.tgz", name: f"file:{ours}"}
    project.write("package.json", json.dumps({"optionalDependencies": both}))
    assert "agent-tck " in project.run("npm install --offline; npx --no -- agent-tck --version")


@pytest.mark.skipif(not SLOW, reason="it compiles the kit; make install-check runs it")
def test_rust(project, root, tmp_path):
    shutil.rmtree(tmp_path / "agent-tck")
    (tmp_path / "agent-tck").symlink_to(root)
    project.write("Cargo.toml", RUST_MANIFEST)
    project.write("src/main.rs", RUST_AGENT)
    project.write("src/my_agent.rs", (root / "examples/embed/my_agent.rs").read_text())
    project.path = [str(tmp_path / "bin"), os.environ["PATH"]]
    install, test = project.block("getting-started.md", "Rust").splitlines()
    # `check` builds there too, so the dependencies are compiled once.
    target = str(root / "target/interop/install")
    project.run(f"{install} --debug", CARGO_INSTALL_ROOT=str(tmp_path), CARGO_TARGET_DIR=target)
    project.has_a_verdict(project.run(test))


def test_the_checksums_are_those_of_the_three_packages(dist):
    listed = dict(
        reversed(line.split("  ")) for line in (dist / "SHA256SUMS").read_text().splitlines()
    )
    assert sorted(Path(name).suffix for name in listed) == [".gz", ".tgz", ".whl"]
    for name, digest in listed.items():
        assert hashlib.sha256((dist / name).read_bytes()).hexdigest() == digest


@pytest.mark.skipif(not SLOW, reason="the test build is not optimised")
def test_the_program_is_under_25_mb(dist):
    [archive] = dist.glob("*.tar.gz")
    with tarfile.open(archive) as files:
        assert max(it.size for it in files) < 25_000_000


def test_a_program_that_needs_this_machines_libc_is_not_called_portable(dist, tmp_path):
    [archive], [wheel] = dist.glob("*.tar.gz"), dist.glob("*.whl")
    with tarfile.open(archive) as files:
        [program] = [it for it in files if it.name.endswith("/agent-tck")]
        is_static = b"/ld-" not in files.extractfile(program).read(4096)
    if sys.platform == "linux":
        assert ("manylinux" in wheel.name) == ("musllinux" in wheel.name) == is_static


def test_packing_removes_only_its_own_files_and_only_once_it_has_packed(root, tmp_path):
    out, program = tmp_path / "out", tmp_path / "program"
    program.write_bytes(b"\xcf\xfa\xed\xfe\x0c\x00\x00\x01")  # A program for macOS starts so.
    earlier = ["agent_tck-0.0.1-py3-none-win_amd64.whl", "agent-tck-win32-x64.tar.gz"]
    users = ["agent-tck-notes.tar.gz", "agent-tck-linux-x64-0.0.1.tgz"]
    out.mkdir()
    for name in earlier + users:
        (out / name).touch()
    empty = hashlib.sha256().hexdigest()
    (out / "SHA256SUMS").write_text("".join(f"{empty}  {name}\n" for name in earlier))

    def pack(*programs):
        command = [sys.executable, root / "release/pack.py", "--out", out, *programs]
        env = {**os.environ, "PIP_NO_BUILD_ISOLATION": "0"}
        return subprocess.run(command, env=env, check=False).returncode

    assert pack(program, tmp_path / "absent") == 1
    assert set(os.listdir(out)) == {*earlier, *users, "SHA256SUMS"}
    assert pack(program) == 0
    made = (out / "SHA256SUMS").read_text().split()[1::2]
    assert len(made) == 3 and set(os.listdir(out)) == {*made, *users, "SHA256SUMS"}
