use std::fs;

use tempfile::NamedTempFile;

use super::*;
use crate::engine::{
    Exit,
    sample::{fail, run, trial},
    verdict::exit,
};

const GRPC: &str = "must::grpc::LIST-001::order";
const REST: &str = "must::http_json::LIST-001::order";
const OTHER: &str = "must::grpc::LIST-002::size";
const TESTED: &str = "tested:\n  LIST-001::order: [grpc, http_json]\n  LIST-002::size: [grpc]\n";

fn file(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    file
}

fn listing(entry: &str) -> KnownFailures {
    let text = format!("version: 1\nfailures:\n  - {{{entry}, reason: later}}\n");
    KnownFailures::load(file(&text).path()).unwrap()
}

fn failing(names: &[&str]) -> RunResult {
    let outcome = |name| {
        if names.contains(&name) {
            fail()
        } else {
            Outcome::Pass
        }
    };
    run([GRPC, REST, OTHER]
        .map(|name| trial(name, outcome(name)))
        .to_vec())
}

fn exit_with(known: &KnownFailures, mut run: RunResult) -> Exit {
    known.apply(&mut run);
    exit(&run)
}

fn rewritten(text: &str, run: &RunResult) -> String {
    let file = file(text);
    KnownFailures::write(run, file.path()).unwrap();
    fs::read_to_string(file.path()).unwrap()
}

#[test]
fn a_listed_failure_does_not_block_but_a_new_or_fixed_one_does() {
    let known = listing(&format!("trial: \"{GRPC}\""));
    assert_eq!(exit_with(&known, failing(&[GRPC])), Exit::Passed);
    assert_eq!(exit_with(&known, failing(&[GRPC, REST])), Exit::Failed);
    assert_eq!(exit_with(&known, failing(&[])), Exit::Failed);
}

#[test]
fn a_requirement_is_stale_only_when_none_of_its_trials_fails() {
    let known = listing("requirement: list-001");
    assert_eq!(exit_with(&known, failing(&[REST])), Exit::Passed);
    assert_eq!(exit_with(&known, failing(&[REST, OTHER])), Exit::Failed);
    assert_eq!(exit_with(&known, failing(&[])), Exit::Failed);
}

#[test]
fn a_transport_narrows_a_requirement_in_any_spelling() {
    let known = listing("requirement: LIST-001, transport: HTTP+JSON");
    assert_eq!(exit_with(&known, failing(&[REST])), Exit::Passed);
    assert_eq!(exit_with(&known, failing(&[REST, GRPC])), Exit::Failed);
}

#[test]
fn a_shard_judges_only_entries_that_it_ran_whole() {
    let mut shard = run(vec![trial(GRPC, Outcome::Pass)]);
    shard.scope.transports = vec!["grpc".into()];
    assert_eq!(
        exit_with(&listing("requirement: LIST-001"), shard.clone()),
        Exit::Passed
    );
    let on_grpc = listing("requirement: LIST-001, transport: grpc");
    assert_eq!(exit_with(&on_grpc, shard.clone()), Exit::Failed);
    shard.scope.selection.filters = vec!["order".into()];
    assert_eq!(exit_with(&on_grpc, shard), Exit::Passed);
}

#[test]
fn an_untested_trial_is_neither_known_nor_fixed() {
    let mut run = run(vec![trial(GRPC, Outcome::NotTestable("why".into()))]);
    listing("requirement: LIST-001").apply(&mut run);
    assert_eq!((&run.trials[0].known, run.notes.len()), (&None, 0));
}

#[test]
fn an_entry_that_matches_nothing_is_pointed_out() {
    let mut run = failing(&[]);
    listing("requirement: LIST-01").apply(&mut run);
    assert!(run.notes[0].ends_with(": LIST-01"), "{:?}", run.notes);
}

#[test]
fn a_written_file_excuses_its_run_whatever_the_agent_said() {
    let mut run = failing(&[GRPC, OTHER]);
    let got = "\"\n  - requirement: X\\ \0\x1b[2J\u{85}\u{2028} # é";
    run.trials[0].outcome = Outcome::Fail(vec![Failure::new("", "", got)]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ci/known.yaml");
    KnownFailures::write(&run, &path).unwrap();
    let known = KnownFailures::load(&path).unwrap();
    assert!(
        known
            .reason_for(&run.trials[0].spec, run.trials[0].outcome.failures())
            .unwrap()
            .ends_with(got)
    );
    assert!(!fs::read_to_string(path).unwrap().contains('\x1b'));
    assert_eq!(exit_with(&known, run), Exit::Passed);
}

#[test]
fn a_rewrite_keeps_reasons_comments_and_what_the_run_did_not_cover() {
    let kept = format!(
        "# Ours\nversion: 1\nfailures:\n- trial: {GRPC}  # since May\n  reason: >\n    waits for\n    the SDK\n\n"
    );
    let fixed = format!("# About size\n- trial: {OTHER}\n  reason: fixed by now\n");
    let uncovered = "# Another shard\n- requirement: TIME-001\n  reason: clocks\n";
    let added = format!(
        "- trial: {REST}\n  reason: \"id: expected a string, got 7\"\n  observed:\n    - \"id: expected a string, got *\"\n"
    );
    assert_eq!(
        rewritten(
            &format!("{kept}{fixed}{uncovered}"),
            &failing(&[GRPC, REST])
        ),
        format!("{kept}{uncovered}{added}{TESTED}").replace("version: 1", "version: 2")
    );
}

#[test]
fn a_layout_that_cannot_be_edited_is_written_afresh() {
    let flow = format!(
        "# Ours\n{{version: 1, failures: [{{requirement: LIST-001, transport: grpc, reason: mine}}, {{trial: '{OTHER}', reason: b}}]}}"
    );
    assert_eq!(
        rewritten(&flow, &failing(&[GRPC])),
        format!(
            "# Ours\nversion: 2\nfailures:\n  - requirement: LIST-001\n    transport: grpc\n    reason: \"mine\"\n{TESTED}"
        )
    );
}

#[test]
fn neither_a_foreign_file_nor_an_incomplete_run_overwrites_anything() {
    let foreign = file("name: my workflow\n");
    assert!(KnownFailures::write(&failing(&[GRPC]), foreign.path()).is_err());
    assert_eq!(fs::read_to_string(&foreign).unwrap(), "name: my workflow\n");

    let (empty, mut run) = (file(""), failing(&[GRPC]));
    run.incomplete = Some("interrupted".into());
    assert!(KnownFailures::write(&run, empty.path()).is_err());
    assert_eq!(fs::read_to_string(&empty).unwrap(), "");
}

#[test]
fn a_pasted_file_reads_as_a_clean_one() {
    let pasted = "```yaml\r\nversion:\u{a0}1\r\nfailures:\r\n\t- requirement: LIST-001\r\n\t\treason: later\r\n```";
    assert_eq!(
        KnownFailures::load(file(pasted).path()),
        Ok(listing("requirement: LIST-001"))
    );
}

#[test]
fn empty_files_list_nothing() {
    for text in [
        "",
        "# none left\n",
        "version: 1",
        "version: '1'\nfailures:\n",
        "version: 1\nfailures: []",
    ] {
        assert_eq!(
            KnownFailures::load(file(text).path()),
            Ok(KnownFailures {
                is_of_first_format: true,
                ..KnownFailures::default()
            })
        );
    }
}

#[test]
fn a_bad_file_is_refused_with_the_cause_and_the_place() {
    let entry = |fields: &str| format!("version: 1\nfailures:\n  - {{{fields}}}\n");
    for (text, expected) in [
        ("failures: []".to_owned(), "no `version`"),
        (
            "version: 3\nnew_key: 1".to_owned(),
            "line 1: it has format version \"3\"",
        ),
        (format!("{GRPC}\n"), "starts with `version: 2`"),
        (
            entry("requirement: A, reason: r, observed: [x]"),
            "need `version: 2`",
        ),
        (
            entry("requirement: A"),
            "line 3: this entry needs a `reason`",
        ),
        (entry("reason: r"), "line 3: this entry needs a `trial`"),
        (entry("trial: LIST-001, reason: r"), "use `requirement`"),
        (entry("requirement: 'a::b', reason: r"), "use `trial`"),
        (
            entry("trial: 'a::b', transport: grpc, reason: r"),
            "goes with `requirement`",
        ),
        (
            entry("requirement: A, transprot: grpc, reason: r"),
            "transprot",
        ),
    ] {
        let file = file(&text);
        let error = KnownFailures::load(file.path()).unwrap_err().0;
        assert!(error.contains(expected), "{error}");
        assert!(error.contains(file.path().to_str().unwrap()), "{error}");
    }
}

fn recorded(run: &RunResult) -> KnownFailures {
    KnownFailures::load(file(&rewritten("", run)).path()).unwrap()
}

fn with_got(got: &str) -> RunResult {
    let mut run = failing(&[]);
    run.trials[0].outcome = Outcome::Fail(vec![Failure::new("error", "a task", got)]);
    run
}

#[test]
fn a_written_entry_excuses_only_its_own_failure_and_a_hand_written_one_any() {
    let known = recorded(&with_got("HTTP 400 for task 7f3a"));
    assert_eq!(
        exit_with(&known, with_got("HTTP 400 for task 0b11")),
        Exit::Passed
    );
    assert_eq!(
        exit_with(&known, with_got("HTTP 500 for task 7f3a")),
        Exit::Failed
    );
    let any = listing(&format!("trial: \"{GRPC}\""));
    assert_eq!(exit_with(&any, with_got("HTTP 500")), Exit::Passed);
}

#[test]
fn a_rewrite_replaces_a_failure_that_changed_and_is_otherwise_stable() {
    let first = rewritten("", &with_got("HTTP 400"));
    assert_eq!(rewritten(&first, &with_got("HTTP 400")), first);
    assert_eq!(
        rewritten(&first, &with_got("HTTP 500")),
        first.replace("400", "500")
    );
    assert_eq!(
        rewritten(&first, &failing(&[])),
        rewritten("", &failing(&[]))
    );
}

#[test]
fn trials_that_can_no_longer_be_tested_block_with_their_one_cause() {
    let known = recorded(&failing(&[]));
    for lost in [Outcome::NotTestable, Outcome::NotApplicable] {
        let mut run = failing(&[]);
        run.trials[0].outcome = lost("task 7f3a9c1e never ends".into());
        run.trials[1].outcome = lost("task 0b11d2aa never ends".into());
        assert_eq!(
            exit_with(&listing("requirement: X"), run.clone()),
            Exit::Passed
        );
        assert_eq!(exit_with(&recorded(&run), run.clone()), Exit::Passed);
        known.apply(&mut run);
        assert_eq!((exit(&run), run.reasons.len()), (Exit::Failed, 1));
        let text = &run.reasons[0].text;
        assert!(
            text.contains("2 trials") && text.contains("The cause: task"),
            "{text}"
        );
    }
}

#[test]
fn a_missing_transport_is_a_loss_unless_the_user_left_it_out() {
    let text = rewritten("", &failing(&[]));
    let known = KnownFailures::load(file(&text).path()).unwrap();
    let only_grpc = run(vec![trial(GRPC, Outcome::Pass)]);
    assert_eq!(exit_with(&known, only_grpc.clone()), Exit::Failed);

    let (mut by_transport, mut by_name) = (only_grpc.clone(), only_grpc);
    by_transport.scope.transports = vec!["grpc".into()];
    by_name.scope.selection.filters = vec!["::grpc::".into()];
    for shard in [by_transport, by_name] {
        assert_eq!(rewritten(&text, &shard), text);
        assert_eq!(exit_with(&known, shard), Exit::Passed);
    }
}

#[test]
fn a_level_that_leaves_out_a_trial_of_a_requirement_does_not_judge_its_entry() {
    let mut run = run(vec![trial(GRPC, Outcome::Pass)]);
    run.scope.left_out = vec![trial("should::grpc::LIST-001::bound", fail()).spec];
    assert_eq!(
        exit_with(&listing("requirement: LIST-001"), run),
        Exit::Passed
    );
}

#[test]
fn a_filter_by_transport_does_not_select_a_trial_by_its_siblings_former_name() {
    let mut shard = run(vec![trial(GRPC, Outcome::Pass)]);
    shard.trials[0].spec.former_names = vec![GRPC.replace("must", "may")];
    shard.scope.selection.filters = vec!["::grpc::".into()];
    assert_eq!(exit_with(&recorded(&failing(&[])), shard), Exit::Passed);
}

#[test]
fn a_watcher_that_saw_less_traffic_is_not_called_fixed() {
    let (text, mut quiet) = (rewritten("", &failing(&[GRPC])), failing(&[]));
    quiet.scope.curtailed.insert(GRPC.into());
    assert_eq!(rewritten(&text, &quiet), text);
    assert_eq!(exit_with(&recorded(&failing(&[GRPC])), quiet), Exit::Passed);
}

#[test]
fn a_set_up_is_excused_by_its_requirements_entry_on_that_transport() {
    let known = recorded(&with_got("HTTP 500"));
    let set_up = |name| exit_with(&known, run(vec![trial(name, fail())]));
    assert_eq!(set_up("must::grpc::LIST-001::set-up"), Exit::Passed);
    assert_eq!(set_up("must::http_json::LIST-001::set-up"), Exit::Failed);
}

#[test]
fn an_empty_list_keeps_its_comments_and_a_kit_error_writes_nothing() {
    let text = "version: 2\nfailures: []  # none yet\n  # - later\n";
    let mut run = failing(&[GRPC]);
    assert!(rewritten(text, &run).contains("failures:  # none yet\n  # - later\n  - trial"));
    run.trials[1].outcome = Outcome::KitError("oops".into());
    assert!(KnownFailures::write(&run, file(text).path()).is_err());
}
