//! `explore` finds faults that depend on the order of calls, hands each over as a short scenario,
//! and blames no legal agent.

use std::{collections::HashSet, fs, sync::Mutex, time::Instant};

use serde_json::{Value, json};

use crate::{
    deployed::front::{Front, Plan, Reply, reply},
    proof::{
        groups::GROUPS,
        harness::{Switch, catalog, in_parallel},
    },
    support::{Kit, Run, Server},
};

/// No single call shows any of these.
const ORDER_DEPENDENT: [&str; 22] = [
    "list-cursor-is-a-task",
    "list-cursor-lost-on-update",
    "filtered-list-pages-by-offset",
    "subscription-drops-progress-message",
    "subscribe-reads-late",
    "webhooks-overwrite-each-other",
    "cancel-checks-then-writes",
    "cancels-collide",
    "snapshot-is-of-first-turn",
    "get-config-returns-first",
    "subscribe-listens-late",
    "subscribe-misses-cancel",
    "only-latest-stream-fed",
    "snapshot-without-artifacts",
    "refused-reply-is-kept",
    "refused-reply-registers-webhook",
    "reply-is-kept-twice",
    "reply-drops-artifacts",
    "status-index-keeps-old-entries",
    "deleted-webhook-still-called",
    "delete-removes-all-configs",
    "config-lost-on-next-turn",
];

fn explore(agent: &Server, args: &[&str]) -> Run {
    Kit::new().args(["explore"]).args(args).against(agent).run()
}

fn through(front: &Front, args: &[&str]) -> Run {
    let kit = Kit::new().args([
        "explore",
        "--sut-host",
        &front.url,
        "--transport",
        "jsonrpc",
    ]);
    kit.args(["--seed", "1", "--duration", "300"])
        .args(args)
        .run()
}

fn findings(run: &Run) -> Vec<String> {
    let files = fs::read_dir(run.path("reports")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with("EXPLORE-")).collect()
}

fn steps_in(run: &Run, name: &str) -> usize {
    let file: Value = serde_saphyr::from_str(&run.read(&format!("reports/{name}"))).unwrap();
    let steps = file.pointer("/suites/0/tests/0/steps/0/params/steps");
    steps.unwrap().as_array().unwrap().len()
}

fn replay(run: &Run, agent: &Server) -> Run {
    let args = ["--scenarios", "reports", "--strict", "EXPLORE-"];
    run.then().args(args).against(agent).run()
}

#[test]
fn a_finding_becomes_a_short_scenario_that_fails_until_the_fault_is_gone() {
    let faulty = Server::reference(&["--fault", "snapshot-without-artifacts"]);
    let args = [
        "--seed",
        "1",
        "--duration",
        "300",
        "-x",
        "--jobs",
        "8",
        "STREAM-SUB",
    ];
    let found = explore(&faulty, &args);
    found.exits(1).says("it showed in all 10 tries");
    assert_eq!(found.failed(), ["STREAM-SUB-001"]);
    let name = "EXPLORE-STREAM-SUB-001-1.acts.yaml";
    assert_eq!(findings(&found), [name]);
    assert!(steps_in(&found, name) <= 3);

    let sound = Server::reference(&[]);
    replay(&found, &faulty).exits(1);
    replay(&found, &sound).exits(0);

    // The next exploration removes the kit's file, and not a copy that the user has made.
    let [own, copy] = [name, "EXPLORE-mine.acts.yaml"].map(|it| found.path("reports").join(it));
    fs::copy(own, copy).unwrap();
    let args = ["explore", "--seed", "2", "--sequences", "40", "--strict"];
    let again = found.then().args(args).args(["--duration", "300"]);
    let again = again.against(&sound).run();
    again.exits(0).says("Played 40 sequences from --seed 2");
    assert_eq!(findings(&again), ["EXPLORE-mine.acts.yaml"]);
    again.never_shows("may still be");
}

#[test]
fn the_budget_and_known_failures_hold() {
    let agent = Server::reference(&["--fault", "timestamp-with-offset"]);
    let known = "version: 1\nfailures:\n  - {requirement: DM-SERIAL-003, reason: ours}\n  - {requirement: DM-TASK-001, reason: seldom}\n  - {requirement: CARD-CACHE-001, reason: unexplored}\n";
    let args = [
        "explore",
        "--seed",
        "1",
        "--max-messages",
        "15",
        "--jobs",
        "1",
    ];
    let kit = Kit::new().file("known.yaml", known).args(args);
    let kit = kit.args(["--known-failures", "known.yaml", "--duration", "300"]);
    let run = kit.against(&agent).run();
    run.exits(0).says(" 15 messages sent");
    run.never_shows("match no trial");
    assert!(findings(&run).is_empty());
}

#[test]
fn a_call_that_hangs_leaves_no_verdict_and_a_file() {
    let front = Plan::new(&[]).rule(|seen| {
        match seen.mentions("ListTasks") && seen.mentions("contextId") {
            true => Reply::Never,
            false => Reply::Forward,
        }
    });
    let front = front.start();
    let run = through(&front, &["--sequences", "8", "--timeout", "3"]);
    run.exits(2).says("a call got no answer within --timeout");
    assert_eq!(findings(&run), ["EXPLORE-TIMEOUT-1.acts.yaml"]);
    let again = run
        .then()
        .args(["--sut-host", &front.url, "--timeout", "3"]);
    again
        .args(["--scenarios", "reports", "EXPLORE-"])
        .run()
        .exits(1);
}

#[test]
fn an_internal_error_that_passes_is_only_a_warning() {
    let failed = Mutex::new(HashSet::new());
    let front = Plan::new(&[]).rule(move |seen| {
        let call: Value = serde_json::from_slice(&seen.body).unwrap_or_default();
        let is_meant = call["method"] == "CancelTask" || call["params"]["pageToken"].is_string();
        if !is_meant || !failed.lock().unwrap().insert(call["params"].to_string()) {
            return Reply::Forward;
        }
        let error = json!({"jsonrpc": "2.0", "id": call["id"], "error": {"code": -32603, "message": "busy"}});
        reply(200, &[("content-type", "application/json")], error.to_string())
    });
    let run = through(&front.start(), &["--sequences", "30"]);
    run.exits(0);
    assert_eq!(findings(&run), ["EXPLORE-CORE-ERR-008-1.acts.yaml"]);
}

#[test]
fn a_step_that_cannot_be_played_is_no_pass() {
    let agent = Server::reference(&["--variant", "no-streaming"]);
    let run = |last: &str| {
        let steps = format!("[{{do: start, task: a, ask: draft}}, {last}]");
        let play = format!(
            "{{id: play, x-check: sequence, params: {{breaks: STREAM-SUB-001, steps: {steps}}}}}"
        );
        let test = format!("{{id: KEPT, name: Kept, level: must, steps: [{play}]}}");
        let file = format!(
            "{{acts_version: '1.0', spec_version: '1.0', suites: [{{id: own, name: Own, tests: [{test}]}}]}}"
        );
        let kit = Kit::new().file("own.acts.yaml", &file);
        kit.args(["--scenarios", "own.acts.yaml", "KEPT"])
            .against(&agent)
            .run()
    };
    run("{do: get, task: a}").says("3 passed");
    run("{do: subscribe, task: a}").says("NOTHING TESTED");
    run("{do: list, context: 1}").says("NOTHING TESTED");
    run("{do: get, task: a, on: grcp}")
        .exits(2)
        .says("no label");
}

#[test]
fn an_agent_that_makes_no_task_gets_no_verdict() {
    let agent = Server::reference(&["--variant", "message-only"]);
    let run = explore(&agent, &[]);
    run.exits(2).says("no sequence was played to its end");
    explore(&agent, &["--read-only"])
        .exits(2)
        .says("--read-only");
}

#[test]
#[ignore = "explores once per fault"]
fn each_order_dependent_fault_is_found_and_cut_to_six_steps() {
    let faults = catalog().faults.iter();
    let faults = faults.filter(|fault| ORDER_DEPENDENT.contains(&fault.name.as_str()));
    let faults = Vec::from_iter(faults.cloned());
    assert_eq!(faults.len(), ORDER_DEPENDENT.len());
    let problems = in_parallel(&faults, |fault| {
        let (name, began) = (&fault.name, Instant::now());
        let agent = Server::reference(&["--fault", name]);
        // A count and not a time, so that a busy machine gets as far.
        let limits = ["--sequences", "3000", "--duration", "900"];
        let run = explore(
            &agent,
            &[&limits[..], &["--seed", "1", "--strict", "-x"]].concat(),
        );
        let Some(file) = findings(&run).into_iter().next() else {
            return Some(format!("{name} is not found"));
        };
        let (steps, took) = (steps_in(&run, &file), began.elapsed());
        println!("{name}: {file}, {steps} steps, {took:.0?} with shrinking");
        let is_shown = steps <= 6 && replay(&run, &agent).code == Some(1);
        (!is_shown).then(|| format!("{name}: {}", run.read(&format!("reports/{file}"))))
    });
    assert_eq!(Vec::from_iter(problems.into_iter().flatten()), [""; 0]);
}

#[test]
#[ignore = "explores each group of variants for 20 s, ten minutes in all"]
fn no_legal_agent_is_blamed_by_exploring() {
    let groups = Vec::from_iter(GROUPS.iter().map(|names| Switch::group(names)));
    let problems = in_parallel(&groups, |group| {
        let run = group.run(&["explore", "--duration", "20", "--pause", "0.1"]);
        let report = run.report.unwrap_or_default();
        let trials = report["trials"].as_array().into_iter().flatten();
        let is_blamed = trials.into_iter().any(|trial| {
            let departs = (group.departs_from.iter()).any(|id| trial["requirement"] == *id);
            trial["outcome"] == "failed" || (trial["outcome"] == "warned" && !departs)
        });
        let has_no_tasks = run
            .output
            .contains("no sequence was played to its end: it needs");
        (is_blamed || (run.code != Some(0) && !has_no_tasks))
            .then(|| format!("{}\n{}", group.name, run.output))
    });
    let problems = Vec::from_iter(problems.into_iter().flatten());
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
