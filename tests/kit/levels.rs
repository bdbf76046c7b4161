//! What a requirement rests on, and trials whose level or requirement differs from the release's.
//! The files in `levels/` were written by commit ef3a3bb, with `moved_trials` on `lenient_agent`.

use crate::support::{Kit, Run, Server};

const KNOWN: &str = include_str!("levels/known-ef3a3bb.yaml");
const REPORT: &str = include_str!("levels/compatibility-ef3a3bb.json");

/// It breaks only rules that the specification does not state.
fn lenient_agent() -> Server {
    let faults = [
        "get-takes-negative-history",
        "list-takes-negative-history",
        "list-time-exclusive",
        "list-takes-unknown-state",
        "webhook-by-put",
    ];
    let mut args = vec!["--variant", "jsonrpc-only"];
    args.extend(faults.iter().flat_map(|fault| ["--fault", fault]));
    Server::reference(&args)
}

fn moved_trials(agent: &Server) -> Kit {
    Kit::new().against(agent).args([
        "CORE-ERR-002",
        "CORE-LIST-008",
        "CORE-LIST-012",
        "CORE-LIST-018",
        "PUSH-DELIVER-004",
    ])
}

fn count(run: &Run, outcome: &str) -> u64 {
    run.report()["summary"]["trials"][outcome].as_u64().unwrap()
}

#[test]
fn a_rule_that_is_not_stated_warns_and_blocks_only_when_strict() {
    let agent = lenient_agent();
    let kit = || Kit::new().against(&agent).args(["CORE-LIST-018"]);
    let run = kit().run();
    let citation = "§6.5, SHOULD; basis: an example";
    run.exits(0).says(citation);
    for report in [
        "junitreport.xml",
        "summary.md",
        "compatibility.html",
        "tck_report.html",
    ] {
        let text = run.read(&format!("reports/{report}"));
        assert!(text.contains(citation), "{report}");
    }
    let requirements = &run.report()["per_requirement"];
    assert_eq!(requirements["CORE-LIST-018"]["basis"], "example");
    assert_eq!(requirements["CORE-LIST-006"]["basis"], "proto");
    kit().args(["--strict"]).run().exits(1);

    let explained = Kit::new().args(["explain", "CORE-LIST-018"]).run();
    explained.says("It rests on an example, so it blocks only under --strict");
}

#[test]
fn files_of_the_release_still_name_the_trials_that_moved() {
    let agent = lenient_agent();
    let run = moved_trials(&agent)
        .file("known.yaml", KNOWN)
        .file("old.json", REPORT)
        .args(["--strict", "--known-failures", "known.yaml"])
        .run();
    run.exits(0);
    assert_eq!(count(&run, "known"), 5);

    for pair in [["old.json", "reports"], ["reports", "old.json"]] {
        let diff = run.then().args(["diff", "--strict"]).args(pair).run();
        diff.exits(0).says("No requirement changed.");
    }
}

#[test]
fn an_old_id_excuses_only_the_trials_that_had_it() {
    let agent = lenient_agent();
    let known = "version: 1\nfailures:\n  - {requirement: CORE-ERR-002, reason: old}\n";
    let run = Kit::new()
        .against(&agent)
        .file("known.yaml", known)
        .args(["CORE-ERR-006", "--known-failures", "known.yaml"])
        .run();
    assert_eq!((count(&run, "known"), count(&run, "warned")), (1, 1));
}

#[test]
fn filters_take_an_old_name() {
    let (old, new) = (
        "must::jsonrpc::CORE-LIST-008::bound-is-included",
        "should::jsonrpc::CORE-LIST-019::bound-is-included",
    );
    let lists = |args: &[&str]| {
        let run = Kit::new().args(["--list"]).args(args).run();
        run.stdout.contains(new)
    };
    assert!(lists(&["--exact", old]));
    assert!(lists(&["CORE-LIST-008"]));
    assert!(lists(&["CORE-LIST"]));
    assert!(!lists(&["CORE-LIST", "--skip", "CORE-LIST-008"]));
    assert!(!lists(&["--exact", "--skip", old]));
}

#[test]
fn a_users_test_may_state_the_level_that_its_requirement_had() {
    let file = |requirement: &str| {
        format!(
            "acts_version: '1.0'\nspec_version: '1.0'\nsuites:\n- id: a\n  name: A\n  tests:\n  \
             - {{id: mine, name: Mine, level: must, x-requirement: {requirement}, \
             steps: [{{id: list, operation: list_tasks}}]}}\n"
        )
    };
    let kit = |requirement| Kit::new().file("a.acts.yaml", file(requirement));
    let list = ["--list", "--scenarios", "a.acts.yaml", "::mine"];
    let moved = kit("CORE-LIST-018").args(list).run();
    moved.exits(0).says("should::grpc::CORE-LIST-018::mine");
    kit("CORE-LIST-015").args(list).run().exits(2);
}
