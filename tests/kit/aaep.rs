//! The AAEP commands. That each test catches its fault is proved beside the reference producer.

mod commands;
mod gateway;
mod misbehaving;
mod negotiation;
mod peer;

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::{Kit, Run, Server, command};

const REPORT: &str = "reports/conformance-report.json";

/// Its confirmations stay open for longer than any test waits.
fn producer(args: &[&str]) -> Server {
    Server::start(&[&["aaep", "serve", "--confirmation-timeout", "600"], args].concat())
}

fn test(server: &Server, args: &[&str]) -> Run {
    Kit::new()
        .args(["aaep", "producer", "--endpoint", &server.url])
        .args(args)
        .run()
}

fn report(run: &Run) -> Value {
    serde_json::from_str(&run.read(REPORT)).unwrap()
}

fn result_of(report: &Value, slug: &str) -> Value {
    let named = |entry: &&Value| {
        entry["name"]
            .as_str()
            .unwrap()
            .ends_with(&format!("::{slug}"))
    };
    report["test_results"]
        .as_array()
        .unwrap()
        .iter()
        .find(named)
        .unwrap()
        .clone()
}

#[test]
fn a_pass_writes_reports_that_agree_and_can_be_verified() {
    let server = producer(&["--token", "s3cret-token", "--dialect", "messages"]);
    let flags = [
        "--level",
        "2",
        "--bearer",
        "s3cret-token",
        "--fail-on-warning",
        "--verbose-log",
    ];
    let run = test(
        &server,
        &[
            &flags[..],
            &["--report-json", "out/r.json", "--report-html", "r.html"],
        ]
        .concat(),
    );
    run.exits(0)
        .says("PASS: AAEP level 2 producer (messages)")
        .never_shows("s3cret-token");
    let report = report(&run);
    for (key, value) in [
        ("result", json!("PASS")),
        ("verdict", json!("PASS")),
        ("aaep_version", json!("1.0.0")),
        ("aaep_spec_version", json!("1.0.0")),
        ("conformance_level", json!(2)),
        ("pass_rate", json!(1.0)),
        ("failures", json!([])),
        ("endpoint", json!(server.url)),
    ] {
        assert_eq!(report[key], value, "{key}");
    }
    let count = |key: &str| report[key].as_u64().unwrap();
    assert_eq!(
        count("tests_run"),
        count("tests_passed") + count("tests_skipped")
    );
    let timeout = result_of(&report, "timeout-resolves");
    assert_eq!(timeout["status"], "NOT TESTED");
    assert!(
        timeout["message"]
            .as_str()
            .unwrap()
            .contains("--timeout 600")
    );
    assert_eq!(run.read("out/r.json"), run.read(REPORT));
    assert!(run.read("r.html").contains("is AAEP Level 2 conformant"));
    assert!(!run.read("reports/junitreport.xml").contains("<failure"));
    let head = run.stdout.split_whitespace().last().unwrap();
    run.then()
        .args([
            "aap",
            "verify",
            "reports/session.jsonl",
            "--head",
            head,
            "--report",
            REPORT,
        ])
        .run()
        .exits(0);
}

#[test]
fn an_error_blocks_until_it_is_a_known_failure_and_never_passes_the_level() {
    let server = producer(&["--fault", "error-category"]);
    let run = test(&server, &["--write-known-failures", "known.yaml"]);
    run.exits(1)
        .says("error_category of session.errored")
        .says("curl");
    let failure = &report(&run)["failures"][0];
    assert_eq!(
        (
            &failure["test_id"],
            &failure["severity"],
            &failure["actual"]
        ),
        (
            &json!("L1-LIFE-011"),
            &json!("error"),
            &json!("\"network\"")
        )
    );
    assert!(run.read("reports/junitreport.xml").contains("<failure"));
    let again = |server: &Server| {
        run.then()
            .args([
                "aaep",
                "producer",
                "--endpoint",
                &server.url,
                "--known-failures",
                "known.yaml",
            ])
            .run()
    };
    let known = again(&server);
    known.exits(0).says("\nPASS apart from known failures");
    assert_eq!(report(&known)["result"], "FAIL");
    again(&producer(&[]))
        .exits(1)
        .says("FIXED")
        .says("\nFAIL: AAEP");
}

#[test]
fn warnings_block_only_on_request_and_advice_never_does() {
    let custom = producer(&["--fault", "custom-fields"]);
    test(&custom, &[])
        .exits(0)
        .says("WARN should::producer::L1-ENV-031")
        .says("\nPASS: AAEP");
    let strict = test(&custom, &["--fail-on-warning"]);
    strict.exits(1).says("\nFAIL: AAEP").never_shows("PASS: ");
    assert_eq!(report(&strict)["result"], "FAIL");
    let terse = producer(&["--fault", "summary-levels", "--token", "s3cret-token"]);
    test(&terse, &[]).exits(2).says("--bearer");
    let run = test(&terse, &["--fail-on-warning", "--bearer", "s3cret-token"]);
    assert_eq!(
        result_of(&report(run.exits(0)), "summary-levels")["severity"],
        "info"
    );
}

#[test]
fn a_level_that_could_not_be_shown_is_not_a_pass() {
    let run = test(
        &producer(&[]),
        &["--level", "2", "--prompt", "confirmation=hello"],
    );
    run.exits(2).says("--prompt confirmation=TEXT");
    assert_eq!(report(&run)["result"], "INCOMPLETE");
    assert!(
        run.read("reports/conformance-report.html")
            .contains("does not show")
    );
}

#[test]
fn read_only_lets_nothing_be_accepted() {
    let prompts = [
        "--prompt",
        "confirmation=email",
        "--prompt",
        "confirmation=draft",
    ];
    let run = test(
        &producer(&[]),
        &[
            &["--level", "3", "--read-only", "--verbose-log"],
            // These are slow, and ask for nothing that the other tests do not.
            &["--skip", "::rate-", "--skip", "smooth-refill"][..],
            &prompts[..],
        ]
        .concat(),
    );
    run.exits(2)
        .says(r#""decision":"reject""#)
        .says("--read-only");
    for sign in [
        r#""decision":"accept""#,
        r#""tool":"send_email""#,
        r#""tool":"save_draft""#,
    ] {
        run.never_shows(sign);
    }
    assert_eq!(
        result_of(&report(&run), "reject-honoured")["status"],
        "PASS"
    );
}

#[test]
fn watching_judges_the_sessions_of_others_and_starts_none() {
    let server = producer(&["--fault", "one-terminal", "--dialect", "sessions"]);
    let watch = Kit::new().args([
        "aaep",
        "producer",
        "--endpoint",
        &server.url,
        "--watch",
        "3",
    ]);
    let run = watch.run_while(|child| {
        while child.try_wait().unwrap().is_none() {
            test(&server, &["--timeout", "5"]);
        }
    });
    run.exits(1)
        .says("FAIL must::producer::L1-LIFE-004::one-terminal");
    let idle = test(
        &producer(&["--dialect", "sessions"]),
        &["--watch", "0.2", "--verbose-log"],
    );
    idle.exits(2).never_shows("user_message");
}

#[test]
fn keys_from_the_user_outrank_the_one_in_the_header() {
    let stranger = rcgen::generate_simple_self_signed(["stranger".into()])
        .unwrap()
        .cert
        .pem();
    let server = producer(&[]);
    let args = [
        "aaep",
        "producer",
        "--endpoint",
        &server.url,
        "--level",
        "3",
        "signature-verifies",
    ];
    Kit::new().args(args).run().exits(0);
    let run = Kit::new()
        .file("keys.pem", stranger)
        .args(args)
        .args(["--jwks", "keys.pem"])
        .run();
    run.exits(1).says("does not verify with any key of --jwks");
    run.then()
        .file("keys.pem", "{}")
        .args(args)
        .args(["--jwks", "keys.pem"])
        .run()
        .exits(2)
        .says("--jwks keys.pem");
    assert!(!run.path(REPORT).exists());
}

#[test]
fn a_leaked_secret_fails_and_is_in_no_output() {
    let run = test(&producer(&["--fault", "no-secrets"]), &[]);
    run.exits(1).says("no-secrets").never_shows("correct-horse");
    for file in [
        REPORT,
        "reports/conformance-report.html",
        "reports/junitreport.xml",
        "reports/session.jsonl",
    ] {
        assert!(!run.read(file).contains("correct-horse"), "{file}");
    }
}

#[test]
fn subscribers_are_tested_whichever_side_connects() {
    let server = Server::start(&["aaep", "serve", "subscriber", "--fault", "yes-no"]);
    let run = Kit::new()
        .args([
            "aaep",
            "subscriber",
            "--connect",
            &server.url,
            "--level",
            "2",
        ])
        .run();
    run.exits(1).says("true or false");
    for scheme in ["http", "ws"] {
        let kit = Kit::new().args([
            "aaep",
            "subscriber",
            "--listen",
            "0",
            "--level",
            "3",
            "--skip",
            "forged",
        ]);
        let run = kit.run_while(|child| {
            let mut line = String::new();
            BufReader::new(child.stdout.as_mut().unwrap())
                .read_line(&mut line)
                .unwrap();
            let url = line
                .split_whitespace()
                .last()
                .unwrap()
                .replace("http", scheme);
            let url = if scheme == "ws" {
                url + "/aaep/v1/ws"
            } else {
                url
            };
            command()
                .args(["aaep", "serve", "subscriber", "--endpoint", &url])
                .status()
                .unwrap();
        });
        let report = report(run.exits(0));
        assert_eq!(
            (&report["tests_failed"], &report["tests_not_testable"]),
            (&json!(0), &json!(0)),
            "{scheme}"
        );
    }
}

#[test]
fn validate_names_the_line_the_path_and_the_rule() {
    let event = json!({
        "@context": "https://aaep-protocol.org/context/v1",
        "type": "aaep:agent.session.started",
        "event_id": "evt_1",
        "session_id": "sess_1",
        "timestamp": "2026-05-24T14:22:11.342Z",
        "producer": {"agent_id": "a"},
        "summary_normal": "Started.",
    });
    let (good, bad) = (
        format!("{event:#}"),
        format!("{event:#}").replace("evt_1", "1"),
    );
    let run = Kit::new()
        .file("good.json", good)
        .file("bad.json", bad)
        .args(["aaep", "validate", "good.json"])
        .run();
    run.exits(0).says("good.json: valid: 1 message");
    let validate = |files: &[&str]| run.then().args(["aaep", "validate"]).args(files).run();
    validate(&["good.json", "bad.json"])
        .exits(1)
        .says("bad.json:4: error L1-ENV-008 at $.event_id");
    validate(&["absent.json", "bad.json"])
        .exits(2)
        .says("cannot check absent.json")
        .says("bad.json:4");
}

#[test]
fn a_session_answered_elsewhere_is_valid_beside_one_with_its_reply() {
    let session = |id: &str, replied: bool| {
        let event = |number: u8, kind: &str, mut fields: serde_json::Value| {
            let envelope = json!({
                "@context": "https://aaep-protocol.org/context/v1",
                "type": format!("aaep:agent.{kind}"),
                "event_id": format!("evt_{id}{number}"),
                "session_id": format!("sess_{id}"),
                "timestamp": format!("2026-05-24T14:22:1{number}.000Z"),
                "producer": {"agent_id": "a"},
                "summary_normal": "Working.",
            });
            fields
                .as_object_mut()
                .unwrap()
                .extend(envelope.as_object().unwrap().clone());
            format!("{fields}\n")
        };
        let token = format!("rpl_{id}d914acc9ecdf4707a91af69f83b07396");
        let reply = json!({
            "type": "confirmation.reply", "reply_token": token, "decision": "accept",
            "subscription_id": "sub_1", "timestamp": "2026-05-24T14:22:12.500Z",
        });
        let ask = json!({
            "urgency": "critical", "action": "Send it", "consequence": "It is sent",
            "reply_token": token, "timeout_seconds": 60, "default_decision": "reject",
        });
        [
            event(1, "session.started", json!({})),
            event(2, "awaiting.confirmation", ask),
            if replied {
                format!("{reply}\n")
            } else {
                String::new()
            },
            event(
                3,
                "tool.invoked",
                json!({"tool": "send", "irreversible": true}),
            ),
            event(
                4,
                "tool.completed",
                json!({"tool": "send", "status": "success"}),
            ),
            event(5, "session.completed", json!({})),
        ]
        .concat()
    };
    let both = session("a", false) + &session("b", true);
    let run = Kit::new()
        .file("both.jsonl", both)
        .args(["aaep", "validate", "both.jsonl"])
        .run();
    run.exits(0).says("valid: 11 messages");
}
