//! The eleven operations, and their names on each binding (§5.3).

use prost_reflect::MethodDescriptor;

use super::descriptor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operation {
    SendMessage,
    SendStreamingMessage,
    GetTask,
    ListTasks,
    CancelTask,
    SubscribeToTask,
    CreatePushConfig,
    GetPushConfig,
    ListPushConfigs,
    DeletePushConfig,
    GetExtendedAgentCard,
}

impl Operation {
    pub const ALL: [Self; 11] = [
        Self::SendMessage,
        Self::SendStreamingMessage,
        Self::GetTask,
        Self::ListTasks,
        Self::CancelTask,
        Self::SubscribeToTask,
        Self::CreatePushConfig,
        Self::GetPushConfig,
        Self::ListPushConfigs,
        Self::DeletePushConfig,
        Self::GetExtendedAgentCard,
    ];

    /// The JSON-RPC and gRPC method name.
    pub fn method(self) -> &'static str {
        match self {
            Self::SendMessage => "SendMessage",
            Self::SendStreamingMessage => "SendStreamingMessage",
            Self::GetTask => "GetTask",
            Self::ListTasks => "ListTasks",
            Self::CancelTask => "CancelTask",
            Self::SubscribeToTask => "SubscribeToTask",
            Self::CreatePushConfig => "CreateTaskPushNotificationConfig",
            Self::GetPushConfig => "GetTaskPushNotificationConfig",
            Self::ListPushConfigs => "ListTaskPushNotificationConfigs",
            Self::DeletePushConfig => "DeleteTaskPushNotificationConfig",
            Self::GetExtendedAgentCard => "GetExtendedAgentCard",
        }
    }

    pub fn from_method(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|each| each.method() == name)
    }

    /// The HTTP verb and path. Braces hold the JSON names of request fields.
    pub fn route(self) -> (&'static str, &'static str) {
        match self {
            Self::SendMessage => ("POST", "/message:send"),
            Self::SendStreamingMessage => ("POST", "/message:stream"),
            Self::GetTask => ("GET", "/tasks/{id}"),
            Self::ListTasks => ("GET", "/tasks"),
            Self::CancelTask => ("POST", "/tasks/{id}:cancel"),
            // The prose has POST and the proto GET, so either is legal.
            Self::SubscribeToTask => ("POST", "/tasks/{id}:subscribe"),
            Self::CreatePushConfig => ("POST", "/tasks/{taskId}/pushNotificationConfigs"),
            Self::GetPushConfig => ("GET", "/tasks/{taskId}/pushNotificationConfigs/{id}"),
            Self::ListPushConfigs => ("GET", "/tasks/{taskId}/pushNotificationConfigs"),
            Self::DeletePushConfig => ("DELETE", "/tasks/{taskId}/pushNotificationConfigs/{id}"),
            Self::GetExtendedAgentCard => ("GET", "/extendedAgentCard"),
        }
    }

    pub fn descriptor(self) -> MethodDescriptor {
        descriptor::service()
            .methods()
            .find(|method| method.name() == self.method())
            .expect("the proto declares every operation")
    }

    pub fn streams(self) -> bool {
        matches!(self, Self::SendStreamingMessage | Self::SubscribeToTask)
    }

    pub fn sends_message(self) -> bool {
        matches!(self, Self::SendMessage | Self::SendStreamingMessage)
    }

    /// Whether a successful call changes anything in the agent.
    pub fn writes(self) -> bool {
        self.sends_message()
            || matches!(
                self,
                Self::CancelTask | Self::CreatePushConfig | Self::DeletePushConfig
            )
    }

    /// The member of the card's `capabilities` that must be true to call this.
    pub fn capability(self) -> Option<&'static str> {
        match self {
            Self::SendMessage | Self::GetTask | Self::ListTasks | Self::CancelTask => None,
            Self::SendStreamingMessage | Self::SubscribeToTask => Some("streaming"),
            Self::GetExtendedAgentCard => Some("extendedAgentCard"),
            Self::CreatePushConfig
            | Self::GetPushConfig
            | Self::ListPushConfigs
            | Self::DeletePushConfig => Some("pushNotifications"),
        }
    }
}
