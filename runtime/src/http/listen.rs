//! Accepts connections, spreads them over the cores, and stops gracefully.

use std::io;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::runtime::{Handle, Runtime};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::engine::Engine;
use crate::threads;
use crate::upstream::{LANE, MOST_LANES};

const BACKLOG: u32 = 4096;
/// For a request's head, and so for an idle connection. A load balancer closes its own after 60 s, and must be first.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);
/// How long calls may go on after the signal. With one write's time-out, it stays near Kubernetes' 30 s.
const GRACE: Duration = Duration::from_secs(5);
const LAST_WORDS: Duration = Duration::from_secs(2);

pub(super) fn bind(address: SocketAddr) -> Result<TcpListener, String> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this option would let another process take the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().map_err(|error: io::Error| format!("cannot listen on {address}: {error}. Change --http."))
}

/// `draining` is cancelled as soon as `stop` completes.
pub(super) async fn serve(
    listener: TcpListener,
    router: Router,
    engine: &Engine,
    stop: impl Future<Output = ()>,
    draining: CancellationToken,
) -> Result<(), String> {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MOST_LANES);
    let lanes: io::Result<Vec<_>> = (0..cores).map(Lane::start).collect();
    let lanes = lanes.map_err(|error| format!("cannot start the server's threads: {error}"))?;
    let accept = async {
        loop {
            let Ok((stream, peer)) = listener.accept().await else {
                // Mostly for want of file descriptors, which closing connections give back.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            let lane = lanes.iter().min_by_key(|lane| lane.connections.len());
            if let (Some(lane), Ok(stream)) = (lane, stream.into_std()) {
                lane.connections.spawn_on(converse(stream, peer, router.clone(), draining.child_token()), &lane.handle);
            }
        }
    };
    tokio::select! {
        () = stop => draining.cancel(),
        never = accept => never,
    }
    drop(listener);

    let closed = async || {
        for lane in &lanes {
            lane.connections.close();
            lane.connections.wait().await;
        }
    };
    let _ = timeout(GRACE, closed()).await;
    engine.stop().await;
    let _ = timeout(LAST_WORDS, closed()).await;
    Ok(())
}

/// One core's share of the connections.
struct Lane {
    runtime: Option<Runtime>,
    handle: Handle,
    connections: TaskTracker,
}

impl Lane {
    fn start(index: usize) -> io::Result<Self> {
        let runtime = threads::single_worker().on_thread_start(move || LANE.set(index)).build()?;
        Ok(Self { handle: runtime.handle().clone(), runtime: Some(runtime), connections: TaskTracker::new() })
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // A plain drop blocks, which async code may not do.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

async fn converse(stream: std::net::TcpStream, peer: SocketAddr, router: Router, draining: CancellationToken) {
    let Ok(stream) = stream.set_nodelay(true).and_then(|()| TcpStream::from_std(stream)) else { return };
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: http::Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    // An error here is the client's going away, or its not speaking HTTP.
    if draining.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
