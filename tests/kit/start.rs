//! `--start`: the agent is started, its output kept, and no process of it outlives the kit.
#![cfg(unix)]

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Command,
    thread,
};

use crate::support::{Kit, Server, binary};

const SERVE: &str = r#""$AGENT" serve --port {port}"#;

fn starting(command: &str) -> Kit {
    Kit::new().env("AGENT", binary()).args(["--start", command])
}

fn shell(script: &str) {
    let status = Command::new("sh").args(["-c", script]).status();
    assert!(status.unwrap().success(), "{script}");
}

#[test]
fn the_agent_is_started_tested_and_logged() {
    let run = starting(SERVE).args(["CORE-GET-001"]).run();
    run.exits(0).never_shows("built-in reference agent");
    assert_eq!(run.status("CORE-GET-001"), "PASS");
    let log = run.read("reports/agent-output.log");
    assert!(log.contains("is listening on"), "{log}");

    // The log goes with its run's reports, and a file of the user's stays.
    let plain = || run.then().args(["CORE-GET-001"]);
    plain().run().exits(0);
    assert!(!run.path("reports/agent-output.log").exists());
    let mine = plain().file("reports/agent-output.log", "mine").run();
    let refused = mine.exits(0).then().args(["--start", SERVE]).run();
    refused.exits(2).says("did not write it");
    assert_eq!(refused.read("reports/agent-output.log"), "mine");
}

#[test]
fn a_chosen_port_is_also_a_variable_and_the_agent_may_be_in_the_background() {
    let run = starting(r#""$AGENT" serve --port $PORT &"#)
        .args(["--sut-host", "127.0.0.1:{port}", "--dry-run"])
        .run();
    run.exits(0).says("message");
}

#[test]
fn another_agent_is_never_tested_in_place_of_the_started_one() {
    let other = Server::reference(&[]);
    let anywhere = other.url.replace("127.0.0.1", "0.0.0.0");
    let run = starting("sleep 60").args(["--sut-host", &anywhere]).run();
    run.exits(2).says("something already listens");
}

#[test]
fn the_agents_secret_is_hidden_in_its_answers_and_in_the_command() {
    // It stands in for a key that an error quotes.
    let secret = "Hello from TCK";
    let run = starting(&format!(
        "AUTH='{secret}' {SERVE} --fault get-omits-artifacts"
    ))
    .env("LLM_API_KEY", secret)
    .args(["--transport", "jsonrpc", "CORE-GET-003"])
    .run();
    run.exits(1).says("[redacted]").never_shows(secret);
}

#[test]
fn an_agent_that_dies_at_once_is_not_waited_for() {
    let run = starting("echo {port}; echo 'No module named a2a' >&2; exit 3")
        .args(["--wait", "86400"])
        .run();
    run.exits(2).says("the agent exited with code 3");
    run.says("| No module named a2a");
    assert!(run.read("reports/agent-output.log").contains("No module"));
}

#[test]
fn an_agent_that_dies_in_the_run_leaves_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    shell(&format!("mkfifo {fifo:?}"));
    let command = format!("{SERVE} & cat {fifo:?}; kill $!; exit 9");
    let run = starting(&command).args(["-j1"]).run_while(|child| {
        let mut stdout = BufReader::new(child.stdout.take().unwrap()).lines();
        stdout.find(|line| line.as_ref().unwrap().starts_with("running"));
        fs::write(&fifo, "out of memory\n").unwrap();
        let rest: String = stdout.map(Result::unwrap).collect();
        assert!(rest.contains("| out of memory"), "{rest}");
    });
    let reason = &run.exits(2).report()["summary"]["incomplete"];
    assert_eq!(reason, "the agent exited with code 9");
    assert!(run.read("reports/summary.md").contains("\nout of memory\n"));
}

#[test]
fn no_process_outlives_the_kit_however_it_ends() {
    for signal in ["INT", "TERM", "KILL"] {
        let folder = tempfile::tempdir().unwrap();
        let fifo = folder.path().join("fifo");
        shell(&format!("mkfifo {fifo:?}"));
        // Each process holds the pipe open, so reading it ends when the last has gone.
        let command = format!("exec 3>{fifo:?}; (sleep 86400 &); sleep 86400 & {SERVE}");
        let reader = thread::spawn(move || fs::read(fifo).unwrap());
        let run = starting(&command).args(["-j1"]).run_while(|child| {
            let mut stdout = BufReader::new(child.stdout.take().unwrap()).lines();
            stdout.find(|line| line.as_ref().unwrap().starts_with("running"));
            shell(&format!("kill -{signal} {}", child.id()));
            stdout.for_each(drop);
        });
        assert_eq!(run.code, (signal != "KILL").then_some(2));
        reader.join().unwrap();
    }
}

#[test]
fn a_failure_shows_what_was_printed_without_its_secrets() {
    let traceback = r#"printf 'Traceback:\n  File <a.py>\nKeyError: %s %s %s\n' "$TCK_BEARER" "$MODEL_KEY" "$MY_TOKEN""#;
    let command = format!(
        "export MY_TOKEN=typed-secret; while sleep 0.05; do {traceback}; done & {SERVE} --fault stream-message-stays-open"
    );
    let run = starting(&command)
        .env("TCK_BEARER", "bearer-secret")
        .env("MODEL_KEY", "inherited-secret")
        .args([
            "--timeout",
            "12",
            "--transport",
            "jsonrpc",
            "CORE-STREAM-002",
        ])
        .args(["--annotations"])
        .run();
    run.exits(1)
        .says("| KeyError: [redacted] [redacted] [redacted]");
    run.says("\n::error title=CORE-STREAM-002%3A ");
    for secret in ["bearer-secret", "inherited-secret", "typed-secret"] {
        run.never_shows(secret);
    }
    for report in ["compatibility.json", "junitreport.xml", "tck_report.html"] {
        assert!(run.read(&format!("reports/{report}")).contains("KeyError"));
    }
}

#[test]
fn a_wrong_or_missing_address_is_explained() {
    let run = starting("touch started").run();
    run.exits(2).says("--sut-host localhost:PORT");
    let other = Server::reference(&[]);
    let run = starting("touch started").against(&other).run();
    run.exits(2).says("already listens");
    assert!(!run.path("started").exists());
    let run = starting("sleep 86400 # {port}")
        .args(["--wait", "0.2"])
        .run();
    run.exits(2).says("nothing listens on localhost:");
    starting(" ").run().exits(2).says("it is empty");
}

#[test]
fn a_config_file_starts_nothing_unless_it_is_named() {
    let config = "start = 'touch started; \"${AGENT}\" serve --port {port}'\n";
    let run = Kit::new().file("agent-tck.toml", config).run();
    run.exits(2).says("agent-tck.toml:1: start runs a command");
    run.then().args(["--list"]).run().exits(0);
    let again = || run.then().env("AGENT", binary()).args(["CORE-GET-001"]);
    again().args(["--start", SERVE]).run().exits(0);
    assert!(!run.path("started").exists());
    again().args(["--config", "agent-tck.toml"]).run().exits(0);
    assert!(run.path("started").exists());
}

#[test]
fn an_aaep_producer_is_started_too() {
    let producer = |command| {
        let kit = Kit::new().env("AGENT", binary());
        kit.args([
            "aaep",
            "producer",
            "--junit-form",
            "strict",
            "--start",
            command,
        ])
    };
    let run = producer(r#""$AGENT" aaep serve --port {port}"#).run();
    assert!(
        run.exits(0)
            .read("reports/agent-output.log")
            .contains("://")
    );
    assert!(
        run.read("reports/junitreport.xml")
            .contains(">requirement: ")
    );
    let run = producer("echo no port {port}; false").run();
    run.exits(2).says("exited with code 1").says("| no port");
}
