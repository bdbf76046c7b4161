//! Token endpoints, signers, shells and patterns, as they are documented.

use std::fs;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use prost_reflect::DescriptorPool;
use serde_json::{Value, json};

use crate::{
    deployed::{front::*, proxy::Proxy},
    support::Kit,
};

/// Its token endpoint serves only a form that ends in one of these ways.
fn issuing_for(endings: &'static [&str]) -> Front {
    let rule = move |seen: &Seen| match seen.path() {
        "/token" if endings.iter().any(|it| seen.body.ends_with(it.as_bytes())) => {
            reply(200, &[], r#"{"access_token": "issued-token"}"#)
        }
        "/token" => reply(403, &[], r#"{"error": "access_denied"}"#),
        _ => Reply::Forward,
    };
    let declare = |card: &mut Value| {
        let flow = json!({"tokenUrl": "/token", "scopes": {"read": "", "write": ""}});
        let scheme = json!({"oauth2SecurityScheme": {"flows": {"clientCredentials": flow}}});
        card["securitySchemes"] = json!({ "oauth": scheme });
    };
    Plan::new(&[]).rule(rule).card(declare).start()
}

#[test]
fn a_token_is_asked_for_with_its_audience_resources_and_the_flows_scopes() {
    let client = |front: &Front| {
        let kit = front.kit().args(["--oauth-client-id", "kit"]);
        kit.args(["--oauth-client-secret", "walrus-secret"])
    };
    let front = issuing_for(&[
        "&scope=read+write&audience=api&resource=urn%3Aa&resource=urn%3Ab",
        "&scope=read+write&audience=api&resource=urn%3Ac",
    ]);
    client(&front).run().exits(2).says("--oauth-audience");
    let kit = client(&front)
        .env("TCK_OAUTH_AUDIENCE", "api")
        .file("agent-tck.toml", "oauth-resource = ['urn:a', 'urn:b']")
        .args([
            "--second-oauth-client-id",
            "other",
            "--second-oauth-resource",
            "urn:c",
        ])
        .args(["--second-oauth-client-secret", "narwhal-secret"]);
    passes_on(&kit.run(), &BINDINGS);
    assert!(front.saw("urn%3Ab") && front.saw("urn%3Ac"));

    let grants_no_scope = issuing_for(&["grant_type=client_credentials"]);
    passes_on(&client(&grants_no_scope).run(), &BINDINGS);
}

#[test]
fn no_proxy_takes_a_star_and_a_port() {
    let front = Plan::new(&[]).start();
    for (list, is_used) in [
        ("*", false),
        (&front.address.to_string(), false),
        ("127.0.0.1:1", true),
    ] {
        let proxy = Proxy::to(&front);
        let kit = front.kit().env("HTTP_PROXY", proxy.url());
        passes_on(&kit.env("no_proxy", list).run(), &BINDINGS);
        assert_eq!(proxy.was_asked(""), is_used, "{list}");
    }
}

#[test]
fn a_signature_that_the_kit_cannot_verify_does_not_fail() {
    let bytes = |count| BASE64_URL_SAFE_NO_PAD.encode(vec![0xa5; count]);
    let edwards = |crv, size| json!({"kty": "OKP", "crv": crv, "x": bytes(size)});
    let rsa = |size| json!({"kty": "RSA", "n": bytes(size), "e": "AQAB"});
    for (alg, mut key, size, limit) in [
        ("EdDSA", edwards("Ed448", 57), 114, Some("Ed448")),
        ("Ed448", edwards("Ed448", 57), 114, Some("Ed448")),
        ("RS256", rsa(2048), 2048, Some("8192 bits")),
        ("EdDSA", edwards("Ed25519", 32), 64, None),
        ("RS256", rsa(256), 256, None),
    ] {
        let header = json!({"alg": alg, "kid": "k", "typ": "JOSE"}).to_string();
        let entry =
            json!({"protected": BASE64_URL_SAFE_NO_PAD.encode(header), "signature": bytes(size)});
        let sign = move |card: &mut Value| card["signatures"] = json!([entry]);
        let front = Plan::new(&[]).card(sign).start();
        key["kid"] = "k".into();
        let kit = front.suite().file("key.json", key.to_string());
        let run = kit.args(["--card-key", "key.json", "CARD-SIGN-001"]).run();
        let status = limit.map_or("FAIL", |_| "NOT TESTED");
        assert_eq!(
            run.says(limit.unwrap_or("")).status("CARD-SIGN-001"),
            status,
            "{alg}"
        );
    }
}

#[test]
fn the_descriptor_set_for_replays_has_the_error_details() {
    let run = Kit::new().args(["CORE-GET-002"]).run();
    let bytes = fs::read(run.path("reports/a2a.protoset")).unwrap();
    let pool = DescriptorPool::decode(&*bytes).unwrap();
    for name in [
        "google.rpc.ErrorInfo",
        "google.rpc.BadRequest",
        "lf.a2a.v1.Task",
    ] {
        assert!(pool.get_message_by_name(name).is_some(), "{name}");
    }
}

#[test]
fn a_pattern_that_backtracks_for_ever_ends_with_a_verdict_or_a_reason() {
    let text = "a sentence that is long enough to keep a backtracking engine busy for years!";
    for (pattern, outcome) in [
        (r"^(\w+\s?)+$", "failed"),
        (r"^(?=a)(\w+\s?)+$", "not_testable"),
    ] {
        let step = json!({"id": "send", "operation": "send_message",
            "params": {"message": {"role": "ROLE_USER", "parts": [{"text": text}]}},
            "expect": {"body": {"task": {"artifacts": [{"parts": [{"text": {"matches": pattern}}]}]}}}});
        let test = json!({"id": "words", "name": "Words", "level": "must", "steps": [step]});
        let file = json!({"acts_version": "1.0", "spec_version": "1.0",
            "suites": [{"id": "patterns", "name": "Patterns", "tests": [test]}]});
        let kit = Kit::new().file("own.acts.yaml", file.to_string());
        let run = kit.args(["--scenarios", "own.acts.yaml", "::words"]).run();
        for trial in run.report()["trials"].as_array().unwrap() {
            assert_eq!(trial["outcome"], outcome, "{}", run.output());
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    for args in [
        &["schema"][..],
        &["--help"],
        &["--version"],
        &["--list"],
        &["explain", "CORE-GET-001"],
        &["completions", "bash"],
        &["serve", "--list"],
    ] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let mut command = crate::support::command();
        let output = command.args(args).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{args:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("standard output"));
    }
}
