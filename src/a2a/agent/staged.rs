//! The reference agent as the other side of a client's test. It reports each request that arrives,
//! and can be told what to answer. Used by `client`.

mod record;
mod writing;

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use http::{HeaderName, StatusCode};
use rustls::ServerConfig;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

pub use self::record::Arrival;
pub use super::wire::{Request, Target};
use super::{
    Running,
    call::{Answer, Error, Reply},
    catalog::Choice,
    setup::{Memory, Setup},
    tools::{ALL_BINDINGS, EVERY},
    wire::{JSON, Response},
};
use crate::{
    a2a::model::{Binding, ErrorKind, Operation},
    engine::Fatal,
};

/// What stays the same while the agent runs.
#[derive(Default)]
pub struct Staging {
    /// 0 for any free port.
    pub port: u16,
    pub variants: Vec<String>,
    /// None for all.
    pub binding: Option<Binding>,
    /// Where the JSON bindings are served, in place of the usual paths.
    pub path: Option<&'static str>,
    pub declares_extended_card: bool,
    pub tls: Option<ServerConfig>,
}

/// What the agent is told to answer. Where this is silent, it answers as it always does.
#[derive(Clone, Default)]
pub struct Orders {
    pub card: Option<Value>,
    pub card_headers: Vec<(String, String)>,
    pub answers: HashMap<Operation, Canned>,
}

/// An answer that is given whatever the request says.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Canned {
    /// The result, or the events of a stream.
    pub payloads: Vec<Value>,
    /// The name of an error, which comes after any events.
    pub error: Option<String>,
    /// With `body`, a bare HTTP answer in place of the agent's, as from a gateway.
    pub status: Option<u16>,
    pub body: String,
    /// A whole JSON-RPC response, which gets the request's `id`.
    pub envelope: Option<Value>,
    pub content_type: Option<String>,
    pub writes: Writes,
}

/// How a stream is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Writes {
    #[default]
    EachEvent,
    AllAtOnce,
    /// With a pause inside each character of several bytes, and between CR and LF.
    Split,
    /// The connection fails where the stream would have ended.
    BreaksOff,
}

impl Canned {
    pub fn error_kind(&self) -> Option<ErrorKind> {
        let mut all = ErrorKind::ALL.into_iter();
        all.find(|kind| Some(kind.name()) == self.error.as_deref())
    }

    fn refusal(&self) -> Option<Error> {
        Some(Error::new(self.error_kind()?, "the agent declines"))
    }

    fn answer(&self, operation: Operation) -> Answer {
        match (self.refusal(), self.payloads.first()) {
            (Some(error), None) => Err(error),
            _ if operation.streams() => {
                Ok(Reply::Stream(stream::iter(self.payloads.clone()).boxed()))
            }
            (_, result) => Ok(Reply::One(result.cloned().unwrap_or_default())),
        }
    }
}

/// The agent stops when this is dropped.
pub struct Staged {
    running: Running,
    orders: Memory<Orders>,
    /// Each is sent before the client can have any of its answer.
    pub arrivals: UnboundedReceiver<Arrival>,
}

impl Staged {
    pub async fn start(staging: Staging) -> Result<Self, Fatal> {
        let choice = Choice::of(&[""; 0], &staging.variants)?;
        let mut setup = choice.setup();
        let profile = &mut setup.profile;
        if let Some(binding) = staging.binding {
            profile.bindings = vec![binding];
        }
        if let Some(path) = staging.path {
            (profile.jsonrpc_path, profile.rest_path) = (path, path.trim_end_matches('/'));
        }
        profile.extended_card |= staging.declares_extended_card;
        if setup.needs_tls && staging.tls.is_none() {
            return Err(Fatal::new("the variant tls is only for `agent-tck serve`"));
        }

        let orders = Memory::<Orders>::default();
        let (sender, arrivals) = unbounded_channel();
        obey(setup.only(ALL_BINDINGS), &orders);
        record::install(&mut setup, &orders, sender, staging.tls.is_some());
        Ok(Self {
            running: super::launch(staging.port, staging.tls, choice, setup).await?,
            orders,
            arrivals,
        })
    }

    pub fn running(&self) -> &Running {
        &self.running
    }

    /// The card that it serves unless it is told otherwise.
    pub fn card(&self) -> &Value {
        &self.running.front.card.public
    }

    /// The JWK set that verifies that card. Null if it is not signed.
    pub fn keys(&self) -> &Value {
        &self.running.front.card.keys
    }

    pub fn tell(&self, orders: Orders) {
        self.orders.with(|held| *held = orders);
    }
}

/// These layers lie inside the variants, which therefore shape what they answer.
fn obey(setup: &mut Setup, orders: &Memory<Orders>) {
    setup.around_with(orders, EVERY, |orders, call, next| async move {
        let operation = call.operation;
        match orders.with(|it| Some(it.answers.get(&operation)?.answer(operation))) {
            Some(answer) => answer,
            None => next.run(call).await,
        }
    });
    let orders = orders.clone();
    setup.http(move |request, next| {
        let is_card = request.target == Target::Card;
        let card = orders.with(|it| is_card.then(|| card_response(it)).flatten());
        async move {
            match card {
                Some(response) => response,
                None => next.run(request).await,
            }
        }
    });
}

fn card_response(orders: &Orders) -> Option<Response> {
    let mut response = Response::json(StatusCode::OK, JSON, orders.card.clone()?);
    // A later agent may get the same port.
    response.set_header("cache-control", "no-store");
    for (name, value) in &orders.card_headers {
        let name = name.parse::<HeaderName>().ok()?;
        response.headers.insert(name, value.parse().ok()?);
    }
    Some(response)
}
