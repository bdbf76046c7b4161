//! Tests that span the formats.

mod agreement;
mod diff;
mod hostile;
mod replay;
mod snapshots;

use std::{collections::HashMap, sync::LazyLock};

use jsonschema::Validator;
use quick_junit::{NonSuccessKind, Report, TestCaseStatus};
use serde_json::Value;

use super::*;

static SCHEMA: LazyLock<Validator> = LazyLock::new(|| {
    let mut schema =
        serde_json::from_str(include_str!("../../../schemas/compatibility.schema.json")).unwrap();
    close_objects(&mut schema);
    jsonschema::validator_for(&schema).unwrap()
});

/// The published schema leaves room for later keys; here every key that we write must be in it.
fn close_objects(schema: &mut Value) {
    if let Some(members) = schema.as_object_mut() {
        members.values_mut().for_each(close_objects);
        if members.contains_key("properties") {
            members.insert("additionalProperties".into(), false.into());
        }
    }
}

/// The files that a run leaves, by name.
struct Written(HashMap<&'static str, String>);

impl Written {
    fn by(run: &RunResult) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let dir = ReportDir::prepare(folder.path(), FILES).unwrap();
        let paths = write_all(&dir, run, super::junit::Form::Full).unwrap();
        assert!(
            paths
                .iter()
                .map(|path| path.file_name().unwrap())
                .eq(FILES.iter().copied())
        );
        let texts = paths
            .iter()
            .map(|path| std::fs::read_to_string(path).unwrap());
        Self(FILES.iter().copied().zip(texts).collect())
    }

    /// Checked against the published schema.
    fn json(&self) -> Value {
        let report = serde_json::from_str(&self.0[JSON]).unwrap();
        if let Err(error) = SCHEMA.validate(&report) {
            panic!("{}: {error}", error.instance_path());
        }
        report
    }

    fn junit(&self) -> Report {
        Report::deserialize_from_str(&self.0[JUNIT]).unwrap()
    }
}

/// The element under a test case, and its type.
fn junit_kind(status: &TestCaseStatus) -> (&'static str, &str) {
    match status {
        TestCaseStatus::Success { .. } => ("", "passed"),
        TestCaseStatus::Skipped { ty, .. } => ("skipped", ty.as_deref().unwrap()),
        TestCaseStatus::NonSuccess { kind, ty, .. } => {
            let element = if *kind == NonSuccessKind::Error {
                "error"
            } else {
                "failure"
            };
            (element, ty.as_deref().unwrap())
        }
    }
}
