//! A request and its answer as on the wire. `net` records them, and reports show them as evidence.

use std::time::{Duration, Instant};

use serde::{Serialize, Serializer};

pub type Headers = Vec<(String, String)>;

/// The first value of a header, whatever the case of its name.
pub fn header<'a>(headers: &'a Headers, name: &str) -> Option<&'a str> {
    let (_, value) = headers
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(value)
}

/// The headers of an exchange, in their order. A run keeps thousands of these for its report, so
/// all names and values share one string.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeaderBlock {
    text: String,
    /// The lengths of each name and its value.
    lengths: Vec<(usize, usize)>,
}

impl HeaderBlock {
    pub fn push(&mut self, name: &str, value: &str) {
        self.text.extend([name, value]);
        self.lengths.push((name.len(), value.len()));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.lengths
            .iter()
            .scan(self.text.as_str(), |rest, (name, value)| {
                let line;
                (line, *rest) = rest.split_at(name + value);
                Some(line.split_at(*name))
            })
    }

    /// The first value of a header, whatever the case of its name.
    pub fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value)
    }
}

impl<N: AsRef<str>, V: AsRef<str>> FromIterator<(N, V)> for HeaderBlock {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(headers: I) -> Self {
        let mut block = Self::default();
        for (name, value) in headers {
            block.push(name.as_ref(), value.as_ref());
        }
        block
    }
}

impl Serialize for HeaderBlock {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.iter())
    }
}

/// What carried an exchange, which decides how it is shown and replayed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wire {
    #[default]
    Http,
    /// The URL ends in `/package.Service/Method`, and messages are shown as ProtoJSON.
    Grpc,
    /// A request that the agent made to the kit, such as a webhook call.
    Inbound,
    /// Messages both ways on a WebSocket or plain socket, held in `events`.
    Socket,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: HeaderBlock,
    pub body: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Response {
    /// The HTTP status, on gRPC too; `grpc-status` is among the headers.
    pub status: u16,
    /// Headers, then trailers.
    pub headers: HeaderBlock,
    /// Empty for a stream, whose content is in `events`.
    pub body: String,
}

/// One message of a stream.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    /// Since the request was sent.
    pub at: Duration,
    pub data: String,
    /// The kit sent it, on a socket.
    pub outgoing: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exchange {
    pub wire: Wire,
    /// What was asked for, as in "GetTask".
    pub label: String,
    pub request: Request,
    pub response: Option<Response>,
    pub events: Vec<Event>,
    /// The indexes, in order, of events such as heartbeats, which a failure's path does not count.
    pub passed_over: Vec<usize>,
    /// Why the exchange is not whole: a timeout, a broken connection, a limit, a cut.
    pub note: Option<String>,
    /// When the request left, if the kit sent it.
    pub sent: Option<Instant>,
    pub duration: Duration,
}

impl Exchange {
    /// Whether both record one call, though they may be cut differently.
    pub fn is_same_call(&self, other: &Self) -> bool {
        match self.sent {
            Some(_) => self.sent == other.sent && self.request.url == other.request.url,
            None => self == other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_come_back_as_they_were_given() {
        let given = [("A", "1"), ("empty", ""), ("", "é\n:"), ("a", "2")];
        let block = HeaderBlock::from_iter(given);
        assert_eq!(Vec::from_iter(block.iter()), given);
        assert_eq!((block.get("a"), block.get("b")), (Some("1"), None));
    }
}
