//! The client credentials grant, against a token endpoint in the gateway.

use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::front::*;

const CLIENT: [&str; 4] = [
    "--oauth-client-id",
    "kit",
    "--oauth-client-secret",
    "walrus secret",
];

#[derive(Clone, Copy)]
struct Issuer {
    expires_in: f64,
    /// A token is refused after this many calls, whatever `expires_in` promised.
    uses: usize,
    takes_basic: bool,
}

const LASTING: Issuer = Issuer {
    expires_in: 3600.0,
    uses: usize::MAX,
    takes_basic: true,
};

fn flow(token_url: &str) -> Value {
    json!({"oauth2SecurityScheme": {"flows": {"clientCredentials": {"tokenUrl": token_url, "scopes": {}}}}})
}

fn guarded(issuer: Issuer, scheme: Value) -> Front {
    let uses = Mutex::new(Vec::new());
    let rule = move |seen: &Seen| {
        let mut uses = uses.lock().unwrap();
        let authorization = seen.header("authorization");
        match seen.path() {
            "/token" => {
                let known = match issuer.takes_basic {
                    true => {
                        authorization
                            == format!("Basic {}", BASE64_STANDARD.encode("kit:walrus+secret"))
                    }
                    false => seen.mentions("client_id=kit&client_secret=walrus+secret"),
                };
                if !known {
                    return reply(401, &[], r#"{"error":"invalid_client"}"#);
                }
                uses.push(0);
                let token = format!("issued-token-{}", uses.len() - 1);
                reply(
                    200,
                    &[],
                    json!({"access_token": token, "expires_in": issuer.expires_in}).to_string(),
                )
            }
            "/openid" => reply(200, &[], r#"{"token_endpoint":"/token"}"#),
            _ if seen.binding().is_none() => Reply::Forward,
            _ => match authorization
                .strip_prefix("Bearer issued-token-")
                .map(|number| number.parse::<usize>().unwrap())
            {
                Some(number) if uses[number] < issuer.uses => {
                    uses[number] += 1;
                    Reply::Forward
                }
                _ => refuse(seen, 401, "16", &[]),
            },
        }
    };
    let declare = move |card: &mut Value| {
        card["securitySchemes"] = json!({"oauth": scheme});
        card["securityRequirements"] = json!([{"schemes": {"oauth": {"list": ["tasks"]}}}]);
    };
    Plan::new(&[]).rule(rule).card(declare).start()
}

fn token_requests(front: &Front) -> usize {
    front
        .seen()
        .iter()
        .filter(|seen| seen.path() == "/token")
        .count()
}

#[test]
fn one_token_serves_the_run_and_is_never_shown() {
    let front = guarded(LASTING, flow("/token"));
    let run = front.kit().args(CLIENT).args(["--verbose-log"]).run();
    passes_on(&run, &BINDINGS);
    run.never_shows("issued-token").never_shows("walrus");
    assert_eq!(token_requests(&front), 1);
    assert!(front.saw("grant_type=client_credentials&scope=tasks"));
}

#[test]
fn a_token_is_renewed_before_it_expires() {
    let front = guarded(
        Issuer {
            expires_in: 0.001,
            ..LASTING
        },
        flow("/token"),
    );
    passes_on(&front.kit().args(CLIENT).run(), &BINDINGS);
    assert!(token_requests(&front) > 3);
}

#[test]
fn a_token_that_stops_working_is_replaced_on_each_binding() {
    for binding in BINDINGS {
        let front = guarded(Issuer { uses: 2, ..LASTING }, flow("/token"));
        let run = front
            .kit()
            .args(CLIENT)
            .args(["--transport", binding, "--jobs", "1"])
            .run();
        passes_on(&run, &[binding]);
        assert!(token_requests(&front) > 1);
    }
}

#[test]
fn the_endpoint_may_come_from_openid_metadata_and_want_the_client_in_the_form() {
    let scheme = json!({"openIdConnectSecurityScheme": {"openIdConnectUrl": "/openid"}});
    let front = guarded(
        Issuer {
            takes_basic: false,
            ..LASTING
        },
        scheme,
    );
    passes_on(&front.kit().args(CLIENT).run(), &BINDINGS);
}

#[test]
fn a_refused_client_is_reported_once_before_any_trial() {
    let front = guarded(LASTING, flow("/token"));
    let run = front
        .kit()
        .args([
            "--oauth-client-id",
            "kit",
            "--oauth-client-secret",
            "not-the-secret",
        ])
        .run();
    run.exits(2)
        .says("invalid_client")
        .says("--oauth-client-secret")
        .never_shows("not-the-secret");
    assert!(front.seen().iter().all(|seen| seen.binding().is_none()));
}

#[test]
fn a_card_cannot_send_the_client_secret_to_another_host() {
    let other = guarded(LASTING, flow("/token"));
    let front = guarded(
        LASTING,
        flow(&format!("http://localhost:{}/token", other.address.port())),
    );
    front
        .kit()
        .args(CLIENT)
        .run()
        .exits(2)
        .says("--trust-host localhost");
    assert!(other.seen().is_empty());

    let own = format!("{}/token", front.url);
    passes_on(
        &front
            .kit()
            .args(CLIENT)
            .args(["--oauth-token-url", &own])
            .run(),
        &BINDINGS,
    );
    assert!(other.seen().is_empty());
}
