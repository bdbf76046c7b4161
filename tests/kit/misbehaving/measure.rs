//! A benchmark: the time and memory of a whole run against each misbehaviour. Linux only.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use super::*;

/// The most memory that the process has held, in MiB, and its seconds of processor time.
fn usage(process: u32) -> (u64, f64) {
    let read = || {
        thread::sleep(Duration::from_millis(5));
        let file = |name| fs::read_to_string(format!("/proc/{process}/{name}")).ok();
        let (status, stat) = (file("status")?, file("stat")?);
        let peak = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
        let ticks = stat
            .split_whitespace()
            .skip(13)
            .take(2)
            .flat_map(str::parse::<f64>);
        Some((peak.parse::<u64>().ok()? / 1024, ticks.sum::<f64>() / 100.0))
    };
    std::iter::from_fn(read).last().unwrap_or_default()
}

#[test]
#[ignore = "a benchmark; docs/limits.md has the command"]
fn whole_runs() {
    let only = std::env::var("ONLY").unwrap_or_default();
    for (name, answer) in [
        ("well-behaved", (|_| Reply::Forward) as fn(&Seen) -> Reply),
        ("no answer", silence),
        ("a byte a second", drip),
        ("endless body", endless_body),
        ("endless stream", endless_stream),
        ("compression bomb", bomb),
        ("tiny values", tiny_values),
        ("deep nesting", nesting),
        ("invalid UTF-8", bad_text),
        ("HTML", html),
        ("redirect loop", redirect_loop),
        ("cut off", cut_off),
    ] {
        let after_a_good_start: Scope = |seen| {
            seen.binding().is_some()
                && !seen.mentions("GetTask")
                && seen.head.method != "GET"
                && !seen.mentions("ListTasks")
        };
        for (place, scope) in [
            ("every call", EVERY_CALL),
            ("all but reads", after_a_good_start),
        ] {
            if !format!("{name}, {place}").contains(&only) {
                continue;
            }
            let (front, started, mut watcher) = (misbehaving(scope, answer), Instant::now(), None);
            let run = front.suite().args(["--timeout", "2"]).run_while(|child| {
                let process = child.id();
                watcher = Some(thread::spawn(move || usage(process)));
            });
            let (seconds, (memory, busy)) = (
                started.elapsed().as_secs_f64(),
                watcher.unwrap().join().unwrap(),
            );
            let (code, requests) = (run.code.unwrap_or(-1), front.seen().len());
            println!(
                "{name:17} {place:14} exit {code} {seconds:5.1} s ({busy:4.1} s of CPU) {memory:4} MiB {requests:5} requests"
            );
        }
    }
}
