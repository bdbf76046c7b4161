//! Every test fails on the fault of its name, and none fails without a fault. Run by `cargo test`.

use std::time::Duration;

use futures_util::{StreamExt, future::join_all, stream};

use super::{Fault, producer as reference, subscriber as listener};
use crate::{
    aaep::{
        Target,
        evidence::Observed,
        ledger, producer,
        rule::{Role, Rule, area_of},
        subscriber,
        wire::{HttpLayout, Log, Task, duplex::Framing},
    },
    engine::stop::Stop,
    net,
};

const TOKEN: &str = "proof-token-5b1c";
/// Runs spend their time waiting, so many fit beside each other.
const AT_ONCE: usize = 24;

async fn observe(target: Target, timeout: u64) -> Observed {
    let mut settings = net::Settings {
        timeout: Duration::from_secs(timeout),
        ..net::Settings::default()
    };
    settings.primary.bearer = Some(TOKEN.into());
    let net = target.network(&settings).unwrap();
    target
        .observe(&net, &Log::new(Stop::default(), None))
        .await
        .unwrap()
}

/// Whether a fault shows only when a question is left to expire.
fn needs_expiry(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        TimeoutResolves
            | DefaultReject
            | DefaultAccept
            | ExpiredToken
            | ClarificationTimeout
            | Countdown
    )
}

async fn test_producer(
    fault: Option<Rule>,
    dialect: HttpLayout,
    level: u8,
    rules: Vec<Rule>,
    expires: bool,
) -> Observed {
    use Rule::*;
    let timeout = match fault {
        // These leave the kit waiting for something that never comes.
        Some(
            TerminalEvent
            | RejectFollowUp
            | ClarificationAnswered
            | HandshakeAnswered
            | RenegotiationAnswered
            | TokenUnique
            | NoRepeatAsk
            | Concurrent
            | ChoicesListed
            | SessionIdUnique,
        ) => 4,
        Some(Countdown) => 70,
        _ => 30,
    };
    let (listener, address) = net::server::bind("127.0.0.1:0").await.unwrap();
    let options = reference::Options {
        fault: Fault(fault),
        dialects: vec![dialect],
        token: Some(TOKEN.into()),
        open_for: if expires { 5 } else { 600 },
    };
    let _server = Task::spawn(reference::serve(listener, options).unwrap());
    let more = matches!(fault, None | Some(CautiousDefault | DefaultAccept));
    let prompts = [
        "confirmation=email",
        "confirmation=draft",
        "confirmation=archive",
    ];
    let prompts = prompts
        .iter()
        .filter(|_| more)
        .map(|prompt| prompt.parse().unwrap());
    let settings = producer::Settings {
        endpoint: address.to_string(),
        level,
        dialect: None,
        prompts: producer::Prompts(prompts.collect()),
        watch: None,
        read_only: false,
        has_credentials: true,
        jobs: 64,
        keys: Vec::new(),
        rules,
    };
    observe(Target::Producer(settings), timeout).await
}

async fn test_subscriber(fault: Option<Rule>, framing: Framing, level: u8) -> Observed {
    let (socket, address) = net::server::bind("127.0.0.1:0").await.unwrap();
    let _server = Task::spawn(listener::serve(socket, framing, Fault(fault)));
    let settings = subscriber::Settings {
        address: format!("tcp://{address}"),
        listen: false,
        framing: None,
        level,
        rules: fault.map_or(Rule::of(Role::Subscriber, level).collect(), |rule| {
            vec![rule]
        }),
    };
    observe(Target::Subscriber(settings), 30).await
}

fn broken(observed: &Observed) -> Vec<Rule> {
    observed.verdicts.broken().map(|(rule, _)| rule).collect()
}

/// Faults take turns at the dialects, where their rule can be tested in any.
fn dialect_for(rule: Rule) -> HttpLayout {
    use {HttpLayout::*, Rule::*};
    let any: &[HttpLayout] = match rule {
        ReplyWithoutSubscription => &[Sessions],
        DisconnectAppliesDefault => &[Websocket],
        EventStreamType | ReplyJson | ReplyAuthenticated | HangUpAppliesDefault => &[Sse, Messages],
        CloseStopsEvents => &[Sse, Websocket],
        _ if rule.conformance_level() == 3 => &[Messages, Sse, Websocket],
        _ => &[Sessions, Messages, Sse, Websocket],
    };
    any[rule as usize % any.len()]
}

async fn all_caught(role: Role, level: u8) {
    let rules = Rule::of(role, level).filter(|rule| rule.conformance_level() == level);
    let runs = stream::iter(rules).map(|rule| async move {
        let run = async || match role {
            Role::Producer => {
                test_producer(
                    Some(rule),
                    dialect_for(rule),
                    level,
                    vec![rule],
                    needs_expiry(rule),
                )
                .await
            }
            Role::Subscriber => test_subscriber(Some(rule), Framing::Lines, level).await,
        };
        // The kit allows for a busy machine, which can hide a fault of timing.
        let mut observed = run().await;
        for _ in 0..2 {
            if !observed.verdicts.is_broken(rule) {
                observed = run().await;
            }
        }
        let others: Vec<_> = broken(&observed)
            .into_iter()
            .filter(|other| *other != rule && other.applies_at(level))
            .collect();

        let record = observed.verdicts.get(rule);
        (!observed.verdicts.is_broken(rule))
            .then(|| format!("{rule:?}: {record:?}, while {others:?} failed"))
    });
    let missed: Vec<_> = runs
        .buffer_unordered(AT_ONCE)
        .filter_map(std::future::ready)
        .collect()
        .await;
    assert!(
        missed.is_empty(),
        "faults that were missed:\n{}",
        missed.join("\n")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn each_producer_fault_of_level_1_is_caught() {
    all_caught(Role::Producer, 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn each_producer_fault_above_level_1_is_caught() {
    tokio::join!(all_caught(Role::Producer, 2), all_caught(Role::Producer, 3));
}

#[tokio::test(flavor = "multi_thread")]
async fn each_subscriber_fault_is_caught() {
    let role = Role::Subscriber;
    tokio::join!(
        all_caught(role, 1),
        all_caught(role, 2),
        all_caught(role, 3)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_fault_every_test_passes_and_none_fails() {
    // The tests of level 3 run in turn, so each part of them gets a producer of its own.
    let part_of = |rule: &Rule| match area_of(rule.id()) {
        "RATE" | "FILTER" => 1,
        "RENEG" => 2,
        "MULTI" => 3,
        _ => 0,
    };
    let negotiating = [HttpLayout::Messages, HttpLayout::Sse, HttpLayout::Websocket];
    let parts = negotiating
        .into_iter()
        .flat_map(|it| [0, 1, 2, 3].map(|part| (it, 3, part, false)));
    // On a busy machine a reply may not beat a short timeout, so only these runs have one.
    let expiring = [
        (HttpLayout::Sessions, 2, 0, true),
        (HttpLayout::Sse, 3, 0, true),
    ];
    let runs = parts
        .chain([(HttpLayout::Sessions, 2, 0, false)])
        .chain(expiring);
    let producers = runs.map(|(dialect, level, part, expires)| async move {
        let rules = Rule::of(Role::Producer, level).filter(|rule| part_of(rule) == part);
        let run = test_producer(None, dialect, level, rules.collect(), expires).await;
        assert_eq!(run.transport, dialect.name());
        run
    });
    let (mut runs, lines, length) = tokio::join!(
        join_all(producers),
        test_subscriber(None, Framing::Lines, 3),
        test_subscriber(None, Framing::Length, 2),
    );
    assert_eq!(
        [&lines.transport, &length.transport],
        ["tcp, ndjson", "tcp, length"]
    );
    runs.extend([lines, length]);
    for run in &runs {
        let breaches: Vec<_> = run
            .verdicts
            .broken()
            .map(|(rule, record)| (rule, &record.examples[0]))
            .collect();
        assert!(breaches.is_empty(), "{}: {breaches:#?}", run.transport);
    }
    let unseen = Rule::ALL
        .iter()
        .filter(|rule| !runs.iter().any(|run| run.verdicts.has_held(**rule)));
    // These need a wait of a minute, or a subscriber that makes no handshake. They pass on recordings.
    assert_eq!(
        unseen.collect::<Vec<_>>(),
        [&Rule::Countdown, &Rule::SubReplyAnySubscription]
    );
}

#[test]
fn each_requirement_has_a_test_or_a_reason_and_not_both() {
    for requirement in &ledger().requirements {
        let tests = Rule::ALL
            .iter()
            .filter(|rule| rule.id() == requirement.id)
            .count();
        assert_eq!(
            tests + usize::from(requirement.reason.is_some()),
            1,
            "{}",
            requirement.id
        );
        assert!(
            ledger().link(&requirement.section).is_some(),
            "{}",
            requirement.id
        );
    }
    for rule in Rule::ALL {
        assert_eq!(
            Fault::named(rule.role(), &rule.slug()),
            Ok(Fault(Some(*rule)))
        );
        assert_eq!(rule.requirement().id, rule.id());
    }
    for (level, least) in [(1, 40), (2, 80), (3, 120)] {
        assert!(
            Rule::ALL
                .iter()
                .filter(|rule| rule.applies_at(level))
                .count()
                >= least
        );
    }
}
