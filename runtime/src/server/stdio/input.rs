//! Reads the client's lines, answers those that are plain reads, and passes the rest to the SDK.

use std::sync::{Arc, OnceLock};

use rmcp::transport::io::StdioReader;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio_util::task::TaskTracker;

use super::{BUFFER_BYTES, Output};
use crate::server::Server;
use crate::server::cancel::InFlight;
use crate::server::direct::{META_VERSION, PlainRead};

pub(super) struct Session {
    pub server: Server,
    pub output: Output,
    pub reads: TaskTracker,
    /// Unset until the SDK has accepted the client.
    began_with_initialize: OnceLock<bool>,
    in_flight: InFlight,
}

impl Session {
    pub fn new(server: Server, output: Output) -> Self {
        let (reads, began_with_initialize, in_flight) = Default::default();
        Self { server, output, reads, began_with_initialize, in_flight }
    }

    pub fn open(&self, began_with_initialize: bool) {
        let _ = self.began_with_initialize.set(began_with_initialize);
    }

    /// Until the input ends. A long line goes on in pieces, and the SDK bounds it.
    pub async fn sort(self: Arc<Self>, stdin: StdioReader, mut to_sdk: DuplexStream) {
        let (mut stdin, mut piece) = (BufReader::with_capacity(BUFFER_BYTES, stdin), Vec::new());
        let mut starts_line = true;
        while (&mut stdin).take(BUFFER_BYTES as u64).read_until(b'\n', &mut piece).await.is_ok_and(|length| length > 0)
        {
            let ends_line = piece.ends_with(b"\n");
            if !(starts_line && ends_line && self.takes(&piece)) && to_sdk.write_all(&piece).await.is_err() {
                return;
            }
            starts_line = ends_line;
            piece.clear();
        }
    }

    fn takes(self: &Arc<Self>, line: &[u8]) -> bool {
        let Some(&began_with_initialize) = self.began_with_initialize.get() else { return false };
        let mut message: Value = serde_json::from_slice(line).unwrap_or_default();
        self.in_flight.heed("", &message);
        if !began_with_initialize && message["params"]["_meta"].get(META_VERSION).is_none() {
            return false;
        }
        let Some(read) = PlainRead::take(&mut message, &self.server.engine, None) else { return false };
        let (session, registration) = (self.clone(), self.in_flight.register("", &read.id));
        self.reads.spawn(async move {
            if let Some(response) = read.answer(&session.server, &session.server.local, &registration.token).await {
                session.output.send(response).await;
            }
        });
        true
    }
}
