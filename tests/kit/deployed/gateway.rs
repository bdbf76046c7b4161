//! Rules that make a [`Plan`] behave as real gateways do: lose calls, limit them, buffer streams.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use axum::body::Body;
use futures_util::{FutureExt, StreamExt, stream};
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::front::{Answering, Reply, Seen, refuse, reply};

/// A status that the gateway answers with, or `RESET`.
pub type Loss = u16;
pub const RESET: Loss = 0;
pub const EVERY_LOSS: [Loss; 5] = [502, 503, 504, 520, RESET];

/// The gateway's own answer: JSON for 503, as cloud load balancers give, and otherwise a page.
pub fn lose(loss: Loss) -> Reply {
    match loss {
        RESET => Reply::HangUp,
        503 => {
            let body =
                r#"{"error":{"code":503,"message":"no healthy upstream","status":"UNAVAILABLE"}}"#;
            reply(503, &[("content-type", "application/json")], body)
        }
        status => reply(status, &[("content-type", "text/html")], "<h1>Oops</h1>"),
    }
}

/// The same, once the server has begun its answer, and so has acted on the request.
pub fn lose_answer(loss: Loss) -> Reply {
    Reply::around(move |forward| async move {
        drop(forward.await?);
        match lose(loss) {
            Reply::With(response) => Ok(response),
            _ => Err(io::Error::other("told to hang up")),
        }
    })
}

/// Loses this many in a thousand requests, half of them after they have reached the server.
pub fn lossy(seed: u64, per_thousand: u64, losses: &[Loss]) -> impl Fn(&Seen) -> Reply + use<> {
    let (count, losses) = (AtomicU64::new(0), losses.to_vec());
    move |_| {
        let request = (seed, count.fetch_add(1, Ordering::Relaxed));
        let dice = BuildHasherDefault::<DefaultHasher>::default().hash_one(request);
        let loss = losses[(dice >> 32) as usize % losses.len()];
        match (dice % 1000 < per_thousand, dice >> 63 == 0) {
            (false, _) => Reply::Forward,
            (true, true) => lose(loss),
            (true, false) => lose_answer(loss),
        }
    }
}

/// Forwards a request, and keeps the permit until the answer has ended or the client has left.
fn holding(permit: impl Future<Output = OwnedSemaphorePermit> + Send + 'static) -> Reply {
    Reply::around(|forward| async move {
        let permit = permit.await;
        let keep = move |frame| {
            let _ = &permit;
            frame
        };
        Ok(forward.await?.map(|body| Body::new(body.map_frame(keep))))
    })
}

/// Serves one request at a time, a stream included. The others wait.
pub fn one_at_a_time() -> impl Fn(&Seen) -> Reply {
    let worker = Arc::new(Semaphore::new(1));
    move |_| holding(Arc::clone(&worker).acquire_owned().map(Result::unwrap))
}

/// Refuses, with this status, a request beyond so many in flight.
pub fn at_most(in_flight: usize, status: u16) -> impl Fn(&Seen) -> Reply {
    let workers = Arc::new(Semaphore::new(in_flight));
    move |seen| match Arc::clone(&workers).try_acquire_owned() {
        Ok(permit) => holding(async { permit }),
        Err(_) => refuse(seen, status, if status == 429 { "8" } else { "14" }, &[]),
    }
}

/// A leaky bucket that answers 503 with no `Retry-After`, as nginx's `limit_req` does.
pub fn rate_limited(per_second: u32, burst: u32) -> impl Fn(&Seen) -> Reply {
    let (gap, empty_at) = (
        Duration::from_secs(1) / per_second,
        Mutex::new(Instant::now()),
    );
    move |_| {
        let (mut empty_at, now) = (empty_at.lock().unwrap(), Instant::now());
        if *empty_at > now + gap * burst {
            return lose(503);
        }
        *empty_at = now.max(*empty_at) + gap;
        Reply::Forward
    }
}

/// Passes on an answer in plain HTTP only once it has all of it.
pub fn buffering(seen: &Seen) -> Reply {
    if seen.is_grpc() {
        return Reply::Forward;
    }
    Reply::around(|forward| async {
        let (head, body) = forward.await?.into_parts();
        let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
        Ok(http::Response::from_parts(head, body.into()))
    })
}

/// The answer, whose end comes so much later than the rest.
pub async fn with_late_end(
    forward: Answering,
    pause: Duration,
) -> io::Result<http::Response<Body>> {
    let end = stream::once(tokio::time::sleep(pause).map(|()| Ok(bytes::Bytes::new())));
    Ok(forward
        .await?
        .map(|body| Body::from_stream(body.into_data_stream().chain(end))))
}
