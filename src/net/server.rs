//! Serves the kit's own routers over HTTP/1.1 and HTTP/2 on one port, with or without TLS.
//! Used by A2A's reference agent and webhook receiver, and AAEP's reference and mock producers.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use axum::Router;
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto,
    service::TowerToHyperService,
};
use rustls::ServerConfig;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, ToSocketAddrs},
    task::JoinSet,
};
use tokio_rustls::TlsAcceptor;

/// Accepting fails when file descriptors run out, and a retry at once would spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// A listener and its address, which tells the port that was taken for 0.
pub async fn bind(place: impl ToSocketAddrs) -> io::Result<(TcpListener, SocketAddr)> {
    let listener = TcpListener::bind(place).await?;
    let address = listener.local_addr()?;
    Ok((listener, address))
}

/// Runs until it is dropped, which also closes every connection.
pub async fn serve(listener: TcpListener, router: Router, tls: Option<ServerConfig>) {
    let acceptor = tls.map(|mut config| {
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        TlsAcceptor::from(Arc::new(config))
    });
    // Builds the routes once, and not again for each request.
    let router: Router = router.with_state(());
    let mut connections = JoinSet::new();
    loop {
        let Ok((socket, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        // Without this, each small event waits for the acknowledgement of the one before.
        socket.set_nodelay(true).ok();
        let (router, acceptor) = (router.clone(), acceptor.clone());
        connections.spawn(async move {
            match acceptor {
                None => converse(socket, router).await,
                Some(acceptor) => {
                    if let Ok(socket) = acceptor.accept(socket).await {
                        converse(socket, router).await;
                    }
                }
            }
        });
    }
}

async fn converse(socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, router: Router) {
    let mut builder = auto::Builder::new(TokioExecutor::new());
    // Callers hang up on streams all the time, which HTTP/2 would otherwise take for a flood.
    builder
        .http2()
        .max_concurrent_streams(None)
        .max_pending_accept_reset_streams(1024);
    // A connection that breaks concerns only its own client.
    builder
        .serve_connection_with_upgrades(TokioIo::new(socket), TowerToHyperService::new(router))
        .await
        .ok();
}
