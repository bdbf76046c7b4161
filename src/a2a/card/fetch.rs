//! Finds the card, from whatever the user gave as `--sut-host` (§8.2). The first step of discovery.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::{
    DiscoveryError,
    lenient::{member, quoted},
};
use crate::{
    a2a::{
        Settings,
        model::{COMMON, Dialect, V0_3},
    },
    engine::{Exchange, Fatal},
    net::{self, HttpRequest, Net, NetErrorKind, is_loopback, json},
};

const WELL_KNOWN: &str = "/.well-known/agent-card.json";
/// Where agents served their cards before 0.3.
const LEGACY: &str = "/.well-known/agent.json";

/// One reading of `--sut-host`.
pub struct Home {
    pub url: Url,
    pub net: Net,
}

pub struct Found<'a> {
    pub home: &'a Home,
    pub card: Value,
    pub url: Url,
    pub exchange: Exchange,
    /// Only the kit's search found it: clients of 1.0 do not look there.
    pub at_legacy_path: bool,
    /// Says what the server answered at the usual place, if the card was not there.
    pub note: Option<String>,
}

/// The readings to try, of which there are two if the user left the scheme open.
pub fn homes(settings: &Settings) -> Result<Vec<Home>, Fatal> {
    let mut network = settings.net.clone();
    // An address that the user typed is one that the user meant.
    network.trusted_hosts.extend(
        settings
            .interface_urls
            .values()
            .flat_map(|url| approvals(url)),
    );
    let home = |mut url: Url| {
        let mut network = network.clone();
        take_basic_credentials(&mut url, &mut network.primary);
        let net = Net::new(&network, &url)?;
        // The flag as typed goes into reports, in whatever spelling the password had there.
        let userinfo = settings
            .sut_host
            .rsplit_once('@')
            .filter(|_| network.primary.basic.is_some());
        if let Some((_, password)) = userinfo.and_then(|(before, _)| before.rsplit_once(':')) {
            net.redactor().add(password);
        }
        Ok(Home { url, net })
    };
    readings(&settings.sut_host)?
        .into_iter()
        .map(home)
        .collect()
}

/// An address with no scheme may turn out to be plain text.
fn approvals(interface_url: &str) -> Option<String> {
    let (scheme, rest) = interface_url
        .trim()
        .split_once("://")
        .unwrap_or(("http", interface_url.trim()));
    let scheme = if matches!(scheme, "https" | "grpcs") {
        "https"
    } else {
        "http"
    };
    let url = Url::parse(&format!("{scheme}://{}", rest.trim_start_matches('/'))).ok()?;
    let is_path = interface_url.trim().starts_with('/');
    (!is_path).then(|| url.origin().ascii_serialization())
}

fn readings(typed: &str) -> Result<Vec<Url>, Fatal> {
    let typed = typed.trim();
    let parse = |text: &str| {
        let cause = match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => return Ok(url),
            Ok(url) => format!("cards are served over HTTP, not {}", url.scheme()),
            Err(error) => error.to_string(),
        };
        let shown = typed.rsplit('@').next().unwrap_or_default();
        Err(Fatal::new(format!(
            "--sut-host {shown:?} is not an agent's address ({cause}); write one like http://localhost:9999"
        )))
    };
    if typed.contains("://") {
        return Ok(vec![parse(typed)?]);
    }
    let (plain, secure) = (
        parse(&format!("http://{typed}"))?,
        parse(&format!("https://{typed}"))?,
    );
    Ok(match (plain.port(), secure.port()) {
        (None, Some(80)) => vec![plain],
        (Some(443), None) => vec![secure],
        _ if is_loopback(&plain) => vec![plain, secure],
        (None, None) => vec![secure],
        _ => vec![secure, plain],
    })
}

/// `https://user:password@host` means Basic, as it does to curl.
fn take_basic_credentials(url: &mut Url, credentials: &mut net::Credentials) {
    if !url.username().is_empty() || url.password().is_some() {
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        credentials
            .basic
            .get_or_insert(percent_decode_str(&pair).decode_utf8_lossy().into());
        url.set_username("").and(url.set_password(None)).ok();
    }
}

/// Where to look, the likeliest place first.
fn places(home: &Url) -> Vec<Url> {
    if home.path().ends_with(".json") {
        return vec![home.clone()];
    }
    let at = |path: String| {
        let mut url = home.clone();
        url.set_path(&path);
        url
    };
    let prefix = home
        .path()
        .trim_end_matches('/')
        .trim_end_matches("/.well-known");
    let mut places = vec![at(format!("{prefix}{WELL_KNOWN}"))];
    if !prefix.is_empty() {
        places.extend([home.clone(), at(WELL_KNOWN.into())]);
    }
    places.push(at(format!("{prefix}{LEGACY}")));
    places
}

/// Why one place gave no card.
pub struct Miss {
    cause: String,
    kind: MissKind,
}

#[derive(Clone, Copy, PartialEq)]
enum MissKind {
    /// Something answered, but not with a card.
    Elsewhere,
    /// It found fault with the request, perhaps with its version.
    BadRequest,
    Refused,
    /// A server that wants TLS said so in plain text.
    WantsTls,
    Net(NetErrorKind),
}

pub async fn card(homes: &[Home]) -> Result<Found<'_>, DiscoveryError> {
    let mut misses: Vec<(Url, Miss)> = Vec::new();
    for home in homes {
        let first = misses.len();
        for url in places(&home.url) {
            let expected_here = misses.len() == first;
            match look_in_any_version(&home.net, &url, expected_here).await {
                Ok((card, exchange)) => {
                    let note = (!expected_here && url != home.url).then(|| {
                        let (usual, miss) = &misses[first];
                        format!(
                            "there is no card at {usual} ({}), so the one at {url} is used",
                            miss.cause
                        )
                    });
                    let at_legacy_path = !expected_here && url.path().ends_with(LEGACY);
                    return Ok(Found {
                        home,
                        card,
                        url,
                        exchange,
                        at_legacy_path,
                        note,
                    });
                }
                Err(miss) => {
                    let other_paths_may_do = matches!(
                        miss.kind,
                        MissKind::Elsewhere | MissKind::BadRequest | MissKind::Refused
                    );
                    misses.push((url, miss));
                    if !other_paths_may_do {
                        break;
                    }
                }
            }
        }
        // Only a peer that did not speak this scheme is tried under the other.
        let wrong_scheme = matches!(
            misses[first].1.kind,
            MissKind::Net(NetErrorKind::Broken) | MissKind::WantsTls
        );
        if !wrong_scheme {
            break;
        }
    }
    Err(discovery_error(&misses))
}

/// An agent of 0.3 may refuse a request that names another version.
async fn look_in_any_version(
    net: &Net,
    url: &Url,
    expected_here: bool,
) -> Result<(Value, Exchange), Miss> {
    match look(net, url, COMMON, expected_here).await {
        Err(miss) if miss.kind == MissKind::BadRequest => {
            look(net, url, &V0_3, expected_here).await.or(Err(miss))
        }
        first => first,
    }
}

pub fn request(url: &Url, dialect: &Dialect) -> HttpRequest {
    let mut request = HttpRequest::new("GET", url.clone());
    request.label = "GetAgentCard".into();
    request.set_header("Accept", "application/json, application/a2a+json");
    if dialect.rules.names_its_version {
        request.set_header("A2A-Version", dialect.version);
    }
    request
}

pub async fn look(
    net: &Net,
    url: &Url,
    dialect: &Dialect,
    expected_here: bool,
) -> Result<(Value, Exchange), Miss> {
    let fetched = net.fetch(request(url, dialect)).await;
    let miss = |kind, cause| Miss { cause, kind };
    let trouble = |error: net::NetError| miss(MissKind::Net(error.kind), error.message);
    let (status, body) = fetched.answer.map_err(trouble)?;
    let text = String::from_utf8_lossy(&body);
    let text = text.trim_start_matches('\u{feff}').trim();
    if !(200..300).contains(&status) {
        let kind = match status {
            401 | 403 => MissKind::Refused,
            400 if url.scheme() == "http" && asks_for_tls(text) => MissKind::WantsTls,
            400 | 406 | 412 | 422 | 426 => MissKind::BadRequest,
            _ => MissKind::Elsewhere,
        };
        // Secrets go before the text is cut, which could leave half of one.
        let cause = match quoted(&words_of(&net.redactor().text(text))) {
            said if said.is_empty() => format!("HTTP {status}"),
            said => format!("HTTP {status}: {said}"),
        };
        return Err(miss(kind, cause));
    }
    let looks_like_a_card = |card: &Value| {
        ["supportedInterfaces", "skills", "capabilities"]
            .iter()
            .any(|name| !member(card, name).is_null())
    };
    let cause = match json::parse(text, &mut net.allowance()).map_err(trouble)? {
        Ok(card) if card.is_object() && (expected_here || looks_like_a_card(&card)) => {
            // Trials judge every part of the card, so their evidence has all of it.
            let mut exchange = fetched.exchange;
            if let Some(response) = &mut exchange.response {
                response.body = String::from_utf8_lossy(&body).into_owned();
                exchange.note = None;
            }
            return Ok((card, exchange));
        }
        Ok(_) => format!("JSON that is not a card: {}", quoted(text)),
        Err(_) if text.is_empty() => "an empty body".to_owned(),
        Err(_) if text.starts_with('<') => "an HTML page in place of JSON".to_owned(),
        Err(error) => format!("text that is not JSON ({error}): {}", quoted(text)),
    };
    Err(miss(MissKind::Elsewhere, cause))
}

/// As nginx, Apache, Tomcat and Go do when they are sent plain HTTP.
fn asks_for_tls(body: &str) -> bool {
    let body = words_of(body).to_ascii_lowercase().replace("https://", "");
    body.split(|each: char| !each.is_ascii_alphanumeric())
        .any(|word| matches!(word, "https" | "tls" | "ssl"))
}

/// A body on one line, and an HTML page without its tags.
fn words_of(body: &str) -> String {
    let mut pieces = vec![body];
    if body.starts_with('<') {
        let tags = body.split('<').filter_map(|tag| tag.split_once('>'));
        let shown = tags.filter(|(tag, _)| !tag.starts_with("style") && !tag.starts_with("script"));
        pieces = shown.map(|(_, after)| after).collect();
    }
    let words = pieces.into_iter().flat_map(str::split_whitespace);
    words.collect::<Vec<_>>().join(" ")
}

fn discovery_error(misses: &[(Url, Miss)]) -> DiscoveryError {
    use {
        MissKind::*,
        NetErrorKind::{Broken, Connect, Timeout},
    };
    let tried: String = misses
        .iter()
        .map(|(url, miss)| format!("\n  GET {url}: {}", miss.cause))
        .collect();
    let message = format!("found no agent card. Tried:{tried}");
    let mut kinds = misses.iter().map(|(_, miss)| miss.kind);
    let last = kinds.clone().next_back();
    // An agent that answered has started, whatever became of a later request.
    let telling = match last {
        Some(Net(kind)) if !matches!(kind, Connect | Broken | Timeout) => last,
        _ => (kinds
            .clone()
            .find(|kind| matches!(kind, Elsewhere | BadRequest | Refused)))
        .or_else(|| kinds.find(|kind| *kind == WantsTls))
        .or(last),
    };
    match telling {
        Some(Refused) => DiscoveryError::Final(Fatal::new(format!(
            "{message}\nThe card itself needs credentials, and none were given or they were refused. \
             Pass --bearer, --basic or --header; with no card to read, an API key must be a --header, \
             and OAuth needs --oauth-token-url."
        ))),
        Some(Net(Connect | Broken | Timeout)) => DiscoveryError::NotYet(format!(
            "{message}\nStart the agent, and check the scheme, host and port in --sut-host."
        )),
        Some(WantsTls) => DiscoveryError::NotYet(format!(
            "{message}\nThe server asks for TLS; check the scheme and port in --sut-host."
        )),
        Some(Net(_)) => DiscoveryError::Final(Fatal::new(message)),
        _ => DiscoveryError::NotYet(format!(
            "{message}\nAn agent serves its card at {WELL_KNOWN} (A2A 1.0 §8.2). \
             If this one's is elsewhere, pass the card's own URL as --sut-host."
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_places(typed: &str) -> Vec<String> {
        let homes = readings(typed).unwrap();
        homes
            .iter()
            .map(|home| places(home)[0].as_str().replace(WELL_KNOWN, "/*"))
            .collect()
    }

    #[test]
    fn reads_every_way_to_name_an_agent() {
        for (typed, expected) in [
            (" http://a.test:9/ ", &["http://a.test:9/*"][..]),
            ("HTTPS://a.test/team/bot/", &["https://a.test/team/bot/*"]),
            (
                "https://a.test/.well-known/agent-card.json",
                &["https://a.test/*"],
            ),
            (
                "https://a.test/bot.json?v=2",
                &["https://a.test/bot.json?v=2"],
            ),
            (
                "localhost:9",
                &["http://localhost:9/*", "https://localhost:9/*"],
            ),
            ("a.test:9", &["https://a.test:9/*", "http://a.test:9/*"]),
            ("a.test", &["https://a.test/*"]),
            ("a.test:80", &["http://a.test/*"]),
        ] {
            assert_eq!(first_places(typed), expected, "{typed}");
        }
    }

    #[test]
    fn only_a_refusal_that_speaks_of_tls_asks_for_it() {
        for body in [
            "<html><title>400 The plain HTTP request was sent to HTTPS port</title></html>",
            "Client sent an HTTP request to an HTTPS server.",
            "This combination of host and port requires TLS.",
        ] {
            assert!(asks_for_tls(body), "{body}");
        }
        for body in [
            "",
            r#"{"error": "no assistant_id", "see": "https://a.test"}"#,
        ] {
            assert!(!asks_for_tls(body), "{body}");
        }
    }

    #[test]
    fn what_is_no_address_is_refused_without_its_password() {
        for typed in [
            "",
            "grpc://a.test",
            "http://",
            "http://me:hunter2@a.test:99999",
        ] {
            let message = readings(typed).unwrap_err().0;
            assert!(
                message.contains("--sut-host") && !message.contains("hunter2"),
                "{message}"
            );
        }
    }
}
