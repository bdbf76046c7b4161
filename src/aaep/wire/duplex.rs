//! Reads and writes whole messages over any framing. Used by both ends of every connection.

use std::{fmt::Display, io, time::Duration};

use crate::engine::spawn;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    sync::mpsc,
    time::timeout,
};

/// What 8.3 advises a transport to carry.
pub const MAX_MESSAGE: usize = 1 << 20;

/// Messages that are read ahead of whoever takes them.
pub const READ_AHEAD: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Framing {
    /// A message on each line
    #[value(name = "ndjson", alias = "lines")]
    Lines,
    /// A 4-byte big-endian length before each message
    #[value(alias = "length-prefixed")]
    Length,
    #[value(skip)]
    Events,
    /// Server-sent events with the name that Appendix B gives them.
    #[value(skip)]
    NamedEvents,
    /// The carrier keeps messages apart, as WebSocket frames and HTTP bodies do.
    #[value(skip)]
    Whole,
}

impl Framing {
    pub fn frame(self, text: &[u8]) -> Vec<u8> {
        let lines = text.split(|byte| *byte == b'\n');
        match self {
            Self::Lines => [&lines.collect::<Vec<_>>().join(&b' '), &b"\n"[..]].concat(),
            Self::Length => [&(text.len() as u32).to_be_bytes()[..], text].concat(),
            Self::Events => {
                let data = lines.flat_map(|line| [&b"data: "[..], line, b"\n"]);
                data.chain([&b"\n"[..]]).collect::<Vec<_>>().concat()
            }
            Self::NamedEvents => [&b"event: aaep.event\n"[..], &Self::Events.frame(text)].concat(),
            Self::Whole => text.to_vec(),
        }
    }

    /// Whether messages go out as server-sent events, and replies come another way.
    pub fn is_one_way(self) -> bool {
        matches!(self, Self::Events | Self::NamedEvents)
    }

    /// No length within the limit begins with anything but a zero byte, and no JSON text does.
    fn told_by(first_byte: u8) -> Self {
        if first_byte == 0 {
            Self::Length
        } else {
            Self::Lines
        }
    }
}

#[derive(Debug)]
pub enum Ending {
    Closed(String),
    /// It broke, which may have happened anywhere on the way.
    Lost(String),
    /// The other side passed one of the kit's limits.
    Limit(String),
}

impl Ending {
    pub fn too_large() -> Self {
        Self::Limit("the other side sent a message larger than the kit's limit of 1 MiB".into())
    }

    pub fn hung_up() -> Self {
        Self::Closed("the other side closed the connection".into())
    }

    fn broken(error: impl Display) -> Self {
        Self::Lost(format!("the connection broke: {error}"))
    }
}

/// The sending half. The connection closes once every clone is dropped and all is written.
#[derive(Clone)]
pub struct Writer {
    bytes: mpsc::UnboundedSender<Vec<u8>>,
    pub framing: Framing,
}

impl Writer {
    pub fn new(framing: Framing) -> (Self, mpsc::UnboundedReceiver<Vec<u8>>) {
        let (bytes, written) = mpsc::unbounded_channel();
        (Self { bytes, framing }, written)
    }

    pub fn send(&self, text: impl AsRef<[u8]>) {
        self.send_raw(self.framing.frame(text.as_ref()));
    }

    /// A connection that is gone shows on the receiving half.
    pub fn send_raw(&self, bytes: Vec<u8>) {
        self.bytes.send(bytes).ok();
    }
}

/// The receiving half. An error is its last item.
pub type Reader = mpsc::Receiver<Result<Vec<u8>, Ending>>;

pub struct Duplex {
    pub writer: Writer,
    pub reader: Reader,
}

/// The framing that a peer opens with, if it speaks within `wait`.
pub async fn framing_of(socket: &TcpStream, wait: Duration) -> Option<Framing> {
    let mut first = [0];
    let peeked = timeout(wait, socket.peek(&mut first)).await.ok()?.ok()?;
    (peeked > 0).then(|| Framing::told_by(first[0]))
}

pub fn tcp(socket: TcpStream, framing: Framing) -> Duplex {
    socket.set_nodelay(true).ok();
    let (input, mut output) = socket.into_split();
    let (writer, mut written) = Writer::new(framing);
    let (arrivals, reader) = mpsc::channel(READ_AHEAD);
    spawn(async move {
        while let Some(bytes) = written.recv().await {
            if output.write_all(&bytes).await.is_err() {
                break;
            }
        }
    });
    spawn(async move {
        let mut input = BufReader::new(input);
        loop {
            let read = tokio::select! {
                read = read_frame(&mut input) => read,
                () = arrivals.closed() => break,
            };
            let read = read.unwrap_or_else(|error| Err(Ending::broken(error)));
            let blank = read
                .as_ref()
                .is_ok_and(|bytes| bytes.trim_ascii().is_empty());
            let last = read.is_err();
            if !blank && (arrivals.send(read).await.is_err() || last) {
                break;
            }
            tokio::task::coop::consume_budget().await;
        }
    });
    Duplex { writer, reader }
}

async fn read_frame(
    input: &mut (impl AsyncBufRead + Unpin),
) -> io::Result<Result<Vec<u8>, Ending>> {
    let Some(&first) = input.fill_buf().await?.first() else {
        return Ok(Err(Ending::hung_up()));
    };
    let mut bytes = Vec::new();
    if Framing::told_by(first) == Framing::Length {
        let length = input.read_u32().await? as usize;
        if length > MAX_MESSAGE {
            return Ok(Err(Ending::too_large()));
        }
        bytes.resize(length, 0);
        input.read_exact(&mut bytes).await?;
    } else {
        let mut line = input.take(MAX_MESSAGE as u64 + 1);
        if line.read_until(b'\n', &mut bytes).await? > MAX_MESSAGE {
            return Ok(Err(Ending::too_large()));
        }
        bytes.truncate(bytes.trim_ascii_end().len());
    }
    Ok(Ok(bytes))
}

/// Client and server sockets have different types of frame: `wrap` makes one from a message, and
/// `unwrap` takes the message out, if there is one.
pub fn websocket<Socket, Frame, Error>(
    socket: Socket,
    wrap: fn(Vec<u8>) -> Frame,
    unwrap: fn(Frame) -> Option<Vec<u8>>,
) -> Duplex
where
    Socket: Stream<Item = Result<Frame, Error>> + Sink<Frame> + Send + 'static,
    Frame: Send + 'static,
    Error: Display + Send + 'static,
{
    let (mut output, mut input) = socket.split();
    let (writer, mut written) = Writer::new(Framing::Whole);
    let (arrivals, reader) = mpsc::channel(READ_AHEAD);
    spawn(async move {
        while let Some(bytes) = written.recv().await {
            if output.send(wrap(bytes)).await.is_err() {
                return;
            }
        }
        output.close().await.ok();
    });
    spawn(async move {
        let ending = loop {
            let frame = tokio::select! {
                frame = input.next() => frame,
                () = arrivals.closed() => return,
            };
            match frame.map(|frame| frame.map(unwrap)) {
                Some(Ok(Some(bytes))) => drop(arrivals.send(Ok(bytes)).await),
                Some(Ok(None)) => tokio::task::coop::consume_budget().await,
                // The two libraries wrap the same error in different types.
                Some(Err(error)) if error.to_string().contains("too long") => {
                    break Ending::too_large();
                }
                Some(Err(error)) => break Ending::broken(error),
                None => break Ending::hung_up(),
            }
        };
        arrivals.send(Err(ending)).await.ok();
    });
    Duplex { writer, reader }
}
