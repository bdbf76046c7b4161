//! The agent proper: the eleven operations, done as the specification says. It knows no fault. The
//! bindings in `wire` call it.

mod admission;
mod list;
mod push;
mod send;
mod store;
mod validate;
pub mod webhook;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

pub use self::send::PUSH_CONFIG;
use self::{admission::Caller, store::Store, webhook::WebhookSender};
use super::{
    call::{Answer, Call, Error, Reply},
    json::text,
    profile::Profile,
};
use crate::a2a::model::{Dialect, ErrorKind, Operation, V1_0, state};

pub struct Service {
    profile: Profile,
    extended_card: Value,
    webhook_sender: WebhookSender,
    store: Mutex<Store>,
}

/// A call that was admitted, with its parameters in canonical form.
struct Request {
    caller: Caller,
    dialect: &'static Dialect,
    params: Value,
}

impl Request {
    fn text(&self, pointer: &str) -> &str {
        text(&self.params, pointer)
    }

    /// A count that must not be negative, if it was given.
    fn count(&self, pointer: &str) -> Result<Option<usize>, Error> {
        let given = self.params.pointer(pointer).and_then(Value::as_i64);
        given
            .map(usize::try_from)
            .transpose()
            .map_err(|_| Error::invalid(&pointer[1..].replace('/', "."), "must not be negative"))
    }
}

impl Service {
    pub fn new(profile: Profile, extended_card: Value, webhook_sender: WebhookSender) -> Self {
        Self {
            profile,
            extended_card,
            webhook_sender,
            store: Mutex::default(),
        }
    }

    pub async fn handle(self: Arc<Self>, call: Call) -> Answer {
        let request = Request {
            caller: admission::admit(&self.profile, &call)?,
            dialect: call.dialect,
            params: validate::canonical(&V1_0.rpc(call.operation).input(), &call.params)?,
        };
        if call.dialect.rules.has_tenants {
            admission::check_tenant(&self.profile, request.text("/tenant"))?;
        }
        let answer = match call.operation {
            Operation::SendStreamingMessage => return self.stream(&request).map(Reply::Stream),
            Operation::SubscribeToTask => return self.subscribe(&request),
            Operation::SendMessage => self.send(&request).await,
            Operation::GetTask => self.get(&request),
            Operation::ListTasks => self.list(&request),
            Operation::CancelTask => self.cancel(&request),
            Operation::CreatePushConfig => self.create_config(&request),
            Operation::GetPushConfig => self.get_config(&request),
            Operation::ListPushConfigs => self.list_configs(&request),
            Operation::DeletePushConfig => self.delete_config(&request),
            Operation::GetExtendedAgentCard => Ok(self.extended_card.clone()),
        };
        answer.map(Reply::One)
    }

    /// Drops every task, which ends their streams, their work and their deliveries.
    pub fn shut_down(&self) {
        *self.store() = Store::default();
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, request: &Request) -> Result<Value, Error> {
        let history = request.count("/historyLength")?;
        let mut store = self.store();
        let task = store.find(request.caller, request.text("/id"))?;
        Ok(task.snapshot(history))
    }

    fn cancel(&self, request: &Request) -> Result<Value, Error> {
        let mut store = self.store();
        let task = store.find(request.caller, request.text("/id"))?;
        match task.state {
            // A repeated cancel has the same effect as the first (§3.3.1).
            state::CANCELED => {}
            ended if state::is_terminal(ended) => {
                let why = format!("the task has already ended, in {ended}");
                return Err(Error::new(ErrorKind::TaskNotCancelable, why));
            }
            _ => task.set_status(state::CANCELED, None),
        }
        Ok(task.snapshot(None))
    }

    fn subscribe(&self, request: &Request) -> Answer {
        let mut store = self.store();
        let task = store.find(request.caller, request.text("/id"))?;
        task.require_live()?;
        Ok(Reply::Stream(task.subscribe(None)))
    }
}
