//! What a run made is removed however it ends, and what cannot be is listed.

use std::{collections::HashSet, sync::Mutex};

use axum::body::Body;
use futures_util::stream;
use serde_json::Value;

use super::{DIRECT, kit_at, post, untidy};
use crate::{
    deployed::front::{Front, Plan, Port, Reply, Seen, reply},
    support::Kit,
};

const JSON: [(&str, &str); 1] = [("content-type", "application/json")];

/// A gateway whose rule is also given its own address, and sees only the kit's calls.
fn gateway(rule: impl Fn(&Seen, String) -> Reply + Send + Sync + 'static) -> Front {
    let plan = Plan::new(&[]);
    let origin = plan.port.url();
    let rule = move |seen: &Seen| match seen.header(DIRECT) {
        "" => rule(seen, origin.clone()),
        _ => Reply::Forward,
    };
    plan.rule(rule).start()
}

fn one_send(front: &Front, webhook: &Port) -> Kit {
    kit_at(&front.url, webhook).args(["--transport", "jsonrpc", "untidy"])
}

#[cfg(unix)]
#[test]
fn a_signal_cleans_up_after_a_send_that_was_in_flight() {
    use std::{
        io::{BufRead, BufReader},
        process::Command,
        sync::mpsc,
    };

    use tokio_util::sync::CancellationToken;

    for (signal, cause) in [("INT", "Ctrl-C"), ("TERM", "SIGTERM"), ("HUP", "SIGHUP")] {
        // Tests that run under `nohup` hand that on to the kit, which then ignores the signal.
        let hang_up = || Command::new("sh").args(["-c", "kill -HUP $$"]).status();
        if signal == "HUP" && hang_up().unwrap().success() {
            continue;
        }
        let ((arrived, arrival), stopping) = (mpsc::channel(), CancellationToken::new());
        let release = stopping.clone();
        let front = gateway(move |seen, origin| {
            if !seen.is_send() {
                // Only the send's own answer can name its task.
                return match seen.mentions("ListTasks") {
                    true => reply(404, &[], ""),
                    false => Reply::Forward,
                };
            }
            let (body, arrived, release) = (seen.body.to_vec(), arrived.clone(), release.clone());
            let answer = stream::once(async move {
                let answer = post(origin, body).await;
                arrived.send(()).unwrap();
                release.cancelled().await;
                Ok::<_, std::io::Error>(answer)
            });
            reply(200, &JSON, Body::from_stream(answer))
        });
        let webhook = Port::new();
        let run = one_send(&front, &webhook).run_while(|child| {
            arrival.recv().unwrap();
            let (open, hooked) = untidy(&front.url);
            assert_eq!((open.len(), hooked.len()), (1, 1));
            let kill = format!("kill -{signal} {}", child.id());
            Command::new("sh").args(["-c", &kill]).status().unwrap();
            let mut stderr = BufReader::new(child.stderr.as_mut().unwrap()).lines();
            stderr.find(|line| line.as_ref().unwrap().starts_with("Stopping"));
            stopping.cancel();
        });
        run.exits(2).says(&format!("interrupted by {cause}"));
        assert_eq!(run.report().get("left_behind"), None);
        assert_eq!(untidy(&front.url), (vec![], vec![]));
    }
}

#[test]
fn a_task_is_found_and_closed_though_its_answer_and_the_first_tries_are_lost() {
    let tried = Mutex::new(HashSet::new());
    let front = gateway(move |seen, origin| {
        if seen.is_send() {
            let body = seen.body.to_vec();
            let page = stream::once(async move {
                post(origin, body).await;
                Ok::<_, std::io::Error>("Bad Gateway")
            });
            return reply(502, &[], Body::from_stream(page));
        }
        let request: Value = serde_json::from_slice(&seen.body).unwrap_or_default();
        let call = format!("{}{}", request["method"], request["params"]);
        let is_clean_up = call.contains("Cancel") || call.contains("PushNotificationConfig");
        match is_clean_up && tried.lock().unwrap().insert(call) {
            true => reply(504, &[], "Gateway Timeout"),
            false => Reply::Forward,
        }
    });
    let run = one_send(&front, &Port::new()).run();
    assert!(front.saw("CancelTask"), "{}", run.output());
    assert_eq!(run.report().get("left_behind"), None);
    assert_eq!(untidy(&front.url), (vec![], vec![]));
}

#[test]
fn what_cannot_be_removed_is_listed() {
    let front = gateway(
        |seen, _| match seen.mentions("Cancel") || seen.mentions("Delete") {
            true => reply(403, &[], ""),
            false => Reply::Forward,
        },
    );
    let run = one_send(&front, &Port::new()).run();
    let task = untidy(&front.url).0.remove(0);
    let left = run.exits(0).report()["left_behind"].take();
    let [open, hook] = &left.as_array().unwrap()[..] else {
        panic!("{left}");
    };
    assert_eq!((&open["kind"], &open["task_id"]), (&"task".into(), &task));
    assert_eq!(
        (&hook["kind"], &hook["task_id"]),
        (&"webhook".into(), &task)
    );
    let (task, id) = (task.as_str().unwrap(), hook["id"].as_str().unwrap());
    run.says(&format!("jsonrpc: task {task} may still be open"))
        .says(&format!("webhook {id} may still be on task {task}"));
}

#[test]
fn a_task_is_closed_though_its_send_ended_in_an_internal_error() {
    let front = gateway(|seen, _| match seen.is_send() {
        true => Reply::around(|forward| async {
            drop(forward.await?);
            let error = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"oops"}}"#;
            Ok(http::Response::new(error.into()))
        }),
        false => Reply::Forward,
    });
    let run = one_send(&front, &Port::new()).run();
    assert_eq!(untidy(&front.url), (vec![], vec![]), "{}", run.output());
}
