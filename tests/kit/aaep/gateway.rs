//! Producers and subscribers behind a gateway that loses calls.

use std::{
    convert::Infallible,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

use axum::{
    Router,
    body::{Body, Bytes},
    routing::{get, post},
};
use futures_util::{StreamExt, stream};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream, tcp::OwnedWriteHalf},
    runtime::Runtime,
    sync::Mutex,
};

use super::{
    negotiation::{Case, PARTS, all_at_once, catches, test, with_status},
    producer,
};
use crate::{
    deployed::{
        front::{Front, Plan, Reply, Seen},
        gateway::{EVERY_LOSS, RESET, lose, lose_answer, lossy},
    },
    support::{Kit, Run, Server},
};

fn behind(flags: &[&str], rule: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Front {
    Plan::before(producer(flags)).rule(rule).start()
}

/// The tests that pass, in a run that fails none.
fn passes(run: &Run) -> Vec<String> {
    assert_eq!(with_status(run, "FAIL"), [""; 0], "{}", run.output());
    with_status(run, "PASS")
}

/// Level 2, and then each of these parts of level 3, on a producer and a gateway of its own.
fn all_passes(parts: &[&[&str]], seed: u64, per_thousand: u64) -> Vec<String> {
    let dialect = ["sse", "messages"][seed as usize % 2];
    let parts = [("2", &[][..])]
        .into_iter()
        .chain(parts.iter().map(|part| ("3", *part)));
    std::thread::scope(|scope| {
        let runs = Vec::from_iter(parts.zip(0..).map(|((level, part), nth)| {
            scope.spawn(move || {
                let front = behind(
                    &["--dialect", dialect],
                    lossy(seed * 10 + nth, per_thousand, &EVERY_LOSS),
                );
                let run = test(&front.url, level, part);
                (
                    passes(run.exits(0)),
                    run.output().contains("lost on the way"),
                )
            })
        }));
        let (passed, noted): (Vec<_>, Vec<_>) =
            runs.into_iter().map(|it| it.join().unwrap()).unzip();
        assert!(per_thousand < 30 || noted.contains(&true));
        passed.concat()
    })
}

fn keeps_its_passes(parts: &'static [&[&str]], seeds: &[(u64, u64)]) -> Case<'static> {
    let seeds = [&[(0, 0)], seeds].concat();
    Box::new(move || {
        let counts = std::thread::scope(|scope| {
            let runs = seeds
                .iter()
                .map(|&(seed, loss)| scope.spawn(move || all_passes(parts, seed, loss).len()));
            Vec::from_iter(
                Vec::from_iter(runs)
                    .into_iter()
                    .map(|it| it.join().unwrap()),
            )
        });
        println!("passes for each seed and loss in a thousand: {seeds:?} {counts:?}");
        let kept = counts.iter().all(|passes| passes * 100 >= counts[0] * 95);
        kept.then_some(())
            .ok_or(format!("too few passes: {counts:?}"))
    })
}

fn is_reject(seen: &Seen) -> bool {
    seen.body
        .windows(19)
        .any(|it| it == br#""decision":"reject""#)
}

#[test]
fn a_lost_call_is_no_evidence() {
    let mut cases = vec![
        keeps_its_passes(
            &[&["L3-CLOSE", "L3-MULTI-003"]],
            &[(1, 15), (2, 30), (3, 50)],
        ),
        Box::new(|| {
            subscriber_keeps_its_passes(&[1], 50, &["ask-", "L2-SUB-02"]);
            Ok(())
        }),
    ];
    for (seed, (fault, level, id)) in (1..).zip([
        ("error-category", "1", "L1-LIFE-011"),
        ("reject-honoured", "2", "L2-CONF-007"),
        ("first-reply-wins", "2", "L2-REPLY-003"),
        ("renegotiation-keeps-rest", "3", "L3-RENEG-003"),
        ("first-subscriber-wins", "3", "L3-MULTI-003"),
        ("close-stops-events", "3", "L3-CLOSE-001"),
    ]) {
        cases.push(Box::new(move || {
            let front = || behind(&["--fault", fault], lossy(seed, 30, &EVERY_LOSS));
            catches(id, fault, || test(&front().url, level, &[id]))
        }));
    }
    // Once for each subscription in turn, the producer sees its stream open and close at once.
    cases.extend((0..3).map(|nth| -> Case {
        Box::new(move || {
            let streams = AtomicUsize::new(0);
            let front = behind(&[], move |seen| {
                let is_stream =
                    seen.mentions("subscription_id") && seen.path().ends_with("/events");
                match is_stream && streams.fetch_add(1, Ordering::Relaxed) == nth {
                    true => lose_answer(504),
                    false => Reply::Forward,
                }
            });
            assert_eq!(
                passes(&test(&front.url, "3", &["L3-HS-001"])),
                ["L3-HS-001"]
            );
            Ok(())
        })
    }));
    // The reject of the first subscriber is lost, so the second one's accept would rightly count.
    cases.push(Box::new(|| {
        let (racing, done) = (AtomicBool::new(false), AtomicBool::new(false));
        let front = behind(&[], move |seen| {
            racing.fetch_or(seen.mentions("manifest"), Ordering::Relaxed);
            match is_reject(seen)
                && racing.load(Ordering::Relaxed)
                && !done.swap(true, Ordering::Relaxed)
            {
                true => lose(502),
                false => Reply::Forward,
            }
        });
        let run = test(&front.url, "3", &["L3-MULTI-003"]);
        assert_eq!(passes(run.says("1 call lost on the way")), ["L3-MULTI-003"]);
        Ok(())
    }));
    for (call, loss, level, id) in [
        ("subscription.renegotiate", RESET, "3", "L3-RENEG-001"),
        (r#""decision":"accept""#, 502, "2", "L2-CONF-006"),
    ] {
        cases.push(Box::new(move || {
            let drops = move |seen: &Seen| String::from_utf8_lossy(&seen.body).contains(call);
            let front = behind(&[], move |seen| {
                if drops(seen) {
                    lose(loss)
                } else {
                    Reply::Forward
                }
            });
            let run = test(&front.url, level, &[id]);
            (with_status(&run, "FAIL") == [id])
                .then_some(())
                .ok_or(format!("{call} is always dropped: {}", run.output()))
        }));
    }
    cases.push(Box::new(|| {
        let cut = AtomicBool::new(false);
        let front = behind(&[], move |seen| {
            match seen.path().ends_with("/events") && !cut.swap(true, Ordering::Relaxed) {
                true => Reply::around(|forward| async {
                    let reset = stream::iter([Err(axum::Error::new(io::Error::other("reset")))]);
                    Ok(forward.await?.map(|body| {
                        Body::from_stream(body.into_data_stream().take(40).chain(reset))
                    }))
                }),
                false => Reply::Forward,
            }
        });
        passes(
            test(&front.url, "2", &[])
                .exits(0)
                .says("\nPASS: AAEP level 2")
                .says("the connection broke"),
        );
        Ok(())
    }));
    all_at_once(cases);
}

#[test]
#[ignore = "takes minutes; `make slow-test` runs it"]
fn ten_seeds_keep_their_passes() {
    subscriber_keeps_its_passes(&[1, 2, 3], 15, &[]);
    for first in [1, 6] {
        let seeds = Vec::from_iter(
            (first..first + 5).map(|seed| (seed, if seed % 5 == 0 { 100 } else { 15 })),
        );
        all_at_once(vec![keeps_its_passes(&PARTS, &seeds)]);
    }
}

/// Serves a subscriber on TCP as one that takes events by POST and streams its replies.
async fn over_http(subscriber: &Server) -> String {
    let address = subscriber.url.replace("tcp://", "");
    let connection: Arc<Mutex<Option<OwnedWriteHalf>>> = Arc::default();
    let writer = Arc::clone(&connection);
    let events = async move || {
        let (replies, events) = TcpStream::connect(address).await.unwrap().into_split();
        *connection.lock().await = Some(events);
        let frames = stream::unfold(BufReader::new(replies).lines(), async |mut lines| {
            let frame = format!("data: {}\n\n", lines.next_line().await.ok()??);
            Some((Ok::<_, Infallible>(frame), lines))
        });
        (
            [("content-type", "text/event-stream")],
            Body::from_stream(frames),
        )
    };
    let message = async move |body: Bytes| {
        let line = String::from_utf8_lossy(&body).replace('\n', " ") + "\n";
        if let Some(writer) = writer.lock().await.as_mut() {
            writer.write_all(line.as_bytes()).await.ok();
        }
    };
    let router = Router::new()
        .route("/events", get(events))
        .route("/messages", post(message));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    url
}

fn subscriber_keeps_its_passes(seeds: &[u64], per_thousand: u64, filters: &[&str]) {
    let runtime = Runtime::new().unwrap();
    let run = |flags: &[&str], seed, per_thousand| {
        let mut server = Server::start(&[&["aaep", "serve", "subscriber"], flags].concat());
        server.url = runtime.block_on(over_http(&server));
        let front = Plan::before(server)
            .rule(lossy(seed, per_thousand, &EVERY_LOSS))
            .start();
        Kit::new()
            .args([
                "aaep",
                "subscriber",
                "--connect",
                &front.url,
                "--level",
                "3",
            ])
            .args(flags.get(1..).unwrap_or(filters))
            .run()
    };
    let run = &run;
    std::thread::scope(|scope| {
        let lossy = Vec::from_iter(
            seeds
                .iter()
                .map(|seed| scope.spawn(move || run(&[], *seed, per_thousand))),
        );
        let faulty = scope.spawn(|| run(&["--fault", "yes-no"], 4, 15));
        let usual = passes(&run(&[], 0, 0)).len();
        for run in lossy.into_iter().map(|it| it.join().unwrap()) {
            let kept = passes(run.exits(0).says("lost on the way")).len();
            assert!(
                kept * 100 >= usual * 95,
                "{kept} of {usual}: {}",
                run.output()
            );
        }
        assert_eq!(with_status(&faulty.join().unwrap(), "FAIL"), ["L2-SUB-025"]);
    });
}
