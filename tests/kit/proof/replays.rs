//! Runs a fault's replay with the real tools, and compares what it draws with the recorded answer.

use std::{
    collections::HashMap,
    env,
    fs::{self, File},
    process::{Command, Stdio},
    slice,
    sync::LazyLock,
    thread,
    time::{Duration, Instant},
};

use regress::Regex;
use serde_json::{Value, json};

use super::marks::{header, judged, marked_message, text};
use crate::support::Run;

/// A script cannot time its calls as the kit does, so a miss is tried again, and then the fault's
/// next failure. Each transport has faults of its own, for which there is no other.
const TRIES: [usize; 3] = [0, 0, 1];
/// As text, and in base64.
const WITHHELD: [&str; 2] = ["[withheld]", "W3dpdGhoZWxkXQ=="];
const GRPC_CODES: &str = "OK Canceled Unknown InvalidArgument DeadlineExceeded NotFound AlreadyExists \
    PermissionDenied ResourceExhausted FailedPrecondition Aborted OutOfRange Unimplemented Internal \
    Unavailable DataLoss Unauthenticated";

#[derive(Clone, Debug, PartialEq)]
pub enum Replayed {
    ByCommand,
    ByScript,
    /// The report says why.
    Impossible,
    ToolMissing,
    NotTried,
    Missed(String),
}

static TOOLS: LazyLock<[bool; 2]> = LazyLock::new(|| {
    ["curl", "grpcurl"].map(|tool| Command::new(tool).arg("--version").output().is_ok())
});

fn has_tools(code: &str) -> bool {
    TOOLS[0] && (TOOLS[1] || !code.contains("grpcurl "))
}

/// Replays one of these failures while the agent is up. `turn` spreads the faults over the transports.
pub fn replay(run: &Run, failures: &[&Value], kit_flags: &[String], turn: usize) -> Replayed {
    let code = |failure: &Value| match failure["replay_script"].as_str() {
        Some(name) => run.read(&format!("reports/{name}")),
        None => text(failure, "replay").to_owned(),
    };
    let possible = Vec::from_iter(failures.iter().filter(|it| it["no_replay"].is_null()));
    let runnable = Vec::from_iter(possible.iter().filter(|it| has_tools(&code(it))));
    if possible.is_empty() {
        return Replayed::Impossible;
    } else if runnable.is_empty() {
        return Replayed::ToolMissing;
    }
    let mut problem = String::new();
    for next in TRIES {
        let failure = runnable[(turn + next) % runnable.len()];
        let code = code(failure);
        let output = shell(run, &code, kit_flags);
        match compare(failure, &code, &output) {
            Ok(()) if failure["replay_script"].is_string() => return Replayed::ByScript,
            Ok(()) => return Replayed::ByCommand,
            Err(why) => {
                let steps = code.split("\n}\n").next().unwrap();
                let end = &output[output.ceil_char_boundary(output.len().saturating_sub(1200))..];
                problem = format!("{why:.3000}\n{steps}\n{end}");
            }
        }
    }
    Replayed::Missed(problem)
}

/// What the code prints in the run's folder, and then the variables that it set.
fn shell(run: &Run, code: &str, kit_flags: &[String]) -> String {
    let secrets = kit_flags.windows(2).filter_map(|pair| {
        let name = pair[0].strip_prefix("--")?.replace('-', "_").to_uppercase();
        Some((format!("TCK_{name}"), &pair[1]))
    });
    let log = File::create(run.path("replay.log")).unwrap();
    fs::write(run.path("replay.sh"), code).unwrap();
    // Its progress meter would land in the middle of an answer.
    fs::write(run.path(".curlrc"), "silent\nshow-error\n").unwrap();
    let mut child = Command::new("sh")
        .args([
            "-ac",
            ". ./replay.sh; printf '\\n-- variables\\n'; env | grep '^[a-z]*[0-9][0-9]*='",
        ])
        .current_dir(run.path(""))
        .env_clear()
        .envs(env::var_os("PATH").map(|path| ("PATH", path)))
        .env("CURL_HOME", run.path(""))
        .envs(secrets)
        .stdin(Stdio::null())
        .stdout(log.try_clone().unwrap())
        .stderr(log)
        .spawn()
        .unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(20));
    }
    child.kill().ok();
    child.wait().unwrap();
    String::from_utf8_lossy(&fs::read(run.path("replay.log")).unwrap()).into_owned()
}

/// What curl printed, in the form of a recorded exchange.
fn from_curl(printed: &str, streamed: bool) -> Value {
    let printed = printed.replace("\r\n", "\n");
    let (head, body) = printed.split_once("\n\n").unwrap_or((&printed, ""));
    let status = head
        .split_whitespace()
        .nth(1)
        .and_then(|it| it.parse::<u64>().ok());
    let headers = head.lines().filter_map(|line| line.split_once(':'));
    let headers = Vec::from_iter(headers.map(|(name, value)| [name, value.trim()]));
    let events = body.lines().filter_map(|line| line.strip_prefix("data:"));
    let events = Vec::from_iter(events.map(|data| json!({"data": data.trim()})));
    let body = if streamed { "" } else { body.trim() };
    json!({"response": {"status": status, "headers": headers, "body": body}, "events": events})
}

fn from_grpcurl(printed: &str, streamed: bool) -> Value {
    let values = |text| {
        let all = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        Vec::from_iter(all.map_while(Result::ok))
    };
    let (messages, error) = printed.split_once("ERROR:").unwrap_or((printed, ""));
    let field = |name| {
        error
            .lines()
            .find_map(|line| line.trim().strip_prefix(name))
    };
    let name = field("Code: ").unwrap_or("OK");
    let code = GRPC_CODES
        .split_whitespace()
        .position(|it| it == name)
        .unwrap();
    let mut headers = vec![json!(["grpc-status", code.to_string()])];
    let message = field("Message: ").map(|it| json!(["grpc-message", it]));
    headers.extend(message);
    let details = Vec::from_iter(error.split(")\t").skip(1).flat_map(values));
    let (mut body, mut events) = (String::new(), Vec::new());
    match values(messages).as_slice() {
        [message] if !streamed => body = message.to_string(),
        all => events.extend(all.iter().map(|it| json!({"data": it.to_string()}))),
    }
    if !details.is_empty() {
        headers.push(json!(["grpc-status-details-bin", ""]));
        body = json!({ "details": details }).to_string();
    }
    json!({"response": {"status": 200, "headers": headers, "body": body}, "events": events})
}

static ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{12}(?![0-9a-f])")
        .unwrap()
});
static TIME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d(\.\d+)?").unwrap());

/// The text with a name for each ID of `names`, and without what else differs from run to run.
fn general(text: &str, names: &HashMap<&str, &str>) -> String {
    let (mut out, mut done) = (String::new(), 0);
    for found in ID.find_iter(text) {
        out += &text[done..found.start()];
        out += names.get(&text[found.range()]).unwrap_or(&"ID");
        done = found.end();
    }
    TIME.replace_all(&(out + &text[done..]), "DATE$1TIME")
}

/// In one order of keys and spelling of numbers, and without the tokens of pages.
fn canonical(value: &Value) -> String {
    let mut value = value.clone();
    for pointer in ["/nextPageToken", "/result/nextPageToken"] {
        if let Some(token) = value.pointer_mut(pointer).filter(|it| **it != "") {
            *token = "TOKEN".into();
        }
    }
    serde_json_canonicalizer::to_string(&value).unwrap()
}

/// What a mark points at, and the status that it came with.
fn at_mark(exchange: &Value, mark: &Value) -> (String, Value) {
    let message = judged(exchange);
    let grpc_status = header(message, "grpc-status").filter(|code| *code != "0");
    let status = format!("{} {grpc_status:?}", message["status"]);
    let parsed = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| json!(text.trim()));
    let value = match text(mark, "part") {
        "status" => Value::Null,
        "header" => json!(header(message, text(mark, "name")).filter(|it| !it.is_empty())),
        "end" => {
            let events = exchange["events"].as_array().into_iter().flatten();
            events.map(|event| parsed(text(event, "data"))).collect()
        }
        _ => {
            let json = parsed(marked_message(exchange, mark));
            let value = json.pointer(text(mark, "pointer"));
            match (value, &mark["missing"]) {
                (None, _) => json!("no such place"),
                (Some(value), Value::Null) => value.get("tasks").unwrap_or(value).clone(),
                (Some(value), Value::String(key)) => json!({ "has": value.get(key) }),
                (Some(value), index) => {
                    json!({ "has": value.get(index.as_u64().unwrap() as usize) })
                }
            }
        }
    };
    (status, value)
}

static LISTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"/(tasks|configs)/\d+").unwrap());

fn is_in_listing(mark: &Value) -> bool {
    LISTED.find(text(mark, "pointer")).is_some()
}

/// The tasks of a listing that have an ID of the script's, and how many others there are.
/// Those are left over from other trials, and have moved on since.
fn listed(tasks: &[Value], names: &HashMap<&str, &str>) -> (Vec<String>, usize) {
    let own = tasks.iter().map(canonical);
    let own = own.filter(|task| general(task, names) != general(task, &HashMap::new()));
    let own = Vec::from_iter(own.map(|task| general(&task, names)));
    let others = tasks.len() - own.len();
    (own, others)
}

fn compare(failure: &Value, code: &str, output: &str) -> Result<(), String> {
    let (output, variables) = output
        .rsplit_once("\n-- variables\n")
        .ok_or("it did not end")?;
    let is_script = failure["replay_script"].is_string();
    let (answer, verdict) = match output.rsplit_once("-- answer ").filter(|_| is_script) {
        Some((_, last)) => (last
            .split_once('\n')
            .and_then(|(_, it)| it.rsplit_once("\n\n")))
        .ok_or("no verdict")?,
        None => (output, ""),
    };
    let line = |name: &str| {
        verdict
            .lines()
            .find_map(|line| Some(line.strip_prefix(name)?.trim()))
    };
    let still_open = answer.contains("(still open");
    let answer = answer.split("(still open").next().unwrap();
    let (recorded, mark) = (&failure["exchange"], &failure["mark"]);
    let (status, body) = (
        &recorded["response"]["status"],
        text(&recorded["response"], "body"),
    );
    let is_undecoded = body.starts_with("(protobuf") || body.starts_with(WITHHELD[0]);
    if recorded["wire"] == "grpc" && (*status != 200 || is_undecoded) {
        // grpcurl prints its own complaint in place of an answer that is not gRPC.
        let complaint = if *status == 200 {
            "unmarshal".into()
        } else {
            status.to_string()
        };
        return answer
            .contains(&complaint)
            .then_some(())
            .ok_or(format!("no {complaint}"));
    }
    let streamed = recorded["events"].is_array();
    let replayed = match text(recorded, "wire") {
        "grpc" => from_grpcurl(answer, streamed),
        _ => from_curl(answer, streamed),
    };

    // Each variable of the script has the run's value in a comment.
    let old = code.lines().filter_map(|line| {
        let (assignment, was) = line.rsplit_once(" # was ")?;
        Some((was, assignment.trim().split_once('=')?.0))
    });
    let old: HashMap<_, _> = old.collect();
    let new = variables.lines().filter_map(|line| line.split_once('='));
    let new: HashMap<_, _> = new.map(|(name, value)| (value, name)).collect();
    let ((status, value), (new_status, new_value)) =
        (at_mark(recorded, mark), at_mark(&replayed, mark));
    let same = |what: &str, before: String, now: String| match before == now {
        true => Ok(()),
        false => Err(format!(
            "{what} at {mark} was {before:.1200}\nand is {now:.1200}"
        )),
    };
    // curl holds back the head of an answer until some of its body comes.
    if !(still_open && answer.is_empty()) {
        same("the status", status, new_status)?;
    }
    let is_like = |now: &Value| match (&value, now) {
        (Value::Array(before), Value::Array(now))
            if ["", "/result", "/tasks", "/result/tasks"].contains(&text(mark, "pointer")) =>
        {
            let ((own, others), (new_own, new_others)) = (listed(before, &old), listed(now, &new));
            own == new_own && others <= new_others && before.is_empty() == now.is_empty()
        }
        (Value::Object(_), Value::Object(_))
            if text(failure, "at").ends_with(']') && is_in_listing(mark) =>
        {
            listed(slice::from_ref(&value), &old) == listed(slice::from_ref(now), &new)
        }
        // A count of all tasks has grown since, and has only to be wrong in the same way.
        (Value::Number(before), Value::Number(now)) if failure["at"] == "totalSize" => {
            let right = text(failure, "expected")
                .split(',')
                .next()
                .unwrap()
                .parse()
                .ok();
            before == now || (right.is_some() && right < before.as_u64() && right < now.as_u64())
        }
        _ => general(&canonical(&value), &old) == general(&canonical(now), &new),
    };
    // Unless the script points at one value, the wrong one may be anywhere in a listing.
    let may_move = is_in_listing(mark) && line("got ").is_none_or(|got| got.starts_with("answer "));
    let mut elsewhere = (0..100).filter(|_| may_move).map(|index| {
        let mut moved = mark.clone();
        let pointer = LISTED.replace(text(mark, "pointer"), &format!("/$1/{index}"));
        moved["pointer"] = pointer.into();
        at_mark(&replayed, &moved).1
    });
    // A replay shows what the report withholds of a task that the run did not create.
    let is_withheld = WITHHELD.iter().any(|it| value.to_string().contains(it));
    if !is_withheld && !is_like(&new_value) && !elsewhere.any(|it| is_like(&it)) {
        same(
            "the value",
            general(&canonical(&value), &old),
            general(&canonical(&new_value), &new),
        )?;
    }
    if mark["part"] == "end" {
        let was_open = text(recorded, "note").contains("hung up");
        same("being open", was_open.to_string(), still_open.to_string())?;
    }
    if !is_script {
        return Ok(());
    }
    let (expected, printed) = (
        text(failure, "expected"),
        line("expected ").ok_or("no expectation")?,
    );
    // A script cuts a long sentence, and spells out a line separator.
    let [before, now] = [(expected, &old), (printed, &new)].map(|(sentence, names)| {
        format!(
            "{:.200}",
            general(sentence, names).replace('\u{2028}', "\\u2028")
        )
    });
    same("the expectation", before, now)?;
    let order = |sentence: &str, value: &Value| {
        let time = &sentence[TIME.find(sentence)?.range()];
        let value = value.as_str()?;
        Some(time.cmp(&value[TIME.find(value)?.range()]))
    };
    let (before, now) = (order(expected, &value), order(printed, &new_value));
    same(
        "the order of times",
        format!("{before:?}"),
        format!("{now:?}"),
    )?;
    match line("got ").ok_or("no value")? {
        got if got.starts_with("answer ") || mark["part"] != "body" => Ok(()),
        "nothing" if !mark["missing"].is_null() => Ok(()),
        got => same("the value printed", new_value.to_string(), got.to_owned()),
    }
}
