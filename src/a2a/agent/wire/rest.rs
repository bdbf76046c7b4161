//! The HTTP+JSON binding (§11). `wire` routes requests to it.

use http::{Method, StatusCode};
use percent_encoding::percent_decode_str;
use prost_reflect::Kind;
use serde_json::{Map, Value, json};

use super::{A2A_JSON, Operations, Request, Response, grpc, is_json, versions};
use crate::a2a::{
    agent::{call::Error, profile::Profile},
    model::{Binding, ErrorKind, Operation, V1_0},
};

type Fields = Map<String, Value>;

pub async fn serve(operations: &Operations, profile: &Profile, request: Request) -> Response {
    let path = request
        .path
        .strip_prefix(profile.rest_path)
        .unwrap_or_default();
    let tenant = if profile.tenant.is_some() && request.dialect.rules.has_tenants {
        "/{tenant}"
    } else {
        ""
    };
    let mut allowed = Vec::new();
    for operation in request.dialect.operations() {
        let route = request.dialect.route(operation);
        let (verb, template) = (route.verb, route.path);
        let Some(fields) = match_path(&format!("{tenant}{template}"), path) else {
            continue;
        };
        let verbs: &[&str] = match operation {
            Operation::SubscribeToTask => &["POST", "GET"],
            _ => &[verb],
        };
        if verbs.contains(&request.method.as_str()) {
            return perform(operations, &request, operation, fields).await;
        }
        allowed.extend(verbs);
    }
    if allowed.is_empty() {
        no_route(&request)
    } else {
        wrong_method(&allowed)
    }
}

/// The fields that a path gives, if it fits the template.
fn match_path(template: &str, path: &str) -> Option<Fields> {
    let mut fields = Fields::new();
    let mut segments = path.split('/');
    for pattern in template.split('/') {
        let segment = segments.next()?;
        match pattern
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'))
        {
            Some((name, verb)) => {
                // A bare colon starts a custom verb; one within an id comes percent-encoded.
                let value = segment.strip_suffix(verb)?;
                if value.is_empty() || value.contains(':') {
                    return None;
                }
                let value = percent_decode_str(value).decode_utf8_lossy();
                fields.insert(name.to_owned(), value.into());
            }
            None if pattern == segment => {}
            None => return None,
        }
    }
    segments.next().is_none().then_some(fields)
}

async fn perform(
    operations: &Operations,
    request: &Request,
    operation: Operation,
    from_path: Fields,
) -> Response {
    let mut params = if request.method != Method::POST || request.body.is_empty() {
        from_query(operation, &request.query)
    } else if !is_json(request.content_type()) {
        let why = format!("the Content-Type must be {A2A_JSON} or application/json");
        return refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, &why);
    } else {
        match serde_json::from_slice(&request.body) {
            Ok(fields) => {
                let read = request.read(operation, Value::Object(fields));
                read.as_object().cloned().unwrap_or_default()
            }
            Err(error) => {
                let why = format!("the body is not a JSON object: {error}");
                return failure(Error::new(ErrorKind::JsonParse, why));
            }
        }
    };
    params.extend(from_path);
    let call = request.call(Binding::HttpJson, operation, params.into());
    let media_type = request.dialect.rules.rest_media_types[0];
    match versions::run(operations, call, request.encoding).await {
        Ok(reply) => Response::reply(operation, reply, media_type, |payload| payload),
        Err(error) => failure(error),
    }
}

/// Types each value by its field (§11.5). One that does not fit stays text, for validation to refuse.
fn from_query(operation: Operation, query: &[(String, String)]) -> Fields {
    let message = V1_0.rpc(operation).input();
    let typed = |(name, text): &(String, String)| {
        let value = match message.get_field_by_json_name(name)?.kind() {
            Kind::Bool => text.parse::<bool>().ok().map(Value::from),
            Kind::Int32 | Kind::Enum(_) => text.parse::<i64>().ok().map(Value::from),
            _ => None,
        };
        Some((name.clone(), value.unwrap_or_else(|| text.as_str().into())))
    };
    query.iter().filter_map(typed).collect()
}

pub fn failure(error: Error) -> Response {
    let status = error.kind().map_or(401, |kind| V1_0.error(kind).http[0]);
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let mut object = json!({
        "code": status.as_u16(),
        "status": Binding::Grpc.show_code(grpc::code_of(&error) as i64),
        "message": error.message,
    });
    let details = error.details();
    if !details.is_empty() {
        object["details"] = details.into();
    }
    Response::json(status, A2A_JSON, json!({"error": object})).carrying(error)
}

/// A refusal by the HTTP server, before any operation is known.
pub fn refusal(status: StatusCode, why: &str) -> Response {
    let body = json!({"error": {"code": status.as_u16(), "message": why}});
    Response::json(status, A2A_JSON, body)
}

pub fn no_route(request: &Request) -> Response {
    let why = format!("nothing is served at {}", request.path);
    refusal(StatusCode::NOT_FOUND, &why)
}

pub fn wrong_method(allowed: &[&str]) -> Response {
    let allowed = allowed.join(", ");
    let why = format!("this path takes {allowed}");
    let mut response = refusal(StatusCode::METHOD_NOT_ALLOWED, &why);
    response.set_header("allow", &allowed);
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_custom_verb_is_never_part_of_an_id() {
        let id = |template, path| match_path(template, path).map(|fields| fields["id"].clone());
        assert_eq!(id("/tasks/{id}", "/tasks/a%3Ab%2F"), Some(json!("a:b/")));
        assert_eq!(
            id("/tasks/{id}:cancel", "/tasks/a:cancel"),
            Some(json!("a"))
        );
        assert_eq!(id("/tasks/{id}", "/tasks/a:cancel"), None);
        assert_eq!(id("/tasks/{id}", "/tasks/a/b"), None);
        assert_eq!(id("/tasks/{id}", "/tasks/"), None);
    }
}
