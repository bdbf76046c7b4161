//! Fills in a step's request, just before it is sent. Used by the executor.

use serde_json::{Map, Value};

use super::Executor;
use crate::{
    a2a::{
        binding::{Call, RawCall, Version},
        model::Operation,
        scenario::model::{CallStep, OperationRequest, RawBody, RawRequest, Request},
    },
    engine::{Halt, Headers, header},
};

pub enum Ready {
    Card,
    Call(Call),
    Raw(RawCall),
}

impl Executor<'_> {
    pub(super) fn prepare(&self, step: &CallStep) -> Result<Ready, Halt> {
        let headers = step
            .headers
            .iter()
            .map(|(name, value)| Ok((name.clone(), value.text(&self.values)?)));
        let headers = headers.collect::<Result<Headers, Halt>>()?;
        let identity = step.identity;
        Ok(match &step.request {
            Request::Card => Ready::Card,
            Request::Resume(_) | Request::Close(_) => {
                return Err(Halt::KitError("the stream is not open".to_owned()));
            }
            Request::Operation(request) => Ready::Call(Call {
                headers,
                identity,
                ..self.operation(request)?
            }),
            Request::Raw(request) => Ready::Raw(RawCall {
                identity,
                ..self.raw(request, headers)?
            }),
        })
    }

    fn operation(&self, request: &OperationRequest) -> Result<Call, Halt> {
        let mut params = request.params.render(&self.values)?;
        if !params.is_object() {
            return Err(Halt::KitError(format!(
                "a step's params must be an object, not {params}"
            )));
        }
        modernise(request.operation, &mut params);
        if let Some(intent) = request.intent {
            self.session.context().prompts.fill(intent, &mut params);
        }
        let mut call = Call::new(request.operation, params);
        if let Some(version) = &request.version {
            let version = version.text(&self.values)?;
            call.version = if version.is_empty() {
                Version::Absent
            } else {
                Version::Exactly(version)
            };
        }
        if let Some(uris) = &request.extensions {
            call.extensions = Some(
                uris.iter()
                    .map(|uri| uri.text(&self.values))
                    .collect::<Result<_, _>>()?,
            );
        }
        Ok(call)
    }

    fn raw(&self, request: &RawRequest, mut headers: Headers) -> Result<RawCall, Halt> {
        if matches!(request.body, RawBody::Json(_)) && header(&headers, "content-type").is_none() {
            headers.push(("Content-Type".to_owned(), "application/json".to_owned()));
        }
        Ok(RawCall {
            method: request.method.to_owned(),
            path: request.path.text(&self.values)?,
            headers,
            body: match &request.body {
                RawBody::Json(json) => json.render(&self.values)?.to_string().into_bytes(),
                RawBody::Text(text) => text.text(&self.values)?.into_bytes(),
                RawBody::Bytes(bytes) => bytes.clone(),
            },
            service_headers: request.service_headers,
            ..RawCall::default()
        })
    }
}

/// Rewrites the first draft's forms of `params` as the proto has them.
fn modernise(operation: Operation, params: &mut Value) {
    match operation {
        Operation::ListTasks | Operation::ListPushConfigs => rename(params, "cursor", "pageToken"),
        Operation::CreatePushConfig => flatten(params, "pushNotificationConfig"),
        _ if operation.sends_message() => {
            move_into(params, "message", ["taskId", "contextId"]);
            if let Some(configuration) = params.get_mut("configuration") {
                rename(
                    configuration,
                    "pushNotificationConfig",
                    "taskPushNotificationConfig",
                );
            }
            let parts = params
                .pointer_mut("/message/parts")
                .and_then(Value::as_array_mut);
            for part in parts.into_iter().flatten() {
                if let Some(file) = part.get_mut("file") {
                    rename(file, "name", "filename");
                }
                flatten(part, "file");
            }
        }
        _ => {}
    }
}

fn rename(value: &mut Value, old: &str, new: &str) {
    if let Some(object) = value.as_object_mut()
        && let Some(moved) = object.shift_remove(old)
    {
        object.entry(new).or_insert(moved);
    }
}

fn move_into(value: &mut Value, inner: &str, keys: [&str; 2]) {
    for key in keys {
        if value
            .get(inner)
            .is_some_and(|inner| inner.is_object() && inner.get(key).is_none())
            && let Some(moved) = value
                .as_object_mut()
                .and_then(|outer| outer.shift_remove(key))
        {
            value[inner][key] = moved;
        }
    }
}

fn flatten(value: &mut Value, key: &str) {
    let inner: Option<Map<_, _>> = value.get(key).and_then(Value::as_object).cloned();
    if let (Some(object), Some(inner)) = (value.as_object_mut(), inner) {
        object.shift_remove(key);
        object.extend(inner);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn first_draft_params_become_those_of_the_proto() {
        let cases = [
            (
                Operation::SendMessage,
                json!({"taskId": "t", "message": {}}),
                json!({"message": {"taskId": "t"}}),
            ),
            (
                Operation::ListTasks,
                json!({"cursor": "c"}),
                json!({"pageToken": "c"}),
            ),
            (
                Operation::CreatePushConfig,
                json!({"taskId": "t", "pushNotificationConfig": {"url": "u"}}),
                json!({"taskId": "t", "url": "u"}),
            ),
            (
                Operation::SendMessage,
                json!({"message": {"parts": [{"file": {"name": "a.txt", "raw": "YQ=="}}, {"data": {"file": {}}}, 7]}}),
                json!({"message": {"parts": [{"filename": "a.txt", "raw": "YQ=="}, {"data": {"file": {}}}, 7]}}),
            ),
        ];
        for (operation, mut params, modern) in cases {
            modernise(operation, &mut params);
            assert_eq!(params, modern);
        }
    }
}
