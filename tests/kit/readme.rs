//! The README's commands work, and the manual's links lead somewhere.

use std::{fs, path::Path};

use crate::support::{Kit, Server};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const README: &str = include_str!("../../README.md");

fn blocks(language: &str) -> Vec<Vec<&'static str>> {
    let fenced = README.split("```").skip(1).step_by(2);
    let bodies = fenced.filter_map(|block| block.strip_prefix(language));
    bodies.map(|body| body.trim().lines().collect()).collect()
}

#[test]
fn every_command_runs() {
    let mut shown = String::new();
    for block in blocks("sh") {
        let mut agent = Server::reference(&[]);
        let mut expected = 0;
        for line in block {
            let address = agent.url.trim_start_matches("http://");
            let line = line.replace("localhost:9999", address);
            let words: Vec<_> = line.split_whitespace().collect();
            match words.as_slice() {
                // This test is part of that command.
                ["make", "test"] => assert!(include_str!("../../Makefile").contains("\ntest:")),
                ["agent-tck", "serve", "--port", "9999", flags @ .., "&"] => {
                    agent = Server::reference(flags);
                    expected = 1;
                }
                // The harness behind `cargo test` is the same program.
                ["cargo", "test", "--", args @ ..] | ["agent-tck", args @ ..] => {
                    let run = Kit::new().args(args).run();
                    run.exits(if line.contains("--sut-host") {
                        expected
                    } else {
                        0
                    });
                    shown += &run.stdout;
                }
                _ => panic!("this test does not know how to run {line:?}"),
            }
        }
    }
    for line in &blocks("text")[0][..3] {
        assert!(shown.contains(line), "no {line:?} in:\n{shown}");
    }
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
