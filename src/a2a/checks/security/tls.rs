//! Encryption (§7.1, §10.1, §13.4). It is owed in production only, so a plain-text address fails
//! only if the whole world could reach it. Run by `x-check` steps.

use rustls::ProtocolVersion;

use url::{Host, Url};

use crate::{
    a2a::{
        model::{
            Binding,
            view::{list, text},
        },
        session::Session,
    },
    engine::{Failure, Halt},
    net::is_loopback,
};

/// Endings that no public name has, and those by which clusters and containers find each other.
const PRIVATE_ENDINGS: [&str; 9] = [
    "localhost",
    "local",
    "localdomain",
    "internal",
    "test",
    "lan",
    "home",
    "arpa",
    "svc",
];

fn is_public(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            let ending = name.trim_end_matches('.').rsplit_once('.');
            ending.is_some_and(|(_, ending)| !PRIVATE_ENDINGS.contains(&ending))
        }
        Some(Host::Ipv4(ip)) => {
            let carrier_grade = matches!(ip.octets(), [100, 64..=127, ..]);
            let own = ip.is_loopback() || ip.is_unspecified();
            !(own || ip.is_private() || ip.is_link_local() || carrier_grade)
        }
        Some(Host::Ipv6(ip)) => {
            let own = ip.is_loopback() || ip.is_unspecified();
            !(own || ip.is_unique_local() || ip.is_unicast_link_local())
        }
        None => false,
    }
}

/// Where an interface of the card is. A bare gRPC address says nothing of TLS; its client found out.
fn address(session: &Session, declared: &str) -> Option<Url> {
    if declared.contains("://") {
        return Url::parse(declared).ok();
    }
    let bare = Url::parse(&format!("https://{declared}")).ok()?;
    let interfaces = session.interfaces().into_iter();
    interfaces
        .filter(|interface| interface.client.binding() == Binding::Grpc)
        .flat_map(|interface| &interface.first_contact)
        .filter(|record| record.exchange.response.is_some())
        .filter_map(|record| Url::parse(&record.exchange.request.url).ok())
        .find(|used| used.host() == bare.host())
}

fn interfaces_use_tls(session: &Session, bindings: &[Binding]) -> Result<(), Halt> {
    let card = session.card_record();
    let mut addresses = Vec::new();
    for (place, interface) in list(session.card(), "supportedInterfaces")
        .iter()
        .enumerate()
    {
        let binding = Binding::from_name(text(interface, "protocolBinding"));
        if !binding.is_some_and(|binding| bindings.contains(&binding)) {
            continue;
        }
        let declared = text(interface, "url");
        let Some(url) = address(session, declared) else {
            continue;
        };
        if url.scheme() == "http" && is_public(&url) {
            let at = format!("supportedInterfaces[{place}].url");
            let got = format!("plain text at {declared}");
            let failure = Failure::new(at, "TLS, since the address is public", got);
            return Err(failure.shown_by(&card.exchange).into());
        }
        addresses.push(url);
    }
    let plain: Vec<&Url> = addresses
        .iter()
        .filter(|url| url.scheme() == "http")
        .collect();
    if let Some(private) = plain.iter().find(|url| !is_loopback(url)) {
        return Err(Halt::NotTestable(format!(
            "{private} is plain text on a private network; test the address used in production"
        )));
    }
    if addresses.iter().any(|url| url.scheme() == "https") {
        return Ok(());
    }
    Err(Halt::NotApplicable(match plain.is_empty() {
        true => "no such interface is in use".into(),
        false => "plain text on loopback is no production deployment".into(),
    }))
}

pub async fn http_interfaces(session: &Session) -> Result<(), Halt> {
    interfaces_use_tls(session, &[Binding::JsonRpc, Binding::HttpJson])
}

pub async fn grpc_interfaces(session: &Session) -> Result<(), Halt> {
    interfaces_use_tls(session, &[Binding::Grpc])
}

/// The address at which this interface answered, if that was over TLS.
fn secure_address(session: &Session) -> Result<Url, Halt> {
    let mut contact = session.interface()?.first_contact.iter();
    let url = contact.find_map(|record| Url::parse(&record.exchange.request.url).ok());
    url.filter(|url| url.scheme() == "https")
        .ok_or_else(|| Halt::NotApplicable("the interface does not use TLS".into()))
}

pub async fn recent_version(session: &Session) -> Result<(), Halt> {
    let url = secure_address(session)?;
    match session.target().net.tls_version(&url).await {
        Ok(ProtocolVersion::TLSv1_3) => Ok(()),
        // The kit offers nothing older than 1.2, and only strong ciphers.
        Ok(_) => Err(Failure::new("TLS handshake", "TLS 1.3", "TLS 1.2 at best").into()),
        Err(error) => Err(Halt::NotTestable(error.to_string())),
    }
}

pub async fn strict_transport_security(session: &Session) -> Result<(), Halt> {
    const NAME: &str = "Strict-Transport-Security";
    secure_address(session)?;
    // Many servers add the header to successes only, so a listing is tried as well as an error.
    let mut failure = Failure::default();
    for call in session.plain_reads().rev() {
        let record = session.call(call).await?;
        let response = record.exchange.response.as_ref();
        let value = response.and_then(|response| response.headers.get(NAME));
        if value.is_some_and(lasts) {
            return Ok(());
        }
        let got = value.map_or_else(|| "no such header".into(), |value| format!("{value:?}"));
        failure = Failure::new(NAME, "a max-age above 0", got).shown_by(&record.exchange);
    }
    Err(failure.into())
}

/// A max-age of 0 turns the policy off (RFC 6797 §6.1.1).
fn lasts(policy: &str) -> bool {
    let mut directives = policy.split([';', ',']).filter_map(|it| it.split_once('='));
    directives.any(|(name, value)| {
        let seconds = value.trim().trim_matches('"').parse::<u64>();
        name.trim().eq_ignore_ascii_case("max-age") && seconds.is_ok_and(|seconds| seconds > 0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_that_anyone_could_reach_is_public() {
        let public = |host: &str| is_public(&Url::parse(&format!("http://{host}:1")).unwrap());
        for host in [
            "agent.example.com",
            "Example.COM.",
            "203.0.113.7",
            "[2001:db8::1]",
        ] {
            assert!(public(host), "{host}");
        }
        let private = "localhost agent host.docker.internal a.b.svc.cluster.local a.b.svc 0.0.0.0 \
                       127.0.0.2 10.1.2.3 172.17.0.2 192.168.1.1 100.64.0.1 [::1] [fd00::1]";
        for host in private.split(' ') {
            assert!(!public(host), "{host}");
        }
    }

    #[test]
    fn a_policy_needs_a_lifetime() {
        assert!(lasts("includeSubDomains; Max-Age = \"600\""));
        assert!(!lasts("max-age=0") && !lasts("preload") && !lasts("max-age=soon"));
    }
}
