//! The compiled staffing server over stdio, while `get_consultant` passes a JSON reply through from loopback.
//!
//! Validation, scrubbing, the audit log and both result forms are on. Only the rate limit is off.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mcpgen_demo::apis::Example;
use mcpgen_demo::apis::staffing::Staffing;
use mcpgen_demo::harness::{Answer, Era, Project, Upstream};
use serde_json::{Value, json};

use crate::driver::Driver;
use crate::report::{figure, row, table};
use crate::{Bench, usage};

const IN_FLIGHT: u32 = 16;
const WARM_UP: Duration = Duration::from_millis(200);

pub fn run(bench: &Bench) -> Result<()> {
    let (server, project) = (bench.compile("staffing-mcp")?, bench.scratch()?);
    table(
        "The compiled server, over stdio",
        &["Client", "Reply", "CPU µs per call, 16 in flight", "Latency µs, 1 in flight", "Start ms", "Peak MB"],
    );
    for era in Era::BOTH {
        for kilobytes in [1, 16] {
            let reply = consultant(kilobytes * 1024);
            let runs = bench.repeat(|| load(&project, &server, era, &reply, bench.load_time()))?;
            row(&[
                era.version().to_owned(),
                format!("{kilobytes} KB"),
                figure(&runs, |run| run.cpu.as_secs_f64() * 1e6),
                figure(&runs, |run| run.latency.as_secs_f64() * 1e6),
                figure(&runs, |run| run.start.as_secs_f64() * 1e3),
                figure(&runs, |run| run.peak_megabytes),
            ]);
        }
    }
    Ok(())
}

struct Run {
    /// From the spawn to the answer to `tools/list`.
    start: Duration,
    /// The server's own.
    cpu: Duration,
    /// The mean, with the driver's and the upstream's share.
    latency: Duration,
    peak_megabytes: f64,
}

fn load(project: &Project, server: &Path, era: Era, reply: &Value, time: Duration) -> Result<Run> {
    let upstream = Upstream::always(reply.clone());
    let mut command = project.program(server);
    command.args(["--rate", "off"]).env("STAFFING_BASE_URL", upstream.url()).envs([Staffing::CREDENTIAL]);
    command.stderr(File::create(project.path("audit.log"))?);

    let spawned = Instant::now();
    let mut driver = Driver::start(&mut command, era)?;
    let listing = driver.request("tools/list", json!({}))?;
    let start = spawned.elapsed();
    ensure!(listing.result()?["tools"][0].is_object(), "the server lists no tool");

    let call = json!({ "name": "get_consultant", "arguments": { "employee_id": "c-005" } });
    let exchange = driver.request("tools/call", call)?;
    let answer = Answer::from(exchange.result()?);
    ensure!(answer.structured == *reply && answer.text.contains("Sophie"), "a wrong answer: {:.500}", answer.text);
    let warming = driver.repeat(&exchange, IN_FLIGHT, WARM_UP)?;

    let cpu_before = usage::cpu_time(driver.process_id())?;
    let together = driver.repeat(&exchange, IN_FLIGHT, time)?;
    let cpu = (usage::cpu_time(driver.process_id())? - cpu_before) / together;

    let began = Instant::now();
    let alone = driver.repeat(&exchange, 1, time)?;
    let latency = began.elapsed() / alone;

    let (calls, requests) = (1 + warming + together + alone, upstream.take_requests().len());
    ensure!(requests == calls as usize, "{calls} calls made {requests} requests");
    Ok(Run { start, cpu, latency, peak_megabytes: usage::peak_megabytes(driver.process_id())? })
}

/// A profile of at least `bytes`, most of them in a list of small records, as in a typical reply.
fn consultant(bytes: usize) -> Value {
    let mut profile = json!({
        "id": "c-005", "name": "Sophie Marchand", "branch": "Nantes", "languages": ["fr", "en"], "day_rate": 610,
        "skills": { "react": 5, "node": 4 },
    });
    let mut history = Vec::new();
    while profile.to_string().len() < bytes {
        let number = history.len();
        history.push(json!({
            "id": 1000 + number, "client": format!("Client {number}"), "days": 20 + number % 90, "remote": number % 3 == 0,
            "summary": "Rebuilt the customer portal and trained the team that runs it",
        }));
        profile["history"] = history.clone().into();
    }
    profile
}
