//! Messages as posts to a Streamable HTTP endpoint, answered as JSON or as an event stream.

use std::cell::Cell;

use anyhow::{Context, Result, ensure};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use hyper::{Request, Response};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use mcpgen_demo::harness::Era;
use tokio::runtime::{Builder, Runtime};

use super::{Link, Message};

const SESSION: &str = "mcp-session-id";

/// Plain HTTP with connections kept alive.
pub struct HttpClient {
    client: Client<HttpConnector, Full<Bytes>>,
    runtime: Runtime,
}

impl HttpClient {
    pub fn new() -> Result<Self> {
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let client = Client::builder(TokioExecutor::new()).build(connector);
        Ok(Self { client, runtime: Builder::new_current_thread().enable_all().build()? })
    }

    /// The body of a success.
    pub fn fetch(&self, request: Request<Full<Bytes>>) -> Result<Bytes> {
        Ok(self.runtime.block_on(self.send(request))?.into_body())
    }

    async fn send(&self, request: Request<Full<Bytes>>) -> Result<Response<Bytes>> {
        let (head, body) = self.client.request(request).await?.into_parts();
        let body = body.collect().await?.to_bytes();
        ensure!(head.status.is_success(), "{}: {:.500}", head.status, String::from_utf8_lossy(&body));
        Ok(Response::from_parts(head, body))
    }
}

pub struct Endpoint {
    client: HttpClient,
    url: String,
    era: Era,
    session: Option<HeaderValue>,
    tokens: Vec<String>,
    posts: Cell<usize>,
}

impl Endpoint {
    pub fn new(port: u16, era: Era) -> Result<Self> {
        let url = format!("http://127.0.0.1:{port}/mcp");
        Ok(Self { client: HttpClient::new()?, url, era, session: None, tokens: Vec::new(), posts: Cell::new(0) })
    }

    fn post(&self, message: Message) -> Result<Request<Full<Bytes>>> {
        let mut request = Request::post(&self.url)
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/json, text/event-stream")
            .header("mcp-protocol-version", self.era.version());
        if let Some(session) = &self.session {
            request = request.header(SESSION, session);
        }
        if let Some(turn) = self.posts.replace(self.posts.get() + 1).checked_rem(self.tokens.len()) {
            request = request.header(AUTHORIZATION, format!("Bearer {}", self.tokens[turn]));
        }
        if self.era == Era::Modern {
            request = request.header("mcp-method", message.method);
            request = message.tool.into_iter().fold(request, |request, tool| request.header("mcp-name", tool));
        }
        Ok(request.body(message.json.into())?)
    }
}

impl Link for Endpoint {
    fn bear(&mut self, tokens: Vec<String>) {
        self.tokens = tokens;
    }

    fn notify(&mut self, message: Message) -> Result<()> {
        self.client.fetch(self.post(message)?).map(drop)
    }

    fn exchange(
        &mut self,
        in_flight: usize,
        next: &mut dyn FnMut() -> Option<Message>,
        check: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut session = self.session.clone();
        self.client.runtime.block_on(async {
            let mut pending = FuturesUnordered::new();
            loop {
                while pending.len() < in_flight
                    && let Some(message) = next()
                {
                    pending.push(self.client.send(self.post(message)?));
                }
                let Some(response) = pending.next().await.transpose()? else { return anyhow::Ok(()) };
                session = session.take().or_else(|| response.headers().get(SESSION).cloned());
                check(message_in(response.body())?)?;
            }
        })?;
        self.session = session;
        Ok(())
    }
}

fn message_in(body: &[u8]) -> Result<&[u8]> {
    if body.starts_with(b"{") {
        return Ok(body);
    }
    let mut data = str::from_utf8(body)?.lines().filter_map(|line| line.strip_prefix("data:"));
    Ok(data.next_back().context("an event stream without data")?.trim_start().as_bytes())
}
