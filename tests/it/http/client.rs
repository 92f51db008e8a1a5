//! An MCP client that speaks raw Streamable HTTP, in either era.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder, Response};
use serde_json::{Value, json};

use crate::support::{Answer, Era};

#[derive(Clone)]
pub struct Remote {
    pub url: String,
    era: Era,
    headers: Vec<(String, String)>,
    capabilities: Value,
    client: Client,
}

pub fn http_client() -> Client {
    mcpgen_runtime::upstream::install_tls_provider();
    Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(120)).build().unwrap()
}

impl Remote {
    pub fn new(url: String, era: Era) -> Self {
        Self { url, era, headers: Vec::new(), capabilities: json!({}), client: http_client() }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut changed = self.clone();
        changed.headers.retain(|(known, _)| known != name);
        changed.headers.push((name.into(), value.into()));
        changed
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn eliciting(&self) -> Self {
        Self { capabilities: json!({ "elicitation": {} }), ..self.clone() }
    }

    /// The legacy handshake. The client that it gives is in the session, if the server opened one.
    pub fn initialize(&self) -> Self {
        let response = self.send("initialize", Era::greeting(self.capabilities.clone()));
        let session = response.headers().get("mcp-session-id").map(|id| id.to_str().unwrap().to_owned());
        assert!(last_message(response)["result"]["capabilities"]["tools"].is_object());
        let client = session.map_or_else(|| self.clone(), |id| self.with("mcp-session-id", &id));
        assert_eq!(client.post(json!({ "method": "notifications/initialized" })).send().unwrap().status(), 202);
        client
    }

    pub fn has_session(&self) -> bool {
        self.headers.iter().any(|(name, _)| name == "mcp-session-id")
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Answer {
        Answer::from(self.result("tools/call", json!({ "name": tool, "arguments": arguments })))
    }

    pub fn attempt(&self, tool: &str, arguments: Value) -> Response {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    #[track_caller]
    pub fn result(&self, method: &str, params: Value) -> Value {
        let mut message = last_message(self.send(method, params));
        assert!(message.get("result").is_some(), "a protocol error: {message}");
        message["result"].take()
    }

    pub fn send(&self, method: &str, params: Value) -> Response {
        self.request(method, params).send().unwrap()
    }

    /// Its id is 1.
    pub fn request(&self, method: &str, mut params: Value) -> RequestBuilder {
        self.era.stamp(&mut params, self.capabilities.clone());
        let mut client = self.clone();
        if self.era == Era::Modern {
            let name = params["name"].as_str().or(params["uri"].as_str());
            let mirrored = [("mcp-method", method)].into_iter().chain(name.map(|name| ("mcp-name", name)));
            client.headers.splice(..0, mirrored.map(|(name, value)| (name.into(), value.into())));
        }
        client.post(json!({ "id": 1, "method": method, "params": params }))
    }

    pub fn post(&self, mut message: Value) -> RequestBuilder {
        message["jsonrpc"] = "2.0".into();
        self.bare(Method::POST).body(message.to_string())
    }

    /// A header that was given by `with` replaces the usual one.
    pub fn bare(&self, method: Method) -> RequestBuilder {
        let usual = [
            ("accept", "application/json, text/event-stream"),
            ("content-type", "application/json"),
            ("mcp-protocol-version", self.era.version()),
        ];
        let all = usual.into_iter().chain(self.headers.iter().map(|(name, value)| (&**name, &**value)));
        let mut headers = reqwest::header::HeaderMap::new();
        for (name, value) in all {
            headers.insert(reqwest::header::HeaderName::try_from(name).unwrap(), value.parse().unwrap());
        }
        self.client.request(method, &self.url).headers(headers)
    }
}

/// A response's messages as they arrive, whether it is JSON or a stream.
pub fn messages(response: Response) -> impl Iterator<Item = Value> {
    let lines = BufReader::new(response).lines().map_while(Result::ok);
    lines.filter_map(|line| serde_json::from_str(line.strip_prefix("data:").unwrap_or(&line)).ok())
}

#[track_caller]
pub fn last_message(response: Response) -> Value {
    let status = response.status();
    messages(response).last().unwrap_or_else(|| panic!("no message came with {status}"))
}

/// Asserts the status and a part of the refusal's prose, and gives the challenge.
#[track_caller]
pub fn refused(response: Response, status: u16, part: &str) -> String {
    let challenge = response.headers().get("www-authenticate").map(|value| value.to_str().unwrap().to_owned());
    let (found, text) = (response.status(), response.text().unwrap());
    assert!(found == status && text.contains(part), "wanted {status} with {part:?}, got {found}: {text}");
    challenge.unwrap_or_default()
}
