//! One interface of the agent: its client, whether it works, and the tasks that the run has there.
//! Shared by all sessions on it.

use std::{
    fmt,
    sync::{Mutex, atomic::AtomicBool},
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use serde_json::json;
use tokio::sync::OnceCell;
use uuid::Uuid;

use super::{Memo, setback::LostCalls};
use crate::{
    a2a::{
        binding::{Call, Client, Ending, Record},
        card::Target,
        judge::KnownTasks,
        model::{Binding, ErrorKind, Operation, view::clip},
    },
    engine::Failure,
    net::{NetError, NetErrorKind},
};

/// Why an interface cannot be tested at all.
#[derive(Clone, Debug)]
pub enum Trouble {
    /// The card is wrong about it, which fails CARD-PROTO-002.
    Misdeclared(Box<Failure>),
    /// Inconclusive: a timeout, a limit of ours, a certificate that we do not trust.
    Unusable(String),
    /// It takes no call with the credentials that we have.
    Locked(String),
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Misdeclared(failure) => {
                write!(f, "expected {}, got {}", failure.expected, failure.got)
            }
            Self::Unusable(cause) | Self::Locked(cause) => f.write_str(cause),
        }
    }
}

pub struct Interface {
    pub client: Client,
    pub trouble: Option<Trouble>,
    /// The calls that showed whether it works.
    pub first_contact: Vec<Record>,
    pub tasks: Mutex<KnownTasks>,
    /// The least time in which a fixture's task has come to rest.
    pub quickest_task: Mutex<Duration>,
    /// What fixtures make once for the interface.
    pub(super) memo: Memo,
    /// Some message has been taken.
    pub(super) takes_messages: AtomicBool,
    pub(super) refuses_to_wait: AtomicBool,
    pub(super) lost_calls: LostCalls,
    pub(super) plain_message: OnceCell<Record>,
    last_ping: tokio::sync::Mutex<Option<(Instant, Result<(), NetError>)>>,
}

/// A read that costs an agent next to nothing and changes nothing.
pub fn unknown_task() -> Call {
    Call::new(
        Operation::GetTask,
        json!({ "id": Uuid::new_v4().to_string() }),
    )
}

pub fn one_task_page() -> Call {
    Call::new(
        Operation::ListTasks,
        json!({ "pageSize": 1, "historyLength": 0 }),
    )
}

impl Interface {
    /// Makes a harmless call or two, to learn whether anything can be tested here.
    pub async fn contact(client: Client, target: &Target) -> Self {
        let (dialect, calls) = (client.dialect(), [unknown_task(), one_task_page()]);
        let calls = calls.iter().filter(|call| dialect.has(call.operation));
        let first_contact = join_all(calls.map(|call| first_call(&client, call))).await;
        let troubles = first_contact
            .iter()
            .map(|record| diagnose(&client, record, target));
        let trouble = troubles.reduce(|first, later| later.and(first)).flatten();
        Self {
            client,
            trouble,
            first_contact,
            tasks: Mutex::default(),
            quickest_task: Mutex::new(Duration::MAX),
            memo: Memo::default(),
            takes_messages: AtomicBool::new(false),
            refuses_to_wait: AtomicBool::new(false),
            lost_calls: LostCalls::default(),
            plain_message: OnceCell::new(),
            last_ping: tokio::sync::Mutex::default(),
        }
    }

    pub fn label(&self) -> &str {
        self.client.label()
    }

    /// How long the agent took over a read when the kit asked nothing else of it.
    pub fn round_trip(&self) -> Duration {
        let durations = self.first_contact.iter().map(|it| it.exchange.duration);
        durations.min().unwrap_or_default()
    }

    /// Reads until one read is answered, however the agent answers it, or the time is up.
    pub async fn await_answer(&self, patience: Duration) -> Result<(), NetError> {
        let began = Instant::now();
        loop {
            let record = self.client.call(&unknown_task()).await;
            match record.broken_by() {
                Some(error) if error.is_lost() && began.elapsed() < patience => {}
                Some(error) if is_silence(error) => return Err(error.clone()),
                _ => return Ok(()),
            }
        }
    }

    /// Whether the agent still answers. Trials that ask at the same time share one call.
    pub async fn ping(&self, patience: Duration) -> Result<(), NetError> {
        /// A process that is going down can still answer for a moment after it drops a call.
        const SETTLING: Duration = Duration::from_millis(250);
        let asked = Instant::now();
        let mut last = self.last_ping.lock().await;
        if let Some((_, answer)) = last
            .as_ref()
            .filter(|(taken, answer)| *taken > asked || answer.is_err())
        {
            return answer.clone();
        }
        tokio::time::sleep(SETTLING).await;
        let taken = Instant::now();
        let answer = self.await_answer(patience).await;
        *last = Some((taken, answer.clone()));
        answer
    }
}

/// Not one of the kit's own limits, nor a request to slow down.
fn is_silence(error: &NetError) -> bool {
    use NetErrorKind::{Limit, NoDescriptor, RateLimited};
    !matches!(error.kind, Limit | RateLimited | NoDescriptor)
}

/// A gateway that limits the rate turns calls away until the kit has found its pace.
async fn first_call(client: &Client, call: &Call) -> Record {
    let record = client.call(call).await;
    match record.broken_by() {
        Some(error) if error.kind == NetErrorKind::Gateway => client.call(call).await,
        _ => record,
    }
}

fn diagnose(client: &Client, record: &Record, target: &Target) -> Option<Trouble> {
    let misdeclared = |got: String| {
        let expected = format!(
            "{} at {}, as the card says{}",
            client.binding().card_name(),
            client.url(),
            if record.exchange.response.is_some() {
                client.tenant_in_paths()
            } else {
                String::new()
            }
        );
        let is_listed = client
            .endpoint()
            .claim
            .at
            .starts_with("supportedInterfaces");
        let at = if is_listed {
            "supportedInterfaces"
        } else {
            "response"
        };
        let failure = Failure::new(at, expected, got).shown_by(&record.exchange);
        Some(Trouble::Misdeclared(Box::new(failure)))
    };
    if let Ending::Broken(error) = &record.ending {
        // Discovery's account has the remedy too.
        let account = target
            .unreachable
            .iter()
            .find(|(label, _)| label == client.label());
        let cause = account.map_or_else(|| error.to_string(), |(_, cause)| cause.clone());
        return match error.kind {
            NetErrorKind::Connect | NetErrorKind::Broken => misdeclared(cause),
            _ => Some(Trouble::Unusable(cause)),
        };
    }
    if record.refused_credentials()
        || (target.speaking(client.dialect()).demands_credentials()
            && record.is_custom_json_rpc_error())
    {
        return Some(Trouble::Locked(record.describe()));
    }
    let response = record.exchange.response.as_ref()?;
    let mut bodies = record.envelopes.iter().map(|envelope| &envelope.json);
    let speaks_binding = match record.binding {
        Binding::Grpc => response.status == 200,
        Binding::JsonRpc => {
            bodies.any(|body| {
                ["jsonrpc", "result"]
                    .iter()
                    .any(|key| body.get(key).is_some())
                    || body["error"]["code"].as_i64().is_some_and(|code| code < 0)
            }) || objects_in_words(record)
        }
        Binding::HttpJson => {
            // Where errors have no set form, one may borrow JSON-RPC's and still have read the path.
            let has_read_path = !record.dialect.rules.has_error_details
                && record.is_error(ErrorKind::TaskNotFound)
                && record.error.as_ref().is_some_and(|it| it.kind.is_some());
            let foreign = !has_read_path
                && (bodies.chain(&record.payloads)).any(|body| body.get("jsonrpc").is_some());
            let answered = !record.payloads.is_empty()
                || record
                    .error
                    .as_ref()
                    .is_some_and(|error| error.kind.is_some());
            !foreign
                && (answered || (record.error.is_some() && !matches!(response.status, 404 | 405)))
        }
    };
    if speaks_binding {
        return None;
    }
    let flaw = record.flaws.first().map_or_else(String::new, |flaw| {
        format!(" (expected {}, got {})", flaw.expected, flaw.got)
    });
    misdeclared(format!(
        "HTTP {} with the body {:?}{flaw}",
        response.status,
        clip(&response.body)
    ))
}

/// With a single call to go by, a server that finds fault with it in JSON of its own is given the
/// benefit of the doubt: it may lack only that method.
fn objects_in_words(record: &Record) -> bool {
    let response = record.exchange.response.iter();
    let mut objections = response.filter(|it| matches!(it.status, 400 | 422 | 500));
    !record.dialect.has(Operation::ListTasks) && objections.any(|it| it.body.starts_with('{'))
}
