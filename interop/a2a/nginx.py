"""The reference agent behind real nginx, which must cost it no verdict."""

import contextlib
import functools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import kit
from processes import Command, agent, expect, free_port

# nginx answers 503, with no Retry-After, to a request beyond this.
LIMIT = "limit_req zone=kit burst=5 nodelay;"
KEPT = 0.95
FAULTS = {
    "list-oldest-first": "CORE-LIST-003",
    "stream-to-finished-task": "CORE-STREAM-009",
}
# Apart from its paths and ports, every setting is nginx's default.
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    limit_req_zone $binary_remote_addr zone=kit:1m rate=100r/s;
    {limit}
    server {{ listen 127.0.0.1:{http}; location / {{ proxy_pass http://{upstream}; }} }}
    server {{ listen 127.0.0.1:{grpc} http2; location / {{ grpc_pass grpc://{upstream}; }} }}
}}
"""


def reference(*flags: str) -> contextlib.AbstractContextManager[str]:
    return agent([kit.BINARY, "serve", "--port", "{port}", *flags])


@contextlib.contextmanager
def gateway(upstream: str, limit: str) -> Iterator[tuple[str, Command]]:
    """Gives nginx's URL, and the flags that send each binding through it."""
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    expect(Path(program).exists(), "nginx is not installed")
    http, grpc = free_port(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "nginx.conf")
        address = upstream.removeprefix("http://")
        config.write_text(
            CONFIG.format(limit=limit, http=http, grpc=grpc, upstream=address)
        )
        command: Command = [program, "-p", folder, "-c", config, "-e", "stderr"]
        with agent(command, port=http) as url:
            addresses = [
                f"jsonrpc={url}/rpc",
                f"http_json={url}/rest",
                f"grpc=127.0.0.1:{grpc}",
            ]
            yield url, [f"--interface-url={each}" for each in addresses]


@functools.cache
def direct_passes() -> set[str]:
    with reference() as url:
        return kit.test("direct", url).exits(0).names(("passed",))


def check(name: str, limit: str, says: str) -> str:
    with reference() as upstream, gateway(upstream, limit) as (url, flags):
        tested = kit.test(name, url, *flags).has_no_new_failure().exits(0)
    expect(says in tested.output, f"no word of {says!r} in:\n{tested.output}")
    due = direct_passes()
    lost = due - tested.names(("passed",))
    expect(len(lost) <= (1 - KEPT) * len(due), f"passes were lost: {sorted(lost)}")

    for fault, requirement in FAULTS.items():
        with (
            reference("--fault", fault) as upstream,
            gateway(upstream, limit) as (url, flags),
        ):
            broken = kit.test(f"{name}-{fault}", url, *flags, requirement).exits(1)
        failing = {trial["transport"] for trial in broken.select(("failed",))}
        expect(failing == set(kit.BINDINGS), f"{fault} fails on {sorted(failing)}")
    return f"exit 0, {len(due) - len(lost)} of {len(due)} passes kept, faults caught"


def default() -> str:
    return check("nginx", "", "proxy buffering")


def limited() -> str:
    return check("nginx-limit", LIMIT, "HTTP 503")
