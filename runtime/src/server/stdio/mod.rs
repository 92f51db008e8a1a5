//! Serves one client over standard input and output.
//!
//! The SDK sits behind a pipe in memory, and gets every message but the plain reads that [`input`] answers itself.

mod input;

use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::io::{StdioWriter, stdio_pipes};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::Server;
use input::Session;

const BUFFER_BYTES: usize = 64 << 10;
/// How long calls may go on after the input ends. The SDK gives its own the same.
const GRACE: Duration = Duration::from_secs(5);
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Returns when the input ends or `stop` completes, and every write in flight is recorded.
pub async fn serve(server: Server, stop: impl Future<Output = ()> + Send + 'static) -> Result<(), String> {
    // On the runtime's worker, where the calls run: a hand-off between threads would double their cost.
    tokio::spawn(async move {
        let (stdin, stdout) = stdio_pipes();
        let ((to_sdk, sdk_input), (sdk_output, from_sdk)) = (duplex(BUFFER_BYTES), duplex(BUFFER_BYTES));
        let session = Arc::new(Session::new(server, Output(Mutex::new(stdout))));
        tokio::spawn(session.clone().sort(stdin, to_sdk));
        let relay = tokio::spawn(relay(from_sdk, session.clone()));
        let ended = run(&session, (sdk_input, sdk_output), stop).await;
        let _ = timeout(LAST_WORDS, async { tokio::join!(relay, session.reads.wait()) }).await;
        ended
    })
    .await
    .map_err(|panic| panic.to_string())?
}

async fn run(
    session: &Session,
    pipes: (DuplexStream, DuplexStream),
    stop: impl Future<Output = ()>,
) -> Result<(), String> {
    session.reads.close();
    let mut stop = std::pin::pin!(stop);
    let service = tokio::select! {
        () = &mut stop => return Ok(()),
        started = session.server.clone().serve(pipes) => match started {
            Ok(service) => service,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => return Err(format!("the client did not open an MCP session: {error}")),
        },
    };
    session.open(service.peer_info().is_some());
    let end_service = service.cancellation_token();
    let mut ended = std::pin::pin!(service.waiting());
    tokio::select! {
        _ = &mut ended => {
            let _ = timeout(GRACE, session.reads.wait()).await;
            session.server.engine.stop().await;
        }
        () = stop => {
            // The service ends last, so that the client still hears how its writes went.
            session.server.engine.stop().await;
            end_service.cancel();
            let _ = ended.await;
        }
    }
    Ok(())
}

async fn relay(from_sdk: DuplexStream, session: Arc<Session>) {
    let mut lines = BufReader::with_capacity(BUFFER_BYTES, from_sdk).split(b'\n');
    while let Ok(Some(message)) = lines.next_segment().await {
        session.output.send(message).await;
    }
}

/// Standard output, a whole message at a time.
struct Output(Mutex<StdioWriter>);

impl Output {
    async fn send(&self, mut message: Vec<u8>) {
        message.push(b'\n');
        let mut stdout = self.0.lock().await;
        // A client that has gone closes the input too, which ends the server.
        let _ = stdout.write_all(&message).await.and(stdout.flush().await);
    }
}
