//! A stdio MCP client for load. The tests' client spends two threads and a full parse on each message, which would
//! count as the server's latency; this one writes prepared lines and compares results as bytes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use mcpgen_demo::harness::Era;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// Kills the server when dropped.
pub struct Driver {
    server: Child,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    era: Era,
    last_id: u64,
    line: String,
}

/// A request to repeat, and the result that it must get every time.
pub struct Exchange {
    fields: String,
    result: String,
}

impl Driver {
    pub fn start(command: &mut Command, era: Era) -> Result<Driver> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let stdin = server.stdin.take().context("no stdin")?;
        let stdout = BufReader::with_capacity(1 << 18, server.stdout.take().context("no stdout")?);
        let mut driver = Driver { server, stdin, stdout, era, last_id: 0, line: String::new() };
        if era == Era::Legacy {
            driver.request("initialize", Era::greeting(json!({})))?;
            driver.stdin.write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")?;
        }
        Ok(driver)
    }

    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    pub fn request(&mut self, method: &str, mut params: Value) -> Result<Exchange> {
        self.era.stamp(&mut params, json!({}));
        let fields = format!(r#""jsonrpc":"2.0","method":"{method}","params":{params}"#);
        self.send(&fields)?;
        Ok(Exchange { fields, result: self.receive()?.to_owned() })
    }

    /// Keeps `in_flight` copies of the request under way for `time`, and gives the number answered.
    pub fn repeat(&mut self, exchange: &Exchange, in_flight: u32, time: Duration) -> Result<u32> {
        let end = Instant::now() + time;
        let (mut sent, mut answered) = (0, 0);
        loop {
            while sent < answered + in_flight && (sent == 0 || Instant::now() < end) {
                self.send(&exchange.fields)?;
                sent += 1;
            }
            if answered == sent {
                return Ok(answered);
            }
            let result = self.receive()?;
            ensure!(result == exchange.result, "a repeated call got another result: {result:.500}");
            answered += 1;
        }
    }

    fn send(&mut self, fields: &str) -> Result<()> {
        self.last_id += 1;
        Ok(self.stdin.write_all(format!("{{\"id\":{},{fields}}}\n", self.last_id).as_bytes())?)
    }

    fn receive(&mut self) -> Result<&str> {
        #[derive(Deserialize)]
        struct Response<'a> {
            #[serde(borrow)]
            result: &'a RawValue,
        }
        self.line.clear();
        ensure!(self.stdout.read_line(&mut self.line)? > 0, "the server ended");
        let response = serde_json::from_str::<Response>(&self.line);
        Ok(response.with_context(|| format!("not a result: {:.500}", self.line))?.result.get())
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
}
