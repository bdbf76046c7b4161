//! The commands that the README and the first pages of the manual show work, and their links lead
//! somewhere.

use std::{fs, path::Path};

use crate::support::{Kit, Server};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const README: &str = include_str!("../../README.md");
const PAGES: [&str; 2] = [
    include_str!("../../docs/getting-started.md"),
    include_str!("../../docs/migrating.md"),
];

fn blocks<'a>(page: &'a str, language: &str) -> Vec<Vec<&'a str>> {
    let fenced = page.split("```").skip(1).step_by(2);
    let bodies = fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    bodies.map(|body| body.trim().lines().collect()).collect()
}

/// The arguments of a line that starts the kit. The harness behind `cargo test` is the same program.
fn arguments(line: &str) -> Option<Vec<String>> {
    let starts = ["agent-tck ", "cargo test -- ", "cargo run -- "];
    let text = starts.iter().find_map(|start| line.strip_prefix(start))?;
    shlex::split(text.trim_end_matches('&'))
}

/// Starts the agent of a `serve` command, on a free port.
fn serve(words: &[String]) -> Server {
    let words = words.iter().map(|it| if it == "9999" { "0" } else { it });
    Server::start(&Vec::from_iter(words))
}

fn aimed_at(agent: &Server, words: &[String]) -> Vec<String> {
    let address = agent.url.trim_start_matches("http://");
    let aim = |word: &String| word.replace("localhost:9999", address);
    words.iter().map(aim).collect()
}

#[test]
fn every_command_of_the_readme_runs() {
    let mut shown = String::new();
    for block in blocks(README, "sh") {
        let (mut agent, mut is_faulty) = (Server::reference(&[]), false);
        for line in block {
            match arguments(line) {
                // This test is part of that command.
                None if line.split_whitespace().eq(["make", "test"]) => {
                    assert!(include_str!("../../Makefile").contains("\ntest:"));
                }
                // interop/install runs the paths of Getting started, which need an agent's project.
                _ if line.contains(" install ") || line.contains("--start") => {
                    let mut commands = line.split("# or: ").map(str::trim);
                    assert!(commands.all(|it| PAGES[0].contains(it)), "{line}");
                }
                None => panic!("this test does not know how to run {line:?}"),
                Some(words) if words[0] == "serve" => (agent, is_faulty) = (serve(&words), true),
                Some(words) => {
                    let run = Kit::new().args(aimed_at(&agent, &words)).run();
                    run.exits((is_faulty && line.contains("--sut-host")).into());
                    shown += &run.stdout;
                }
            }
        }
    }
    for line in &blocks(README, "text")[0][..3] {
        assert!(shown.contains(line), "no {line:?} in:\n{shown}");
    }
}

#[test]
fn the_commands_of_the_first_pages_work() {
    let agent = Server::reference(&[]);
    let mut last = Kit::new().args(["--version"]).run();
    let mut runs = 0;
    let lines = PAGES.map(|page| blocks(page, "sh")).concat().concat();
    for mut words in lines.into_iter().filter_map(arguments) {
        let is_local = words.iter().any(|word| word.contains("localhost:9999"));
        match words[0].as_str() {
            "--start" => continue,
            "serve" => {
                serve(&words);
                continue;
            }
            // A few trials show that the flags work. Other tests run them all.
            flag if is_local && flag.starts_with("--") => words.push("CORE-GET-001".into()),
            "--list" | "explain" | "codegen" | "schema" => {}
            // It needs the reader's own agent or files.
            _ => continue,
        }
        last = last.then().args(aimed_at(&agent, &words)).run();
        last.exits(0);
        runs += 1;
    }
    assert!(runs >= 8, "only {runs} commands were found");
}

#[test]
fn every_link_between_pages_resolves() {
    let pages = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let pages = pages.map(|page| page.unwrap().path());
    for page in pages.chain([Path::new(ROOT).join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(
                page.with_file_name(target).exists(),
                "{page:?} links to {target}"
            );
        }
    }
}
