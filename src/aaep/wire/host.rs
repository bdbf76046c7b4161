//! Serves the producer's side of every dialect, for the reference producer and for `--listen`.

use std::{convert::Infallible, sync::Arc};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, RawQuery, State, WebSocketUpgrade, ws},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::{
    HttpLayout, PREFIX, SUBPROTOCOL,
    duplex::{self, Duplex, Ending, Framing, MAX_MESSAGE, Writer},
};

/// How a message reached the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// On the socket with this number.
    Socket(usize),
    /// By a POST whose answer belongs on the event stream.
    Posted,
    /// By a POST whose answer belongs in the body.
    Asked,
}

pub trait Host: Send + Sync + 'static {
    /// A stream or socket has opened, perhaps for a subscription. Gives it a number, or refuses it.
    fn attach(self: &Arc<Self>, writer: Writer, subscription: Option<&str>) -> Option<usize>;

    fn detach(&self, connection: usize, ending: Ending);

    /// Gives the answer for `Arrival::Asked`, if the message calls for one.
    fn receive(self: &Arc<Self>, arrival: Arrival, bytes: &[u8]) -> Option<Value>;
}

pub fn router<H: Host>(host: &Arc<H>, dialects: &[HttpLayout]) -> Router {
    let mut router = Router::new();
    if dialects.contains(&HttpLayout::Sessions) || dialects.contains(&HttpLayout::Messages) {
        router = router
            .route("/events", get(stream::<H, false>))
            .route("/messages", post(posted::<H>));
    }
    if dialects.contains(&HttpLayout::Sse) {
        router = router
            .route(&format!("{PREFIX}/subscriptions"), post(subscribe::<H>))
            .route(&format!("{PREFIX}/events"), get(stream::<H, true>))
            .route(&format!("{PREFIX}/replies"), post(asked::<H>));
    }
    if dialects.contains(&HttpLayout::Websocket) {
        router = router.route(&format!("{PREFIX}/ws"), any(socket::<H>));
    }
    let limited = router.layer(DefaultBodyLimit::max(2 * MAX_MESSAGE));
    limited.with_state(Arc::clone(host))
}

/// Tells the host when the client hangs up, which drops the body.
struct Attached<H: Host>(Arc<H>, usize);

impl<H: Host> Drop for Attached<H> {
    fn drop(&mut self) {
        self.0.detach(self.1, Ending::hung_up());
    }
}

async fn stream<H: Host, const NAMED: bool>(
    State(host): State<Arc<H>>,
    RawQuery(query): RawQuery,
) -> Response {
    let query = query.unwrap_or_default();
    let mut pairs = url::form_urlencoded::parse(query.as_bytes());
    let subscription = pairs.find(|(name, _)| name == "subscription_id");
    let framing = if NAMED {
        Framing::NamedEvents
    } else {
        Framing::Events
    };
    let (writer, written) = Writer::new(framing);
    let Some(number) = host.attach(writer, subscription.as_ref().map(|(_, id)| id.as_ref())) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let frames = stream::unfold((written, Attached(host, number)), |mut state| async move {
        Some((state.0.recv().await?, state))
    });
    let body = stream::iter([b": open\n\n".to_vec()])
        .chain(frames)
        .map(Ok::<_, Infallible>);
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, Body::from_stream(body)).into_response()
}

async fn posted<H: Host>(State(host): State<Arc<H>>, body: Bytes) -> Json<Value> {
    Json(
        host.receive(Arrival::Posted, &body)
            .unwrap_or(json!({"status": "received"})),
    )
}

async fn asked<H: Host>(State(host): State<Arc<H>>, body: Bytes) -> Response {
    match host.receive(Arrival::Asked, &body) {
        Some(answer) => Json(answer).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    }
}

async fn subscribe<H: Host>(State(host): State<Arc<H>>, body: Bytes) -> Response {
    let Some(answer) = host.receive(Arrival::Asked, &body) else {
        return StatusCode::BAD_REQUEST.into_response();
    };
    let Some(id) = answer["subscription_id"].as_str() else {
        return (StatusCode::BAD_REQUEST, Json(answer)).into_response();
    };
    let mut headers = HeaderMap::new();
    if let Ok(location) = format!("{PREFIX}/events?subscription_id={id}").parse() {
        headers.insert(header::LOCATION, location);
    }
    (StatusCode::CREATED, headers, Json(answer)).into_response()
}

async fn socket<H: Host>(State(host): State<Arc<H>>, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.protocols([SUBPROTOCOL]).read_buffer_size(16 << 10);
    let upgrade = upgrade
        .max_message_size(MAX_MESSAGE)
        .max_frame_size(MAX_MESSAGE);
    upgrade.on_upgrade(|socket| {
        let wrap = |bytes: Vec<u8>| match String::from_utf8(bytes) {
            Ok(text) => ws::Message::text(text),
            Err(error) => ws::Message::binary(error.into_bytes()),
        };
        let unwrap = |frame: ws::Message| {
            let carries = matches!(frame, ws::Message::Text(_) | ws::Message::Binary(_));
            carries.then(|| frame.into_data().to_vec())
        };
        converse(host, duplex::websocket(socket, wrap, unwrap))
    })
}

/// Hands a socket's messages to the host until it closes.
pub async fn converse<H: Host>(host: Arc<H>, Duplex { writer, mut reader }: Duplex) {
    let Some(number) = host.attach(writer, None) else {
        return;
    };
    while let Some(arrival) = reader.recv().await {
        match arrival {
            Ok(bytes) => drop(host.receive(Arrival::Socket(number), &bytes)),
            Err(ending) => return host.detach(number, ending),
        }
    }
}
