//! What each check sends, which unlike a scenario's steps cannot be read from the outside. Used to
//! estimate a scenario's cost.

use serde_json::{Value, from_value};

use super::sequence::Sequence;
use crate::a2a::fixtures::Given::{self, *};

/// The messages that it sends itself, and the tasks that it asks for.
pub fn cost(check: &str, params: Value) -> (usize, &'static [Given]) {
    match check {
        "sequence" => {
            let messages = from_value(params).map_or(0, |it: Sequence| it.messages());
            (messages, &[SharedTask])
        }
        "list-has-own-task" | "task-unlisted-for-others" | "task-existence-hidden" => (0, &[Task]),
        "query-names"
        | "list-by-time"
        | "list-time-forms"
        | "list-newest-first"
        | "list-with-artifacts"
        | "pages-cover-all"
        | "pages-end"
        | "pages-are-bounded"
        | "pages-count-all" => (0, &[ListedTask]),
        "list-by-context" => (0, &[ListedTask, SharedTask]),
        "list-by-encoded-context" => (1, &[ListedTask]),
        "list-by-status" => (0, &[ListedTask, CanceledTask]),
        "list-by-time-of-update" | "list-shows-current-state" => (0, &[ListedTask, UpdatedTask]),
        "list-by-last-update" => (2, &[WaitingTask]),
        "history-is-own" => (0, &[TaskWithHistory, ListedTask]),
        "history-is-in-order" => (0, &[TaskWithHistory]),
        "authorisation-in-task" | "authorisation-state" => (0, &[AuthTask]),
        "same-errors" => (3, &[CompletedTask]),
        "pages-hold-their-place" => (3, &[]),
        "same-operations" | "version-is-refused" => (2, &[]),
        "same-task"
        | "required-extension-is-demanded"
        | "extensions-are-read"
        | "send-with-output-modes"
        | "returns-immediately" => (1, &[]),
        "writes-need-credentials" => (6, &[]),
        _ => (0, &[]),
    }
}
