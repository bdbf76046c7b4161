//! The rules that hold for every request of a client. Used with a driver and by `--listen`.

use serde_json::Value;

use crate::{
    a2a::{
        agent::staged::{Arrival, Request, Target},
        judge::{self, Findings},
        model::{
            Binding, COMMON, ErrorKind, Operation,
            view::{brief, clip, letters, text},
        },
    },
    engine::Failure,
    net::media_type,
};

pub struct Watcher {
    pub requirement: &'static str,
    pub bindings: &'static [Binding],
    /// What must arrive for it to pass.
    pub subject: &'static str,
    /// With a driver, scenarios test its requirement.
    pub only_listening: bool,
}

const ALL: &[Binding] = &Binding::ALL;
const JSON: &[Binding] = &[Binding::JsonRpc, Binding::HttpJson];
const JSONRPC: &[Binding] = &[Binding::JsonRpc];
const REST: &[Binding] = &[Binding::HttpJson];

const fn always(
    requirement: &'static str,
    bindings: &'static [Binding],
    subject: &'static str,
) -> Watcher {
    Watcher {
        requirement,
        bindings,
        subject,
        only_listening: false,
    }
}

const fn listening(requirement: &'static str, subject: &'static str) -> Watcher {
    Watcher {
        only_listening: true,
        ..always(requirement, ALL, subject)
    }
}

pub const WATCHERS: &[Watcher] = &[
    always("CL-IFACE-003", JSON, "request"),
    listening("CL-TENANT-001", "call to an interface with a tenant"),
    always(
        "CL-TENANT-002",
        ALL,
        "call to an interface without a tenant",
    ),
    always("CL-VER-001", ALL, "request"),
    always("CL-VER-002", ALL, "A2A-Version"),
    always("CL-VER-003", ALL, "A2A-Version"),
    listening("CL-VER-005", "A2A-Version"),
    listening("CL-CAP-001", "call that needs a capability"),
    always("CL-EXT-002", ALL, "A2A-Extensions"),
    listening("CL-AUTH-001", "call that needs credentials"),
    always("CL-RPC-001", JSONRPC, "request"),
    always("CL-RPC-002", JSONRPC, "method name"),
    always("CL-RPC-003", JSONRPC, "request"),
    always("CL-GRPC-001", &[Binding::Grpc], "call"),
    always("CL-REST-001", REST, "request"),
    always("CL-REST-002", REST, "request with a body"),
    always("CL-REST-003", REST, "GET or DELETE"),
    always("CL-DM-001", JSON, "call"),
    always("CL-DM-002", JSON, "enum value"),
    always("CL-DM-003", JSON, "timestamp"),
    always("CL-DM-004", ALL, "required field"),
    always("CL-DM-005", ALL, "part"),
    always("CL-DM-006", JSON, "field"),
    always("CL-DM-007", ALL, "message"),
    listening("CL-TASK-001", "message"),
];

/// A request to an interface of 1.0, with what the watchers found.
pub struct Judged {
    pub findings: Findings,
    /// The parameters of its calls, with misspellings corrected.
    pub calls: Vec<(Operation, Value)>,
}

/// None for a request that is no attempt at a call, such as one for the card.
pub fn binding_of(request: &Request) -> Option<Binding> {
    let looks_like_rest = |path: &str| {
        let marks = ["/message:", "/tasks", "/extendedAgentCard"];
        marks.iter().any(|mark| path.contains(mark))
    };
    let has = |name: &str, part: &str| {
        let value = request.headers.get(name).and_then(|it| it.to_str().ok());
        value.is_some_and(|it| it.contains(part))
    };
    // Someone opens the address in a browser, or a monitor probes it.
    let is_visit = || {
        let is_page = has("accept", "application/xhtml+xml") || has("sec-fetch-mode", "navigate");
        let names_method = request.query.iter().any(|(name, _)| name == "method");
        (request.method == "GET" || request.method == "HEAD")
            && request.body.is_empty()
            && version_of(request).is_none()
            && (is_page || !(names_method || looks_like_rest(&request.path)))
    };
    match request.target {
        _ if is_visit() => None,
        // A browser asks this before a call, and names no version.
        _ if request.method == "OPTIONS" => None,
        Target::Card | Target::Keys => None,
        _ if request.content_type().starts_with("application/grpc") => Some(Binding::Grpc),
        Target::Binding(Binding::JsonRpc) => Some(Binding::JsonRpc),
        _ if request.json().get("jsonrpc").is_some() => Some(Binding::JsonRpc),
        // With the routes at the root, any stray path would seem to be one of them.
        _ if request.method == "GET" && request.path.starts_with("/.well-known/") => None,
        Target::Binding(binding) => Some(binding),
        Target::Nothing => looks_like_rest(&request.path).then_some(Binding::HttpJson),
    }
}

/// The version that a request names, and whether that is in its query.
pub fn version_of(request: &Request) -> Option<(String, bool)> {
    let header = request.headers.get("a2a-version");
    let header = header.map(|it| (String::from_utf8_lossy(it.as_bytes()).into_owned(), false));
    let mut query = request.query.iter();
    let query = query.find(|(name, _)| name.eq_ignore_ascii_case("a2a-version"));
    let named = header.or(query.map(|(_, value)| (value.clone(), true)));
    named.filter(|(value, _)| !value.trim().is_empty())
}

/// `interface` is the entry of `card` that the request came to.
pub fn judge(arrival: &Arrival, binding: Binding, card: &Value, interface: &Value) -> Judged {
    let (request, mut findings) = (&arrival.request, Findings::default());
    service_parameters(request, &mut findings);
    if request.target == Target::Binding(binding) {
        findings.saw("CL-IFACE-003");
        match binding {
            Binding::JsonRpc => jsonrpc(request, &mut findings),
            Binding::HttpJson => rest(arrival, &mut findings),
            Binding::Grpc => grpc(arrival, &mut findings),
        }
    } else {
        let expected = format!("the URL of a {} interface in the card", binding.card_name());
        let failure = Failure::new("the URL", expected, clip(&request.path));
        let is_grpc = binding == Binding::Grpc;
        findings.unreadable(
            if is_grpc {
                "CL-GRPC-001"
            } else {
                "CL-IFACE-003"
            },
            failure,
        );
    }
    let mut calls = Vec::new();
    for (operation, params) in &arrival.calls {
        let params = data_model(request, binding, *operation, params, &mut findings);
        tenant(arrival, &params, text(interface, "tenant"), &mut findings);
        conduct(arrival, *operation, &params, card, &mut findings);
        calls.push((*operation, params));
    }
    Judged { findings, calls }
}

fn service_parameters(request: &Request, findings: &mut Findings) {
    const AT: &str = "header A2A-Version";
    let version = version_of(request);
    findings.check("CL-VER-001", version.is_some(), || {
        Failure::new(AT, "1.0", "none, which an agent must take for 0.3")
    });
    if let Some((version, is_in_query)) = version {
        let is_number = |it: &str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit());
        let numbers = Vec::from_iter(version.trim().split('.'));
        let is_well_formed =
            matches!(numbers.len(), 2 | 3) && numbers.iter().all(|it| is_number(it));
        let failure = || {
            Failure::new(
                AT,
                "Major.Minor, as in 1.0",
                format!("{:?}", clip(&version)),
            )
        };
        findings.check("CL-VER-002", is_well_formed, failure);
        if is_well_formed {
            findings.check("CL-VER-003", numbers.len() == 2, failure);
        }
        if is_in_query {
            let note = "A2A-Version came in the query. §3.6.1 allows that; §9.2 and §11.2 ask for a header";
            findings.notes.push(note.into());
        }
    }
    let lines = request.headers.get_all("a2a-extensions").iter().count();
    if lines > 0 {
        findings.check("CL-EXT-002", lines == 1, || {
            let expected = "one header, with commas between the URIs";
            Failure::new(
                "header A2A-Extensions",
                expected,
                format!("{lines} headers"),
            )
        });
    }
}

fn wrong_media_type(request: &Request, expected: &str) -> Failure {
    let got = format!("{:?}", clip(request.content_type()));
    Failure::new("header Content-Type", expected, got)
}

fn jsonrpc(request: &Request, findings: &mut Findings) {
    findings.saw("CL-RPC-003");
    if request.method != "POST" {
        let failure = Failure::new("method", "POST", request.method.as_str());
        return findings.unreadable("CL-RPC-003", failure);
    }
    let failure = wrong_media_type(request, "application/json");
    match media_type(request.content_type()).as_str() {
        "application/json" => {}
        // The agent reads this one all the same.
        "application/a2a+json" => findings.violate("CL-RPC-003", failure),
        _ => findings.unreadable("CL-RPC-003", failure),
    }
    let body = request.json();
    let batch = body.as_array().filter(|batch| !batch.is_empty());
    for envelope in batch.map_or(std::slice::from_ref(&body), Vec::as_slice) {
        if !envelope.is_object() {
            let got = clip(&String::from_utf8_lossy(&request.body));
            let failure = Failure::new("body", "a JSON-RPC request object", got);
            return findings.unreadable("CL-RPC-001", failure);
        }
        findings.saw("CL-RPC-001");
        let (id, params) = (&envelope["id"], &envelope["params"]);
        let members = [
            ("jsonrpc", envelope["jsonrpc"] == "2.0", "\"2.0\""),
            (
                "id",
                id.is_string() || id.is_number(),
                "a string or a number",
            ),
            ("method", envelope["method"].is_string(), "a string"),
            (
                "params",
                params.is_object() || envelope.get("params").is_none(),
                "an object",
            ),
        ];
        for (name, _, expected) in members.into_iter().filter(|(_, holds, _)| !holds) {
            let got = envelope.get(name).map_or("no such member".into(), brief);
            findings.unreadable("CL-RPC-001", Failure::new(name, expected, got));
        }
        if let Some(method) = envelope["method"].as_str() {
            findings.saw("CL-RPC-002");
            if COMMON.operation(Binding::JsonRpc, method).is_none() {
                let expected = "a method of A2A 1.0, such as SendMessage";
                let failure = Failure::new("the method", expected, format!("{:?}", clip(method)));
                findings.unreadable("CL-RPC-002", failure);
            }
        }
    }
}

fn grpc(arrival: &Arrival, findings: &mut Findings) {
    findings.saw("CL-GRPC-001");
    if arrival.calls.is_empty() {
        let expected = format!("a method of {}, with its request message", COMMON.service);
        let got = match arrival.error {
            Some(ErrorKind::MethodNotFound) => clip(&arrival.request.path),
            _ => "bytes that are no such message".to_owned(),
        };
        findings.unreadable("CL-GRPC-001", Failure::new("the call", expected, got));
    }
}

fn rest(arrival: &Arrival, findings: &mut Findings) {
    let request = &arrival.request;
    let status = arrival.exchange().response.map(|response| response.status);
    findings.saw("CL-REST-001");
    if arrival.calls.is_empty() && matches!(status, Some(404 | 405)) {
        let got = format!("{} {}", request.method, clip(&request.path));
        let expected = "a verb and a path of §11.3, with each ID percent-encoded";
        return findings.unreadable("CL-REST-001", Failure::new("the route", expected, got));
    }
    if request.method == "POST" && !request.body.is_empty() {
        findings.saw("CL-REST-002");
        match media_type(request.content_type()).as_str() {
            "application/a2a+json" => {}
            "application/json" => findings.notes.push(
                "Bodies came as application/json, as in v1.0.0. §11.1 now recommends application/a2a+json".into(),
            ),
            _ => findings.unreadable("CL-REST-002", wrong_media_type(request, "application/a2a+json")),
        }
        if !request.json().is_object() {
            let got = clip(&String::from_utf8_lossy(&request.body));
            findings.unreadable("CL-DM-006", Failure::new("body", "a JSON object", got));
        }
    }
    let Some((operation, _)) = arrival.calls.first().filter(|_| request.method != "POST") else {
        return;
    };
    let has_fields = request.json().as_object().is_some_and(|it| !it.is_empty());
    findings.check("CL-REST-003", !has_fields, || {
        Failure::new(
            "body",
            "parameters in the path or the query",
            brief(&request.json()),
        )
    });
    let input = COMMON.rpc(*operation).input();
    for (name, _) in &request.query {
        let meant = input
            .fields()
            .find(|it| letters(it.json_name()) == letters(name));
        if let Some(field) = meant.filter(|field| field.json_name() != name) {
            let failure = Failure::new("the query", field.json_name(), clip(name));
            findings.unreadable("CL-REST-003", failure);
        }
    }
}

/// Holds a request message to the schema that agents' answers are held to. Gives it normalized.
fn data_model(
    request: &Request,
    binding: Binding,
    operation: Operation,
    params: &Value,
    findings: &mut Findings,
) -> Value {
    let is_query = binding == Binding::HttpJson && request.method != "POST";
    let own = |key| match key {
        "DM-SERIAL-001" => "CL-DM-001",
        "DM-SERIAL-002" | "DM-MSG-002" | "DM-TASK-002" if binding == Binding::Grpc => "CL-DM-004",
        "DM-SERIAL-002" | "DM-MSG-002" | "DM-TASK-002" => "CL-DM-002",
        "DM-SERIAL-003" => "CL-DM-003",
        "DM-PART-001" => "CL-DM-005",
        "DM-SERIAL-006" if is_query => "CL-REST-003",
        "DM-SERIAL-006" | "DM-PART-002" => "CL-DM-006",
        _ => "CL-DM-004",
    };
    let (found, params) = judge::request(operation, params.clone(), binding != Binding::Grpc);
    found.checked.iter().for_each(|key| findings.saw(own(key)));
    for violation in found.violations {
        findings.violate(own(violation.requirement), violation.failure);
    }
    params
}

fn tenant(arrival: &Arrival, params: &Value, declared: &str, findings: &mut Findings) {
    let in_query = arrival.request.query.iter();
    let in_query = in_query.filter(|(name, _)| name == "tenant");
    let mut given = Vec::from_iter(in_query.map(|(_, value)| value.as_str()));
    given.extend(arrival.path_tenant.as_deref());
    given.push(text(params, "tenant"));
    given.retain(|it| !it.is_empty());
    let wrong = given.iter().find(|it| **it != declared);
    let got = || wrong.map_or("none".into(), |it| format!("{:?}", clip(it)));
    if declared.is_empty() {
        findings.check("CL-TENANT-002", wrong.is_none(), || {
            let place = arrival
                .path_tenant
                .as_ref()
                .map(|_| ", before the route in the path");
            let got = got() + place.unwrap_or_default();
            Failure::new("tenant", "none, since the interface declares none", got)
        });
    } else {
        findings.check(
            "CL-TENANT-001",
            wrong.is_none() && !given.is_empty(),
            || {
                Failure::new(
                    "tenant",
                    format!("{declared:?}, as the interface declares"),
                    got(),
                )
            },
        );
    }
}

/// What a call shows of the application behind the client.
fn conduct(
    arrival: &Arrival,
    operation: Operation,
    params: &Value,
    card: &Value,
    findings: &mut Findings,
) {
    if let Some(capability) = operation.capability() {
        findings.check(
            "CL-CAP-001",
            card["capabilities"][capability] == true,
            || {
                let expected =
                    format!("no call that needs {capability}, which the card does not declare");
                Failure::new("the call", expected, operation.name())
            },
        );
    }
    if card.get("securityRequirements").is_some() || arrival.lacked_credentials {
        findings.check("CL-AUTH-001", !arrival.lacked_credentials, || {
            Failure::new(
                "the call",
                "credentials of a scheme in the card",
                "none that are valid",
            )
        });
    }
    if operation.sends_message() {
        let (role, task) = (
            text(&params["message"], "role"),
            text(&params["message"], "taskId"),
        );
        if matches!(role, "ROLE_USER" | "ROLE_AGENT") {
            findings.check("CL-DM-007", role == "ROLE_USER", || {
                Failure::new("message.role", "ROLE_USER", role)
            });
        }
        let is_unknown = !task.is_empty() && arrival.error == Some(ErrorKind::TaskNotFound);
        findings.check("CL-TASK-001", !is_unknown, || {
            let expected = "none, or the ID of a task that the agent made";
            Failure::new("message.taskId", expected, format!("{:?}", clip(task)))
        });
    }
}
