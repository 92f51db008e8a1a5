//! An MCP client that speaks raw JSON-RPC to a child process over stdio, in either protocol era.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use super::process::Process;
use super::{Answer, Era, Options, PATIENCE};

/// A request that was sent and not yet waited for.
pub struct Pending {
    pub id: u64,
    params: Value,
}

/// Kills the server when dropped.
pub struct Client {
    /// The server's answer to `initialize`; null in the modern era.
    pub initialized: Value,
    /// Whole notification messages, read while waiting for responses.
    pub notifications: Vec<Value>,
    /// The `message` of each elicitation so far.
    pub questions: Vec<String>,
    options: Options,
    process: Process,
    stdin: Option<Sender<String>>,
    stdout: Receiver<String>,
    responses: HashMap<String, Value>,
    last_id: u64,
}

impl Client {
    #[track_caller]
    pub fn start(mut command: Command, options: impl Into<Options>) -> Client {
        let mut process = Process::spawn(command.stdin(Stdio::piped()));
        let (mut input, output) = (process.child.stdin.take().unwrap(), process.child.stdout.take().unwrap());
        let ((stdin, outgoing), (incoming, stdout)) = (mpsc::channel::<String>(), mpsc::channel());
        thread::spawn(move || outgoing.iter().try_for_each(|line| input.write_all(line.as_bytes())));
        thread::spawn(move || BufReader::new(output).lines().map_while(Result::ok).try_for_each(|l| incoming.send(l)));
        let mut client = Client {
            initialized: Value::Null,
            notifications: Vec::new(),
            questions: Vec::new(),
            options: options.into(),
            process,
            stdin: Some(stdin),
            stdout,
            responses: HashMap::new(),
            last_id: 0,
        };
        if client.options.era == Era::Legacy {
            client.initialized = client.result("initialize", Era::greeting(client.capabilities()));
            client.write(json!({ "method": "notifications/initialized" }));
        }
        client
    }

    #[track_caller]
    pub fn tools(&mut self) -> Vec<Value> {
        self.result("tools/list", json!({}))["tools"].as_array().expect("a list of tools").clone()
    }

    #[track_caller]
    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().expect("a tool's name").to_owned()).collect()
    }

    /// Calls a tool and answers its questions. Panics on a protocol error: `request` shows those.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Answer {
        let pending = self.begin(tool, arguments);
        self.finish(pending)
    }

    /// Like `call`, with a progress token; what comes of it lands in `notifications`.
    #[track_caller]
    pub fn call_with_progress(&mut self, tool: &str, arguments: Value) -> Answer {
        let params = json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": "progress" } });
        let pending = self.send("tools/call", params);
        self.finish(pending)
    }

    /// Sends a tool call without waiting.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> Pending {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    #[track_caller]
    pub fn finish(&mut self, mut pending: Pending) -> Answer {
        loop {
            let result = result_of(self.response(&pending));
            if result["resultType"] != "input_required" {
                return Answer::from(result);
            }
            let requests = result["inputRequests"].as_object().into_iter().flatten();
            let answers = requests.map(|(key, request)| (key.clone(), self.ask_user(&request["params"]))).collect();
            pending.params["inputResponses"] = Value::Object(answers);
            pending.params["requestState"] = result["requestState"].clone();
            pending = self.send("tools/call", pending.params);
        }
    }

    pub fn cancel(&mut self, pending: &Pending) {
        self.write(json!({ "method": "notifications/cancelled", "params": { "requestId": pending.id } }));
    }

    /// Any request's `result`. Panics on a protocol error.
    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        result_of(self.request(method, params))
    }

    /// Any request's whole response, with its `result` or its `error`.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let pending = self.send(method, params);
        self.response(&pending)
    }

    /// Sends any request without waiting, in the envelope of the client's era.
    pub fn send(&mut self, method: &str, mut params: Value) -> Pending {
        self.options.era.stamp(&mut params, self.capabilities());
        self.last_id += 1;
        self.write(json!({ "id": self.last_id, "method": method, "params": params }));
        Pending { id: self.last_id, params }
    }

    #[track_caller]
    pub fn response(&mut self, pending: &Pending) -> Value {
        self.response_to(&json!(pending.id))
    }

    /// The response with this id. That to an unreadable message has a null one.
    #[track_caller]
    pub fn response_to(&mut self, id: &Value) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(response) = self.responses.remove(&id.to_string()) {
                return response;
            }
            match self.stdout.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) => self.receive(&line),
                Err(RecvTimeoutError::Timeout) => panic!("no response to request {id}; stderr:\n{}", self.stderr()),
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self.process.wait();
                    panic!("the server ended ({status}) before answering request {id}; stderr:\n{}", self.stderr())
                }
            }
        }
    }

    /// Whether a response has been read and not taken, as there should be none after a cancellation.
    pub fn was_answered(&self, pending: &Pending) -> bool {
        self.responses.contains_key(&pending.id.to_string())
    }

    /// Sends a line as it is.
    pub fn write_line(&mut self, line: &str) {
        // A server that has gone is reported by the next wait, with its stderr.
        let _ = self.stdin.as_ref().expect("stdin is closed").send(format!("{line}\n"));
    }

    /// What has arrived so far. It is all there after `close`, `wait` or `kill`.
    pub fn stderr(&self) -> String {
        self.process.stderr.text()
    }

    /// Waits for at least `count` audit lines on stderr, and gives them all.
    #[track_caller]
    pub fn audit(&self, count: usize) -> Vec<Value> {
        self.process.audit(count)
    }

    pub fn process_id(&self) -> u32 {
        self.process.child.id()
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// Sends a signal by name, such as `TERM`.
    #[track_caller]
    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    /// `kill -9`.
    #[track_caller]
    pub fn kill(&mut self) {
        self.process.child.kill().expect("a server to kill");
        self.process.wait();
    }

    /// Waits for the server to exit, and reads what it last sent.
    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        let status = self.process.wait();
        while let Ok(line) = self.stdout.recv_timeout(PATIENCE) {
            self.receive(&line);
        }
        status
    }

    /// Closes stdin and waits.
    #[track_caller]
    pub fn close(&mut self) -> ExitStatus {
        self.close_stdin();
        self.wait()
    }

    fn capabilities(&self) -> Value {
        if self.options.user.is_some() { json!({ "elicitation": {} }) } else { json!({}) }
    }

    fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write_line(&message.to_string());
    }

    fn receive(&mut self, line: &str) {
        let message: Value = serde_json::from_str(line).unwrap_or_else(|error| panic!("{error} on stdout: {line}"));
        match (message["method"].as_str(), message.get("id")) {
            (None, _) => drop(self.responses.insert(message["id"].to_string(), message)),
            (Some(_), None) => self.notifications.push(message),
            (Some("elicitation/create"), Some(_)) if self.stdin.is_none() => {}
            (Some("elicitation/create"), Some(id)) => {
                let answer = self.ask_user(&message["params"]);
                self.write(json!({ "id": id, "result": answer }));
            }
            (Some(_), Some(_)) => panic!("the server sent an unexpected request: {line}"),
        }
    }

    fn ask_user(&mut self, question: &Value) -> Value {
        self.questions.push(question["message"].as_str().expect("a question's message").to_owned());
        self.options.user.as_mut().expect("a question for a client without elicitation")(question)
    }
}

#[track_caller]
fn result_of(mut response: Value) -> Value {
    assert!(response.get("result").is_some(), "a protocol error: {response}");
    response["result"].take()
}
