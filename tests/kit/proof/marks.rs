//! Holds the mark of each failure to what the failure says, with none of the kit's code.

use serde_json::Value;

/// What `at` says when it means an answer as a whole.
const WHOLE: [&str; 8] = [
    "",
    "body",
    "response",
    "error",
    "route",
    "operation",
    "query",
    "end of stream",
];

pub fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

/// The answer or, of a webhook call, the request.
pub fn judged(exchange: &Value) -> &Value {
    &exchange[if exchange["wire"] == "inbound" {
        "request"
    } else {
        "response"
    }]
}

pub fn header<'a>(message: &'a Value, name: &str) -> Option<&'a str> {
    let mut pairs = message["headers"].as_array()?.iter();
    let named = |pair: &&Value| pair[0].as_str().unwrap().eq_ignore_ascii_case(name);
    pairs.find(named)?[1].as_str()
}

/// The text of the body or event that a mark points into.
pub fn marked_message<'a>(exchange: &'a Value, mark: &Value) -> &'a str {
    match mark["event"].as_u64() {
        Some(index) => text(&exchange["events"][index as usize], "data"),
        None => text(judged(exchange), "body"),
    }
}

fn letters(text: &str) -> String {
    let kept = text.chars().filter(|c| c.is_alphanumeric());
    kept.collect::<String>().to_lowercase()
}

/// Whether a failure has the mark that it should. Only one without an exchange has none.
pub fn is_right(failure: &Value) -> bool {
    let (exchange, mark) = (&failure["exchange"], &failure["mark"]);
    let (at, got) = (text(failure, "at"), text(failure, "got"));
    let message = judged(exchange);
    let is_refusal = message["status"].as_u64() >= Some(300)
        || text(message, "body").contains(r#""error":{"#)
        || header(message, "grpc-status").is_some_and(|code| code != "0");
    // A failure of the card can show in the answer of an interface that the card names.
    let is_about_all = WHOLE.contains(&at) || (is_refusal && at == "supportedInterfaces");
    match text(mark, "part") {
        "" => exchange.is_null(),
        "method" => exchange["request"]["method"] == got,
        "status" => got.contains(&message["status"].to_string()) || (is_about_all && is_refusal),
        "header" => {
            let name = text(mark, "name");
            let value = header(message, name);
            let is_named = match name {
                "grpc-status" => is_about_all && is_refusal || at.ends_with("status"),
                "grpc-message" => at == "error.message",
                "grpc-status-details-bin" => at.contains("details"),
                _ => at.to_lowercase().ends_with(name),
            };
            is_named && mark["missing"] == value.is_none()
        }
        "end" => {
            let count = exchange["events"].as_array().map_or(0, Vec::len);
            let is_empty = count == 0 && text(message, "body").is_empty();
            let series = ["events", "deliveries", "stream", "connection", "duration"];
            is_empty
                || series.contains(&at.split("[*]").next().unwrap())
                || at == format!("events[{count}]")
        }
        _ => is_right_in_body(failure, is_about_all),
    }
}

fn is_right_in_body(failure: &Value, is_about_all: bool) -> bool {
    let (mark, at, got) = (&failure["mark"], text(failure, "at"), text(failure, "got"));
    let pointer = text(mark, "pointer");
    let message = marked_message(&failure["exchange"], mark);
    let mut at = at.split("[*]").next().unwrap().to_owned();
    if at.starts_with("events[") || at.starts_with("deliveries[") {
        let (series, rest) = at.split_once(']').unwrap();
        if !mark["event"].is_null() && series != format!("events[{}", mark["event"]) {
            return false;
        }
        at = rest.to_owned();
    }
    let Ok(json) = serde_json::from_str::<Value>(message) else {
        return pointer.is_empty() && !message.is_empty() && (is_about_all || at.is_empty());
    };
    let Some(value) = json.pointer(pointer) else {
        return false;
    };
    if is_about_all {
        return ["", "/result", "/error"].contains(&pointer) && mark["missing"].is_null();
    }
    // gRPC details are recorded apart from the status, and JSON-RPC calls them data.
    let named = letters(
        &at.replace("status.details", "details")
            .replace("error.details", "details"),
    );
    let missing = &mark["missing"];
    let lacked = missing
        .as_str()
        .map(str::to_owned)
        .or(missing.as_u64().map(|it| it.to_string()));
    let path = format!("{pointer}/{}", lacked.unwrap_or_default());
    let path = path.replace("/error/details", "details");
    let path = letters(path.strip_prefix("/result").unwrap_or(&path));
    let says_absent = || {
        let words = [
            "no ", "nothing", "none", "null", "0", "\"\"", "[]", "false", "an empty",
        ];
        got.is_empty()
            || got.contains("without")
            || words.iter().any(|start| got.starts_with(start))
    };
    let lacks =
        |found: Option<&Value>| found.is_none() && named.starts_with(&path) && says_absent();
    match (missing, value) {
        (Value::String(key), _) => !key.is_empty() && lacks(value.get(key)),
        (Value::Number(index), _) => lacks(value.get(index.as_u64().unwrap() as usize)),
        // The very value, which a scenario may name by its step.
        _ if serde_json::from_str::<Value>(got).is_ok_and(|got| got == *value)
            && (path == named || at.contains('.')) =>
        {
            true
        }
        (_, Value::Object(_) | Value::Array(_)) => path == named,
        // What is wrong with a signature or a flag is told in words.
        _ if pointer.starts_with("/signatures/") || value.is_boolean() => path == named,
        // The value is quoted, unless its key is what is wrong, or the whole is.
        (_, value) => {
            let quoted = letters(value.as_str().unwrap_or(&value.to_string()));
            let key = pointer.rsplit('/').next().unwrap();
            let is_quoted = match &quoted[..quoted.floor_char_boundary(24)] {
                "" | "null" => says_absent(),
                start => letters(got).contains(start),
            };
            named.starts_with(&path) && (is_quoted || got == format!("{key:?}") || path.is_empty())
        }
    }
}
