use serde_json::json;

use super::*;
use crate::{
    a2a::{
        agent,
        fixtures::{self, Given},
        session::Session,
    },
    engine::Level,
};

#[tokio::test]
async fn an_attempt_leaves_no_finding_unless_it_is_kept_and_shared_work_counts_once() {
    let options = agent::Options {
        faults: vec!["timestamp-with-offset".into()],
        ..agent::Options::default()
    };
    let agent = agent::start(options).await.unwrap();
    let settings = Settings {
        sut_host: agent.url(),
        transports: vec![Binding::JsonRpc],
        ..Settings::default()
    };
    let context = connect(settings, &Stop::default()).await.unwrap();
    let attempt = || async {
        let spec = TrialSpec::new(Level::Must, "jsonrpc", "CORE-GET-001", "any", "");
        let session = Session::new(context.clone(), context.interfaces.first().cloned(), spec);
        let task = fixtures::given(&session, Given::SharedTask, json!({}));
        task.await.unwrap();
        session.journal().clone()
    };
    let findings = RunFindings::default();
    let notes = || {
        findings.on("jsonrpc", |found| {
            Some(found.watched.output("DM-SERIAL-003")?.notes)
        })
    };

    drop(attempt().await);
    assert_eq!(notes(), None);

    // These send nothing: they use the task that the dropped attempt made.
    findings.keep(&attempt().await);
    findings.keep(&attempt().await);
    assert_eq!(notes().unwrap(), ["broken in 1 of 1 exchanges"]);
}
