//! Stands between one call and the rest of the kit. It notes in the run's footprint what the call
//! makes, and withholds strangers' content from the answer before any check, log or report has it.
//! The client gives each call one.

use std::{
    slice,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use tokio::{runtime::Handle, sync::watch, task::AbortHandle, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{
    AgentError, Call, RawCall,
    footprint::{Footprint, Maker, Unanswered, is_finished},
    open::Decoded,
    withhold::{WITHHELD, Withholder, field, quotes_a_task, task_id},
};
use crate::{
    a2a::model::{
        Binding, Operation,
        view::{clip, letters, text},
    },
    engine::{Failure, lock},
    net::{self, NetError, NetErrorKind, Recorder, json, limits::Budget},
};

/// A shorter ID could be found by chance in a request that is sent as written.
const DISTINCTIVE_ID: usize = 8;
/// How long the answer to a write is still awaited when its trial no longer wants it.
const LINGER: Duration = Duration::from_secs(5);

/// Whose tasks the answer to a call may hold.
#[derive(PartialEq)]
enum Subject {
    /// None, or the one that the call starts.
    NoStranger,
    OwnTask(String),
    /// One that the run did not make, if it exists.
    OtherTask,
    Listing,
}

/// What a request asks, as far as that can be told.
#[derive(Default)]
pub(super) struct Asked {
    operation: Option<Operation>,
    params: Value,
    writes: bool,
    /// The path and body of a request that is sent as written.
    written: String,
}

impl Asked {
    pub fn by(call: &Call) -> Self {
        Self {
            operation: Some(call.operation),
            params: call.params.clone(),
            writes: call.operation.writes(),
            written: String::new(),
        }
    }

    /// Goes by the words in the method or route, so that each version and misspelling is covered.
    pub fn by_raw(call: &RawCall, binding: Binding) -> Self {
        let body: Value = serde_json::from_slice(&call.body).unwrap_or_default();
        let written = format!("{} {}", call.path, String::from_utf8_lossy(&call.body));
        let route = call.path.split('?').next().unwrap_or_default();
        let name = letters(match body["method"].as_str() {
            Some(method) => method,
            None if binding == Binding::JsonRpc => &written,
            None => route,
        });
        let has = |word| name.contains(word);
        let is_rest = binding == Binding::HttpJson;
        let verb = |verb: &str| is_rest && call.method.eq_ignore_ascii_case(verb);
        let operation = match () {
            () if has("listtasks") || has("taskslist") || name.ends_with("tasks") => {
                Some(Operation::ListTasks)
            }
            () if has("send") || has("messagestream") => Some(Operation::SendMessage),
            () if has("push") && (has("create") || has("configset") || verb("POST")) => {
                Some(Operation::CreatePushConfig)
            }
            () if has("task") => Some(Operation::GetTask),
            () => None,
        };
        let changes = has("cancel") || has("delete") || verb("DELETE");
        Self {
            operation,
            writes: changes || operation.is_some_and(Operation::writes),
            params: body.get("params").cloned().unwrap_or(body),
            written,
        }
    }

    fn sends(&self) -> bool {
        self.operation.is_some_and(Operation::sends_message)
    }

    fn named_task(&self) -> &str {
        match self.sends() {
            true => field(&self.params["message"], "taskid").as_str(),
            false => Some(task_id(&self.params)),
        }
        .unwrap_or_default()
    }

    /// The one of these tasks that the request is about.
    fn find<'a>(&self, mut ids: impl Iterator<Item = &'a String>) -> Option<String> {
        let named = self.named_task();
        let written = if self.sends() { "" } else { &self.written };
        let is_written = |id: &str| id.len() >= DISTINCTIVE_ID && written.contains(id);
        ids.find(|id| *id == named || is_written(id)).cloned()
    }

    fn has_inline_webhook(&self) -> bool {
        let settings = self.params["configuration"].as_object().into_iter();
        let mut names = settings.flat_map(|settings| settings.keys());
        names.any(|name| letters(name).ends_with("pushnotificationconfig"))
    }
}

pub(super) struct Screen {
    footprint: Arc<Footprint>,
    asked: Asked,
    binding: Binding,
    timeout: Duration,
    subject: Subject,
    /// The call would change this stranger's task.
    trespass: Option<String>,
    send: Option<Unanswered>,
    /// Its number among the footprint's unanswered messages.
    number: Option<usize>,
    /// The task that a send named first. It starts no other, whatever its stream shows.
    started: OnceLock<String>,
    write: Mutex<Option<watch::Receiver<()>>>,
    /// What the call did is known, or no more will be learned of it.
    settled: CancellationToken,
    has_withheld_unreadable: AtomicBool,
}

impl Screen {
    pub fn new(
        footprint: &Arc<Footprint>,
        maker: Maker,
        binding: Binding,
        timeout: Duration,
        asked: Asked,
    ) -> Self {
        let mut made = footprint.made();
        let own = asked.find(made.tasks.keys());
        let subject = match (asked.operation, own) {
            (None | Some(Operation::GetExtendedAgentCard), _) => Subject::NoStranger,
            (Some(Operation::ListTasks), _) => Subject::Listing,
            (_, Some(id)) => Subject::OwnTask(id),
            _ if asked.sends() && asked.named_task().is_empty() => Subject::NoStranger,
            _ => Subject::OtherTask,
        };
        let may_trespass = asked.writes && subject == Subject::OtherTask;
        let trespass = may_trespass.then(|| asked.find(made.strangers()));
        let message_id = field(&asked.params["message"], "messageid").as_str();
        let send = asked.sends().then(|| Unanswered {
            maker,
            begun: Instant::now(),
            message_id: message_id.unwrap_or_default().to_owned(),
            has_webhook: asked.has_inline_webhook(),
        });
        let mut number = None;
        match (&subject, &send) {
            (Subject::OwnTask(id), Some(send)) => drop(made.adopt(id, send)),
            (Subject::OwnTask(id), None) => {
                let creates = asked.operation == Some(Operation::CreatePushConfig);
                let task = made.tasks.get_mut(id);
                task.into_iter()
                    .for_each(|task| task.has_unnamed_webhooks |= creates);
            }
            (_, Some(send)) => number = Some(made.begin_send(send.clone())),
            (_, None) => {}
        }
        let screen = Self {
            footprint: Arc::clone(footprint),
            write: Mutex::new(asked.writes.then(|| footprint.begin_write())),
            asked,
            binding,
            timeout,
            subject,
            trespass: trespass.flatten(),
            send,
            number,
            started: OnceLock::new(),
            settled: CancellationToken::new(),
            has_withheld_unreadable: AtomicBool::new(false),
        };
        if !screen.asked.writes {
            screen.settle();
        }
        screen
    }

    /// Refuses a call that would change a stranger's task.
    pub fn permit(&self) -> Result<(), NetError> {
        let Some(id) = &self.trespass else {
            return Ok(());
        };
        self.made_nothing();
        Err(NetError::limit(format!(
            "the kit changes no task that the run did not create, such as {:?}",
            clip(id)
        )))
    }

    /// Deals with all that has been added to an answer since the last time.
    pub fn answer(&self, status: u16, answer: &mut Decoded) {
        let [payloads, envelopes, flaws] = answer.screened;
        for payload in answer.payloads.iter_mut().skip(payloads) {
            self.payload(status, payload);
        }
        for envelope in answer.envelopes.iter_mut().skip(envelopes) {
            self.document(status, &mut envelope.json);
        }
        (answer.flaws.iter_mut().skip(flaws)).for_each(|flaw| self.flaw(flaw));
        answer.error.iter_mut().for_each(|error| self.error(error));
        if let Some(event) = &mut answer.foreign_event
            && self.may_hold_strangers()
        {
            event.data = WITHHELD.into();
        }
        answer.screened = [
            answer.payloads.len(),
            answer.envelopes.len(),
            answer.flaws.len(),
        ];
    }

    /// Stops the task that reads the answer. A write that is on its way gets a moment more, since
    /// clean-up must know what it made.
    pub fn hang_up(self: &Arc<Self>, reader: AbortHandle, recorder: &Recorder) {
        let waited = recorder.sent_at().map(|sent| sent.elapsed());
        let runtime = Handle::try_current().ok();
        if let (Some(waited), Some(runtime), false) = (waited, runtime, self.settled.is_cancelled())
        {
            let (screen, left) = (Arc::clone(self), self.timeout.saturating_sub(waited));
            runtime.spawn(async move {
                timeout(left.min(LINGER), screen.settled.cancelled())
                    .await
                    .ok();
                reader.abort();
                screen.settle();
            });
            return;
        }
        reader.abort();
        if waited.is_none() {
            self.made_nothing();
        }
        self.settle();
    }

    /// Learns from a result or an event, and takes strangers' content out of it.
    fn payload(&self, status: u16, payload: &mut Value) {
        let result = payload.get("result").unwrap_or(payload);
        if let Some(send) = &self.send {
            self.note_reply(send, result);
        } else if let Subject::OwnTask(id) = &self.subject
            && let Some(task) = self.footprint.made().tasks.get_mut(id)
        {
            match self.asked.operation {
                Some(Operation::CreatePushConfig) => task.webhooks.extend(webhook_id(result)),
                Some(Operation::DeletePushConfig) => {
                    task.webhooks.remove(text(&self.asked.params, "id"));
                }
                _ => {}
            }
        }
        self.document(status, payload);
        self.settle();
    }

    fn note_reply(&self, send: &Unanswered, reply: &Value) {
        // The task that it names may be a stranger's, so only its history can make it ours.
        if self.subject == Subject::OtherTask {
            return;
        }
        let wrappers = ["task", "statusupdate", "artifactupdate", "message"];
        let mut wrapped = wrappers.into_iter().map(|name| field(reply, name));
        let holder = wrapped.find(|it| it.is_object()).unwrap_or(reply);
        let is_refusal = reply.get("error").is_some_and(|error| !error.is_null());
        if is_refusal {
            return;
        }
        let id = task_id(holder);
        if !id.is_empty()
            && reply.get("jsonrpc").is_none()
            && self.started.get_or_init(|| id.to_owned()) == id
        {
            let mut made = self.footprint.made();
            let task = made.adopt(id, send);
            if holder.get("status").is_some() || holder.get("id").is_some() {
                task.is_open = !is_finished(holder);
            }
        }
        self.made_nothing();
    }

    /// The call has started no task, beyond any that the footprint has.
    fn made_nothing(&self) {
        if let Some(number) = self.number {
            self.footprint.made().unanswered.remove(&number);
        }
    }

    fn settle(&self) {
        lock(&self.write).take();
        self.settled.cancel();
    }

    /// The call is over. A send that was refused, or never left, has started no task.
    pub fn ended(&self, is_refused: bool, cut_off: Option<&NetError>) {
        let unsent = [
            NetErrorKind::Connect,
            NetErrorKind::Tls,
            NetErrorKind::Local,
            NetErrorKind::NoDescriptor,
            NetErrorKind::RateLimited,
        ];
        if is_refused || cut_off.is_some_and(|cause| unsent.contains(&cause.kind)) {
            self.made_nothing();
        }
        self.settle();
    }

    /// Withholds from a whole body or event, or from a result. True if there was anything to.
    fn document(&self, status: u16, document: &mut Value) -> bool {
        if self.is_free_of_strangers() {
            return false;
        }
        let mut withholder = Withholder::new(|task: &Value| self.footprint.made().claims(task));
        let is_batch = self.binding == Binding::JsonRpc && document[0].get("jsonrpc").is_some();
        let documents = match document {
            Value::Array(batch) if is_batch => &mut batch[..],
            one => slice::from_mut(one),
        };
        for document in documents {
            let has = |name| document.get(name).is_some();
            let is_grpc_status = self.binding == Binding::Grpc && has("code");
            let is_wrapped = has("jsonrpc") || (!has("tasks") && (has("result") || has("error")));
            let is_error = status >= 300 || is_grpc_status;
            let parts: Vec<_> = match document {
                Value::Object(members) if is_wrapped && task_is_inside(members) => members
                    .iter_mut()
                    .filter(|(key, _)| !matches!(key.as_str(), "jsonrpc" | "id"))
                    .map(|(key, part)| (is_error || key == "error", part))
                    .collect(),
                whole => vec![(is_error, whole)],
            };
            for (is_error, part) in parts {
                match self.subject {
                    Subject::Listing if !is_error => withholder.page(part),
                    Subject::OtherTask if !is_error => withholder.all_but_own(part),
                    Subject::OwnTask(_) | Subject::NoStranger => withholder.among(part, |_| false),
                    _ => withholder.among(part, quotes_a_task),
                }
            }
        }
        withholder.has_withheld
    }

    fn error(&self, error: &mut AgentError) {
        if self.may_hold_strangers() && quotes_a_task(&error.message) {
            error.message = WITHHELD.into();
        }
        for detail in &mut error.details {
            self.document(500, detail);
        }
    }

    /// Cuts off what the account of an unreadable answer quotes from it.
    fn flaw(&self, flaw: &mut Failure) {
        let is_hidden = self.has_withheld_unreadable.load(Relaxed);
        if !self.may_hold_strangers() || !(is_hidden || flaw.at.starts_with("events")) {
            return;
        }
        let openings = ["), beginning", "): ", "XML: ", "name: "];
        let starts = (openings.iter()).filter_map(|it| Some(flaw.got.find(it)? + it.len()));
        if let Some(start) = starts.min() {
            flaw.got = format!("{} {WITHHELD}", flaw.got[..start].trim_end());
        }
    }

    fn is_free_of_strangers(&self) -> bool {
        self.subject == Subject::NoStranger && self.started.get().is_none()
    }

    fn may_hold_strangers(&self) -> bool {
        matches!(self.subject, Subject::Listing | Subject::OtherTask)
    }

    /// Text that is not JSON cannot be taken apart, so all of it goes if it may hold a task.
    fn may_be_a_task(&self, status: u16, text: &str) -> bool {
        let is_data = text.trim_start().starts_with(['{', '[', '(']);
        let is_answer = status < 300 && (is_data || self.subject == Subject::Listing);
        self.may_hold_strangers() && (is_answer || quotes_a_task(text))
    }
}

/// The ID of the configuration in a reply, flat or nested, which the proto of 0.3 has in a name.
fn webhook_id(reply: &Value) -> Option<String> {
    let nested = field(reply, "pushnotificationconfig");
    let config = if nested.is_object() { nested } else { reply };
    config.get("url")?;
    let id = config["id"].as_str().filter(|id| !id.is_empty());
    let id = id.or_else(|| reply["name"].as_str()?.rsplit('/').next());
    id.map(str::to_owned)
}

/// Whether an object with a member such as `error` wraps an answer, and is no task itself.
fn task_is_inside(members: &serde_json::Map<String, Value>) -> bool {
    members.contains_key("jsonrpc") || !members.get("status").is_some_and(Value::is_object)
}

impl net::Screen for Screen {
    fn body(&self, status: u16, body: &[u8]) -> Option<String> {
        if self.is_free_of_strangers() || body.is_empty() {
            return None;
        }
        let text = String::from_utf8_lossy(body);
        let text = text.trim_start_matches('\u{feff}');
        if let Ok(Ok(mut document)) = json::parse(text, &mut Budget::default().allowance()) {
            return (self.document(status, &mut document)).then(|| document.to_string());
        }
        self.may_be_a_task(status, text).then(|| {
            self.has_withheld_unreadable.store(true, Relaxed);
            format!("{WITHHELD} The kit cannot read this, and it may hold strangers' tasks.")
        })
    }

    fn header(&self, name: &str, value: &str) -> Option<String> {
        let said = match name {
            _ if !self.may_hold_strangers() => return None,
            "grpc-message" => percent_decode_str(value).collect(),
            "grpc-status-details-bin" => {
                (BASE64_STANDARD_NO_PAD.decode(value.trim_end_matches('='))).ok()?
            }
            _ => return None,
        };
        quotes_a_task(&String::from_utf8_lossy(&said)).then(|| WITHHELD.into())
    }
}
