//! What users of the AAEP project's suite type, `explain`, the help, and the HTML report.

use super::{producer, report, result_of, test};
use crate::support::Kit;

#[test]
fn the_strict_line_for_ci_passes_a_correct_producer_on_loopback() {
    let flags = [
        "--level",
        "2",
        "--fail-on-warning",
        "--profile",
        "tool-mode",
    ];
    let run = test(&producer(&[]), &flags);
    run.exits(0)
        .says("\nPASS: AAEP level 2")
        .says("No authentication was tested")
        .says("--profile tool-mode changes no test");
    assert_eq!(
        result_of(&report(&run), "authenticated")["status"],
        "SKIPPED"
    );
}

#[test]
fn what_the_kit_cannot_test_is_refused_with_what_to_do() {
    for role in ["producer", "subscriber"] {
        let with = |flag| {
            let words = ["aaep", role, "--endpoint", "http://127.0.0.1:0", flag];
            Kit::new()
                .args(words)
                .args(["https://example.org/v1"])
                .run()
        };
        with("--extensions").exits(2).says("Leave the flag out");
        with("--profile").exits(2).says("pass the --level");
    }
    let version = Kit::new().args(["aaep", "version"]).run();
    version.exits(0).says("AAEP specification version: 1.0.0");
}

#[test]
fn the_help_speaks_of_aaep_alone() {
    for command in ["producer", "subscriber", "validate", "serve"] {
        let run = Kit::new().args(["aaep", command, "--help"]).run();
        for word in ["card", "task", "gRPC", "second caller"] {
            run.exits(0).never_shows(word);
        }
    }
}

#[test]
fn explain_knows_the_ids_of_aaep_and_aap() {
    let explain = |id| Kit::new().args(["explain", id]).run();
    explain("l3-close-002")
        .exits(0)
        .says("AAEP 1.0 §5.8")
        .says("aaep producer --endpoint URL --level 3 L3-CLOSE-002");
    explain("must::subscriber::L2-SUB-001::confirms")
        .exits(0)
        .says("--connect");
    explain("L3-CLOSE-005")
        .exits(0)
        .says("Not tested")
        .never_shows("Run it");
    explain("AAP-CHAIN-002").exits(0).says("aap verify FILE");
    explain("L3-RENEG").exits(2).says("L3-RENEG-001");
}

#[test]
fn the_page_opens_with_the_failed_tests_and_marks_the_offending_value() {
    let run = test(&producer(&["--fault", "error-category"]), &[]);
    let page = run.read("reports/conformance-report.html");
    let link = page.find(r##"<a href="#L1-LIFE-011">"##).unwrap();
    assert!(link < page.find("Conformance statement").unwrap());
    assert!(page.contains(r#"id="L1-LIFE-011" open"#));
    assert!(page.contains("error_category&#34;:<mark>&#34;network&#34;</mark>"));
    assert_eq!(page.matches("<mark>").count(), 1);
    let evidence = &report(&run)["failures"][0]["evidence"][0];
    let marked = &evidence["messages"][evidence["marked_message"].as_u64().unwrap() as usize];
    assert!(marked["text"].as_str().unwrap().contains("session.errored"));
}

#[test]
fn the_page_shows_the_terms_and_the_calls_behind_a_failure_of_level_3() {
    let page = |fault: &str| {
        let run = test(&producer(&["--fault", fault]), &["--level", "3", fault]);
        run.read("reports/conformance-report.html")
    };
    assert!(page("manifest-shape").contains("<mark>&#34;all&#34;</mark>"));
    let filtered = page("exclude-filter");
    let handshake = filtered.find("subscription.accepted&#34;").unwrap();
    assert!(handshake < filtered.find("<mark>").unwrap());
}
