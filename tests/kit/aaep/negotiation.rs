//! Level 3 against a producer that is not ours: each way to break chapter 5 is caught under its
//! own ID, and nothing legal is blamed.

use std::{env, sync::Mutex, thread};

use serde_json::Value;
use tokio::runtime::Runtime;

use super::{peer, report};
use crate::support::{Kit, Run};

/// The quirks of `peer`, by the requirement that they break.
const FAULTS: [(&str, &[&str]); 21] = [
    ("L3-CAP-005", &["assumes-replies"]),
    ("L3-CAP-008", &["second-language"]),
    (
        "L3-CAP-010",
        &[
            "unasked-acts",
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
            "chunks-unpaced",
            "keeps-the-asked-rate",
            "rate-and-a-half",
        ],
    ),
    ("L3-RATE-002", &["drops-chunks", "end-overtakes"]),
    (
        "L3-RATE-003",
        &[
            "critical-queued dates-on-sending",
            "critical-queued dates-on-sending one-subscription",
            "critical-needs-token dates-on-sending",
            "critical-queued-after-renegotiation",
            "handoff-queued",
        ],
    ),
    ("L3-RATE-004", &["false-hints"]),
    ("L3-RATE-005", &["forgets-held-text"]),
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
        &["critical-needs-replier", "error-needs-include"],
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
            "renegotiates-once",
        ],
    ),
    (
        "L3-RENEG-003",
        &[
            "builds-on-the-handshake",
            "renegotiation-defaults",
            "resets:coalesce_boundaries",
            "resets:event_filters",
            "resets:languages",
            "resets:max_events_per_second",
            "resets:preferred_verbosity",
            "resets:supports_confirmation_reply",
        ],
    ),
    (
        "L3-CLOSE-001",
        &[
            "critical-after-close",
            "drains-after-close",
            "rejected-lives-on",
        ],
    ),
    (
        "L3-CLOSE-002",
        &[
            "close-acts",
            "close-acts slow",
            "close-always-rejects",
            "close-settles-one",
            "token-outlives-close",
        ],
    ),
    (
        "L3-MULTI-001",
        &[
            "any-leaving-defaults",
            "close-ends-all",
            "oldest-sets:preferred_verbosity",
            "onlooker-forces-default",
            "renegotiates-for-all",
            "shared-budget",
        ],
    ),
    ("L3-MULTI-002", &["error-to-one"]),
    ("L3-MULTI-003", &["older-subscriber-overrules"]),
    (
        "L3-SAFETY-001",
        &[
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
    "chunks-unpaced",
    "critical-queued dates-on-sending",
    "resets:event_filters",
    "oldest-sets:preferred_verbosity",
];

/// Runs spend their time waiting, so many fit beside each other.
const AT_ONCE: usize = 20;

const LEGAL: [&str; 5] = [
    "asks-everyone dates-on-sending answers-with-the-changes any-replier-leaving-defaults",
    "flushes-before-critical never-renegotiates slow",
    "one-subscription dates-on-sending",
    "at-most-4",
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

fn faults(runtime: &Runtime, slow: bool) -> impl Iterator<Item = Case<'_>> {
    let only = env::var("PROOF_ONLY").ok();
    let all = FAULTS
        .into_iter()
        .flat_map(|(id, all)| all.iter().map(move |it| (id, *it)));
    let chosen = all.filter(move |(id, quirks)| {
        let is_slow = SLOW.iter().any(|it| id.starts_with(it)) && !SAMPLES.contains(quirks);
        is_slow == slow
            && only
                .as_ref()
                .is_none_or(|only| only.contains(quirks) || only.contains(id))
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
    let parts = parts.filter(|_| env::var_os("PROOF_ONLY").is_none());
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
#[ignore = "takes minutes; `make slow-test` runs it"]
fn so_are_the_slow_faults_and_the_other_legal_producers() {
    let runtime = &Runtime::new().unwrap();
    all_at_once(
        legal(runtime, &LEGAL[1..])
            .chain(faults(runtime, true))
            .collect(),
    );
}
