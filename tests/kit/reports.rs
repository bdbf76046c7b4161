//! The reports of real runs: comparing them, their scripts, and their evidence of long answers.

use std::fs;

use serde_json::Value;

use crate::support::{Kit, Run, Server};

#[test]
fn diff_tells_a_regression_from_a_fix() {
    let [good, bad] = [&[][..], &["--fault", "list-oldest-first"]].map(Server::reference);
    let into = |folder| ["--report-dir", folder, "CORE-LIST-003"];
    let run = Kit::new().against(&good).args(into("good")).run();
    run.exits(0);
    run.then().against(&bad).args(into("bad")).run().exits(1);
    let diff = |old, new| run.then().args(["diff", old, new]).run();
    diff("good", "bad/compatibility.json")
        .exits(1)
        .says("Newly failing (1)\n  MUST   CORE-LIST-003 on grpc, http_json, jsonrpc");
    diff("bad", "good").exits(0).says("Fixed (1)");
    diff("good", "absent").exits(2).says("cannot read absent");
    diff("good", "bad/junitreport.xml")
        .exits(2)
        .says("junitreport.xml is not a compatibility.json");
}

fn first_failure(run: &Run) -> Value {
    let trials = run.report()["trials"].take();
    let mut trials = trials.as_array().unwrap().iter();
    let found = trials.find_map(|trial| trial["failures"].get(0));
    found.expect("a trial failed").clone()
}

#[test]
fn every_report_points_to_a_script_that_lasts_until_the_next_run() {
    let agent = Server::reference(&["--fault", "cancel-of-failed-task-succeeds"]);
    let args = ["--transport", "jsonrpc", "CORE-CANCEL-002"];
    let run = Kit::new().against(&agent).args(args).run();
    let failure = first_failure(&run);
    let script = format!("reports/{}", failure["replay_script"].as_str().unwrap());
    assert!(failure["replay"].as_str().unwrap().starts_with("curl "));
    run.exits(1).says(&format!("replay    sh {script}\n"));
    for name in [
        "junitreport.xml",
        "summary.md",
        "compatibility.html",
        "tck_report.html",
    ] {
        let report = run.read(&format!("reports/{name}"));
        assert!(report.contains(&format!("sh {script}")), "{name}");
    }

    let copy = run.read(&script);
    let next = run.then().file("reports/replay/copy.sh", &copy);
    next.against(&agent).args(["CORE-GET-002"]).run().exits(0);
    assert!(!run.path(&script).exists());
    assert_eq!(run.read("reports/replay/copy.sh"), copy);

    // A file of the user's under the script's own name stays too, and a refused run leaves no script.
    let mine = run
        .then()
        .file(&script, "mine")
        .against(&agent)
        .args(args)
        .run();
    let other = format!(
        "reports/{}",
        first_failure(&mine)["replay_script"].as_str().unwrap()
    );
    assert!(run.path(&other).exists());
    run.then().args(["--no-such-flag"]).run().exits(2);
    assert!(!run.path(&other).exists());
    assert_eq!(run.read(&script), "mine");

    fs::remove_dir_all(run.path("reports/replay")).unwrap();
    let blocked = run
        .then()
        .file("reports/replay", "mine")
        .against(&agent)
        .args(args);
    blocked
        .run()
        .exits(1)
        .says("a file named replay is in the way");
    assert_eq!(run.read("reports/replay"), "mine");
}

#[test]
fn a_value_far_into_a_long_answer_is_kept_and_marked() {
    for (padding, is_whole) in [(20_000, true), (600_000, false)] {
        let scenario =
            include_str!("scenarios/long.acts.yaml").replace("PADDING", &"x".repeat(padding));
        let agent = Server::reference(&[]);
        let kit = Kit::new()
            .file("own/long.acts.yaml", scenario)
            .against(&agent);
        let run = kit
            .args(["--scenarios", "own", "--transport", "jsonrpc", "LONG-001"])
            .run();
        let failure = first_failure(run.exits(1));
        let body = failure["exchange"]["response"]["body"].as_str().unwrap();
        assert_eq!(body.len() > padding, is_whole);
        let pointer = failure["mark"]["pointer"].as_str().unwrap();
        let body: Value = serde_json::from_str(body).unwrap();
        assert_eq!(body.pointer(pointer).unwrap(), "the last part");
    }
}
