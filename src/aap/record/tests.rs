use std::{
    fs,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    thread,
};

use futures_util::FutureExt;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::aap::{Decision, Error, hash_payload, hash_prompt};

fn action() -> AgentAction {
    AgentAction::new("agent", Decision::Route, hash_prompt(""))
}

fn scratch() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("chain.jsonl");
    (folder, path)
}

fn text_of(count: usize) -> String {
    let chain = SessionChain::new();
    for _ in 0..count {
        chain.add(action().tool("é")).unwrap();
    }
    chain.to_jsonl().unwrap()
}

fn stored(chain: &SessionChain) -> Vec<Value> {
    chain.verify().unwrap();
    let text = chain.to_jsonl().unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn an_action_that_breaks_a_rule_is_refused_and_not_quoted() {
    let chain = SessionChain::new();
    for bad in [
        action().confidence_score(1.5),
        action().confidence_score(f64::NAN),
        action().intent_metadata(json!("top secret")),
        action().intent_metadata(json!({"result": {"card": "top secret"}})),
        action().extension(json!({"run": 1})),
        action().extension(json!({"shop.prompt": "top secret"})),
    ] {
        let error = chain.add(bad).unwrap_err();
        assert!(
            matches!(&error, Error::Refused(why) if !why.contains("secret")),
            "{error}"
        );
    }
    assert_eq!(chain.to_jsonl().unwrap(), "");
}

#[test]
fn a_crash_at_any_byte_loses_only_the_last_line() {
    let text = text_of(2);
    let second = text.find('\n').unwrap() + 1;
    for length in
        (0..text.len())
            .step_by(37)
            .chain([second - 1, second, second + 1, text.len() - 1])
    {
        let (folder, path) = scratch();
        fs::write(&path, &text[..length]).unwrap();
        let chain = SessionChain::open(&path).unwrap();
        chain.add(action()).unwrap();
        let whole = usize::from(length >= second - 1) + usize::from(length == text.len() - 1);
        assert_eq!(stored(&chain).len(), whole + 1, "{length}");

        let kept: String = text.split_inclusive('\n').take(whole).collect();
        let aside = fs::read_to_string(folder.path().join("chain.jsonl.torn")).unwrap_or_default();
        assert_eq!((kept + &aside).trim_end(), text[..length].trim_end());
    }
}

#[test]
fn zeros_from_a_power_cut_are_set_aside() {
    let (_folder, path) = scratch();
    fs::write(&path, text_of(1) + "{\"act\0\0\0").unwrap();
    assert_eq!(stored(&SessionChain::open(&path).unwrap()).len(), 1);
}

#[test]
fn a_file_that_is_no_valid_chain_is_left_as_it_is() {
    let edited = text_of(2).replacen("agent", "other", 1) + "{\"action_id\":\"0";
    for text in [&edited, "my notes", "{\"unfinished\":"] {
        let (_folder, path) = scratch();
        fs::write(&path, text).unwrap();
        let error = SessionChain::open(&path).unwrap_err();
        assert!(error.to_string().starts_with("line 1: "), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn a_file_changed_under_an_open_chain_is_not_extended() {
    let (_folder, path) = scratch();
    let text = text_of(2);
    fs::write(&path, &text).unwrap();
    let chain = SessionChain::open(&path).unwrap();
    fs::write(&path, text.clone() + &text_of(1)).unwrap();
    assert!(matches!(
        chain.add(action()),
        Err(Error::Invalid { line: 3, .. })
    ));
    fs::write(&path, text.lines().next().unwrap()).unwrap();
    assert!(
        chain
            .add(action())
            .unwrap_err()
            .to_string()
            .contains("has lost")
    );
}

#[test]
fn writers_that_share_a_file_make_one_chain() {
    let (_folder, path) = scratch();
    let writers = [(); 3].map(|()| SessionChain::open(&path).unwrap());
    thread::scope(|scope| {
        for writer in &writers {
            scope.spawn(|| (0..20).for_each(|_| _ = writer.add_unsynced(action()).unwrap()));
        }
    });
    assert_eq!(stored(&SessionChain::open(&path).unwrap()).len(), 60);
}

#[test]
fn nested_calls_each_get_their_own_result() {
    let chain = SessionChain::new();
    let inner = |text: &str| Ok::<_, Error>(text.len());
    let outer = |text| {
        chain
            .call_tool("agent", "inner", text, inner)?
            .map(|length| length + 1)
    };
    assert_eq!(
        chain
            .call_tool("agent", "outer", "abc", outer)
            .unwrap()
            .unwrap(),
        4
    );
    for (action, (tool, result)) in stored(&chain).iter().zip([("inner", 3), ("outer", 4)]) {
        assert_eq!(action["tool"], tool);
        assert_eq!(action["parameters_hash"], hash_prompt("abc").to_string());
        assert_eq!(
            action["result_hash"],
            hash_payload(&result).unwrap().to_string()
        );
    }
    assert_eq!(chain.len(), 2);
}

#[test]
fn a_panic_and_a_cancellation_are_aborts() {
    fn sendable<F: Send>(future: F) -> F {
        future
    }
    let chain = SessionChain::new();
    let explode = |()| -> Result<(), ()> { panic::resume_unwind(Box::new(())) };
    let call = AssertUnwindSafe(|| chain.call_tool("agent", "explode", (), explode));
    assert!(panic::catch_unwind(call).is_err());
    let hang = |()| std::future::pending::<Result<(), ()>>();
    assert!(
        sendable(chain.call_tool_async("agent", "hang", (), hang))
            .now_or_never()
            .is_none()
    );

    let actions = stored(&chain);
    let decisions: Vec<_> = actions.iter().map(|action| &action["decision"]).collect();
    assert_eq!(decisions, ["invoke_tool", "abort", "invoke_tool", "abort"]);
    assert_eq!(actions[1]["intent_metadata"]["error_type"], "Panic");
    assert_eq!(actions[3]["intent_metadata"]["error_type"], "Cancelled");
}
