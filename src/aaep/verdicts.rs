//! The tally of AAEP's rules, and the example that it keeps of a broken one. The judges and the
//! live tests write to it; `evidence` and `validate` read it.

use std::sync::Arc;

use super::{
    message::{Message, show_field},
    rule::Rule,
};
use crate::engine::{
    Exchange,
    rules::{Example, RuleTally},
};

pub type Verdicts = RuleTally<Rule, Finding>;

/// One breach of a rule.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub message: Option<Arc<Message>>,
    /// The evidence, where no message is.
    pub exchange: Option<Arc<Exchange>>,
    /// A path in the message, such as `producer.agent_id`; empty for the whole of it.
    pub path: String,
    pub expected: String,
    pub got: String,
}

impl Example for Finding {
    /// `aaep validate` lists each of them.
    const KEPT: usize = 1000;
}

impl Finding {
    pub fn new(path: &str, expected: impl Into<String>, got: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            expected: expected.into(),
            got: got.into(),
            ..Self::default()
        }
    }

    pub fn of(
        message: &Arc<Message>,
        path: &str,
        expected: impl Into<String>,
        got: impl Into<String>,
    ) -> Self {
        Self::new(path, expected, got).in_message(message)
    }

    /// For a message as a whole.
    pub fn about(
        message: &Arc<Message>,
        expected: impl Into<String>,
        got: impl Into<String>,
    ) -> Self {
        Self::of(message, "", expected, got)
    }

    /// For a field whose value is itself what is wrong.
    pub fn field(message: &Arc<Message>, field: &str, expected: impl Into<String>) -> Self {
        Self::of(message, field, expected, message.quote(field))
    }

    /// As `field`, for a field of the object that `parent` holds.
    pub fn nested(
        message: &Arc<Message>,
        parent: &str,
        field: &str,
        expected: impl Into<String>,
    ) -> Self {
        let got = show_field(&message.value[parent], field);
        Self::of(message, &format!("{parent}.{field}"), expected, got)
    }

    /// Says what is wrong with the value that was got, as in "which was issued before".
    pub fn adding(mut self, remark: &str) -> Self {
        self.got += &format!(", {remark}");
        self
    }

    pub fn in_message(mut self, message: &Arc<Message>) -> Self {
        self.message = Some(Arc::clone(message));
        self
    }

    /// The top-level field that its path lies in.
    pub fn top_field(&self) -> &str {
        self.path.split(['.', '[']).next().unwrap_or_default()
    }

    pub fn shown_by(mut self, exchange: Option<Arc<Exchange>>) -> Self {
        self.exchange = exchange;
        self
    }
}
