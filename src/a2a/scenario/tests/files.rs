//! Finding files, includes, encodings and limits.

use std::fs;

use tempfile::TempDir;

use super::{SAMPLE, document, read, with_step};
use crate::a2a::{
    model::Binding,
    scenario::{Scenario, load::MAX_FILE_BYTES, load_dirs},
};

const HEADER: &str = "acts_version: 1.0\nspec_version: 1.0\n";

fn load(files: &[(&str, &[u8])]) -> Result<Vec<Scenario>, String> {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    load_dirs(&[folder.path().to_owned()]).map_err(|fatal| fatal.0)
}

#[track_caller]
fn refused(files: &[(&str, &[u8])], why: &str) {
    let error = load(files).unwrap_err();
    assert!(error.contains(why), "{error}");
}

#[test]
fn an_included_file_loads_once_and_sees_the_variables_of_its_includer() {
    let master = format!(
        "{HEADER}variables: {{task: t, unused: \"{{{{NOT_OURS}}}}\"}}\ninclude: [deep/a.acts.yaml, deep\\a.acts.yaml]"
    );
    let child = with_step("operation: get_task\nparams: {id: \"{{task}}\"}");
    let files = [
        ("z.acts.yaml", master.as_bytes()),
        ("deep/a.acts.yaml", child.as_bytes()),
        ("._a.acts.yaml", b"\0"),
        ("notes.yaml", b"["),
    ];
    assert_eq!(load(&files).unwrap().len(), 1);
    refused(
        &[
            files[0],
            (files[1].0, child.replace("{{task", "{{unused").as_bytes()),
        ],
        "NOT_OURS",
    );
}

#[test]
fn bad_includes_are_named() {
    let includes = |name: &str| format!("{HEADER}include: [{name}]");
    refused(
        &[("a.acts.yaml", includes("b.yaml").as_bytes())],
        "cannot read",
    );
    refused(&[("a.acts.yaml", includes(".").as_bytes())], "not a file");
    refused(
        &[
            ("a.acts.yaml", includes("b.acts.yaml").as_bytes()),
            ("b.acts.yaml", includes("./a.acts.yaml").as_bytes()),
        ],
        "cycle",
    );
    let chain: Vec<_> = (0..20)
        .map(|n| {
            (
                format!("{n}.acts.yaml"),
                includes(&format!("{}.acts.yaml", n + 1)),
            )
        })
        .collect();
    refused(
        &chain
            .iter()
            .map(|(name, text)| (&**name, text.as_bytes()))
            .collect::<Vec<_>>(),
        "limit of 16 levels",
    );
}

#[test]
fn an_empty_folder_and_a_repeated_id_are_errors() {
    refused(&[("a.yaml", b"")], "has no scenario files");
    let test = with_step("operation: get_task");
    refused(
        &[
            ("a.acts.yaml", test.as_bytes()),
            ("b.ACTS.YML", test.as_bytes()),
        ],
        "also named `MY-001`",
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let meaning = |name: &str, bytes: &[u8]| format!("{:?}", load(&[(name, bytes)]).unwrap());
    let clean = meaning("a.acts.yaml", SAMPLE.as_bytes());
    let utf16: Vec<u8> = format!("\u{feff}{SAMPLE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(meaning("a.acts.yaml", &utf16), clean);
    for text in [
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
        SAMPLE
            .replace("status: 404", "status: '404'")
            .replace("min_count: 4", "min_count: '4'"),
        format!("\n\n---\n{SAMPLE}\n...\n---\n"),
        format!(
            "```yaml\n{}```\n",
            SAMPLE.replace("  level: ", "  level:\u{a0}")
        ),
        SAMPLE
            .replace("level: must", "level: MUST")
            .replace("get_task", "Get_Task"),
    ] {
        assert_eq!(meaning("a.acts.yaml", text.as_bytes()), clean);
    }
    let yaml = with_step("operation: get_task\nparams: {id: \"7\", historyLength: 7}");
    let json = format!(
        "{:#}",
        serde_saphyr::from_str::<serde_json::Value>(&yaml).unwrap()
    )
    .replace("  ", "\t");
    assert_eq!(
        meaning("a.acts.json", json.as_bytes()),
        meaning("a.acts.yaml", yaml.as_bytes())
    );
    refused(
        &[("a.acts.yaml", b"a: 1\nb: caf\xe9")],
        "line 2 is not UTF-8",
    );
}

#[test]
fn size_nesting_and_aliases_have_limits() {
    refused(
        &[("a.acts.yaml", &vec![b'#'; MAX_FILE_BYTES as usize + 1])],
        "limit",
    );
    refused(&[("a.acts.yaml", "[".repeat(100_000).as_bytes())], "limit");
    let chain = |levels, width| -> String {
        let level = |n: usize| {
            format!(
                "x-{n}: &a{n} [{}]\n",
                format!("*a{}, ", n - 1).repeat(width)
            )
        };
        "x-0: &a0 x\n".to_owned() + &(1..levels).map(level).collect::<String>()
    };
    refused(
        &[("a.acts.yaml", chain(30, 9).as_bytes())],
        "aliases written out",
    );
    refused(
        &[("a.acts.yaml", chain(100, 1).as_bytes())],
        "nested deeper",
    );
    refused(
        &[("a.acts.yaml", b"a: &loop [*loop]")],
        "inside its own anchor",
    );
}

#[test]
fn tests_of_other_versions_are_left_out_and_foreign_steps_are_marked() {
    let steps = "steps: [{id: a, operation: get_task}]";
    for (bound, kept) in [
        ("min_spec_version: 1.1", 0),
        ("max_spec_version: 0.3", 0),
        ("min_spec_version: 1.0.0", 1),
    ] {
        let loaded = read(&document(&format!("{bound}\n{steps}")));
        assert_eq!(
            (loaded.scenarios.len(), loaded.errors.len()),
            (kept, 0),
            "{bound}"
        );
    }
    for step in [
        "operation: subscribe_to_task\nexpect_stream: {ordering: [monotonic_state, contiguous_generation]}",
        "live: {}\nanything: 1",
        "operation: get_task\nexpect_error: {error_type: TaskGenerationMismatchError}",
    ] {
        assert!(
            read(&with_step(step)).scenarios[0]
                .unsupported
                .as_ref()
                .unwrap()
                .contains("A2A 1.1")
        );
    }
    let raw = read(&with_step("raw: {method: GET, path: /}"));
    assert_eq!(
        raw.scenarios[0].bindings,
        [Binding::JsonRpc, Binding::HttpJson]
    );
}

#[test]
fn the_spellings_of_the_first_corpus_mean_what_the_formats_do() {
    let meaning = |step: &str| format!("{:?}", read(&with_step(step)).scenarios[0]);
    for loose in ["expect: {status: error}", "expect: {error: {exists: true}}"] {
        assert_eq!(
            meaning(&format!("operation: get_task\n{loose}")),
            meaning("operation: get_task\nexpect_error: {}")
        );
    }
    assert_eq!(
        meaning("operation: get_agent_card\nparams: {extended: true}"),
        meaning("operation: get_extended_agent_card")
    );
    assert_eq!(
        read(&with_step("operation: get_agent_card\nparams: {id: a}"))
            .errors
            .len(),
        1
    );
}

#[test]
fn a_file_cannot_redirect_the_webhook_variable() {
    let own_webhook = with_step("operation: create_push_config\nparams: {url: \"{{webhookUrl}}\"}")
        + "variables: {webhookUrl: elsewhere}";
    assert!(!format!("{:?}", read(&own_webhook).scenarios[0]).contains("elsewhere"));
}
