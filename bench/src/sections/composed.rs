//! A tool that reads a list and then its eight items, against its longest chain of requests made by hand.

use std::time::Instant;

use anyhow::{Result, ensure};
use hyper::Request;
use mcpgen_demo::harness::Era;
use serde_json::json;

use crate::Bench;
use crate::driver::HttpClient;
use crate::launch::{self, Transport};
use crate::report::{figure, milliseconds, row, table};
use crate::workload::{self, Workload};

const FAN_OUT: usize = 8;
const DELAY_MS: usize = 20;
const CHAINS: u32 = 10;

pub fn run(bench: &Bench) -> Result<()> {
    let ((project, server), upstream, client) = (bench.workload()?, Workload::start()?, HttpClient::new()?);
    let mut command = project.program(server);
    command.envs(upstream.variables());
    let mut driver = launch::ours(&project, command, Transport::Stdio, Era::Legacy)?;
    let exchange = driver.call("sum_each", &json!({ "total": FAN_OUT, "delay_ms": DELAY_MS }))?;
    ensure!(exchange.answer()?.structured["result"] == workload::sum(FAN_OUT), "a wrong sum");

    let chain = [format!("orders?total={FAN_OUT}&per_page={FAN_OUT}&"), "orders/1?".to_owned()];
    let runs = bench.repeat(|| {
        let began = Instant::now();
        for path in (0..CHAINS).flat_map(|_| &chain) {
            let request = Request::get(format!("{}/{path}delay_ms={DELAY_MS}", upstream.url));
            client.fetch(request.header(workload::KEY_HEADER, workload::KEY).body("".into())?)?;
        }
        let by_hand = began.elapsed();
        Ok([by_hand / CHAINS, driver.latency(&exchange, by_hand)?].each_ref().map(milliseconds))
    })?;
    table("A composed tool: 20 ms per request, a fan-out of 8", &["Longest chain ms", "Tool ms", "Added %"]);
    let added = figure(&runs, |[chain, tool]| (tool / chain - 1.0) * 100.0);
    row(&[figure(&runs, |run| run[0]), figure(&runs, |run| run[1]), added]);
    Ok(())
}
