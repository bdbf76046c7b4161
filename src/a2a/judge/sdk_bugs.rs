//! Failures that an SDK's default handler is known to have. The run puts a note beside each, which
//! changes no verdict. `interop/a2a/sdk_notes.py` holds the list to runs on those SDKs.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::{a2a::model::Binding, engine::Failure};

/// An entry of `sdk_bugs.json`. Nothing in it is about who the agent says it is.
#[derive(Deserialize)]
struct Bug {
    requirement: String,
    bindings: Vec<String>,
    /// The failure, as one sentence, has every one of these.
    says: Vec<String>,
    releases: Vec<String>,
}

static BUGS: LazyLock<Vec<Bug>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("sdk_bugs.json")).expect("a test reads the embedded file")
});

/// `binding` is None for a failure of the card.
pub fn note(requirement: &str, binding: Option<Binding>, failure: &Failure) -> Option<String> {
    let (place, said) = (
        binding.map_or("agent_card", Binding::name),
        failure.to_string(),
    );
    let mut releases: Vec<&str> = BUGS
        .iter()
        .filter(|bug| bug.requirement == requirement)
        .filter(|bug| bug.bindings.iter().any(|name| name == place))
        .filter(|bug| bug.says.iter().all(|words| said.contains(words)))
        .flat_map(|bug| bug.releases.iter().map(String::as_str))
        .collect();
    releases.sort_unstable();
    releases.dedup();
    Some(match releases.split_last()? {
        (only, []) => format!(
            "{only}'s default handler is known to do this; if your agent is built on it, the fix belongs there"
        ),
        (last, others) => format!(
            "the default handlers of {} and {last} are known to do this; if your agent is built on one, the fix belongs there",
            others.join(", ")
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::a2a::model::Dialect;

    #[test]
    fn a_note_needs_the_requirement_the_binding_and_the_words() {
        let served = Failure::new("response", "an error", "success: {}");
        let noted = |id, binding, failure| note(id, Some(binding), failure).unwrap_or_default();
        assert!(noted("VER-SERVER-002", Binding::Grpc, &served).contains("a2a-sdk 1.4.1"));
        assert!(
            noted("VER-SERVER-002", Binding::HttpJson, &served)
                .starts_with("a2a-server-lf 0.5.3's")
        );
        assert_eq!(noted("VER-SERVER-002", Binding::JsonRpc, &served), "");
        assert_eq!(noted("CORE-GET-002", Binding::Grpc, &served), "");
        let crashed = Failure::new("error", "an error", "InternalError");
        assert_eq!(noted("VER-SERVER-002", Binding::Grpc, &crashed), "");
    }

    #[test]
    fn every_entry_names_a_requirement_and_what_its_failure_says() {
        for bug in BUGS.iter() {
            let id = &bug.requirement;
            assert!(
                Dialect::of_requirement(id).ledger().get(id).is_some(),
                "{id}"
            );
            let lists = [&bug.bindings, &bug.says, &bug.releases];
            assert!(lists.iter().all(|list| !list.is_empty()), "{id}");
        }
    }
}
