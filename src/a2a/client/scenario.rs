//! The client ledger and the files of `scenarios/client/`. `defaults.yaml` there describes the format.
//! `plan` lists these scenarios, and `trial` plays them.

use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    certificates::Certificate,
    contract::{Op, name_of, op_named},
};
use crate::{
    a2a::{
        agent::staged::Canned,
        model::{Binding, COMMON, Operation},
        scenario::ClientTest,
    },
    engine::{Ledger, from_yaml},
};

const FILES: [&str; 5] = [
    include_str!("../../../scenarios/client/discovery.yaml"),
    include_str!("../../../scenarios/client/requests.yaml"),
    include_str!("../../../scenarios/client/answers.yaml"),
    include_str!("../../../scenarios/client/streams.yaml"),
    include_str!("../../../scenarios/client/errors.yaml"),
];

/// Stands for a text of `LARGE_BYTES`, four times the usual limit of a line reader.
const LARGE: &str = "$large";
const LARGE_BYTES: usize = 256 * 1024;

/// The name of the trials that only resolve the card.
const CARD_LABEL: &str = "agent_card";

/// Where a trial runs: on a binding, or None for the card.
pub type Transport = Option<Binding>;

pub fn label(transport: Transport) -> &'static str {
    transport.map_or(CARD_LABEL, Binding::name)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub id: String,
    pub requirement: String,
    pub name: String,
    /// Empty for every binding or, if no step calls one, for the card.
    pub transports: Vec<String>,
    /// Features that the driver must claim, and one that it must not.
    pub needs: Vec<String>,
    pub unless: Option<String>,
    /// It runs unreported when a watcher is selected.
    pub traffic: bool,
    /// It does not wait for a plain call of its operation to work.
    pub basic: bool,
    /// A request that finds no route is its own failure, and not a watcher's.
    pub tests_route: bool,
    pub steps: Vec<Step>,
    /// The user's test that it was made from, which judges what the client reports.
    #[serde(skip)]
    pub acts: Option<ClientTest>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    op: String,
    /// None keeps the agent and the client object of the step before.
    pub agent: Option<Agent>,
    /// A JSON merge patch on the card.
    pub card: Value,
    pub card_headers: BTreeMap<String, String>,
    /// Served in place of the card.
    #[serde(skip)]
    pub whole_card: Option<Value>,
    /// The answer is sent as it is written, even if it is a card.
    #[serde(skip)]
    pub is_verbatim: bool,
    pub params: Value,
    /// Further members of the driver's line.
    pub with: BTreeMap<String, Value>,
    pub answer: Canned,
    pub expect: Expect,
    /// It only prepares, so its failure leaves the trial not testable.
    pub control: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    pub variants: Vec<String>,
    /// Empty for one, of the trial's binding.
    pub interfaces: Vec<CardEntry>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CardEntry {
    pub binding: Which,
    pub version: Option<String>,
    pub tenant: Option<String>,
    pub path: Option<String>,
    pub certificate: Option<Certificate>,
    /// It refuses connections.
    pub down: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Which {
    /// The trial's.
    #[default]
    Own,
    /// Another that the client has.
    Other,
    /// One that no client has.
    Unknown,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    pub interface: Option<Choice>,
    /// The step's operation must not arrive.
    pub no_call: bool,
    /// A plain send will not do for a stream.
    pub streams: bool,
    /// The request holds all of `params`.
    pub sends: bool,
    /// JSON pointers to what the request must lack.
    pub absent: Vec<String>,
    /// The items that each of these headers must have.
    pub headers: BTreeMap<String, Vec<String>>,
    /// The card is asked for only if it has changed.
    pub conditional: bool,
    /// The client reports what the agent sent.
    pub reads: bool,
    /// The last event is one that a client may leave unread.
    pub last_is_optional: bool,
    pub error: Option<WantedError>,
    /// The error's message has one of these words.
    pub mentions: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    First,
    Second,
    /// The same as in the step before.
    AsBefore,
    /// Any, if the client then speaks that interface's version.
    InItsVersion,
    /// Any, for a later step to compare.
    Any,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WantedError {
    Any,
    /// With the code of the error that was sent.
    Same,
}

impl Scenario {
    pub fn runs_on(&self) -> Vec<Transport> {
        if self.steps.iter().all(|step| step.op().is_none()) {
            return vec![None];
        }
        let named = |it: &Binding| self.transports.iter().any(|name| name == it.name());
        let bindings = Binding::ALL.into_iter();
        let bindings = bindings.filter(|it| self.transports.is_empty() || named(it));
        bindings.map(Some).collect()
    }
}

impl Step {
    pub fn op(&self) -> Op {
        op_named(&self.op).flatten()
    }

    /// The usual call of an operation, whose answer the client must report.
    pub fn plain(op: Op) -> &'static Self {
        static PLAIN: LazyLock<HashMap<Op, Step>> = LazyLock::new(|| {
            let step = |op| {
                let step = with_defaults(&json!({"op": name_of(op), "expect": {"reads": true}}));
                serde_json::from_value(step).expect("the embedded defaults are valid")
            };
            let all = Operation::ALL.map(Some).into_iter().chain([None]);
            all.map(|op| (op, step(op))).collect()
        });
        &PLAIN[&op]
    }
}

pub fn ledger() -> &'static Ledger {
    static LEDGER: LazyLock<Ledger> = LazyLock::new(|| {
        let text = include_str!("../../../scenarios/requirements/a2a-client.yaml");
        let mut ledger = Ledger::parse(text).expect("the embedded ledger is valid");
        ledger.sections.extend(COMMON.ledger().sections.clone());
        ledger
    });
    &LEDGER
}

pub fn builtin() -> &'static [Scenario] {
    static ALL: LazyLock<Vec<Scenario>> = LazyLock::new(|| {
        let written = FILES.map(|text| yaml(text)["scenarios"].take());
        let written = written.iter().filter_map(Value::as_array).flatten();
        let read = |it| serde_json::from_value(it).expect("the embedded scenarios are valid");
        written.flat_map(cases).map(read).collect()
    });
    &ALL
}

fn yaml(text: &str) -> Value {
    from_yaml(text).expect("the embedded file is YAML")
}

/// A scenario for each of its `cases`, which are patches on its last step.
fn cases(written: &Value) -> Vec<Value> {
    let mut shared = written.clone();
    let cases = (shared.as_object_mut()).and_then(|it| it.shift_remove("cases"));
    let only = json!({written["id"].as_str().unwrap_or_default(): {}});
    let one = |(id, patch): (&String, &Value)| {
        let mut scenario = shared.clone();
        scenario["id"] = id.as_str().into();
        let steps = scenario["steps"].as_array_mut();
        let steps = steps.map_or(&mut [][..], Vec::as_mut_slice);
        if let Some(last) = steps.last_mut() {
            merge(last, patch);
        }
        for step in steps {
            *step = with_defaults(step);
            enlarge(step);
        }
        scenario
    };
    let cases = cases.unwrap_or(only);
    cases.as_object().into_iter().flatten().map(one).collect()
}

/// What a step leaves out is that of its operation's plain call.
fn with_defaults(step: &Value) -> Value {
    static DEFAULTS: LazyLock<Value> =
        LazyLock::new(|| yaml(include_str!("../../../scenarios/client/defaults.yaml")));
    let mut whole = DEFAULTS[step["op"].as_str().unwrap_or_default()].clone();
    for (key, value) in step.as_object().into_iter().flatten() {
        let is_error = ["error", "status"].iter().any(|it| value.get(it).is_some());
        match key.as_str() {
            // An error has no payloads but those that it names.
            "answer" if !is_error => merge(&mut whole[key], value),
            _ => whole[key] = value.clone(),
        }
    }
    whole
}

/// JSON merge patch (RFC 7396).
pub fn merge(target: &mut Value, patch: &Value) {
    let Value::Object(changes) = patch else {
        return patch.clone_into(target);
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, change) in changes {
        match (change, target.as_object_mut()) {
            (Value::Null, Some(members)) => drop(members.shift_remove(key)),
            _ => merge(&mut target[key], change),
        }
    }
}

fn enlarge(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(enlarge),
        Value::Object(members) => members.values_mut().for_each(enlarge),
        _ if value == LARGE => *value = "large ".repeat(LARGE_BYTES / 6).into(),
        _ => {}
    }
}
