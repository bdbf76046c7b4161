//! Named checks, for what a scenario cannot say in YAML. A step `x-check: NAME` runs one.

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{
    binding::Record,
    fixtures::Given,
    model::{Operation, view::text},
    session::{Intent, Session},
};
use crate::a2a::model::COMMON;
use crate::engine::{Failure, Halt};

type Check = for<'a> fn(&'a Session, &'a Value) -> BoxFuture<'a, Result<(), Halt>>;

/// A table of names and `async fn(&Trial, &Value) -> Result<(), Halt>`.
macro_rules! checks {
    ($($name:literal => $check:path),* $(,)?) => {
        &[$(($name, |session, args| Box::pin($check(session, args)))),*]
    };
}

mod cancelling;
mod card;
mod compare;
mod contexts;
mod delivery;
mod encoding;
mod equivalence;
mod filters;
mod history;
mod interfaces;
mod paging;
mod refusals;
mod security;
mod sending;
mod shelf;
mod streaming;
mod subscribing;

const TABLES: &[&[(&str, Check)]] = &[
    cancelling::CHECKS,
    card::CHECKS,
    contexts::CHECKS,
    delivery::CHECKS,
    encoding::CHECKS,
    equivalence::CHECKS,
    filters::CHECKS,
    history::CHECKS,
    interfaces::CHECKS,
    paging::CHECKS,
    refusals::CHECKS,
    security::CHECKS,
    sending::CHECKS,
    streaming::CHECKS,
    subscribing::CHECKS,
];

pub fn names() -> Vec<&'static str> {
    TABLES
        .iter()
        .copied()
        .flatten()
        .map(|(name, _)| *name)
        .collect()
}

pub async fn run(name: &str, session: &Session, args: &Value) -> Result<(), Halt> {
    let found = TABLES
        .iter()
        .copied()
        .flatten()
        .find(|(known, _)| *known == name);
    match found {
        Some((_, check)) => check(session, args).await,
        None => Err(Halt::KitError(format!("there is no check named {name:?}"))),
    }
}

fn failure(
    record: &Record,
    at: impl Into<String>,
    expected: impl Into<String>,
    got: impl Into<String>,
) -> Failure {
    Failure::new(at, expected, got).shown_by(&record.exchange)
}

/// Fails with the given `at`, `expected` and `got` unless the condition holds.
fn ensure(
    holds: bool,
    record: &Record,
    at: impl Into<String>,
    expected: impl Into<String>,
    got: impl Into<String>,
) -> Result<(), Halt> {
    if holds {
        Ok(())
    } else {
        Err(failure(record, at, expected, got).into())
    }
}

fn untestable<T>(reason: impl Into<String>) -> Result<T, Halt> {
    Err(Halt::NotTestable(reason.into()))
}

fn inapplicable<T>(reason: impl Into<String>) -> Result<T, Halt> {
    Err(Halt::NotApplicable(reason.into()))
}

fn bad_argument(name: &str, args: &Value) -> Halt {
    Halt::KitError(format!(
        "the check's parameter {name:?} is missing or wrong in {args}"
    ))
}

/// The parameter `ask`: the behaviour to request.
fn intent_argument(args: &Value) -> Result<Intent, Halt> {
    Intent::from_name(text(args, "ask")).ok_or_else(|| bad_argument("ask", args))
}

/// The parameter `operation`, by its method name.
fn operation_argument(args: &Value) -> Result<Operation, Halt> {
    COMMON
        .operation(text(args, "operation"))
        .ok_or_else(|| bad_argument("operation", args))
}

/// The parameter `given`: the state of the task to work on.
fn given_argument(args: &Value) -> Result<Given, Halt> {
    Given::from_name(text(args, "given")).ok_or_else(|| bad_argument("given", args))
}
