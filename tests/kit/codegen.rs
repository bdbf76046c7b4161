//! `agent-tck codegen`, as an SDK's maintainer uses it.

use crate::support::Kit;

const PRODUCER: &str = "tck/src/main/java/org/a2aproject/sdk/sut/TckAgentCardProducer.java";

fn codegen(arguments: &str) -> Kit {
    Kit::new().args(["codegen"]).args(arguments.split(' '))
}

fn feature(prefix: &str, step: &str) -> String {
    format!(
        "Feature: F\n  Scenario: S\n    When a message is received with prefix \"{prefix}\"\n    Then {step}\n"
    )
}

#[test]
fn own_behaviours_add_to_the_builtin_ones_and_replace_them() {
    let run = codegen("--target a2a-go --out sut --behaviors mine")
        .file("mine/a.feature", feature("greet", "complete the task"))
        .file(
            "mine/b.feature",
            feature(
                "tck-complete-task",
                "complete the task with the message \"mine\"",
            ),
        )
        .run();
    run.exits(0).says("go run");
    let code = run.read("sut/behaviors.go");
    assert!(
        code.contains("\"greet\"") && code.contains("\"tck-cancel\"") && code.contains("\"mine\"")
    );
    assert!(!code.contains("Hello from TCK"));
}

#[test]
fn an_unknown_step_is_placed_and_nothing_is_written() {
    let run = codegen("--target a2a-js --out sut --behaviors a.feature")
        .file("a.feature", feature("p", "complete teh task"))
        .run();
    run.exits(2)
        .says("a.feature:4: unknown step")
        .says("the nearest known step is: complete the task");
    assert!(!run.path("sut").exists());
}

#[test]
fn a_java_module_keeps_its_pom_and_its_hand_written_code() {
    let into = |producer| {
        let kit = codegen("--target a2a-java --out tck --into-module");
        kit.file("tck/pom.xml", "<project/>")
            .file(PRODUCER, producer)
            .run()
    };
    let run = into("/** Generated from Gherkin scenarios. */");
    run.exits(0);
    assert!(run.read(PRODUCER).contains("@PublicAgentCard"));
    assert_eq!(run.read("tck/pom.xml"), "<project/>");
    assert!(!run.path("tck/README.md").exists());

    let run = into("class Mine {}");
    run.exits(2).says("TckAgentCardProducer.java");
    assert_eq!(run.read(PRODUCER), "class Mine {}");

    codegen("--target a2a-java --out tck --into-module")
        .run()
        .exits(2)
        .says("has no pom.xml");
}

#[test]
fn the_java_sdk_version_comes_from_the_environment() {
    let with = |version| {
        codegen("--target a2a-java --out sut")
            .env("A2A_JAVA_SDK_VERSION", version)
            .run()
    };
    assert!(
        with("9.9-SNAPSHOT")
            .read("sut/pom.xml")
            .contains("<a2a-java-sdk.version>9.9-SNAPSHOT<")
    );
    with("1</a>").exits(2).says("A2A_JAVA_SDK_VERSION");
}
