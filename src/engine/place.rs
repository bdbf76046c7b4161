//! Finds the place in an exchange that a failure's `at` names. Reports mark it, a large body is cut
//! around it, and a replay script prints what is there.

use std::collections::VecDeque;

use serde::Serialize;
use serde_json::Value;

use super::{Exchange, Failure, HeaderBlock, Wire};

/// In the answer or, if the target made the call, in its request.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "part", rename_all = "snake_case")]
pub enum Place {
    Method,
    Status,
    Header {
        name: String,
        missing: bool,
    },
    Body {
        /// Which event of a stream.
        #[serde(skip_serializing_if = "Option::is_none")]
        event: Option<usize>,
        /// To the value, or to the one that lacks `missing`.
        #[serde(rename = "pointer", serialize_with = "as_pointer")]
        path: Vec<Step>,
        #[serde(skip_serializing_if = "Option::is_none")]
        missing: Option<Step>,
    },
    /// No one value is wrong, but what came, or did not, by the end.
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl Step {
    pub fn enter<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Key(key) => value.get(key),
            Self::Index(index) => value.get(index),
        }
    }
}

/// As a JSON Pointer (RFC 6901).
fn as_pointer<S: serde::Serializer>(path: &[Step], serializer: S) -> Result<S::Ok, S::Error> {
    let steps = path.iter().map(|step| match step {
        Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        Step::Index(index) => format!("/{index}"),
    });
    serializer.serialize_str(&steps.collect::<String>())
}

impl Place {
    /// None if the failure is about nothing that the exchange holds, such as its handshake.
    pub fn of(failure: &Failure) -> Option<Self> {
        let exchange = failure.exchange.as_deref()?;
        let (headers, body) = match (&exchange.response, exchange.wire) {
            (_, Wire::Inbound) => (&exchange.request.headers, &exchange.request.body),
            (Some(response), _) => (&response.headers, &response.body),
            (None, _) => return Some(Self::End),
        };
        let search = Search {
            failure,
            exchange,
            headers,
            body,
        };
        search.place()
    }
}

struct Search<'a> {
    failure: &'a Failure,
    exchange: &'a Exchange,
    headers: &'a HeaderBlock,
    body: &'a str,
}

impl Search<'_> {
    fn place(&self) -> Option<Place> {
        let at = self.failure.at.as_str();
        let is_grpc = self.exchange.wire == Wire::Grpc;
        if let Some(name) = at.strip_prefix("header ") {
            return Some(self.header(name));
        }
        if let Some((index, rest)) = indexed(at, "events") {
            let passed_over = self.exchange.passed_over.iter();
            let index =
                passed_over.fold(index, |index, other| index + usize::from(*other <= index));
            let is_one_body = index == 0 && self.exchange.events.is_empty();
            return Some(match self.exchange.events.get(index) {
                Some(_) => self.value(Some(index), rest),
                None if is_one_body && !self.body.is_empty() => self.value(None, rest),
                None => Place::End,
            });
        }
        if let Some((_, rest)) = indexed(at, "deliveries") {
            return Some(self.value(None, rest));
        }
        Some(match at {
            "method" if self.exchange.wire == Wire::Inbound => Place::Method,
            "HTTP status" => self.status(),
            // A task has a field of this name too.
            "status" if self.got_a_status_code() => match self.error_event() {
                Some(event) => self.value(Some(event), "error.code"),
                None => self.status(),
            },
            "events" | "deliveries" | "stream" | "connection" | "duration" => Place::End,
            "end of stream" => self.refusal().unwrap_or(Place::End),
            _ if at.starts_with("events[*]") || at.starts_with("deliveries[*]") => Place::End,
            "body" if self.body.is_empty() => Place::End,
            "body" => whole(None),
            "error" | "response" | "route" | "operation" | "query" => self.answer(),
            "error.code" if is_grpc => self.status(),
            "error.message" if is_grpc => self.header("grpc-message"),
            _ if is_grpc && (at.starts_with("status.details") || at.starts_with("error.")) => {
                // The recorded body of an error is this trailer, decoded.
                match at.split_once('.').filter(|_| !self.body.is_empty()) {
                    Some((_, rest)) if self.refusal().is_some() => self.value(None, rest),
                    _ => self.header("grpc-status-details-bin"),
                }
            }
            _ if at.starts_with("error.") => self.value(self.error_event(), at),
            _ if is_header_name(at) => self.header(at),
            _ if at.split('.').next()?.contains(' ') => return None,
            _ => self.value(self.first_event(), at),
        })
    }

    fn header(&self, name: &str) -> Place {
        Place::Header {
            name: name.to_ascii_lowercase(),
            missing: self.headers.get(name).is_none(),
        }
    }

    fn status(&self) -> Place {
        match self.headers.get("grpc-status") {
            Some(_) => self.header("grpc-status"),
            None => Place::Status,
        }
    }

    fn got_a_status_code(&self) -> bool {
        let got = self.failure.got.trim_start_matches("HTTP ");
        got.bytes().take_while(u8::is_ascii_digit).count() == 3
    }

    fn first_event(&self) -> Option<usize> {
        (!self.exchange.events.is_empty()).then_some(0)
    }

    fn error_event(&self) -> Option<usize> {
        let last = self.exchange.events.len().checked_sub(1)?;
        self.json(Some(last))?.get("error").map(|_| last)
    }

    fn json(&self, event: Option<usize>) -> Option<Value> {
        let text = event.map_or(self.body, |index| &self.exchange.events[index].data);
        serde_json::from_str(text).ok()
    }

    /// Where the answer says that it is an error, if it is one.
    fn refusal(&self) -> Option<Place> {
        if self
            .headers
            .get("grpc-status")
            .is_some_and(|code| code != "0")
        {
            return Some(self.status());
        }
        let event = self.error_event();
        if (self.json(event)).is_some_and(|json| !json["error"].is_null()) {
            return Some(Place::Body {
                event,
                path: vec![Step::Key("error".into())],
                missing: None,
            });
        }
        let response = self.exchange.response.as_ref()?;
        (response.status >= 300).then_some(Place::Status)
    }

    /// The error or the result as a whole.
    fn answer(&self) -> Place {
        self.refusal().unwrap_or_else(|| match self.first_event() {
            None if self.body.is_empty() => Place::End,
            event => self.value(event, ""),
        })
    }

    /// A path starts at the payload, which on JSON-RPC is the `result` of an envelope.
    fn value(&self, event: Option<usize>, at: &str) -> Place {
        let Some(json) = self.json(event) else {
            return whole(event);
        };
        let request: Value = serde_json::from_str(&self.exchange.request.body).unwrap_or_default();
        let is_rpc = self.exchange.wire == Wire::Http && request.get("method").is_some();
        let first = at.split(['.', '[']).next().unwrap_or_default();
        let result = json.get("result").filter(|result| match first {
            _ if !is_rpc => false,
            "jsonrpc" | "result" | "error" => false,
            "" => json.get("error").is_none(),
            "id" => json.get("id") == request.get("id") || self.is_quoted(&result["id"]),
            _ => true,
        });
        let mut path = Vec::from_iter(result.map(|_| Step::Key("result".into())));
        let (mut value, mut rest) = (result.unwrap_or(&json), at);
        if is_rpc && first == "error" && json["error"].get("details").is_none() {
            // JSON-RPC keeps an error's details in its `data`.
            if let Some(inside) = at.strip_prefix("error.details") {
                return self.value(event, &format!("error.data{inside}"));
            }
        }
        let missing = loop {
            rest = rest.strip_prefix('.').unwrap_or(rest);
            if rest.is_empty()
                || rest.starts_with("[*]")
                || !(value.is_object() || value.is_array())
            {
                break None;
            }
            match enter(value, rest) {
                Ok((step, inner, after)) => {
                    path.push(step);
                    (value, rest) = (inner, after);
                }
                Err(step) => break Some(step),
            }
        };
        // A scenario names a value that it kept by its step, as in `send.taskId`.
        let is_at_root = path.len() == usize::from(result.is_some());
        if missing.is_some()
            && is_at_root
            && at.contains('.')
            && let Ok(got) = serde_json::from_str::<Value>(&self.failure.got)
            && !(got.is_null() || got == "")
        {
            return self.equal_to(&got).unwrap_or_else(|| self.answer());
        }
        // An error has no payload that could lack a field.
        let is_of_payload =
            !matches!(first, "jsonrpc" | "id" | "error") || (!is_rpc && first == "id");
        let refusal =
            (missing.is_some() && path.is_empty() && is_of_payload).then(|| self.refusal());
        refusal.flatten().unwrap_or(Place::Body {
            event,
            path,
            missing,
        })
    }

    /// The outermost such value, in the body or in the first event that has one.
    fn equal_to(&self, wanted: &Value) -> Option<Place> {
        let events = (0..self.exchange.events.len()).map(Some);
        [None].into_iter().chain(events).find_map(|event| {
            let json = self.json(event)?;
            let mut queue = VecDeque::from([(Vec::new(), &json)]);
            while let Some((path, value)) = queue.pop_front() {
                let is_envelope_id =
                    json.get("jsonrpc").is_some() && path == [Step::Key("id".into())];
                if value == wanted && !is_envelope_id {
                    return Some(Place::Body {
                        event,
                        path,
                        missing: None,
                    });
                }
                let members = value.as_object().into_iter().flatten();
                let members = members.map(|(key, member)| (Step::Key(key.clone()), member));
                let items = value.as_array().into_iter().flatten().enumerate();
                let inner = members.chain(items.map(|(index, item)| (Step::Index(index), item)));
                queue.extend(inner.map(|(step, inner)| ([&path[..], &[step]].concat(), inner)));
            }
            None
        })
    }

    fn is_quoted(&self, value: &Value) -> bool {
        value.is_string() && self.failure.got.contains(&value.to_string())
    }
}

fn whole(event: Option<usize>) -> Place {
    Place::Body {
        event,
        path: Vec::new(),
        missing: None,
    }
}

fn is_header_name(at: &str) -> bool {
    at.contains('-') && at.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

/// The index in `name[index]rest`, and the rest.
fn indexed<'a>(at: &'a str, name: &str) -> Option<(usize, &'a str)> {
    let (index, rest) = at.strip_prefix(name)?.strip_prefix('[')?.split_once(']')?;
    Some((index.parse().ok()?, rest.trim_start_matches('.')))
}

/// The first step of a path, where it leads, and the rest of the path. Or the step that fails.
fn enter<'a, 'p>(value: &'a Value, at: &'p str) -> Result<(Step, &'a Value, &'p str), Step> {
    if let Some((index, rest)) = indexed(at, "") {
        let item = value.get(index).ok_or(Step::Index(index))?;
        return Ok((Step::Index(index), item, rest));
    }
    let (name, rest) = at.split_at(at.find(['.', '[']).unwrap_or(at.len()));
    let members = || value.as_object().into_iter().flatten();
    // A key may have dots of its own.
    let exact = members().filter_map(|(key, member)| {
        let rest = at.strip_prefix(key.as_str()).filter(|_| !key.is_empty())?;
        (rest.is_empty() || rest.starts_with(['.', '['])).then_some((key, member, rest))
    });
    // Checks read a key that is only misspelled under its right name.
    let letters = |key: &str| key.replace('_', "").to_ascii_lowercase();
    let misspelled = || {
        let (key, member) = members().find(|(key, _)| letters(key) == letters(name))?;
        Some((key, member, rest)).filter(|_| !name.is_empty())
    };
    match exact.max_by_key(|(key, ..)| key.len()).or_else(misspelled) {
        Some((key, member, rest)) => Ok((Step::Key(key.clone()), member, rest)),
        None => Err(Step::Key(name.to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;
    use crate::engine::sample;

    fn mark(request: &str, answer: &str, at: &str, got: &str) -> Value {
        let exchange = Arc::new(sample::exchange(Wire::Http, "http://a/", request, answer));
        json!(Place::of(&Failure::new(at, "", got).shown_by(&exchange)))
    }

    #[test]
    fn an_id_is_the_payloads_unless_the_envelopes_is_wrong() {
        let request = r#"{"id":7,"method":"Get"}"#;
        let pointer = |answer, got| mark(request, answer, "id", got)["pointer"].clone();
        assert_eq!(
            pointer(r#"{"id":7,"result":{"id":"b"}}"#, r#""b""#),
            "/result/id"
        );
        assert_eq!(
            pointer(r#"{"id":8,"result":{"id":"b"}}"#, r#""b""#),
            "/result/id"
        );
        assert_eq!(pointer(r#"{"id":8,"result":{"id":"b"}}"#, "8"), "/id");
    }

    #[test]
    fn a_status_is_the_answers_or_a_field() {
        let answer = r#"{"error":{"status":"NOT_FOUND"}}"#;
        assert_eq!(
            mark("", answer, "status", "HTTP 200"),
            json!({"part": "status"})
        );
        assert_eq!(
            mark("", "{}", "status", "no such field"),
            json!({"part": "body", "pointer": "", "missing": "status"})
        );
    }

    #[test]
    fn a_kept_value_is_found_by_what_it_is_and_a_wildcard_is_its_list() {
        let answer = r#"{"task":{"history":[{"taskId":"b"}],"id":"b"}}"#;
        assert_eq!(
            mark("", answer, "send.taskId", r#""b""#)["pointer"],
            "/task/id"
        );
        assert_eq!(
            mark("", answer, "task.history[*].role", "none"),
            json!({"part": "body", "pointer": "/task/history"})
        );
    }

    #[test]
    fn keys_are_found_with_dots_and_in_snake_case() {
        let answer = r#"{"my_map":{"a":{"b":1},"a.b/c":[0,1]}}"#;
        assert_eq!(
            mark("", answer, "myMap.a.b/c[1]", "1")["pointer"],
            "/my_map/a.b~1c/1"
        );
        assert_eq!(mark("", answer, "myMap.a.b/c[2]", "")["missing"], 2);
        assert_eq!(mark("", answer, "TLS handshake", ""), Value::Null);
    }
}
