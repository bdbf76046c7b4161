//! `agent-tck client`, proved on the reference client and on drivers that misbehave.

use crate::support::{Kit, Run, binary};

fn reference(flags: &str) -> String {
    format!(
        "{} driver {flags}",
        shlex::try_quote(binary().to_str().unwrap()).unwrap()
    )
}

/// With a limit that no busy machine reaches.
fn test(command: &str, args: &[&str]) -> Run {
    let kit = Kit::new().args(["client", "--timeout", "60", "--command", command]);
    kit.args(args).run()
}

/// Each fault's requirement and name.
fn faults() -> Vec<(String, String)> {
    let listed = Kit::new().args(["driver", "--list"]).run().stdout;
    let pairs = listed.lines().filter_map(|line| line.split_once(' '));
    pairs
        .map(|(id, name)| (id.into(), name.trim().into()))
        .collect()
}

#[test]
fn the_reference_client_passes_every_trial() {
    let run = test(&reference(""), &["--strict"]);
    let report = run.exits(0).report();
    let trials = report["trials"].as_array().unwrap();
    assert!(trials.len() > 400);
    for trial in trials {
        assert_eq!(trial["outcome"], "passed", "{trial}");
    }
    let schema = include_str!("../../schemas/compatibility.schema.json");
    jsonschema::validate(&serde_json::from_str(schema).unwrap(), &report).unwrap();
}

/// One driver process for each fault, and only until the first failure.
#[test]
fn each_fault_fails_its_requirement() {
    let faults = faults();
    assert!(faults.len() > 70);
    let missed = faults.iter().filter(|(id, name)| {
        let binding = match id.split('-').nth(1).unwrap() {
            "GRPC" => "grpc",
            _ if id.contains("REST") || id == "CL-IFACE-004" => "http_json",
            _ => "jsonrpc",
        };
        let args = ["--strict", "--fail-fast", "--transport", binding, id];
        let run = test(&reference(&format!("--fault {name}")), &args);
        run.code != Some(1) || !run.failed().contains(id)
    });
    assert_eq!(Vec::from_iter(missed), [] as [&(String, String); 0]);
}

#[test]
#[ignore = "the whole suite for each fault; make slow-test runs it"]
fn each_fault_fails_no_other_requirement() {
    let mut wrong = Vec::new();
    for (id, name) in faults() {
        let failed = test(&reference(&format!("--fault {name}")), &[]).failed();
        wrong.extend((failed != [id]).then_some((name, failed)));
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_failure_shows_what_was_sent_beside_what_the_client_read() {
    let fault = reference("--fault keeps-the-byte-order-mark");
    let args = [
        "jsonrpc::CL-SSE-004",
        "--write-known-failures",
        "known.yaml",
    ];
    let run = test(&fault, &args);
    run.exits(1)
        .says("expected  a stream of task, artifactUpdate, statusUpdate, as the agent sent")
        .says("got       a stream of artifactUpdate, statusUpdate, and no error");
    let evidence = run.report()["trials"][0]["failures"][0].to_string();
    assert!(
        evidence.contains("\u{feff}") && evidence.contains(r#"\"outcome\":"#),
        "{evidence}"
    );

    let again = |command: &str, dir: &str| {
        let args = [
            "jsonrpc::CL-SSE-004",
            "--known-failures",
            "known.yaml",
            "--report-dir",
            dir,
        ];
        run.then()
            .args(["client", "--command", command])
            .args(args)
            .run()
    };
    again(&fault, "same").exits(0);
    again(&reference(""), "fixed").exits(1).says("still listed");
    let diff = run.then().args(["diff", "fixed", "reports"]).run();
    diff.exits(1).says("CL-SSE-004");
    let explained = run.then().args(["explain", "cl-sse-004"]).run();
    explained
        .exits(0)
        .says("byte-order-mark")
        .says("client --command");
}

#[test]
fn a_failure_that_blocks_a_selected_trial_is_reported() {
    let run = test(
        &reference("--fault no-jsonrpc-member"),
        &["jsonrpc::CL-SSE-004"],
    );
    assert_eq!(run.exits(1).failed(), ["CL-RPC-001"]);
    assert_eq!(run.status("CL-SSE-004"), "NOT TESTED");
}

#[test]
fn acts_client_tests_run_on_a_client() {
    let file = include_str!("client/own.acts.yaml");
    let run = |flags| {
        let kit = Kit::new().file("own/a.acts.yaml", file);
        kit.args([
            "client",
            "--command",
            &reference(flags),
            "--scenarios",
            "own",
            "OWN-",
        ])
        .run()
    };
    let passing = run("");
    for id in ["OWN-TASK", "OWN-ERROR", "OWN-STREAM", "OWN-CARD"] {
        assert_eq!(passing.exits(0).status(id), "PASS", "{id}");
    }
    assert_eq!(run("--fault drops-history").exits(1).failed(), ["OWN-TASK"]);
    let lint = passing.then().args(["lint", "--strict", "own"]).run();
    lint.exits(0);
}

#[cfg(unix)]
mod unix {
    use std::{
        io::{BufRead, BufReader, Read, Write},
        net::TcpStream,
        process::Command,
    };

    use super::*;

    /// A driver in the shell, which hands each line to the reference client unless `arms` takes it.
    fn scripted(arms: &str, args: &[&str]) -> Run {
        let script = format!(
            r#"reply() {{ id=${{line#*\"scenario\":\"}}; printf '\357\273\277{{"scenario":"%s","outcome":%s}}\r\n' "${{id%%\"*}}" "$1"; }}
            echo '> a banner'; echo
            while IFS= read -r line; do case $line in
            {arms}
            *) printf '%s\n' "$line" | {};;
            esac; done"#,
            reference("")
        );
        let kit = Kit::new().file("driver.sh", script);
        kit.args(["client", "--command", "sh driver.sh"])
            .args(args)
            .run()
    }

    const TWO: [&str; 2] = ["jsonrpc::CL-PARAM-004", "jsonrpc::CL-READ-008"];

    #[test]
    fn a_driver_that_crashes_is_restarted_and_nobody_is_blamed() {
        let run = scripted("*pageSize*) echo 'out of cheese' >&2; exit 3;;", &TWO);
        run.exits(2)
            .says("exit status: 3")
            .says("out of cheese")
            .says("started again");
        assert_eq!(run.status("CL-PARAM-004"), "NOT TESTED");
        assert_eq!(run.status("CL-READ-008"), "PASS");
    }

    #[test]
    fn a_driver_that_hangs_is_restarted() {
        let arms = "*pageSize*) [ -e hung ] || { touch hung; sleep 600; }; reply '{\"kind\":\"unsupported\"}';;";
        let run = scripted(arms, &[TWO[0], TWO[1], "--timeout", "3"]);
        run.exits(0).says("crashed or hung 1 time");
        assert_eq!(run.status("CL-PARAM-004"), "SKIPPED");
    }

    #[test]
    fn a_drivers_own_error_leaves_no_verdict() {
        let run = scripted(
            r#"*pageSize*) reply '{"kind":"harness-error","detail":"my bug"}';;"#,
            &TWO,
        );
        assert!(run.exits(2).says("my bug").failed().is_empty());
    }

    #[test]
    fn a_driver_that_describes_nothing_gets_jsonrpc_and_no_features() {
        let arms = r#"*Describe*) reply '{"kind":"unsupported"}';;"#;
        let run = scripted(arms, &["CL-READ-008", "CL-TLS-001"]);
        assert_eq!(run.exits(0).status("CL-TLS-001"), "SKIPPED");
        run.says("1 passed").says("does not offer GRPC");
    }

    #[test]
    fn a_driver_that_makes_no_call_never_passes() {
        for outcome in [
            r#"{"kind":"error"}"#,
            r#"{"kind":"result","value":{}}"#,
            r#"{"kind":"unsupported"}"#,
        ] {
            let run = scripted(
                &format!("*) reply '{outcome}';;"),
                &["CL-ERR-001", "CL-CAP-001"],
            );
            assert!(run.exits(2).says("0 passed").failed().is_empty());
        }
    }

    /// An arm in which `sed` changes the line for the reference client, and then its answer.
    fn edited(pattern: &str, order: &str, answer: &str) -> String {
        let driver = reference("");
        format!(r#"{pattern}) printf '%s\n' "$line" | sed '{order}' | {driver} | sed '{answer}';;"#)
    }

    #[test]
    fn reading_cards_alone_earns_no_verdict() {
        let arms = r#"*SendMessage*) reply '{"kind":"unsupported"}';;"#;
        let run = scripted(arms, &["CL-CARD-002", TWO[1]]);
        run.exits(2).says("a plain call fails on jsonrpc");
    }

    #[test]
    fn a_drivers_mistake_neither_passes_nor_blames_the_client() {
        for (op, edit, trial, words) in [
            (
                "*GetTask*",
                r#"s/"kind":"error"/"kind":"unsupported"/"#,
                "jsonrpc::CL-ERR-001",
                "that the client had sent",
            ),
            (
                "*GetTask*",
                r#"s/"value"/"result"/"#,
                TWO[1],
                "`value` is missing",
            ),
            (
                "*Streaming*",
                r#"s/"kind":"task"/"kind":"TaskEvent"/"#,
                "jsonrpc::CL-SSE-004",
                "an event's `kind`",
            ),
            (
                "*Describe*",
                r#"s/"kind":"result"/"kind":"harness-error"/"#,
                TWO[1],
                "answer to Describe",
            ),
        ] {
            scripted(&edited(op, "", edit), &[trial])
                .exits(2)
                .says(words)
                .never_shows("FAIL must");
        }
    }

    #[test]
    fn events_before_an_error_are_compared() {
        let with = |events: &str| {
            let edit = format!(r#"s/"kind":"error"/&,"events":[{events}]/"#);
            scripted(
                &edited("*Streaming*", "", &edit),
                &["jsonrpc::CL-ERR-001::in-mid-stream"],
            )
        };
        let task = r#"{"kind":"task","value":{"id":"task-1","contextId":"c","status":{"state":"TASK_STATE_WORKING"}}}"#;
        with(task).exits(0);
        with("").exits(1).says("task before the error");
        with(&task.replace("task-1", "other"))
            .exits(1)
            .says("events[0].task.id");
    }

    #[test]
    fn a_client_may_have_its_own_ids_defaults_and_logs() {
        let order = r#"s/message-1/mine/; s/{"id":"task-1"}/{"id":"task-1","historyLength":9}/"#;
        // Each answer follows a copy that has no outcome.
        let arms = edited("*Send*|*GetTask*", order, r#"h; s/"outcome"/"log"/; G"#);
        let run = scripted(&arms, &["--transport", "jsonrpc", "CL-PARAM"]);
        assert_eq!(run.exits(0).failed(), ["CL-PARAM-006"]);
    }

    #[test]
    fn a_drivers_secrets_reach_no_report() {
        let script = format!(
            r#"read -r line; printf '%s\n' "$line" | {}; read -r line
            echo "got $API_TOKEN"; echo "using $API_TOKEN, Authorization: Bearer the-real-bearer" >&2"#,
            reference("| sed 's/\"impl\"/\"other\"/'")
        );
        let kit = Kit::new().file("driver.sh", script);
        let command = "API_TOKEN=the-real-token sh driver.sh";
        let run = kit
            .args(["client", "--verbose", "--command", command, TWO[1]])
            .run();
        run.exits(2)
            .says("using [redacted]")
            .never_shows("the-real-");
    }

    #[test]
    fn a_command_that_is_no_driver_is_named_with_its_last_words() {
        test("echo 'no such module' >&2; exit 1", &[])
            .exits(2)
            .says("no such module");
        test("echo '{\"a\": 1}'", &[]).exits(2).says("`scenario`");
    }

    /// Sends each request to `client --listen`, and then stops it.
    fn listened(requests: &[(&str, &str, &str)]) -> Run {
        Kit::new()
            .args(["client", "--listen", "0"])
            .run_while(|child| {
                let mut greeting = String::new();
                let mut stdout = BufReader::new(child.stdout.as_mut().unwrap());
                stdout.read_line(&mut greeting).unwrap();
                let address = greeting.trim().rsplit("://").next().unwrap();
                for (line, headers, body) in requests {
                    let mut socket = TcpStream::connect(address).unwrap();
                    let length = body.len();
                    let head =
                        format!("Host: {address}\r\nConnection: close\r\nContent-Length: {length}");
                    write!(socket, "{line} HTTP/1.1\r\n{head}\r\n{headers}\r\n{body}").unwrap();
                    socket.read_to_end(&mut Vec::new()).unwrap();
                }
                let id = child.id().to_string();
                let sent = Command::new("sh")
                    .args(["-c", "kill -TERM $0", &id])
                    .status();
                assert!(sent.unwrap().success());
            })
    }

    const HEADERS: &str = "Content-Type: application/a2a+json\r\nA2A-Version: 1.0\r\n";
    const HELLO: &str =
        r#"{"message":{"messageId":"m","role":"ROLE_USER","parts":[{"text":"hi"}]}}"#;

    #[test]
    fn listening_passes_a_correct_application_and_not_a_silent_one() {
        let card = ("GET /.well-known/agent-card.json", "", "");
        let run = listened(&[
            card,
            ("GET /favicon.ico", "", ""),
            ("GET /rpc", "", ""),
            (
                "GET /rest/tasks",
                "Accept: text/html,application/xhtml+xml\r\n",
                "",
            ),
            ("POST /rest/message:send", HEADERS, HELLO),
        ]);
        assert_eq!(run.exits(0).status("CL-VER-001"), "PASS");
        assert_eq!(run.status("CL-RPC-001"), "SKIPPED");
        listened(&[card]).exits(2).says("no client made a call");
    }

    #[test]
    fn listening_gives_no_verdict_without_a_call_of_1_0() {
        let (later, older) = (HEADERS.replace("1.0", "2.0"), HEADERS.replace("1.0", "0.3"));
        let old_call = r#"{"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{"id":"a"}}"#;
        let named = listened(&[
            ("POST /rest/message:send", &later, HELLO),
            ("POST /rpc", &older, old_call),
        ]);
        assert_eq!(named.exits(2).failed(), ["CL-VER-005"]);
        let json = "Content-Type: application/json\r\n";
        let unnamed = listened(&[
            ("POST /rpc", json, old_call),
            ("GET /rest/v1/tasks/a", "", ""),
        ]);
        assert!(
            unnamed
                .exits(2)
                .says("Calls of A2A 0.3")
                .failed()
                .is_empty()
        );
    }

    #[test]
    fn listening_fails_wrong_requests_and_keeps_their_secrets() {
        let invented = HELLO.replace(r#""role""#, r#""taskId":"mine","metadata":{"apiKey":"the-real-a","db":{"password":"the-real-b"},"access_token":["the-real-c"]},"role""#);
        let run = listened(&[
            ("POST /rest/message:send", HEADERS, &invented),
            ("GET /rest/extendedAgentCard", HEADERS, ""),
            (
                "GET /rest/tasks?api_key=the-real-key",
                "Authorization: Bearer the-real-token\r\nX-Credential: the-real-d\r\n",
                "",
            ),
            (
                "POST /",
                HEADERS,
                r#"{"jsonrpc":"2.0","id":1,"method":"GetTask"}"#,
            ),
        ]);
        let failed = run.exits(1).never_shows("the-real-").failed();
        assert_eq!(
            failed,
            ["CL-CAP-001", "CL-IFACE-003", "CL-TASK-001", "CL-VER-001"]
        );
    }
}
