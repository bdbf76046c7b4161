//! Legal differences on the wire: the codes of v1.0.0, media types, verbs and forms of SSE.
//! Listed in `variants::ALL`.

use std::convert::Infallible;

use futures_util::{StreamExt, stream};
use http::{HeaderMap, Method, StatusCode};
use http_body_util::StreamBody;
use hyper::body::Frame;
use serde_json::{Value, json};

use crate::a2a::{
    agent::{
        call::Error,
        catalog::{Variant, variant},
        json::{items_mut, push, set, take},
        profile::media_type_fits,
        setup::{Memory, Setup},
        tools::*,
        wire::{A2A_JSON, Body, JSON, Request, Response, rest},
    },
    model::{Operation, V1_0},
};

/// One request in so many is turned away.
const RATE_LIMIT: u32 = 150;

#[rustfmt::skip]
pub const VARIANTS: &[Variant] = &[
    variant("codes-of-1.0.0", "Maps errors to the gRPC and HTTP statuses of v1.0.0", |agent| {
        agent.only(GRPC).responses(|_, response| {
            if let Some(code) = a2a_error(response).and_then(|error| V1_0.error(error.kind()?).grpc.last()) {
                response.set_grpc_code(*code);
            }
        });
        agent.only(REST).responses(|_, response| {
            if let Some(status) = a2a_error(response).and_then(|error| V1_0.error(error.kind()?).http.last()) {
                response.set_rest_status(*status);
            }
        });
    }),
    variant("rest-plain-json", "Takes and sends only application/json on REST, as in v1.0.0", |agent| only_media_type(agent, JSON)),
    variant("rest-a2a-json", "Takes only application/a2a+json on REST", |agent| only_media_type(agent, A2A_JSON)),
    variant("charsets", "Adds a charset to every media type, in other letter case", |agent| {
        agent.only(JSON_BINDINGS).responses(|_, response| {
            if let Some(Ok(media_type)) = response.headers.get("content-type").map(|value| value.to_str()) {
                let with_charset = format!("{}; charset=UTF-8", media_type.replace("application", "Application"));
                response.set_header("content-type", &with_charset);
            }
        });
    }),
    variant("subscribe-by-post", "Answers a subscription by GET with 405", |agent| {
        refuse_subscribe(agent, Method::GET, StatusCode::METHOD_NOT_ALLOWED);
    }),
    variant("subscribe-by-get", "Answers a subscription by POST with 405", |agent| {
        refuse_subscribe(agent, Method::POST, StatusCode::METHOD_NOT_ALLOWED);
    }),
    variant("subscribe-by-get-404", "Answers a subscription by POST with a plain 404", |agent| {
        refuse_subscribe(agent, Method::POST, StatusCode::NOT_FOUND);
    }),
    variant("subscribe-by-get-501", "Answers a subscription by POST with 501", |agent| {
        refuse_subscribe(agent, Method::POST, StatusCode::NOT_IMPLEMENTED);
    }),
    variant("errors-in-streams", "Opens the stream first, and sends an error as its only frame", |agent| {
        agent.responses(|request, response| {
            if response.is_a2a_error() && asks_for_stream(request) {
                move_error_into_stream(response);
            }
        });
    }),
    variant("jsonrpc-http-statuses", "Sends JSON-RPC errors with HTTP 400, 404 or 500", |agent| {
        agent.only(JSONRPC).responses(|_, response| {
            if let Some(error) = response.error.clone() {
                response.status = rest::failure(error).status;
            }
        });
    }),
    variant("rest-errors-without-status", "Leaves `status` out of REST errors", |agent| {
        agent.only(REST).bodies(|body| drop(take(body, "/error/status")));
    }),
    variant("error-info-last", "Puts other details before the ErrorInfo", |agent| {
        agent.responses(|_, response| {
            if response.is_a2a_error() {
                prepend_detail(response);
            }
        });
    }),
    variant("jsonrpc-bare-errors", "Sends JSON-RPC errors without `data`, or with an object for an unknown method", |agent| {
        agent.only(JSONRPC).bodies(|body| {
            take(body, "/error/data");
            if body["error"]["code"] == -32601 {
                body["error"]["data"] = json!({"method": "unknown"});
            }
        });
    }).departs_from(&["JSONRPC-ERR-003", "JSONRPC-ERR-007"]),
    variant("sse-multiline", "Splits each event over several `data:` lines", |agent| {
        agent.sse_text(|frame| {
            let data = frame.strip_prefix("data: ").and_then(|data| serde_json::from_str::<Value>(data).ok());
            data.map_or(frame, |data| format!("data: {}\n\n", format!("{data:#}").replace('\n', "\ndata: ")))
        });
    }),
    variant("sse-fields", "Sends comments, `id`, `retry` and `event` in its streams", |agent| {
        agent.sse_text(|frame| format!(": ping\n\nretry: 3000\n\nid: {}\nevent: message\n: note\n{frame}", frame.len()));
    }),
    variant("sse-crlf", "Ends the lines of its streams with CRLF", |agent| agent.sse_text(|frame| frame.replace('\n', "\r\n"))),
    variant("sse-cr", "Ends the lines of its streams with CR", |agent| agent.sse_text(|frame| frame.replace('\n', "\r"))),
    variant("sse-no-space", "Writes no space after `data:`", |agent| agent.sse_text(|frame| frame.replacen("data: ", "data:", 1))),
    variant("sse-bom-in-pieces", "Starts each stream with a byte order mark, and writes events in small pieces", |agent| {
        agent.responses(|_, response| {
            response.map_body(|body| match body {
                Body::Events(events) => {
                    let frames = stream::iter(["\u{feff}".to_owned()]).chain(Body::frames(events));
                    Body::Text(frames.flat_map(|frame| stream::iter(in_pieces(&frame))).boxed())
                }
                other => other,
            });
        });
    }),
    variant("rate-limited", "Now and then answers 429 with Retry-After", |agent| {
        let count = Memory::<u32>::default();
        agent.only(JSON_BINDINGS).intercept(move |_| {
            let turned_away = count.with(|count| {
                *count = (*count + 1) % RATE_LIMIT;
                *count == 0
            });
            turned_away.then(|| {
                let mut response = rest::refusal(StatusCode::TOO_MANY_REQUESTS, "too many requests");
                response.set_header("retry-after", "1");
                response
            })
        });
    }),
    variant("whole-numbers-as-floats", "Writes a JSON-RPC `id` of 5 as 5.0, and the code of an error likewise", |agent| {
        agent.only(JSON_BINDINGS).bodies(write_floats);
        agent.sse_data(write_floats);
    }),
];

fn write_floats(body: &mut Value) {
    for pointer in ["/id", "/error/code"] {
        // Only numbers that a float holds exactly.
        let small = body.pointer(pointer).and_then(Value::as_i64);
        if let Some(number) = small.filter(|number| number.unsigned_abs() < 1 << 53) {
            set(body, pointer, number as f64);
        }
    }
}

fn a2a_error(response: &Response) -> Option<&Error> {
    response.error.as_ref().filter(|_| response.is_a2a_error())
}

fn only_media_type(agent: &mut Setup, media_type: &'static str) {
    agent
        .only(REST)
        .responses(move |_, response| response.set_json_type(media_type));
    agent.intercept(move |request| {
        let fits = request.body.is_empty() || media_type_fits(request.content_type(), media_type);
        (!fits).then(|| {
            rest::refusal(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                &format!("send {media_type}"),
            )
        })
    });
}

fn refuse_subscribe(agent: &mut Setup, method: Method, status: StatusCode) {
    agent.only(REST).intercept(move |request| {
        let refused = request.method == method && request.path.ends_with(":subscribe");
        refused.then(|| rest::refusal(status, "no such route"))
    });
}

fn asks_for_stream(request: &Request) -> bool {
    let method = request.json()["method"].take();
    [Operation::SendStreamingMessage, Operation::SubscribeToTask]
        .into_iter()
        .any(|operation| {
            let rest_verb = V1_0
                .route(operation)
                .path
                .rsplit(':')
                .next()
                .unwrap_or_default();
            method == V1_0.route(operation).method
                || request.path.ends_with(V1_0.route(operation).method)
                || request.path.ends_with(&format!(":{rest_verb}"))
        })
}

fn move_error_into_stream(response: &mut Response) {
    if let Body::Json(error) = &response.body {
        *response = Response::events(stream::iter([error.clone()]).boxed());
        return;
    }
    let mut trailers = HeaderMap::new();
    for name in ["grpc-status", "grpc-message", "grpc-status-details-bin"] {
        if let Some(value) = response.headers.remove(name) {
            trailers.insert(name, value);
        }
    }
    let frames = stream::iter([Ok::<_, Infallible>(Frame::<bytes::Bytes>::trailers(
        trailers,
    ))]);
    response.body = Body::Opaque(axum::body::Body::new(StreamBody::new(frames)));
}

fn prepend_detail(response: &mut Response) {
    const REQUEST_INFO: &str = "type.googleapis.com/google.rpc.RequestInfo";
    response.edit_json(|body| {
        for pointer in ["/error/data", "/error/details"] {
            if body.pointer(pointer).is_some() {
                push(
                    body,
                    pointer,
                    json!({"@type": REQUEST_INFO, "requestId": "r-1"}),
                );
                items_mut(body, pointer).reverse();
            }
        }
    });
    response.edit_grpc_details(|status| {
        status.details.push(Default::default());
        status.details.reverse();
        status.details[0].type_url = REQUEST_INFO.into();
    });
}

fn in_pieces(frame: &str) -> Vec<String> {
    let letters: Vec<char> = frame.chars().collect();
    letters.chunks(61).map(String::from_iter).collect()
}
