//! Bugs that a real client could have, one for each tested requirement. Each changes what passes
//! between two stages of the reference client. `agent-tck driver` turns them on by name.

use std::{collections::BTreeMap, sync::Mutex};

use reqwest::ClientBuilder;
use serde_json::{Value, json};

use self::Change::*;
use super::{
    binding_of,
    calls::{Incoming, Outgoing, Reading},
    refusal,
};
use crate::{
    a2a::{
        model::{
            Operation,
            view::{list, text},
        },
        scenario::nearest,
    },
    engine::{Fatal, header, lock, sort_by_key},
};

pub struct Fault {
    /// The ID of the requirement that it breaks.
    pub requirement: &'static str,
    pub name: &'static str,
    change: Change,
}

enum Change {
    /// The kit's line.
    Order(fn(&mut Value)),
    Connection(fn(ClientBuilder) -> ClientBuilder),
    CardRequest(fn(&mut Outgoing)),
    /// As it was served.
    Card(fn(&mut Value)),
    /// The interfaces to try, and the card that the call goes by.
    Choice(fn(&mut Vec<Value>, &mut Value)),
    Params(fn(Operation, &mut Value)),
    Request(fn(&mut Outgoing)),
    Answer(fn(&mut Incoming)),
    /// The body of a stream, as text.
    Sse(fn(&str) -> String),
    Read(fn(&mut Reading)),
    /// Every object in what was read.
    Objects(fn(&mut Value)),
    /// It refuses a payload whose JSON has this.
    Refuses(&'static str),
    /// The outcome, knowing the kit's line.
    Outcome(fn(&Value, &mut Value)),
}

const fn fault(requirement: &'static str, name: &'static str, change: Change) -> Fault {
    Fault {
        requirement,
        name,
        change,
    }
}

#[rustfmt::skip]
pub const ALL: &[Fault] = &[
    fault("CL-CARD-001", "drops-the-provider", Card(|card| remove(card, "/provider"))),
    fault("CL-CARD-002", "drops-scopes", Card(|card| remove(card, "/securityRequirements/0/schemes/oauth/list"))),
    fault("CL-CARD-003", "caches-the-card-forever", Outcome(first_card_again)),
    fault("CL-CARD-004", "never-revalidates", CardRequest(|request| request.remove("if-none-match"))),
    fault("CL-CARD-005", "forgets-the-extended-card", Order(|order| {
        if order["op"] == "GetExtendedAgentCard" { remove(order, "/client") }
    })),
    fault("CL-SIGN-001", "verifies-without-the-skills", Card(|card| {
        if card.get("signatures").is_some() { remove(card, "/skills") }
    })),
    fault("CL-SIGN-002", "trusts-any-signature", Order(|order| remove(order, "/jwks"))),

    fault("CL-IFACE-001", "takes-the-last-interface", Choice(|usable, _| usable.reverse())),
    fault("CL-IFACE-002", "stops-at-an-unknown-binding", Choice(|usable, card| {
        if binding_of(&card["supportedInterfaces"][0]).is_none() { usable.clear() }
    })),
    fault("CL-IFACE-003", "trims-the-url", Request(|request| request.url = request.url.trim_end_matches('/').into())),
    fault("CL-IFACE-004", "doubles-the-slash", Request(|request| request.url = request.url.replace("/a2a/m", "/a2a//m"))),
    fault("CL-IFACE-005", "never-falls-back", Choice(|usable, _| usable.truncate(1))),
    fault("CL-TENANT-001", "cancels-without-the-tenant", Params(|operation, params| {
        if operation == Operation::CancelTask { remove(params, "/tenant") }
    })),
    fault("CL-TENANT-002", "has-a-default-tenant", Params(|_, params| fill(params, "/tenant", "default"))),
    fault("CL-VER-001", "names-no-version", Request(|request| request.remove("a2a-version"))),
    fault("CL-VER-002", "names-version-v1", Request(|request| request.set("a2a-version", "v1"))),
    fault("CL-VER-003", "names-a-patch-version", Request(|request| request.set("a2a-version", "1.0.1"))),
    fault("CL-VER-004", "compares-versions-as-text", Choice(|usable, _| usable.retain(|it| it["protocolVersion"] == "1.0"))),
    fault("CL-VER-005", "ignores-versions", Choice(|usable, card| *usable = list(card, "supportedInterfaces").to_vec())),
    fault("CL-CAP-001", "assumes-push", Choice(|_, card| card["capabilities"]["pushNotifications"] = true.into())),

    fault("CL-EXT-001", "names-no-extensions", Request(|request| request.remove("a2a-extensions"))),
    fault("CL-EXT-002", "a-header-for-each-extension", Request(|request| {
        let uris = header(&request.headers, "a2a-extensions").unwrap_or_default().to_owned();
        request.remove("a2a-extensions");
        request.headers.extend(uris.split_terminator(',').map(|uri| ("a2a-extensions".into(), uri.into())));
    })),
    fault("CL-AUTH-001", "streams-without-credentials", Order(|order| {
        if order["op"] == "SendStreamingMessage" { remove(order, "/credentials") }
    })),
    fault("CL-AUTH-002", "extended-card-without-credentials", Order(|order| {
        if order["op"] == "GetExtendedAgentCard" { remove(order, "/credentials") }
    })),
    fault("CL-TLS-001", "trusts-any-certificate", Connection(|builder| builder.tls_danger_accept_invalid_certs(true))),

    fault("CL-RPC-001", "no-jsonrpc-member", Request(|request| remove(&mut request.json, "/jsonrpc"))),
    fault("CL-RPC-002", "cancels-as-in-0.3", Request(|request| swap(&mut request.json, "CancelTask", "tasks/cancel"))),
    fault("CL-RPC-003", "jsonrpc-as-a2a-json", Request(|request| {
        if request.json.get("jsonrpc").is_some() { request.set("content-type", "application/a2a+json") }
    })),
    fault("CL-GRPC-001", "package-of-0.3", Request(|request| request.url = request.url.replace("/lf.a2a.", "/a2a."))),
    fault("CL-REST-001", "cancels-at-a-subpath", Request(|request| request.url = request.url.replace(":cancel", "/cancel"))),
    fault("CL-REST-002", "cancels-in-plain-text", Request(|request| {
        if request.url.ends_with(":cancel") { request.set("content-type", "text/plain") }
    })),
    fault("CL-REST-003", "snake-case-query", Request(|request| request.url = request.url.replace("pageSize=", "page_size="))),
    fault("CL-REST-004", "bare-slash-in-ids", Request(|request| request.url = request.url.replace("%2F", "/"))),
    fault("CL-REST-005", "bare-plus-in-the-query", Request(|request| request.url = request.url.replace("%2B", "+"))),

    fault("CL-DM-001", "snake-case-fields", Request(|request| swap(&mut request.json, "messageId", "message_id"))),
    fault("CL-DM-002", "lower-case-roles", Request(|request| swap(&mut request.json, "ROLE_USER", "user"))),
    fault("CL-DM-003", "times-with-an-offset", Params(|_, params| swap(params, "00Z", "00+00:00"))),
    fault("CL-DM-004", "no-role", Params(|_, params| remove(params, "/message/role"))),
    fault("CL-DM-005", "empty-url-in-text-parts", Request(|request| swap(&mut request.json, r#"{"text":"#, r#"{"url":"","text":"#))),
    fault("CL-DM-006", "booleans-as-strings", Request(|request| swap(&mut request.json, r#"ly":true"#, r#"ly":"true""#))),
    fault("CL-DM-007", "speaks-as-the-agent", Params(|_, params| swap(params, "ROLE_USER", "ROLE_AGENT"))),
    fault("CL-CALL-001", "cancel-returns-nothing", Outcome(|order, outcome| {
        if order["op"] == "CancelTask" && outcome["kind"] == "result" { outcome["value"] = json!({}) }
    })),
    fault("CL-PARAM-001", "drops-file-names", Params(|_, params| each_object(params, |it| remove(it, "/filename")))),
    fault("CL-PARAM-002", "always-waits", Params(|_, params| remove(params, "/configuration/returnImmediately"))),
    fault("CL-PARAM-003", "drops-a-zero-history-length", Params(|_, params| {
        if params["historyLength"] == 0 { remove(params, "/historyLength") }
    })),
    fault("CL-PARAM-004", "drops-the-status-filter", Params(|_, params| remove(params, "/status"))),
    fault("CL-PARAM-005", "drops-webhook-authentication", Params(|_, params| remove(params, "/authentication"))),
    fault("CL-PARAM-006", "has-a-default-history-length", Params(|operation, params| {
        if operation == Operation::GetTask && params["historyLength"].is_null() { params["historyLength"] = 10.into() }
    })),
    fault("CL-TASK-001", "makes-up-a-task-id", Params(|_, params| fill(params, "/message/taskId", "mine"))),
    fault("CL-TASK-002", "drops-references", Params(|_, params| remove(params, "/message/referenceTaskIds"))),
    fault("CL-CTX-001", "makes-up-a-context-id", Params(|_, params| fill(params, "/message/contextId", "mine"))),
    fault("CL-CTX-002", "unescapes-context-ids", Objects(|it| {
        if let Some(id) = it.get_mut("contextId") { swap(id, "%2F", "/") }
    })),

    fault("CL-READ-001", "expects-a-task", Read(|reading| {
        if reading.iter().flatten().any(|it| it.get("message").is_some()) { *reading = Err(refusal("no task")) }
    })),
    fault("CL-READ-002", "lacks-auth-required", Refuses("TASK_STATE_AUTH_REQUIRED")),
    fault("CL-READ-003", "data-must-be-an-object", Refuses(r#""data":["#)),
    fault("CL-READ-004", "drops-fractions", Objects(|it| {
        if let Some((seconds, _)) = text(it, "timestamp").split_once('.') { it["timestamp"] = format!("{seconds}Z").into() }
    })),
    fault("CL-READ-005", "refuses-a-written-default", Refuses(r#""append":false"#)),
    fault("CL-READ-006", "refuses-unknown-card-fields", Card(|card| {
        if card.get("later").is_some() { *card = Value::Null }
    })),
    fault("CL-READ-007", "fills-in-a-task-id", Objects(|it| {
        if it.get("status").is_some() && it.get("taskId").is_none() { fill(it, "/id", "unknown") }
    })),
    fault("CL-READ-008", "drops-history", Objects(|it| remove(it, "/history"))),
    fault("CL-READ-009", "drops-the-page-token", Objects(|it| remove(it, "/nextPageToken"))),
    fault("CL-READ-011", "refuses-null", Refuses(":null")),

    fault("CL-STREAM-001", "sorts-artifacts", Read(|reading| {
        let updates = reading.iter_mut().flat_map(|all| all.chunk_by_mut(|a, b| [a, b].iter().all(|it| it.get("artifactUpdate").is_some())));
        updates.for_each(|run| sort_by_key(run, |it| text(&it["artifactUpdate"]["artifact"], "artifactId").to_owned()));
    })),
    fault("CL-STREAM-002", "wants-a-terminal-state", Read(|reading| {
        let last = reading.as_ref().ok().and_then(|all| all.last());
        if last.is_some_and(|it| it["statusUpdate"]["status"]["state"] == "TASK_STATE_INPUT_REQUIRED") {
            *reading = Err(refusal("the stream ended early"));
        }
    })),
    fault("CL-STREAM-003", "drops-append", Objects(|it| remove(it, "/append"))),
    fault("CL-STREAM-004", "takes-a-break-for-the-end", Answer(|answer| answer.broke_off = false)),
    fault("CL-SSE-001", "splits-only-at-lf", Sse(|body| body.replace("\r\n", "\n").replace('\r', " "))),
    fault("CL-SSE-002", "takes-comments-for-data", Sse(|body| body.replace("\n: ", "\ndata: "))),
    fault("CL-SSE-003", "an-event-for-each-line", Sse(|body| body.replace("\ndata:", "\n\ndata:"))),
    fault("CL-SSE-004", "keeps-the-byte-order-mark", Sse(|body| body.replace('\u{feff}', "\u{fffd}"))),
    fault("CL-SSE-005", "splits-at-unicode-separators", Sse(|body| body.replace('\u{2028}', "\n"))),
    fault("CL-SSE-006", "lines-of-64-kib", Sse(|body| body.split_inclusive('\n').take_while(|it| it.len() < 1 << 16).collect())),
    fault("CL-SSE-007", "media-types-in-lower-case", Answer(|answer| {
        if !answer.content_type().starts_with("text/") { answer.headers.retain(|(name, _)| name != "content-type") }
    })),
    fault("CL-SSE-008", "obeys-the-charset", Answer(|answer| {
        if answer.content_type().contains("8859-1") { answer.body = String::from_iter(answer.body.iter().map(|it| char::from(*it))).into() }
    })),

    fault("CL-ERR-001", "an-error-ends-the-stream-quietly", Outcome(|order, outcome| {
        if order["op"] == "SubscribeToTask" && outcome["kind"] == "error" { *outcome = json!({"kind": "stream", "events": []}) }
    })),
    fault("CL-ERR-002", "lacks-the-last-error", Outcome(|_, outcome| {
        if outcome["errorCode"] == -32009 { remove(outcome, "/errorCode") }
    })),
    fault("CL-ERR-003", "stops-at-the-http-status", Answer(|answer| {
        if answer.status != 200 && answer.body.starts_with(br#"{"jsonrpc""#) { answer.body.clear() }
    })),
    fault("CL-ERR-004", "untyped-stream-errors", Outcome(|order, outcome| {
        if order["op"] == "SendStreamingMessage" { remove(outcome, "/errorCode") }
    })),
    fault("CL-ERR-005", "hides-a-gateway", Read(|reading| {
        if let Err((None, message)) = reading { *message = "unexpected token".into() }
    })),
];

fn remove(value: &mut Value, pointer: &str) {
    let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
    if let Some(Value::Object(members)) = value.pointer_mut(parent) {
        members.shift_remove(key);
    }
}

/// Sets a member that is missing.
fn fill(value: &mut Value, pointer: &str, text: &str) {
    let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
    if let Some(Value::Object(members)) = value.pointer_mut(parent) {
        members.entry(key).or_insert(text.into());
    }
}

/// Replaces text in the JSON.
fn swap(value: &mut Value, from: &str, to: &str) {
    *value = serde_json::from_str(&value.to_string().replace(from, to)).unwrap_or_default();
}

fn each_object(value: &mut Value, change: fn(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| each_object(it, change)),
        Value::Object(members) => {
            members.values_mut().for_each(|it| each_object(it, change));
            change(value);
        }
        _ => {}
    }
}

fn first_card_again(order: &Value, outcome: &mut Value) {
    static FIRST: Mutex<BTreeMap<String, Value>> = Mutex::new(BTreeMap::new());
    if let Some(client) = order["client"]
        .as_str()
        .filter(|_| outcome["kind"] == "card")
    {
        let mut first = lock(&FIRST);
        *outcome = first.entry(client.into()).or_insert(outcome.take()).clone();
    }
}

/// The faults of one client. Each method applies those of one stage.
pub(super) struct Faults(Vec<&'static Change>);

macro_rules! stages {
    ($($method:ident: $stage:ident($($argument:ident: $type:ty),*);)*) => {$(
        pub fn $method(&self, $($argument: $type),*) {
            for change in &self.0 {
                if let $stage(change) = change {
                    change($($argument),*);
                }
            }
        }
    )*};
}

impl Faults {
    /// By their own names, or by the IDs of their requirements.
    pub fn named(names: &[String]) -> Result<Self, Fatal> {
        let find = |typed: &String| {
            let is_meant = |it: &&Fault| {
                [it.name, it.requirement]
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(typed.trim()))
            };
            ALL.iter().find(is_meant).map(|it| &it.change).ok_or_else(|| {
                let near = nearest(typed, ALL.iter().map(|it| it.name));
                let hint = near.map(|name| format!("did you mean {name}? ")).unwrap_or_default();
                Fatal(format!("there is no fault {typed:?}; {hint}`agent-tck driver --list` names them all"))
            })
        };
        names.iter().map(find).collect::<Result<_, _>>().map(Self)
    }

    stages! {
        order: Order(order: &mut Value);
        card_request: CardRequest(request: &mut Outgoing);
        card: Card(card: &mut Value);
        choice: Choice(usable: &mut Vec<Value>, card: &mut Value);
        params: Params(operation: Operation, params: &mut Value);
        request: Request(request: &mut Outgoing);
        outcome: Outcome(order: &Value, outcome: &mut Value);
    }

    pub fn connection(&self, builder: ClientBuilder) -> ClientBuilder {
        self.0.iter().fold(builder, |builder, change| match change {
            Connection(change) => change(builder),
            _ => builder,
        })
    }

    pub fn answer(&self, answer: &mut Incoming) {
        for change in &self.0 {
            match change {
                Answer(change) => change(answer),
                Sse(change) if answer.is_stream() => {
                    answer.body = change(&String::from_utf8_lossy(&answer.body)).into();
                }
                _ => {}
            }
        }
    }

    pub fn reading(&self, reading: &mut Reading) {
        for change in &self.0 {
            match change {
                Read(change) => change(reading),
                Objects(change) => {
                    (reading.iter_mut().flatten()).for_each(|it| each_object(it, *change))
                }
                Refuses(part)
                    if reading
                        .iter()
                        .flatten()
                        .any(|it| it.to_string().contains(part)) =>
                {
                    *reading = Err(refusal(format!("cannot read {part}")));
                }
                _ => {}
            }
        }
    }
}
