//! Private authorities and client certificates, all made as the tests run.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{RootCertStore, ServerConfig, pki_types::PrivateKeyDer, server::WebPkiClientVerifier};
use serde_json::json;

use crate::{
    deployed::{front::*, proxy::Proxy},
    support::Kit,
};

struct Authority(CertifiedIssuer<'static, KeyPair>);

struct Leaf {
    certificate: rcgen::Certificate,
    key: KeyPair,
}

fn params(name: &str) -> CertificateParams {
    let mut params = CertificateParams::new([name.to_owned()]).unwrap();
    params.distinguished_name.push(DnType::CommonName, name);
    params
}

fn authority_params(name: &str) -> CertificateParams {
    let mut params = params(name);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
}

impl Authority {
    fn new(name: &str) -> Self {
        Self(
            CertifiedIssuer::self_signed(authority_params(name), KeyPair::generate().unwrap())
                .unwrap(),
        )
    }

    fn issue(&self, params: CertificateParams) -> Leaf {
        let key = KeyPair::generate().unwrap();
        Leaf {
            certificate: params.signed_by(&key, &self.0).unwrap(),
            key,
        }
    }

    fn server(&self, clients: Option<&Self>) -> ServerConfig {
        self.issue(params("127.0.0.1")).server(clients)
    }

    fn trusted_by(&self, kit: Kit) -> Kit {
        kit.file("ca.pem", self.0.pem())
            .args(["--ca-cert", "ca.pem"])
    }
}

impl Leaf {
    /// With `clients`, it takes only callers whom that authority vouches for.
    fn server(&self, clients: Option<&Authority>) -> ServerConfig {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let verifier = clients.map_or_else(WebPkiClientVerifier::no_client_auth, |authority| {
            let mut roots = RootCertStore::empty();
            roots.add(authority.0.der().clone()).unwrap();
            WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider.clone())
                .build()
                .unwrap()
        });
        let key = PrivateKeyDer::try_from(self.key.serialize_der()).unwrap();
        let builder = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(verifier);
        builder
            .with_single_cert(vec![self.certificate.der().clone()], key)
            .unwrap()
    }

    fn presented_by(&self, kit: Kit) -> Kit {
        kit.file("me.pem", self.certificate.pem())
            .file("me.key", self.key.serialize_pem())
            .args(["--client-cert", "me.pem", "--client-key", "me.key"])
    }
}

#[test]
fn a_private_authority_is_trusted_only_when_named() {
    let authority = Authority::new("ca");
    let front = Plan::new(&[]).tls(authority.server(None)).start();
    front
        .kit()
        .run()
        .exits(2)
        .says("is not trusted")
        .says("--ca-cert");
    Authority::new("ca")
        .trusted_by(front.kit())
        .run()
        .exits(2)
        .says("is not trusted");
    passes_on(&authority.trusted_by(front.kit()).run(), &BINDINGS);
}

#[test]
fn a_certificate_for_another_name_or_time_is_refused() {
    let authority = Authority::new("ca");
    let mut expired = params("127.0.0.1");
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    for (params, cause) in [
        (params("other.test"), "not valid for name"),
        (expired, "expired"),
    ] {
        let front = Plan::new(&[])
            .tls(authority.issue(params).server(None))
            .start();
        authority.trusted_by(front.kit()).run().exits(2).says(cause);
        assert!(front.seen().is_empty());
    }
}

#[test]
fn a_self_signed_certificate_may_be_its_own_authority_while_it_is_valid() {
    let mut expired = authority_params("127.0.0.1");
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    for (params, code) in [
        (authority_params("127.0.0.1"), 0),
        (authority_params("other.test"), 2),
        (expired, 2),
    ] {
        let key = KeyPair::generate().unwrap();
        let leaf = Leaf {
            certificate: params.self_signed(&key).unwrap(),
            key,
        };
        let front = Plan::new(&[]).tls(leaf.server(None)).start();
        let kit = front.kit().file("own.pem", leaf.certificate.pem());
        kit.args(["--ca-cert", "own.pem"]).run().exits(code);
    }
}

#[test]
fn addresses_without_a_scheme_find_tls_by_themselves() {
    let authority = Authority::new("ca");
    let front = Plan::new(&["grpc-bare-address"])
        .tls(authority.server(None))
        .start();
    let kit = calls_to(&front.address.to_string());
    passes_on(&authority.trusted_by(kit).run(), &BINDINGS);
}

#[test]
fn https_to_a_plain_server_says_so() {
    let front = Plan::new(&[]).start();
    let run = Kit::new()
        .args(["--sut-host", &format!("https://{}", front.address)])
        .run();
    run.exits(2).says("does not speak TLS");
}

#[test]
fn mutual_tls_takes_the_right_certificate_alone() {
    let authority = Authority::new("ca");
    let front = Plan::new(&[])
        .tls(authority.server(Some(&authority)))
        .start();
    let kit = || authority.trusted_by(front.kit());
    kit().run().exits(2).says("--client-cert");
    let stranger = Authority::new("other").issue(params("me"));
    stranger
        .presented_by(kit())
        .run()
        .exits(2)
        .says("client certificate");
    passes_on(
        &authority.issue(params("me")).presented_by(kit()).run(),
        &BINDINGS,
    );
}

#[test]
fn a_refused_handshake_counts_as_authentication_when_the_card_demands_mutual_tls() {
    let authority = Authority::new("ca");
    let front = Plan::new(&[])
        .tls(authority.server(Some(&authority)))
        .card(|card| {
            card["securitySchemes"] = json!({"mtls": {"mtlsSecurityScheme": {}}});
            card["securityRequirements"] = json!([{"schemes": {"mtls": {}}}]);
        });
    let front = front.start();
    let kit = authority.trusted_by(front.kit()).args(["AUTH-SERVER-002"]);
    let run = authority.issue(params("me")).presented_by(kit).run();
    passes_on(&run, &BINDINGS);
    assert_eq!(run.status("AUTH-SERVER-002"), "PASS", "{}", run.output());
}

#[test]
fn credentials_do_not_follow_a_card_from_tls_to_plain_text() {
    let (authority, plain) = (Authority::new("ca"), Plan::new(&["bearer-only"]).start());
    let origin = plain.url.clone();
    let front = Plan::new(&["bearer-only"]).tls(authority.server(None));
    let front = front
        .card(move |card| move_interfaces(card, &["JSONRPC"], &origin))
        .start();
    let run = authority
        .trusted_by(front.kit())
        .args(["--bearer", "tck-first-token"])
        .run();
    passes_on(&run, &["grpc", "http_json"]);
    run.says("--trust-host http://127.0.0.1");
    assert!(!plain.saw("tck-first-token"));
}

#[test]
fn https_proxy_carries_every_binding() {
    let authority = Authority::new("ca");
    let front = Plan::new(&[]).tls(authority.server(None)).start();
    for binding in BINDINGS {
        let proxy = Proxy::to(&front);
        let kit = authority
            .trusted_by(front.kit())
            .env("HTTPS_PROXY", proxy.url());
        passes_on(&kit.args(["--transport", binding]).run(), &[binding]);
        assert!(proxy.was_asked("CONNECT"));
    }
}

#[test]
fn pem_files_are_read_as_people_save_them() {
    let authority = Authority::new("ca");
    let front = Plan::new(&[])
        .tls(authority.server(Some(&authority)))
        .start();
    let me = authority.issue(params("me"));
    let both = format!(
        "\u{feff}{}\n{}",
        me.key.serialize_pem(),
        me.certificate.pem()
    )
    .replace('\n', " \r\n  ");
    let utf16 = format!("\u{feff}{}", authority.0.pem())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    let kit = front.kit().file("both.pem", both).file("ca.pem", utf16);
    passes_on(
        &kit.args(["--ca-cert", "ca.pem", "--client-cert", "both.pem"])
            .run(),
        &BINDINGS,
    );
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let (authority, port) = (Authority::new("ca"), Port::new());
    let (me, other) = (
        authority.issue(params("me")),
        authority.issue(params("other")),
    );
    for (flags, cause) in [
        (&["--ca-cert", "absent.pem"][..], "absent.pem"),
        (&["--ca-cert", "me.der"], "no readable PEM certificate"),
        (&["--client-cert", "me.pem"], "no PEM private key"),
        (
            &["--client-cert", "me.pem", "--client-key", "other.key"],
            "the key is not that of",
        ),
    ] {
        let kit = Kit::new()
            .file("me.der", me.certificate.der())
            .file("me.pem", me.certificate.pem())
            .file("other.key", other.key.serialize_pem());
        kit.args(["--sut-host", &port.url()])
            .args(flags)
            .run()
            .exits(2)
            .says(cause);
    }
}
