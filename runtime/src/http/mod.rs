//! The server over Streamable HTTP, for many callers at once.
//!
//! A request to `/mcp` passes, in order: `Host` and `Origin` ([`origins`]), authentication ([`callers`]), the size
//! limit and the tool's scopes ([`endpoint`]). The SDK then answers it, unless it is a plain read ([`plain`]).

mod body;
mod callers;
mod endpoint;
mod listen;
mod oauth;
mod origins;
mod plain;
mod refusal;
mod sessions;
mod settings;

use std::process::ExitCode;
use std::sync::Arc;

/// The version of `axum` that the `middleware` of [`main`] is written for.
pub use axum;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use http::StatusCode;
use http::header::ACCESS_CONTROL_ALLOW_ORIGIN;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::cli::{self, Flags, print_error};
use crate::engine::Engine;
use crate::plan::Plan;
use crate::server::Server;
use endpoint::Endpoint;
use refusal::Refusal;
use settings::{Authentication, Settings};

const PATH: &str = "/mcp";

/// As [`crate::main`], with layers around the server's routes, or more routes.
///
/// A layer sees each request before any check does, and an added route has no check but its own.
pub fn main(plan: Plan, middleware: impl FnOnce(Router) -> Router) -> ExitCode {
    let over_http = async |server, address: &str, flags: &Flags| serve(server, address, flags, middleware).await;
    cli::run(plan, |plan, flags| cli::serve_with(plan, flags, over_http))
}

/// Checks the HTTP settings, and fetches the issuer's keys if there is one. Gives who would be let in, or `None`
/// without `--http`.
pub async fn check(flags: &Flags, engine: &Engine) -> Option<Result<String, String>> {
    let settings = Settings::new(flags.http.http.as_ref()?, flags, engine.plan());
    Some(match settings.map(|settings| settings.authentication) {
        Ok(Authentication::None) => Ok("anyone on this machine may call".into()),
        Ok(Authentication::Token(_)) => Ok(format!("callers need {}", cli::variable(engine.plan(), "token"))),
        Ok(Authentication::OAuth(settings)) => oauth::Resource::new(settings, engine).check().await,
        Err(error) => Err(error),
    })
}

/// Returns after Ctrl-C or SIGTERM, once every write in flight is recorded.
pub(crate) async fn serve(
    server: Server,
    address: &str,
    flags: &Flags,
    middleware: impl FnOnce(Router) -> Router,
) -> Result<ExitCode, String> {
    let settings = match Settings::new(address, flags, server.engine().plan()) {
        Ok(settings) => settings,
        Err(error) => return Ok(cli::fail(cli::WRONG_USAGE, &error)),
    };
    let listener = listen::bind(settings.address)?;
    let address = listener.local_addr().map_err(|error| error.to_string())?;
    let (engine, draining) = (server.engine().clone(), CancellationToken::new());
    let endpoint = Arc::new(Endpoint::new(server, settings, address, draining.clone()));

    let mut router = Router::new()
        .route(PATH, any(endpoint::handle))
        .route("/healthz", get(async || Json(json!({ "alive": true }))))
        .route("/readyz", get(readiness))
        .fallback(async || Refusal::new(StatusCode::NOT_FOUND, format!("The MCP endpoint is {PATH}.")));
    if let Some(resource) = endpoint.callers.resource() {
        tokio::spawn(resource.clone().follow_issuer());
        // Browsers' clients read this from any origin, and it holds nothing private.
        let metadata = ([(ACCESS_CONTROL_ALLOW_ORIGIN, "*")], Json(resource.metadata()));
        router = router.route(oauth::METADATA_PATH, get(metadata.clone()));
        router = router.route(&format!("{}/{{*path}}", oauth::METADATA_PATH), get(metadata));
    }
    let router = middleware(router.with_state(endpoint));

    let checked = engine.clone();
    tokio::spawn(async move {
        if let Ok(Some(trouble)) | Err(trouble) = checked.check_store().await {
            print_error(&format!("warning: {trouble}"));
        }
    });
    // Polled first, so that the signal handlers are in place when the address is announced.
    let stop = async {
        let announce = async { print_error(&format!("listening on http://{address}{PATH}")) };
        tokio::join!(biased; cli::termination(), announce);
    };
    listen::serve(listener, router, &engine, stop, draining).await.map(|()| ExitCode::SUCCESS)
}

/// A store that is down leaves the server ready, since it still reads.
async fn readiness(State(endpoint): State<Arc<Endpoint>>) -> Response {
    let reason = if endpoint.draining.is_cancelled() {
        "the server is stopping"
    } else if endpoint.callers.resource().is_some_and(|resource| !resource.has_had_keys()) {
        "the issuer's keys have not been fetched"
    } else {
        return Json(json!({ "ready": true })).into_response();
    };
    (StatusCode::SERVICE_UNAVAILABLE, Json(json!({ "ready": false, "reason": reason }))).into_response()
}
