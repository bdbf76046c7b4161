//! A well-formed call of each operation, for the checks that go through them all.

use serde_json::json;
use uuid::Uuid;

use crate::a2a::{
    binding::Call,
    model::Operation,
    session::{Intent, Session, one_task_page},
};

/// A call of each operation that the card declares and the run may make. None makes a task.
pub fn harmless_calls(session: &Session) -> Vec<Call> {
    let id = Uuid::new_v4().to_string();
    let allowed = session.dialect().operations().filter(|operation| {
        is_owed(session, *operation)
            && !(operation.writes() && session.context().settings.read_only)
    });
    allowed
        .map(|operation| call_on(session, operation, &id))
        .collect()
}

/// A well-formed call of an operation on the task with this ID.
pub fn call_on(session: &Session, operation: Operation, id: &str) -> Call {
    match operation {
        Operation::SendMessage | Operation::SendStreamingMessage => session.message(
            operation,
            Intent::COMPLETE,
            json!({ "message": { "taskId": id } }),
        ),
        Operation::ListTasks => one_task_page(),
        Operation::GetExtendedAgentCard => Call::new(operation, json!({})),
        Operation::CreatePushConfig => Call::new(
            operation,
            json!({ "taskId": id, "url": "https://webhook.invalid/" }),
        ),
        Operation::GetPushConfig | Operation::DeletePushConfig => Call::new(
            operation,
            json!({ "taskId": id, "id": Uuid::new_v4().to_string() }),
        ),
        Operation::ListPushConfigs => Call::new(operation, json!({ "taskId": id })),
        Operation::GetTask | Operation::CancelTask | Operation::SubscribeToTask => {
            Call::new(operation, json!({ "id": id }))
        }
    }
}

/// Whether the agent owes an answer to some request of this operation.
pub fn is_owed(session: &Session, operation: Operation) -> bool {
    // Even a declared extended card can be absent.
    operation != Operation::GetExtendedAgentCard && session.target().offers(operation)
}
