//! The three bindings and the card, on one port. Each turns HTTP into a call, and the answer back.
//! The agent's HTTP server hands it each request.

pub mod grpc;
pub mod jsonrpc;
mod message;
pub mod rest;
pub mod versions;

use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use http::{Method, StatusCode, header};
use serde_json::Value;

pub use self::message::{Body, Request, Response, Target};
use super::{
    call::{Answer, Call, extensions_in},
    card::Published,
    chain::Next,
    profile::{Profile, media_type_fits},
};
use crate::a2a::model::{Binding, COMMON, Encoding};

pub const JSON: &str = "application/json";
pub const A2A_JSON: &str = "application/a2a+json";
pub const CARD_PATH: &str = "/.well-known/agent-card.json";
pub const KEYS_PATH: &str = "/.well-known/jwks.json";

/// The limit on a request body (§13.4), which is also gRPC's usual one.
const MAX_BODY: usize = 4 << 20;

pub type Operations = Next<Call, Answer>;

pub struct Front {
    pub profile: Profile,
    pub card: Published,
    pub operations: Operations,
    pub tls: bool,
}

impl Front {
    /// Reads a request whole, and finds out what it is aimed at. `None` if it is too large.
    pub async fn read(&self, request: axum::extract::Request) -> Option<Request> {
        let (head, body) = request.into_parts();
        let body = axum::body::to_bytes(body, MAX_BODY).await.ok()?;
        let query = head.uri.query().unwrap_or_default();
        let mut request = Request {
            target: Target::Nothing,
            dialect: COMMON,
            encoding: Encoding::Proto,
            method: head.method,
            path: head.uri.path().to_owned(),
            query: url::form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .collect(),
            headers: head.headers,
            body,
        };
        request.target = self.target_of(&request);
        (request.dialect, request.encoding) = versions::of(&self.profile, &request);
        Some(request)
    }

    fn target_of(&self, request: &Request) -> Target {
        let profile = &self.profile;
        let binding = match request.path.as_str() {
            CARD_PATH => return Target::Card,
            KEYS_PATH if profile.signs_card => return Target::Keys,
            _ if request.content_type().starts_with("application/grpc") => Binding::Grpc,
            path if path == profile.jsonrpc_path => Binding::JsonRpc,
            path if path.starts_with(&format!("{}/", profile.rest_path)) => Binding::HttpJson,
            _ => return Target::Nothing,
        };
        if profile.bindings.contains(&binding) {
            Target::Binding(binding)
        } else {
            Target::Nothing
        }
    }

    pub async fn respond(self: Arc<Self>, request: Request) -> Response {
        let (dialect, named) = (
            request.dialect,
            extensions_in(request.dialect, &request.headers),
        );
        let declared = self.profile.extensions.iter().map(|each| each.uri);
        let active: Vec<_> = declared.filter(|uri| named.contains(uri)).collect();
        let target = request.target;
        let mut response = match target {
            Target::Binding(Binding::Grpc) => grpc::serve(&self.operations, request).await,
            Target::Binding(Binding::JsonRpc) => jsonrpc::serve(&self.operations, request).await,
            Target::Binding(Binding::HttpJson) => {
                rest::serve(&self.operations, &self.profile, request).await
            }
            Target::Card => {
                let card = if dialect == COMMON {
                    &self.card.public
                } else {
                    &self.card.unversioned
                };
                let mut response = self.document(&request, card);
                if self.profile.dialects.len() > 1 {
                    response.set_header("vary", "A2A-Version");
                }
                response
            }
            Target::Keys => self.document(&request, &self.card.keys),
            Target::Nothing => rest::no_route(&request),
        };
        if !active.is_empty() {
            let (name, list) = (
                dialect
                    .rules
                    .extensions_header
                    .parse::<header::HeaderName>(),
                active.join(",").parse(),
            );
            response.headers.extend(name.ok().zip(list.ok()));
        }
        if !dialect.rules.has_error_details {
            versions::simplify_error(&mut response, target);
        }
        if self.tls {
            response.set_header("strict-transport-security", "max-age=300");
        }
        response
    }

    /// A document that stays the same while the agent runs, with the headers of §8.6.1.
    fn document(&self, request: &Request, document: &Value) -> Response {
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return rest::wrong_method(&["GET", "HEAD"]);
        }
        let etag = entity_tag(document);
        let header = |name| request.headers.get(name)?.to_str().ok();
        let is_ours = |tag: &str| tag.trim() == "*" || tag.trim().trim_start_matches("W/") == etag;
        let unchanged = match header(header::IF_NONE_MATCH) {
            Some(tags) => tags.split(',').any(is_ours),
            None => header(header::IF_MODIFIED_SINCE) == Some(&self.card.last_modified),
        };
        let mut response = if unchanged {
            Response::empty(StatusCode::NOT_MODIFIED)
        } else {
            Response::json(StatusCode::OK, JSON, document.clone())
        };
        response.set_header("cache-control", "public, max-age=300");
        response.set_header("etag", &etag);
        response.set_header("last-modified", &self.card.last_modified);
        response
    }
}

pub fn too_large() -> Response {
    let why = format!("a request body may have at most {MAX_BODY} bytes");
    rest::refusal(StatusCode::PAYLOAD_TOO_LARGE, &why)
}

fn entity_tag(document: &Value) -> String {
    let hash = digest(&SHA256, document.to_string().as_bytes());
    format!("\"{}\"", URL_SAFE_NO_PAD.encode(&hash.as_ref()[..12]))
}

fn is_json(content_type: &str) -> bool {
    media_type_fits(content_type, JSON) || media_type_fits(content_type, A2A_JSON)
}
