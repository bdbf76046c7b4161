//! Opens event streams and WebSockets, and posts messages, for the tests that connect out.

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::mpsc;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message as Frame,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};
use url::Url;

use super::{
    Log, SUBPROTOCOL, Task,
    duplex::{self, Duplex, Ending, MAX_MESSAGE, READ_AHEAD, Reader},
    retry::{Retries, Retry},
};
use crate::{
    engine::{Exchange, Request, Response, Wire, spawn},
    net::{Fetched, HttpRequest, HttpResponse, Identity, Net, NetError, NetErrorKind, loss, sse},
};

pub fn post(url: &Url, label: &str, body: &str) -> HttpRequest {
    let mut request = HttpRequest::new("POST", url.clone());
    request.set_header("Content-Type", "application/json");
    request.body = Bytes::copy_from_slice(body.as_bytes());
    request.label = label.into();
    request
}

pub fn get_events(url: &Url, identity: Identity) -> HttpRequest {
    let mut request = HttpRequest::new("GET", url.clone());
    request.set_header("Accept", "text/event-stream");
    request.set_header("Cache-Control", "no-cache");
    request.identity = identity;
    request.label = "event stream".into();
    request.untimed = true;
    request
}

/// Whether a gateway answered for a call or its connection broke, so that it may not have arrived.
pub fn is_lost(fetched: &Fetched) -> bool {
    match &fetched.answer {
        Ok((status, _)) => loss::is_gateway_status(*status),
        Err(error) => error.is_lost(),
    }
}

pub fn ending(error: NetError) -> Ending {
    match error.kind {
        NetErrorKind::Limit => Ending::Limit(error.message),
        _ if error.is_lost() => Ending::Lost(error.message),
        _ => Ending::Closed(error.message),
    }
}

/// The messages in a body of server-sent events.
pub fn events(net: &Net, mut response: HttpResponse) -> Reader {
    let (arrivals, reader) = mpsc::channel(READ_AHEAD);
    let net = net.clone();
    spawn(async move {
        let mut parser = sse::Parser::default();
        let mut misencoded = false;
        let ending = loop {
            let chunk = tokio::select! {
                chunk = response.chunk() => chunk,
                () = arrivals.closed() => return,
            };
            match chunk {
                Ok(Some(chunk)) => parser.push(&chunk),
                Ok(None) => break Ending::hung_up(),
                Err(error) => break ending(error),
            }
            while let Some(frame) = parser.pop() {
                let Some(bytes) = message_in(frame, &mut misencoded) else {
                    continue;
                };
                // The limit on an answer applies to each message; the log limits their sum.
                *response.allowance() = net.allowance();
                arrivals.send(Ok(bytes)).await.ok();
            }
            tokio::task::coop::consume_budget().await;
        };
        arrivals.send(Err(ending)).await.ok();
    });
    reader
}

fn message_in(frame: sse::Frame, misencoded: &mut bool) -> Option<Vec<u8>> {
    match frame {
        sse::Frame::Flaw(sse::Flaw::NotUtf8) => *misencoded = true,
        // Clients drop such a line, so it is passed on as something that cannot be an event.
        sse::Frame::Flaw(sse::Flaw::StrayLine(line)) => {
            return Some(format!("a line without `data:` before it: {line}").into_bytes());
        }
        sse::Frame::Flaw(sse::Flaw::Unterminated) => {}
        sse::Frame::Event(event) => {
            let ours = matches!(event.name.as_deref(), None | Some("message" | "aaep.event"));
            // Other event names may carry keep-alives, which are no AAEP messages.
            let typed = || {
                ["\"aaep:", "\"@context\"", "\"subscription."]
                    .iter()
                    .any(|sign| event.data.contains(sign))
            };
            if event.data.trim().is_empty() || !(ours || typed()) {
                return None;
            }
            // The parser has repaired bad bytes. One is put back, for the judge to find.
            let pieces: Vec<&[u8]> = match std::mem::take(misencoded) {
                true => event.data.split('\u{fffd}').map(str::as_bytes).collect(),
                false => vec![event.data.as_bytes()],
            };
            return Some(pieces.join(&0xFF));
        }
    }
    None
}

/// The exchange, and the connection if the answer was a 101. A lost request is made again.
pub async fn websocket(
    net: &Net,
    url: &Url,
    identity: Identity,
) -> Result<(Exchange, Option<Duplex>), NetError> {
    let mut retries = Retries::default();
    loop {
        let opened = upgrade(net, url, identity).await;
        let lost = match &opened {
            Ok((exchange, _)) => {
                (exchange.response.as_ref()).and_then(|answer| loss::from_gateway(answer.status))
            }
            Err(error) => error.is_lost().then(|| error.clone()),
        };
        let Some(lost) = lost else { return opened };
        net.losses().add(&lost);
        if retries.after("the upgrade").await != Retry::Again {
            return opened;
        }
    }
}

async fn upgrade(
    net: &Net,
    url: &Url,
    identity: Identity,
) -> Result<(Exchange, Option<Duplex>), NetError> {
    let mut request = HttpRequest::new("GET", url.clone());
    request.identity = identity;
    request.wire = Wire::Socket;
    request.set_header("Connection", "Upgrade");
    request.set_header("Upgrade", "websocket");
    request.set_header("Sec-WebSocket-Version", "13");
    request.set_header("Sec-WebSocket-Key", &generate_key());
    request.set_header("Sec-WebSocket-Protocol", SUBPROTOCOL);
    let shown = Request {
        method: "GET".into(),
        url: url.as_str().replacen("http", "ws", 1),
        headers: request.headers.iter().cloned().collect(),
        body: String::new(),
    };
    let (status, headers, socket) = net.upgrade(request).await?;
    let exchange = Exchange {
        wire: Wire::Socket,
        label: "WebSocket".into(),
        request: shown,
        response: Some(Response {
            status,
            headers: headers.into_iter().collect(),
            body: String::new(),
        }),
        ..Exchange::default()
    };
    let Some(socket) = socket else {
        return Ok((exchange, None));
    };
    let config = WebSocketConfig::default()
        .read_buffer_size(16 << 10)
        .max_message_size(Some(MAX_MESSAGE))
        .max_frame_size(Some(MAX_MESSAGE));
    let socket = WebSocketStream::from_raw_socket(socket, Role::Client, Some(config)).await;
    let wrap = |bytes: Vec<u8>| Frame::text(String::from_utf8_lossy(&bytes).into_owned());
    let unwrap =
        |frame: Frame| (frame.is_text() || frame.is_binary()).then(|| frame.into_data().to_vec());
    Ok((exchange, Some(duplex::websocket(socket, wrap, unwrap))))
}

/// Copies what arrives into the log.
pub fn record(log: &Arc<Log>, link: usize, mut reader: Reader) -> Task {
    let log = Arc::clone(log);
    Task::spawn(async move {
        while let Some(arrival) = reader.recv().await {
            match arrival {
                Ok(bytes) if log.received(link, &bytes).is_some() => {}
                Ok(_) => return,
                Err(ending) => return log.end_link(link, ending),
            }
        }
    })
}

/// `path` under a base URL, whose query is kept.
pub fn under(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}{path}", base.path().trim_end_matches('/')));
    url
}

/// Dials a WebSocket, or an event stream with posts to `/messages` beside it. `posted` is told of
/// each post's text when it is over, and whether it was lost.
pub async fn dial(
    net: &Net,
    url: &Url,
    socket: bool,
    posted: impl Fn(&str, bool) + Send + 'static,
) -> Result<Duplex, String> {
    if socket {
        let opened = websocket(net, url, Identity::Primary).await;
        let (exchange, duplex) = opened.map_err(|error| error.message)?;
        let status = exchange.response.map_or(0, |response| response.status);
        return duplex.ok_or(format!(
            "the WebSocket handshake was answered with {status}"
        ));
    }
    let stream = under(url, "/events");
    let head = tokio::time::timeout(
        net.timeout(),
        net.send(get_events(&stream, Identity::Primary)),
    );
    let response = head
        .await
        .map_err(|_| format!("GET {stream} gave no answer"))?
        .map_err(|error| error.message)?;
    if !response.is_success() {
        return Err(format!("GET {stream} answered {}", response.status));
    }
    let reader = events(net, response);
    let (writer, mut written) = duplex::Writer::new(duplex::Framing::Whole);
    let (net, messages) = (net.clone(), under(url, "/messages"));
    spawn(async move {
        while let Some(bytes) = written.recv().await {
            let text = String::from_utf8_lossy(&bytes);
            let fetched = net.fetch(post(&messages, "message", &text)).await;
            posted(&text, is_lost(&fetched));
        }
    });
    Ok(Duplex { writer, reader })
}
