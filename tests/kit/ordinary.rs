//! Agents that can show only part of the protocol: nothing unseen passes, and nothing legal fails.

use crate::support::{Kit, Run, Server};

fn run(agent: &[&str], flags: &[&str]) -> Run {
    let agent = Server::reference(agent);
    Kit::new()
        .against(&agent)
        .args(["--transport", "jsonrpc"])
        .args(flags)
        .run()
}

#[test]
fn an_agent_that_refuses_all_text_neither_fails_nor_passes_on_what_a_message_holds() {
    let run = run(
        &["--variant", "takes-no-text"],
        &[
            "CORE-MULTI-004",
            "negative-history-in-send",
            "--prompt",
            "complete-task=hi",
        ],
    );
    run.exits(2);
    assert_eq!(run.status("CORE-MULTI-004"), "NOT TESTED");
    assert_eq!(run.status("CORE-ERR-006"), "NOT TESTED");
}

#[test]
fn an_owners_prompts_do_not_license_filler_messages() {
    let flags = ["CORE-LIST-013", "--prompt", "input-required=book a flight"];
    let run = run(&[], &flags);
    assert_eq!(run.status("CORE-LIST-013"), "NOT TESTED");
    run.says(" 0 messages sent");
}

#[test]
fn a_part_kind_that_never_came_does_not_pass() {
    let run = run(&["--variant", "echo-only"], &["artifact-with-data"]);
    assert_eq!(run.status("DM-PART-001"), "NOT TESTED");
}

#[test]
fn a_time_filter_that_is_never_read_does_not_pass_the_reading_of_times() {
    let run = run(&["--fault", "list-ignores-time"], &["DM-SERIAL-007"]);
    assert_eq!(run.status("DM-SERIAL-007"), "NOT TESTED");
}
