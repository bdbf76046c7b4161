use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use url::Url;

use super::{interfaces, security};
use crate::{a2a::Settings, net::KeyPlace};

fn card_url() -> Url {
    "https://a.test/.well-known/agent-card.json"
        .parse()
        .unwrap()
}

fn choose(card: &Value) -> interfaces::Choice {
    interfaces::choose(
        &interfaces::declared(card),
        &card_url(),
        &Settings::default(),
    )
}

fn labels_and_urls(card: &Value) -> Vec<String> {
    let chosen = choose(card).interfaces;
    chosen
        .iter()
        .map(|it| format!("{} {}", it.label, it.address.url))
        .collect()
}

fn sound_card() -> Value {
    let interface = |url, binding| json!({"url": url, "protocolBinding": binding, "protocolVersion": "1.0", "tenant": "t"});
    json!({
        "supportedInterfaces": [interface("https://a.test/rpc", "JSONRPC"), interface("a.test:5", "GRPC")],
        "capabilities": {"extensions": [{"uri": "urn:x", "required": true}, {"uri": "urn:y"}]},
        "securitySchemes": {
            "spare": {"apiKeySecurityScheme": {"location": "cookie", "name": "c"}},
            "key": {"apiKeySecurityScheme": {"location": "header", "name": "X-Key"}},
        },
        "securityRequirements": [{"schemes": {"key": {}}}],
    })
}

#[test]
fn an_interface_is_made_out_of_a_faulty_entry() {
    for card in [
        json!({"supportedInterfaces": {"url": "/rpc", "protocolBinding": "json-rpc"}}),
        json!({"supportedInterfaces": [{"url": "a.test/rpc", "transport": "JSONRPC", "protocolVersion": 1}]}),
        json!({"supportedInterfaces": [{"url": "https://a.test/rpc", "protocolVersion": "v1.0.1"}]}),
        json!({"supportedInterfaces": ["https://a.test/rpc"]}),
        json!({"url": "https://a.test/rpc", "protocolVersion": "1.0"}),
    ] {
        assert_eq!(
            labels_and_urls(&card),
            ["jsonrpc https://a.test/rpc"],
            "{card}"
        );
    }
}

#[test]
fn each_interface_is_tested_once_and_the_others_are_explained() {
    let interface = |url, binding, version| json!({"url": url, "protocolBinding": binding, "protocolVersion": version});
    let card = json!({"supportedInterfaces": [
        interface("/old", "JSONRPC", "0.3"),
        interface("/new", "JSONRPC", "1.10"),
        interface("wss://a.test", "urn:ws", "1.0"),
        interface("/one", "JSONRPC", "1.0"),
        interface("/one", "JSONRPC", "1.0"),
        interface("/two", "JSONRPC", "1.0"),
    ]});
    assert_eq!(
        labels_and_urls(&card),
        [
            "jsonrpc_v03 https://a.test/old",
            "jsonrpc https://a.test/one",
            "jsonrpc_2 https://a.test/two"
        ]
    );
    assert_eq!(choose(&card).left_out.len(), 2);
}

#[test]
fn the_key_goes_where_the_required_scheme_says() {
    let (schemes, _) = security::schemes(&sound_card(), &card_url());
    assert_eq!(schemes.api_key, Some(KeyPlace::Header("x-key".into())));
}

#[test]
fn credentials_are_demanded_only_if_no_way_in_is_free() {
    let demands = |ways| security::demands_credentials(&json!({"securityRequirements": ways}));
    assert!(demands(json!([{"schemes": {"a": {}}}, {"b": []}])));
    assert!(!demands(json!([{"schemes": {"a": {}}}, {}])));
    assert!(!demands(json!([{"schemes": {}}])));
    assert!(!demands(json!([])));
}

/// JSON of any shape, made of the words that the reader looks for.
fn any_card() -> impl Strategy<Value = Value> {
    let keys = "supportedInterfaces additionalInterfaces url protocolBinding protocolVersion tenant \
                capabilities extensions uri required securitySchemes securityRequirements schemes \
                type name in scheme flows apiKeySecurityScheme oauth2SecurityScheme";
    let words = "JSONRPC GRPC HTTP+JSON 1.0 0.3 / // a.test:5 http:// https://a.test dns:/// apiKey http é\u{1b}[2J";
    let pick = |list: &'static str| {
        select(
            list.split_whitespace()
                .map(String::from)
                .collect::<Vec<_>>(),
        )
    };
    let leaf = prop_oneof![
        4 => pick(words).prop_map(Value::from),
        1 => any::<String>().prop_map(Value::from),
        1 => select(vec![json!(null), json!(true), json!(1), json!(-0.5)]),
    ];
    let members = move |inner| vec((pick(keys), inner), 0..12).prop_map(Value::from_iter);
    let value = leaf.prop_recursive(3, 80, 8, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            members(inner)
        ]
    });
    members(value.boxed())
}

/// The card with its keys in the styles that careless serialisers give them, one after another.
fn respell(value: &Value, styles: &mut impl Iterator<Item = u8>) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| respell(item, styles)).collect(),
        Value::Object(members) => Value::from_iter(members.iter().map(|(key, member)| {
            let split = |separator: &str| {
                let word = |letter: char| {
                    if letter.is_uppercase() {
                        format!("{separator}{letter}")
                    } else {
                        letter.into()
                    }
                };
                key.chars().map(word).collect::<String>().to_lowercase()
            };
            let key = match styles.next() {
                // These are the card's own names, not the specification's.
                _ if matches!(&**key, "key" | "spare") => key.clone(),
                Some(0) => split("_"),
                Some(1) => split("-"),
                Some(2) => key[..1].to_uppercase() + &key[1..],
                _ => key.clone(),
            };
            (key, respell(member, styles))
        })),
        other => other.clone(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_json_gives_usable_addresses_and_inert_messages(card in any_card()) {
        let (choice, declared) = (choose(&card), interfaces::declared(&card));
        for interface in &choice.interfaces {
            prop_assert!(matches!(interface.address.url.scheme(), "http" | "https"));
            prop_assert!(interface.address.url.has_host());
        }
        prop_assert!(declared.is_empty() || choice.interfaces.len() + choice.left_out.len() > 0);
        security::schemes(&card, &card_url());
        let said = [choice.left_out, choice.notes, vec![security::help(&card)]];
        prop_assert!(!said.concat().concat().contains(|each: char| each.is_control() && each != '\n'));
    }

    #[test]
    fn the_spelling_of_keys_changes_nothing(styles in vec(0..4_u8, 40)) {
        let read = |card: &Value| (
            choose(card).interfaces,
            interfaces::required_extensions(card),
            security::schemes(card, &card_url()),
            security::demands_credentials(card),
        );
        prop_assert_eq!(read(&respell(&sound_card(), &mut styles.into_iter())), read(&sound_card()));
    }
}
