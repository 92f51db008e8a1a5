//! Peak memory on the way to a million calls.

use std::time::Duration;

use anyhow::{Result, ensure};
use mcpgen_demo::harness::Era;
use serde_json::json;

use crate::launch::{self, Transport};
use crate::report::{row, table};
use crate::workload::{self, Workload};
use crate::{Bench, usage};

const MILESTONES: [u32; 3] = [10_000, 100_000, 1_000_000];

pub fn run(bench: &Bench) -> Result<()> {
    let ((project, server), upstream) = (bench.workload()?, Workload::start()?);
    table("Peak MB after so many calls, 16 in flight", &["Transport", "10,000", "100,000", "1,000,000"]);
    for transport in [Transport::Stdio, Transport::Http] {
        let mut command = project.program(&server);
        command.envs(upstream.variables());
        let mut driver = launch::ours(&project, command, transport, Era::Legacy)?;
        let exchange = driver.call("get_profile", &json!({ "bytes": 1024 }))?;
        ensure!(exchange.answer()?.structured == workload::profile(1024), "a wrong answer");
        let (mut calls, mut cells) = (0, vec![transport.label().to_owned()]);
        for milestone in MILESTONES {
            while calls < milestone {
                calls += driver.repeat(&exchange, 16, Duration::from_millis(100))?;
            }
            cells.push(format!("{:.1}", usage::peak_megabytes(driver.process_id())?));
        }
        row(&cells);
    }
    Ok(())
}
