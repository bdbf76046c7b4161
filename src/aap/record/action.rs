//! Builds an action, and hashes it into its line when a `SessionChain` adds it.

use std::collections::BTreeMap;

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::aap::{Decision, Digest, Error, json::Document};

/// One decision of an agent, stamped with the time at which it was made.
///
/// [`SessionChain::add`](crate::aap::SessionChain::add) gives it its id, session and hashes.
///
/// ```
/// use agent_tck::aap::{AgentAction, Decision, SessionChain, hash_context, hash_payload};
/// use serde_json::json;
///
/// let action = AgentAction::new("support", Decision::InvokeTool, hash_context("ticket 17")?)
///     .tool("refund")
///     .parameters_hash(hash_payload(&json!({"card": "4111-1111"}))?)
///     .result_hash(hash_payload("refunded")?)
///     .confidence_score(0.9)
///     .intent_metadata(json!({"policy": "small_refunds"}))
///     .extension(json!({"shop.region": "eu"}));
///
/// let chain = SessionChain::new();
/// chain.add(action)?;
/// assert!(!chain.to_jsonl()?.contains("4111-1111"));
/// # Ok::<(), agent_tck::aap::Error>(())
/// ```
///
/// Data in the place of its hash does not compile:
///
/// ```compile_fail,E0308
/// use agent_tck::aap::{AgentAction, Decision};
///
/// AgentAction::new("support", Decision::Route, "the customer's whole message");
/// ```
#[derive(Clone, Debug)]
#[must_use = "an action is recorded only when it is added to a chain"]
pub struct AgentAction {
    /// Each value is JSON text.
    fields: BTreeMap<&'static str, Vec<u8>>,
}

/// An action as it is stored.
pub(crate) struct Sealed {
    /// In canonical form, with no line end.
    pub line: String,
    pub hash: Digest,
}

impl AgentAction {
    /// An action with the required fields alone.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// let action = AgentAction::new("support", Decision::Abort, hash_context("over budget")?);
    /// SessionChain::new().add(action)?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn new(actor: &str, decision: Decision, context_hash: Digest) -> Self {
        Self::blank()
            .with("actor", actor)
            .with("decision", decision.to_string())
            .with("context_hash", context_hash.to_string())
    }

    /// Names the tool.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// # let action = AgentAction::new("support", Decision::InvokeTool, hash_prompt(""));
    /// let action = action.tool("refund");
    /// # SessionChain::new().add(action)?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn tool(self, name: &str) -> Self {
        self.with("tool", name)
    }

    /// Sets the [`hash_payload`](crate::aap::hash_payload) of the tool's parameters.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// # let action = AgentAction::new("support", Decision::InvokeTool, hash_prompt(""));
    /// let action = action.parameters_hash(hash_payload(&[17, 25])?);
    /// # SessionChain::new().add(action)?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn parameters_hash(self, hash: Digest) -> Self {
        self.with("parameters_hash", hash.to_string())
    }

    /// Sets the [`hash_payload`](crate::aap::hash_payload) of the tool's result.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// # let action = AgentAction::new("support", Decision::InvokeTool, hash_prompt(""));
    /// let action = action.result_hash(hash_payload("refunded")?);
    /// # SessionChain::new().add(action)?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn result_hash(self, hash: Digest) -> Self {
        self.with("result_hash", hash.to_string())
    }

    /// Sets the model's confidence, from 0 to 1.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// # let action = AgentAction::new("support", Decision::InvokeTool, hash_prompt(""));
    /// let action = action.confidence_score(0.9);
    /// # SessionChain::new().add(action)?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn confidence_score(self, score: f64) -> Self {
        self.with("confidence_score", score)
    }

    /// Sets an object of facts that are safe to store; see [`redact`](crate::aap::redact).
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// # let action = AgentAction::new("support", Decision::InvokeTool, hash_prompt(""));
    /// let action = action.intent_metadata(serde_json::json!({"next": "reply"}));
    /// # SessionChain::new().add(action)?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn intent_metadata(self, object: Value) -> Self {
        self.with("intent_metadata", object)
    }

    /// Sets an object whose keys each have a namespace, as in `shop.region`.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// # let action = AgentAction::new("support", Decision::InvokeTool, hash_prompt(""));
    /// let action = action.extension(serde_json::json!({"shop.region": "eu"}));
    /// # SessionChain::new().add(action)?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn extension(self, object: Value) -> Self {
        self.with("extension", object)
    }

    pub(crate) fn blank() -> Self {
        let fields = BTreeMap::new();
        Self { fields }.at(Utc::now())
    }

    pub(crate) fn at(self, time: DateTime<Utc>) -> Self {
        // Python reads `+00:00` in every version, and `Z` only from 3.11.
        let text = time.to_rfc3339_opts(SecondsFormat::Micros, false);
        self.with("timestamp", text)
    }

    pub(crate) fn with(self, field: &'static str, value: impl Into<Value>) -> Self {
        self.with_json(field, value.into().to_string().into_bytes())
    }

    pub(crate) fn with_json(mut self, field: &'static str, json: Vec<u8>) -> Self {
        self.fields.insert(field, json);
        self
    }

    /// The `abort` that follows this `invoke_tool` when the call fails.
    pub(crate) fn abort(&self, error_type: &str) -> Result<Self, Error> {
        let mut context = self.clone();
        context.fields.retain(|field, _| *field == "tool");
        let context = Digest::of(&context.with("error", error_type).canonical()?);
        let mut abort = self.clone();
        let shared = ["actor", "tool", "extension"];
        abort.fields.retain(|field, _| shared.contains(field));
        Ok(abort
            .at(Utc::now())
            .with("decision", Decision::Abort.to_string())
            .with("context_hash", context.to_string())
            .intent_metadata(json!({"error_type": error_type})))
    }

    /// Completes and hashes the action, without judging it. `session` is a JSON string; an action
    /// that names its own session keeps it.
    pub(crate) fn seal(mut self, session: &str, previous: Option<Digest>) -> Result<Sealed, Error> {
        self.fields.entry("session_id").or_insert(session.into());
        let linked = self
            .with("action_id", Uuid::new_v4().to_string())
            .with("hash_prev", previous.map(|hash| hash.to_string()));
        let hash = Digest::of(&linked.canonical()?);
        let line = linked.with("hash_self", hash.to_string()).canonical()?;
        let line = String::from_utf8_lossy(&line).into_owned();
        Ok(Sealed { line, hash })
    }

    fn canonical(&self) -> Result<Vec<u8>, Error> {
        let mut text = Vec::new();
        for (field, value) in &self.fields {
            text.push(if text.is_empty() { b'{' } else { b',' });
            for part in [b"\"", field.as_bytes(), b"\":", value] {
                text.extend_from_slice(part);
            }
        }
        text.push(b'}');
        let document =
            Document::of(&text).map_err(|error| Error::Refused(error.problem.to_string()))?;
        Ok(document.canonical())
    }
}

/// A session id that cannot be guessed, as a JSON string.
pub(crate) fn random_session() -> String {
    format!("\"{}\"", Uuid::new_v4())
}
