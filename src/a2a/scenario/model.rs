//! A test once it has been read and checked.

use std::time::Duration;

use super::{assertion::Assertion, path::Path, template::Template};
use crate::{
    a2a::{
        fixtures::Given,
        model::{Binding, ErrorKind, Operation},
        session::Intent,
    },
    engine::{Halt, Level},
    net::Identity,
};

#[derive(Clone, Debug)]
pub struct Scenario {
    /// A slug if there is a `requirement`, and otherwise an ID of the test's own.
    pub id: String,
    pub name: String,
    pub level: Level,
    pub requirement: Option<String>,
    /// The part of the specification that the test cites, as written.
    pub spec_ref: Option<String>,
    pub tags: Vec<String>,
    /// Those that it runs on; never empty.
    pub bindings: Vec<Binding>,
    /// It runs once, on the card, and not once per interface.
    pub on_card: bool,
    /// What it uses that the kit does not run.
    pub unsupported: Option<String>,
    pub(super) needs: Vec<Need>,
    /// The variables that it uses, each given its value once per run.
    pub(super) variables: Vec<(String, Variable)>,
    pub(super) steps: Vec<Step>,
    pub(super) claims: Vec<Claim>,
}

/// What must be so for a test to run.
#[derive(Clone, Debug)]
pub enum Need {
    Capability(String, bool),
    /// An assertion on the card's `capabilities`.
    Capabilities(Assertion),
    Skill(String),
    Binding(Binding),
    Extension(String),
    Authentication(bool),
    ProtocolVersion(String),
    Credentials,
    Behavior(String),
}

#[derive(Clone, Debug)]
pub enum Variable {
    Defined(std::sync::Arc<Template>),
    Supplied(Supplied),
}

/// The variables that ACTS leaves to the runner.
#[derive(Clone, Copy, Debug)]
pub enum Supplied {
    BaseUrl,
    SpecVersion,
    WebhookUrl,
    InsufficientAuthToken,
    OtherUserTaskId,
}

impl Supplied {
    pub const NAMES: &[(&str, Self)] = &[
        ("baseUrl", Self::BaseUrl),
        ("specVersion", Self::SpecVersion),
        ("webhookUrl", Self::WebhookUrl),
        ("insufficientAuthToken", Self::InsufficientAuthToken),
        ("otherUserTaskId", Self::OtherUserTaskId),
    ];
}

#[derive(Clone, Debug)]
pub struct Step {
    pub id: String,
    pub description: Option<String>,
    pub delay: Duration,
    pub action: Action,
    pub captures: Vec<(String, Path)>,
    pub claims: Vec<Claim>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Call(Box<CallStep>),
    Given(Given, Template),
    Check(String, Template),
    Webhook(Box<WebhookExpectation>),
    /// The step is its claims, or is of a kind that the kit does not run.
    Nothing,
}

#[derive(Clone, Debug)]
pub struct CallStep {
    pub request: Request,
    pub identity: Identity,
    pub headers: Vec<(String, Template)>,
    pub expectation: Expectation,
    pub repeat: Option<Repeat>,
    pub background: bool,
    /// A failure here is another test's to report.
    pub setup: bool,
}

#[derive(Clone, Debug)]
pub enum Request {
    Card,
    Operation(OperationRequest),
    Raw(RawRequest),
}

#[derive(Clone, Debug)]
pub struct OperationRequest {
    pub operation: Operation,
    pub params: Template,
    pub intent: Option<Intent>,
    /// Empty text sends none.
    pub version: Option<Template>,
    pub extensions: Option<Vec<Template>>,
}

#[derive(Clone, Debug)]
pub struct RawRequest {
    pub method: &'static str,
    pub path: Template,
    pub body: RawBody,
    pub service_headers: bool,
}

#[derive(Clone, Debug)]
pub enum RawBody {
    Json(Template),
    Text(Template),
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    pub status: Option<Assertion>,
    pub headers: Vec<(String, Assertion)>,
    pub body: Option<Assertion>,
    pub error: Option<ErrorExpectation>,
    pub stream: Option<StreamExpectation>,
    pub min_duration: Option<Duration>,
    pub max_duration: Option<Duration>,
    /// Other answers that pass.
    pub accepted: Vec<Answer>,
    /// Answers that leave nothing to test, and how each ends the test.
    pub excused: Vec<(Answer, Halt)>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// One of these errors, or any if there are none.
    Error(Vec<ErrorKind>),
    Body(Assertion),
}

#[derive(Clone, Debug, Default)]
pub struct ErrorExpectation {
    /// Empty for any error.
    pub kinds: Vec<ErrorKind>,
    pub message: Option<Assertion>,
    pub details: Option<Assertion>,
}

#[derive(Clone, Debug, Default)]
pub struct StreamExpectation {
    pub events: EventRules,
    pub timeout: Option<Duration>,
    pub stays_open: Option<Duration>,
    pub disconnect_after: Option<usize>,
    /// One for each concurrent stream of the request. The rules beside them bind all.
    pub streams: Vec<StreamExpectation>,
}

#[derive(Clone, Debug, Default)]
pub struct EventRules {
    pub min_count: Option<usize>,
    pub max_count: Option<usize>,
    pub monotonic: bool,
    pub listed: Vec<EventRule>,
    pub each: Option<Assertion>,
    pub last: Option<Assertion>,
}

#[derive(Clone, Debug)]
pub struct EventRule {
    /// None for any position.
    pub index: Option<usize>,
    pub description: Option<String>,
    pub assertion: Assertion,
}

#[derive(Clone, Debug)]
pub struct WebhookExpectation {
    pub task_id: Option<Template>,
    pub token: Option<Assertion>,
    pub timeout: Option<Duration>,
    pub events: EventRules,
}

#[derive(Clone, Debug)]
pub struct Repeat {
    pub path: Path,
    pub until: Assertion,
    pub attempts: u32,
    pub delay: Duration,
    pub backoff: Backoff,
}

#[derive(Clone, Copy, Debug)]
pub enum Backoff {
    None,
    Linear,
    Exponential,
}

/// An entry of `assertions`.
#[derive(Clone, Debug)]
pub struct Claim {
    pub description: Option<String>,
    /// The name of a stored value.
    pub source: String,
    pub path: Path,
    pub quantifier: Option<Quantifier>,
    pub assertion: Assertion,
}

#[derive(Clone, Copy, Debug)]
pub enum Quantifier {
    Any,
    All,
    None,
}
