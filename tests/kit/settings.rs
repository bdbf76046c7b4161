//! Flags, variables and the config file. `--list` shows what was understood, and needs no agent.

use std::collections::BTreeSet;

use crate::support::{Kit, Run, Server};

const FILE: &str = "agent-tck.toml";
const SECRET: &str = "s3cr3t-value";

/// The distinct `level::transport` beginnings of the listed trials of 1.0.
fn listed(kit: Kit) -> String {
    let run = kit.args(["--list"]).run();
    run.exits(0);
    let start = |line: &str| line.split("::").take(2).collect::<Vec<_>>().join("::");
    let starts: BTreeSet<String> = run.stdout.lines().map(start).collect();
    let on_bindings = starts
        .into_iter()
        .filter(|it| !it.ends_with("agent_card") && !it.ends_with("_v03"));
    on_bindings.collect::<Vec<_>>().join(" ")
}

fn with_file(content: &str) -> Run {
    Kit::new().file(FILE, content).run()
}

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let file = || Kit::new().file(FILE, "level = 'must'\ntransport = ['grpc']");
    let variable = || file().env("TCK_TRANSPORT", "JSONRPC");
    assert_eq!(listed(file()), "must::grpc");
    assert_eq!(listed(variable()), "must::jsonrpc");
    assert_eq!(
        listed(variable().args(["--transport", "http_json"])),
        "must::http_json"
    );
}

#[test]
fn an_empty_variable_is_unset_except_for_the_host() {
    let kit = Kit::new().file(FILE, "level = 'must'\ntransport = 'grpc'");
    assert_eq!(listed(kit.env("TCK_TRANSPORT", "")), "must::grpc");
    let run = Kit::new().env("TCK_SUT_HOST", "").run();
    run.exits(2).says("TCK_SUT_HOST").says("empty");
}

#[test]
fn a_file_as_windows_saves_it_or_a_browser_copies_it_reads_the_same() {
    let text = "\u{feff}\r\nversion = 1\r\nLevel = \"Should\" # advice\r\n\r\nTRANSPORT = \"gRPC\"\r\nread_only = \"yes\"";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let pasted = "```toml\nlevel\u{a0}=\u{a0}'should'\u{a0}\ntransport = 'grpc'\n```";
    for saved in [text.as_bytes(), &utf16, pasted.as_bytes()] {
        assert_eq!(listed(Kit::new().file(FILE, saved)), "should::grpc");
    }
}

#[test]
fn another_file_can_be_named_or_none_read() {
    let kit = || {
        let other = "level = 'should'\ntransport = 'grpc'";
        Kit::new().file(FILE, "broken").file("ci/tck.toml", other)
    };
    assert_eq!(
        listed(kit().env("TCK_CONFIG", "ci/tck.toml")),
        "should::grpc"
    );
    let flags = ["--no-config", "--level", "must", "--transport", "grpc"];
    assert_eq!(listed(kit().args(flags)), "must::grpc");
    let run = kit().args(["--config", "absent.toml"]).run();
    run.exits(2).says("cannot read absent.toml");
}

#[test]
fn a_mistake_in_the_file_is_refused_by_line() {
    for (content, message) in [
        (
            "\nsut-hots = 'x'",
            ":2: unknown setting \"sut-hots\"; did you mean sut-host?",
        ),
        ("jobs = 0", ":1: jobs: expected a whole number from 1"),
        ("\n\ntimeout = nan", ":3: timeout: expected seconds"),
        ("strict = 'perhaps'", ":1: strict: expected true or false"),
        (
            "format = 'xml'",
            ":1: format: expected one of pretty, terse, json",
        ),
        ("wait = [1, 2]", ":1: wait: expected one value"),
        (
            "[sut-host]\nurl = 'x'",
            ":1: sut-host: expected text, found table",
        ),
        (
            "read-only = true\nread_only = false",
            ":2: read-only is also set at",
        ),
        ("version = 2", ":1: this kit reads version 1 only"),
        (
            "report-dir = \"C:\\temp\"",
            ":1: report-dir: a backslash starts an escape",
        ),
        (
            "bearer = '${TOKEN}'",
            ":1: bearer: variables are not expanded; set TCK_BEARER",
        ),
    ] {
        with_file(content)
            .exits(2)
            .says(&format!("{FILE}{message}"));
    }
}

#[test]
fn no_refusal_repeats_a_secret() {
    let flags = |flags: &[&str]| Kit::new().args(flags).run();
    for run in [
        with_file(&format!("bearer = {SECRET}")),
        with_file(&format!("bearer = \"{SECRET}")),
        with_file(&format!("bearer = ['{SECRET}', '{SECRET}']")),
        with_file(&format!("header = '{SECRET}'")),
        flags(&["--header", SECRET]),
        flags(&["--header", "Authorization:", "Bearer", SECRET]),
        flags(&["--bearer", "Bearer", SECRET]),
        flags(&["--bearer", &format!("@{SECRET}")]),
        flags(&["--oauth-client-secret", SECRET]),
        flags(&["--bearer", SECRET, "--second-bearer", SECRET]),
        Kit::new().env("TCK_SECOND_HEADER", SECRET).run(),
        Kit::new()
            .file("h.txt", SECRET)
            .args(["--header", "@h.txt"])
            .run(),
    ] {
        run.exits(2).never_shows(SECRET);
    }
}

#[test]
fn a_secret_reaches_the_agent_from_any_source_and_no_output() {
    const TOKEN: &str = "tck-first-token";
    let agent = Server::reference(&["--variant", "secured"]);
    let kit = || Kit::new().against(&agent).args(["CORE-GET-001"]);
    let header = format!("Authorization: Bearer {TOKEN}");
    for kit in [
        kit().args(["--bearer", TOKEN, "--verbose-log"]),
        kit().env("TCK_HEADER", format!("X-Team: blue-team\n{header}")),
        kit()
            .file("h", format!("# staging\r\n{header}\r\n"))
            .args(["-H", "@h"]),
        kit().file(FILE, format!("[header]\nAuthorization = 'Bearer {TOKEN}'")),
        // A path in a config file starts from that file's folder.
        kit()
            .file("ci/token", format!("\u{feff}{TOKEN}\r\n"))
            .file("ci/tck.toml", "bearer = '@token'")
            .args(["--config", "ci/tck.toml"]),
    ] {
        let run = kit.run();
        run.exits(0).never_shows(TOKEN);
        assert_eq!(run.status("CORE-GET-001"), "PASS");
    }
}

#[test]
fn the_manual_has_every_flag() {
    let manual = include_str!("../../docs/configuration.md");
    let help = Kit::new().args(["--help"]).run();
    let words = help.exits(0).stdout.split([' ', ',', ';', '\n']);
    let flags = words.filter(|word| word.len() > 2 && word.starts_with("--"));
    for flag in flags.map(|flag| flag.replace("--second-", "--")) {
        assert!(manual.contains(&flag), "{flag}");
    }
}

#[test]
fn completions_know_flags_and_commands() {
    for shell in ["bash", "zsh", "fish"] {
        let run = Kit::new().args(["completions", shell]).run();
        run.exits(0).says("sut-host").says("serve");
    }
}
