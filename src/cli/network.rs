//! The flags of any command that calls an agent: time limits, credentials and TLS.
//! Used by `suite`, `explore` and `aaep::suite`.

use std::{path::PathBuf, time::Duration};

use super::{
    secret::{self, Secret},
    values,
};
use crate::{
    engine::Fatal,
    net::{self, Credentials, OAuthClient},
};

const FIRST: &str = "Credentials (a secret may be @FILE)";
const SECOND: &str = "A second caller, who must not see the first one's tasks";

#[derive(clap::Args, Clone)]
pub struct NetArgs {
    /// The longest wait for any one answer or event
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = values::timeout, help_heading = "Connection")]
    pub timeout: Duration,
    /// Trust this PEM certificate authority too; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Connection")]
    ca_cert: Vec<PathBuf>,
    /// Another host that may receive credentials; repeatable
    #[arg(
        long,
        value_name = "HOST",
        value_delimiter = ',',
        help_heading = "Connection"
    )]
    trust_host: Vec<String>,
    /// Print every exchange to stderr as it happens
    #[arg(long, help_heading = "Output")]
    pub verbose_log: bool,

    /// A bearer token
    #[arg(long, value_name = "TOKEN", value_parser = secret::token, allow_hyphen_values = true, help_heading = FIRST)]
    bearer: Option<Secret>,
    /// HTTP Basic credentials
    #[arg(long, value_name = "USER:PASSWORD", value_parser = secret::token, help_heading = FIRST)]
    basic: Option<Secret>,
    /// An API key, sent where the card's scheme says
    #[arg(long, value_name = "KEY", value_parser = secret::token, allow_hyphen_values = true, help_heading = FIRST)]
    api_key: Option<Secret>,
    /// A header, or gRPC metadata, for every call; repeatable
    #[arg(short = 'H', long, value_name = "NAME: VALUE", value_parser = secret::header, help_heading = FIRST)]
    header: Vec<Secret>,
    /// A client of the OAuth 2.0 client credentials grant
    #[arg(long, value_name = "ID", help_heading = FIRST)]
    oauth_client_id: Option<String>,
    /// That client's secret
    #[arg(long, value_name = "SECRET", value_parser = secret::token, allow_hyphen_values = true, help_heading = FIRST)]
    oauth_client_secret: Option<Secret>,
    /// The token endpoint [default: the card's]
    #[arg(long, value_name = "URL", help_heading = FIRST)]
    oauth_token_url: Option<String>,
    /// A scope to ask for; repeatable [default: the card's]
    #[arg(long, value_name = "SCOPE", help_heading = FIRST)]
    oauth_scope: Vec<String>,
    /// The API that the token is for, where the endpoint takes `audience`
    #[arg(long, value_name = "NAME", help_heading = FIRST)]
    oauth_audience: Option<String>,
    /// The same, where it takes `resource` (RFC 8707); repeatable
    #[arg(long, value_name = "URI", help_heading = FIRST)]
    oauth_resource: Vec<String>,
    /// A PEM client certificate, for mutual TLS
    #[arg(long, value_name = "FILE", help_heading = FIRST)]
    client_cert: Option<PathBuf>,
    /// Its PEM key, unless the certificate's file holds it
    #[arg(long, value_name = "FILE", help_heading = FIRST)]
    client_key: Option<PathBuf>,

    /// As --bearer
    #[arg(long, value_name = "TOKEN", value_parser = secret::token, allow_hyphen_values = true, help_heading = SECOND)]
    second_bearer: Option<Secret>,
    /// As --basic
    #[arg(long, value_name = "USER:PASSWORD", value_parser = secret::token, help_heading = SECOND)]
    second_basic: Option<Secret>,
    /// As --api-key
    #[arg(long, value_name = "KEY", value_parser = secret::token, allow_hyphen_values = true, help_heading = SECOND)]
    second_api_key: Option<Secret>,
    /// As --header
    #[arg(long, value_name = "NAME: VALUE", value_parser = secret::header, help_heading = SECOND)]
    second_header: Vec<Secret>,
    /// As --oauth-client-id
    #[arg(long, value_name = "ID", help_heading = SECOND)]
    second_oauth_client_id: Option<String>,
    /// As --oauth-client-secret
    #[arg(long, value_name = "SECRET", value_parser = secret::token, allow_hyphen_values = true, help_heading = SECOND)]
    second_oauth_client_secret: Option<Secret>,
    /// [default: as the first caller]
    #[arg(long, value_name = "URL", help_heading = SECOND)]
    second_oauth_token_url: Option<String>,
    /// [default: as the first caller]
    #[arg(long, value_name = "SCOPE", help_heading = SECOND)]
    second_oauth_scope: Vec<String>,
    /// [default: as the first caller]
    #[arg(long, value_name = "NAME", help_heading = SECOND)]
    second_oauth_audience: Option<String>,
    /// [default: as the first caller]
    #[arg(long, value_name = "URI", help_heading = SECOND)]
    second_oauth_resource: Vec<String>,
    /// As --client-cert
    #[arg(long, value_name = "FILE", help_heading = SECOND)]
    second_client_cert: Option<PathBuf>,
    /// As --client-key
    #[arg(long, value_name = "FILE", help_heading = SECOND)]
    second_client_key: Option<PathBuf>,
}

/// The flags of one of the two callers.
struct Caller<'a> {
    /// What its flags start with.
    prefix: &'static str,
    bearer: &'a Option<Secret>,
    basic: &'a Option<Secret>,
    api_key: &'a Option<Secret>,
    headers: &'a [Secret],
    client_id: &'a Option<String>,
    client_secret: &'a Option<Secret>,
    token_url: Option<&'a String>,
    scopes: &'a [String],
    audience: Option<&'a String>,
    resources: &'a [String],
    client_cert: &'a Option<PathBuf>,
    client_key: &'a Option<PathBuf>,
}

impl NetArgs {
    /// Reads the secrets that are in files, so call it once.
    pub fn settings(&self) -> Result<net::Settings, Fatal> {
        let first = Caller {
            prefix: "--",
            bearer: &self.bearer,
            basic: &self.basic,
            api_key: &self.api_key,
            headers: &self.header,
            client_id: &self.oauth_client_id,
            client_secret: &self.oauth_client_secret,
            token_url: self.oauth_token_url.as_ref(),
            scopes: &self.oauth_scope,
            audience: self.oauth_audience.as_ref(),
            resources: &self.oauth_resource,
            client_cert: &self.client_cert,
            client_key: &self.client_key,
        };
        let second = Caller {
            prefix: "--second-",
            bearer: &self.second_bearer,
            basic: &self.second_basic,
            api_key: &self.second_api_key,
            headers: &self.second_header,
            client_id: &self.second_oauth_client_id,
            client_secret: &self.second_oauth_client_secret,
            token_url: self.second_oauth_token_url.as_ref().or(first.token_url),
            scopes: match self.second_oauth_scope.as_slice() {
                [] => first.scopes,
                own => own,
            },
            audience: self.second_oauth_audience.as_ref().or(first.audience),
            resources: match self.second_oauth_resource.as_slice() {
                [] => first.resources,
                own => own,
            },
            client_cert: &self.second_client_cert,
            client_key: &self.second_client_key,
        };
        let (primary, second) = (first.credentials()?, second.credentials()?);
        if !second.is_empty() && is_same_caller(&primary, &second) {
            return Err(Fatal::new(
                "the --second-* credentials are the first caller's; they must be another's",
            ));
        }
        Ok(net::Settings {
            timeout: self.timeout,
            verbose_log: self.verbose_log,
            redactor: net::Redactor::default(),
            primary,
            second,
            ca_certs: self.ca_cert.clone(),
            trusted_hosts: self.trust_host.clone(),
        })
    }
}

/// One caller twice would see its own tasks, and the agent would be blamed for that.
fn is_same_caller(one: &Credentials, other: &Credentials) -> bool {
    let client = |caller: &Credentials| caller.oauth.as_ref().map(|client| client.id.clone());
    (&one.bearer, &one.basic, &one.api_key) == (&other.bearer, &other.basic, &other.api_key)
        && (&one.headers, &one.client_cert) == (&other.headers, &other.client_cert)
        && client(one) == client(other)
}

impl Caller<'_> {
    fn credentials(&self) -> Result<Credentials, Fatal> {
        let prefix = self.prefix;
        let blame = |flag: &str, problem| Fatal(format!("{prefix}{flag}: {problem}"));
        let needs = |flag: &str, other: &str| blame(flag, format!("it needs {prefix}{other} too"));
        let read = |flag, secret: &Option<Secret>| {
            let value = secret.as_ref().map(Secret::value).transpose();
            value.map_err(|problem| blame(flag, problem))
        };
        let mut headers = Vec::new();
        for secret in self.headers {
            headers.extend(secret.headers().map_err(|why| blame("header", why))?);
        }
        let oauth = match (
            self.client_id.clone(),
            read("oauth-client-secret", self.client_secret)?,
        ) {
            (None, None) => None,
            (Some(_), None) => return Err(needs("oauth-client-id", "oauth-client-secret")),
            (None, Some(_)) => return Err(needs("oauth-client-secret", "oauth-client-id")),
            (Some(id), Some(secret)) => Some(OAuthClient {
                id,
                secret,
                token_url: self.token_url.cloned(),
                scopes: self.scopes.to_vec(),
                audience: self.audience.cloned(),
                resources: self.resources.to_vec(),
            }),
        };
        if self.client_key.is_some() && self.client_cert.is_none() {
            return Err(needs("client-key", "client-cert"));
        }
        Ok(Credentials {
            bearer: read("bearer", self.bearer)?,
            basic: read("basic", self.basic)?,
            api_key: read("api-key", self.api_key)?,
            headers,
            oauth,
            client_cert: self.client_cert.clone(),
            client_key: self.client_key.clone(),
        })
    }
}
