//! Judges the calls that an agent makes to the kit's webhook (§4.3.3). Used by the receiver.

use serde_json::Value;

use super::{
    findings::Findings,
    framing::{media_type, wrong_media_type},
};
use crate::{
    a2a::model::{Dialect, view::clip},
    engine::{Failure, Request},
};

/// Judges one call, and gives its payload normalized. A body that is not JSON gives null.
pub fn check(dialect: &Dialect, request: &Request, findings: &mut Findings) -> Value {
    const FORM: &str = "PUSH-DELIVER-004";
    const BODY: &str = "PUSH-DELIVER-003";
    findings.check(FORM, request.method == "POST", || {
        Failure::new("method", "POST", &request.method)
    });
    let media = media_type(&request.headers);
    let legal = matches!(media.as_str(), "application/a2a+json" | "application/json");
    findings.check(FORM, legal, || {
        wrong_media_type("application/a2a+json", &media)
    });
    match serde_json::from_str(&request.body) {
        Ok(payload) => super::document(dialect, "StreamResponse", BODY, payload, findings),
        Err(error) => {
            findings.unreadable(
                BODY,
                Failure::new(
                    "body",
                    "a StreamResponse in JSON",
                    format!("{error}: {}", clip(&request.body)),
                ),
            );
            Value::Null
        }
    }
}
