//! The compiled server beside the peers, while one tool passes a JSON reply through from loopback.
//!
//! Validation, scrubbing, the audit log and both result forms are on. Only the rate limit is off.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mcpgen_demo::harness::{Era, Project};
use serde_json::{Value, json};

use crate::driver::Driver;
use crate::launch::{self, Transport};
use crate::peers::{self, Peer, Target};
use crate::report::{figure, row, table};
use crate::workload::{self, Workload};
use crate::{Bench, usage};

const IN_FLIGHT: usize = 16;
const SIZES: [usize; 2] = [1024, 16 * 1024];

#[derive(Clone, Copy)]
enum Server {
    Ours(Era),
    Peer(Peer),
}

const SERVERS: [(Transport, Server); 7] = [
    (Transport::Stdio, Server::Ours(Era::Legacy)),
    (Transport::Stdio, Server::Ours(Era::Modern)),
    (Transport::Stdio, Server::Peer(Peer::Ivotoby)),
    (Transport::Stdio, Server::Peer(Peer::FastMcp)),
    (Transport::Http, Server::Ours(Era::Legacy)),
    (Transport::Http, Server::Ours(Era::Modern)),
    (Transport::Http, Server::Peer(Peer::RmcpOpenapi)),
];

const MEASURES: [&str; 5] = ["CPU µs, 1 KB", "CPU µs, 16 KB", "Latency µs", "Start ms", "Peak MB"];
type Figures = [f64; MEASURES.len()];

struct Stage<'a> {
    bench: &'a Bench,
    project: Project,
    ours: PathBuf,
    upstream: Workload,
}

pub fn run(bench: &Bench) -> Result<()> {
    let (project, ours) = bench.workload()?;
    peers::prepare_spec(bench, &project)?;
    let stage = Stage { bench, project, ours, upstream: Workload::start()? };
    let servers = SERVERS.into_iter().filter(|(_, server)| !bench.no_peers || matches!(server, Server::Ours(_)));
    let servers: Vec<_> = servers.collect();
    // The servers take turns within each run, so that a slow minute falls on all of them.
    let runs: Vec<Vec<Figures>> =
        bench.repeat(|| servers.iter().map(|&(transport, server)| stage.measure(transport, server)).collect())?;

    let columns = [&["Server", "Transport"], MEASURES.as_slice()].concat();
    let print = |index: usize, value: &dyn Fn(&[Figures], usize) -> f64| {
        let (transport, server) = servers[index];
        let name = match server {
            Server::Ours(era) => format!("mcpgen, {} client", era.version()),
            Server::Peer(peer) => peer.label(),
        };
        let figures = (0..MEASURES.len()).map(|measure| figure(&runs, |run| value(run, measure)));
        row(&[name, transport.label().into()].into_iter().chain(figures).collect::<Vec<_>>());
    };
    table("Passing a reply through", &columns);
    (0..servers.len()).for_each(|index| print(index, &|run, measure| run[index][measure]));
    if bench.no_peers {
        return Ok(());
    }
    table("The best peer on the same transport, divided by ours", &columns);
    for (index, (transport, _)) in
        servers.iter().enumerate().filter(|(_, (_, server))| matches!(server, Server::Ours(_)))
    {
        print(index, &|run, measure| {
            let rivals = servers
                .iter()
                .zip(run)
                .filter(|((its, server), _)| its == transport && matches!(server, Server::Peer(_)));
            rivals.map(|(_, figures)| figures[measure]).fold(f64::INFINITY, f64::min) / run[index][measure]
        });
    }
    Ok(())
}

impl Stage<'_> {
    fn measure(&self, transport: Transport, server: Server) -> Result<Figures> {
        let (mut driver, tool, start) = self.start(transport, server)?;
        let (time, requests_before) = (self.bench.load_time(), self.upstream.requests());
        let (mut cpu, mut calls) = ([0.0; SIZES.len()], 0);
        for (cpu, bytes) in cpu.iter_mut().zip(SIZES) {
            let exchange = driver.call(&tool, &json!({ "bytes": bytes }))?;
            let result = exchange.result()?;
            ensure!(holds(&result, &workload::profile(bytes)), "a wrong answer: {:.500}", result.to_string());
            // Long enough for a just-in-time compiler.
            let warming = driver.repeat(&exchange, IN_FLIGHT, time / 2)?;
            let before = usage::cpu_time(driver.process_id())?;
            let measured = driver.repeat(&exchange, IN_FLIGHT, time)?;
            *cpu = (usage::cpu_time(driver.process_id())? - before).as_secs_f64() * 1e6 / f64::from(measured);
            calls += u64::from(1 + warming + measured);
        }
        let requests = self.upstream.requests() - requests_before;
        ensure!(requests == calls, "{calls} calls made {requests} requests");

        let exchange = driver.call(&tool, &json!({ "bytes": SIZES[0] }))?;
        let latency = driver.latency(&exchange, time)?.as_secs_f64() * 1e6;
        Ok([cpu[0], cpu[1], latency, start.as_secs_f64() * 1e3, usage::peak_megabytes(driver.process_id())?])
    }

    /// With the tool's name, and the time from the spawn to the answer to `tools/list`.
    fn start(&self, transport: Transport, server: Server) -> Result<(Driver, String, Duration)> {
        let spawned;
        let mut driver = match server {
            Server::Ours(era) => {
                let mut command = self.project.program(&self.ours);
                command.envs(self.upstream.variables());
                spawned = Instant::now();
                launch::ours(&self.project, command, transport, era)?
            }
            Server::Peer(peer) => {
                let header = (workload::KEY_HEADER, workload::KEY);
                let (target, port) = (Target { base_url: &self.upstream.url, header }, transport.port());
                let command = peer.server(self.bench, &self.project, &target, port)?;
                spawned = Instant::now();
                launch::any(&self.project, command, port, Era::Legacy)?
            }
        };
        let listing = driver.list()?;
        let start = spawned.elapsed();
        Ok((driver, listing.tool_for("get_profile")?, start))
    }
}

/// Each peer wraps the reply in its own way, and some give it only as text.
fn holds(result: &Value, reply: &Value) -> bool {
    result == reply
        || match result {
            Value::Object(fields) => fields.values().any(|field| holds(field, reply)),
            Value::Array(items) => items.iter().any(|item| holds(item, reply)),
            Value::String(text) => serde_json::from_str(text).is_ok_and(|parsed: Value| holds(&parsed, reply)),
            _ => false,
        }
}
