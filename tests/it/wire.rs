//! Runs each folder of `tests/cases/wire/` through `mcpgen serve`, with every operation of its spec exposed.
//!
//! A folder holds `openapi.yaml`, in which `UPSTREAM` stands for the scripted upstream's host and port, and `calls.toml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::Deserialize;

use crate::support::{Era, Reply, Request, Upstream, project};

const INTENTS: &str = "server.name = 'case'\n[[expose]]\naccess = 'write'\n";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// Added to the intents file.
    #[serde(default)]
    intents: String,
    calls: Vec<Call>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Call {
    tool: String,
    /// As JSON, since TOML has neither null nor large integers.
    arguments: Option<String>,
    /// Status, media type and body. The default is a 204.
    reply: Option<(u16, String, String)>,
    /// What must arrive, with its headers sorted. Without it, nothing may, and the call must fail.
    request: Option<String>,
    error: bool,
    says: Vec<String>,
    never_says: Vec<String>,
}

#[test]
fn every_case_sends_and_answers_as_written() {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/wire")).unwrap();
    let faults: Vec<_> = folders.flat_map(|folder| faults_of(&folder.unwrap().path())).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn faults_of(folder: &Path) -> Vec<String> {
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    let case: Case = toml::from_str(&read("calls.toml")).unwrap();
    let next_reply = Arc::new(Mutex::new(Reply::empty(204)));
    let reply = next_reply.clone();
    let upstream = Upstream::start(move |_| reply.lock().unwrap().clone());
    let spec = read("openapi.yaml").replace("UPSTREAM", upstream.url().trim_start_matches("http://"));
    let project = project(&spec, &format!("{INTENTS}{}", case.intents));
    let project = case.env.iter().fold(project, |project, (name, value)| project.env(name, value));
    let mut client = project.serve_to(Era::Legacy.accepting(), &["--allow-writes"]);

    let mut faults = Vec::new();
    for (index, call) in case.calls.into_iter().enumerate() {
        let reply = call.reply.map(|(status, media_type, body)| Reply::bytes(&media_type, body).status(status));
        *next_reply.lock().unwrap() = reply.unwrap_or(Reply::empty(204));
        let answer = client.call(&call.tool, call.arguments.as_deref().unwrap_or("{}").parse().unwrap());
        let sent: String = upstream.take_requests().iter().map(transcript).collect();
        let (whole, log) = (answer.raw.to_string(), client.stderr());
        let holds = sent.trim() == call.request.as_deref().unwrap_or_default().trim()
            && answer.is_error == (call.error || call.request.is_none())
            && call.says.iter().all(|part| whole.contains(part) || answer.text.contains(part))
            && !call.never_says.iter().any(|part| whole.contains(part) || log.contains(part));
        if !holds {
            faults.push(format!("{}, call {}, sent:\n{sent}\nand answered: {whole}", folder.display(), index + 1));
        }
    }
    faults
}

/// Leaves out what the HTTP client adds to every request.
fn transcript(request: &Request) -> String {
    let is_shown = |(name, value): &&(String, String)| {
        !["host", "user-agent", "accept-encoding", "content-length"].contains(&name.as_str()) && value != "*/*"
    };
    let mut headers: Vec<_> =
        request.headers.iter().filter(is_shown).map(|(name, it)| format!("{name}: {it}\n")).collect();
    headers.sort();
    let text = format!("{}\n{}\n{}", request.line(), headers.concat(), request.text().replace("\r\n", "\n"));
    match request.header("content-type").and_then(|label| label.split_once("boundary=")) {
        Some((_, boundary)) => text.replace(boundary, "BOUNDARY"),
        None => text,
    }
}
