//! The commands that the README and the first pages of the manual show for a local agent.

use crate::support::{Kit, Server};

const PAGES: [&str; 3] = [
    include_str!("../../README.md"),
    include_str!("../../docs/getting-started.md"),
    include_str!("../../docs/migrating.md"),
];

/// The arguments of each command in a page's shell blocks that starts the kit.
fn commands(page: &str) -> Vec<Vec<String>> {
    let blocks = page.split("```sh\n").skip(1);
    let lines = blocks.flat_map(|block| block.lines().take_while(|line| *line != "```"));
    let arguments = lines.filter_map(|line| {
        let starts = ["agent-tck ", "cargo test -- ", "cargo run -- "];
        starts.iter().find_map(|start| line.strip_prefix(start))
    });
    arguments.map(|text| shlex::split(text).unwrap()).collect()
}

#[test]
fn the_commands_shown_work() {
    let agent = Server::reference(&[]);
    let address = agent.url.trim_start_matches("http://");
    let mut last = Kit::new().args(["--version"]).run();
    let mut runs = 0;
    for mut words in PAGES.into_iter().flat_map(commands) {
        let has = |words: &[String], part: &str| words.iter().any(|word| word.contains(part));
        if words[0] == "serve" {
            let free_port = words
                .iter()
                .map(|word| if word == "9999" { "0" } else { word });
            Server::start(&free_port.filter(|word| *word != "&").collect::<Vec<_>>());
            continue;
        }
        if has(&words, "localhost:9999") && words[0].starts_with("--") {
            // A few trials show that the flags work. Other tests run them all.
            words.push("CORE-GET-001".into());
        } else if !["--list", "explain", "codegen", "schema"].contains(&words[0].as_str()) {
            // It needs the reader's own agent or files.
            continue;
        }
        let words = words
            .iter()
            .map(|word| word.replace("localhost:9999", address));
        last = last.then().args(words).run();
        last.exits(0);
        runs += 1;
    }
    assert!(runs >= 10, "only {runs} commands were found");
}
