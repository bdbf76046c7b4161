//! Faults in TLS, authentication and the scoping of tasks to their caller (§7, §13).
//! Listed in `faults::ALL`.

use serde_json::json;

use crate::{
    a2a::{
        agent::{
            call::{Answer, Call, Cause, Error, Reply, put_header},
            catalog::{Fault, fault},
            json::{items, push, state_of, take},
            profile::{ACCOUNTS, API_KEY_NAME, Account},
            setup::{On, Setup},
            tools::*,
            variants::plan,
            wire::{Operations, rest},
        },
        behavior::Step,
        model::{ErrorKind::*, state},
    },
    engine::sort_by_key,
};

const SECURED: &[&str] = &["secured"];

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("AUTH-TLS-001", "public-http-interface", "The card lists a plain HTTP interface on a public host", |agent| {
        declare_plain_text(agent, "JSONRPC");
    }).on_card(),
    fault("GRPC-SVC-003", "public-plain-grpc-interface", "The card lists a gRPC interface without TLS on a public host", |agent| {
        declare_plain_text(agent, "GRPC");
    }).on_card(),
    fault("AUTH-TLS-002", "tls-1.2-only", "TLS 1.3 is not offered", |agent| {
        static OLD: &[&rustls::SupportedProtocolVersion] = &[&rustls::version::TLS12];
        agent.tls_versions = OLD;
    }).needs(&["tls"]),
    fault("AUTH-TLS-003", "no-hsts", "HTTPS responses have no Strict-Transport-Security", |agent| {
        agent.responses(|_, response| drop(response.headers.remove("strict-transport-security")));
        agent.card_responses(|response| drop(response.headers.remove("strict-transport-security")));
    }).on(JSON_BINDINGS).needs(&["tls"]),
    fault("AUTH-SERVER-002", "any-token-accepted", "A token must be present, but is never checked", |agent| {
        agent.calls(EVERY, |call| {
            if call.headers.contains_key("authorization") && !is_signed_in(call) {
                sign_in(call, &ACCOUNTS[0]);
            }
        });
    }).needs(&["bearer-only"]),
    fault("AUTH-SERVER-002", "missing-token-accepted", "Credentials are checked only when they are sent", |agent| {
        agent.calls(EVERY, |call| {
            if !call.headers.contains_key("authorization") {
                sign_in(call, &ACCOUNTS[0]);
            }
        });
    }).needs(&["bearer-only"]),
    fault("AUTH-SERVER-002", "streams-skip-authentication", "The streaming operations bypass the check of credentials", |agent| unguard(agent, STREAMS)).needs(SECURED),
    fault("AUTH-SERVER-002", "list-skips-authentication", "ListTasks bypasses the check of credentials", |agent| unguard(agent, LIST)).needs(SECURED),
    fault("AUTH-SERVER-002", "delete-skips-authentication", "Deleting a config bypasses the check of credentials", |agent| unguard(agent, DELETE_CONFIG)).needs(SECURED),
    fault("CARD-EXT-003", "extended-card-public", "The extended card is served without credentials", |agent| unguard(agent, EXTENDED_CARD)).needs(&["optional-credentials"]),
    fault("BIND-EQUIV-004", "rest-skips-authentication", "The REST routes are outside the check of credentials", |agent| unguard(agent, EVERY)).on(REST).needs(SECURED),
    fault("BIND-EQUIV-004", "grpc-skips-authentication", "The gRPC server has no check of credentials", |agent| unguard(agent, EVERY)).on(GRPC).needs(SECURED),
    fault("AUTH-SERVER-003", "bad-credentials-are-invalid-params", "Bad credentials are refused as invalid parameters", |agent| {
        agent.errors(EVERY, |error| {
            if error.kind().is_none() {
                error.cause = Cause::Known(InvalidParams);
            }
        });
    }).needs(SECURED),
    fault("AUTH-SERVER-004", "no-challenge", "A 401 has no WWW-Authenticate, and says only `denied`", |agent| {
        agent.errors(EVERY, |error| {
            if error.kind().is_none() {
                error.message = "denied".into();
            }
        });
        agent.responses(|_, response| drop(response.headers.remove("www-authenticate")));
    }).on(JSON_BINDINGS).needs(SECURED),
    fault("AUTH-INTASK-001", "authorization-asked-by-message", "Authorisation is asked for in a message, with no task", |agent| {
        agent.script(|prompt, inner| {
            let planned = inner(prompt);
            match planned.steps.last() {
                Some(Step::Status { state: state::AUTH_REQUIRED, .. }) if prompt.is_first => plan([Step::Reply("Sign in first.".into())]),
                _ => planned,
            }
        });
    }),
    fault("AUTH-INTASK-002", "authorization-is-input-required", "A task that needs authorisation waits in input-required", |agent| {
        agent.each(EVERY, "TaskStatus", |status| {
            if status["state"] == state::AUTH_REQUIRED {
                status["state"] = state::INPUT_REQUIRED.into();
            }
        });
    }),
    fault("AUTH-INTASK-003", "authorization-unexplained", "An auth-required status has no message", |agent| {
        agent.each(EVERY, "TaskStatus", |status| {
            if status["state"] == state::AUTH_REQUIRED {
                take(status, "/message");
            }
        });
    }),
    fault("AUTH-INTASK-006", "authorization-blocks-messages", "A task in auth-required takes no message", |agent| {
        agent.around(SENDS, |call, next| async move {
            if next.task(&call).await.is_ok_and(|task| state_of(&task) == state::AUTH_REQUIRED) {
                return Err(Error::new(UnsupportedOperation, "the task awaits authorisation"));
            }
            next.run(call).await
        });
    }),
    fault("AUTH-SCOPE-001", "cancel-unscoped", "Any caller can cancel any task", |agent| unscope(agent, CANCEL)).needs(SECURED),
    fault("AUTH-SCOPE-001", "send-unscoped", "Any caller can send to any task", |agent| unscope(agent, SEND)).needs(SECURED),
    fault("AUTH-SCOPE-001", "streaming-send-unscoped", "Any caller can send to any task, if by a stream", |agent| unscope(agent, STREAM)).needs(SECURED),
    fault("AUTH-SCOPE-001", "subscribe-unscoped", "Any caller can subscribe to any task", |agent| unscope(agent, SUBSCRIBE)).needs(SECURED),
    fault("AUTH-SCOPE-001", "create-config-unscoped", "Any caller can set a webhook on any task", |agent| unscope(agent, CREATE_CONFIG)).needs(SECURED),
    fault("AUTH-SCOPE-001", "delete-config-unscoped", "Any caller can delete any task's webhook", |agent| unscope(agent, DELETE_CONFIG)).needs(SECURED),
    fault("AUTH-SCOPE-002", "get-unscoped", "Any caller can read any task", |agent| unscope(agent, GET)).needs(SECURED),
    fault("AUTH-SCOPE-002", "get-config-unscoped", "Any caller can read any task's webhook", |agent| unscope(agent, GET_CONFIG)).needs(SECURED),
    fault("AUTH-SCOPE-002", "list-configs-unscoped", "Any caller can list any task's webhooks", |agent| unscope(agent, LIST_CONFIGS)).needs(SECURED),
    fault("AUTH-SCOPE-003", "foreign-task-own-message", "Another caller's task is not found, in words that say whose it is", |agent| {
        disclose(agent, |id| Error::new(TaskNotFound, format!("the task {id} belongs to another user")));
    }).needs(SECURED),
    fault("AUTH-SCOPE-003", "foreign-task-forbidden", "Another caller's task is 403, and an unknown one 404", |agent| {
        disclose(agent, |_| Error::new(TaskNotFound, FORBIDDEN));
        agent.responses(|_, response| {
            if response.error.as_ref().is_some_and(|error| error.message == FORBIDDEN) {
                *response = rest::refusal(http::StatusCode::FORBIDDEN, FORBIDDEN);
            }
        });
    }).on(REST).needs(SECURED),
    fault("CORE-LIST-001", "list-unscoped", "Without a context filter, ListTasks shows every caller's tasks", |agent| {
        agent.around(LIST, |call, next| leak_list(!call.has("/contextId"), call, next));
    }).needs(SECURED),
    fault("CORE-LIST-001", "list-by-context-unscoped", "With a context filter, ListTasks shows every caller's tasks", |agent| {
        agent.around(LIST, |call, next| leak_list(call.has("/contextId"), call, next));
    }).needs(SECURED),
];

const FORBIDDEN: &str = "access denied";

/// The interface is of 0.3 and its name can never resolve, so that nothing ever calls it.
fn declare_plain_text(agent: &mut Setup, binding: &'static str) {
    agent.card(move |card| {
        let interface = json!({"url": "http://agent.agent-tck.invalid", "protocolBinding": binding, "protocolVersion": "0.3"});
        push(card, "/supportedInterfaces", interface);
    });
}

fn bearer(account: &Account) -> String {
    format!("Bearer {}", account.bearer)
}

fn is_account(call: &Call, account: &Account) -> bool {
    call.header("authorization") == Some(&bearer(account))
        || call.header(API_KEY_NAME) == Some(account.api_key)
}

pub fn is_signed_in(call: &Call) -> bool {
    ACCOUNTS.iter().any(|account| is_account(call, account))
}

fn sign_in(call: &mut Call, account: &Account) {
    call.headers.remove(API_KEY_NAME);
    put_header(&mut call.headers, "authorization", &bearer(account));
}

fn unguard(agent: &mut Setup, on: On) {
    agent.calls(on, |call| {
        if !is_signed_in(call) {
            sign_in(call, &ACCOUNTS[0]);
        }
    });
}

fn as_the_other_caller(call: &Call) -> Call {
    let mut other = call.clone();
    sign_in(
        &mut other,
        &ACCOUNTS[usize::from(is_account(call, &ACCOUNTS[0]))],
    );
    other
}

fn unscope(agent: &mut Setup, on: On) {
    agent.instead_of(on, TaskNotFound, |call, next| {
        next.run(as_the_other_caller(&call))
    });
}

fn disclose(agent: &mut Setup, refusal: fn(&str) -> Error) {
    agent.instead_of(GET, TaskNotFound, move |call, next| async move {
        next.task(&as_the_other_caller(&call)).await?;
        Err(refusal(call.task_id()))
    });
}

/// Fills what room a last page has with the other caller's tasks.
async fn leak_list(leaks: bool, call: Call, next: Operations) -> Answer {
    let mut page = next.value(call.clone()).await?;
    if leaks && page["nextPageToken"] == "" {
        let foreign = next.value(as_the_other_caller(&call)).await?;
        let mut tasks = [items(&page, "/tasks"), items(&foreign, "/tasks")].concat();
        tasks.truncate(page["pageSize"].as_u64().unwrap_or_default() as usize);
        sort_by_key(&mut tasks, |task| {
            std::cmp::Reverse(task["status"]["timestamp"].to_string())
        });
        page["totalSize"] = [&page, &foreign]
            .iter()
            .filter_map(|each| each["totalSize"].as_u64())
            .sum::<u64>()
            .into();
        page["tasks"] = tasks.into();
    }
    Ok(Reply::One(page))
}
