"""Cards signed by the Python and JavaScript SDKs verify, and stop verifying once changed."""

import json
import os
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.types import AgentCard
from a2a.utils.signing import create_agent_card_signer
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from google.protobuf.json_format import ParseDict
from jwt.algorithms import get_default_algorithms

ROOT = Path(__file__).resolve().parents[2]
KIT = ROOT / "target/debug/agent-tck"
CARD_PATH = "/.well-known/agent-card.json"
KEYS = {
    "ES256": ec.generate_private_key(ec.SECP256R1()),
    "RS256": rsa.generate_private_key(65537, 2048),
    "EdDSA": ed25519.Ed25519PrivateKey.generate(),
}
VERIFIED = {"001": "PASS", "002": "PASS", "003": "PASS", "005": "PASS"}


def private_pem(alg):
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8)
    return KEYS[alg].private_bytes(*form, serialization.NoEncryption()).decode()


def python_sdk(card, header):
    sign = create_agent_card_signer(private_pem(header["alg"]), header)
    return agent_card_to_dict(sign(ParseDict(card, AgentCard())))


def js_sdk(card, header, typed=False):
    job = json.dumps(
        {
            "card": card,
            "key": private_pem(header["alg"]),
            "header": header,
            "typed": typed,
        }
    )
    script = ROOT / "target/interop/signatures/sign.mjs"
    return json.loads(subprocess.check_output(["node", script], input=job.encode()))


@pytest.fixture(scope="module")
def interfaces():
    """Those of a reference agent, since the kit tests no card that has no working interface."""
    with subprocess.Popen(
        [KIT, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as agent:
        try:
            words = (word for line in agent.stdout for word in line.split())
            url = next(word for word in words if "://" in word).rstrip(".,")
            with urllib.request.urlopen(url + CARD_PATH) as answer:
                yield json.load(answer)["supportedInterfaces"]
        finally:
            agent.terminate()


@pytest.fixture
def card(interfaces):
    """With what canonical forms differ on: defaults, empty values, numbers and non-ASCII text."""
    params = {
        "ratio": 0.1,
        "big": 1e21,
        "whole": 3,
        "off": False,
        "none": "",
        "€": [],
        "😀": 1,
    }
    # An interface for 0.3 makes the Python SDK serve members that it did not sign.
    older = {
        "url": interfaces[0]["url"],
        "protocolBinding": "JSONRPC",
        "protocolVersion": "0.3",
    }
    return {
        "name": 'Zoë\'s "agent" \u2028 日本語',
        "description": "Signed",
        "version": "1",
        "iconUrl": "",
        "supportedInterfaces": [*interfaces, older],
        "capabilities": {
            "streaming": True,
            "extendedAgentCard": False,
            "extensions": [
                {"uri": "urn:example:x", "required": False, "params": params}
            ],
        },
        "securitySchemes": {"key": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}},
        "securityRequirements": [{"schemes": {"key": {"list": []}}}],
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [
            {"id": "a", "name": "A", "description": "", "tags": ["t"], "examples": []}
        ],
    }


@pytest.fixture
def site():
    """Serves `site.pages` as JSON, and keeps the headers of each request in `site.seen`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen[self.path] = str(self.headers)
            body = json.dumps(server.pages.get(self.path)).encode()
            self.send_response(200 if self.path in server.pages else 404)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        jwks = [
            get_default_algorithms()[alg].to_jwk(key.public_key(), as_dict=True)
            | {"kid": alg}
            for alg, key in KEYS.items()
        ]
        server.pages, server.seen = {"/jwks": {"keys": jwks}}, {}
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def statuses(site, card, folder, *flags):
    site.pages[CARD_PATH] = card
    command = [
        KIT,
        "--sut-host",
        site.url,
        "--bearer",
        "hush-hush",
        "CARD-SIGN",
        *flags,
    ]
    env = {
        name: value for name, value in os.environ.items() if not name.startswith("TCK_")
    }
    assert subprocess.run(command, cwd=folder, env=env, check=False).returncode in (
        0,
        1,
    )
    report = json.loads((folder / "reports/compatibility.json").read_text())
    return {n: report["per_requirement"][f"CARD-SIGN-{n}"]["status"] for n in VERIFIED}


@pytest.mark.parametrize("sdk", [python_sdk, js_sdk])
@pytest.mark.parametrize("alg", KEYS)
def test_a_signed_card_verifies_until_it_is_changed(sdk, alg, card, site, tmp_path):
    signed = sdk(
        card, {"alg": alg, "kid": alg, "typ": "JOSE", "jku": f"{site.url}/jwks"}
    )
    assert statuses(site, signed, tmp_path) == VERIFIED
    assert "hush-hush" not in site.seen["/jwks"]

    signed["skills"][0]["tags"].append("added later")
    assert statuses(site, signed, tmp_path) == VERIFIED | {
        "001": "FAIL",
        "002": "NOT TESTED",
    }


@pytest.mark.parametrize("alg", KEYS)
def test_without_a_jku_the_key_comes_from_a_file(alg, card, site, tmp_path):
    form = (serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    (tmp_path / "key.pem").write_bytes(KEYS[alg].public_key().public_bytes(*form))
    signed = python_sdk(card, {"alg": alg, "kid": "mine", "typ": "JOSE"})
    assert statuses(site, signed, tmp_path, "--card-key", "key.pem") == VERIFIED


def test_the_js_sdk_leaves_the_security_schemes_of_a_typed_card_unsigned(
    card, site, tmp_path
):
    """A real breach of §8.4.1: anyone could change those schemes, and the signature would stand."""
    header = {"alg": "ES256", "kid": "ES256", "typ": "JOSE", "jku": f"{site.url}/jwks"}
    assert statuses(site, js_sdk(card, header, typed=True), tmp_path) == VERIFIED | {
        "001": "FAIL"
    }
    assert (
        "leaves out `securitySchemes`"
        in (tmp_path / "reports/compatibility.json").read_text()
    )

    del card["securitySchemes"], card["securityRequirements"]
    assert statuses(site, js_sdk(card, header, typed=True), tmp_path) == VERIFIED


def test_without_a_key_nothing_is_blamed(card, site, tmp_path):
    signed = js_sdk(
        card,
        {"alg": "ES256", "kid": "rotated", "typ": "JOSE", "jku": f"{site.url}/jwks"},
    )
    assert statuses(site, signed, tmp_path) == VERIFIED | {
        "001": "NOT TESTED",
        "002": "NOT TESTED",
    }


@pytest.mark.parametrize(("kib", "status"), [(400, "PASS"), (600, "NOT TESTED")])
def test_a_large_card_with_many_signatures_is_verified_up_to_the_limit(
    kib, status, card, site, tmp_path
):
    card["description"] = "x" * kib * 1024
    signed = python_sdk(
        card, {"alg": "EdDSA", "kid": "EdDSA", "typ": "JOSE", "jku": f"{site.url}/jwks"}
    )
    signed["signatures"] *= 50
    assert statuses(site, signed, tmp_path) == VERIFIED | {"001": status, "002": status}
