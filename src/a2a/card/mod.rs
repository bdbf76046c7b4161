//! The agent card: finding it, reading it, and making a client for each interface in it. A run
//! starts with it.

mod connect;
mod fetch;
mod interfaces;
mod lenient;
mod security;
pub mod signature;
#[cfg(test)]
mod tests;
mod versions;

use std::{sync::Arc, time::Duration};

use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::{
    Settings,
    binding::Client,
    model::{Dialect, Operation},
};
use crate::{
    engine::{Exchange, Fatal},
    net::{Identity, Net, NetError, loss},
};

/// How often `--wait` looks again.
const POLL: Duration = Duration::from_millis(200);

/// The agent under test, as clients of one version see it. Discovery gives that of the common
/// version, which alone has the clients and the remarks.
#[derive(Clone)]
pub struct Target {
    pub net: Net,
    pub dialect: &'static Dialect,
    /// As it was served.
    pub card: Value,
    /// The card in the common form and spelling, as scenarios read it.
    pub common_card: Value,
    /// False if the card is written for another version than this.
    pub is_in_own_form: bool,
    pub card_url: Url,
    /// Only the kit's search found the card: clients of 1.0 do not look there.
    pub at_legacy_path: bool,
    pub card_exchange: Arc<Exchange>,
    /// One for each selected interface, in the card's order and in the version that it gives.
    pub clients: Vec<Client>,
    /// Each interface that has no client, and why.
    pub left_out: Vec<String>,
    /// Other remarks for the user, such as an address that looks wrong.
    pub notes: Vec<String>,
    /// Clients that could not connect during discovery: the label, and the cause with its remedy.
    pub unreachable: Vec<(String, String)>,
    /// `--a2a-version` has left an interface out.
    pub is_narrowed: bool,
    other_versions: Vec<Target>,
}

impl Target {
    pub fn speaking(&self, dialect: &Dialect) -> &Self {
        let mut others = self.other_versions.iter();
        others.find(|it| it.dialect == dialect).unwrap_or(self)
    }

    /// Whether this member of `capabilities` is true.
    pub fn declares(&self, capability: &str) -> bool {
        let capabilities = lenient::member(&self.common_card, "capabilities");
        lenient::is_true(lenient::member(capabilities, capability))
    }

    /// Whether the card declares the capability that this operation needs, if it needs one.
    pub fn offers(&self, operation: Operation) -> bool {
        operation.capability().is_none_or(|it| self.declares(it))
    }

    pub fn required_extensions(&self) -> Vec<String> {
        interfaces::required_extensions(&self.common_card)
    }

    /// The card has security requirements, and none of them lets a caller in with nothing.
    pub fn demands_credentials(&self) -> bool {
        security::demands_credentials(&self.common_card)
    }

    pub fn has_identity(&self, identity: Identity) -> bool {
        self.net.has_identity(identity)
    }

    /// The card as it is served now, or null if the body is no JSON.
    pub async fn fetch_card_again(&self) -> Result<(Value, Arc<Exchange>), NetError> {
        let fetched = self
            .net
            .fetch(fetch::request(&self.card_url, self.dialect))
            .await;
        let (status, body) = fetched.answer?;
        if let Some(lost) = loss::from_gateway(status) {
            return Err(lost);
        }
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        let card = serde_json::from_slice(body).unwrap_or_default();
        Ok((card, Arc::new(fetched.exchange)))
    }

    /// The card's schemes, and the flag for each.
    pub fn credentials_help(&self) -> String {
        security::help(&self.common_card)
    }
}

/// Why discovery failed.
enum DiscoveryError {
    /// An agent that is still starting fails like this.
    NotYet(String),
    Final(Fatal),
}

impl From<Fatal> for DiscoveryError {
    fn from(fatal: Fatal) -> Self {
        Self::Final(fatal)
    }
}

pub async fn discover(settings: &Settings) -> Result<Target, Fatal> {
    let homes = fetch::homes(settings)?;
    let started = Instant::now();
    let outcome = loop {
        let outcome = match fetch::card(&homes).await {
            Ok(found) => connect::target(settings, found).await,
            Err(error) => Err(error),
        };
        let may_improve = match &outcome {
            Ok(target) => !target.unreachable.is_empty(),
            Err(error) => matches!(error, DiscoveryError::NotYet(_)),
        };
        if !may_improve || started.elapsed() >= settings.wait {
            break outcome;
        }
        tokio::time::sleep(POLL).await;
    };
    outcome.map_err(|error| {
        let message = match error {
            DiscoveryError::Final(fatal) => fatal.0,
            DiscoveryError::NotYet(cause) if settings.wait.is_zero() => {
                format!("{cause}\nIf the agent is still starting, add --wait SECONDS.")
            }
            DiscoveryError::NotYet(cause) => {
                format!(
                    "{cause}\nThis was still so after --wait of {:?}.",
                    settings.wait
                )
            }
        };
        Fatal(
            homes
                .iter()
                .fold(message, |text, home| home.net.redactor().text(&text)),
        )
    })
}
