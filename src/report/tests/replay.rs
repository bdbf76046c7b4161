//! The words of replay commands. `interop/reports` runs them with the real tools.

use super::super::replay::command_in;
use crate::engine::{Exchange, Wire, sample};

fn with_header(mut exchange: Exchange, name: &str, value: &str) -> Exchange {
    exchange.request.headers = [(name, value)].into_iter().collect();
    exchange
}

fn command(exchange: &Exchange) -> Option<String> {
    let mut run = sample::run(Vec::new());
    run.replay.ca_file = Some("my ca.pem".into());
    command_in(&run, exchange)
}

#[test]
fn a_secret_becomes_a_variable_that_must_be_set() {
    let get = |url| sample::exchange(Wire::Http, url, "", "");
    let named = with_header(
        get("http://a/"),
        "Authorization",
        "Bearer [redacted:TCK_BEARER]",
    );
    assert_eq!(
        command(&named).unwrap(),
        r#"curl -i -H 'Authorization: Bearer '"${TCK_BEARER:?}" http://a/"#
    );
    let unnamed = with_header(get("http://a/?key=[redacted]&b=1"), "X-Key", "[redacted]");
    assert_eq!(
        command(&unnamed).unwrap(),
        r#"curl -i -H 'X-Key: '"${TCK_X_KEY:?}" -g 'http://a/?key='"${TCK_API_KEY:?}"'&b=1'"#
    );
}

#[test]
fn an_agent_cannot_name_another_variable() {
    let exchange = sample::exchange(
        Wire::Http,
        "http://a/[redacted:HOME]",
        "[redacted:TCK_BEARER]",
        "",
    );
    let exchange = with_header(exchange, "A", "[redacted:TCK_$(id)]");
    assert!(!command(&exchange).unwrap().contains("${"));
}

#[test]
fn a_body_is_sent_as_it_was() {
    let post = |body| {
        with_header(
            sample::exchange(Wire::Http, "http://a/", body, ""),
            "Empty",
            "",
        )
    };
    assert_eq!(
        command(&post("@file")).unwrap(),
        "curl -i -H 'Empty;' -H Content-Type: --data-raw '@file' http://a/"
    );
    assert_eq!(
        command(&post("a\0\n%")).unwrap(),
        r"printf 'a\000\n%%' | curl -i -H 'Empty;' -H Content-Type: --data-binary @- http://a/"
    );
}

#[test]
fn grpcurl_needs_no_reflection_and_trusts_what_the_run_trusted() {
    let call = |url, body| {
        with_header(
            sample::exchange(Wire::Grpc, url, body, ""),
            "te",
            "trailers",
        )
    };
    assert_eq!(
        command(&call("https://[::1]/p.S/M", "{}")).unwrap(),
        "grpcurl -cacert 'my ca.pem' -protoset reports/demo.protoset -d '{}' '[::1]:443' p.S/M"
    );
    assert_eq!(
        command(&call("http://a:1/p.S/M", "{}")).unwrap(),
        "grpcurl -plaintext -protoset reports/demo.protoset -d '{}' a:1 p.S/M"
    );
    assert_eq!(command(&call("http://a:1/p.S/M", "\x08\x01")), None);
}

#[test]
fn what_the_kit_did_not_request_has_no_command() {
    for wire in [Wire::Inbound, Wire::Socket] {
        assert_eq!(command(&sample::exchange(wire, "http://a/", "", "")), None);
    }
}
