//! From a card to clients: which interfaces can be used, and what is wrong with those that cannot.
//! The last step of discovery.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::Value;
use url::Url;

use super::{
    DiscoveryError, Target,
    fetch::Found,
    interfaces::{self, Choice},
    lenient::quoted,
    security, versions,
};
use crate::{
    a2a::{
        Settings,
        binding::{Address, Client, Endpoint},
        model::{Binding, COMMON},
    },
    engine::Fatal,
    net::{HttpRequest, Identity, Net, NetError, NetErrorKind, is_loopback, json},
};

pub async fn target(settings: &Settings, found: Found<'_>) -> Result<Target, DiscoveryError> {
    let (net, home) = (&found.home.net, &found.home.url);
    let unversioned = versions::unversioned(settings, &found).await;
    let (choice, note) = (
        choose(settings, &found, &unversioned.0)?,
        found.note.clone(),
    );
    let mut target = versions::target(found, &unversioned);
    adopt_schemes(settings, &target).await?;
    (target.left_out, target.is_narrowed) = (choice.left_out, choice.is_narrowed);
    target.notes = note.into_iter().chain(choice.notes).collect();
    let footprint = Arc::default();
    let probes = choice.interfaces.into_iter().map(|interface| async {
        let seen = target.speaking(interface.dialect);
        let client = Client::new(net, interface, &seen.required_extensions())
            .accepting(interfaces::output_modes(&seen.common_card))
            .sharing(&footprint);
        let (reached, address) = (client.reach().await, client.address().await);
        (client, address, reached)
    });
    for (client, address, reached) in join_all(probes).await {
        let overridden = settings.interface_urls.contains_key(&client.binding());
        let advice = advice(&client, &address, home).filter(|_| !overridden);
        admit(&mut target, client, &address, reached, advice);
    }
    usable(target)
}

fn choose(settings: &Settings, found: &Found<'_>, unversioned: &Value) -> Result<Choice, Fatal> {
    for (&binding, url) in &settings.interface_urls {
        if Address::parse(binding, url, &found.url).is_none() {
            let name = binding.name();
            return Err(Fatal::new(format!(
                "--interface-url {name}={url:?} is not an HTTP address"
            )));
        }
    }
    let version = COMMON.version;
    let (declared, url) = (interfaces::in_either(&found.card, unversioned), &found.url);
    if declared.is_empty() {
        if let Some(dialect) = interfaces::version_with_url(&found.card) {
            return Err(Fatal::new(format!(
                "the card at {url} declares no interface. It needs `url`, the address that takes \
                 the agent's calls ({dialect:?} §5.6.1)"
            )));
        }
        return Err(Fatal::new(format!(
            "the card at {url} declares no interface. It needs `supportedInterfaces`, as in \
             [{{\"url\":\"{}\",\"protocolBinding\":\"JSONRPC\",\"protocolVersion\":\"{version}\"}}] (A2A {version} §8.3.1)",
            found.home.url.origin().ascii_serialization()
        )));
    }
    let choice = interfaces::choose(&declared, url, settings);
    require_started_port(settings, &choice)?;
    Ok(choice)
}

/// A card with a fixed address would have the kit test whatever listens there.
fn require_started_port(settings: &Settings, choice: &Choice) -> Result<(), Fatal> {
    let Some(port) = settings.started_port else {
        return Ok(());
    };
    let mut on_http = (choice.interfaces.iter()).filter(|it| it.binding != Binding::Grpc);
    let is_meant = |it: &Endpoint| {
        it.address.url.port() == Some(port) || settings.interface_urls.contains_key(&it.binding)
    };
    match on_http.clone().next() {
        Some(first) if !on_http.any(is_meant) => Err(Fatal::new(format!(
            "the agent was started on port {port}, but its card names {}, where another agent may \
             listen. Make the card name the agent's own port, or pass --interface-url {}={}",
            quoted(&first.url),
            first.binding.name(),
            quoted(first.address.url.path())
        ))),
        _ => Ok(()),
    }
}

async fn adopt_schemes(settings: &Settings, target: &Target) -> Result<(), Fatal> {
    let net = &target.net;
    let (mut schemes, metadata_url) = security::schemes(&target.common_card, &target.card_url);
    let clients = [&settings.net.primary.oauth, &settings.net.second.oauth];
    let needed = clients
        .into_iter()
        .flatten()
        .any(|client| client.token_url.is_none());
    if let Some(url) = metadata_url.filter(|_| needed && schemes.token_url.is_none()) {
        let endpoint = token_endpoint(net, &url).await.map_err(|cause| {
            Fatal::new(format!(
                "cannot learn the OAuth token endpoint from {url}: {cause}; give it with --oauth-token-url"
            ))
        })?;
        schemes.token_url = Some(endpoint);
    }
    net.adopt(schemes).await
}

/// Reads the metadata of an authorization server (RFC 8414) or an OpenID provider.
async fn token_endpoint(net: &Net, metadata_url: &Url) -> Result<Url, String> {
    let mut request = HttpRequest::new("GET", metadata_url.clone());
    request.identity = Identity::Anonymous;
    let (status, body) = net
        .fetch(request)
        .await
        .answer
        .map_err(|error| error.message)?;
    let parsed = json::parse(&String::from_utf8_lossy(&body), &mut net.allowance());
    let metadata: Value = parsed.map_err(|error| error.message)?.unwrap_or_default();
    let endpoint = metadata["token_endpoint"]
        .as_str()
        .and_then(|url| metadata_url.join(url).ok());
    endpoint.ok_or_else(|| format!("it answered HTTP {status} with no token_endpoint"))
}

/// Gives the target this client, or the reason why not.
fn admit(
    target: &mut Target,
    client: Client,
    address: &Url,
    reached: Result<(), NetError>,
    advice: Option<Advice>,
) {
    let name = format!("{} at {}", client.label(), quoted(client.url()));
    let has_credentials = [Identity::Primary, Identity::Second]
        .into_iter()
        .any(|it| target.has_identity(it));
    let approval = target
        .net
        .missing_approval(address)
        .filter(|_| has_credentials);
    if client.endpoint().claim.is_leftover && (reached.is_err() || approval.is_some()) {
        return;
    }
    match (reached, approval) {
        (Err(error), _) => {
            let advice = advice
                .filter(|_| error.kind != NetErrorKind::Tls)
                .map(|advice| format!(". {}", advice.text))
                .unwrap_or_default();
            target.unreachable.push((
                client.label().to_owned(),
                format!("{name}: {error}{advice}"),
            ));
        }
        (Ok(()), Some(flag)) => {
            let reason = format!(
                "credentials go only where you say, and this is not the address in --sut-host; if it is the agent's, add {flag}"
            );
            if target.demands_credentials() {
                return target.left_out.push(format!("{name}: {reason}"));
            }
            target
                .notes
                .push(format!("{name} is tested without credentials: {reason}"));
        }
        (Ok(()), None) => {
            let warning = advice.filter(|advice| advice.even_if_it_answers);
            target.notes.extend(
                warning.map(|advice| format!("{name} may not be this agent. {}", advice.text)),
            );
        }
    }
    target.clients.push(client);
}

struct Advice {
    text: String,
    even_if_it_answers: bool,
}

/// What is likely to be wrong with an address that is not the one the card came from.
fn advice(client: &Client, address: &Url, home: &Url) -> Option<Advice> {
    if address.origin() == home.origin() {
        return None;
    }
    let grpc = client.binding() == Binding::Grpc;
    let host = address.host_str()?;
    let unspecified = matches!(host, "0.0.0.0" | "[::]");
    let local = (unspecified || is_loopback(address)) && !is_loopback(home);
    let cause = if unspecified {
        format!("{host} is an address to listen on, not one to call")
    } else if local {
        format!("{host} means the agent's machine to the agent, and this one to the kit")
    } else if address.host() != home.host() {
        format!(
            "The card came from {}, and {host} may be known only inside the agent's network",
            home.host_str()?
        )
    } else if address.scheme() != home.scheme() && !grpc {
        "A proxy may end TLS in front of an agent that does not know of it".to_owned()
    } else {
        "The card came from another port, and this one may not be published".to_owned()
    };
    let guess = if grpc {
        let same_host = address.host() == home.host();
        let port = address
            .port()
            .filter(|_| !same_host)
            .map_or("PORT".into(), |port| port.to_string());
        format!("{}:{port}", home.host_str()?)
    } else {
        format!("{}{}", home.origin().ascii_serialization(), address.path())
    };
    let flag = format!("{}={guess}", client.binding().name());
    let flag = if flag.contains(|each: char| "$&'()*;|![]".contains(each)) {
        shlex::try_quote(&flag).ok()?.into_owned()
    } else {
        flag
    };
    Some(Advice {
        text: format!(
            "{cause}. Behind a proxy or in a container, the card must give the address that clients \
             use; to test the agent as it is, try --interface-url {flag}"
        ),
        even_if_it_answers: local,
    })
}

fn usable(target: Target) -> Result<Target, DiscoveryError> {
    if target.clients.len() > target.unreachable.len() {
        return Ok(target);
    }
    let reasons = target
        .unreachable
        .iter()
        .map(|(_, reason)| reason)
        .chain(&target.left_out);
    let reasons: String = reasons.map(|reason| format!("\n  {reason}")).collect();
    let message = format!(
        "the card at {} has no interface that the kit can use:{reasons}",
        target.card_url
    );
    Err(if target.unreachable.is_empty() {
        DiscoveryError::Final(Fatal(message))
    } else {
        DiscoveryError::NotYet(message)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_started_agents_card_must_name_its_port() {
        let home = Url::parse("http://localhost:7000/").unwrap();
        let check = |url: &str, replaced: &[(Binding, String)]| {
            let settings = Settings {
                started_port: Some(7000),
                interface_urls: replaced.iter().cloned().collect(),
                ..Settings::default()
            };
            let declared = interfaces::declared(&json!({"url": url}));
            require_started_port(&settings, &interfaces::choose(&declared, &home, &settings))
        };
        let fixed = "http://localhost:9999/rpc";
        assert!(check("http://127.0.0.1:7000/rpc", &[]).is_ok());
        assert!(check(fixed, &[(Binding::JsonRpc, fixed.into())]).is_ok());
        let Fatal(message) = check(fixed, &[]).unwrap_err();
        assert!(
            message.ends_with("--interface-url jsonrpc=/rpc"),
            "{message}"
        );
    }
}
