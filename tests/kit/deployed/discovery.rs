//! Finding the card, and making the best of what it says.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::front::*;

#[test]
fn the_agent_may_be_named_in_any_usual_way() {
    let front = Plan::new(&[]).start();
    let card = format!("{}/.well-known/agent-card.json", front.url);
    for typed in [
        front.address.to_string(),
        card,
        format!("{}/rpc/", front.url),
    ] {
        passes_on(&calls_to(&typed).run(), &BINDINGS);
    }
}

#[test]
fn with_nothing_listening_it_says_what_was_tried() {
    let port = Port::new();
    let tried = format!(
        "GET {}/.well-known/agent-card.json: cannot connect",
        port.url()
    );
    calls_to(&port.url())
        .run()
        .exits(2)
        .says(&tried)
        .says("Start the agent")
        .says("--wait");
}

#[test]
fn with_no_card_it_says_where_one_belongs() {
    let front = Plan::new(&[]).rule(|_| reply(404, &[], "")).start();
    front
        .kit()
        .run()
        .exits(2)
        .says("agent-card.json: HTTP 404")
        .says("the card's own URL");
}

#[test]
fn a_refusal_at_the_cards_address_is_quoted_and_taken_for_an_answer() {
    for status in [400, 422, 500] {
        let body = r#"{"error": "Missing required query parameter: assistant_id"}"#;
        let front = Plan::new(&[])
            .rule(move |_| reply(status, &[], body))
            .start();
        let run = calls_to(&front.address.to_string()).run();
        run.exits(2)
            .says(&format!("agent-card.json: HTTP {status}: {body}"))
            .never_shows("https://")
            .never_shows("Start the agent");
    }
}

#[test]
fn a_tenant_that_has_no_routes_is_named() {
    for (missing, requirement) in [
        ("/tenant-7/", "CARD-PROTO-002"),
        ("/tenant-7/message:stream", "HTTP_JSON-URL-001"),
    ] {
        let front = Plan::new(&["tenant"]).rule(move |seen| match seen.path().contains(missing) {
            true => reply(404, &[], "Not Found"),
            false => Reply::Forward,
        });
        let front = front.start();
        let run = front.suite().args([requirement]).run();
        run.exits(1).says(r#"the card's tenant "tenant-7""#);
        assert_eq!(run.status(requirement), "FAIL");
    }
}

#[test]
fn wait_outlasts_an_agent_that_is_starting() {
    let asked = AtomicUsize::new(0);
    let starting = move |_: &Seen| match asked.fetch_add(1, Ordering::Relaxed) {
        0 => Reply::HangUp,
        1..=5 => reply(503, &[], "starting"),
        _ => Reply::Forward,
    };
    let front = Plan::new(&[]).rule(starting).start();
    passes_on(&front.kit().args(["--wait", "120"]).run(), &BINDINGS);
}

#[test]
fn wait_gives_up_in_the_end() {
    let port = Port::new();
    let run = calls_to(&port.url()).args(["--wait", "1"]).run();
    run.exits(2).says("still so after --wait of 1s");
}

#[test]
fn a_faulty_card_is_failed_and_its_agent_still_tested() {
    let front = Plan::new(&[]).card(|card| {
        let text = card
            .to_string()
            .replace("supportedInterfaces", "supported_interfaces");
        let text = text
            .replace("protocolBinding", "protocol_binding")
            .replace("\"1.0\"", "1.0");
        *card = serde_json::from_str(&text).unwrap();
        card.as_object_mut().unwrap().remove("name");
    });
    let front = front.start();
    let run = front.kit().args(["agent_card"]).run();
    run.exits(1);
    let transports = &run.report()["per_requirement"]["CORE-SEND-001"]["transports"];
    assert!(
        BINDINGS.iter().all(|name| transports[name] == "PASS"),
        "{transports}"
    );
}

#[test]
fn a_card_that_names_no_version_fails_for_that_and_its_agent_is_tested() {
    let plan = Plan::new(&["only-0.3"]);
    let card = json!({
        "name": "old", "description": "An agent", "version": "1", "url": format!("{}/rpc", plan.port.url()),
        "preferredTransport": "JSONRPC", "capabilities": {}, "skills": [],
        "defaultInputModes": ["text/plain"], "defaultOutputModes": ["text/plain"],
    });
    let front = plan.rule(move |seen| match seen.path() {
        "/.well-known/agent-card.json" => reply(
            200,
            &[("content-type", "application/json")],
            card.to_string(),
        ),
        _ => Reply::Forward,
    });
    let front = front.start();
    let run = front.kit().args(["CARD-STRUCT", "CORE-GET-002"]).run();
    run.exits(1).says("answers in A2A 0.3, and is tested so");
    assert_eq!(run.failed(), ["V03-CARD-STRUCT-001"]);
    assert_eq!(run.status("V03-CORE-GET-002"), "PASS");
}

#[test]
fn interfaces_that_are_left_out_are_named_with_the_reason() {
    let front = Plan::new(&["foreign-interfaces-first"]).start();
    let run = front.kit().args(["--transport", "grpc"]).run();
    passes_on(&run, &["grpc"]);
    run.says("of version 2.0")
        .says("the kit tests the bindings")
        .says("not selected by --transport");
}

#[test]
fn wrong_addresses_are_diagnosed_and_can_be_overridden() {
    let inside = Port::new();
    let origin = inside.url();
    let front = Plan::new(&[])
        .card(move |card| move_interfaces(card, &EVERY_INTERFACE, &origin))
        .start();
    let jsonrpc = format!("jsonrpc={}/rpc", front.url);
    let run = front.kit().run();
    run.exits(2)
        .says("may not be published")
        .says(&format!("--interface-url {jsonrpc}"));

    let others = [
        format!("http_json={}/rest", front.url),
        format!("grpc={}", front.address),
    ];
    let flags = [&jsonrpc, &others[0], &others[1]].map(|pair| ["--interface-url", pair]);
    passes_on(&front.kit().args(flags.concat()).run(), &BINDINGS);
}

#[test]
fn one_dead_interface_fails_its_declaration_and_stops_nothing() {
    let dead = Port::new();
    let origin = dead.url();
    let front = Plan::new(&[])
        .card(move |card| move_interfaces(card, &["GRPC"], &origin))
        .start();
    let run = front.kit().args(["CARD-PROTO-002"]).run();
    run.exits(1).says("--interface-url grpc=");
    assert_eq!(run.failed(), ["CARD-PROTO-002"]);
    assert_eq!(
        run.report()["per_requirement"]["CORE-SEND-001"]["transports"]["jsonrpc"],
        "PASS"
    );
}

#[test]
fn every_call_carries_the_tenant_the_version_and_required_extensions() {
    let front = Plan::new(&["tenant", "required-extension"]).start();
    passes_on(&front.kit().run(), &BINDINGS);
    for call in front.seen().iter().filter(|seen| seen.binding().is_some()) {
        assert_eq!(call.header("a2a-version"), "1.0");
        assert_ne!(call.header("a2a-extensions"), "");
    }
}
