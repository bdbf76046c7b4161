//! Serves the reference producer over HTTP, for `aaep serve producer`.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Request, State},
    http::{Method, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{Fault, dispatcher::Dispatcher};
use crate::{
    aaep::{
        rule::Rule,
        wire::{HttpLayout, MANIFEST_PATH, host},
    },
    engine::Fatal,
    net::server,
};

#[derive(Clone, Debug)]
pub struct Options {
    pub fault: Fault,
    pub dialects: Vec<HttpLayout>,
    /// The bearer token that every request must carry.
    pub token: Option<String>,
    /// Seconds that a confirmation or clarification stays open.
    pub open_for: u64,
}

/// The future serves until it is dropped.
pub fn serve(
    listener: TcpListener,
    options: Options,
) -> Result<impl Future<Output = ()> + Send + use<>, Fatal> {
    let dispatcher = Dispatcher::new(options.clone())?;
    let mut own = Router::new().route(MANIFEST_PATH, get(manifest));
    // Appendix B has no way to start a session, so it borrows this one.
    if options.dialects.contains(&HttpLayout::Sessions)
        || options.dialects.contains(&HttpLayout::Sse)
    {
        own = own.route("/sessions", post(start));
    }
    let router = host::router(&dispatcher, &options.dialects).merge(own.with_state(dispatcher));
    let guarded = router.layer(middleware::from_fn_with_state(Arc::new(options), guard));
    Ok(server::serve(listener, guarded, None))
}

async fn guard(State(options): State<Arc<Options>>, request: Request, next: Next) -> Response {
    let shown = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok());
    let known = options.token.is_none()
        || shown.and_then(|value| value.strip_prefix("Bearer ")) == options.token.as_deref();
    let path = request.uri().path();
    let reply = request.method() == Method::POST
        && (path.ends_with("/replies") || path.ends_with("/messages"));
    let waved_through = options.fault.is(Rule::Authenticated)
        || (reply && options.fault.is(Rule::ReplyAuthenticated));
    if !known && !waved_through {
        return (
            StatusCode::UNAUTHORIZED,
            [(header::WWW_AUTHENTICATE, "Bearer")],
        )
            .into_response();
    }
    let stream = path.ends_with("/events");
    let mut response = next.run(request).await;
    if stream && options.fault.is(Rule::EventStreamType) {
        response.headers_mut().insert(
            header::CONTENT_TYPE,
            header::HeaderValue::from_static("text/plain"),
        );
    }
    response
}

async fn start(
    State(dispatcher): State<Arc<Dispatcher>>,
    body: Bytes,
) -> (StatusCode, Json<Value>) {
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let Some(text) = body["user_message"].as_str() else {
        return (
            StatusCode::BAD_REQUEST,
            Json(json!({"error": "user_message must be a string"})),
        );
    };
    dispatcher.start(text);
    (StatusCode::ACCEPTED, Json(json!({"status": "started"})))
}

async fn manifest(State(dispatcher): State<Arc<Dispatcher>>) -> Response {
    match dispatcher.options.fault.manifest(dispatcher.manifest()) {
        Some(manifest) => Json(manifest).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
