//! The network settings that the CLI gives to `Net`. Nothing is `Debug`, so no secret prints by
//! accident.

use std::{path::PathBuf, time::Duration};

use super::Redactor;
use crate::engine::{Headers, ReplaySetup};

#[derive(Clone)]
pub struct Settings {
    /// The longest wait for one answer.
    pub timeout: Duration,
    /// Print every exchange to standard error as it happens.
    pub verbose_log: bool,
    pub primary: Credentials,
    /// Another caller, who must not see the first one's data.
    pub second: Credentials,
    /// PEM files of certificate authorities to trust beside the system's (`--ca-cert`).
    pub ca_certs: Vec<PathBuf>,
    /// Hosts other than the target's that may receive credentials (`--trust-host`), each as
    /// `host`, `host:port`, `*.domain` or a URL.
    pub trusted_hosts: Vec<String>,
    /// Learns the secrets of every `Net` that is made from these settings.
    pub redactor: Redactor,
}

impl Settings {
    /// The files that a command needs to repeat a call.
    pub fn replay(&self) -> ReplaySetup {
        ReplaySetup {
            ca_file: self.ca_certs.first().cloned(),
            client_cert: self.primary.client_cert.clone(),
            client_key: self.primary.client_key.clone(),
            ..ReplaySetup::default()
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            // Long enough for an agent that asks a language model before it answers.
            timeout: Duration::from_secs(30),
            verbose_log: false,
            primary: Credentials::default(),
            second: Credentials::default(),
            ca_certs: Vec::new(),
            trusted_hosts: Vec::new(),
            redactor: Redactor::default(),
        }
    }
}

/// How one caller proves who it is. Values are the secrets themselves, already read from any file.
#[derive(Clone, Default)]
pub struct Credentials {
    /// `--bearer`
    pub bearer: Option<String>,
    /// `--basic`, as `user:password`.
    pub basic: Option<String>,
    /// `--api-key`, sent wherever the target says that it takes one.
    pub api_key: Option<String>,
    /// `--header`. Every value counts as a secret.
    pub headers: Headers,
    pub oauth: Option<OAuthClient>,
    /// `--client-cert`: a PEM certificate chain, which may hold the key too.
    pub client_cert: Option<PathBuf>,
    /// `--client-key`
    pub client_key: Option<PathBuf>,
}

impl Credentials {
    pub fn is_empty(&self) -> bool {
        self.bearer.is_none()
            && self.basic.is_none()
            && self.api_key.is_none()
            && self.headers.is_empty()
            && self.oauth.is_none()
            && self.client_cert.is_none()
    }
}

/// A client of the OAuth 2.0 client credentials grant.
#[derive(Clone, Default)]
pub struct OAuthClient {
    /// `--oauth-client-id`
    pub id: String,
    /// `--oauth-client-secret`
    pub secret: String,
    /// `--oauth-token-url`, in place of the one that the target names.
    pub token_url: Option<String>,
    /// `--oauth-scope`, in place of those that the target asks for.
    pub scopes: Vec<String>,
    /// `--oauth-audience`
    pub audience: Option<String>,
    /// `--oauth-resource` (RFC 8707)
    pub resources: Vec<String>,
}
