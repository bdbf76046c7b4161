//! Builds the `curl` or `grpcurl` command that a report shows for sending a request again.

use std::{collections::BTreeSet, path::Path};

use super::shell::{printf, quote};
use crate::engine::{
    Exchange, Failure, Replay, ReplaySetup, Request, RunResult, Wire, text::first_unprintable,
};

/// How a redacted secret starts. It goes on as `]`, or as `:TCK_NAME]` to name its variable.
const REDACTED: &str = "[redacted";
/// An agent can echo a mark of its own making, so no variable but the kit's is ever expanded.
const VARIABLE_PREFIX: &str = "TCK_";
/// Systems limit the length of one argument; a pipe has no limit.
const LONGEST_ARGUMENT: usize = 32 * 1024;

/// What a script sends in place of the recorded request, as shell words.
pub(super) struct Words {
    /// The URL or, for gRPC, the host and port.
    pub address: String,
    pub body: String,
}

/// What a report gives as a failure's replay.
pub(super) enum Advice {
    Command(String),
    /// Why there is none, and what to do.
    Words(String),
}

pub(super) fn advice(run: &RunResult, failure: &Failure) -> Option<Advice> {
    Some(match &failure.replay {
        Replay::Command => Advice::Command(command_in(run, failure.exchange.as_deref()?)?),
        Replay::Script(name) => {
            let path = run.replay.report_dir.join(name);
            let end_of_flags = if path.to_string_lossy().starts_with('-') {
                "-- "
            } else {
                ""
            };
            Advice::Command(format!(
                "sh {end_of_flags}{}",
                quote(&path.to_string_lossy())
            ))
        }
        Replay::Impossible(why) => Advice::Words(format!("none, since {why}; use rerun")),
    })
}

/// With the run's certificates, and the descriptor set that lies beside its reports.
pub fn command_in(run: &RunResult, exchange: &Exchange) -> Option<String> {
    let flags = if exchange.events.is_empty() {
        ""
    } else {
        " -N"
    };
    command(run, exchange, None, flags)
}

pub(super) fn script_command(run: &RunResult, exchange: &Exchange, words: Words) -> Option<String> {
    command(run, exchange, Some(words), " -gsSN")
}

fn command(
    run: &RunResult,
    exchange: &Exchange,
    words: Option<Words>,
    curl_flags: &str,
) -> Option<String> {
    let mut names = run.attachments.iter().map(|(name, _)| name);
    let protoset = names.find(|name| name.ends_with(".protoset"));
    let protoset = protoset.map(|name| run.replay.report_dir.join(name));
    let tls = match exchange.request.url.split_once("://")?.0 {
        "http" => None,
        "https" => Some(&run.replay),
        _ => return None,
    };
    match exchange.wire {
        Wire::Http => Some(curl(&exchange.request, words, curl_flags, tls)),
        Wire::Grpc => grpcurl(&exchange.request, words, tls, protoset.as_deref()),
        Wire::Inbound | Wire::Socket => None,
    }
}

fn curl(request: &Request, words: Option<Words>, flags: &str, tls: Option<&ReplaySetup>) -> String {
    let Request {
        method,
        url,
        headers,
        body,
    } = request;
    let mut line = Line::new(if method == "HEAD" {
        "curl -I"
    } else {
        "curl -i"
    });
    line.0 += flags;
    let implied = if body.is_empty() { "GET" } else { "POST" };
    if method != implied && method != "HEAD" {
        line.option("-X", &quote(method));
    }
    line.certificates(tls, ["--cacert", "--cert", "--key"]);
    for (name, value) in headers.iter() {
        match name.to_ascii_lowercase().as_str() {
            "content-length" | "connection" | "user-agent" => {}
            "accept" if value == "*/*" => {}
            "accept-encoding" if value == "identity" => {}
            "accept-encoding" => line.flag("--compressed"),
            // curl takes `Name:` as an order to send no such header.
            _ if value.is_empty() => line.option("-H", &quote(&format!("{name};"))),
            _ => line.header(name, value),
        }
    }
    if !body.is_empty() {
        if headers.get("content-type").is_none() {
            line.option("-H", "Content-Type:");
        }
        line.body(body, words.as_ref(), "--data-raw", "--data-binary @-");
    } else if matches!(method.as_str(), "POST" | "PUT" | "PATCH") {
        line.option("-H", "'Content-Length: 0'");
    }
    if words.is_none() && url.contains(['[', '{']) {
        line.flag("-g");
    }
    if url.contains("/./") || url.contains("/../") {
        line.flag("--path-as-is");
    }
    line.flag(&words.map_or_else(|| url_word(url), |words| words.address));
    line.0
}

pub(super) fn url_word(url: &str) -> String {
    with_variables(url, "TCK_API_KEY")
}

/// The host and port. None if grpcurl would read them as a flag.
pub(super) fn grpc_address(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    let host = rest.split_once('/')?.0;
    let port = match scheme {
        _ if host.contains(':') && !host.ends_with(']') => "",
        "https" => ":443",
        _ => ":80",
    };
    (!host.starts_with('-')).then(|| format!("{host}{port}"))
}

fn grpcurl(
    request: &Request,
    words: Option<Words>,
    tls: Option<&ReplaySetup>,
    protoset: Option<&Path>,
) -> Option<String> {
    let (address, method) = (
        grpc_address(&request.url)?,
        request.url.splitn(4, '/').nth(3)?,
    );
    // grpcurl can send only what it can encode.
    let is_message = request.body.starts_with('{')
        && serde_json::from_str::<serde::de::IgnoredAny>(&request.body).is_ok();
    if !is_message {
        return None;
    }
    let mut line = Line::new(if tls.is_some() {
        "grpcurl"
    } else {
        "grpcurl -plaintext"
    });
    line.certificates(tls, ["-cacert", "-cert", "-key"]);
    line.path("-protoset", protoset);
    for (name, value) in request.headers.iter() {
        let lower = name.to_ascii_lowercase();
        let is_framing = matches!(lower.as_str(), "content-type" | "te" | "user-agent");
        if !is_framing && !lower.starts_with("grpc-") {
            line.header(name, value);
        }
    }
    line.body(&request.body, words.as_ref(), "-d", "-d @");
    line.flag(&words.map_or_else(|| quote(&address), |words| words.address));
    line.flag(&quote(method));
    Some(line.0)
}

/// A command line so far.
struct Line(String);

impl Line {
    fn new(start: &str) -> Self {
        Self(start.to_owned())
    }

    fn flag(&mut self, word: &str) {
        self.0.push(' ');
        self.0.push_str(word);
    }

    fn option(&mut self, flag: &str, word: &str) {
        self.flag(flag);
        self.flag(word);
    }

    fn path(&mut self, flag: &str, path: Option<&Path>) {
        if let Some(path) = path {
            self.option(flag, &quote(&path.to_string_lossy()));
        }
    }

    fn certificates(&mut self, tls: Option<&ReplaySetup>, [ca, cert, key]: [&str; 3]) {
        let Some(tls) = tls else { return };
        self.path(ca, tls.ca_file.as_deref());
        self.path(cert, tls.client_cert.as_deref());
        // Without a file of its own, the key is in the certificate's.
        self.path(
            key,
            tls.client_key.as_deref().or(tls.client_cert.as_deref()),
        );
    }

    fn header(&mut self, name: &str, value: &str) {
        let text = format!("{name}: {value}");
        if !value.contains(REDACTED) {
            return self.option("-H", &quote(&text));
        }
        let variable = if value.starts_with("Bearer ") {
            "BEARER".to_owned()
        } else {
            name.to_ascii_uppercase()
                .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        };
        self.option(
            "-H",
            &with_variables(&text, &format!("{VARIABLE_PREFIX}{variable}")),
        );
    }

    fn body(&mut self, body: &str, words: Option<&Words>, inline: &str, piped: &str) {
        if let Some(words) = words {
            self.option(inline, &words.body);
        } else if body.len() > LONGEST_ARGUMENT || first_unprintable(body).is_some() {
            self.0 = format!("{} | {} {piped}", printf(body), self.0);
        } else {
            self.option(inline, &quote(body));
        }
    }
}

/// One shell word in which each redacted secret is a variable. An unset one stops the command.
fn with_variables(text: &str, unnamed: &str) -> String {
    let (mut word, mut literal, mut rest) = (String::new(), String::new(), text);
    while let Some((before, after)) = rest.split_once(REDACTED) {
        literal.push_str(before);
        rest = after;
        let Some((variable, after)) = variable_of(after, unnamed) else {
            literal.push_str(REDACTED);
            continue;
        };
        word.push_str(&format!("{}\"${{{variable}:?}}\"", quote(&literal)));
        literal.clear();
        rest = after;
    }
    literal.push_str(rest);
    if word.is_empty() || !literal.is_empty() {
        word.push_str(&quote(&literal));
    }
    word
}

/// The variables for secrets that these commands read.
pub(super) fn variables_in(commands: &str) -> BTreeSet<&str> {
    let names = commands.split("\"${").skip(1);
    let names = names.filter_map(|rest| Some(rest.split_once(":?}\"")?.0));
    let is_plain = |name: &str| {
        name.chars()
            .all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
    };
    (names.filter(|name| name.starts_with(VARIABLE_PREFIX) && is_plain(name))).collect()
}

/// The variable for the mark whose end `text` starts with, and what follows the mark.
fn variable_of<'a>(text: &'a str, unnamed: &'a str) -> Option<(&'a str, &'a str)> {
    if let Some(after) = text.strip_prefix(']') {
        return Some((unnamed, after));
    }
    let text = text.strip_prefix(':')?;
    let after = text.trim_start_matches(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
    let name = &text[..text.len() - after.len()];
    let after = after.strip_prefix(']')?;
    name.starts_with(VARIABLE_PREFIX).then_some((name, after))
}
