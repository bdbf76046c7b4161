//! Checks of authentication, authorisation, TLS and signed cards (§7, §8.4, §13).

mod authentication;
mod extended_card;
mod in_task;
mod scope;
mod signatures;
mod tls;

use super::Check;

pub const CHECKS: &[(&str, Check)] = checks![
    "reads-need-credentials" => authentication::reads_need_credentials,
    "writes-need-credentials" => authentication::writes_need_credentials,
    "refusal-has-usual-code" => authentication::refusal_has_usual_code,
    "refusal-has-challenge" => authentication::refusal_has_challenge,
    "same-authentication" => authentication::same_on_every_binding,
    "extended-card-served" => extended_card::served,
    "extended-card-absent" => extended_card::absent,
    "extended-card-guarded" => extended_card::guarded,
    "authorisation-in-task" => in_task::tracked_by_a_task,
    "authorisation-state" => in_task::in_its_own_state,
    "authorisation-explained" => in_task::explained,
    "second-caller" => scope::second_caller,
    "webhooks-hidden-from-others" => scope::webhooks_hidden,
    "webhooks-safe-from-others" => scope::webhooks_safe,
    "task-unreachable-for-others" => scope::unreachable,
    "task-unlisted-for-others" => scope::unlisted,
    "task-existence-hidden" => scope::existence_hidden,
    "signature-verifies" => signatures::verifies,
    "signature-leaves-out-signatures" => signatures::leaves_out_signatures,
    "signature-header" => signatures::header_is_complete,
    "signature-type" => signatures::type_is_jose,
    "http-interfaces-use-tls" => tls::http_interfaces,
    "grpc-interfaces-use-tls" => tls::grpc_interfaces,
    "recent-tls" => tls::recent_version,
    "strict-transport-security" => tls::strict_transport_security,
];
