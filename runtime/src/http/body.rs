//! Reads a request's body, within a size and a time.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use bytes::Bytes;
use futures_util::StreamExt;
use http::StatusCode;
use tokio::time::timeout;

use super::refusal::Refusal;

const TIMEOUT: Duration = Duration::from_secs(30);
/// A client that is cut off while it sends sees a broken connection, and never the refusal.
const LINGER: Duration = Duration::from_secs(2);

pub(super) async fn read(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    let mut is_too_large = body.size_hint().lower() > limit as u64;
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    let collect = async {
        while !is_too_large && let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Refusal::new(StatusCode::BAD_REQUEST, "The request was cut short."))?;
            bytes.extend_from_slice(&chunk);
            is_too_large = bytes.len() > limit;
        }
        Ok(())
    };
    let too_slow =
        |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, format!("The request took over {TIMEOUT:?} to arrive."));
    timeout(TIMEOUT, collect).await.map_err(too_slow)??;
    if !is_too_large {
        return Ok(bytes.into());
    }
    tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = chunks.next().await {} }));
    let prose =
        format!("The request is over {} MiB. The server's operator sets this with --max-request-mib.", limit >> 20);
    Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, prose))
}
