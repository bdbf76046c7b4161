//! A test once it has been read and checked. The parser builds it, and `execute` runs it.

use std::time::Duration;

use super::{ClientTest, assertion::Assertion, path::Path, template::Template};
use crate::{
    a2a::{
        checks::Check,
        fixtures::Given,
        model::{Binding, Dialect, ErrorKind, Operation},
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
    /// The versions that it runs on, where their ledgers have its requirement; never empty.
    pub dialects: Vec<&'static Dialect>,
    /// It runs once, on the card, and not once per interface.
    pub on_card: bool,
    /// What it uses that the kit does not run.
    pub unsupported: Option<String>,
    /// Set if it tests a client. A run against an agent leaves it `unsupported`.
    pub client: Option<ClientTest>,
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
    /// Two callers whom the agent knows.
    TwoCallers,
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
    OtherWebhookUrl,
    Scripted,
    InsufficientAuthToken,
    OtherUserTaskId,
}

impl Supplied {
    pub const NAMES: &[(&str, Self)] = &[
        ("baseUrl", Self::BaseUrl),
        ("specVersion", Self::SpecVersion),
        ("webhookUrl", Self::WebhookUrl),
        ("otherWebhookUrl", Self::OtherWebhookUrl),
        ("scripted", Self::Scripted),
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
    /// The step is skipped unless these hold.
    pub conditions: Vec<Claim>,
    /// Run if the step fails or its call is refused. That counts only if these pass.
    pub control: Vec<Step>,
    pub otherwise: Option<Otherwise>,
}

/// What happens in place of a step's failure.
#[derive(Clone, Debug)]
pub enum Otherwise {
    End(Halt),
    /// These steps replace the remaining ones. With none, the test passes.
    Instead(Vec<Step>),
}

/// Where an `x-given` step gets its task.
#[derive(Clone, Debug)]
pub enum Origin {
    /// From a send with these params.
    New(Template),
    /// By moving this task on.
    Existing(Template),
    /// Nowhere: it asks only whether the agent can reach the state.
    Ability,
}

#[derive(Clone, Debug)]
pub enum Action {
    Call(Box<CallStep>),
    Given(Given, Origin),
    Check(&'static Check, Template),
    /// The steps that a retired check's name stands for.
    Group(Vec<Step>),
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
    /// Only the first event is read, and the stream stays open for a later step.
    pub leaves_open: bool,
    /// Any answer but a task makes the test not testable.
    pub needs_task: bool,
    /// A failure here is another test's to report.
    pub setup: bool,
}

#[derive(Clone, Debug)]
pub enum Request {
    Card,
    Operation(OperationRequest),
    Raw(RawRequest),
    /// Reads to its end the stream that this step left open.
    Resume(String),
    /// Hangs up on the stream that this step left open.
    Close(String),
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
    pub accepted: Vec<AnswerPattern>,
    /// Answers that leave nothing to test, and how each ends the test.
    pub excused: Vec<(AnswerPattern, Halt)>,
}

/// A kind of answer. All that is given must hold.
#[derive(Clone, Debug)]
pub struct AnswerPattern {
    /// One of these errors, or any if there are none.
    pub errors: Option<Vec<ErrorKind>>,
    pub except: Vec<ErrorKind>,
    pub client_error: bool,
    pub body: Option<Assertion>,
    pub conditions: Vec<Claim>,
}

#[derive(Clone, Debug, Default)]
pub struct ErrorExpectation {
    /// Empty for any error.
    pub kinds: Vec<ErrorKind>,
    /// The error blames the request, and not the agent.
    pub client_error: bool,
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
    /// None for `{{webhookUrl}}`.
    pub url: Option<Template>,
    pub headers: Vec<(String, Assertion)>,
    /// The wait lasts until a delivery tells of the task's end, or they stop coming.
    pub task_ended: bool,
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
    /// In place of `attempts`. When it is over, the last answer is judged as it is.
    pub within: Option<Patience>,
}

/// A wait that follows `--timeout`.
#[derive(Clone, Copy, Debug)]
pub enum Patience {
    /// For what is already due.
    Grace,
    Timeout,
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
    /// Only the items that match it count.
    pub filter: Option<Assertion>,
    pub assertion: Assertion,
}

#[derive(Clone, Copy, Debug)]
pub enum Quantifier {
    Any,
    All,
    None,
}
