//! The kit removes and replaces only what it wrote.

use std::fs;

use include_dir::{Dir, include_dir};

use crate::support::{Kit, Server};

/// A report folder that each command of commit ef3a3bb wrote to.
static RELEASE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/tests/kit/guest/reports-ef3a3bb");

const A2A: [&str; 3] = ["--transport", "jsonrpc", "CORE-GET-002"];
const A2A_FILES: &str = "compatibility.json compatibility.html tck_report.html junitreport.xml \
    summary.md badge.svg session.jsonl a2a.protoset";
const AAEP_FILES: &str =
    "conformance-report.json conformance-report.html junitreport.xml session.jsonl";
const AAP_FILES: &str = "aap-report.json aap-junit.xml";
const CHAIN: &str = "chain.jsonl";

/// Each command that writes reports, with their names.
fn commands(producer: &Server) -> [(Vec<&str>, &'static str); 3] {
    let aaep = [
        "aaep",
        "producer",
        "--endpoint",
        &producer.url,
        "L1-LIFE-001",
    ];
    [
        (A2A.to_vec(), A2A_FILES),
        (aaep.to_vec(), AAEP_FILES),
        (vec!["aap", "verify", CHAIN], AAP_FILES),
    ]
}

fn kit() -> Kit {
    let chain = RELEASE.get_file("session.jsonl").unwrap().contents();
    Kit::new().file(CHAIN, chain)
}

#[test]
fn a_file_of_the_users_stops_each_command_and_stays() {
    let producer = Server::start(&["aaep", "serve"]);
    for (command, names) in commands(&producer) {
        let kit = names
            .split(' ')
            .fold(kit(), |kit, name| kit.file(name, "mine"));
        let run = kit.args(&command).args(["--report-dir", "."]).run();
        let misuse = run
            .then()
            .args(command)
            .args(["--report-dir", ".", "--nonsense"]);
        misuse.run().exits(2);
        for name in names.split(' ') {
            run.exits(2)
                .says(&format!("{name}: agent-tck did not write it"));
            assert_eq!(run.read(name), "mine");
        }
    }
    let [(a2a, _), (aaep, _), _] = commands(&producer);
    for (command, flag) in [
        (&a2a, "--compatibility-report"),
        (&a2a, "--write-known-failures"),
        (&aaep, "--write-known-failures"),
        (&aaep, "--report-json"),
        (&aaep, "--report-html"),
    ] {
        let kit = Kit::new().file("mine.json", r#"{"mine": 1}"#).args(command);
        let run = kit.args([flag, "mine.json"]).run();
        assert!(!run.exits(2).says("mine.json").stdout.contains("running"));
        assert_eq!(run.read("mine.json"), r#"{"mine": 1}"#);
    }
}

#[test]
fn reports_of_the_first_release_and_of_this_one_are_replaced() {
    let producer = Server::start(&["aaep", "serve"]);
    let old = |name: &str| RELEASE.get_file(name).unwrap().contents();
    for (command, names) in commands(&producer) {
        let kit = names
            .split(' ')
            .fold(kit(), |kit, name| kit.file(name, old(name)));
        let run = kit.args(&command).args(["--report-dir", "."]).run();
        run.exits(0);
        let first = names.split(' ').next().unwrap();
        assert_ne!(fs::read(run.path(first)).unwrap(), old(first));
        run.then()
            .args(command)
            .args(["--report-dir", "."])
            .run()
            .exits(0);
    }
}

#[test]
fn a_session_log_that_the_user_went_on_with_is_theirs() {
    let run = Kit::new().args(A2A).run();
    let ours = run.read("reports/session.jsonl");
    let theirs = format!("{ours}{{\"action_id\":\"mine\"}}\n");
    let next = run.then().file("reports/session.jsonl", &theirs).args(A2A);
    next.run().exits(2).says("session.jsonl");
    assert_eq!(run.read("reports/session.jsonl"), theirs);
    assert!(!run.path("reports/compatibility.json").exists());
}

#[cfg(unix)]
#[test]
fn a_link_to_a_report_stays_a_link() {
    let run = Kit::new().args(A2A).run();
    let (link, target) = (run.path("reports/badge.svg"), run.path("public.svg"));
    fs::rename(&link, &target).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    run.then().args(A2A).run().exits(0);
    assert!(link.is_symlink() && run.read("public.svg").starts_with("<svg"));
}

#[test]
fn a_users_page_that_quotes_a_summary_is_theirs() {
    let summary = RELEASE
        .get_file("summary.md")
        .unwrap()
        .contents_utf8()
        .unwrap();
    let notes = format!("## Release notes\n\n{summary}");
    let run = kit()
        .file("summary.md", &notes)
        .args(A2A)
        .args(["--report-dir", "."])
        .run();
    assert_eq!(run.exits(2).read("summary.md"), notes);
}
