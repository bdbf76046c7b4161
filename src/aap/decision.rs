//! The six decisions that an action can record (§8). Part of the public API.

use std::fmt;

/// What an agent decided to do.
///
/// ```
/// use agent_tck::aap::Decision;
///
/// assert_eq!(Decision::InvokeTool.to_string(), "invoke_tool");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Decision {
    /// Call a tool.
    InvokeTool,
    /// Hand the work to another agent.
    Delegate,
    /// Pick the next step.
    Route,
    /// Decide something that has no outside effect.
    InternalReasoning,
    /// Refuse or cancel.
    Abort,
    /// Finish the task.
    Complete,
}

impl Decision {
    pub(crate) const LABELS: [&str; 6] = [
        "invoke_tool",
        "delegate",
        "route",
        "internal_reasoning",
        "abort",
        "complete",
    ];
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::LABELS[*self as usize])
    }
}
