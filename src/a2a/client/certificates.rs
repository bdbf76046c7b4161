//! Certificates for the TLS scenarios, made anew in each run so that no private key is shipped.
//! The few fields are written in DER here, since a library for it would lengthen every build.
//! Used by `site`.

use std::sync::Arc;

use aws_lc_rs::{
    digest::{SHA256, digest},
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use chrono::{TimeDelta, Utc};
use rustls::{ServerConfig, pki_types::PrivatePkcs8KeyDer};
use serde::Deserialize;

/// What a client that trusts the [`Authority`] should think of a server's certificate.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Certificate {
    Good,
    Untrusted,
    Misnamed,
    Expired,
}

const ECDSA_WITH_SHA256: &[u8] = b"\x30\x0a\x06\x08\x2a\x86\x48\xce\x3d\x04\x03\x02";
const P256_KEY: &[u8] =
    b"\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07";
const SERVER_AUTHENTICATION: &[u8] = b"\x06\x08\x2b\x06\x01\x05\x05\x07\x03\x01";
const VERSION_3: &[u8] = b"\xa0\x03\x02\x01\x02";
const TRUE: &[u8] = b"\x01\x01\xff";
const ONLY_SIGNS_CERTIFICATES: &[u8] = b"\x03\x02\x02\x04";

// The last number of each extension's identifier, under 2.5.29.
const SUBJECT_KEY_ID: u8 = 14;
const KEY_USAGE: u8 = 15;
const ALTERNATIVE_NAME: u8 = 17;
const BASIC_CONSTRAINTS: u8 = 19;
const AUTHORITY_KEY_ID: u8 = 35;
const EXTENDED_KEY_USAGE: u8 = 37;

pub struct Authority {
    name: &'static str,
    key: EcdsaKeyPair,
}

/// Each function gives None if the cryptography library fails.
impl Authority {
    pub fn new(name: &'static str) -> Option<Self> {
        let key = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).ok()?;
        Some(Self { name, key })
    }

    pub fn pem(&self) -> Option<String> {
        let extensions = [
            extension(BASIC_CONSTRAINTS, TRUE, &sequence(&[TRUE])),
            extension(KEY_USAGE, TRUE, ONLY_SIGNS_CERTIFICATES),
            extension(SUBJECT_KEY_ID, &[], &tagged(0x04, &key_id(&self.key))),
        ];
        let text = STANDARD.encode(self.sign(self.name, &self.key, 1, &extensions.concat())?);
        let lines = text.as_bytes().chunks(64).map(String::from_utf8_lossy);
        let lines = Vec::from_iter(lines).join("\n");
        Some(format!(
            "-----BEGIN CERTIFICATE-----\n{lines}\n-----END CERTIFICATE-----\n"
        ))
    }

    /// For a server on 127.0.0.1.
    pub fn server(&self, certificate: Certificate) -> Option<ServerConfig> {
        let (name, days_left) = match certificate {
            Certificate::Untrusted => return Self::new("a stranger")?.server(Certificate::Good),
            Certificate::Good => (tagged(0x87, &[127, 0, 0, 1]), 1),
            Certificate::Expired => (tagged(0x87, &[127, 0, 0, 1]), -1),
            Certificate::Misnamed => (tagged(0x82, b"agent-tck.invalid"), 1),
        };
        let issuer = sequence(&[&tagged(0x80, &key_id(&self.key))]);
        let extensions = [
            extension(ALTERNATIVE_NAME, &[], &sequence(&[&name])),
            extension(EXTENDED_KEY_USAGE, &[], &sequence(&[SERVER_AUTHENTICATION])),
            extension(AUTHORITY_KEY_ID, &[], &issuer),
        ];
        let key = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).ok()?;
        let leaf = self.sign("agent", &key, days_left, &extensions.concat())?;
        let key = PrivatePkcs8KeyDer::from(key.to_pkcs8v1().ok()?.as_ref().to_vec());
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let builder = ServerConfig::builder_with_provider(provider);
        let builder = builder.with_safe_default_protocol_versions().ok()?;
        (builder.with_no_client_auth())
            .with_single_cert(vec![leaf.into()], key.into())
            .ok()
    }

    /// RFC 5280 §4.1.
    fn sign(
        &self,
        subject: &str,
        key: &EcdsaKeyPair,
        days_left: i64,
        extensions: &[u8],
    ) -> Option<Vec<u8>> {
        let day = |offset| {
            let time = (Utc::now() + TimeDelta::days(offset)).format("%y%m%d%H%M%SZ");
            tagged(0x17, time.to_string().as_bytes())
        };
        let serial = [&[1], &key_id(key)[..8]].concat();
        let signed = sequence(&[
            VERSION_3,
            &tagged(0x02, &serial),
            ECDSA_WITH_SHA256,
            &common_name(self.name),
            &sequence(&[&day(-2), &day(days_left)]),
            &common_name(subject),
            &sequence(&[P256_KEY, &bits(key.public_key().as_ref())]),
            &tagged(0xa3, &sequence(&[extensions])),
        ]);
        let signature = self.key.sign(&SystemRandom::new(), &signed).ok()?;
        let signature = bits(signature.as_ref());
        Some(sequence(&[&signed, ECDSA_WITH_SHA256, &signature]))
    }
}

fn key_id(key: &EcdsaKeyPair) -> Vec<u8> {
    digest(&SHA256, key.public_key().as_ref()).as_ref()[..20].to_vec()
}

fn extension(number: u8, critical: &[u8], value: &[u8]) -> Vec<u8> {
    sequence(&[&[6, 3, 0x55, 0x1d, number], critical, &tagged(0x04, value)])
}

fn common_name(name: &str) -> Vec<u8> {
    let attribute = sequence(&[&[6, 3, 0x55, 4, 3], &tagged(0x0c, name.as_bytes())]);
    sequence(&[&tagged(0x31, &attribute)])
}

fn bits(bytes: &[u8]) -> Vec<u8> {
    tagged(0x03, &[&[0], bytes].concat())
}

fn sequence(items: &[&[u8]]) -> Vec<u8> {
    tagged(0x30, &items.concat())
}

fn tagged(tag: u8, content: &[u8]) -> Vec<u8> {
    let head = match (content.len() as u16).to_be_bytes() {
        [0, short @ ..0x80] => vec![tag, short],
        [0, low] => vec![tag, 0x81, low],
        [high, low] => vec![tag, 0x82, high, low],
    };
    [&head, content].concat()
}
