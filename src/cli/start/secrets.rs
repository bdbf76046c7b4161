//! Finds the secrets that a started agent has, beyond the kit's own credentials, so that neither
//! its command nor its output gives them away. Used by `start` and `rerun`.

use std::{env, sync::LazyLock};

use regress::Regex;
use url::Url;

use crate::{aaep, net::Redactor};

/// A shorter value is more likely a setting, such as `MAX_TOKEN=4096`.
const SHORTEST: usize = 8;

/// The token of a logged request. In prose, an ordinary word may follow "Bearer".
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"authorization\W{1,5}(?:bearer|basic) |bearer (?=[a-z]{0,200}[\d_.-]\w)";
    let pattern = format!(r"(?:{before})([\w.~+/=-]{{6,4000}})");
    Regex::with_flags(&pattern, "i").expect("the pattern is valid")
});

#[derive(Default)]
pub(super) struct Secrets {
    /// The run's credentials.
    pub of_run: Redactor,
    /// Kept apart, since these are guesses and must change nothing that is still to be judged.
    pub of_agent: Redactor,
}

impl Secrets {
    /// Learns those of the environment, which the agent inherits, of its command and its address.
    pub fn new(of_run: Redactor, command: &str, address: &Url) -> Self {
        let of_agent = known_to(command);
        of_agent.add(address.password().unwrap_or_default());
        Self { of_run, of_agent }
    }

    /// Also hides what only has the form of a key, such as one that the agent read from a file.
    pub fn hidden_in(&self, line: &str) -> String {
        let line = self.of_agent.text(&self.of_run.text(line));
        let mut found = aaep::secrets_in(&line, true);
        // The pattern is slow, and few lines have either word.
        let lower = line.to_ascii_lowercase();
        if lower.contains("bearer ") || lower.contains("basic ") {
            let tokens = TOKEN.find_iter(&line).filter_map(|it| it.group(1));
            found.extend(tokens.map(|span| line[span].to_owned()));
        }
        let hide = |line: String, secret: &String| line.replace(secret, Redactor::MARK);
        found.iter().rev().fold(line, hide)
    }
}

/// A command, less the secrets that are in it.
pub fn hidden_in_command(command: &str) -> String {
    known_to(command).text(command)
}

fn known_to(command: &str) -> Redactor {
    let redactor = Redactor::default();
    for (name, value) in env::vars_os() {
        add(&redactor, &name.to_string_lossy(), &value.to_string_lossy());
    }
    add_those_in(command, &redactor);
    redactor
}

/// As in `API_KEY=… agent --token …`.
fn add_those_in(command: &str, redactor: &Redactor) {
    let plain = || command.split_whitespace().map(str::to_owned).collect();
    let words = shlex::split(command).unwrap_or_else(plain);
    let mut flag = "";

    for word in &words {
        let (name, value) = word.split_once('=').unwrap_or((flag, word));
        let value = value.trim_end_matches([';', '&', '|', ')']);
        // The shell fills in a variable, whose name is no secret.
        if !value.starts_with(['$', '%', '-']) {
            add(redactor, name, value);
        }
        let is_flag = word.starts_with('-') && !word.contains('=');
        flag = if is_flag { word } else { "" };
    }
    for key in aaep::secrets_in(command, false) {
        redactor.add(&key);
    }
}

fn add(redactor: &Redactor, name: &str, value: &str) {
    let name = name.to_ascii_lowercase();
    let endings = [
        "key",
        "token",
        "secret",
        "password",
        "passwd",
        "credentials",
    ];
    // `KEY_FILE` and `TOKEN_URL` only say where a secret is.
    let places = ["file", "path", "dir", "url", "uri", "endpoint", "name"];
    let words = Vec::from_iter(name.split(['_', '-']));
    let is_secret = |word: &&str| {
        matches!(*word, "pass" | "keys") || endings.iter().any(|it| word.ends_with(it))
    };
    if words.iter().any(is_secret) && !words.last().is_some_and(|it| places.contains(it)) {
        // Output is redacted a line at a time, and a private key has many.
        let lines = value.lines().map(str::trim);
        (lines.filter(|line| line.len() >= SHORTEST)).for_each(|line| redactor.add(line));
    } else if let Ok(url) = Url::parse(value)
        && let Some(password) = url.password()
    {
        // With its neighbours, since a test database's password is often a common word.
        redactor.add(&format!("{}:{password}", url.username()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logged_request_loses_its_token() {
        let hidden = |line| Secrets::default().hidden_in(line);
        assert_eq!(
            hidden("Authorization: Bearer opensesame"),
            "Authorization: Bearer [redacted]"
        );
        assert_eq!(hidden("no bearer credentials"), "no bearer credentials");
    }

    #[test]
    fn a_command_loses_its_secrets_and_nothing_else() {
        for (command, shown) in [
            ("API_KEY='open sesame' run", "API_KEY='[redacted]' run"),
            ("TOKEN=opensesame; run", "TOKEN=[redacted]; run"),
            ("run --token opensesame -v", "run --token [redacted] -v"),
            ("DB_PASS=opensesame run", "DB_PASS=[redacted] run"),
            ("API_KEY_2=opensesame run", "API_KEY_2=[redacted] run"),
            ("run --secret=opensesame", "run --secret=[redacted]"),
            ("DB=pg://me:pw@db/x run", "DB=pg://[redacted]@db/x run"),
            ("run sk-0123456789abcdefgh", "run [redacted]"),
        ] {
            assert_eq!(hidden_in_command(command), shown);
        }
        let innocent = "API_KEY=$MY_OWN_KEY MAX_TOKEN=4096 KEY_FILE=agent.pem run --no-token --port {port} agent.py";
        assert_eq!(hidden_in_command(innocent), innocent);
    }
}
