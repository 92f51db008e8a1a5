//! The API of `workload/api.yaml`, on one thread. It builds each reply once, so that it costs what a static server does.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

pub const SPEC: &str = include_str!("../workload/api.yaml");
pub const INTENTS: &str = include_str!("../workload/intents.toml");
pub const KEY_HEADER: &str = "X-Api-Key";
pub const KEY: &str = "workload-key-5f1c9a7e3b";

/// Listens on loopback until it is dropped.
pub struct Workload {
    pub url: String,
    shared: Arc<Shared>,
    _runtime: Runtime,
}

#[derive(Default)]
struct Shared {
    replies: Mutex<HashMap<Uri, Bytes>>,
    requests: AtomicU64,
}

impl Workload {
    pub fn start() -> Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let (url, shared) = (format!("http://{}", listener.local_addr()?), Arc::<Shared>::default());
        let state = shared.clone();
        runtime.spawn(async move {
            while let Ok((connection, _)) = listener.accept().await {
                let _ = connection.set_nodelay(true);
                let state = state.clone();
                let service = service_fn(move |request| answer(state.clone(), request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(connection), service));
            }
        });
        Ok(Self { url, shared, _runtime: runtime })
    }

    /// The variables that point our server at it.
    pub fn variables(&self) -> [(&str, &str); 2] {
        [("WORKLOAD_BASE_URL", &self.url), ("WORKLOAD_API_KEY", KEY)]
    }

    pub fn requests(&self) -> u64 {
        self.shared.requests.load(Ordering::Relaxed)
    }
}

async fn answer(shared: Arc<Shared>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
    shared.requests.fetch_add(1, Ordering::Relaxed);
    let mut response = Response::default();
    if request.headers().get(KEY_HEADER).is_none_or(|key| key != KEY) {
        *response.status_mut() = StatusCode::UNAUTHORIZED;
        return Ok(response);
    }
    if let Some(delay) = parameter(request.uri(), "delay_ms") {
        tokio::time::sleep(Duration::from_millis(delay as u64)).await;
    }
    let build = || reply(request.method(), request.uri()).to_string().into();
    *response.body_mut() =
        shared.replies.lock().unwrap().entry(request.uri().clone()).or_insert_with(build).clone().into();
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    Ok(response)
}

fn reply(method: &Method, uri: &Uri) -> Value {
    let number = |name| parameter(uri, name).unwrap_or(0);
    match uri.path().rsplit_once('/') {
        Some(("/profiles", bytes)) => profile(bytes.parse().unwrap_or(0)),
        Some(("/orders", id)) => order(id.parse().unwrap_or(0)),
        _ if method == Method::POST => order(1),
        _ => {
            (0..number("total")).skip(number("page") * number("per_page")).take(number("per_page")).map(order).collect()
        }
    }
}

fn parameter(uri: &Uri, name: &str) -> Option<usize> {
    uri.query()?.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

pub fn order(id: usize) -> Value {
    json!({ "id": id, "code": format!("o-{id}"), "amount": amount(id) })
}

/// What the tools that sum must give for a list of this length.
pub fn sum(total: usize) -> usize {
    (0..total).map(amount).sum()
}

fn amount(id: usize) -> usize {
    10 + id * 7 % 500
}

/// A profile of at least `bytes`, most of them in a list of small records, as in a typical reply.
pub fn profile(bytes: usize) -> Value {
    let mut profile = json!({ "id": "c-005", "name": "Sophie Marchand", "history": [] });
    let (mut history, mut size) = (Vec::new(), profile.to_string().len());
    while size < bytes {
        let number = history.len();
        let record = json!({
            "id": 1000 + number, "client": format!("Client {number}"), "days": 20 + number % 90, "remote": number % 3 == 0,
            "summary": "Rebuilt the customer portal and trained the team that runs it",
        });
        size += record.to_string().len() + 1;
        history.push(record);
    }
    profile["history"] = history.into();
    profile
}

/// A spec of this many operations on flat resources, each with a few parameters and its own schema.
pub fn wide_spec(operations: usize) -> String {
    let (mut paths, mut schemas) = (json!({}), json!({}));
    for number in 0..operations {
        let name = format!("Ledger{number}Entry");
        schemas[&name] = json!({ "type": "object", "required": ["id"], "properties": {
            "id": { "type": "string" }, "amount": { "type": "number" }, "posted": { "type": "string", "format": "date" },
        } });
        let schema = json!({ "$ref": format!("#/components/schemas/{name}") });
        paths[format!("/ledger{number}/entries/{{id}}")] = json!({ "get": {
            "operationId": format!("get{name}"),
            "summary": format!("Reads one entry of ledger {number}"),
            "parameters": [
                { "name": "id", "in": "path", "required": true, "schema": { "type": "string" } },
                { "name": "view", "in": "query", "schema": { "type": "string", "enum": ["short", "full"] } },
            ],
            "responses": { "200": { "description": "The entry", "content": { "application/json": { "schema": schema } } } },
        } });
    }
    let spec = json!({
        "openapi": "3.0.3", "info": { "title": "Wide", "version": "1" }, "servers": [{ "url": "http://127.0.0.1:8100" }],
        "paths": paths, "components": { "schemas": schemas },
    });
    format!("{spec:#}")
}
