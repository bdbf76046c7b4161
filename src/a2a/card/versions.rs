//! The card as each version's clients see it. An agent that speaks several may serve each its own
//! (§3.6.2), or all one card with the members of both. Used by discovery.

use std::sync::Arc;

use serde_json::Value;

use super::{
    Target,
    fetch::{self, Found},
    interfaces,
};
use crate::{
    a2a::{
        Settings,
        model::{COMMON, DIALECTS, Dialect, spelling},
    },
    engine::Exchange,
};

/// A card, and the exchange that it came in.
pub type Served = (Value, Arc<Exchange>);

/// The card for a client that names no version. If there is none, it gets the one that was found.
pub async fn unversioned(settings: &Settings, found: &Found<'_>) -> Served {
    let mut wanted = DIALECTS.into_iter().filter(|it| settings.selects(it));
    let again = match wanted.find(|it| !it.rules.names_its_version) {
        Some(dialect) => fetch::look(&found.home.net, &found.url, dialect, false)
            .await
            .ok(),
        None => None,
    };
    let (card, exchange) = again.unwrap_or_else(|| (found.card.clone(), found.exchange.clone()));
    (card, Arc::new(exchange))
}

/// The agent under each dialect, as yet with no client. The common one holds the others.
pub fn target(found: Found<'_>, unversioned: &Served) -> Target {
    let versioned = (found.card, Arc::new(found.exchange));
    let under = |dialect: &'static Dialect| {
        let (card, exchange) = if dialect.rules.names_its_version {
            &versioned
        } else {
            unversioned
        };
        let form = form_of(card, dialect);
        Target {
            net: found.home.net.clone(),
            dialect,
            card: card.clone(),
            common_card: in_common_form(card, form),
            is_in_own_form: form == dialect,
            card_url: found.url.clone(),
            at_legacy_path: found.at_legacy_path,
            card_exchange: Arc::clone(exchange),
            clients: Vec::new(),
            left_out: Vec::new(),
            notes: Vec::new(),
            unreachable: Vec::new(),
            is_narrowed: false,
            other_versions: Vec::new(),
        }
    };
    let others = DIALECTS.into_iter().filter(|it| *it != COMMON);
    Target {
        other_versions: others.map(under).collect(),
        ..under(COMMON)
    }
}

/// The dialect whose card this is: the reader's, if it can be.
fn form_of(card: &Value, reader: &'static Dialect) -> &'static Dialect {
    let fits = |dialect: &&Dialect| match dialect.codec {
        Some(codec) => codec.is_own_card(card),
        None => interfaces::is_meant_for_common(card),
    };
    [reader]
        .into_iter()
        .chain(DIALECTS)
        .find(fits)
        .unwrap_or(COMMON)
}

fn in_common_form(card: &Value, form: &Dialect) -> Value {
    let mut card = form
        .codec
        .map_or_else(|| card.clone(), |codec| codec.read_card(card));
    spelling::normalize(COMMON, "AgentCard", &mut card);
    card
}
