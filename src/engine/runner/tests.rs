use std::{
    future::{Future, pending},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use super::*;
use crate::engine::{Failure, Level, Outcome, sample};

fn trial(slug: &str, run: impl Future<Output = Outcome> + Send + 'static) -> Planned {
    Planned {
        spec: TrialSpec::new(Level::Must, "grpc", "X-1", slug, ""),
        phase: Phase::Main,
        reported: true,
        run: Box::pin(async { run.await.into() }),
    }
}

fn failed() -> Outcome {
    Outcome::Fail(vec![Failure::new("id", "a string", "7")])
}

/// The results alone. `run` prints past libtest's capture, so the built binary tests that half.
fn outcomes(planned: Vec<Planned>, options: RunOptions, stop: &Stop) -> Vec<Outcome> {
    let jobs = planned.into_iter().map(|trial| schedule::Job {
        trial,
        shown: oneshot::channel().0,
    });
    let bar = indicatif::ProgressBar::hidden();
    let work = schedule::run(jobs.collect(), options, stop.clone(), bar);
    let results = Runtime::new().unwrap().block_on(work);
    results.into_iter().map(|result| result.outcome).collect()
}

fn jobs(jobs: usize) -> RunOptions {
    RunOptions {
        jobs,
        ..RunOptions::default()
    }
}

#[test]
fn as_many_trials_run_at_once_as_there_are_jobs() {
    let running = Arc::new(AtomicUsize::new(0));
    let peak = Arc::new(AtomicUsize::new(0));
    let three = Arc::new(tokio::sync::Barrier::new(3));
    let planned = (0..12).map(|_| {
        let (running, peak, three) = (running.clone(), peak.clone(), three.clone());
        trial("t", async move {
            peak.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
            three.wait().await;
            running.fetch_sub(1, SeqCst);
            Outcome::Pass
        })
    });
    let all = outcomes(planned.collect(), jobs(3), &Stop::default());
    assert_eq!((all.len(), peak.load(SeqCst)), (12, 3));
}

#[test]
fn a_panic_is_a_kit_error_and_traffic_trials_are_not_returned() {
    let traffic = Planned {
        reported: false,
        ..trial("traffic", async { failed() })
    };
    let planned = vec![trial("a", async { panic!("oops") }), traffic];
    assert_eq!(
        outcomes(planned, jobs(2), &Stop::default()),
        [Outcome::KitError("the kit panicked: oops".into())]
    );
}

#[test]
fn a_stop_ends_main_trials_and_spares_closing_ones() {
    let stop = Stop::default();
    let stopper = stop.clone();
    let planned = vec![
        trial("hangs", async move {
            stopper.stop("it died".into());
            stopper.stop("a later reason".into());
            pending().await
        }),
        trial("waits", async { Outcome::Pass }),
        Planned {
            phase: Phase::Closing,
            ..trial("watcher", async { failed() })
        },
    ];
    assert_eq!(
        outcomes(planned, jobs(1), &stop),
        [
            Outcome::NotTestable("in flight when the run stopped: it died".into()),
            Outcome::NotTestable("not started: it died".into()),
            failed(),
        ]
    );
}

#[test]
fn fail_fast_stops_at_a_blocking_failure_and_keeps_the_verdict() {
    let mut advice = trial("advice", async { failed() });
    advice.spec.level = Level::Should;
    let planned = vec![
        advice,
        trial("bad", async { failed() }),
        trial("next", async { Outcome::Pass }),
    ];
    let options = RunOptions {
        fail_fast: true,
        ..jobs(1)
    };
    let stop = Stop::default();
    let cause = "not started: --fail-fast stopped at must::grpc::X-1::bad";
    assert_eq!(
        outcomes(planned, options, &stop),
        [failed(), failed(), Outcome::NotTestable(cause.into())]
    );
    assert_eq!(stop.reason(), None);
}

#[test]
fn libtests_own_list_of_failures_and_total_are_dropped() {
    let rest = "test a ... FAILED\n\nfailures:\n\n---- a ----\n\n\nfailures:\n    a\n\n\
                test result: FAILED. 1 passed\n\n";
    assert_eq!(
        display::last_trial(rest, Format::Lines),
        "test a ... FAILED\n"
    );
    assert_eq!(
        display::last_trial(".\ntest result: ok. 1", Format::Terse),
        "."
    );
}

#[test]
fn a_stopped_run_is_never_called_ok() {
    let mut run = sample::run(vec![sample::trial("must::t::A-1::a", Outcome::Pass)]);
    assert!(total(&run, &jobs(1)).contains("test result: ok. 1 passed"));
    run.incomplete = Some("it died".into());
    assert!(total(&run, &jobs(1)).contains("test result: FAILED. 1 passed"));
}

#[test]
fn a_trial_is_tried_again_after_the_others_and_twice_at_most() {
    fn undecided(log: Arc<std::sync::Mutex<String>>, left: u8) -> BoxFuture<'static, Attempt> {
        Box::pin(async move {
            log.lock().unwrap().push('r');
            match left {
                0 => Outcome::Pass.into(),
                _ => Attempt {
                    retry: Some(undecided(log, left - 1)),
                    ..Outcome::NotTestable("late".into()).into()
                },
            }
        })
    }
    for (attempts_lost, outcome, order) in [
        (1, Outcome::Pass, "ror"),
        (2, Outcome::Pass, "rorr"),
        (3, Outcome::NotTestable("late".into()), "rorr"),
    ] {
        let log = Arc::<std::sync::Mutex<String>>::default();
        let shared = log.clone();
        let retried = Planned {
            run: undecided(log.clone(), attempts_lost),
            ..trial("retried", pending())
        };
        let other = trial("other", async move {
            shared.lock().unwrap().push('o');
            failed()
        });
        let all = outcomes(vec![retried, other], jobs(1), &Stop::default());
        assert_eq!(all, [outcome, failed()]);
        assert_eq!(*log.lock().unwrap(), order);
    }
}
