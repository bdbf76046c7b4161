//! Judges the calls that an agent makes to the kit's webhook (§4.3.3). Used by the receiver.

use serde_json::Value;

use super::{
    findings::Findings,
    framing::{media_type, wrong_media_type},
};
use crate::{
    a2a::model::{
        Binding, Dialect, Encoding, Operation, Written,
        view::{clip, event_task_id, payload},
    },
    engine::{Failure, Request},
};

/// Judges one call, and gives its payload normalized. A body that is not JSON gives null.
pub fn check(
    dialect: &Dialect,
    binding: Binding,
    request: &Request,
    findings: &mut Findings,
) -> Value {
    const FORM: &str = "PUSH-DELIVER-004";
    const BODY: &str = "PUSH-DELIVER-003";
    findings.check(FORM, request.method == "POST", || {
        Failure::new("method", "POST", &request.method)
    });
    let media = media_type(&request.headers);
    let legal = matches!(media.as_str(), "application/a2a+json" | "application/json");
    findings.check(FORM, legal, || {
        wrong_media_type(dialect.rules.rest_media_types[0], &media)
    });
    let expected = dialect
        .codec
        .map_or("a StreamResponse in JSON", |_| "a task in JSON");
    match (serde_json::from_str(&request.body), dialect.codec) {
        (Ok(payload), None) => super::document(dialect, "StreamResponse", BODY, payload, findings),
        (Ok(body), Some(codec)) => {
            let event = codec.read_delivery(&body);
            // A wrapper is at home only where the dialect's own streams have one.
            let is_foreign =
                payload(&body).is_some() && codec.encoding(binding) == Encoding::Tagged;
            findings.check(
                BODY,
                !is_foreign && !event_task_id(&event).is_empty(),
                || {
                    Failure::new(
                        "body",
                        "a task, or an update of one, with its `kind`",
                        clip(&request.body),
                    )
                },
            );
            let is_tagged =
                codec.encoding(binding) == Encoding::Tagged || body.get("kind").is_some();
            let written = codec.written(Binding::JsonRpc, Operation::SendStreamingMessage, &body);
            if let (true, Written::Tagged { definition, .. }) = (is_tagged && !is_foreign, written)
            {
                let (schema, mut body) = (codec.schema(), body);
                schema.tidy(definition, &mut body, "body");
                for (_, failure) in schema.mismatches(definition, &body, "body") {
                    findings.violate(BODY, failure);
                }
            }
            event
        }
        (Err(error), _) => {
            findings.unreadable(
                BODY,
                Failure::new(
                    "body",
                    expected,
                    format!("{error}: {}", clip(&request.body)),
                ),
            );
            Value::Null
        }
    }
}
