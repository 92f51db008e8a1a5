//! `/mcp`: admits a request or refuses it, then chooses what answers it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use http::header::CONTENT_TYPE;
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{SessionManager, StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::callers::Callers;
use super::origins::{self, Origins};
use super::refusal::Refusal;
use super::sessions::Sessions;
use super::{Settings, body, plain};
use crate::engine::{Caller, lock};
use crate::plan::Tool;
use crate::server::cancel::{InFlight, Registration};
use crate::server::direct::PlainRead;
use crate::server::{self, Admission, Server};

pub(super) const PROTOCOL_VERSION: &str = "mcp-protocol-version";
const SESSION_ID: &str = "mcp-session-id";
/// How much a stranger may have the server read, so that the audit log can name the tool.
const STRANGERS_BYTES: usize = 64 << 10;

type Sdk = StreamableHttpService<Server, LocalSessionManager>;

pub(super) struct Endpoint {
    pub callers: Callers,
    pub draining: CancellationToken,
    server: Server,
    origins: Origins,
    max_request_bytes: usize,
    stateless: Sdk,
    /// For legacy clients whose users may be asked to confirm.
    stateful: Sdk,
    manager: Arc<LocalSessionManager>,
    sessions: Mutex<Sessions>,
    in_flight: InFlight,
}

pub(super) async fn handle(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let origin = match endpoint.origins.check(&parts.headers) {
        Ok(origin) => origin,
        Err(refusal) => return endpoint.turn_away(refusal, body).await.into_response(),
    };
    let response = match origin {
        Some(_) if parts.method == Method::OPTIONS => origins::preflight(&parts.headers),
        _ => endpoint.admit(parts, body).await.into_response(),
    };
    match origin {
        Some(origin) => origins::share(response, origin),
        None => response,
    }
}

impl Endpoint {
    pub fn new(server: Server, settings: Settings, address: SocketAddr, draining: CancellationToken) -> Self {
        let Settings { authentication, hosts, origins, max_request_bytes, .. } = settings;
        let mut manager = LocalSessionManager::default();
        // `Sessions` ends them, since most of a session's requests never reach the manager.
        manager.session_config.keep_alive = None;
        let manager = Arc::new(manager);
        let sdk = |has_sessions| {
            // `Origins` has made these two checks, with messages that name the setting.
            let config = StreamableHttpServerConfig::default().disable_allowed_hosts().disable_allowed_origins();
            let config = config.with_json_response(true).with_max_request_body_bytes(max_request_bytes);
            let server = server.clone();
            Sdk::new(move || Ok(server.clone()), manager.clone(), config.with_legacy_session_mode(has_sessions))
        };
        Self {
            callers: Callers::new(authentication, server.engine()),
            draining,
            origins: Origins::new(hosts, origins, address),
            max_request_bytes,
            stateless: sdk(false),
            stateful: sdk(true),
            server,
            manager,
            sessions: Mutex::default(),
            in_flight: InFlight::default(),
        }
    }

    async fn admit(self: &Arc<Self>, parts: Parts, body: Body) -> Result<Response, Refusal> {
        let caller = match self.callers.identify(&parts.headers).await {
            Ok(caller) => caller,
            Err(refusal) => return Err(self.turn_away(refusal, body).await),
        };
        let bytes = body::read(body, self.max_request_bytes).await;
        let bytes = bytes.map_err(|refusal| self.audited(refusal, Some(&caller), &Value::Null))?;
        // What is not JSON goes to the SDK, which says so.
        let message = serde_json::from_slice(&bytes).unwrap_or_default();
        let session = self.check_scopes(&caller, &message).and_then(|()| self.session(&parts.headers, &caller));
        let session = session.map_err(|refusal| self.audited(refusal, Some(&caller), &message))?;
        Ok(self.route(Request::from_parts(parts, bytes.into()), message, caller, session).await)
    }

    async fn turn_away(&self, refusal: Refusal, body: Body) -> Refusal {
        let bytes = body::read(body, STRANGERS_BYTES).await.unwrap_or_default();
        self.audited(refusal, None, &serde_json::from_slice(&bytes).unwrap_or_default())
    }

    fn audited(&self, refusal: Refusal, caller: Option<&Caller>, message: &Value) -> Refusal {
        let tool = self.wanted(message).map(|tool| tool.name.as_str()).or(called_tool(message)).unwrap_or_default();
        self.server.engine().audit_refusal(caller, tool, &message["params"]["arguments"], refusal.outcome());
        refusal
    }

    /// Only here can a lack of scopes become the 403 on which a client signs in again.
    fn check_scopes(&self, caller: &Caller, message: &Value) -> Result<(), Refusal> {
        let Some(resource) = self.callers.resource() else { return Ok(()) };
        let Some(tool) = self.wanted(message) else { return Ok(()) };
        caller.require_scopes(tool).map_err(|failure| resource.ask_for_scopes(failure.prose, &tool.scopes))
    }

    /// The tool that the message would run, or the one behind its resource or prompt.
    fn wanted(&self, message: &Value) -> Option<&Tool> {
        let (engine, params) = (self.server.engine(), &message["params"]);
        match message["method"].as_str()? {
            "tools/call" => engine.enabled_tool(params["name"].as_str()?),
            "resources/read" => engine.resource_tool(params["uri"].as_str()?),
            "prompts/get" => engine.prompt_tool(params["name"].as_str()?),
            _ => None,
        }
    }

    fn session(&self, headers: &HeaderMap, caller: &Caller) -> Result<Option<String>, Refusal> {
        let Some(id) = headers.get(SESSION_ID).filter(|_| !is_modern(headers)) else { return Ok(None) };
        let id = id.to_str().unwrap_or_default();
        if !lock(&self.sessions).resume(id, &caller.id, Instant::now()) {
            let prose = "The session has ended, or is another caller's or another replica's. Send `initialize` again.";
            return Err(Refusal::new(StatusCode::NOT_FOUND, prose));
        }
        Ok(Some(id.to_owned()))
    }

    async fn route(
        self: &Arc<Self>,
        request: Request,
        mut message: Value,
        caller: Arc<Caller>,
        session: Option<String>,
    ) -> Response {
        let is_modern = is_modern(request.headers());
        let client = session.as_ref().unwrap_or(&caller.id);
        let is_request = message.get("id").is_some() && message["method"].is_string();
        self.in_flight.heed(client, &message);
        let registration = (is_request && !is_modern).then(|| self.in_flight.register(client, &message["id"]));
        if request.method() == Method::POST
            && plain::suit(request.headers(), &message, is_modern)
            && let Some(read) = PlainRead::take(&mut message, self.server.engine(), Some(request.headers()))
        {
            return self.read(read, caller, registration).await;
        }

        // Boxed, or every plain read would carry these much larger futures.
        let may_ask = called_tool(&message).is_some_and(|tool| self.server.may_ask(Some(tool)));
        match session {
            None if message["method"] == "initialize" && self.needs_session(&message) => {
                Box::pin(self.open_session(request, caller)).await
            }
            Some(id) if may_ask || !is_request => Box::pin(self.in_session(request, caller, &id)).await,
            _ => Box::pin(self.without_session(request, caller, registration)).await,
        }
    }

    /// In a task of its own, so that a call whose client has gone still ends in the audit log.
    async fn read(self: &Arc<Self>, read: PlainRead, caller: Arc<Caller>, legacy: Option<Registration>) -> Response {
        let cancel = legacy.as_ref().map(|registration| (*registration.token).clone()).unwrap_or_default();
        let _on_disconnect = legacy.is_none().then(|| cancel.clone().drop_guard());
        let endpoint = self.clone();
        let call = tokio::spawn(async move {
            let _registration = legacy;
            read.answer(&endpoint.server, &caller, &cancel).await
        });
        match call.await {
            Ok(Some(json)) => with_type("application/json", json.into()),
            Ok(None) => no_answer(),
            Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        }
    }

    async fn without_session(
        &self,
        mut request: Request,
        caller: Arc<Caller>,
        legacy: Option<Registration>,
    ) -> Response {
        let cancel = legacy.as_ref().map(|registration| (*registration.token).clone());
        // The SDK keeps the extensions until the call ends, which may be after its client has disconnected.
        request.extensions_mut().insert(legacy.map(Arc::new));
        request.extensions_mut().insert(Admission { caller, cancel: cancel.clone() });
        let cancel = cancel.unwrap_or_default();
        match cancel.run_until_cancelled(self.stateless.handle(request)).await {
            Some(response) => ending_with(response.map(Body::new), cancel),
            None => no_answer(),
        }
    }

    fn needs_session(&self, initialize: &Value) -> bool {
        initialize["params"]["capabilities"]["elicitation"].is_object() && self.server.may_ask(None)
    }

    async fn open_session(self: &Arc<Self>, mut request: Request, caller: Arc<Caller>) -> Response {
        request.headers_mut().remove(SESSION_ID);
        request.extensions_mut().insert(Admission { caller: caller.clone(), cancel: None });
        let endpoint = self.clone();
        // In a task of its own: a session whose client left before it was entered in `sessions` would never end.
        let opening = tokio::spawn(async move {
            let response = endpoint.stateful.handle(request).await;
            let id = response.headers().get(SESSION_ID).and_then(|id| id.to_str().ok());
            let ended = id.map(|id| lock(&endpoint.sessions).open(id, &caller.id, Instant::now()));
            for id in ended.into_iter().flatten() {
                let _ = endpoint.manager.close_session(&id.into()).await;
            }
            response.map(Body::new)
        });
        opening.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }

    async fn in_session(&self, mut request: Request, caller: Arc<Caller>, id: &str) -> Response {
        let method = request.method().clone();
        request.extensions_mut().insert(Admission { caller, cancel: None });
        let response = self.stateful.handle(request).await.map(Body::new);
        if method == Method::DELETE && response.status().is_success() {
            lock(&self.sessions).close(id);
        }
        // A GET's stream has no end of its own, and would hold up the server's.
        if method == Method::GET { ending_with(response, self.draining.clone()) } else { response }
    }
}

fn is_modern(headers: &HeaderMap) -> bool {
    headers.get(PROTOCOL_VERSION).and_then(|version| version.to_str().ok()).is_some_and(server::is_modern_version)
}

fn called_tool(message: &Value) -> Option<&str> {
    message["params"]["name"].as_str().filter(|_| message["method"] == "tools/call")
}

/// What a cancelled request gets: a stream that ends with nothing in it.
fn no_answer() -> Response {
    with_type("text/event-stream", Body::empty())
}

fn with_type(media_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

fn ending_with(response: Response, end: CancellationToken) -> Response {
    if response.headers().get(CONTENT_TYPE).is_none_or(|media_type| media_type != "text/event-stream") {
        return response;
    }
    response.map(|body| Body::from_stream(body.into_data_stream().take_until(end.cancelled_owned())))
}
