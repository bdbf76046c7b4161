//! The codec of 0.3. JSON-RPC and the card are tagged JSON; gRPC follows the proto; HTTP+JSON may
//! do either, since §3.2.3 points to the one and the proto's routes to the other.
//! Reached through the dialect `V0_3`.

use serde_json::{Value, json};

use super::{
    V0_3, calls, card,
    objects::{self, PAYLOADS, items, payload_of, put, take},
};
use crate::a2a::model::{
    Binding, Codec,
    Encoding::{self, Proto, Tagged},
    Operation::{self, *},
    Written,
    json_schema::{JsonSchema, Parsed},
    spelling, state,
    view::{event_state, payload},
};

static SCHEMA: JsonSchema =
    JsonSchema::new(|| Parsed::new(include_str!("../../../../schemas/a2a/v0.3.schema.json")));

pub struct Translator;

impl Codec for Translator {
    fn schema(&self) -> &'static JsonSchema {
        &SCHEMA
    }

    fn encoding(&self, binding: Binding) -> Encoding {
        match binding {
            Binding::JsonRpc => Tagged,
            Binding::Grpc | Binding::HttpJson => Proto,
        }
    }

    fn requests(&self, binding: Binding, operation: Operation, params: &Value) -> Vec<Value> {
        calls::alternatives(binding, operation, params)
    }

    fn read_request(&self, encoding: Encoding, operation: Operation, request: Value) -> Value {
        calls::read(encoding, operation, request)
    }

    fn write_reply(
        &self,
        binding: Binding,
        encoding: Encoding,
        operation: Operation,
        mut reply: Value,
    ) -> Value {
        match operation {
            SendMessage | SendStreamingMessage | SubscribeToTask => {
                let ends = event_state(&reply).is_some_and(|now| {
                    state::is_terminal(now)
                        || (now == state::INPUT_REQUIRED && operation.sends_message())
                });
                if let Some(update) = reply
                    .get_mut("statusUpdate")
                    .filter(|it| it.get("final").is_none())
                {
                    put(update, "final", ends);
                }
                let Some((member, _)) = payload(&reply) else {
                    return reply;
                };
                objects::write_payload(member, &mut reply[member], encoding);
                if binding == Binding::JsonRpc {
                    return reply[member].take();
                }
            }
            GetTask | CancelTask => objects::write_payload("task", &mut reply, encoding),
            CreatePushConfig | GetPushConfig => objects::write_config(&mut reply, encoding),
            ListPushConfigs => {
                for config in items(&mut reply, "configs") {
                    objects::write_config(config, encoding);
                }
                if encoding == Tagged {
                    return take(&mut reply, "configs").unwrap_or(json!([]));
                }
            }
            DeletePushConfig if binding == Binding::JsonRpc => return Value::Null,
            GetExtendedAgentCard => card::write(&mut reply, encoding),
            DeletePushConfig | ListTasks => {}
        }
        reply
    }

    fn written(&self, binding: Binding, operation: Operation, reply: &Value) -> Written {
        let tagged = |definition| Written::Tagged {
            definition,
            member: None,
        };
        if !is_tagged(binding, operation, reply) {
            return Written::Proto(match (operation, reply) {
                // §7.7 has a bare array on HTTP+JSON.
                (ListPushConfigs, Value::Array(_)) => json!({"configs": reply}),
                _ => reply.clone(),
            });
        }
        match operation {
            SendMessage | SendStreamingMessage | SubscribeToTask => {
                let wrapped = payload(reply)
                    .filter(|_| binding != Binding::JsonRpc && reply.get("kind").is_none());
                let index = payload_of(wrapped.map_or(reply, |(_, inner)| inner));
                match index.filter(|index| operation.streams() || *index < 2) {
                    Some(index) => Written::Tagged {
                        definition: PAYLOADS[index].2,
                        member: wrapped.map(|(member, _)| member),
                    },
                    None if operation.streams() => Written::Unknown(
                        "an object whose kind is task, message, status-update or artifact-update",
                    ),
                    None => Written::Unknown("an object whose kind is task or message"),
                }
            }
            GetTask | CancelTask | ListTasks => tagged("Task"),
            CreatePushConfig | GetPushConfig => tagged("TaskPushNotificationConfig"),
            ListPushConfigs => tagged("TaskPushNotificationConfigs"),
            DeletePushConfig => tagged("Nothing"),
            GetExtendedAgentCard => tagged("AgentCard"),
        }
    }

    fn read_reply(
        &self,
        binding: Binding,
        operation: Operation,
        reply: &Value,
        index: usize,
    ) -> Value {
        let (mut reply, encoding) = match self.written(binding, operation, reply) {
            Written::Proto(mut reply) => {
                spelling::normalize(&V0_3, V0_3.rpc(operation).output().name(), &mut reply);
                (reply, Proto)
            }
            Written::Tagged { definition, member } => {
                let mut inner = member.map_or(reply, |member| &reply[member]).clone();
                SCHEMA.tidy(definition, &mut inner, "");
                (inner, Tagged)
            }
            Written::Unknown(_) => (reply.clone(), Tagged),
        };
        match operation {
            SendMessage | SendStreamingMessage | SubscribeToTask => {
                reply = read_event(reply, encoding);
                if operation == SendStreamingMessage && index == 0 {
                    open_with_task(&mut reply);
                }
            }
            GetTask | CancelTask => objects::read_payload("task", &mut reply, encoding),
            CreatePushConfig | GetPushConfig => objects::read_config(&mut reply),
            ListPushConfigs => {
                if reply.is_array() {
                    reply = json!({"configs": reply});
                }
                items(&mut reply, "configs")
                    .iter_mut()
                    .for_each(objects::read_config);
            }
            DeletePushConfig => reply = json!({}),
            GetExtendedAgentCard => card::read(&mut reply),
            ListTasks => {}
        }
        reply
    }

    /// A task, as in the example of §9.5.
    fn write_delivery(&self, mut event: Value) -> Option<Value> {
        open_with_task(&mut event);
        let mut task = take(&mut event, "task")?;
        take(&mut task, "final");
        objects::write_payload("task", &mut task, Tagged);
        Some(task)
    }

    /// 0.3 does not fix the body, so it is read in any form that it has.
    fn read_delivery(&self, body: &Value) -> Value {
        let mut body = body.clone();
        let wrapper = payload(&body).map(|(member, _)| member);
        let object = match wrapper {
            Some(member) => &mut body[member],
            None => &mut body,
        };
        if let Some(index) = payload_of(object) {
            SCHEMA.tidy(PAYLOADS[index].2, object, "");
        }
        read_event(body, Tagged)
    }

    fn is_own_card(&self, card: &Value) -> bool {
        card.get("url").is_some() || card.get("additionalInterfaces").is_some()
    }

    fn read_card(&self, card: &Value) -> Value {
        let mut card = card.clone();
        SCHEMA.tidy("AgentCard", &mut card, "");
        card::read(&mut card);
        card
    }

    fn write_card(&self, encoding: Encoding, mut card: Value) -> Value {
        card::write(&mut card, encoding);
        card
    }

    fn path(&self, binding: Binding, operation: Option<Operation>, at: &str) -> String {
        if let Some(in_card) = card::path(at) {
            return in_card;
        }
        let mut steps: Vec<String> = at.split('.').map(str::to_owned).collect();
        let name = |step: &str| step.split('[').next().unwrap_or_default().to_owned();
        let first = usize::from(matches!(&*name(&steps[0]), "events" | "deliveries"));
        let is_proto = self.encoding(binding) == Proto;
        let config = match operation {
            Some(CreatePushConfig | GetPushConfig) => Some(0),
            _ => steps[0].starts_with("configs[").then_some(1),
        };
        let is_inner = |step: &String| matches!(&**step, "id" | "url" | "token" | "authentication");
        if let Some(index) = config.filter(|index| steps.get(*index).is_some_and(is_inner)) {
            steps.insert(index, "pushNotificationConfig".into());
        }
        if let [.., part, member] = &mut steps[..]
            && name(part) == "parts"
        {
            *member = in_file(member, is_proto).to_owned();
        }
        if is_proto {
            for index in 1..steps.len() {
                if matches!(&*name(&steps[index - 1]), "message" | "history") {
                    steps[index] = steps[index].replacen("parts", "content", 1);
                }
            }
        } else if steps
            .get(first)
            .is_some_and(|step| PAYLOADS.iter().any(|it| it.0 == step))
        {
            steps.remove(first);
        } else if let Some(index) = steps[0].strip_prefix("configs") {
            steps[0] = index.to_owned();
        }
        match steps.join(".") {
            whole if whole.is_empty() && !at.is_empty() => "response".into(),
            path => path,
        }
    }

    fn words(&self, binding: Binding) -> Vec<(String, String)> {
        let mut words = vec![
            ("returnImmediately false".into(), "blocking true".into()),
            ("returnImmediately".into(), "blocking false".into()),
            (
                "extendedAgentCard".into(),
                "supportsAuthenticatedExtendedCard".into(),
            ),
            ("securityRequirements".into(), "security entries".into()),
        ];
        let names =
            Operation::ALL.map(|it| (it.name().into(), V0_3.route(it).name_on(binding).into()));
        words.extend(names);
        if self.encoding(binding) == Proto {
            words.push((state::CANCELED.into(), objects::CANCELLED.into()));
        } else {
            let enums = state::ALL.into_iter().chain(["ROLE_USER", "ROLE_AGENT"]);
            words.extend(enums.filter_map(|word| Some((word.into(), objects::tagged_word(word)?))));
        }
        words
    }
}

/// Where a part has what the common form has in this member.
fn in_file(member: &str, is_proto: bool) -> &str {
    match (member, is_proto) {
        ("raw", true) => "file.fileWithBytes",
        ("raw", false) => "file.bytes",
        ("url", true) => "file.fileWithUri",
        ("url", false) => "file.uri",
        ("filename", _) => "file.name",
        ("mediaType", _) => "file.mimeType",
        _ => member,
    }
}

fn is_tagged(binding: Binding, operation: Operation, reply: &Value) -> bool {
    match (binding, operation) {
        (Binding::JsonRpc, _) => true,
        (Binding::Grpc, _) | (_, DeletePushConfig) => false,
        (_, GetExtendedAgentCard) => card::is_tagged(reply),
        (_, CreatePushConfig | GetPushConfig) => reply.get("taskId").is_some(),
        (_, ListPushConfigs) => reply[0].get("taskId").is_some(),
        _ => [Some(reply), payload(reply).map(|(_, inner)| inner)]
            .into_iter()
            .flatten()
            .any(|object| object.get("kind").is_some()),
    }
}

/// A bare object gets the wrapper that the common form has.
fn read_event(mut event: Value, encoding: Encoding) -> Value {
    if let Some(index) = payload_of(&event).filter(|_| encoding == Tagged) {
        event = json!({PAYLOADS[index].0: event});
    }
    if let Some((member, _)) = payload(&event) {
        objects::read_payload(member, &mut event[member], encoding);
    }
    event
}

/// A stream of 0.3 may begin with a status update, which says all that a new task would.
fn open_with_task(event: &mut Value) {
    if let Some(mut update) = take(event, "statusUpdate") {
        objects::rename(&mut update, "taskId", "id");
        put(event, "task", update);
    }
}
