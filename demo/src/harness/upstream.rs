//! An HTTP server on loopback that records every request and answers from a closure.

use std::io::BufReader;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;
use tokio::net::TcpSocket;

use super::{Reply, Request, wait_for};

/// Stops listening when dropped.
pub struct Upstream {
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    script: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    requests: Mutex<Vec<Request>>,
    connections_to_drop: AtomicUsize,
    stopped: AtomicBool,
}

impl Upstream {
    /// Each connection has its own thread, so `script` may block. A request is recorded before `script` sees it.
    pub fn start(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Upstream {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let address = listener.local_addr().expect("the listener's address");
        let shared = Arc::new(Shared {
            script: Box::new(script),
            requests: Mutex::default(),
            connections_to_drop: AtomicUsize::new(0),
            stopped: AtomicBool::new(false),
        });
        let upstream = Upstream { address, shared: shared.clone() };
        thread::spawn(move || {
            for connection in listener.incoming().flatten().take_while(|_| !shared.stopped.load(SeqCst)) {
                if shared.connections_to_drop.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1)).is_err() {
                    let shared = shared.clone();
                    thread::spawn(move || shared.converse(&connection));
                }
            }
        });
        upstream
    }

    /// Answers everything with a 200 and this body.
    pub fn always(body: Value) -> Upstream {
        let reply = Reply::json(body);
        Upstream::start(move |_| reply.clone())
    }

    /// Gives these replies in turn, then the last one for ever.
    pub fn in_turn(replies: impl Into<Vec<Reply>>) -> Upstream {
        let (replies, turn) = (replies.into(), AtomicUsize::new(0));
        Upstream::start(move |_| replies[turn.fetch_add(1, SeqCst).min(replies.len() - 1)].clone())
    }

    /// For example `http://127.0.0.1:40123`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().unwrap().clone()
    }

    /// The requests so far, which are then forgotten.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.requests.lock().unwrap())
    }

    /// Each request as `GET /pets?limit=2`.
    pub fn lines(&self) -> Vec<String> {
        self.requests().iter().map(Request::line).collect()
    }

    #[track_caller]
    pub fn only_request(&self) -> Request {
        let mut requests = self.requests();
        assert_eq!(requests.len(), 1, "the upstream received {:?}", self.lines());
        requests.remove(0)
    }

    /// Blocks until at least `count` requests have arrived.
    #[track_caller]
    pub fn wait_for_requests(&self, count: usize) -> Vec<Request> {
        wait_for(&format!("{count} upstream requests"), || Some(self.requests()).filter(|all| all.len() >= count))
    }

    /// Closes the next `count` new connections before reading from them.
    pub fn drop_connections(&self, count: usize) {
        self.shared.connections_to_drop.store(count, SeqCst);
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        self.shared.stopped.store(true, SeqCst);
        // Wakes the thread that waits in `accept`.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn converse(&self, connection: &TcpStream) {
        let _ = connection.set_nodelay(true);
        let mut reader = BufReader::new(connection);
        while let Some(request) = Request::read(&mut reader).filter(|_| !self.stopped.load(SeqCst)) {
            self.requests.lock().unwrap().push(request.clone());
            if !(self.script)(&request).send(connection, request.method == "HEAD").unwrap_or(false) {
                break;
            }
        }
    }
}

/// A loopback port that refuses connections. It stays reserved, so nothing else can come to listen there.
pub struct ClosedPort(TcpSocket);

impl ClosedPort {
    pub fn reserve() -> ClosedPort {
        let socket = TcpSocket::new_v4().expect("a socket");
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).expect("a free port");
        ClosedPort(socket)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.0.local_addr().expect("the socket's address"))
    }
}
