//! What the SQLite ledger costs a write as it fills, and what it costs a read while a write waits for it.

use anyhow::{Result, ensure};
use mcpgen_demo::harness::Era;
use rusqlite::Connection;
use serde_json::json;

use crate::Bench;
use crate::driver::UNIQUE;
use crate::launch::{self, Transport};
use crate::report::{figure, milliseconds, row, table};
use crate::workload::{self, Workload};

/// Adds entries with random keys, each holding the records of the first real one.
const FILL: &str = "
    WITH RECURSIVE numbers (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM numbers WHERE number < ?)
    INSERT INTO logs (key, length, expires)
    SELECT hex(randomblob(length(key) / 2)), length, expires FROM numbers, logs WHERE id = 1";
const FILL_RECORDS: &str = "
    INSERT INTO records SELECT id, record FROM logs CROSS JOIN (SELECT record FROM records WHERE log = 1) WHERE id > ?";

pub fn run(bench: &Bench) -> Result<()> {
    let ((project, server), upstream) = (bench.workload()?, Workload::start()?);
    table("The ledger", &["Entries", "Write ms", "Read ms", "Read ms while a write waits for a locked ledger"]);
    for entries in [0, 100_000, 1_000_000] {
        let path = project.path(&format!("ledger-{entries}.db"));
        let mut command = project.program(&server);
        command.envs(upstream.variables()).args(["--allow-writes", "--store"]).arg(&path);
        let mut driver = launch::ours(&project, command, Transport::Stdio, Era::Legacy)?;
        let write = driver.call("create_order", &json!({ "amount": 17, "idempotency_key": UNIQUE }))?;
        let read = driver.call("get_profile", &json!({ "bytes": 1024 }))?;
        ensure!(write.answer()?.structured == workload::order(1), "the write failed");
        ensure!(read.answer()?.structured == workload::profile(1024), "the read failed");

        let ledger = Connection::open(&path)?;
        if entries > 0 {
            ledger.execute_batch("PRAGMA cache_size = -500000")?;
            ledger.execute(FILL, [entries])?;
            ledger.execute(FILL_RECORDS, [1])?;
            ledger.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        let time = bench.load_time() / 4;
        let writes = bench.repeat(|| driver.latency(&write, time))?;
        let reads = bench.repeat(|| driver.latency(&read, time))?;
        ledger.execute_batch("BEGIN IMMEDIATE")?;
        driver.abandon(&write)?;
        let beside = bench.repeat(|| driver.latency(&read, time))?;
        let [writes, reads, beside] = [writes, reads, beside].map(|runs| figure(&runs, milliseconds));
        row(&[entries.to_string(), writes, reads, beside]);
    }
    Ok(())
}
