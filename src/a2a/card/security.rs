//! What a card says about credentials (§4.5, §7.3). Discovery sets up the callers from it.

use serde_json::Value;
use url::Url;

use super::lenient::{items, member, quoted, text};
use crate::{
    engine::sort_by_key,
    net::{KeyPlace, Schemes},
};

/// How many schemes a message lists.
const LISTED: usize = 10;

#[derive(Debug, PartialEq)]
enum Scheme {
    ApiKey(KeyPlace),
    /// A scheme of the `Authorization` header.
    Http(String),
    /// OAuth 2.0 or OpenID Connect.
    OAuth {
        token_url: Option<String>,
        metadata_url: Option<String>,
        /// Those that the client credentials flow offers.
        offered_scopes: Vec<String>,
    },
    MutualTls,
}

/// Reads the wrapped form of 1.0, or the form with `type` that OpenAPI and 0.3 have.
fn scheme(entry: &Value) -> Option<Scheme> {
    let kind = text(entry, &["type"]).unwrap_or_default();
    let as_kind = |wrapper: &str, old: &str| {
        let wrapped = Some(member(entry, wrapper)).filter(|inner| !inner.is_null());
        wrapped.or(kind.eq_ignore_ascii_case(old).then_some(entry))
    };
    let is_token = |name: &String| http::HeaderName::try_from(name).is_ok();
    if let Some(key) = as_kind("apiKeySecurityScheme", "apiKey") {
        let name = text(key, &["name"])?;
        let location = text(key, &["location", "in"]).unwrap_or_default();
        return Some(Scheme::ApiKey(match &*location.to_ascii_lowercase() {
            "query" => KeyPlace::Query(name),
            "cookie" => KeyPlace::Cookie(Some(name).filter(is_token)?),
            _ => KeyPlace::Header(Some(name).filter(is_token)?.to_ascii_lowercase()),
        }));
    }
    if let Some(http) = as_kind("httpAuthSecurityScheme", "http") {
        let name = text(http, &["scheme"]).filter(is_token)?;
        let usual = ["Bearer", "Basic"]
            .into_iter()
            .find(|it| it.eq_ignore_ascii_case(&name));
        return Some(Scheme::Http(usual.map_or(name, str::to_owned)));
    }
    let oauth = as_kind("oauth2SecurityScheme", "oauth2");
    if let Some(oauth) = oauth.or(as_kind("openIdConnectSecurityScheme", "openIdConnect")) {
        let flows = member(oauth, "flows");
        let token_url = |flow| text(member(flows, flow), &["tokenUrl"]);
        let offered = member(member(flows, "clientCredentials"), "scopes").as_object();
        return Some(Scheme::OAuth {
            offered_scopes: Vec::from_iter(offered.into_iter().flat_map(|it| it.keys().cloned())),
            token_url: ["clientCredentials", "authorizationCode", "deviceCode"]
                .into_iter()
                .find_map(token_url),
            metadata_url: text(oauth, &["oauth2MetadataUrl", "openIdConnectUrl"]),
        });
    }
    as_kind("mtlsSecurityScheme", "mutualTLS").map(|_| Scheme::MutualTls)
}

/// The proto wraps maps and lists in a message, which cards in the style of OpenAPI leave out.
fn unwrapped<'a>(value: &'a Value, wrapper: &str) -> &'a Value {
    Some(member(value, wrapper))
        .filter(|inner| !inner.is_null())
        .unwrap_or(value)
}

/// The ways in, each of which maps the names of schemes to their scopes.
fn requirements(card: &Value) -> impl Iterator<Item = &Value> {
    let entries = items(member(card, "securityRequirements")).iter();
    entries.map(|entry| unwrapped(entry, "schemes"))
}

/// The card's schemes by name, those that it requires first.
fn declared(card: &Value) -> Vec<(&str, Option<Scheme>)> {
    let names = requirements(card)
        .filter_map(Value::as_object)
        .flat_map(|way| way.keys());
    let required: std::collections::HashSet<_> = names.map(String::as_str).collect();
    let entries = member(card, "securitySchemes")
        .as_object()
        .into_iter()
        .flatten();
    let mut schemes: Vec<_> = entries
        .map(|(name, entry)| (&**name, scheme(entry)))
        .collect();
    sort_by_key(&mut schemes, |(name, _)| !required.contains(name));
    schemes
}

pub fn demands_credentials(card: &Value) -> bool {
    let names_a_scheme = |way: &Value| way.as_object().is_some_and(|schemes| !schemes.is_empty());
    requirements(card).next().is_some() && requirements(card).all(names_a_scheme)
}

/// Where credentials go, and the document that names the token endpoint if the card does not.
pub fn schemes(card: &Value, card_url: &Url) -> (Schemes, Option<Url>) {
    let (mut schemes, mut metadata) = (Schemes::default(), None);
    let resolve = |url: Option<String>| card_url.join(url?.trim()).ok();
    for (name, scheme) in declared(card) {
        match scheme {
            Some(Scheme::ApiKey(place)) => schemes.api_key = schemes.api_key.or(Some(place)),
            Some(Scheme::Http(name)) => schemes.authorization.push(name),
            Some(Scheme::OAuth {
                token_url,
                metadata_url,
                offered_scopes,
            }) => {
                schemes.authorization.push("Bearer".into());
                if schemes.token_url.is_none() && metadata.is_none() {
                    (schemes.token_url, metadata) = (resolve(token_url), resolve(metadata_url));
                    schemes.scopes = scopes(card, name);
                    if schemes.scopes.is_empty() && !offered_scopes.is_empty() {
                        (schemes.scopes, schemes.scopes_are_optional) = (offered_scopes, true);
                    }
                }
            }
            Some(Scheme::MutualTls) => schemes.mutual_tls = true,
            None => {}
        }
    }
    (schemes, metadata)
}

fn scopes(card: &Value, scheme: &str) -> Vec<String> {
    let asked = requirements(card)
        .find_map(|way| way.get(scheme))
        .unwrap_or(&Value::Null);
    let list = items(unwrapped(asked, "list"));
    list.iter()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
}

pub fn help(card: &Value) -> String {
    let describe = |(name, scheme): (&str, Option<Scheme>)| {
        let key = |place: &str, name: &str| {
            format!("an API key in the {place} {}: --api-key KEY", quoted(name))
        };
        let advice = match scheme {
            Some(Scheme::ApiKey(KeyPlace::Header(name))) => key("header", &name),
            Some(Scheme::ApiKey(KeyPlace::Query(name))) => key("query parameter", &name),
            Some(Scheme::ApiKey(KeyPlace::Cookie(name))) => key("cookie", &name),
            Some(Scheme::Http(name)) => match &*name {
                "Bearer" => "HTTP Bearer: --bearer TOKEN".into(),
                "Basic" => "HTTP Basic: --basic USER:PASSWORD".into(),
                other => format!("HTTP {0}: --header 'Authorization: {0} VALUE'", quoted(other)),
            },
            Some(Scheme::OAuth { .. }) => {
                "OAuth 2.0: --oauth-client-id ID with --oauth-client-secret SECRET, or --bearer TOKEN".into()
            }
            Some(Scheme::MutualTls) => "mutual TLS: --client-cert FILE with --client-key FILE".into(),
            None => "of no kind that the kit knows: --header 'Name: value'".into(),
        };
        format!("`{}` is {advice}", quoted(name))
    };
    let listed: Vec<_> = declared(card)
        .into_iter()
        .take(LISTED)
        .map(describe)
        .collect();
    if listed.is_empty() {
        return "the card declares no security scheme; pass --bearer TOKEN or --header 'Name: value'".into();
    }
    format!("the card's security scheme {}", listed.join("; "))
}
