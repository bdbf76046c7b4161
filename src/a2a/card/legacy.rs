//! Tells the owner of an agent from before 1.0 what must change in its card. Used by discovery.

use serde_json::{Value, json};

use super::{
    interfaces::Declared,
    lenient::{items, member, quoted},
};
use crate::a2a::model::{Binding, V1_0};

pub fn explain(card: &Value, declared: &[Declared], at_legacy_path: bool) -> String {
    let current = V1_0.version;
    let has = |object: &Value, name: &str| !member(object, name).is_null();
    let mut changes = Vec::new();
    if at_legacy_path {
        changes.push(
            "serve it at /.well-known/agent-card.json, not /.well-known/agent.json".to_owned(),
        );
    }
    let example = declared.first().map(|entry| {
        let binding = entry
            .binding
            .as_deref()
            .and_then(Binding::from_name)
            .unwrap_or(Binding::JsonRpc);
        let url = quoted(entry.url.as_deref().unwrap_or("https://…"));
        json!({"url": url, "protocolBinding": binding.card_name(), "protocolVersion": current})
    });
    let example = example.unwrap_or_default();
    changes.push(if has(card, "supportedInterfaces") {
        format!("add an entry of version {current} to `supportedInterfaces`, such as {example}")
    } else {
        format!("list each endpoint in `supportedInterfaces`, as in [{example}]")
    });
    let moved = [
        "url",
        "preferredTransport",
        "additionalInterfaces",
        "protocolVersion",
    ];
    let moved: Vec<_> = moved
        .iter()
        .filter(|name| has(card, name))
        .map(|name| format!("`{name}`"))
        .collect();
    if !moved.is_empty() {
        changes.push(format!(
            "remove {} from the top level: `supportedInterfaces` says all that",
            moved.join(", ")
        ));
    }
    let schemes = member(card, "securitySchemes").as_object();
    let skills = items(member(card, "skills"));
    let others = [
        (
            has(card, "supportsAuthenticatedExtendedCard"),
            "move `supportsAuthenticatedExtendedCard` to `capabilities.extendedAgentCard`",
        ),
        (
            has(member(card, "capabilities"), "stateTransitionHistory"),
            "remove `capabilities.stateTransitionHistory`",
        ),
        (
            has(card, "security") || skills.iter().any(|skill| has(skill, "security")),
            r#"rename `security` to `securityRequirements`, each entry as in {"schemes":{"NAME":{"list":["SCOPE"]}}}"#,
        ),
        (
            schemes.is_some_and(|schemes| schemes.values().any(|scheme| has(scheme, "type"))),
            r#"in `securitySchemes`, replace each `type` with a wrapper, as in {"httpAuthSecurityScheme":{"scheme":"Bearer"}}; an API key's `in` becomes `location`"#,
        ),
    ];
    changes.extend(
        others
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, change)| change.to_string()),
    );
    let version = declared
        .first()
        .and_then(|entry| entry.version.as_deref())
        .unwrap_or("0.3");
    format!(
        "this agent speaks only A2A {}, and the kit tests {current}. In its card:\n  - {}\n\
         The agent must then serve {current} there: method names, parts, enums and errors changed \
         too (A2A {current}, Appendix A). An SDK release for {current} does most of this.",
        quoted(version),
        changes.join("\n  - ")
    )
}
