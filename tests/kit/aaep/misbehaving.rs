//! Producers and subscribers that misbehave end a run quickly, with the cause named.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::Duration,
};

use super::{producer, report};
use crate::support::{Kit, Run};

const STREAM: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n";

/// Runs `serve` on each connection, and gives the address.
fn listen(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, serve) = (listener.local_addr().unwrap().to_string(), Arc::new(serve));
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let serve = Arc::clone(&serve);
            thread::spawn(move || serve(socket));
        }
    });
    address
}

/// Tests a producer whose event stream is `head`, and then `piece` again and again.
fn streaming(
    head: &str,
    piece: impl Fn(usize) -> Vec<u8> + Send + Sync + 'static,
    pause: Duration,
    timeout: &str,
) -> Run {
    let head = head.to_owned();
    let address = listen(move |mut socket| {
        let mut lines = BufReader::new(socket.try_clone().unwrap())
            .lines()
            .map_while(Result::ok);
        let request = lines.next().unwrap_or_default();
        lines.find(String::is_empty);
        if request.starts_with("GET /events") {
            socket.write_all(head.as_bytes()).ok();
            for _ in (0..).take_while(|count| socket.write_all(&piece(*count)).is_ok()) {
                thread::sleep(pause);
            }
        } else {
            let status = if request.starts_with("POST /sessions") {
                202
            } else {
                404
            };
            write!(
                socket,
                "HTTP/1.1 {status} X\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
            )
            .ok();
            lines.for_each(drop);
        }
    });
    Kit::new()
        .args([
            "aaep",
            "producer",
            "--endpoint",
            &address,
            "--timeout",
            timeout,
        ])
        .run()
}

const SLOWLY: Duration = Duration::from_millis(200);

#[test]
fn a_producer_that_never_answers_gets_no_verdict() {
    let address = listen(|socket| {
        BufReader::new(socket)
            .lines()
            .map_while(Result::ok)
            .for_each(drop)
    });
    let run = Kit::new()
        .args([
            "aaep",
            "producer",
            "--endpoint",
            &address,
            "--timeout",
            "0.5",
        ])
        .run();
    run.exits(2).says("cannot reach").says("--timeout");
}

#[test]
fn a_page_or_a_redirect_loop_is_no_dialect() {
    let page = streaming(
        "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n",
        |_| b"<p>".into(),
        SLOWLY,
        "20",
    );
    page.exits(2).says("no AAEP dialect").says("text/html");
    let head =
        "HTTP/1.1 307 X\r\nLocation: /events\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
    streaming(head, |_| b" ".into(), SLOWLY, "20")
        .exits(2)
        .says("redirect");
}

#[test]
fn a_stream_that_trickles_shows_no_session() {
    streaming(STREAM, |_| b"d".into(), SLOWLY, "2")
        .exits(1)
        .says("no session in 2s");
}

#[test]
fn an_endless_line_or_stream_meets_a_limit() {
    streaming(STREAM, |_| vec![b'x'; 1 << 16], Duration::ZERO, "600")
        .exits(2)
        .says("limit");
    let event = |count| {
        format!(
            "data: {{\"n\":{count},\"values\":[{}0]}}\n\n",
            "0,".repeat(5000)
        )
        .into_bytes()
    };
    streaming(STREAM, event, Duration::ZERO, "600")
        .exits(2)
        .says("more than the kit keeps");
}

#[test]
fn deep_nesting_bad_bytes_and_markup_are_failures_shown_as_text() {
    let pieces = [
        format!("data: {}\n\n", "[".repeat(5000)).into_bytes(),
        b"data: {\"type\":\"<script>\xff\\u001b[2J\"}\n\n".to_vec(),
    ];
    let run = streaming(STREAM, move |count| pieces[count % 2].clone(), SLOWLY, "2");
    run.exits(1)
        .says("recursion limit")
        .says("not UTF-8")
        .never_shows("\u{1b}");
    assert!(
        !run.read("reports/conformance-report.html")
            .contains("<script")
    );
}

#[test]
fn a_producer_that_dies_is_reported_once() {
    let mut server = producer(&["--token", "s3cret-token"]);
    let kit = Kit::new().args([
        "aaep",
        "producer",
        "--endpoint",
        &server.url,
        "--bearer",
        "s3cret-token",
    ]);
    let run = kit
        .args(["--level", "2", "--timeout", "600"])
        .run_while(|child| {
            // The kit says so when it settles down to wait for a timeout.
            BufReader::new(child.stderr.as_mut().unwrap())
                .read_line(&mut String::new())
                .unwrap();
            server.child.kill().unwrap();
        });
    run.exits(2).says("the producer stopped answering");
    let report = report(&run);
    assert_eq!(
        (report["result"].as_str(), report["tests_failed"].as_u64()),
        (Some("INCOMPLETE"), Some(0))
    );
}

#[test]
fn a_subscriber_that_floods_meets_a_limit() {
    let address = listen(|mut socket| while socket.write_all(&[b'{'; 1 << 16]).is_ok() {});
    let run = Kit::new()
        .args([
            "aaep",
            "subscriber",
            "--connect",
            &format!("tcp://{address}"),
        ])
        .run();
    run.exits(2).says("limit of 1 MiB");
}
