//! An MCP client for load. The tests' client spends two threads and a full parse on each message, which would count as
//! the server's latency; this one writes prepared messages and compares results as bytes.

mod http;
mod stdio;

use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use mcpgen_demo::harness::{Answer, Era, wait_for};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use http::HttpClient;

/// In a request's arguments, this becomes a text that no other request has.
pub const UNIQUE: &str = "<unique>";

/// Kills the server when dropped.
pub struct Driver {
    server: Child,
    link: Box<dyn Link>,
    era: Era,
    last_id: u64,
}

trait Link {
    /// Only HTTP has them.
    fn bear(&mut self, _tokens: Vec<String>) {}

    fn notify(&mut self, message: Message) -> Result<()>;

    /// Keeps `in_flight` requests under way until `next` gives none, and shows `check` each response.
    fn exchange(
        &mut self,
        in_flight: usize,
        next: &mut dyn FnMut() -> Option<Message>,
        check: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()>;
}

struct Message {
    json: String,
    method: &'static str,
    tool: Option<String>,
}

/// A request to repeat, and the result that it must get every time.
pub struct Exchange {
    method: &'static str,
    tool: Option<String>,
    params: String,
    result: String,
}

impl Driver {
    /// Speaks over HTTP to a server that will listen on `port`, and otherwise over stdio.
    pub fn start(command: &mut Command, port: Option<u16>, era: Era) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(if port.is_some() { Stdio::null() } else { Stdio::piped() });
        let mut server = spawned.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
        let link: Box<dyn Link> = match port {
            None => Box::new(stdio::Pipes::of(&mut server)?),
            Some(port) => Box::new(http::Endpoint::new(port, era)?),
        };
        let mut driver = Self { server, link, era, last_id: 0 };
        if let Some(port) = port {
            wait_for("the server to listen", || TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok());
        }
        if era == Era::Legacy {
            driver.request("initialize", Era::greeting(json!({})))?;
            let method = "notifications/initialized";
            driver.link.notify(Message {
                json: json!({ "jsonrpc": "2.0", "method": method }).to_string(),
                method,
                tool: None,
            })?;
        }
        Ok(driver)
    }

    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    /// From now on, requests carry these access tokens in turn.
    pub fn bear(&mut self, tokens: Vec<String>) {
        self.link.bear(tokens);
    }

    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Exchange> {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn list(&mut self) -> Result<Exchange> {
        self.request("tools/list", json!({}))
    }

    /// Sends the request again without waiting. Its response is passed over unread, so it must never come.
    pub fn abandon(&mut self, exchange: &Exchange) -> Result<()> {
        self.link.notify(exchange.message(&mut self.last_id))
    }

    /// Keeps `in_flight` copies of the request under way for `time`, and gives the number answered.
    pub fn repeat(&mut self, exchange: &Exchange, in_flight: usize, time: Duration) -> Result<u32> {
        let (end, mut sent) = (Instant::now() + time, 0);
        let mut next = || {
            (sent == 0 || Instant::now() < end).then(|| {
                sent += 1;
                exchange.message(&mut self.last_id)
            })
        };
        self.link.exchange(in_flight, &mut next, &mut |response| exchange.check(response))?;
        Ok(sent)
    }

    /// The mean time of a call with no other in flight, with the driver's and the upstream's share.
    pub fn latency(&mut self, exchange: &Exchange, time: Duration) -> Result<Duration> {
        let began = Instant::now();
        let calls = self.repeat(exchange, 1, time)?;
        Ok(began.elapsed() / calls)
    }

    fn request(&mut self, method: &'static str, mut params: Value) -> Result<Exchange> {
        self.era.stamp(&mut params, json!({}));
        let tool = params["name"].as_str().map(str::to_owned);
        let mut exchange = Exchange { method, tool, params: params.to_string(), result: String::new() };
        let mut message = Some(exchange.message(&mut self.last_id));
        self.link.exchange(1, &mut || message.take(), &mut |response| {
            exchange.result = result_of(response)?.to_owned();
            Ok(())
        })?;
        Ok(exchange)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Exchange {
    pub fn result(&self) -> Result<Value> {
        Ok(serde_json::from_str(&self.result)?)
    }

    pub fn answer(&self) -> Result<Answer> {
        self.result().map(Answer::from)
    }

    /// In a list of tools, the one for this operation. Peers respell operation ids.
    pub fn tool_for(&self, operation: &str) -> Result<String> {
        let letters = |name: &str| name.replace(['-', '_'], "").to_lowercase();
        let listing = self.result()?;
        let mut names = listing["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["name"].as_str());
        let name = names.find(|name| letters(name) == letters(operation));
        name.map(str::to_owned).with_context(|| format!("no tool is listed for {operation}"))
    }

    fn message(&self, last_id: &mut u64) -> Message {
        *last_id += 1;
        let params = self.params.replace(UNIQUE, &format!("{:x}", fastrand::u64(..)));
        let json = format!(r#"{{"jsonrpc":"2.0","id":{last_id},"method":"{}","params":{params}}}"#, self.method);
        Message { json, method: self.method, tool: self.tool.clone() }
    }

    fn check(&self, response: &[u8]) -> Result<()> {
        // Servers put the result first or last, and finding it there saves a parse.
        let result = self.result.as_bytes();
        let is_first = response.strip_prefix(br#"{"result":"#).is_some_and(|rest| rest.starts_with(result));
        if is_first || response.trim_ascii_end().strip_suffix(b"}").is_some_and(|rest| rest.ends_with(result)) {
            return Ok(());
        }
        let other = result_of(response)?;
        ensure!(
            serde_json::from_str::<Value>(other)? == self.result()?,
            "a repeated call got another result: {other:.500}"
        );
        Ok(())
    }
}

fn result_of(response: &[u8]) -> Result<&str> {
    #[derive(Deserialize)]
    struct Response<'a> {
        #[serde(borrow)]
        result: &'a RawValue,
    }
    let parsed = serde_json::from_slice::<Response>(response);
    Ok(parsed.with_context(|| format!("not a result: {:.500}", String::from_utf8_lossy(response)))?.result.get())
}
