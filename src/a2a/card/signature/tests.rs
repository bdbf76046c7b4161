use aws_lc_rs::{
    rand::SystemRandom,
    rsa::KeySize,
    signature::{self as aws, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RsaKeyPair},
};
use serde_json::json;

use super::*;
use crate::net::jwk::parse_keys;

/// A card whose four forms all differ.
fn card() -> Value {
    json!({
        "name": "Zoë", "description": "", "version": "1", "iconUrl": "", "url": "for 0.3",
        "capabilities": {
            "streaming": false,
            "extensions": [{"uri": "u", "required": false, "params": {"off": false, "none": ""}}],
        },
        "supportedInterfaces": [
            {"url": "x", "protocolBinding": "GRPC", "protocolVersion": "1.0", "tenant": ""},
        ],
        "securityRequirements": [{"schemes": {"key": {"list": []}}}],
        "defaultInputModes": ["a"], "defaultOutputModes": ["b"],
        "signatures": [],
    })
}

fn b64(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

fn covers(alg: &str, keys: &str, payload: &[u8], sign: impl Fn(&[u8]) -> Vec<u8>) -> Covers {
    let protected = b64(json!({"alg": alg, "kid": "k"}).to_string());
    let signature = b64(sign(signing_input(&protected, payload).as_bytes()));
    let entry = json!({"protected": protected, "signature": signature});
    let mut card = card();
    card["signatures"] = json!([entry]);
    let algorithm = Algorithm::from_name(alg).unwrap();
    let keys = parse_keys(keys).unwrap();
    let signature = Signature::parse(&entry).unwrap();
    signature.covers(&SignedCard::new(&card), 0, algorithm, &keys)
}

fn ed25519_covers(payload: &[u8]) -> Covers {
    let pair = Ed25519KeyPair::generate().unwrap();
    let jwk = json!({"kty": "OKP", "crv": "Ed25519", "x": b64(pair.public_key())});
    covers("EdDSA", &jwk.to_string(), payload, |input| {
        pair.sign(input).as_ref().to_vec()
    })
}

#[test]
fn each_form_keeps_what_its_rule_says() {
    let text = |form| String::from_utf8(payload(&card(), form)).unwrap();
    let modes = r#""defaultInputModes":["a"],"defaultOutputModes":["b"]"#;
    let end = r#""supportedInterfaces":[{"protocolBinding":"GRPC","protocolVersion":"1.0","url":"x"}],"version":"1""#;
    assert_eq!(
        text(Form::Presence),
        format!(
            r#"{{"capabilities":{{"extensions":[{{"params":{{"none":"","off":false}},"uri":"u"}}],"streaming":false}},{modes},"description":"","iconUrl":"","name":"Zoë","securityRequirements":[{{"schemes":{{"key":{{}}}}}}],"skills":[],{end}}}"#
        )
    );
    assert_eq!(
        text(Form::NoDefaults),
        format!(
            r#"{{"capabilities":{{"extensions":[{{"params":{{"none":"","off":false}},"uri":"u"}}]}},{modes},"name":"Zoë","securityRequirements":[{{"schemes":{{"key":{{}}}}}}],{end}}}"#
        )
    );
    assert_eq!(
        text(Form::NoEmpties),
        format!(
            r#"{{"capabilities":{{"extensions":[{{"params":{{"off":false}},"uri":"u"}}],"streaming":false}},{modes},"name":"Zoë",{end}}}"#
        )
    );
    let served = text(Form::AsServed);
    assert!(served.contains(r#""url":"for 0.3""#) && !served.contains("signatures"));
}

#[test]
fn every_form_verifies_and_is_named() {
    for form in Form::ALL {
        assert_eq!(ed25519_covers(&payload(&card(), form)), Covers::Card(form));
    }
}

#[test]
fn the_usual_mistakes_are_told_apart() {
    let mut card = card();
    assert_eq!(
        ed25519_covers(&canonical::jcs(&card)),
        Covers::CardWithSignatures
    );
    card.as_object_mut().unwrap().shift_remove("signatures");
    assert_eq!(
        ed25519_covers(card.to_string().as_bytes()),
        Covers::PlainJson
    );
    card.as_object_mut().unwrap().shift_remove("iconUrl");
    assert_eq!(
        ed25519_covers(&payload(&card, Form::Presence)),
        Covers::CardWithout("iconUrl".into())
    );
    card["name"] = json!("Another");
    assert_eq!(
        ed25519_covers(&payload(&card, Form::Presence)),
        Covers::Unknown
    );
}

#[test]
fn es256_verifies_with_a_jwk_set_a_pem_key_and_a_certificate() {
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
    let certificate = rcgen::CertificateParams::default()
        .self_signed(&key)
        .unwrap();
    let secret = key.serialize_der();
    let pair = EcdsaKeyPair::from_pkcs8(&aws::ECDSA_P256_SHA256_FIXED_SIGNING, &secret).unwrap();
    let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
    let set = json!({"keys": [{"kty": "oct"}, {"kty": "EC", "x": b64(x), "y": b64(y)}]});
    let pem = key.public_key_pem();
    let windows = format!("\u{feff}\r\n{}", pem.replace('\n', " \r\n  "));
    for keys in [set.to_string(), pem, windows, certificate.pem()] {
        let covered = covers("ES256", &keys, &payload(&card(), Form::Presence), |input| {
            let signature = pair.sign(&SystemRandom::new(), input).unwrap();
            signature.as_ref().to_vec()
        });
        assert_eq!(covered, Covers::Card(Form::Presence), "{keys}");
        let key = &parse_keys(&keys).unwrap()[0];
        let suits = |alg| key.suits(Algorithm::from_name(alg).unwrap());
        assert!(suits("ES256") && !suits("ES384") && !suits("RS256") && !suits("EdDSA"));
    }
    let refusal = parse_keys(&key.serialize_pem()).unwrap_err();
    assert!(refusal.contains("private key"), "{refusal}");
}

#[test]
fn rs256_verifies_and_is_not_taken_for_ps256() {
    let pair = RsaKeyPair::generate(KeySize::Rsa2048).unwrap();
    let public = pair.public_key();
    let n = [&[0], public.modulus().big_endian_without_leading_zero()].concat();
    let e = b64(public.exponent().big_endian_without_leading_zero());
    let jwk = json!({"kty": "RSA", "n": b64(n), "e": e}).to_string();
    let sign = |input: &[u8]| {
        let mut signature = vec![0; pair.public_modulus_len()];
        let random = SystemRandom::new();
        pair.sign(&aws::RSA_PKCS1_SHA256, &random, input, &mut signature)
            .unwrap();
        signature
    };
    let payload = payload(&card(), Form::Presence);
    assert_eq!(
        covers("RS256", &jwk, &payload, sign),
        Covers::Card(Form::Presence)
    );
    assert_eq!(covers("PS256", &jwk, &payload, sign), Covers::Unknown);
}
