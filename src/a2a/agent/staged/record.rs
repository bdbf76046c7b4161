//! The outermost layers of a staged agent. They write down each request, the calls that it was read
//! as, and the answer as it went out. Installed by `staged`.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use futures_util::{FutureExt, StreamExt};
use http::StatusCode;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use super::{Orders, writing};
use crate::{
    a2a::{
        agent::{
            call::{Answer, Call, Cause, put_header},
            chain::Next,
            setup::{Memory, Setup},
            wire::{Body, Request, Response, Target},
        },
        model::{Binding, COMMON, ErrorKind, Operation},
    },
    engine::{self, Event, Exchange, Wire},
    net,
};

/// Ties a call to the request that it came in. It never leaves the agent.
const NUMBER_HEADER: &str = "x-tck-arrival";
/// A stream can last as long as its client likes.
const MOST_EVENTS: usize = 200;

/// One HTTP request, and what became of it.
#[derive(Clone)]
pub struct Arrival {
    pub request: Request,
    /// What it was read as: none if it names no operation, and several for a batch.
    pub calls: Vec<(Operation, Value)>,
    /// What an HTTP+JSON path had before its route, though the agent's own card has no tenant.
    pub path_tenant: Option<String>,
    pub error: Option<ErrorKind>,
    pub lacked_credentials: bool,
    exchange: Memory<Exchange>,
}

impl Arrival {
    /// With as much of the answer as has been written.
    pub fn exchange(&self) -> Exchange {
        self.exchange.with(|it| it.clone())
    }
}

/// The requests that have no answer yet, by their number.
type Open = Memory<HashMap<String, Arrival>>;

/// Reports a request once it has its answer, or its client has hung up.
struct Report {
    number: String,
    open: Open,
    sender: UnboundedSender<Arrival>,
}

impl Report {
    fn with<T>(&self, work: impl FnOnce(&mut Arrival) -> T) -> Option<T> {
        self.open.with(|open| open.get_mut(&self.number).map(work))
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        if let Some(arrival) = self.open.with(|open| open.remove(&self.number)) {
            self.sender.send(arrival).ok();
        }
    }
}

pub fn install(
    setup: &mut Setup,
    orders: &Memory<Orders>,
    sender: UnboundedSender<Arrival>,
    has_tls: bool,
) {
    let (open, count) = (Open::default(), AtomicU64::default());
    let (calls, orders, rest_path) = (open.clone(), orders.clone(), setup.profile.rest_path);
    let on_call = move |call, next| note_call(calls.clone(), call, next).boxed();
    setup.operation_layers.insert(0, Box::new(on_call));
    let on_request = move |mut request: Request, next| {
        let report = Report {
            number: count.fetch_add(1, Relaxed).to_string(),
            open: open.clone(),
            sender: sender.clone(),
        };
        open.with(|it| it.insert(report.number.clone(), arrival(&request, has_tls)));
        put_header(&mut request.headers, NUMBER_HEADER, &report.number);
        answer(report, orders.clone(), rest_path, request, next).boxed()
    };
    setup.wire_layers.insert(0, Box::new(on_request));
}

fn arrival(request: &Request, has_tls: bool) -> Arrival {
    let headers = net::header_list(&request.headers);
    let host = engine::header(&headers, "host").unwrap_or("127.0.0.1");
    let scheme = if has_tls { "https" } else { "http" };
    let mut url = format!("{scheme}://{host}{}", request.path);
    if !request.query.is_empty() {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        url = format!("{url}?{}", query.extend_pairs(&request.query).finish());
    }
    let label = match request.target {
        Target::Card => "card",
        _ => "request",
    };
    let exchange = Memory::<Exchange>::default();
    exchange.with(|it| {
        (it.wire, it.label) = (Wire::Inbound, label.to_owned());
        it.request = engine::Request {
            method: request.method.to_string(),
            url,
            headers: headers.into_iter().collect(),
            body: String::from_utf8_lossy(&request.body).into_owned(),
        };
    });
    Arrival {
        request: request.clone(),
        calls: Vec::new(),
        path_tenant: None,
        error: None,
        lacked_credentials: false,
        exchange,
    }
}

async fn note_call(open: Open, call: Call, next: Next<Call, Answer>) -> Answer {
    let exchange = open.with(|open| {
        let arrival = open.get_mut(call.header(NUMBER_HEADER)?)?;
        arrival.calls.push((call.operation, call.params.clone()));
        Some(arrival.exchange.clone())
    });
    let (exchange, is_grpc) = (exchange.unwrap_or_default(), call.binding == Binding::Grpc);
    exchange.with(|it| {
        it.label = call.operation.name().to_owned();
        if is_grpc {
            it.request.body = call.params.to_string();
        }
    });
    let (reply, began) = (next.run(call).await?, Instant::now());
    // Further out, gRPC's messages are bytes.
    Ok(match is_grpc {
        true => reply.map(move |it| add_event(&exchange, began.elapsed(), it.to_string())),
        false => reply,
    })
}

async fn answer(
    report: Report,
    orders: Memory<Orders>,
    rest_path: &str,
    request: Request,
    next: Next<Request, Response>,
) -> Response {
    let began = Instant::now();
    let operation = || report.with(|it| Some(it.calls.first()?.0)).flatten();
    let mut response = next.run(request.clone()).await;
    // Whether a tenant belongs there is for the suite to say, so such a request is served too.
    if response.status == StatusCode::NOT_FOUND
        && operation().is_none()
        && let Some((tenant, shorter)) = without_tenant(&request, rest_path)
    {
        let second = next.run(shorter).await;
        if operation().is_some() {
            report.with(|it| it.path_tenant = Some(tenant));
            response = second;
        }
    }
    let canned = operation().and_then(|it| orders.with(|orders| orders.answers.get(&it).cloned()));
    let canned = canned.unwrap_or_default();
    writing::finish(&mut response, &canned, &request);

    let exchange = report.with(|it| {
        let cause = response.error.as_ref().map(|error| &error.cause);
        it.error = response.error.as_ref().and_then(|error| error.kind());
        it.lacked_credentials = matches!(cause, Some(Cause::Unauthenticated(_)));
        it.exchange.clone()
    });
    let exchange = exchange.unwrap_or_default();
    exchange.with(|it| {
        it.duration = began.elapsed();
        it.response = Some(engine::Response {
            status: response.status.as_u16(),
            headers: net::header_list(&response.headers).into_iter().collect(),
            body: match &response.body {
                Body::Json(value) => value.to_string(),
                _ => canned.body.clone(),
            },
        });
        it.note = writing::remark(&canned);
    });
    let note = move |frame: &String| add_event(&exchange, began.elapsed(), frame.clone());
    response.map_body(|body| match body {
        Body::Events(events) => {
            writing::text(Body::frames(events).inspect(note).boxed(), canned.writes)
        }
        Body::Text(frames) => writing::text(frames.inspect(note).boxed(), canned.writes),
        other => other,
    });
    response
}

/// The first segment after the interface's path, and the request without it.
fn without_tenant(request: &Request, rest_path: &str) -> Option<(String, Request)> {
    let below = request.path.strip_prefix(rest_path)?.strip_prefix('/')?;
    let (tenant, route) = below.split_once('/')?;
    let is_meant = request.target == Target::Binding(Binding::HttpJson)
        && request.dialect == COMMON
        && !tenant.is_empty();
    let shorter = Request {
        path: format!("{rest_path}/{route}"),
        ..request.clone()
    };
    let tenant = percent_decode_str(tenant).decode_utf8_lossy().into_owned();
    is_meant.then_some((tenant, shorter))
}

fn add_event(exchange: &Memory<Exchange>, at: Duration, data: String) {
    exchange.with(|it| {
        if it.events.len() < MOST_EVENTS {
            let outgoing = true;
            it.events.push(Event { at, data, outgoing });
        }
    });
}
