//! `aap verify` and `aap record`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
};

use agent_tck::aap::{AgentAction, Decision, SessionChain, hash_payload, hash_prompt};
use serde_json::{Value, json};

use crate::support::{Kit, Run};

/// Three actions, the last of which vouches for the report `{}`.
fn chain() -> (SessionChain, String) {
    let chain = SessionChain::new();
    for actor in ["first", "second", "third"] {
        let action = AgentAction::new(actor, Decision::Route, hash_prompt(actor));
        chain.add(action.result_hash(hash_prompt("{}"))).unwrap();
    }
    let text = chain.to_jsonl().unwrap();
    (chain, text)
}

fn aap(kit: Kit, args: &str) -> Kit {
    kit.args(["aap"]).args(args.split(' '))
}

fn verify(text: &str, args: &str) -> Run {
    aap(
        Kit::new().file("a.jsonl", text),
        format!("verify a.jsonl {args}").trim(),
    )
    .run()
}

fn fed(kit: Kit, input: &str) -> Run {
    kit.piped_stdin().run_while(|child| {
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap()
    })
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn a_valid_chain_shows_its_count_state_session_and_head() {
    let (chain, text) = chain();
    for run in [
        verify(&text, ""),
        fed(aap(Kit::new(), "verify"), &text),
        fed(aap(Kit::new(), "verify -"), &text),
    ] {
        run.exits(0).says("actions   3").says("intact");
        run.says(&chain.session_id())
            .says(&chain.head().unwrap().to_string());
    }
}

#[test]
fn an_edit_is_one_finding_in_every_report() {
    let run = verify(&chain().1.replace("second", "other"), "--report-dir out");
    run.exits(1)
        .says("line 2: AAP-HASH-001")
        .says("expected")
        .says("actual");
    assert_eq!(run.stdout.matches("line ").count(), 1);

    let report: Value = serde_json::from_str(&run.read("out/aap-report.json")).unwrap();
    let file = &report["files"][0];
    assert_eq!(
        (&report["verdict"], &file["finding_count"]),
        (&json!("invalid"), &json!(1))
    );
    assert_eq!(file["findings"][0]["line"], 2);
    for (id, status) in [
        ("HASH-001", "FAIL"),
        ("CHAIN-002", "PASS"),
        ("CHAIN-004", "NOT TESTED"),
        ("ABORT-001", "NOT TESTED"),
    ] {
        assert_eq!(
            file["per_requirement"][format!("AAP-{id}")]["status"],
            status
        );
    }
    assert_eq!(run.read("out/aap-junit.xml").matches("<failure").count(), 1);
}

#[test]
fn the_worst_file_decides_the_exit_code() {
    let text = chain().1;
    let kit = || {
        Kit::new()
            .file("good", &text)
            .file("bad", text.replace("third", "x"))
            .file("empty", "\n")
    };
    aap(kit(), "verify bad good")
        .run()
        .exits(1)
        .says("good: valid")
        .says("bad: invalid");
    aap(kit(), "verify absent good")
        .run()
        .exits(2)
        .says("absent: unreadable")
        .says("good: valid");
    let run = aap(kit(), "verify empty --report-dir out").run();
    run.exits(2).says("no actions");
    assert!(run.read("out/aap-junit.xml").contains("<error"));
    assert!(!run.read("out/aap-report.json").contains("PASS"));
}

#[test]
fn the_head_and_the_report_are_held_to_the_chain() {
    let (chain, text) = chain();
    let head = format!(
        "--head {}",
        chain.head().unwrap().to_string().to_uppercase()
    );
    let cut: String = text.split_inclusive('\n').take(2).collect();
    verify(&cut, "").exits(0);
    verify(&cut, &head)
        .exits(1)
        .says("line 2: AAP-CHAIN-004")
        .says("dropped");
    verify(&text, "--head abc").exits(2).says("64 hex digits");
    verify(&text, &format!("b.jsonl {head}"))
        .exits(2)
        .says("one file");

    let with_report = |report| {
        let kit = Kit::new().file("a.jsonl", &text).file("r.json", report);
        aap(kit, &format!("verify a.jsonl {head} --report r.json")).run()
    };
    with_report("{}").exits(0).says("report    unchanged");
    with_report("[]").exits(1).says("line 3: AAP-CHAIN-005");
}

#[test]
fn a_warning_blocks_only_under_strict() {
    let kit = aap(Kit::new(), "record a.jsonl --actor a --session guessable");
    let run = fed(kit, r#"{"decision":"abort"}"#);
    run.exits(0);
    aap(run.then(), "verify a.jsonl")
        .run()
        .exits(0)
        .says("warning AAP-PRIV-003");
    aap(run.then(), "verify a.jsonl --strict").run().exits(1);
    aap(run.then(), "record a.jsonl --session other")
        .run()
        .exits(2)
        .says("guessable");
}

#[test]
fn a_files_text_neither_leaks_nor_acts_on_the_terminal() {
    let line = r#"{"decision":"\u001b[2J","result":"hunter2","context_hash":"hunter2"}"#;
    let run = verify(line, "--report-dir reports");
    run.exits(1)
        .says("AAP-PRIV-001")
        .never_shows("hunter2")
        .never_shows("\x1b");
}

#[test]
fn a_line_past_a_limit_is_refused_while_the_input_is_still_open() {
    for (line, limit) in [
        ("[".repeat(513) + "\n", "512 levels"),
        (" ".repeat(17 << 20), "16 MiB"),
    ] {
        let run = aap(Kit::new(), "verify").piped_stdin().run_while(|child| {
            let mut stdin = child.stdin.take().unwrap();
            // The verifier may hang up before it has all of this.
            let _ = stdin.write_all((chain().1 + &line).as_bytes());
            child.wait().unwrap();
        });
        run.exits(2).says("line 4: ").says(limit);
    }
}

#[test]
fn record_stores_hashes_and_redactions_alone() {
    let decision = json!({
        "decision": "invoke_tool", "tool": "refund", "context": "secret 1", "prompt": "secret 2",
        "parameters": {"card": "secret 3"}, "result": null, "confidence_score": null,
        "intent_metadata": {"email": "secret 4", "name": "secret 5", "plan": "basic"},
        "extension": {"shop.user": "secret 6"}, "redact": ["name"],
    });
    let kit = aap(
        Kit::new(),
        "record a.jsonl --actor support --redact email,shop.user",
    );
    let run = fed(kit, &format!("\u{feff}{decision}\r\n\r\n"));
    run.exits(0).never_shows("secret");
    let text = run.read("a.jsonl");
    assert!(!text.contains("secret"), "{text}");

    let action = &json_lines(&text)[0];
    for (raw, field) in [
        ("context", "context_hash"),
        ("parameters", "parameters_hash"),
        ("result", "result_hash"),
    ] {
        assert_eq!(
            action[field],
            hash_payload(&decision[raw]).unwrap().to_string()
        );
    }
    assert_eq!(
        action["intent_metadata"]["prompt_hash"],
        hash_prompt("secret 2").to_string()
    );
    assert_eq!(action["intent_metadata"]["plan"], "basic");
    assert_eq!(json_lines(&run.stdout)[0]["head"], action["hash_self"]);
    aap(run.then(), "verify a.jsonl --strict").run().exits(0);
}

#[test]
fn record_refuses_a_bad_line_and_keeps_the_others() {
    let bad = [
        (r#"{"decision":"ponder"}"#, "one of invoke_tool"),
        (
            r#"{"decision":"route","reasoning":"secret"}"#,
            "unknown field",
        ),
        (
            r#"{"decision":"route","intent_metadata":{"prompt":"secret"}}"#,
            "redact it",
        ),
        (
            r#"{"decision":"route","intent_metadata":{"n":1e999}}"#,
            "too large",
        ),
        (
            r#"{"decision":"route","result_hash":"secret"}"#,
            "64 hex digits",
        ),
        (
            r#"{"decision":"route","result":1,"result_hash":"secret"}"#,
            "not both",
        ),
        (r#"{"decision":"route","session_id":"other"}"#, "session_id"),
        (r#"{"decision":"route","decision":"abort"}"#, "twice"),
        (
            r#"{"decision":"route","extension":{"shop.email":"secret"},"redact":["email"]}"#,
            "in clear",
        ),
        ("secret", "not JSON"),
    ];
    let input = bad.map(|(line, _)| line).join("\n") + "\n{\"decision\":\"complete\"}";
    let kit = aap(
        Kit::new().file("a.jsonl", chain().1.trim_end()),
        "record a.jsonl --actor a",
    );
    let run = fed(kit, &input);
    run.exits(1)
        .never_shows("secret")
        .says("line 9: not recorded");
    let answers = json_lines(&run.stdout);
    for (answer, (_, why)) in answers.iter().zip(bad) {
        assert!(answer["error"].as_str().unwrap().contains(why), "{answer}");
    }
    let verify = format!(
        "verify a.jsonl --head {}",
        answers[bad.len()]["head"].as_str().unwrap()
    );
    aap(run.then(), &verify).run().exits(0).says("actions   4");
}

#[test]
fn an_answered_decision_survives_a_kill_and_the_chain_goes_on() {
    let run = aap(Kit::new(), "record a.jsonl --actor a")
        .piped_stdin()
        .run_while(|child| {
            let stdin = child.stdin.as_mut().unwrap();
            stdin
                .write_all(b"{\"decision\":\"route\"}\n{\"deci")
                .unwrap();
            BufReader::new(child.stdout.as_mut().unwrap())
                .read_line(&mut String::new())
                .unwrap();
            child.kill().unwrap();
        });
    fs::write(
        run.path("a.jsonl"),
        run.read("a.jsonl") + "{\"action_id\":\"12",
    )
    .unwrap();
    let record = aap(run.then(), "record a.jsonl --actor a");
    fed(record, r#"{"decision":"abort"}"#)
        .exits(0)
        .says("a.jsonl.torn");
    aap(run.then(), "verify a.jsonl")
        .run()
        .exits(0)
        .says("actions   2");
}

#[test]
fn a_call_that_started_is_recorded_once_whether_or_not_it_ends() {
    let call = |key: &str, name: &str| json!({"decision": "invoke_tool", "tool": name, "extension": {"shop.call": name}, key: name});
    let lines = [
        json!({"check": true}),
        call("starts", "ended"),
        call("starts", "é cut off"),
        call("starts", "ended"),
        json!({"decision": "ponder", "starts": "never"}),
        json!({"check": true, "decision": "route"}),
        call("ends", "ended"),
        json!({"check": true}),
    ];
    let input = lines.map(|line| line.to_string()).join("\n");
    let run = fed(aap(Kit::new(), "record a.jsonl --actor a"), &input);
    run.exits(1)
        .says("line 4: not recorded: starts: the call of line 2")
        .says("line 5: not recorded")
        .says("line 6: not recorded");
    let answers = json_lines(&run.stdout);
    assert_eq!(answers[1], json!({"line": 2, "ready": true, "after": null}));
    assert_eq!(answers[7]["after"], answers[6]["head"]);

    let actions = json_lines(&run.read("a.jsonl"));
    let tools: Vec<_> = actions.iter().map(|action| &action["tool"]).collect();
    assert_eq!(tools, ["ended", "é cut off", "é cut off"]);
    let context = hash_payload(&json!({"error": "Unfinished", "tool": "é cut off"})).unwrap();
    assert_eq!(actions[2]["decision"], "abort");
    assert_eq!(actions[2]["context_hash"], context.to_string());
    assert_eq!(actions[2]["extension"], actions[1]["extension"]);
    aap(run.then(), "verify a.jsonl --strict").run().exits(0);
}

#[test]
fn a_file_that_is_no_longer_the_chain_takes_no_action_and_lets_no_tool_run() {
    let (text, other) = (chain().1, chain().1);
    type Change<'a> = &'a dyn Fn(&Path);
    let changes: [(Change, &str); 5] = [
        (&|path| fs::remove_file(path).unwrap(), "deleted"),
        (
            &|path| fs::rename(path, path.with_extension("1")).unwrap(),
            "renamed",
        ),
        (
            &|path| {
                fs::write(path.with_extension("new"), &text).unwrap();
                fs::rename(path.with_extension("new"), path).unwrap();
            },
            "replaced",
        ),
        (&|path| fs::write(path, &other).unwrap(), "overwritten"),
        (&|path| fs::write(path, "").unwrap(), "has lost"),
    ];
    for (change, cause) in changes {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        fs::write(&path, &text).unwrap();
        let chain = SessionChain::open(&path).unwrap();
        change(&path);
        let left = fs::read(&path).ok();

        let mut ran = false;
        let pay = |()| {
            ran = true;
            Ok::<_, ()>(())
        };
        for error in [
            chain.call_tool("a", "pay", (), pay).err(),
            chain
                .add(AgentAction::new("a", Decision::Route, hash_prompt("")))
                .err(),
            chain.verify().err(),
        ] {
            let error = error.expect(cause).to_string();
            assert!(error.contains(cause), "{error}");
        }
        assert!(!ran, "{cause}");
        assert_eq!(fs::read(&path).ok(), left, "{cause}");
    }
}

#[test]
fn a_chain_written_by_version_0_1_0_verifies_and_goes_on() {
    let text = include_str!("../../python/tests/written-by-0.1.0.jsonl");
    let count = text.lines().count();
    verify(text, "--strict")
        .exits(0)
        .says(&format!("actions   {count}"));
    let kit = aap(Kit::new().file("a.jsonl", text), "record a.jsonl --actor a");
    let run = fed(kit, r#"{"decision":"complete"}"#);
    assert!(run.exits(0).read("a.jsonl").starts_with(text));
    aap(run.then(), "verify a.jsonl --strict")
        .run()
        .exits(0)
        .says(&format!("actions   {}", count + 1));
}
