//! What an owner configures in any agent: the bindings, capabilities and credentials it offers.
//! Variants change it, and the service and the card read it.

use super::script::{self, Script};
use crate::{
    a2a::model::{Binding, COMMON, Dialect, Encoding},
    net::{self, Credentials},
};

/// The credentials of one caller. They are public test values, and protect nothing.
pub struct Account {
    pub bearer: &'static str,
    pub api_key: &'static str,
    /// `user:password`
    pub basic: &'static str,
}

pub const ACCOUNTS: [Account; 2] = [
    Account {
        bearer: "tck-first-token",
        api_key: "tck-first-key",
        basic: "tck-first-user:tck-first-password",
    },
    Account {
        bearer: "tck-second-token",
        api_key: "tck-second-key",
        basic: "tck-second-user:tck-second-password",
    },
];

pub const API_KEY_NAME: &str = "X-API-Key";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Bearer,
    Basic,
    KeyInHeader,
    KeyInQuery,
    KeyInCookie,
}

impl Scheme {
    pub fn kit_flags(self) -> Vec<&'static str> {
        let [first, second] = &ACCOUNTS;
        match self {
            Self::Bearer => vec!["--bearer", first.bearer, "--second-bearer", second.bearer],
            Self::Basic => vec!["--basic", first.basic, "--second-basic", second.basic],
            _ => vec![
                "--api-key",
                first.api_key,
                "--second-api-key",
                second.api_key,
            ],
        }
    }

    pub fn credentials(self, account: &Account) -> Credentials {
        let mut credentials = Credentials::default();
        match self {
            Self::Bearer => credentials.bearer = Some(account.bearer.into()),
            Self::Basic => credentials.basic = Some(account.basic.into()),
            _ => credentials.api_key = Some(account.api_key.into()),
        }
        credentials
    }
}

#[derive(Clone)]
pub struct Extension {
    pub uri: &'static str,
    pub required: bool,
}

#[derive(Clone)]
pub struct Profile {
    /// In the card's order of preference.
    pub bindings: Vec<Binding>,
    /// The versions that it serves, the newest first.
    pub dialects: Vec<&'static Dialect>,
    /// How HTTP+JSON is written, in a dialect that has two ways.
    pub rest_encoding: Encoding,
    pub jsonrpc_path: &'static str,
    /// Without a trailing slash; empty for the root.
    pub rest_path: &'static str,
    pub tenant: Option<&'static str>,
    pub streaming: bool,
    pub push_notifications: bool,
    pub extended_card: bool,
    pub extensions: Vec<Extension>,
    /// Any one of these admits a caller.
    pub schemes: Vec<Scheme>,
    /// Whether a caller without credentials is served. The extended card never is.
    pub admits_anonymous: bool,
    pub signs_card: bool,
    pub script: Script,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            bindings: vec![Binding::JsonRpc, Binding::Grpc, Binding::HttpJson],
            dialects: vec![COMMON],
            rest_encoding: Encoding::Proto,
            jsonrpc_path: "/rpc",
            rest_path: "/rest",
            tenant: None,
            streaming: true,
            push_notifications: true,
            extended_card: false,
            extensions: Vec::new(),
            schemes: Vec::new(),
            admits_anonymous: true,
            signs_card: false,
            script: script::with_behaviors(),
        }
    }
}

/// The media types that the agent takes in a part, and can give back.
pub const MEDIA_TYPES: [&str; 5] = [
    "text/plain",
    "application/json",
    "application/octet-stream",
    "application/pdf",
    "image/png",
];

/// Whether a media type, with or without parameters, falls within a range such as `text/*`.
pub fn media_type_fits(media_type: &str, range: &str) -> bool {
    let (media_type, range) = (net::media_type(media_type), net::media_type(range));
    match range.strip_suffix('*') {
        Some("*/") => true,
        Some(family) => media_type.starts_with(family),
        None => media_type == range,
    }
}
