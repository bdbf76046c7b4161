//! The checks that come before any operation: who is calling, and whether they may ask for this.
//! The service runs them on each call.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::a2a::{
    agent::{
        call::{Call, Cause, Error},
        profile::{ACCOUNTS, API_KEY_NAME, Account, Profile, Scheme},
    },
    model::{ErrorKind, Operation, V1_0},
};

/// An index into the accounts; `None` for a caller without credentials.
pub type Caller = Option<usize>;

pub fn admit(profile: &Profile, call: &Call) -> Result<Caller, Error> {
    let caller = authenticate(profile, call)?;
    if call.dialect.rules.names_its_version {
        check_version(call.version())?;
    }
    check_extensions(profile, call)?;
    check_capability(profile, call.operation)?;
    Ok(caller)
}

fn authenticate(profile: &Profile, call: &Call) -> Result<Caller, Error> {
    let refusal = |message: &str| {
        let challenges: Vec<_> = profile.schemes.iter().map(challenge).collect();
        Error {
            cause: Cause::Unauthenticated(challenges.join(", ")),
            message: format!("{message}; the card's securitySchemes say what is accepted"),
            field: None,
        }
    };
    let mut caller = None;
    for &scheme in &profile.schemes {
        if let Some(secret) = presented(scheme, call) {
            let known = ACCOUNTS.iter().position(|it| issued(scheme, it) == secret);
            caller = Some(known.ok_or_else(|| refusal("the credentials are not valid"))?);
        }
    }
    let privileged = call.operation == Operation::GetExtendedAgentCard && profile.extended_card;
    if caller.is_none() && (privileged || !profile.admits_anonymous) {
        return Err(refusal("credentials are required"));
    }
    Ok(caller)
}

fn challenge(scheme: &Scheme) -> &'static str {
    match scheme {
        Scheme::Bearer => r#"Bearer realm="agent-tck""#,
        Scheme::Basic => r#"Basic realm="agent-tck""#,
        _ => r#"ApiKey realm="agent-tck""#,
    }
}

fn issued(scheme: Scheme, account: &Account) -> String {
    match scheme {
        Scheme::Bearer => account.bearer.to_owned(),
        Scheme::Basic => STANDARD.encode(account.basic),
        _ => account.api_key.to_owned(),
    }
}

fn presented(scheme: Scheme, call: &Call) -> Option<&str> {
    let authorization = |wanted: &str| {
        let (name, secret) = call.header("authorization")?.split_once(' ')?;
        name.eq_ignore_ascii_case(wanted).then(|| secret.trim())
    };
    match scheme {
        Scheme::Bearer => authorization("Bearer"),
        Scheme::Basic => authorization("Basic"),
        Scheme::KeyInHeader => call.header(API_KEY_NAME),
        Scheme::KeyInQuery => call.query_value(API_KEY_NAME),
        Scheme::KeyInCookie => call
            .header("cookie")?
            .split(';')
            .find_map(|cookie| cookie.trim().strip_prefix(API_KEY_NAME)?.strip_prefix('=')),
    }
}

/// Only major and minor count (§3.6), and no version at all means 0.3 (§3.6.2).
fn check_version(asked: &str) -> Result<(), Error> {
    let is_patch = |rest: &str| {
        rest.strip_prefix('.')
            .is_some_and(|n| n.parse::<u32>().is_ok())
    };
    let asked = match asked.strip_prefix(V1_0.version) {
        Some(rest) if rest.is_empty() || is_patch(rest) => return Ok(()),
        _ if asked.is_empty() => "0.3, which a request without A2A-Version asks for,",
        _ => asked,
    };
    let why = format!(
        "version {asked} is not served; send A2A-Version: {}",
        V1_0.version
    );
    Err(Error::new(ErrorKind::VersionNotSupported, why))
}

fn check_extensions(profile: &Profile, call: &Call) -> Result<(), Error> {
    let named = call.extensions();
    let mut required = profile.extensions.iter().filter(|each| each.required);
    match required.find(|each| !named.contains(&each.uri)) {
        Some(missing) => Err(Error::new(
            ErrorKind::ExtensionSupportRequired,
            format!(
                "name the extension {} in {}",
                missing.uri, call.dialect.rules.extensions_header
            ),
        )),
        None => Ok(()),
    }
}

fn check_capability(profile: &Profile, operation: Operation) -> Result<(), Error> {
    match operation.capability() {
        Some("pushNotifications") => require_push(profile),
        Some(name @ "streaming") if !profile.streaming => Err(undeclared(name)),
        Some(name @ "extendedAgentCard") if !profile.extended_card => Err(undeclared(name)),
        _ => Ok(()),
    }
}

fn undeclared(capability: &str) -> Error {
    let why = format!("the card does not declare {capability}");
    Error::new(ErrorKind::UnsupportedOperation, why)
}

pub fn require_push(profile: &Profile) -> Result<(), Error> {
    if profile.push_notifications {
        return Ok(());
    }
    Err(Error {
        cause: Cause::Known(ErrorKind::PushNotificationNotSupported),
        ..undeclared("pushNotifications")
    })
}

pub fn check_tenant(profile: &Profile, given: &str) -> Result<(), Error> {
    match profile.tenant {
        Some(tenant) if tenant != given => Err(Error::invalid(
            "tenant",
            format_args!("must be {tenant}, as the card's interface says"),
        )),
        None if !given.is_empty() => Err(Error::invalid("tenant", "this agent has no tenants")),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_major_and_minor_decide_the_version() {
        for served in ["1.0", "1.0.0", "1.0.17"] {
            assert_eq!(check_version(served), Ok(()), "{served}");
        }
        for refused in ["", "0.3", "1", "1.1", "1.01", "1.0.", "1.0.x", "99.0"] {
            let kind = check_version(refused).unwrap_err().kind();
            assert_eq!(kind, Some(ErrorKind::VersionNotSupported), "{refused}");
        }
    }
}
