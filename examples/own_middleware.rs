//! A generated crate's `main.rs` with a firm's own middleware: every request must have come through its gateway.

use std::process::ExitCode;

use mcpgen_runtime::http::axum::extract::Request;
use mcpgen_runtime::http::axum::http::StatusCode;
use mcpgen_runtime::http::axum::middleware::{Next, from_fn};
use mcpgen_runtime::http::axum::response::Response;
use mcpgen_runtime::http::axum::routing::get;

fn main() -> ExitCode {
    mcpgen_runtime::http::main(contacts_mcp::plan(), |router| {
        router.layer(from_fn(require_gateway)).route("/owner", get(async || "Platform team"))
    })
}

async fn require_gateway(request: Request, next: Next) -> Result<Response, StatusCode> {
    match request.headers().contains_key("x-gateway") {
        true => Ok(next.run(request).await),
        false => Err(StatusCode::MISDIRECTED_REQUEST),
    }
}
