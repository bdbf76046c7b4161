//! Task states, as ProtoJSON spells them (§4.1.3). Used wherever a task is read.

pub const SUBMITTED: &str = "TASK_STATE_SUBMITTED";
pub const WORKING: &str = "TASK_STATE_WORKING";
pub const COMPLETED: &str = "TASK_STATE_COMPLETED";
pub const FAILED: &str = "TASK_STATE_FAILED";
pub const CANCELED: &str = "TASK_STATE_CANCELED";
pub const REJECTED: &str = "TASK_STATE_REJECTED";
pub const INPUT_REQUIRED: &str = "TASK_STATE_INPUT_REQUIRED";
pub const AUTH_REQUIRED: &str = "TASK_STATE_AUTH_REQUIRED";

pub const ALL: [&str; 8] = [
    SUBMITTED,
    WORKING,
    COMPLETED,
    FAILED,
    CANCELED,
    REJECTED,
    INPUT_REQUIRED,
    AUTH_REQUIRED,
];

pub fn is_terminal(state: &str) -> bool {
    matches!(state, COMPLETED | FAILED | CANCELED | REJECTED)
}

pub fn is_interrupted(state: &str) -> bool {
    matches!(state, INPUT_REQUIRED | AUTH_REQUIRED)
}

/// The task goes no further without the client.
pub fn is_at_rest(state: &str) -> bool {
    is_terminal(state) || is_interrupted(state)
}

/// It is one of the states above.
pub fn is_known(state: &str) -> bool {
    is_at_rest(state) || matches!(state, SUBMITTED | WORKING)
}
