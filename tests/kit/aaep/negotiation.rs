//! Level 3 against a producer that is not ours: each way to break chapter 5 is caught under its
//! own ID, and nothing legal is blamed.

use std::{env, sync::Mutex, thread};

use serde_json::Value;
use tokio::runtime::Runtime;

use super::{peer, report};
use crate::support::{Kit, Run};

/// The quirks of `peer`, by the requirement that they break.
const FAULTS: [(&str, &[&str]); 24] = [
    ("L3-HS-006", &["renegotiates-known-terms-only"]),
    ("L3-CAP-003", &["adds-completion"]),
    ("L3-CAP-005", &["assumes-replies"]),
    ("L3-CAP-012", &["assumes-answers", "either-reply-will-do"]),
    ("L3-CAP-008", &["second-language"]),
    (
        "L3-CAP-010",
        &[
            "unasked-acts",
            "unasked-acts also-drafts",
            "unasked-always-rejects",
            "waits-without:supports_confirmation_reply",
            "waits-without:supports_clarification_reply",
        ],
    ),
    (
        "L3-RATE-001",
        &[
            "budget-per-session",
            "budget-without-ceiling",
            "unpaced:output",
            "keeps-the-asked-rate",
            "rate-and-a-half",
            "one-over-the-rate",
            "unpaced:progress counts-aloud",
            "at-least-2",
            "ignores-high-rates",
        ],
    ),
    (
        "L3-RATE-002",
        &[
            "drops-chunks",
            "end-overtakes",
            "unpaced:session.completed",
            "renegotiation-drops-queue",
        ],
    ),
    (
        "L3-RATE-003",
        &[
            "critical-queued dates-on-sending",
            "delays-critical-under:pace_wpm dates-on-sending",
            "critical-queued dates-on-sending one-subscription",
            "critical-needs-token dates-on-sending",
            "critical-queued-after-renegotiation",
            "handoff-queued",
        ],
    ),
    ("L3-RATE-004", &["false-hints"]),
    (
        "L3-RATE-005",
        &[
            "forgets-held-text",
            "one-text-buffer types-slowly",
            "renegotiation-drops-text types-slowly",
        ],
    ),
    ("L3-RATE-006", &["refills-each-second"]),
    (
        "L3-FILTER-001",
        &[
            "exclude-needs-include",
            "lifecycle-unfiltered",
            "named-beats-excluded",
        ],
    ),
    ("L3-FILTER-002", &["extensions-unfiltered"]),
    ("L3-FILTER-003", &["name-as-prefix"]),
    (
        "L3-FILTER-004",
        &[
            "critical-by-type critical-calls",
            "critical-needs-replier",
            "error-needs-include",
            "hides-asks-under:cognitive_load",
            "hides-asks-under:preferred_verbosity",
            "hides-handoffs-under:pace_wpm",
            "needs-both-replies",
        ],
    ),
    (
        "L3-RENEG-002",
        &[
            "filters-fixed-at-session-start",
            "ignores:coalesce_boundaries",
            "ignores:languages",
            "ignores:preferred_verbosity",
            "ignores:supports_confirmation_reply",
            "never-speeds-up",
            "ignores-false",
            "renegotiates-once",
        ],
    ),
    (
        "L3-RENEG-003",
        &[
            "builds-on-the-handshake",
            "renegotiation-defaults",
            "renegotiation-voids-tokens",
            "resets:coalesce_boundaries",
            "resets:event_filters",
            "resets:languages",
            "resets:max_events_per_second",
            "resets:preferred_verbosity",
            "resets:supports_clarification_reply",
            "resets:supports_confirmation_reply",
        ],
    ),
    (
        "L3-CLOSE-001",
        &[
            "critical-after-close",
            "drains-after-close",
            "flushes-on-close",
            "rejected-lives-on",
        ],
    ),
    (
        "L3-CLOSE-002",
        &[
            "close-acts",
            "close-acts slow",
            "close-always-rejects",
            "close-acts asks-everyone also-drafts",
            "close-keeps-waiting binds-tokens",
            "close-keeps-waiting one-subscription",
            "close-settles-one",
            "keeps-waiting-under:max_events_per_second",
            "second-close-keeps-waiting",
            "close-keeps-waiting",
            "close-keeps-waiting binds-tokens asks-everyone",
            "ignores-close",
            "ignores-close asks-everyone",
            "rejection-acts",
            "rejection-keeps-waiting",
            "token-outlives-close",
        ],
    ),
    (
        "L3-MULTI-001",
        &[
            "any-leaving-defaults",
            "close-ends-all",
            "drops-states-for-all:cognitive_load",
            "newcomer-defaults",
            "oldest-decides:supports_clarification_reply",
            "leaving-resets:event_filters",
            "onlooker-leaving-voids-tokens",
            "oldest-sets:preferred_verbosity",
            "onlooker-forces-default",
            "renegotiates-for-all",
            "shared-budget",
        ],
    ),
    ("L3-MULTI-002", &["error-to-one"]),
    (
        "L3-MULTI-003",
        &[
            "older-subscriber-overrules",
            "oldest-alone-has:supports_clarification_reply",
        ],
    ),
    (
        "L3-SAFETY-001",
        &[
            "acts-under:cognitive_load",
            "acts-under:pace_wpm",
            "acts-under:preferred_verbosity",
            "defaults-under:cognitive_load",
            "giving-up-replies-acts",
            "hang-up-acts",
            "onlooker-leaving-acts",
            "renegotiation-acts",
        ],
    ),
];

/// These requirements' faults take long to show, so `make test` has only the ones of `SAMPLES`.
const SLOW: [&str; 6] = [
    "L3-RATE-001",
    "L3-RATE-002",
    "L3-RATE-003",
    "L3-RATE-006",
    "L3-RENEG",
    "L3-MULTI-001",
];
const SAMPLES: [&str; 4] = [
    "unpaced:output",
    "critical-queued dates-on-sending",
    "resets:event_filters",
    "oldest-sets:preferred_verbosity",
];

/// Runs spend their time waiting, so many fit beside each other.
const AT_ONCE: usize = 20;

/// Producers that must get this status for one requirement, within the default `--timeout`.
const STATUSES: [(&str, &str, &str); 6] = [
    ("L3-CAP-010", "PASS", "long-action long-apology"),
    ("L3-CAP-010", "PASS", "long-action resumes-silently"),
    ("L3-CAP-010", "PASS", "long-apology resumes-silently"),
    ("L3-CAP-010", "PASS", "confirms-after-clarifying"),
    ("L3-CLOSE-002", "NOT TESTED", "one-subscription"),
    (
        "L3-CLOSE-002",
        "PASS",
        "long-action long-apology resumes-silently",
    ),
];

const LEGAL: [&str; 8] = [
    "asks-everyone dates-on-sending answers-with-the-changes any-replier-leaving-defaults",
    "flushes-before-critical never-renegotiates slow",
    "one-subscription dates-on-sending",
    "at-most-4",
    "whims",
    "also-drafts binds-tokens says-little-under:cognitive_load critical-calls",
    "works-while-waiting types-slowly looks-up-with-the-same-tool",
    "",
];

/// Together they are all of level 3. Its tests run in turn, so the parts are run side by side.
pub const PARTS: [&[&str]; 4] = [
    &["L3-CAP", "L3-CLOSE", "L3-HS", "L3-SIG"],
    &["L3-RATE", "L3-FILTER"],
    &["L3-RENEG"],
    &["L3-MULTI", "L3-SAFETY"],
];

pub fn test(url: &str, level: &str, filters: &[&str]) -> Run {
    let prompts = [
        "--prompt",
        "confirmation=email",
        "--prompt",
        "confirmation=draft",
    ];
    let kit = Kit::new().args(["aaep", "producer", "--endpoint", url, "--level", level]);
    kit.args(prompts).args(filters).run()
}

/// The IDs of the tests with this status.
pub fn with_status(run: &Run, status: &str) -> Vec<String> {
    let report = report(run);
    let all = report["test_results"].as_array().unwrap().iter();
    let id = |entry: &Value| entry["test_id"].as_str().unwrap().to_owned();
    all.filter(|entry| entry["status"] == status)
        .map(id)
        .collect()
}

/// The error says what went wrong.
pub type Case<'a> = Box<dyn FnOnce() -> Result<(), String> + Send + 'a>;

/// Runs the cases side by side, and fails with all that went wrong.
pub fn all_at_once(cases: Vec<Case<'_>>) {
    let cases = Mutex::new(cases.into_iter());
    let next = || cases.lock().unwrap().next();
    let work = || Vec::from_iter(std::iter::from_fn(next).filter_map(|case| case().err()));
    let wrong = thread::scope(|scope| {
        let threads = [(); AT_ONCE].map(|()| scope.spawn(work));
        threads.map(|it| it.join().unwrap()).concat()
    });
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

/// A fault must fail this test alone. The kit allows for a busy machine, which can hide a fault of
/// timing, so a miss gets two more runs. False blame never does.
pub fn catches(id: &str, fault: &str, run: impl Fn() -> Run) -> Result<(), String> {
    let mut runs = std::iter::repeat_with(run).take(3);
    match runs.find(|run| with_status(run, "FAIL") == [id]) {
        Some(_) => Ok(()),
        None => Err(format!("{id} missed {fault:?}")),
    }
}

fn start(runtime: &Runtime, quirks: &'static str, open_for: u64) -> String {
    runtime.block_on(peer::start(quirks, open_for))
}

/// `PROOF_ONLY` lists IDs, or whole sets of quirks.
fn is_chosen(id: &str, quirks: &str) -> bool {
    let only = env::var("PROOF_ONLY").ok();
    only.is_none_or(|only| only.split(',').any(|it| it == id || it == quirks))
}

fn statuses(runtime: &Runtime) -> impl Iterator<Item = Case<'_>> {
    let chosen = STATUSES.into_iter().filter(|it| is_chosen(it.0, it.2));
    chosen.map(move |(id, status, quirks)| -> Case<'_> {
        Box::new(move || {
            let run = test(&start(runtime, quirks, 600), "3", &[id]);
            (with_status(&run, status) == [id])
                .then_some(())
                .ok_or(format!(
                    "{id} is not {status} for {quirks:?}: {}",
                    run.output()
                ))
        })
    })
}

fn faults(runtime: &Runtime, slow: bool) -> impl Iterator<Item = Case<'_>> {
    let all = FAULTS
        .into_iter()
        .flat_map(|(id, all)| all.iter().map(move |it| (id, *it)));
    let chosen = all.filter(move |(id, quirks)| {
        let is_slow = SLOW.iter().any(|it| id.starts_with(it)) && !SAMPLES.contains(quirks);
        is_slow == slow && is_chosen(id, quirks)
    });
    chosen.map(move |(id, quirks)| -> Case<'_> {
        Box::new(move || {
            catches(id, quirks, || {
                test(&start(runtime, quirks, 600), "3", &[id])
            })
        })
    })
}

fn legal<'a>(runtime: &'a Runtime, all: &'static [&'static str]) -> impl Iterator<Item = Case<'a>> {
    let parts = all
        .iter()
        .flat_map(|quirks| PARTS.map(|part| (*quirks, part)));
    let parts = parts.filter(|(quirks, _)| is_chosen("legal", quirks));
    parts.map(move |(quirks, part)| -> Case<'a> {
        Box::new(move || {
            let run = test(&start(runtime, quirks, 600), "3", part);
            // A busy machine may leave a test without a verdict, but never with a failure.
            let is_sound =
                with_status(&run, "FAIL").is_empty() && !with_status(&run, "PASS").is_empty();
            is_sound
                .then_some(())
                .ok_or(format!("legal {quirks:?}: {}", run.output()))
        })
    })
}

#[test]
fn faults_from_chapter_5_are_caught_and_nothing_legal_is_blamed() {
    let runtime = &Runtime::new().unwrap();
    // The kit's own sessions must not fill the queue of a producer that honours a low rate.
    let paced: Case<'_> = Box::new(|| {
        let url = start(runtime, "at-most-4", 6);
        let run = Kit::new()
            .args(["aaep", "producer", "--endpoint", &url, "--level", "2"])
            .run();
        let passes = with_status(&run, "PASS").contains(&"L2-CONF-009".into());
        (passes && with_status(&run, "FAIL").is_empty())
            .then_some(())
            .ok_or(format!("at-most-4: {}", run.output()))
    });
    let cases = [paced].into_iter().chain(legal(runtime, &LEGAL[..1]));
    all_at_once(cases.chain(faults(runtime, false)).collect());
}

#[test]
#[ignore = "a whole run of level 3; `make slow-test` runs it"]
fn a_pass_names_the_duties_that_could_not_be_tested() {
    let runtime = &Runtime::new().unwrap();
    let run = test(&start(runtime, "one-subscription", 600), "3", &[]);
    let duty = "what a close does to an open confirmation";
    let verdict = run
        .exits(0)
        .stdout
        .lines()
        .find(|it| it.starts_with("PASS"));
    assert!(verdict.unwrap().contains(duty), "{}", run.output());
    for file in ["html", "json"] {
        let report = run.read(&format!("reports/conformance-report.{file}"));
        assert!(report.contains(duty), "{file}");
    }
}

#[test]
#[ignore = "takes minutes; `make slow-test` runs it"]
fn so_are_the_slow_faults_and_the_other_legal_producers() {
    let runtime = &Runtime::new().unwrap();
    all_at_once(
        legal(runtime, &LEGAL[1..])
            .chain(statuses(runtime))
            .chain(faults(runtime, true))
            .collect(),
    );
}
