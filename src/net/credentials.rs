//! Turns what the user gave into one caller's headers, query parameters and cookies, for `client`.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderName, HeaderValue};
use url::Url;

use super::{
    Credentials, Redactor,
    oauth::TokenSource,
    tls::{self, ClientCert},
};
use crate::engine::Fatal;

/// Sent by [`Identity::Wrong`](super::Identity::Wrong), and shown as it is.
const NOBODYS: &str = "agent-tck-wrong-credential";

/// Where a credential travels, and under which name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeyPlace {
    Header(String),
    Query(String),
    Cookie(String),
}

/// What the target says of the credentials that it takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schemes {
    /// Where `--api-key` goes.
    pub api_key: Option<KeyPlace>,
    /// Schemes of the `Authorization` header, as in `Bearer`.
    pub authorization: Vec<String>,
    pub token_url: Option<Url>,
    pub scopes: Vec<String>,
    /// The target only offers these scopes, so a client may have no right to some.
    pub scopes_are_optional: bool,
    /// A client certificate says who the caller is, and is not just the way into the network.
    pub mutual_tls: bool,
}

/// One credential in its place.
#[derive(Clone)]
pub struct Credential {
    pub place: KeyPlace,
    pub value: String,
    /// What evidence has instead. A replay command reads the variable that the mark names.
    pub shown: String,
}

impl Credential {
    fn secret(place: KeyPlace, scheme: &str, secret: &str, variable: &str) -> Self {
        let join = |rest: &str| format!("{scheme} {rest}").trim_start().to_owned();
        Self {
            place,
            value: join(secret),
            shown: join(&format!("[redacted:{variable}]")),
        }
    }

    fn made_up(place: KeyPlace, value: String) -> Self {
        let shown = value.clone();
        Self {
            place,
            value,
            shown,
        }
    }
}

fn authorization() -> KeyPlace {
    KeyPlace::Header("authorization".into())
}

pub struct Caller {
    /// How its flags begin: `--` or `--second-`.
    pub flags: &'static str,
    variables: &'static str,
    pub given: bool,
    fixed: Vec<Credential>,
    pub api_key: Option<String>,
    pub oauth: Option<TokenSource>,
    pub certificate: Option<ClientCert>,
}

impl Caller {
    /// `flags` and `variables` say how the names of its flags and of its variables begin.
    pub fn new(
        given: &Credentials,
        flags: &'static str,
        variables: &'static str,
        redactor: &Redactor,
    ) -> Result<Self, Fatal> {
        one_authorization(given, flags)?;
        let secret = |flag: &str, value: &str| {
            let value = sendable(&format!("{flags}{flag}"), value)?;
            redactor.add(&value);
            Ok::<_, Fatal>(value)
        };
        let mut fixed = Vec::new();
        let mut add = |place, scheme: &str, secret: &str, variable: &str| {
            redactor.add(secret);
            fixed.push(Credential::secret(
                place,
                scheme,
                secret,
                &format!("{variables}{variable}"),
            ));
        };
        if let Some(token) = &given.bearer {
            let token = secret("bearer", token)?;
            // People paste the whole value of the header.
            let bare = match token.split_once(' ') {
                Some((scheme, rest)) if scheme.eq_ignore_ascii_case("bearer") => rest.trim(),
                _ => &token,
            };
            add(authorization(), "Bearer", bare, "BEARER");
        }
        if let Some(pair) = &given.basic {
            let pair = secret("basic", pair)?;
            let (_, password) = pair
                .split_once(':')
                .ok_or_else(|| Fatal::new(format!("{flags}basic takes USER:PASSWORD")))?;
            redactor.add(password);
            add(
                authorization(),
                "Basic",
                &BASE64_STANDARD.encode(&pair),
                "BASIC_BASE64",
            );
        }
        for (name, value) in &given.headers {
            let name = HeaderName::try_from(name.trim()).map_err(|_| {
                Fatal::new(format!(
                    "{flags}header takes 'Name: value', and one name has a character that HTTP forbids"
                ))
            })?;
            let value = sendable(&format!("{flags}header {name}"), value)?;
            let (scheme, rest) = match value.split_once(' ') {
                Some(parts) if name == "authorization" => parts,
                _ => ("", &*value),
            };
            parts_of(&name, scheme, rest)
                .iter()
                .for_each(|part| redactor.add(part));
            let letters = name
                .as_str()
                .replace(|each: char| !each.is_alphanumeric(), "_");
            let variable = format!("HEADER_{}", letters.to_uppercase());
            add(
                KeyPlace::Header(name.to_string()),
                scheme,
                rest.trim(),
                &variable,
            );
        }
        let oauth = given.oauth.as_ref();
        Ok(Self {
            flags,
            variables,
            given: !given.is_empty(),
            fixed,
            api_key: given
                .api_key
                .as_ref()
                .map(|key| secret("api-key", key))
                .transpose()?,
            oauth: oauth
                .map(|client| TokenSource::new(client, flags, redactor))
                .transpose()?,
            certificate: tls::client_cert(given, flags)?,
        })
    }

    pub fn credentials(&self, schemes: &Schemes, token: Option<&str>) -> Vec<Credential> {
        let secret = |place, scheme, secret, variable| {
            let variable = format!("{}{variable}", self.variables);
            Credential::secret(place, scheme, secret, &variable)
        };
        let key = self.api_key.as_deref().zip(schemes.api_key.clone());
        let key = key.map(|(key, place)| secret(place, "", key, "API_KEY"));
        let token = token.map(|token| secret(authorization(), "Bearer", token, "OAUTH_TOKEN"));
        self.fixed.iter().cloned().chain(key).chain(token).collect()
    }

    /// Credentials that nobody issued, in the forms that this caller uses or the target takes.
    pub fn forgeries(&self, schemes: &Schemes) -> Vec<Credential> {
        let used = self
            .fixed
            .iter()
            .find(|credential| credential.place == authorization());
        let scheme = used
            .and_then(|credential| Some(credential.shown.split_once(' ')?.0))
            .or(schemes.authorization.first().map(String::as_str))
            .or(schemes.api_key.is_none().then_some("Bearer"));
        let header = scheme.map(|scheme| {
            let value = if scheme.eq_ignore_ascii_case("basic") {
                BASE64_STANDARD.encode(format!("agent-tck:{NOBODYS}"))
            } else {
                NOBODYS.to_owned()
            };
            Credential::made_up(authorization(), format!("{scheme} {value}"))
        });
        let key = schemes.api_key.clone();
        let key = key.map(|place| Credential::made_up(place, NOBODYS.to_owned()));
        header.into_iter().chain(key).collect()
    }
}

/// The secrets inside a header's value, which a server may echo on their own.
fn parts_of(name: &HeaderName, scheme: &str, rest: &str) -> Vec<String> {
    if name == "cookie" {
        let values = rest.split(';').filter_map(|cookie| cookie.split_once('='));
        return values.map(|(_, value)| value.trim().to_owned()).collect();
    }
    if scheme.eq_ignore_ascii_case("basic") {
        let pair = BASE64_STANDARD.decode(rest.trim()).unwrap_or_default();
        let pair = String::from_utf8_lossy(&pair);
        return Vec::from_iter(
            pair.split_once(':')
                .map(|(_, password)| password.to_owned()),
        );
    }
    Vec::from_iter(rest.strip_prefix("Bearer ").map(str::to_owned))
}

fn one_authorization(given: &Credentials, flags: &str) -> Result<(), Fatal> {
    let header = crate::engine::header(&given.headers, "authorization");
    let sources = [
        ("bearer", given.bearer.is_some()),
        ("basic", given.basic.is_some()),
        ("oauth-client-id", given.oauth.is_some()),
        ("header Authorization", header.is_some()),
    ];
    let mut used = sources.iter().filter(|(_, used)| *used);
    match (used.next(), used.next()) {
        (Some((one, _)), Some((other, _))) => Err(Fatal::new(format!(
            "{flags}{one} and {flags}{other} both set the Authorization header; give only one"
        ))),
        _ => Ok(()),
    }
}

/// The value without the white space and byte order mark that files add. Errors never quote it.
pub fn sendable(flag: &str, value: &str) -> Result<String, Fatal> {
    let value = value.trim_start_matches('\u{feff}').trim();
    if value.is_empty() {
        return Err(Fatal::new(format!("the value of {flag} is empty")));
    }
    if HeaderValue::from_bytes(value.as_bytes()).is_err() {
        return Err(Fatal::new(format!(
            "the value of {flag} has a line break or another control character in it"
        )));
    }
    Ok(value.to_owned())
}
