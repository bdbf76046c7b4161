//! A run from start to end: selection, output, exit codes, signals and the report folder.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Command,
};

use serde_json::Value;

use crate::support::{Kit, Run, Server};

const GET: &str = "must::jsonrpc::CORE-GET-001";
const REPORT: &str = "reports/compatibility.json";
const EARLIER: &str = include_str!("levels/compatibility-ef3a3bb.json");

/// One trial fails on each binding of this agent.
const FAULT: [&str; 2] = ["--fault", "list-oldest-first"];
const BROKEN: &str = "CORE-LIST-003";

fn trial_lines(run: &Run) -> Vec<&str> {
    let lines = run.stdout.lines().filter(|line| line.contains(" ... "));
    lines.filter_map(|line| line.split(' ').nth(1)).collect()
}

#[test]
fn without_a_host_the_first_and_last_line_name_the_reference_agent() {
    let run = Kit::new().args([GET]).run();
    run.exits(0).says("test result: ok.");
    for line in [run.stdout.lines().next(), run.stdout.lines().last()] {
        assert!(line.unwrap().contains("reference agent"), "{line:?}");
    }
}

#[test]
fn filters_add_up_and_libtests_flags_are_taken() {
    let flags = "CORE-GET-001 CORE-SEND-001 --skip grpc --nocapture --test-threads 2 \
                 --show-output --include-ignored --color never -Z unstable-options";
    let run = Kit::new().args(flags.split(' ')).run();
    let names = trial_lines(run.exits(0));
    let count = |part| names.iter().filter(|name| name.contains(part)).count();
    assert!(count("CORE-GET-001") > 0 && count("CORE-SEND-001") > 0);
    assert_eq!(count("CORE-GET-001") + count("CORE-SEND-001"), names.len());
    assert_eq!(count("grpc"), 0);
}

#[test]
fn a_failure_is_printed_once_with_a_command_that_repeats_it() {
    let agent = Server::reference(&FAULT);
    let flags = ["--transport", "grpc", "--bearer", "hush-hush", BROKEN];
    let run = Kit::new().against(&agent).args(flags).run();
    run.exits(1)
        .says("test result: FAILED.")
        .never_shows("hush-hush");
    assert!(!run.stdout.contains("failures:"), "{}", run.stdout);

    let line = run
        .stdout
        .lines()
        .find(|line| line.starts_with("  rerun"))
        .unwrap();
    let words = shlex::split(line).unwrap();
    let flags = words.iter().skip_while(|word| *word != "--sut-host");
    assert!(line.contains("--bearer \"$TCK_BEARER\""), "{line}");
    assert_eq!(run.then().args(flags).run().exits(1).failed(), [BROKEN]);
}

#[test]
fn fail_fast_keeps_its_verdict() {
    let agent = Server::reference(&FAULT);
    let run = Kit::new().against(&agent).args([BROKEN, "-x", "-j1"]).run();
    run.exits(1).says("1 failed").says("--fail-fast stopped at");
}

#[test]
fn known_failures_pass_until_they_are_fixed() {
    let (broken, fixed) = (Server::reference(&FAULT), Server::reference(&[]));
    let write = [BROKEN, "--write-known-failures", "known.yaml"];
    let first = Kit::new().against(&broken).args(write).run();
    let again = |agent| {
        let kit = first.exits(1).then().against(agent);
        kit.args([BROKEN, "--known-failures", "known.yaml"]).run()
    };
    again(&broken)
        .exits(0)
        .says("ignored (known failure")
        .says("test result: ok.");
    again(&fixed).exits(1).says("test result: FAILED.");
}

#[test]
fn json_events_are_all_that_stdout_has() {
    let agent = Server::reference(&FAULT);
    let flags = [BROKEN, "--format", "json", "--verbose-log"];
    let run = Kit::new().against(&agent).args(flags).run();
    let parse = |line| serde_json::from_str::<Value>(line).unwrap();
    let events: Vec<Value> = run.exits(1).stdout.lines().map(parse).collect();
    assert_eq!(events.last().unwrap()["event"], "failed");
    let says_why = |event: &Value| {
        event["stdout"]
            .as_str()
            .is_some_and(|it| it.contains("expected"))
    };
    assert!(events.iter().any(says_why));
    assert!(run.stderr.contains("FAIL must::"));
}

#[test]
fn the_official_kits_command_line_works() {
    let agent = Server::reference(&[]);
    let flags = "--transport all --level must -v -- -x -k CORE-GET-001 --webhook-host localhost \
                 --compatibility-report out/a2a.txt";
    let run = Kit::new().against(&agent).args(flags.split(' ')).run();
    assert_eq!(run.exits(0).status("CORE-GET-001"), "PASS");
    assert_eq!(run.read("out/a2a.json"), run.read(REPORT));
    assert_eq!(
        run.read("out/a2a.html"),
        run.read("reports/compatibility.html")
    );
}

#[test]
fn a_run_without_a_verdict_leaves_no_earlier_report() {
    for (flags, message) in [
        (&["NO-SUCH-TRIAL"][..], "no trial"),
        (&["--ignored"], "no trial"),
        (&["--sut-host", "ftp://localhost"], "ftp"),
        (&["--level", "mustard"], "expected must, should, may"),
        (&["--sut-hots", "x"], "--sut-host"),
        (&["--known-failures", "absent.yaml"], "absent.yaml"),
        (
            &["--write-known-failures", "absent/known.yaml"],
            "absent/known.yaml",
        ),
        (&["--card-key", "absent.pem"], "absent.pem"),
    ] {
        let green = r#"<?xml version="1.0"?><testsuites name="agent-tck" id="green"/>"#;
        let old = Kit::new()
            .file(REPORT, EARLIER)
            .file("reports/junitreport.xml", green);
        let run = old.file("reports/mine.txt", "kept").args(flags).run();
        run.exits(2).says(message).never_shows("green");
        assert!(!run.path(REPORT).exists());
        assert_eq!(run.read("reports/mine.txt"), "kept");
        assert_eq!(trial_lines(&run), [""; 0]);
    }
}

#[test]
fn help_a_listing_and_a_misspelled_command_leave_reports_alone() {
    for (flags, code) in [
        (&["--help"][..], 0),
        (&["--list"], 0),
        (&["dif", REPORT], 2),
        (&["-v", "diff", REPORT], 2),
    ] {
        let run = Kit::new().file(REPORT, EARLIER).args(flags).run();
        assert!(run.exits(code).read(REPORT) == EARLIER);
    }
}

#[test]
fn an_unwritable_report_folder_is_refused_before_the_first_trial() {
    let run = Kit::new().file("reports", "a file").run();
    run.exits(2).says("--report-dir");
    assert_eq!(run.stdout, "");
}

#[test]
fn the_session_log_verifies_and_ends_in_the_printed_hash() {
    let run = Kit::new().args([GET]).run();
    let mut lines = run.exits(0).stdout.lines();
    let head = lines.find_map(|line| line.strip_prefix("Head of session.jsonl: "));
    let verified = run
        .then()
        .args(["aap", "verify", "reports/session.jsonl"])
        .run();
    verified.exits(0).says(head.unwrap());
}

#[test]
fn a_closed_stdout_costs_neither_reports_nor_the_exit_code() {
    let agent = Server::reference(&FAULT);
    let kit = Kit::new().against(&agent).args([BROKEN]);
    let run = kit.run_while(|child| drop(child.stdout.take()));
    assert_eq!(run.exits(1).failed(), [BROKEN]);
    assert_eq!(run.stderr, "");
}

#[cfg(unix)]
#[test]
fn a_signal_gives_reports_marked_incomplete() {
    for (signal, cause) in [("INT", "Ctrl-C"), ("TERM", "SIGTERM")] {
        // One at a time, the whole suite takes far longer than a signal does.
        let run = Kit::new().args(["-j1"]).run_while(|child| {
            let mut stdout = BufReader::new(child.stdout.take().unwrap()).lines();
            stdout.find(|line| line.as_ref().unwrap().starts_with("running"));
            let kill = format!("kill -{signal} {}", child.id());
            assert!(
                Command::new("sh")
                    .args(["-c", &kill])
                    .status()
                    .unwrap()
                    .success()
            );
            let rest: Vec<String> = stdout.map(Result::unwrap).collect();
            assert!(
                rest.iter()
                    .any(|line| line.starts_with("test result: FAILED"))
            );
        });
        let incomplete = format!("interrupted by {cause}");
        assert!(run.exits(2).read(REPORT).contains(&incomplete));
        assert!(run.read("reports/junitreport.xml").contains(&incomplete));
    }
}

#[test]
fn under_nextest_each_trial_runs_alone_with_reports_of_its_own() {
    let agent = Server::reference(&[]);
    let list = Kit::new().args(["--list", "--format", "terse", GET]).run();
    let name = list
        .stdout
        .lines()
        .next()
        .unwrap()
        .strip_suffix(": test")
        .unwrap();
    let ignored = Kit::new().args(["--list", "--format", "terse", "--ignored"]);
    assert_eq!(ignored.run().exits(0).stdout, "");

    let kit = Kit::new()
        .env("NEXTEST", "1")
        .env("TCK_SUT_HOST", &agent.url);
    let run = kit.args(["--exact", name, "--nocapture"]).run();
    assert_eq!(trial_lines(run.exits(0)), [name]);
    let folder = format!("reports/nextest/{}", name.replace("::", "."));
    assert!(
        run.read(&format!("{folder}/compatibility.json"))
            .contains(&agent.url)
    );
    assert_eq!(fs::read_dir(run.path("reports")).unwrap().count(), 1);
}
