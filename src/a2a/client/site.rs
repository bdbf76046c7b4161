//! The agents that a step is played against: one for each interface of its card, each on a port of
//! its own, so that the port says which one the client chose. Used by `trial`.

use std::{collections::HashMap, net::Ipv4Addr};

use serde_json::{Value, json};
use tokio::net::TcpSocket;

use super::{
    certificates::Authority,
    scenario::{CardEntry, Step, Transport, Which, merge},
};
use crate::{
    a2a::{
        agent::staged::{Arrival, Orders, Staged, Staging},
        model::{Binding, COMMON, Operation},
    },
    engine::{Fatal, Halt},
};

const UNKNOWN_BINDING: &str = "https://agent-tck.invalid/bindings/unknown/v1";
static USUAL: [CardEntry; 1] = [CardEntry {
    binding: Which::Own,
    version: None,
    tenant: None,
    path: None,
    certificate: None,
    down: false,
}];

pub struct Site {
    /// Each with its place among the card's interfaces, unless it only serves the card.
    agents: Vec<(Option<usize>, Staged)>,
    /// Which of them serves the card.
    home: usize,
    /// As the card lists them.
    interfaces: Vec<Value>,
    /// Ports that refuse connections, held so that nothing else takes them.
    closed: Vec<TcpSocket>,
    authority: Option<Authority>,
    /// Names the client object that the steps share.
    client: String,
}

impl Site {
    /// `offered` are the bindings that the client has.
    pub async fn open(
        step: &'static Step,
        transport: Transport,
        offered: &[Binding],
    ) -> Result<Self, Halt> {
        let own = transport.unwrap_or(Binding::JsonRpc);
        let listed = step.agent.as_ref().map(|agent| &agent.interfaces[..]);
        let listed = listed.filter(|it| !it.is_empty()).unwrap_or(&USUAL);
        let variants = step.agent.as_ref().map(|agent| agent.variants.clone());
        let staging = |binding| Staging {
            variants: variants.clone().unwrap_or_default(),
            binding: Some(binding),
            // With no false capability, all readings of §8.4.1 agree on what is signed.
            declares_extended_card: step.op().is_none(),
            ..Staging::default()
        };
        let mut site = Self {
            agents: Vec::new(),
            home: 0,
            interfaces: Vec::new(),
            closed: Vec::new(),
            authority: None,
            client: uuid::Uuid::new_v4().simple().to_string(),
        };
        let mut home = None;
        for (place, interface) in listed.iter().enumerate() {
            let binding = match interface.binding {
                Which::Own | Which::Unknown => own,
                Which::Other => *offered
                    .iter()
                    .find(|it| **it != own)
                    .ok_or_else(|| Halt::NotApplicable("the client has only one binding".into()))?,
            };
            // A bad certificate at the card would keep the binding's own connection from its test.
            let hides_binding = interface.certificate.is_some() && transport.is_some();
            if !interface.down && !hides_binding {
                home.get_or_insert(site.agents.len());
            }
            let entry = site.add(place, interface, staging(binding)).await;
            site.interfaces.push(entry.map_err(kit_error)?);
        }
        site.home = home.unwrap_or(site.agents.len());
        if home.is_none() {
            let agent = Staged::start(staging(own)).await.map_err(kit_error)?;
            site.agents.push((None, agent));
        }
        Ok(site)
    }

    /// Gives the interface's entry in the card.
    async fn add(
        &mut self,
        place: usize,
        interface: &'static CardEntry,
        mut staging: Staging,
    ) -> Result<Value, Fatal> {
        let binding = staging.binding.unwrap_or(Binding::JsonRpc);
        staging.path = interface.path.as_deref();
        if let Some(certificate) = interface.certificate {
            self.authority = (self.authority.take()).or_else(|| Authority::new("agent-tck"));
            let tls = self
                .authority
                .as_ref()
                .and_then(|it| it.server(certificate));
            staging.tls = Some(tls.ok_or_else(|| Fatal::new("cannot make a certificate"))?);
        }
        let mut url = if interface.down {
            self.closed_port()
                .map_err(|error| Fatal(format!("cannot reserve a port: {error}")))?
        } else {
            let agent = Staged::start(staging).await?;
            let usual = agent.card()["supportedInterfaces"][0]["url"].as_str();
            let url = match &interface.path {
                Some(path) => format!("{}{path}", agent.running().url()),
                None => usual.unwrap_or_default().to_owned(),
            };
            self.agents.push((Some(place), agent));
            url
        };
        // gRPC libraries take `host:port`.
        if binding == Binding::Grpc {
            url = url.rsplit("://").next().unwrap_or_default().to_owned();
        }
        let mut entry = json!({
            "url": url,
            "protocolBinding": match interface.binding {
                Which::Unknown => UNKNOWN_BINDING,
                _ => binding.card_name(),
            },
            "protocolVersion": interface.version.as_deref().unwrap_or(COMMON.version),
        });
        if let Some(tenant) = &interface.tenant {
            entry["tenant"] = tenant.as_str().into();
        }
        Ok(entry)
    }

    fn closed_port(&mut self) -> std::io::Result<String> {
        let socket = TcpSocket::new_v4()?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let url = format!("http://{}", socket.local_addr()?);
        self.closed.push(socket);
        Ok(url)
    }

    fn home(&self) -> &Staged {
        &self.agents[self.home].1
    }

    pub fn interface(&self, place: usize) -> &Value {
        &self.interfaces[place]
    }

    /// Tells the agents what to answer. Gives the card, and the answer to the step's own operation.
    pub fn prepare(&self, step: &Step) -> (Value, Vec<Value>) {
        let mut card = self.home().card().clone();
        // A card that is only read stays as it was signed.
        if step.op().is_some() {
            card["supportedInterfaces"] = self.interfaces.clone().into();
        }
        if !step.card.is_null() {
            merge(&mut card, &step.card);
        }
        let card = step.whole_card.clone().unwrap_or(card);
        let answer = |operation| {
            let is_own = step.op() == Some(operation);
            let source = if is_own {
                step
            } else {
                Step::plain(Some(operation))
            };
            let mut answer = source.answer.clone();
            // The extended card is written as a patch on the public one.
            if operation == Operation::GetExtendedAgentCard && !source.is_verbatim {
                for payload in &mut answer.payloads {
                    let patch = std::mem::replace(payload, card.clone());
                    merge(payload, &patch);
                }
            }
            (operation, answer)
        };
        let orders = Orders {
            card: Some(card.clone()),
            card_headers: step.card_headers.clone().into_iter().collect(),
            answers: HashMap::from(Operation::ALL.map(answer)),
        };
        for (_, agent) in &self.agents {
            agent.tell(orders.clone());
        }
        let payloads = match step.op() {
            Some(operation) => orders.answers[&operation].payloads.clone(),
            None => vec![card.clone()],
        };
        (card, payloads)
    }

    /// The driver's line for a step, but for `scenario` and `timeoutMs`.
    pub fn order(&self, step: &Step, shares_client: bool) -> Value {
        let mut order = json!({
            "op": super::contract::name_of(step.op()),
            "baseUrl": self.home().running().url(),
            "params": step.params,
        });
        for (key, value) in &step.with {
            order[key] = value.clone();
        }
        if shares_client {
            order["client"] = self.client.as_str().into();
        }
        if let Some(pem) = self.authority.as_ref().and_then(Authority::pem) {
            order["caPem"] = pem.into();
        }
        if !self.home().keys().is_null() {
            order["jwks"] = self.home().keys().clone();
        }
        order
    }

    /// What has arrived since the last time, each with the place of its interface.
    pub fn arrivals(&mut self) -> Vec<(Option<usize>, Arrival)> {
        let mut all = Vec::new();
        for (place, agent) in &mut self.agents {
            while let Ok(arrival) = agent.arrivals.try_recv() {
                all.push((*place, arrival));
            }
        }
        all
    }
}

fn kit_error(Fatal(why): Fatal) -> Halt {
    Halt::KitError(why)
}
