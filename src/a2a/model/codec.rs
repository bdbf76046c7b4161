//! Translates between a dialect's wire and the common form, in which scenarios and checks are
//! written. Clients, watchers and the reference agent use the codec of a dialect that has one.

use serde_json::Value;

use super::{Binding, Operation, json_schema::JsonSchema};

/// How a message is written as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// As ProtoJSON writes the dialect's proto.
    Proto,
    /// As the dialect's JSON Schema has it, where an object names its type in `kind`.
    Tagged,
}

/// What to hold an answer to.
pub enum Written {
    /// The proto's message for the operation. This is the answer in that form.
    Proto(Value),
    /// This definition of the schema, for the answer or for one member of it.
    Tagged {
        definition: &'static str,
        member: Option<&'static str>,
    },
    /// It is none of the objects that the operation may give, which are named here.
    Unknown(&'static str),
}

/// No method refuses anything: what is misshapen passes through, for whoever reads it to judge.
pub trait Codec: Sync {
    fn schema(&self) -> &'static JsonSchema;

    /// The usual one.
    fn encoding(&self, binding: Binding) -> Encoding;

    /// The ways to write a request, the usual one first. Null stands for no parameters.
    fn requests(&self, binding: Binding, operation: Operation, params: &Value) -> Vec<Value>;

    fn read_request(&self, encoding: Encoding, operation: Operation, request: Value) -> Value;

    fn write_reply(
        &self,
        binding: Binding,
        encoding: Encoding,
        operation: Operation,
        reply: Value,
    ) -> Value;

    fn written(&self, binding: Binding, operation: Operation, reply: &Value) -> Written;

    /// `index` is the reply's place in its stream.
    fn read_reply(
        &self,
        binding: Binding,
        operation: Operation,
        reply: &Value,
        index: usize,
    ) -> Value;

    /// None if the event has no form in which a webhook would get it.
    fn write_delivery(&self, event: Value) -> Option<Value>;

    fn read_delivery(&self, body: &Value) -> Value;

    /// Whether the card has the members that the dialect's clients look for.
    fn is_own_card(&self, card: &Value) -> bool;

    fn read_card(&self, card: &Value) -> Value;

    fn write_card(&self, encoding: Encoding, card: Value) -> Value;

    /// Where a place in the common form is on the wire. A place on the wire stays as it is.
    fn path(&self, binding: Binding, operation: Option<Operation>, at: &str) -> String;

    /// Words of the common form, each with the dialect's own.
    fn words(&self, binding: Binding) -> Vec<(String, String)>;
}
