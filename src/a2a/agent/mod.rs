//! The reference agent: a conforming A2A agent on all three bindings, on one loopback port.
//! Started by `serve`, by a run that is given no agent, and by `client` through `staged`.
//!
//! A request passes `wire/`, which knows the bindings, and then `service/`, which knows the
//! operations. Neither knows of `faults/` and `variants/`: those are layers that `setup` puts
//! around them.

mod call;
mod card;
pub mod catalog;
mod chain;
mod faults;
mod json;
mod profile;
mod script;
mod service;
mod setup;
pub mod staged;
#[cfg(test)]
mod tests;
mod tls;
mod tools;
mod variants;
mod wire;

use std::{net::Ipv4Addr, sync::Arc};

use axum::Router;
pub use tls::TlsFiles;
use tokio::task::JoinHandle;

use self::{
    catalog::Choice,
    chain::Next,
    profile::{ACCOUNTS, Scheme},
    service::{Service, webhook},
    wire::Front,
};
use crate::{
    a2a::model::Dialect,
    engine::Fatal,
    net::{self, Credentials},
};

#[derive(Clone, Default)]
pub struct Options {
    /// 0 for any free port.
    pub port: u16,
    pub faults: Vec<String>,
    pub variants: Vec<String>,
    /// The versions to serve. Empty for those that the variants choose, which is 1.0 by default.
    pub dialects: Vec<&'static Dialect>,
    pub tls: Option<TlsFiles>,
}

impl Options {
    /// The conforming agent on which the most requirements can be tested.
    pub fn fully_featured() -> Self {
        Self {
            variants: vec!["everything".to_owned()],
            ..Self::default()
        }
    }
}

/// The agent stops when this is dropped.
pub struct Running {
    url: String,
    choice: Choice,
    scheme: Option<Scheme>,
    service: Arc<Service>,
    front: Arc<Front>,
    server: JoinHandle<()>,
}

impl Running {
    pub fn url(&self) -> String {
        self.url.clone()
    }

    pub fn choice(&self) -> &Choice {
        &self.choice
    }

    /// Those of the first and of the second caller; empty if the agent takes none. The key of a
    /// signed card needs no telling: the signature's `jku` leads to it.
    pub fn credentials(&self) -> [Credentials; 2] {
        let of = |account| self.scheme.map(|scheme| scheme.credentials(account));
        ACCOUNTS
            .each_ref()
            .map(|account| of(account).unwrap_or_default())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.server.abort();
        self.service.shut_down();
    }
}

pub async fn start(options: Options) -> Result<Running, Fatal> {
    let choice = Choice::of(&options.faults, &options.variants)?;
    let mut setup = choice.setup();
    if !options.dialects.is_empty() {
        setup.profile.dialects = options.dialects;
    }
    let tls = match &options.tls {
        Some(files) => Some(files.config(setup.tls_versions)?),
        None if setup.needs_tls => {
            return Err(Fatal::new("the variant tls needs --tls-cert and --tls-key"));
        }
        None => None,
    };
    launch(options.port, tls, choice, setup).await
}

async fn launch(
    port: u16,
    tls: Option<rustls::ServerConfig>,
    choice: Choice,
    setup: setup::Setup,
) -> Result<Running, Fatal> {
    let cannot_listen = |error| {
        Fatal(format!(
            "cannot listen on 127.0.0.1:{port}: {error}; port 0 takes any free port"
        ))
    };
    let bound = net::server::bind((Ipv4Addr::LOCALHOST, port)).await;
    let (listener, address) = bound.map_err(cannot_listen)?;
    let url = format!(
        "{}://{address}",
        if tls.is_some() { "https" } else { "http" }
    );

    let card = card::publish(&setup, &url)?;
    let scheme = setup.profile.schemes.first().copied();
    let webhook_sender = webhook::http_sender().wrapped_in(setup.delivery_layers);
    let service = Arc::new(Service::new(
        setup.profile.clone(),
        card.extended.clone(),
        webhook_sender,
    ));
    let operations = Next::new({
        let service = service.clone();
        move |call| service.clone().handle(call)
    });
    let front = Arc::new(Front {
        profile: setup.profile,
        card,
        operations: operations.wrapped_in(setup.operation_layers),
        tls: tls.is_some(),
    });
    let respond = Next::new({
        let front = front.clone();
        move |request| front.clone().respond(request)
    });
    let respond = respond.wrapped_in(setup.wire_layers);
    let reader = front.clone();
    let router = Router::new().fallback(move |request| async move {
        match reader.read(request).await {
            Some(request) => respond.run(request).await.into_http(),
            None => wire::too_large().into_http(),
        }
    });
    Ok(Running {
        url,
        choice,
        scheme,
        service,
        front,
        server: tokio::spawn(net::server::serve(listener, router, tls)),
    })
}
