//! Every key and word of the file format. The parser and the JSON Schema both read this table.

use super::{
    model::{Backoff, Patience},
    retired,
};
use crate::{
    a2a::{
        checks,
        fixtures::Given,
        model::{ErrorKind, Operation},
        session::Intent,
    },
    net::Identity,
};

pub struct Object {
    /// As a message names it.
    pub name: &'static str,
    /// In groups, so that objects can share some.
    pub keys: &'static [&'static [Key]],
}

impl Object {
    pub fn keys(&self) -> impl Iterator<Item = &'static Key> {
        self.keys.iter().copied().flatten()
    }
}

pub struct Key {
    pub name: &'static str,
    pub required: bool,
    pub form: Form,
    pub doc: &'static str,
}

pub enum Form {
    Any,
    Text,
    Flag,
    Count,
    Word(fn() -> Vec<&'static str>),
    Assertion,
    ErrorType,
    Step,
    Of(&'static Object),
    List(&'static Form),
    OneOrMore(&'static Form),
    Map(&'static Form),
}

use Form::{Any, Assertion, Count, ErrorType, Flag, List, Map, Of, OneOrMore, Step, Text, Word};

const fn must(name: &'static str, form: Form, doc: &'static str) -> Key {
    Key {
        name,
        required: true,
        form,
        doc,
    }
}

const fn may(name: &'static str, form: Form, doc: &'static str) -> Key {
    Key {
        name,
        required: false,
        form,
        doc,
    }
}

pub fn names<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
    table.iter().map(|(name, _)| *name).collect()
}

/// None is the public card, which no binding carries.
pub const OPERATIONS: &[(&str, Option<Operation>)] = &[
    ("send_message", Some(Operation::SendMessage)),
    (
        "send_streaming_message",
        Some(Operation::SendStreamingMessage),
    ),
    ("get_task", Some(Operation::GetTask)),
    ("list_tasks", Some(Operation::ListTasks)),
    ("cancel_task", Some(Operation::CancelTask)),
    ("subscribe_to_task", Some(Operation::SubscribeToTask)),
    ("create_push_config", Some(Operation::CreatePushConfig)),
    ("get_push_config", Some(Operation::GetPushConfig)),
    ("list_push_configs", Some(Operation::ListPushConfigs)),
    ("delete_push_config", Some(Operation::DeletePushConfig)),
    ("get_agent_card", None),
    (
        "get_extended_agent_card",
        Some(Operation::GetExtendedAgentCard),
    ),
    // The spellings of the first public corpus.
    (
        "set_push_notification_config",
        Some(Operation::CreatePushConfig),
    ),
    (
        "get_push_notification_config",
        Some(Operation::GetPushConfig),
    ),
    (
        "list_push_notification_configs",
        Some(Operation::ListPushConfigs),
    ),
    (
        "delete_push_notification_config",
        Some(Operation::DeletePushConfig),
    ),
];

/// None is an error of a later protocol version.
pub fn error_types() -> Vec<(&'static str, Option<ErrorKind>)> {
    let mut types: Vec<_> = ErrorKind::ALL.map(|kind| (kind.name(), Some(kind))).into();
    // The first draft has two errors that A2A does not (§3.3.4).
    types.push((
        "StreamingNotSupportedError",
        Some(ErrorKind::UnsupportedOperation),
    ));
    types.push((
        "ExtendedCardNotSupportedError",
        Some(ErrorKind::UnsupportedOperation),
    ));
    types.push(("TaskGenerationMismatchError", None));
    types
}

pub const IDENTITIES: &[(&str, Identity)] = &[
    ("primary", Identity::Primary),
    ("second", Identity::Second),
    ("anonymous", Identity::Anonymous),
    ("wrong", Identity::Wrong),
];
pub const BACKOFFS: &[(&str, Backoff)] = &[
    ("none", Backoff::None),
    ("linear", Backoff::Linear),
    ("exponential", Backoff::Exponential),
];
pub const PATIENCES: &[(&str, Patience)] =
    &[("grace", Patience::Grace), ("timeout", Patience::Timeout)];
pub const LEVELS: &[&str] = &["must", "should", "may"];
pub const TRANSPORTS: &[&str] = &["jsonrpc", "grpc", "rest", "http_json"];
pub const METHODS: &[&str] = &["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"];
pub const POSITIONS: &[&str] = &["exact_position", "any_position"];
pub const ORDERINGS: &[&str] = &["monotonic_state"];
pub const RUNNER_REQUIREMENTS: &[&str] = &[
    "webhook_endpoint",
    "concurrent_streams",
    "stream_disconnect",
    "auth_credentials",
    "header_inspection",
    "concurrent_requests",
    "live_stream",
    "x-two-callers",
];

/// Every name that `x-check` takes.
pub fn check_names() -> Vec<&'static str> {
    let written_in_rust = checks::ALL.iter().map(|check| check.name);
    written_in_rust.chain(retired::names()).collect()
}

const TRANSPORT_LIST: Form = List(&Word(|| TRANSPORTS.into()));
const DESCRIPTION: Key = may("description", Text, "A remark for the reader.");

#[rustfmt::skip]
mod table {
use super::*;

pub static OPERATORS: Object = Object { name: "an assertion", keys: &[&[
    may("type", Any, "string, number, boolean, array, object or null."),
    may("exists", Any, "true: the member is there."),
    may("absent", Any, "true: the member is not there."),
    may("contains", Any, "The text has this in it."),
    may("starts_with", Any, "The text starts with this."),
    may("ends_with", Any, "The text ends with this."),
    may("matches", Any, "An ECMA-262 regular expression, found anywhere in the text."),
    may("gt", Any, "More than this number, or later than this time."),
    may("gte", Any, "At least this."),
    may("lt", Any, "Less than this number, or earlier than this time."),
    may("lte", Any, "At most this."),
    may("count", Any, "The list has exactly this many items."),
    may("count_gte", Any, "The list has at least this many items."),
    may("count_lte", Any, "The list has at most this many items."),
    may("items", Assertion, "A map that every item must match, or a list to match by position."),
    may("one_of", List(&Assertion), "Equal to one of these values; a map is an assertion."),
    may("all_of", List(&Assertion), "All of these hold."),
    may("any_of", List(&Assertion), "At least one of these holds."),
    may("not", Assertion, "This does not hold."),
    may("x-any", Assertion, "At least one item matches this."),
    may("x-content", Any, "Holds what these artifacts, or this message, hold, however it is split into parts."),
    may("x-equals", Any, "Exactly this JSON, with no member or item more."),
]]};

pub static DOCUMENT: Object = Object { name: "a document", keys: &[&[
    must("acts_version", Text, "The version of the format: 1.0."),
    must("spec_version", Text, "The A2A version that the tests are for."),
    may("x-spec-versions", List(&Text), "All A2A versions that the tests run on, in place of spec_version."),
    may("spec_ref", Text, "The address of the specification."),
    may("metadata", Of(&METADATA), "About the file."),
    may("variables", Map(&Any), "Values for {{name}}, here and in included files."),
    may("include", List(&Text), "Other files to load, relative to this one."),
    may("suites", List(&Of(&SUITE)), "Groups of tests."),
    may("$schema", Text, "For editors."),
]]};

pub static METADATA: Object = Object { name: "metadata", keys: &[&[
    may("title", Text, "The file's title."),
    DESCRIPTION,
    may("authors", List(&Text), "Who wrote it."),
    may("license", Text, "Its licence."),
]]};

pub static SUITE: Object = Object { name: "a suite", keys: &[&[
    must("id", Text, "A short name."),
    must("name", Text, "A title."),
    DESCRIPTION,
    may("tags", List(&Text), "Tags that its tests inherit."),
    must("tests", List(&Of(&TEST)), "The tests."),
]]};

pub static TEST: Object = Object { name: "a test", keys: &[&[
    must("id", Text, "Unique. Beside x-requirement, a slug such as newest-first."),
    must("name", Text, "What the test shows, in a sentence."),
    must("level", Word(|| LEVELS.into()), "Only a failed must blocks, unless the run is strict."),
    DESCRIPTION,
    may("spec_ref", Text, "The section that the test rests on."),
    may("origin", Text, "Where the test came from."),
    may("tags", List(&Text), "Free labels."),
    may("transport", TRANSPORT_LIST, "The bindings to run on. Default: all."),
    may("preconditions", Of(&PRECONDITIONS), "What the card must say for the test to apply."),
    may("requires_behaviors", List(&Text), "Scripted behaviours that the agent must have."),
    may("runner_requirements", List(&Word(|| RUNNER_REQUIREMENTS.into())), "What the runner must be able to do."),
    may("min_spec_version", Text, "The first A2A version that the test is for."),
    may("max_spec_version", Text, "The last A2A version that the test is for."),
    must("steps", List(&Step), "Run in order."),
    may("assertions", List(&Of(&CLAIM)), "Checked after the last step."),
    may("x-requirement", Text, "The ID of the kit's requirement that this tests."),
    may("x-card", Flag, "Run once, on the card, and not once per interface."),
]]};

pub static PRECONDITIONS: Object = Object { name: "preconditions", keys: &[&[
    may("capabilities", Map(&Assertion), "Members of the card's capabilities. false also matches an absent one."),
    may("skills", List(&Of(&SKILL)), "Skills that the card lists."),
    may("transport", TRANSPORT_LIST, "Bindings that the card declares."),
    may("extensions", List(&Text), "URIs of extensions that the card declares."),
    may("authentication", Flag, "true: the card has security schemes and requirements. false: neither."),
    may("protocol_versions", List(&Text), "Protocol versions that the card declares."),
    DESCRIPTION,
]]};

pub static SKILL: Object = Object { name: "a skill", keys: &[&[must("id", Text, "The skill's ID.")]] };

const CONDITIONS: Key = may("x-if", Map(&Assertion), "Only if these values, such as step.state, are like this.");
const CLIENT_ERROR: Key = may("x-client-error", Flag, "An error that blames the request, and not the agent.");

const STEP: &[Key] = &[
    must("id", Text, "Unique in the test. Later steps read {{id.name}}."),
    DESCRIPTION,
    may("delay_ms", Count, "Wait this long first."),
    CONDITIONS,
    may("x-control", List(&Step), "Steps that must pass for a failure or refusal of this one to count."),
    may("x-otherwise", Of(&OTHERWISE), "What happens in place of a failure of this step."),
];

pub static OTHERWISE: Object = Object { name: "x-otherwise", keys: &[&[
    may("not_testable", Text, "The test is not testable, for this reason."),
    may("not_applicable", Text, "The test is not applicable, for this reason."),
    may("inconclusive", Text, "Only timing stood in the way, so the run tries the test again."),
    may("pass", Text, "Nothing is left to check, for this reason."),
    may("instead", List(&Step), "Steps that replace the remaining ones."),
]]};

static RESULTS: &[Key] = &[
    may("capture", Map(&Text), "Names, and the paths of the values to store under them."),
    may("assertions", List(&Of(&CLAIM)), "Checked after the step."),
];

static ANSWERS: &[Key] = &[
    may("expect_stream", Of(&EXPECT_STREAM), "What the events hold."),
    may("x-accept", List(&Of(&ACCEPT)), "Other answers that pass."),
    may("x-excuse", List(&Of(&EXCUSE)), "Answers that make the test not testable."),
];

static CALL: &[Key] = &[
    may("expect", Of(&EXPECT), "What a good reply holds."),
    may("expect_error", Of(&EXPECT_ERROR), "The call must fail, like this."),
    may("repeat", Of(&REPEAT), "Call again until a condition holds."),
    may("background", Flag, "Leave the request open, and judge it after the last step."),
    may("min_duration_ms", Count, "The call takes at least this long."),
    may("max_duration_ms", Count, "The call takes at most this long."),
    may("x-setup", Flag, "A failure here makes the test not testable."),
    may("x-identity", Word(|| names(IDENTITIES)), "Whose credentials to send."),
    may("x-headers", Map(&Text), "Headers, or gRPC metadata, that replace any of the same name."),
];

pub static SERVER_STEP: Object = Object { name: "an operation step", keys: &[&[
    must("operation", Word(|| names(OPERATIONS)), "What to call, on each binding."),
    may("params", Map(&Any), "The request, as ProtoJSON."),
    may("a2a_version", Text, "The A2A-Version to send. Empty text sends none."),
    may("x-ask", Word(|| Intent::NAMES.into()), "The kit words the message so that the agent does this."),
    may("x-needs-task", Flag, "Any answer to this send but a task makes the test not testable."),
    may("x-open", Flag, "Judge the first event, which is due at once, and leave the stream open."),
    may("x-extensions", List(&Text), "Extension URIs to send in place of the card's required ones."),
], STEP, CALL, ANSWERS, RESULTS]};

pub static RAW_STEP: Object = Object { name: "a raw step", keys: &[&[
    must("raw", Of(&RAW), "A request sent as written."),
    may("x-service-headers", Flag, "Add the version, required extensions, tenant and credentials."),
], STEP, CALL, ANSWERS, RESULTS]};

pub static GIVEN_STEP: Object = Object { name: "an x-given step", keys: &[&[
    must("x-given", Word(Given::names), "Make a task in this state. Captures id and contextId."),
    may("params", Map(&Any), "Merged into the request that makes the task."),
    may("x-from", Text, "A task to move to the state, in place of a new one."),
    may("x-ability", Flag, "Make no task; ask only whether the agent can reach the state."),
], STEP, RESULTS]};

pub static RESUME_STEP: Object = Object { name: "an x-resume step", keys: &[&[
    must("x-resume", Text, "The ID of an x-open step whose task has ended. Reads the rest of its stream."),
], STEP, ANSWERS, RESULTS]};

pub static CLOSE_STEP: Object = Object { name: "an x-close step", keys: &[&[
    must("x-close", Text, "The ID of an x-open step. Hangs up on its stream."),
], STEP]};

pub static CHECK_STEP: Object = Object { name: "an x-check step", keys: &[&[
    must("x-check", Word(check_names), "Run this built-in check."),
    may("params", Map(&Any), "Its arguments."),
], STEP]};

pub static ASSERTION_STEP: Object = Object { name: "an assertion step", keys: &[&[
    must("assertion", Of(&CLAIM), "A check of an earlier step's reply."),
], STEP]};

pub static WEBHOOK_STEP: Object = Object { name: "a webhook step", keys: &[&[
    must("expect_webhook", Of(&EXPECT_WEBHOOK), "What must arrive at {{webhookUrl}}."),
], STEP]};

pub static CLIENT_STEP: Object = Object { name: "a client step", keys: &[&[
    must("client_response", Any, "An `operation`, and the `wire_payload` or `wire_stream` that answers it. `agent-tck client` runs it."),
    may("expect_parsed", Any, "What the client must make of the reply."),
], STEP, RESULTS]};

pub static LIVE_STEP: Object = Object { name: "a live step", keys: &[&[
    must("live", Any, "A step of A2A 1.1. The kit does not run it."),
], STEP, CALL, ANSWERS, RESULTS]};

/// The first key of each decides that a step is of its kind.
pub static STEPS: [&Object; 10] = [
    &SERVER_STEP, &RAW_STEP, &GIVEN_STEP, &CHECK_STEP, &ASSERTION_STEP, &WEBHOOK_STEP, &RESUME_STEP, &CLOSE_STEP,
    &CLIENT_STEP, &LIVE_STEP,
];

pub static RAW: Object = Object { name: "raw", keys: &[&[
    must("method", Word(|| METHODS.into()), "The HTTP method."),
    must("path", Text, "Relative to the interface's URL. On gRPC, the method's name."),
    may("headers", Map(&Text), "The request's headers."),
    may("body", Any, "Sent as JSON."),
    may("body_raw", Text, "Sent as it is."),
    may("x-body-base64", Text, "Bytes to send, in base64."),
]]};

pub static EXPECT: Object = Object { name: "expect", keys: &[&[
    may("status", Assertion, "The HTTP status, or on gRPC its equivalent."),
    may("headers", Map(&Assertion), "Response headers, named in any case. Not checked on gRPC."),
    may("body", Assertion, "The reply; of a stream, its first event."),
]]};

pub static EXPECT_ERROR: Object = Object { name: "expect_error", keys: &[&[
    may("error_type", ErrorType, "An error's name, one_of several, or any."),
    may("message", Assertion, "The error's message."),
    may("details", Assertion, "The list of details, or any one of them."),
    CLIENT_ERROR,
    may("code", ErrorType, "An older spelling of error_type."),
    may("data", Assertion, "An older spelling of details."),
]]};

const ANSWER: &[Key] = &[
    CONDITIONS,
    CLIENT_ERROR,
    may("x-except", ErrorType, "But not this error."),
    may("error_type", ErrorType, "An error's name, one_of several, or any."),
    may("body", Assertion, "The reply; of a stream, its first event."),
];

pub static ACCEPT: Object = Object { name: "an entry of x-accept", keys: &[ANSWER, &[
    may("reason", Text, "Why this answer is legal."),
]]};

pub static EXCUSE: Object = Object { name: "an entry of x-excuse", keys: &[ANSWER, &[
    must("reason", Text, "Why nothing can be tested, for the report."),
    may("not_applicable", Flag, "Report the test as not applicable, in place of not testable."),
    may("inconclusive", Flag, "Only timing stood in the way, so the run tries the test again."),
]]};

const EVENTS: &[Key] = &[
    may("min_count", Count, "At least this many events."),
    may("max_count", Count, "At most this many events."),
    may("timeout_ms", Count, "The longest that the whole step may take."),
    may("ordering", OneOrMore(&Word(|| ORDERINGS.into())), "No return to SUBMITTED, and no move from a terminal state."),
    may("events", List(&Assertion), "Assertions by position; each may have description, index and match."),
    may("each_event", Assertion, "Holds for every event."),
    may("final_event", Assertion, "Holds for the last event."),
];

const STAYS_OPEN: Key = may("stays_open_ms", Count, "The stream is still open this long after its last event.");

pub static EXPECT_STREAM: Object = Object { name: "expect_stream", keys: &[EVENTS, &[
    STAYS_OPEN,
    may("streams", List(&Of(&STREAM)), "Open the same request once per entry, at the same time."),
]]};

pub static STREAM: Object = Object { name: "an entry of streams", keys: &[EVENTS, &[
    STAYS_OPEN,
    DESCRIPTION,
    may("disconnect_after", Count, "Hang up after this many events."),
]]};

pub static EXPECT_WEBHOOK: Object = Object { name: "expect_webhook", keys: &[EVENTS, &[
    may("task_id", Text, "Count only deliveries about this task."),
    may("x-url", Text, "{{otherWebhookUrl}}, to look at the deliveries there."),
    may("x-headers", Map(&Assertion), "Headers of each delivery, named in any case."),
    may("x-task-ended", Flag, "Wait until a delivery tells of the end, or they stop coming."),
    may("token", Assertion, "The X-A2A-Notification-Token header of each delivery."),
]]};

pub static REPEAT: Object = Object { name: "repeat", keys: &[&[
    must("until", Text, "path == value, path != value, or path in [a, b]."),
    may("max_attempts", Count, "Default: 10."),
    may("delay_ms", Count, "The wait between attempts. Default: 1000."),
    may("x-within", Word(|| names(PATIENCES)), "Poll for this long, then judge the last answer as it is."),
    may("backoff", Word(|| names(BACKOFFS)), "How the wait grows. Default: none."),
]]};

pub static CLAIM: Object = Object { name: "an entry of assertions", keys: &[&[
    may("id", Text, "A name."),
    DESCRIPTION,
    must("source", Text, "{{step.response}}, or a captured value."),
    may("path", Text, "A path inside the source."),
    may("match", Assertion, "Holds for the value."),
    may("any", Of(&COLLECTION), "Holds for at least one item."),
    may("all", Of(&COLLECTION), "Holds for every item."),
    may("none", Of(&COLLECTION), "Holds for no item."),
]]};

pub static COLLECTION: Object = Object { name: "a collection check", keys: &[&[
    must("path", Text, "A path with [*] for each list to walk."),
    must("match", Assertion, "What is asked of an item."),
    may("x-where", Assertion, "Look only at the items that match this."),
]]};
}

pub use table::*;
