//! A shared server: what authentication and telemetry add to a call, and 500 callers at once.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mcpgen_demo::harness::{Era, Issuer, Project, Reply, Upstream};
use serde_json::json;

use crate::driver::{Driver, Exchange};
use crate::launch::{self, Transport};
use crate::report::{figure, row, table};
use crate::workload::{self, Workload};
use crate::{Bench, usage};

const CALLERS: usize = 500;
/// More than a server remembers, so that each is verified afresh when its turn comes again.
const STRANGERS: usize = 10_000;
const SHARED_TOKEN: &str = "a-token-that-the-team-shares";
/// Of the peak after the first quarter, by which all connections and callers are known.
const MOST_GROWTH: f64 = 1.1;

struct Stage {
    project: Project,
    server: PathBuf,
    upstream: Workload,
    issuer: Issuer,
}

pub fn run(bench: &Bench) -> Result<()> {
    let (project, server) = bench.workload()?;
    let stage = Stage { project, server, upstream: Workload::start()?, issuer: Issuer::start() };
    costs(bench, &stage)?;
    crowd(bench, &stage)
}

fn costs(bench: &Bench, stage: &Stage) -> Result<()> {
    let collector = Upstream::in_turn([Reply::empty(200)]);
    let with = |name: &str, value: &str| {
        let mut command = stage.command();
        command.env(name, value);
        command
    };
    let setups: [(_, &dyn Fn() -> Command, _); 5] = [
        ("No authentication", &|| stage.command(), Vec::new()),
        ("A shared token", &|| with("WORKLOAD_MCP_TOKEN", SHARED_TOKEN), vec![SHARED_TOKEN.into()]),
        ("OAuth, a token seen before", &|| stage.behind_oauth(), stage.tokens(CALLERS)),
        ("OAuth, a new ES256 token each call", &|| stage.behind_oauth(), stage.tokens(STRANGERS)),
        ("OpenTelemetry, no authentication", &|| with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url()), Vec::new()),
    ];
    table("A 1 KB reply over HTTP", &["Server", "CPU µs per call, 16 in flight", "Latency µs, 1 in flight"]);
    for (label, command, tokens) in setups {
        let runs = bench.repeat(|| {
            let (mut driver, exchange) = stage.start(command(), tokens.clone())?;
            driver.repeat(&exchange, 16, bench.load_time() / 4)?;
            let before = usage::cpu_time(driver.process_id())?;
            let calls = driver.repeat(&exchange, 16, bench.load_time())?;
            let cpu = (usage::cpu_time(driver.process_id())? - before) / calls;
            collector.take_requests();
            Ok([cpu, driver.latency(&exchange, bench.load_time())?])
        })?;
        let [cpu, latency] = [0, 1].map(|measure| figure(&runs, |run| run[measure].as_secs_f64() * 1e6));
        row(&[label.to_owned(), cpu, latency]);
    }
    Ok(())
}

/// The driver fails on any status but 200 and on any answer but the right one.
fn crowd(bench: &Bench, stage: &Stage) -> Result<()> {
    let (mut driver, exchange) = stage.start(stage.behind_oauth(), stage.tokens(CALLERS))?;
    table(
        &format!("{CALLERS} callers at once, behind OAuth"),
        &["Seconds", "Calls so far", "Calls a second", "Peak MB"],
    );
    let (began, earlier_requests) = (Instant::now(), stage.upstream.requests());
    let (mut total, mut peaks) = (0, Vec::new());
    for _ in 0..4 {
        let quarter = Instant::now();
        let calls = driver.repeat(&exchange, CALLERS, Duration::from_secs(bench.crowd_seconds) / 4)?;
        let (rate, peak) =
            (f64::from(calls) / quarter.elapsed().as_secs_f64(), usage::peak_megabytes(driver.process_id())?);
        total += u64::from(calls);
        peaks.push(peak);
        row(&[began.elapsed().as_secs().to_string(), total.to_string(), format!("{rate:.0}"), format!("{peak:.1}")]);
    }
    let requests = stage.upstream.requests() - earlier_requests;
    ensure!(requests == total, "{total} calls made {requests} requests");
    ensure!(peaks[3] <= peaks[0] * MOST_GROWTH, "memory grew from {:.1} to {:.1} MB", peaks[0], peaks[3]);
    Ok(())
}

impl Stage {
    fn command(&self) -> Command {
        let mut command = self.project.program(&self.server);
        command.envs(self.upstream.variables());
        command
    }

    fn behind_oauth(&self) -> Command {
        let mut command = self.command();
        command.args(["--issuer", &self.issuer.url(), "--public-url", Issuer::AUDIENCE]);
        command
    }

    fn tokens(&self, count: usize) -> Vec<String> {
        (0..count).map(|user| self.issuer.token(&format!("user-{user}"), "profiles:read")).collect()
    }

    fn start(&self, command: Command, tokens: Vec<String>) -> Result<(Driver, Exchange)> {
        let mut driver = launch::ours(&self.project, command, Transport::Http, Era::Modern)?;
        driver.bear(tokens);
        let exchange = driver.call("get_profile", &json!({ "bytes": 1024 }))?;
        ensure!(exchange.answer()?.structured == workload::profile(1024), "a wrong answer");
        Ok((driver, exchange))
    }
}
