//! The algorithms that a scenario cannot say in YAML, such as paging and signatures. A step
//! `x-check: NAME` runs one, with its `params` as the arguments.

mod card;
mod compare;
mod controls;
mod equivalence;
mod filters;
mod history;
mod interfaces;
mod paging;
mod refusals;
mod security;
mod sending;
pub(crate) mod sequence;
mod streams;
mod valid_calls;
mod versions;

pub use compare::content_difference;
pub use controls::weigh_refusals;
use futures_util::future::BoxFuture;
pub use security::scope::require_two_callers;
use security::{authentication, in_task, scope, signatures, tls};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Value, from_value};

use super::{
    binding::Record,
    fixtures::Given,
    model::{Binding, COMMON, Operation},
    session::{Intent, Session, require_words_taken},
};
use crate::engine::{Failure, Halt};

#[derive(Debug)]
pub struct Check {
    pub name: &'static str,
    /// Whether it takes these arguments. Asked when a file loads.
    pub validate: fn(Value) -> serde_json::Result<()>,
    pub run: for<'a> fn(&'a Session, Value) -> BoxFuture<'a, Result<(), Halt>>,
    /// The messages that it sends itself with these arguments, and the tasks that it asks for, to
    /// estimate its cost.
    pub messages: fn(Value) -> usize,
    pub needs: &'static [Given],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoArguments {}

/// Each row is a name and an `async fn(&Session)`, with the type of its arguments if it has any,
/// and what it costs: a number of messages, or a function that counts them from the arguments.
macro_rules! checks {
    ($($name:literal => $module:ident::$check:ident $(($arguments:ty))?
        $(sends $sends:literal)? $(counts $count:ident)? $(needs [$($given:ident),*])?,)*) => {
        &[$(Check {
            name: $name,
            validate: |params| from_value::<checks!(@type $($arguments)?)>(params).map(drop),
            run: |session, _params| Box::pin(async move {
                $module::$check(session $(, arguments::<$arguments>(_params)?)?).await
            }),
            messages: |_params| 0 $(+ $sends)? $(+ from_value(_params).map_or(0, $module::$count))?,
            needs: &[$($(Given::$given),*)?],
        }),*]
    };
    (@type) => { NoArguments };
    (@type $arguments:ty) => { $arguments };
}

pub static ALL: &[Check] = checks![
    "card-schema" => card::schema,
    "card-is-served-again" => card::served_again,
    "card-binding-names" => card::binding_names,
    "card-custom-bindings" => card::custom_bindings,
    "card-etag" => card::etag,
    "card-last-modified" => card::last_modified,
    "card-is-in-own-form" => versions::card_is_in_own_form,
    "card-names-its-transport" => versions::card_names_its_transport,
    "card-repeats-main-interface" => versions::card_repeats_main_interface,
    "versions-are-true" => versions::are_true,
    "unread-id-is-null" => versions::unread_id_is_null,
    "interface-answers" => interfaces::answers,
    "no-undeclared-binding" => interfaces::no_undeclared_binding,
    "query-names" => interfaces::query_names needs [ListedTask],
    "same-operations" => equivalence::same_operations sends 2,
    "same-task" => equivalence::same_task(equivalence::Ask) sends 1,
    "same-task-in-other-version" => equivalence::same_task_in_other_version(equivalence::Crossing) sends 1,
    "same-errors" => equivalence::same_errors sends 3 needs [CompletedTask],
    "list-has-own-task" => filters::has_own_task(filters::OwnTask) needs [Task],
    "list-by-context" => filters::by_context needs [ListedTask, SharedTask],
    "list-by-encoded-context" => filters::by_encoded_context sends 1 needs [ListedTask],
    "list-by-status" => filters::by_status needs [ListedTask, CanceledTask],
    "list-by-time" => filters::by_time(filters::Bounds) needs [ListedTask],
    "list-by-time-of-update" => filters::by_time_of_update needs [ListedTask, UpdatedTask],
    "list-time-forms" => filters::time_forms needs [ListedTask],
    "list-newest-first" => filters::newest_first needs [ListedTask],
    "list-by-last-update" => filters::by_last_update sends 2 needs [WaitingTask],
    "list-with-artifacts" => filters::with_artifacts needs [ListedTask],
    "list-shows-current-state" => filters::shows_current_state needs [ListedTask, UpdatedTask],
    "pages-cover-all" => paging::cover_all(paging::PageSize) needs [ListedTask],
    "pages-end" => paging::end(paging::PageSize) needs [ListedTask],
    "pages-are-bounded" => paging::are_bounded(paging::PageSize) needs [ListedTask],
    "pages-count-all" => paging::count_all needs [ListedTask],
    "pages-hold-their-place" => paging::hold_their_place sends 3,
    "page-limit" => paging::limit(paging::Limit),
    "history-is-own" => history::is_own needs [TaskWithHistory, ListedTask],
    "history-is-in-order" => history::is_in_order needs [TaskWithHistory],
    "version-is-refused" => refusals::version_is_refused(refusals::VersionArgs) sends 2,
    "required-extension-is-demanded" => refusals::required_extension_is_demanded(refusals::Omission) sends 1,
    "extensions-are-read" => refusals::extensions_are_read(refusals::Unknown) sends 1,
    "bad-input-is-named" => refusals::bad_input_is_named(refusals::BadInput),
    "params-are-optional" => refusals::params_are_optional,
    "send-with-output-modes" => sending::send_with_output_modes sends 1,
    "returns-immediately" => sending::returns_immediately sends 1,
    "sequence" => sequence::check(sequence::Sequence) counts messages needs [SharedTask],
    "updates-add-up" => streams::add_up(streams::StreamAndTask),
    "chunks-are-in-order" => streams::chunks_in_order(streams::StreamAndTask),
    "streams-agree" => streams::are_alike(streams::TwoStreams),
    "reads-need-credentials" => authentication::reads_need_credentials,
    "writes-need-credentials" => authentication::writes_need_credentials sends 6,
    "refusal-has-usual-code" => authentication::refusal_has_usual_code,
    "refusal-has-challenge" => authentication::refusal_has_challenge,
    "same-authentication" => authentication::same_on_every_binding,
    "extended-card-guarded" => authentication::extended_card_is_guarded,
    "authorisation-in-task" => in_task::tracked_by_a_task needs [AuthTask],
    "authorisation-state" => in_task::in_its_own_state needs [AuthTask],
    "second-caller" => scope::require_two_callers,
    "task-unlisted-for-others" => scope::unlisted needs [Task],
    "task-existence-hidden" => scope::existence_hidden needs [Task],
    "signature-verifies" => signatures::verifies,
    "signature-leaves-out-signatures" => signatures::leaves_out_signatures,
    "signature-header" => signatures::header_is_complete,
    "signature-type" => signatures::type_is_jose,
    "http-interfaces-use-tls" => tls::http_interfaces,
    "grpc-interfaces-use-tls" => tls::grpc_interfaces,
    "recent-tls" => tls::recent_version,
    "strict-transport-security" => tls::strict_transport_security,
];

fn arguments<T: for<'de> Deserialize<'de>>(params: Value) -> Result<T, Halt> {
    from_value(params).map_err(|error| Halt::KitError(format!("wrong params for a check: {error}")))
}

/// Lets an argument be one of the names that `$find` knows.
macro_rules! by_name {
    ($type:ty, $what:literal, $find:expr) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let name = String::deserialize(from)?;
                $find(&name).ok_or_else(|| Error::custom(format!("unknown {} `{name}`", $what)))
            }
        }
    };
}
by_name!(Given, "state", Given::from_name);
by_name!(Intent, "intent", Intent::from_name);
by_name!(Operation, "operation", |name| COMMON
    .operation(Binding::Grpc, name));

/// Halts unless a call that leaves out what is under test was served.
fn require_plain_send(session: &Session, control: &Record) -> Result<(), Halt> {
    require_words_taken(control)?;
    session
        .set_up(control, session.expect_ok(control))
        .map(drop)
}

fn failure(
    record: &Record,
    at: impl Into<String>,
    expected: impl Into<String>,
    got: impl Into<String>,
) -> Failure {
    Failure::new(at, expected, got).shown_by(&record.exchange)
}

/// Fails with the given `at`, `expected` and `got` unless the condition holds.
fn ensure(
    holds: bool,
    record: &Record,
    at: impl Into<String>,
    expected: impl Into<String>,
    got: impl Into<String>,
) -> Result<(), Halt> {
    if holds {
        Ok(())
    } else {
        Err(failure(record, at, expected, got).into())
    }
}

fn untestable<T>(reason: impl Into<String>) -> Result<T, Halt> {
    Err(Halt::NotTestable(reason.into()))
}

fn inapplicable<T>(reason: impl Into<String>) -> Result<T, Halt> {
    Err(Halt::NotApplicable(reason.into()))
}
