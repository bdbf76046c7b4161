//! Credentials reach the agent, and nothing else.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::front::*;

const TOKEN: &str = "tck-first-token";

#[test]
fn each_kind_of_credential_works_on_each_binding_and_is_never_shown() {
    let basic = "tck-first-user:tck-first-password";
    let header = format!("Authorization: Bearer {TOKEN}");
    let encoded = BASE64_STANDARD.encode(basic);
    for (variant, flags, secret, bindings) in [
        ("bearer-only", ["--bearer", TOKEN], TOKEN, &BINDINGS[..]),
        ("bearer-only", ["--header", &header], TOKEN, &BINDINGS),
        ("basic-only", ["--basic", basic], &encoded, &BINDINGS),
        (
            "api-key-only",
            ["--api-key", "tck-first-key"],
            "tck-first-key",
            &BINDINGS,
        ),
        (
            "api-key-in-cookie",
            ["--api-key", "tck-first-key"],
            "tck-first-key",
            &BINDINGS,
        ),
        (
            "api-key-in-query",
            ["--api-key", "tck-first-key"],
            "tck-first-key",
            &BINDINGS[1..],
        ),
    ] {
        let front = Plan::new(&[variant]).start();
        let run = front.kit().args(flags).args(["--verbose-log"]).run();
        passes_on(&run, bindings);
        run.says("[redacted:TCK_")
            .never_shows(secret)
            .never_shows("tck-first-password");
    }
}

#[test]
fn all_four_callers_are_heard_on_each_binding() {
    let front = Plan::new(&["bearer-only"]).start();
    let flags = [
        "--bearer",
        TOKEN,
        "--second-bearer",
        "tck-second-token",
        "--verbose-log",
        "AUTH-SERVER-002",
        "AUTH-SCOPE-002",
    ];
    front
        .suite()
        .args(flags)
        .run()
        .exits(0)
        .never_shows(TOKEN)
        .never_shows("tck-second-token");
    let seen = front.seen();
    for binding in BINDINGS {
        for sent in [
            "",
            "Bearer tck-first-token",
            "Bearer tck-second-token",
            "Bearer agent-tck-wrong-credential",
        ] {
            let heard = |seen: &Seen| {
                seen.binding() == Some(binding) && seen.header("authorization") == sent
            };
            assert!(seen.iter().any(heard), "{binding} never got {sent:?}");
        }
    }
}

#[test]
fn with_none_given_it_names_the_schemes_and_their_flags() {
    let front = Plan::new(&["secured"]).start();
    front
        .kit()
        .run()
        .exits(2)
        .says("--bearer TOKEN")
        .says("--basic USER:PASSWORD")
        .says("x-api-key: --api-key");
}

#[test]
fn a_password_in_the_address_is_basic_and_is_hidden() {
    let front = Plan::new(&["basic-only"]).start();
    let url = format!("http://tck-first-user:tck-first-password@{}", front.address);
    let run = calls_to(&url).run();
    passes_on(&run, &BINDINGS);
    run.never_shows("tck-first-password");
}

#[test]
fn a_card_behind_credentials_is_fetched_with_them() {
    let front = Plan::new(&[]).rule(|seen| match seen.header("x-gate") {
        "open-sesame" => Reply::Forward,
        _ => refuse(seen, 401, "16", &[]),
    });
    let front = front.start();
    front
        .kit()
        .run()
        .exits(2)
        .says("The card itself needs credentials");
    passes_on(
        &front.kit().args(["--header", "X-Gate: open-sesame"]).run(),
        &BINDINGS,
    );
}

/// The same machine under another name and port, which the kit must take for another host.
fn as_other_host(front: &Front) -> String {
    format!("http://localhost:{}", front.address.port())
}

#[test]
fn a_card_cannot_send_credentials_to_another_host() {
    let other = Plan::new(&["bearer-only"]).start();
    let origin = as_other_host(&other);
    let front = Plan::new(&["bearer-only"])
        .card(move |card| move_interfaces(card, &["GRPC", "JSONRPC"], &origin))
        .start();
    let run = front.kit().args(["--bearer", TOKEN]).run();
    passes_on(&run, &["http_json"]);
    run.says("--trust-host localhost");
    assert!(!other.saw(TOKEN));

    passes_on(
        &front
            .kit()
            .args(["--bearer", TOKEN, "--trust-host", "localhost"])
            .run(),
        &BINDINGS,
    );
    assert!(other.saw(TOKEN));
}

#[test]
fn a_redirect_cannot_send_credentials_to_another_host() {
    let other = Plan::new(&[]).start();
    let origin = as_other_host(&other);
    let front = Plan::new(&[])
        .card(|card| {
            card["securitySchemes"] =
                json!({"key": {"apiKeySecurityScheme": {"location": "query", "name": "key"}}})
        })
        .rule(move |seen| match seen.binding() {
            Some("jsonrpc") => reply(307, &[("location", &format!("{origin}/rpc"))], ""),
            _ => Reply::Forward,
        })
        .start();
    let flags = [
        "--bearer",
        "secret-one",
        "--header",
        "X-Own: secret-two",
        "--api-key",
        "secret-three",
    ];
    passes_on(&front.kit().args(flags).run(), &BINDINGS);
    assert!(front.saw("key=secret-three") && other.saw("SendMessage"));
    assert!(!other.saw("secret-"));
}

#[test]
fn secrets_that_the_agent_echoes_are_hidden_in_every_spelling() {
    let front = Plan::new(&[])
        .card(|card| card["securitySchemes"] = json!({"key": {"apiKeySecurityScheme": {"location": "query", "name": "key"}}}))
        .rule(|seen| {
            if !seen.is_send() {
                return Reply::Forward;
            }
            let header = seen.header("authorization");
            let pair = BASE64_STANDARD.decode(header.trim_start_matches("Basic ")).unwrap();
            let said = format!("{} {header} {}", seen.head.uri, String::from_utf8_lossy(&pair));
            if seen.is_grpc() {
                return refuse(seen, 500, "13", &[("grpc-message", &said)]);
            }
            // Long enough that whatever shortens it cuts through a secret.
            let error = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": said.repeat(200)}});
            reply(500, &[("x-echo", &said)], error.to_string())
        })
        .start();
    let flags = [
        "--basic",
        "me:Zebra\"Quilt/77",
        "--api-key",
        "Mango Fjord+88",
        "--verbose-log",
    ];
    let run = front.kit().args(flags).run();
    run.exits(2).says("[redacted]");
    for part in [
        "Zebra",
        "Quilt",
        "Mango",
        "Fjord",
        &BASE64_STANDARD.encode("me:Zebra\""),
    ] {
        run.never_shows(part);
    }
}

#[test]
fn credentials_that_cannot_work_are_refused_without_being_quoted() {
    let front = Plan::new(&[]).start();
    for (flags, cause) in [
        (&["--basic", "hunter-two"][..], "USER:PASSWORD"),
        (&["--bearer", "hunter-two\nmore"], "--bearer"),
        (
            &["--bearer", "hunter-two", "--basic", "a:hunter-two"],
            "--basic",
        ),
        (
            &["--api-key", "hunter-two"],
            "does not say where an API key goes",
        ),
        (
            &["--bearer", "hunter-two", "--trust-host", "*"],
            "is not a host",
        ),
    ] {
        front
            .kit()
            .args(flags)
            .run()
            .exits(2)
            .says(cause)
            .never_shows("hunter-two");
    }
}

#[test]
fn credentials_that_may_read_but_not_send_give_no_verdict() {
    let front = Plan::new(&["bearer-only"])
        .rule(|seen| match seen.is_send() {
            true => refuse(seen, 403, "7", &[]),
            false => Reply::Forward,
        })
        .start();
    let run = front.kit().args(["--bearer", TOKEN]).run();
    run.exits(2).says("no message was answered");
}

#[test]
fn an_error_that_a_signed_in_caller_gets_too_proves_no_authentication() {
    let status = |unsupported: &'static str| {
        let front = Plan::new(&["bearer-only", "jsonrpc-only"])
            .rule(move |seen| {
                if !seen.mentions(unsupported) {
                    return Reply::Forward;
                }
                let request: serde_json::Value = serde_json::from_slice(&seen.body).unwrap();
                let error = json!({"code": -32004, "message": "not supported"});
                let body = json!({"jsonrpc": "2.0", "id": request["id"], "error": error});
                reply(
                    200,
                    &[("content-type", "application/json")],
                    body.to_string(),
                )
            })
            .start();
        let flags = ["--bearer", TOKEN, "AUTH-SERVER-002::reads-refused"];
        front.suite().args(flags).run().status("AUTH-SERVER-002")
    };
    assert_eq!(status("NoSuchMethod"), "PASS");
    assert_eq!(status("SubscribeToTask"), "NOT TESTED");
}
