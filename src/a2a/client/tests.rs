//! The ledger, the scenarios, the watchers and the faults agree.

use std::collections::HashSet;

use super::{
    contract::{FEATURES, Report},
    reference::faults,
    scenario::builtin,
    watch::WATCHERS,
    *,
};

#[test]
fn each_requirement_has_trials_and_a_fault_or_else_a_reason() {
    let trials = list(&Settings::default(), false).unwrap();
    let names: HashSet<_> = trials.iter().map(|it| &it.name).collect();
    assert_eq!(names.len(), trials.len(), "two trials have one name");
    for requirement in &ledger().requirements {
        let id = &requirement.id;
        let is_tested = requirement.reason.is_none();
        assert_eq!(
            trials.iter().any(|it| it.requirement == *id),
            is_tested,
            "{id}"
        );
        assert_eq!(
            faults::ALL.iter().any(|it| it.requirement == id),
            is_tested,
            "{id}"
        );
        assert!(ledger().link(&requirement.section).is_some(), "{id}");
        let can_block = requirement.basis.unwrap().can_block();
        assert!(can_block || requirement.level != Level::Must, "{id}");
    }
    let watched = WATCHERS.iter().map(|it| it.requirement);
    for id in builtin().iter().map(|it| &*it.requirement).chain(watched) {
        assert!(ledger().get(id).is_some(), "{id}");
    }
}

#[test]
fn scenarios_use_only_known_words() {
    for scenario in builtin() {
        let id = (&scenario.requirement, &scenario.id);
        let mut features = scenario.needs.iter().chain(&scenario.unless);
        assert!(features.all(|it| FEATURES.contains(&&**it)), "{id:?}");
        let named = scenario.transports.len();
        assert!(named == 0 || named == scenario.runs_on().len(), "{id:?}");
        for step in &scenario.steps {
            // An unknown operation gets no defaults.
            assert!(step.params.is_object(), "{id:?}");
            assert_eq!(
                step.answer.error.is_some(),
                step.answer.error_kind().is_some(),
                "{id:?}"
            );
        }
    }
}

#[test]
fn an_outcome_outside_the_contract_is_the_drivers_error() {
    for outcome in [
        "null",
        r#"{"kind": "success"}"#,
        r#"{"kind": "stream", "events": 1}"#,
        r#"{"kind": "stream", "events": [{"task": {}}]}"#,
        r#"{"kind": "error", "errorCode": "TASK_NOT_FOUND"}"#,
    ] {
        let report = Report::read(&serde_json::from_str(outcome).unwrap(), None);
        assert!(matches!(report, Report::DriverError(_)), "{outcome}");
    }
}
