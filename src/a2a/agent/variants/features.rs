//! What is off by default, turned on, and what is on, turned off. Listed in `variants::ALL`.

use crate::a2a::{
    agent::{
        call::{Cause, Error},
        catalog::{Variant, variant},
        json::take,
        profile::{Extension, Scheme},
        setup::Setup,
        tools::*,
    },
    model::{Binding, ErrorKind},
};

pub const REQUIRED_EXTENSION: &str = "https://agent-tck.invalid/extensions/required/v2";
pub const OPTIONAL_EXTENSION: &str = "https://agent-tck.invalid/extensions/optional/v1";

#[rustfmt::skip]
pub const VARIANTS: &[Variant] = &[
    variant("everything", "Credentials, an extended card, a signature and extensions at once", |_| {})
        .needs(&["secured", "signed", "required-extension", "optional-extension"]),
    variant("secured", "Demands a bearer token, an API key or Basic; has an extended card", |agent| {
        demand(agent, &[Scheme::Bearer, Scheme::KeyInHeader, Scheme::Basic]);
    }),
    variant("bearer-only", "Demands a bearer token", |agent| demand(agent, &[Scheme::Bearer])),
    variant("basic-only", "Demands Basic credentials", |agent| demand(agent, &[Scheme::Basic])),
    variant("api-key-only", "Demands an API key in a header", |agent| demand(agent, &[Scheme::KeyInHeader])),
    variant("api-key-in-cookie", "Demands an API key in a cookie", |agent| demand(agent, &[Scheme::KeyInCookie])),
    variant("api-key-in-query", "Demands an API key in the query, and so has no gRPC", |agent| {
        demand(agent, &[Scheme::KeyInQuery]);
        agent.profile.bindings = JSON_BINDINGS.to_vec();
    }),
    variant("optional-credentials", "Serves anyone, but demands a token for the extended card", |agent| {
        demand(agent, &[Scheme::Bearer]);
        agent.profile.admits_anonymous = true;
    }),
    variant("no-extended-card", "Demands credentials, and declares no extended card", |agent| {
        agent.profile.extended_card = false;
    }).needs(&["secured"]),
    variant("extended-card-missing", "Declares an extended card, and has none configured", |agent| {
        agent.around(EXTENDED_CARD, |call, next| async move {
            next.run(call).await?;
            Err(Error::new(ErrorKind::ExtendedAgentCardNotConfigured, "no extended card is configured"))
        });
    }).needs(&["secured"]),
    variant("credentials-before-capability", "Asks for credentials before it says that it has no extended card", |agent| {
        agent.errors(EXTENDED_CARD, |error| {
            if error.kind() == Some(ErrorKind::UnsupportedOperation) {
                error.cause = Cause::Unauthenticated("Bearer".into());
                error.message = "the extended card needs credentials".into();
            }
        });
    }),
    variant("tls", "Serves TLS, from --tls-cert and --tls-key", |agent| agent.needs_tls = true),
    variant("tenant", "Names a tenant on each interface, and serves no other", |agent| {
        agent.profile.tenant = Some("tenant-7");
    }),
    variant("required-extension", "Requires an extension", |agent| {
        agent.profile.extensions.push(Extension { uri: REQUIRED_EXTENSION, required: true });
    }),
    variant("optional-extension", "Offers an extension", |agent| {
        agent.profile.extensions.push(Extension { uri: OPTIONAL_EXTENSION, required: false });
    }),
    variant("no-streaming", "Declares no streaming", |agent| agent.profile.streaming = false),
    variant("no-push", "Declares no push notifications", |agent| agent.profile.push_notifications = false),
    variant("no-capabilities", "Has an empty `capabilities`", |agent| {
        agent.card(|card| {
            for name in ["streaming", "pushNotifications", "extendedAgentCard"] {
                take(card, &format!("/capabilities/{name}"));
            }
        });
    }).needs(&["no-streaming", "no-push"]),
    variant("grpc-only", "Serves gRPC alone", |agent| agent.profile.bindings = vec![Binding::Grpc]),
    variant("jsonrpc-only", "Serves JSON-RPC alone", |agent| agent.profile.bindings = vec![Binding::JsonRpc]),
    variant("http-json-only", "Serves HTTP+JSON alone", |agent| agent.profile.bindings = vec![Binding::HttpJson]),
    variant("root-paths", "Serves both JSON bindings at the root of its address", |agent| {
        (agent.profile.jsonrpc_path, agent.profile.rest_path) = ("/", "");
    }),
    variant("deep-paths", "Serves JSON-RPC only with its trailing slash, and REST under a long prefix", |agent| {
        (agent.profile.jsonrpc_path, agent.profile.rest_path) = ("/agents/echo/rpc/", "/agents/echo/v1");
    }),
];

fn demand(agent: &mut Setup, schemes: &[Scheme]) {
    agent.profile.schemes = schemes.to_vec();
    agent.profile.admits_anonymous = false;
    agent.profile.extended_card = true;
}
