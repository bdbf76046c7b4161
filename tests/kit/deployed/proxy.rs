//! `HTTP_PROXY` and `NO_PROXY`.

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::{
    io::{self, AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    task::JoinHandle,
};

use super::front::*;

const LOGIN: &str = "me:proxy-password";

/// Wants a password, and leads to one server whatever it is asked for.
pub struct Proxy {
    address: SocketAddr,
    /// The first line of each connection.
    asked: Arc<Mutex<Vec<String>>>,
    task: JoinHandle<()>,
}

impl Proxy {
    pub fn to(front: &Front) -> Self {
        let (port, target) = (Port::new(), front.address);
        let (address, asked) = (port.address, Arc::<Mutex<Vec<String>>>::default());
        let (listener, log) = (port.listen(), Arc::clone(&asked));
        let task = RUNTIME.spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(relay(socket, target, Arc::clone(&log)));
            }
        });
        Self {
            address,
            asked,
            task,
        }
    }

    pub fn url(&self) -> String {
        format!("http://{LOGIN}@{}", self.address)
    }

    pub fn was_asked(&self, opening: &str) -> bool {
        self.asked
            .lock()
            .unwrap()
            .iter()
            .any(|line| line.starts_with(opening))
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn relay(
    socket: TcpStream,
    target: SocketAddr,
    log: Arc<Mutex<Vec<String>>>,
) -> io::Result<()> {
    let (mut client, mut head) = (BufReader::new(socket), String::new());
    while client.read_line(&mut head).await? > 2 {}
    log.lock()
        .unwrap()
        .extend(head.lines().next().map(str::to_owned));
    if !head.contains(&BASE64_STANDARD.encode(LOGIN)) {
        return client
            .write_all(b"HTTP/1.1 407 No\r\ncontent-length: 0\r\n\r\n")
            .await;
    }
    let mut server = TcpStream::connect(target).await?;
    if head.starts_with("CONNECT") {
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    } else {
        server.write_all(head.as_bytes()).await?;
    }
    io::copy_bidirectional(&mut client, &mut server)
        .await
        .map(drop)
}

#[test]
fn plain_http_is_forwarded_and_grpc_is_tunnelled() {
    let front = Plan::new(&[]).start();
    let proxy = Proxy::to(&front);
    let run = front
        .kit()
        .env("HTTP_PROXY", proxy.url())
        .args(["--verbose-log"])
        .run();
    passes_on(&run, &BINDINGS);
    run.never_shows("proxy-password");
    assert!(proxy.was_asked(&format!("GET {}/.well-known", front.url)));
    assert!(proxy.was_asked(&format!("CONNECT {}", front.address)));
}

#[test]
fn no_proxy_exempts_a_host() {
    let front = Plan::new(&[]).start();
    let proxy = Proxy::to(&front);
    let kit = front
        .kit()
        .env("HTTP_PROXY", proxy.url())
        .env("NO_PROXY", "127.0.0.1");
    passes_on(&kit.run(), &BINDINGS);
    assert!(!proxy.was_asked(""));
}

#[test]
fn a_proxy_that_refuses_is_named_as_the_cause() {
    let front = Plan::new(&[]).start();
    let proxy = Proxy::to(&front);
    let run = front
        .kit()
        .env(
            "HTTP_PROXY",
            proxy.url().replace("proxy-password", "mistyped"),
        )
        .run();
    run.exits(2)
        .says("through the proxy")
        .says("proxy authorization required")
        .never_shows("mistyped");
}
