//! The places where a fault or a variant can wrap the agent, and short ways to use them. Each fault
//! and variant is a function of this.
//!
//! The most used methods box their closure for an inner `add`, which is then compiled once and
//! not once for each fault.

use std::sync::{Arc, Mutex, PoisonError};

use futures_util::{FutureExt, StreamExt, TryFutureExt};
use prost_reflect::MessageDescriptor;
use rustls::SupportedProtocolVersion;
use serde_json::Value;

use super::{
    call::{Answer, Call, Cause, Error, Events, Reply},
    card::Signing,
    chain::{Layer, Next},
    json::{take, walk},
    profile::Profile,
    script::{Plan, Prompt, Script},
    service::webhook::{Delivery, WebhookSender},
    wire::{Body, Operations, Request, Response, Target},
};
use crate::a2a::model::{Binding, ErrorKind, Operation, V1_0};

/// The operations that a layer wraps.
pub type On = &'static [Operation];

type Edit<T> = Box<dyn Fn(&mut T) + Send + Sync>;
type EditAnswer<Asked, T> = Box<dyn Fn(&Asked, &mut T) + Send + Sync>;

/// Anything that a layer can hold: it is shared by all calls.
pub trait Shareable: Send + Sync + 'static {}
impl<T: Send + Sync + 'static> Shareable for T {}

pub struct Setup {
    pub profile: Profile,
    pub needs_tls: bool,
    pub tls_versions: &'static [&'static SupportedProtocolVersion],
    pub(super) operation_layers: Vec<Layer<Call, Answer>>,
    pub(super) wire_layers: Vec<Layer<Request, Response>>,
    pub(super) delivery_layers: Vec<Layer<Delivery, bool>>,
    pub(super) card_edits: Vec<Edit<Value>>,
    pub(super) signing_edits: Vec<Edit<Signing>>,
    bindings: &'static [Binding],
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            profile: Profile::default(),
            needs_tls: false,
            tls_versions: rustls::ALL_VERSIONS,
            operation_layers: Vec::new(),
            wire_layers: Vec::new(),
            delivery_layers: Vec::new(),
            card_edits: Vec::new(),
            signing_edits: Vec::new(),
            bindings: &Binding::ALL,
        }
    }
}

/// Layers on operations.
impl Setup {
    /// Limits the layers that are added from now on to these bindings.
    pub fn only(&mut self, bindings: &'static [Binding]) -> &mut Self {
        self.bindings = bindings;
        self
    }

    pub fn around<F>(&mut self, on: On, layer: impl Fn(Call, Operations) -> F + Shareable)
    where
        F: Future<Output = Answer> + Send + 'static,
    {
        fn add(setup: &mut Setup, on: On, layer: Layer<Call, Answer>) {
            let bindings = setup.bindings;
            setup.operation_layers.push(Box::new(move |call, next| {
                if on.contains(&call.operation) && bindings.contains(&call.binding) {
                    layer(call, next)
                } else {
                    next.run(call)
                }
            }));
        }
        add(
            self,
            on,
            Box::new(move |call, next| layer(call, next).boxed()),
        );
    }

    /// As `around`, for a layer that remembers something from call to call.
    pub fn around_with<T: Send + 'static, F>(
        &mut self,
        memory: &Memory<T>,
        on: On,
        layer: impl Fn(Memory<T>, Call, Operations) -> F + Shareable,
    ) where
        F: Future<Output = Answer> + Send + 'static,
    {
        let memory = memory.clone();
        self.around(on, move |call, next| layer(memory.clone(), call, next));
    }

    pub fn calls(&mut self, on: On, change: impl Fn(&mut Call) + Shareable) {
        fn add(setup: &mut Setup, on: On, change: Edit<Call>) {
            setup.around(on, move |mut call, next| {
                change(&mut call);
                next.run(call)
            });
        }
        add(self, on, Box::new(change));
    }

    /// The agent never sees this member of the request.
    pub fn ignore(&mut self, on: On, pointer: &'static str) {
        self.calls(on, move |call| drop(take(&mut call.params, pointer)));
    }

    /// Answers the calls that `when` picks with an error, and does not run them.
    pub fn refuse(&mut self, on: On, kind: ErrorKind, when: impl Fn(&Call) -> bool + Shareable) {
        fn add(
            setup: &mut Setup,
            on: On,
            kind: ErrorKind,
            when: Box<dyn Fn(&Call) -> bool + Send + Sync>,
        ) {
            setup.around(on, move |call, next| {
                if when(&call) {
                    let error = Error::new(kind, "the agent cannot serve this request");
                    std::future::ready(Err(error)).boxed()
                } else {
                    next.run(call)
                }
            });
        }
        add(self, on, kind, Box::new(when));
    }

    /// Changes a unary reply, or each event of a stream, knowing the call that led to it.
    pub fn payloads(&mut self, on: On, change: impl Fn(&Call, &mut Value) + Shareable) {
        fn add(setup: &mut Setup, on: On, change: EditAnswer<Call, Value>) {
            let change = Arc::new(change);
            setup.around(on, move |call, next| {
                let (answer, change) = (next.run(call.clone()), change.clone());
                async move { Ok(answer.await?.map(move |payload| change(&call, payload))) }
            });
        }
        add(self, on, Box::new(change));
    }

    /// Changes every proto message in every reply, wherever it is nested.
    pub fn messages(
        &mut self,
        on: On,
        change: impl Fn(&MessageDescriptor, &mut Value) + Shareable,
    ) {
        self.payloads(on, move |call, payload| {
            walk(payload, &V1_0.rpc(call.operation).output(), &change);
        });
    }

    /// As `messages`, for those of one type.
    pub fn each(&mut self, on: On, name: &'static str, change: impl Fn(&mut Value) + Shareable) {
        self.messages(on, move |message, value| {
            if message.name() == name {
                change(value);
            }
        });
    }

    /// Leaves a member out of every message of one type.
    pub fn omit(&mut self, on: On, name: &'static str, pointer: &'static str) {
        self.each(on, name, move |value| drop(take(value, pointer)));
    }

    pub fn streams(&mut self, on: On, change: impl Fn(Events) -> Events + Shareable) {
        fn add(setup: &mut Setup, on: On, change: Box<dyn Fn(Events) -> Events + Send + Sync>) {
            let change = Arc::new(change);
            setup.around(on, move |call, next| {
                let change = change.clone();
                next.run(call).map(move |answer| match answer {
                    Ok(Reply::Stream(events)) => Ok(Reply::Stream(change(events))),
                    other => other,
                })
            });
        }
        add(self, on, Box::new(change));
    }

    pub fn errors(&mut self, on: On, change: impl Fn(&mut Error) + Shareable) {
        fn add(setup: &mut Setup, on: On, change: Edit<Error>) {
            let change = Arc::new(change);
            setup.around(on, move |call, next| {
                let change = change.clone();
                next.run(call).map_err(move |mut error| {
                    change(&mut error);
                    error
                })
            });
        }
        add(self, on, Box::new(change));
    }

    /// Reports one error as another.
    pub fn recast(&mut self, on: On, from: ErrorKind, to: ErrorKind) {
        self.errors(on, move |error| {
            if error.kind() == Some(from) {
                error.cause = Cause::Known(to);
            }
        });
    }

    /// Does something else where the agent would have answered with this error.
    pub fn instead_of<F>(
        &mut self,
        on: On,
        kind: ErrorKind,
        fallback: impl Fn(Call, Operations) -> F + Shareable,
    ) where
        F: Future<Output = Answer> + Send + 'static,
    {
        fn add(setup: &mut Setup, on: On, kind: ErrorKind, fallback: Layer<Call, Answer>) {
            let fallback = Arc::new(fallback);
            setup.around(on, move |call, next| {
                let fallback = fallback.clone();
                async move {
                    match next.run(call.clone()).await {
                        Err(error) if error.kind() == Some(kind) => fallback(call, next).await,
                        other => other,
                    }
                }
            });
        }
        add(
            self,
            on,
            kind,
            Box::new(move |call, next| fallback(call, next).boxed()),
        );
    }
}

/// Layers on the wire.
impl Setup {
    /// Wraps every HTTP request, whatever it is aimed at.
    pub fn http<F>(&mut self, layer: impl Fn(Request, Next<Request, Response>) -> F + Shareable)
    where
        F: Future<Output = Response> + Send + 'static,
    {
        self.wire_layers
            .push(Box::new(move |request, next| layer(request, next).boxed()));
    }

    /// Wraps the requests to a binding.
    pub fn wire<F>(&mut self, layer: impl Fn(Request, Next<Request, Response>) -> F + Shareable)
    where
        F: Future<Output = Response> + Send + 'static,
    {
        let bindings = self.bindings;
        self.http(move |request, next| match request.target {
            Target::Binding(binding) if bindings.contains(&binding) => layer(request, next).boxed(),
            _ => next.run(request),
        });
    }

    pub fn requests(&mut self, change: impl Fn(&mut Request) + Shareable) {
        self.wire(move |mut request, next| {
            change(&mut request);
            next.run(request)
        });
    }

    /// Answers a request before it reaches the agent, if `answer` has a response for it.
    pub fn intercept(&mut self, answer: impl Fn(&Request) -> Option<Response> + Shareable) {
        self.wire(move |request, next| match answer(&request) {
            Some(response) => std::future::ready(response).boxed(),
            None => next.run(request),
        });
    }

    pub fn responses(&mut self, change: impl Fn(&Request, &mut Response) + Shareable) {
        fn add(setup: &mut Setup, change: EditAnswer<Request, Response>) {
            let change = Arc::new(change);
            setup.wire(move |request, next| {
                let change = change.clone();
                next.run(request.clone()).map(move |mut response| {
                    change(&request, &mut response);
                    response
                })
            });
        }
        add(self, Box::new(change));
    }

    /// Changes each response that carries this error.
    pub fn on_error(&mut self, kind: ErrorKind, change: impl Fn(&mut Response) + Shareable) {
        self.responses(move |_, response| {
            if response.error.as_ref().and_then(Error::kind) == Some(kind) {
                change(response);
            }
        });
    }

    /// Changes each response body that is one JSON value.
    pub fn bodies(&mut self, change: impl Fn(&mut Value) + Shareable) {
        self.responses(move |_, response| response.edit_json(&change));
    }

    /// Changes the JSON in each server-sent event.
    pub fn sse_data(&mut self, change: fn(&mut Value)) {
        self.responses(move |_, response| {
            response.map_body(|body| match body {
                Body::Events(events) => Body::Events(edited(events, change)),
                other => other,
            });
        });
    }

    /// Changes the text of each server-sent event.
    pub fn sse_text(&mut self, change: fn(String) -> String) {
        self.responses(move |_, response| {
            response.map_body(|body| match body {
                Body::Events(events) => Body::Text(Body::frames(events).map(change).boxed()),
                Body::Text(frames) => Body::Text(frames.map(change).boxed()),
                other => other,
            });
        });
    }
}

/// Layers on the card, the script and webhook delivery. They are the same for all bindings.
impl Setup {
    /// Changes both cards, before they are signed.
    pub fn card(&mut self, edit: impl Fn(&mut Value) + Shareable) {
        self.card_edits.push(Box::new(edit));
    }

    pub fn signing(&mut self, edit: impl Fn(&mut Signing) + Shareable) {
        self.signing_edits.push(Box::new(edit));
    }

    pub fn card_responses(&mut self, change: fn(&mut Response)) {
        self.http(move |request, next| async move {
            let is_card = request.target == Target::Card;
            let mut response = next.run(request).await;
            if is_card {
                change(&mut response);
            }
            response
        });
    }

    pub fn script(&mut self, layer: fn(Prompt, &Script) -> Plan) {
        let inner = self.profile.script.clone();
        self.profile.script = Arc::new(move |prompt| layer(prompt, &inner));
    }

    pub fn webhook_sender<F>(&mut self, layer: impl Fn(Delivery, WebhookSender) -> F + Shareable)
    where
        F: Future<Output = bool> + Send + 'static,
    {
        self.delivery_layers.push(Box::new(move |delivery, next| {
            layer(delivery, next).boxed()
        }));
    }

    pub fn deliveries(&mut self, change: impl Fn(&mut Delivery) + Shareable) {
        self.webhook_sender(move |mut delivery, next| {
            change(&mut delivery);
            next.run(delivery)
        });
    }
}

impl Reply {
    pub fn map(self, change: impl Fn(&mut Value) + Send + 'static) -> Self {
        match self {
            Self::One(mut payload) => {
                change(&mut payload);
                Self::One(payload)
            }
            Self::Stream(events) => Self::Stream(edited(events, change)),
        }
    }
}

fn edited(events: Events, change: impl Fn(&mut Value) + Send + 'static) -> Events {
    let edit = move |mut event| {
        change(&mut event);
        event
    };
    events.map(edit).boxed()
}

/// What a layer remembers between calls.
#[derive(Default)]
pub struct Memory<T>(Arc<Mutex<T>>);

impl<T> Clone for Memory<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Memory<T> {
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
