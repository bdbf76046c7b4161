//! A client of one interface: it turns a call into a request of that binding and dialect.
//! Used by sessions, and by discovery to see whether an address answers.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, atomic::AtomicBool},
};

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use url::Url;

use super::{
    Address, Call, Footprint, Maker, OpenCall, RawCall, Record, Version, grpc, jsonrpc,
    open::Progress,
    rest,
    screen::{Asked, Screen},
};
use crate::{
    a2a::model::{Binding, Dialect, Operation, view::clip},
    engine::{Headers, Wire},
    net::{HttpRequest, Identity, Net, NetError, NetErrorKind, loss},
};

/// Where an interface is, and what it speaks.
#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    pub dialect: &'static Dialect,
    pub binding: Binding,
    /// The binding's name and the dialect's suffix, with a number if an earlier interface has both.
    pub label: String,
    /// As the card or the user wrote it.
    pub url: String,
    pub address: Address,
    pub tenant: Option<String>,
    pub claim: DeclaredVersion,
}

/// What the card says of an interface's version.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeclaredVersion {
    /// The path of the field that says it, or should.
    pub at: String,
    /// None if the card leaves it out.
    pub version: Option<String>,
    /// The card keeps the entry only for older clients, and so need not mean it.
    pub is_leftover: bool,
}

#[derive(Clone)]
pub struct Client {
    pub(super) net: Net,
    endpoint: Arc<Endpoint>,
    required_extensions: Arc<[String]>,
    /// All that the card offers.
    output_modes: Arc<[String]>,
    pub(super) learned: Arc<Learned>,
    /// It tries an address or binding that the card does not give.
    is_undeclared: bool,
    footprint: Arc<Footprint>,
}

/// What earlier calls showed, where the specification leaves the agent a choice.
#[derive(Default)]
pub(super) struct Learned {
    address: OnceCell<Url>,
    pub wants_a2a_media_type: AtomicBool,
    pub subscribes_by_get: AtomicBool,
    /// Which of the ways to write a REST body the agent has taken, by the operation.
    pub bodies: Mutex<HashMap<Operation, usize>>,
}

impl Client {
    pub fn new(net: &Net, endpoint: Endpoint, required_extensions: &[String]) -> Self {
        Self {
            net: net.clone(),
            endpoint: Arc::new(endpoint),
            required_extensions: required_extensions.into(),
            output_modes: Arc::default(),
            learned: Arc::default(),
            is_undeclared: false,
            footprint: Arc::default(),
        }
    }

    /// The clients of one run share a footprint, since an agent's interfaces share its tasks.
    pub fn sharing(self, footprint: &Arc<Footprint>) -> Self {
        let footprint = Arc::clone(footprint);
        Self { footprint, ..self }
    }

    pub fn accepting(self, output_modes: impl Into<Arc<[String]>>) -> Self {
        Self {
            output_modes: output_modes.into(),
            ..self
        }
    }

    /// A client with the same settings, which has yet to learn anything of this endpoint.
    fn of(&self, endpoint: Endpoint) -> Self {
        Self {
            endpoint: Arc::new(endpoint),
            learned: Arc::default(),
            is_undeclared: false,
            ..self.clone()
        }
    }

    pub fn footprint(&self) -> &Footprint {
        &self.footprint
    }

    pub fn dialect(&self) -> &'static Dialect {
        self.endpoint.dialect
    }

    pub fn binding(&self) -> Binding {
        self.endpoint.binding
    }

    pub fn label(&self) -> &str {
        &self.endpoint.label
    }

    pub fn url(&self) -> &str {
        &self.endpoint.url
    }

    pub fn tenant(&self) -> Option<&str> {
        let tenant = self.endpoint.tenant.as_deref();
        tenant.filter(|_| self.dialect().rules.has_tenants)
    }

    /// What a failure about a missing route adds, where the tenant is part of every path.
    pub fn tenant_in_paths(&self) -> String {
        match (self.binding(), self.tenant()) {
            (Binding::HttpJson, Some(tenant)) => format!(
                ", below the card's tenant {:?}, which comes first in each path",
                clip(tenant)
            ),
            _ => String::new(),
        }
    }

    /// The same settings, for another address or binding.
    pub fn at(&self, binding: Binding, url: &str) -> Option<Self> {
        let endpoint = Endpoint {
            dialect: self.dialect(),
            binding,
            label: self.dialect().label(binding.name()),
            url: url.to_owned(),
            address: Address::parse(binding, url, &self.endpoint.address.url)?,
            tenant: self.endpoint.tenant.clone(),
            claim: DeclaredVersion::default(),
        };
        Some(Self {
            is_undeclared: true,
            ..self.of(endpoint)
        })
    }

    /// The same address and settings, in another dialect and under another name.
    pub fn speaking(&self, dialect: &'static Dialect, label: String) -> Self {
        let endpoint = Endpoint {
            dialect,
            label,
            ..Endpoint::clone(&self.endpoint)
        };
        self.of(endpoint)
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The URL that requests go to. For a gRPC address with no scheme, a handshake decides.
    pub async fn address(&self) -> Url {
        let address = &self.endpoint.address;
        if !address.tls_unknown {
            return address.url.clone();
        }
        let decide = || async {
            match self
                .net
                .reach(&address.url, Wire::Grpc)
                .await
                .map_err(|error| error.kind)
            {
                Ok(()) | Err(NetErrorKind::Tls) => Ok(address.url.clone()),
                Err(_) => {
                    let plain = address.plain();
                    self.net.reach(&plain, Wire::Grpc).await.map(|()| plain)
                }
            }
        };
        let decided = self.learned.address.get_or_try_init(decide).await;
        decided.cloned().unwrap_or_else(|_| address.plain())
    }

    /// Whether a connection can be made at all.
    pub async fn reach(&self) -> Result<(), NetError> {
        self.net.reach(&self.address().await, self.wire()).await
    }

    /// Makes a call whose whole answer is due within the timeout.
    pub async fn call(&self, call: &Call) -> Record {
        let progress = self.progress(
            Some(call),
            false,
            self.screen(call.identity, Asked::by(call)),
        );
        progress.finish(self.perform(call, &progress).await);
        progress.record()
    }

    /// Starts a call, and leaves it to the caller how long to wait for each part of the answer.
    pub async fn open(&self, call: &Call) -> OpenCall {
        let (client, call) = (self.clone(), call.clone());
        let progress = self.progress(
            Some(&call),
            true,
            self.screen(call.identity, Asked::by(&call)),
        );
        OpenCall::start(progress.clone(), async move {
            client.perform(&call, &progress).await
        })
        .await
    }

    pub async fn open_raw(&self, call: &RawCall) -> OpenCall {
        let (client, call) = (self.clone(), call.clone());
        let screen = self.screen(call.sender(), Asked::by_raw(&call, self.binding()));
        let progress = self.progress(None, true, screen);
        OpenCall::start(progress.clone(), async move {
            client.classed(client.perform_raw(&call, &progress).await, &progress)
        })
        .await
    }

    fn screen(&self, identity: Identity, asked: Asked) -> Arc<Screen> {
        let interface = self.label().to_owned();
        let maker = Maker {
            interface,
            identity,
        };
        let timeout = self.net.timeout();
        Arc::new(Screen::new(
            &self.footprint,
            maker,
            self.binding(),
            timeout,
            asked,
        ))
    }

    fn progress(&self, call: Option<&Call>, untimed: bool, screen: Arc<Screen>) -> Progress {
        let progress = Progress::new(
            self.dialect(),
            self.binding(),
            call,
            untimed,
            self.net.recorder().holding_uncut(),
            screen,
        );
        let intent = crate::engine::Request {
            url: self.url().to_owned(),
            ..Default::default()
        };
        let label = call.map_or(RAW_LABEL, |call| self.name_of(call.operation));
        progress.recorder.intend(self.wire(), label, &intent);
        progress
    }

    /// Only a read goes again when it is lost: anything else may have had its effect.
    fn perform<'a>(
        &'a self,
        call: &'a Call,
        progress: &'a Progress,
    ) -> BoxFuture<'a, Result<(), NetError>> {
        Box::pin(async move {
            if !self.dialect().has(call.operation) {
                let (dialect, name) = (self.dialect(), call.operation.name());
                return Err(NetError::local(format!("{dialect:?} has no {name}")));
            }
            let mut pauses = loss::RESEND_PAUSES.into_iter();
            loop {
                let outcome = self.classed(self.perform_once(call, progress).await, progress);
                let again = is_read(call)
                    && outcome.as_ref().is_err_and(|error| self.is_loss(error))
                    && progress.answer(|answer| answer.payloads.is_empty());
                let Some(pause) = pauses.next().filter(|_| again) else {
                    return outcome;
                };
                progress.start_over();
                tokio::time::sleep(pause).await;
            }
        })
    }

    /// Where the card declares nothing, a server that hangs up simply does not speak this binding.
    fn is_loss(&self, error: &NetError) -> bool {
        error.is_lost() && !(self.is_undeclared && error.kind == NetErrorKind::Broken)
    }

    /// Makes a gateway's answer an error, so that no watcher or check takes it for the agent's.
    fn classed(&self, outcome: Result<(), NetError>, progress: &Progress) -> Result<(), NetError> {
        let outcome = match outcome {
            // The 503 that asked for a pause is still on record.
            Err(error) if error.kind == NetErrorKind::RateLimited => Err(error),
            other => progress.take_gateway_answer().map_or(other, Err),
        };
        if let Some(error) = outcome.as_ref().err().filter(|error| self.is_loss(error)) {
            self.net.losses().add(error);
        }
        outcome
    }

    async fn perform_once(&self, call: &Call, progress: &Progress) -> Result<(), NetError> {
        progress.screen.permit()?;
        let mut request = self.request(call.identity, progress).await;
        request.repeatable = is_read(call);
        request.label = self.name_of(call.operation).to_owned();
        self.add_service_parameters(&mut request, &call.version, call.extensions.as_deref());
        match self.binding() {
            Binding::Grpc => Box::pin(grpc::call(self, call, request, progress)).await,
            Binding::JsonRpc => Box::pin(jsonrpc::call(self, call, request, progress)).await,
            Binding::HttpJson => Box::pin(rest::call(self, call, request, progress)).await,
        }
    }

    fn perform_raw<'a>(
        &'a self,
        call: &'a RawCall,
        progress: &'a Progress,
    ) -> BoxFuture<'a, Result<(), NetError>> {
        Box::pin(async move {
            progress.screen.permit()?;
            let mut request = self.request(call.sender(), progress).await;
            request.label = RAW_LABEL.to_owned();
            if call.service_headers {
                self.add_service_parameters(&mut request, &Version::Current, None);
            }
            let tenant = self.tenant().filter(|_| call.service_headers);
            match self.binding() {
                Binding::Grpc => Box::pin(grpc::raw(self, call, tenant, request, progress)).await,
                Binding::JsonRpc => {
                    Box::pin(jsonrpc::raw(self, call, tenant, request, progress)).await
                }
                Binding::HttpJson => {
                    Box::pin(rest::raw(self, call, tenant, request, progress)).await
                }
            }
        })
    }

    fn wire(&self) -> Wire {
        match self.binding() {
            Binding::Grpc => Wire::Grpc,
            Binding::JsonRpc | Binding::HttpJson => Wire::Http,
        }
    }

    async fn request(&self, identity: Identity, progress: &Progress) -> HttpRequest {
        HttpRequest {
            identity,
            wire: self.wire(),
            untimed: progress.untimed,
            ..HttpRequest::new("POST", self.address().await)
        }
    }

    fn add_service_parameters(
        &self,
        request: &mut HttpRequest,
        version: &Version,
        extensions: Option<&[String]>,
    ) {
        let rules = &self.dialect().rules;
        match version {
            Version::Current if !rules.names_its_version => {}
            Version::Current => request.set_header("A2A-Version", self.dialect().version),
            Version::Exactly(version) => request.set_header("A2A-Version", version),
            Version::Absent => {}
        }
        let extensions = extensions.unwrap_or(&self.required_extensions);
        if !extensions.is_empty() {
            request.set_header(rules.extensions_header, &extensions.join(","));
        }
    }

    fn name_of(&self, operation: Operation) -> &'static str {
        self.dialect().route(operation).name_on(self.binding())
    }

    /// The request message in the usual form of this interface.
    pub(super) fn message(&self, call: &Call) -> Value {
        let params = self.with_required_fields(call);
        match self.dialect().codec {
            Some(codec) => codec
                .requests(self.binding(), call.operation, &params)
                .swap_remove(0),
            None => params,
        }
    }

    /// The request message in the common form, with what this interface needs in every such call.
    pub(super) fn with_required_fields(&self, call: &Call) -> Value {
        let mut params = self.with_tenant(&call.params);
        if call.operation.sends_message()
            && self.dialect().rules.names_output_modes
            && let Some(members) = params.as_object_mut()
            && let Value::Object(settings) = members.entry("configuration").or_insert(json!({}))
        {
            // An empty list would be read as "any" by some agents, and as "none" by others.
            let modes = settings.entry("acceptedOutputModes");
            modes.or_insert_with(|| self.output_modes[..].into());
        }
        params
    }

    /// The request message with this interface's tenant, unless the caller chose one.
    pub(super) fn with_tenant(&self, params: &Value) -> Value {
        let mut params = match params {
            Value::Null => Value::Object(Default::default()),
            given => given.clone(),
        };
        if let (Some(members), Some(tenant)) = (params.as_object_mut(), self.tenant()) {
            members.entry("tenant").or_insert(tenant.into());
        }
        params
    }
}

const RAW_LABEL: &str = "raw request";

fn is_read(call: &Call) -> bool {
    !call.operation.writes() && !call.operation.streams()
}

/// Lets the caller's headers replace ours. A name that the caller repeats is sent each time.
pub(super) fn override_headers(request: &mut HttpRequest, headers: &Headers) {
    headers
        .iter()
        .for_each(|(name, _)| request.remove_header(name));
    request.headers.extend(headers.iter().cloned());
}

/// What a client of this operation accepts. An error may come as JSON in place of a stream.
pub(super) fn accept(operation: Operation, json: &str) -> String {
    if operation.streams() {
        format!("text/event-stream, {json}")
    } else {
        json.to_owned()
    }
}
