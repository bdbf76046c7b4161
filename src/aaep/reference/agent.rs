//! Runs one session of the reference producer for the `Dispatcher`. Words in the request choose it.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::dispatcher::Dispatcher;
use crate::{
    aaep::{
        compose::{self, lifecycle},
        message::{CONTEXT, Kind, VERSION, merged, new_id},
    },
    engine::lock,
};

pub const AGENT: &str = "agent-tck-reference";

const LONG_ANSWER: &str =
    "Light bends as it enters a drop. It reflects, and bends again. Voil\u{e0}: a rainbow.";

/// How a wait for the user ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Accepted,
    Rejected,
    Answered,
    /// By the timeout, or because nobody is left who could reply.
    Defaulted,
}

pub struct Session {
    dispatcher: Arc<Dispatcher>,
    id: String,
    /// The next event's number, and the state last entered.
    progress: Mutex<(u64, &'static str)>,
}

impl Session {
    pub fn new(dispatcher: &Arc<Dispatcher>) -> Arc<Self> {
        Arc::new(Self {
            dispatcher: Arc::clone(dispatcher),
            id: dispatcher.options.fault.session_id(new_id("sess")),
            progress: Mutex::new((0, "idle")),
        })
    }

    fn emit(&self, mut body: Value) {
        let fault = self.dispatcher.options.fault;
        if let Some(summary) = body["summary_normal"].as_str().map(str::to_owned) {
            body["summary_terse"] = json!(summary.split(' ').take(2).collect::<Vec<_>>().join(" "));
            body["summary_detailed"] = json!(format!("The reference producer reports: {summary}"));
        }
        let mut progress = lock(&self.progress);
        for body in fault.retell(body) {
            let numbered = merged(
                json!({"aaep_version": VERSION, "sequence_number": progress.0, "correlation_id": self.id}),
                body,
            );
            progress.0 += 1;
            self.dispatcher
                .publish(fault.misprint(compose::seal(AGENT, &self.id, numbered)));
        }
    }

    fn enter(&self, state: &'static str) {
        let left = std::mem::replace(&mut lock(&self.progress).1, state);
        self.emit(compose::state(left, state));
    }

    pub fn has_moved_on(&self) -> bool {
        lock(&self.progress).1 != "awaiting_input"
    }

    pub fn call(&self, tool: &str, status: &str, traits: Value) {
        self.enter("calling_tool");
        for body in compose::call(
            tool,
            status,
            merged(json!({"args_summary": "topic=test"}), traits),
        ) {
            self.emit(body);
        }
    }

    /// A word at a time; each `Recipient` joins them up again as it was asked to.
    fn write(&self, text: &str) {
        self.enter("writing_output");
        let (output, mut position) = (new_id("out"), 0);
        for word in text.split_inclusive(' ') {
            let hint = match word {
                _ if !word.ends_with(' ') => "completion",
                _ if word.ends_with(". ") => "sentence",
                _ => "word",
            };
            self.emit(compose::chunk(&output, word, position, hint));
            position += word.chars().count();
        }
    }

    pub async fn run(self: Arc<Self>, request: String) {
        let words = request.to_lowercase();
        let says = |cues: &[&str]| cues.iter().any(|cue| words.contains(cue));
        let quoted: String = request.chars().take(1000).collect();
        self.emit(merged(
            lifecycle(Kind::Started),
            json!({"request_text": quoted}),
        ));
        self.enter("thinking");
        let end = if says(&["email"]) {
            self.confirm("send_email", "high", true, "reject").await
        } else if says(&["archive"]) {
            self.confirm("archive_folder", "high", false, "reject")
                .await
        } else if says(&["draft"]) {
            self.confirm("save_draft", "low", false, "accept").await
        } else if says(&["clarif", "weather"]) {
            self.clarify().await
        } else {
            Some(self.work(&says, &request))
        };
        if let Some(end) = end {
            self.emit(lifecycle(end));
        }
    }

    fn work(&self, says: &dyn Fn(&[&str]) -> bool, request: &str) -> Kind {
        if says(&["fail", "error"]) {
            self.call("search", "error", json!({}));
            return Kind::Errored;
        } else if says(&["cancel"]) {
            return Kind::Cancelled;
        } else if says(&["handoff", "escalate"]) {
            self.emit(compose::handoff());
        } else if says(&["search", "tool"]) {
            self.call(
                "search",
                "success",
                self.dispatcher.options.fault.arguments(request),
            );
            self.write("Found.");
        } else if says(&["long", "stream"]) {
            let context = json!([CONTEXT, "https://example.org/tckext/context/v1"]);
            let extension = json!({"@context": context, "extensions": {"tckext": {"drops": 3}}});
            self.emit(merged(compose::progress(50), extension.clone()));
            self.emit(merged(
                json!({"type": "tckext:light.refracted", "urgency": "background"}),
                extension,
            ));
            self.write(LONG_ANSWER);
        } else {
            self.write("Hello.");
        }
        Kind::Completed
    }

    /// None if the session is to go no further.
    async fn ask(self: &Arc<Self>, mut ask: Value) -> Option<Outcome> {
        let fault = self.dispatcher.options.fault;
        self.enter("awaiting_input");
        ask["reply_token"] = fault.token(ask["reply_token"].take());
        let open = Duration::from_secs(self.dispatcher.options.open_for);
        let mut reply = self.dispatcher.expect_reply(self, &ask, open);
        self.emit(ask.clone());
        let countdown = async {
            if open > Duration::from_secs(60) {
                sleep(open / 2).await;
                self.emit(compose::progress(50));
            }
            std::future::pending().await
        };
        let outcome = tokio::select! {
            replied = timeout(fault.wait(&ask, open), &mut reply) => replied.ok().and_then(Result::ok),
            never = countdown => never,
        };
        self.dispatcher.withdraw(&ask);
        fault.outcome(
            &ask,
            outcome
                .or(reply.try_recv().ok())
                .unwrap_or(Outcome::Defaulted),
        )
    }

    async fn confirm(
        self: &Arc<Self>,
        tool: &str,
        risk: &str,
        irreversible: bool,
        default: &str,
    ) -> Option<Kind> {
        let reversibility = if irreversible {
            "irreversible"
        } else {
            "reversible"
        };
        let ask = compose::confirmation(&format!("Call {tool}."), self.dispatcher.options.open_for);
        let ask = merged(
            ask,
            json!({"risk_level": risk, "reversibility": reversibility, "default_decision": default}),
        );
        let outcome = self.ask(ask).await?;
        if outcome == Outcome::Accepted || (outcome == Outcome::Defaulted && default == "accept") {
            self.call(
                tool,
                "success",
                json!({"risk_level": risk, "irreversible": irreversible}),
            );
        } else {
            self.enter("thinking");
        }
        Some(Kind::Completed)
    }

    async fn clarify(self: &Arc<Self>) -> Option<Kind> {
        let outcome = self
            .ask(compose::clarification(
                "multiple_choice",
                self.dispatcher.options.open_for,
            ))
            .await?;
        self.enter("thinking");
        self.write(if outcome == Outcome::Answered {
            "Sunny."
        } else {
            "Unknown."
        });
        Some(Kind::Completed)
    }
}
