//! Serves one client over standard input and output.

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::io::stdio_pipes;

use super::Server;

/// Returns when the input ends or `stop` completes, and every write in flight is recorded.
pub async fn serve(server: Server, stop: impl Future<Output = ()>) -> Result<(), String> {
    let engine = server.engine.clone();
    let mut stop = std::pin::pin!(stop);
    let service = tokio::select! {
        () = &mut stop => return Ok(()),
        started = server.serve(stdio_pipes()) => match started {
            Ok(service) => service,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => return Err(format!("the client did not open an MCP session: {error}")),
        },
    };
    let end_service = service.cancellation_token();
    let mut ended = std::pin::pin!(service.waiting());
    tokio::select! {
        _ = &mut ended => engine.stop().await,
        () = stop => {
            // The service ends last, so that the client still hears how its writes went.
            engine.stop().await;
            end_service.cancel();
            let _ = ended.await;
        }
    }
    Ok(())
}
