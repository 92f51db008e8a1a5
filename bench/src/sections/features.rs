//! Each feature through each interface, at a usual size and at about ten times that.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mcpgen_demo::harness::{Answer, Era, Project};
use serde_json::{Value, json};

use crate::Bench;
use crate::driver::{Driver, UNIQUE};
use crate::launch::{self, Transport};
use crate::report::{figure, milliseconds, row, table};
use crate::workload::{self, Workload};

const INTERFACES: [&str; 4] = ["`call`, whole process", "`serve`", "Compiled, stdio", "Compiled, HTTP"];
const TIME_PER_CELL: Duration = Duration::from_millis(150);

struct Case {
    label: String,
    tool: &'static str,
    arguments: Value,
    is_right: Box<dyn Fn(&Answer) -> bool>,
}

fn case(label: String, tool: &'static str, arguments: Value, is_right: impl Fn(&Answer) -> bool + 'static) -> Case {
    Case { label, tool, arguments, is_right: Box::new(is_right) }
}

pub fn run(bench: &Bench) -> Result<()> {
    let upstream = Workload::start()?;
    let (project, server) = bench.workload()?;
    let project = upstream.variables().into_iter().fold(project, |project, (name, value)| project.env(name, value));
    let project = project.env("WORKLOAD_MCP_ALLOW_WRITES", "true");
    table("Milliseconds per call, one in flight", &[&["Feature"], INTERFACES.as_slice()].concat());
    measure(bench, &project, Some(&server), &workload_cases())?;

    for operations in [1000, 10_000] {
        let intents = "[server]\nname = 'catalog'\n\n[[expose]]\ncatalog = true\n";
        let project = Project::new(project.mcpgen(), &workload::wide_spec(operations), intents);
        let is_right = |answer: &Answer| answer.structured["result"][0]["operation"].to_string().contains("777");
        let label = format!("Catalog search, {operations} operations");
        let search = case(label, "search_operations", json!({ "query": "entry of ledger 777" }), is_right);
        let server = (operations == 1000).then(|| bench.server(&project, "catalog")).transpose()?;
        measure(bench, &project, server.as_deref(), &[search])?;
    }
    listing(bench)
}

fn workload_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for bytes in [100, 1000, 10_000, 100_000, 1_000_000, 10_000_000] {
        let profile = workload::profile(bytes);
        cases.push(case(
            format!("A reply of {bytes} bytes"),
            "get_profile",
            json!({ "bytes": bytes }),
            move |answer| {
                let (Some(shown), Some(all)) = (answer.structured["history"].as_array(), profile["history"].as_array())
                else {
                    return false;
                };
                shown == all
                    || (all.starts_with(shown)
                        && answer.text.contains(&format!("{} of {} items", shown.len(), all.len())))
            },
        ));
    }
    let sums = [
        ("Paged items", "sum_pages", [1000, 10_000]),
        ("Fan-out", "sum_each", [200, 1000]),
        ("Join of two lists", "sum_join", [10_000, 100_000]),
    ];
    for (label, tool, totals) in sums {
        cases.extend(totals.map(|total| {
            let is_right = move |answer: &Answer| answer.structured["result"] == workload::sum(total);
            case(format!("{label}, {total}"), tool, json!({ "total": total }), is_right)
        }));
    }
    let write = json!({ "amount": 17, "idempotency_key": UNIQUE });
    cases.push(case("A guarded write".into(), "create_order", write, |answer| answer.structured == workload::order(1)));
    let is_refused = |answer: &Answer| answer.is_error && answer.text.contains("Nothing was sent");
    cases.push(case("A refused call".into(), "get_profile", json!({ "byte": 1 }), is_refused));
    cases
}

/// `serve`, then the compiled server over each transport.
fn drivers(project: &Project, server: Option<&Path>) -> impl Iterator<Item = Result<Driver>> {
    let compiled = [Transport::Stdio, Transport::Http].map(|transport| Some((project.program(server?), transport)));
    let all = [(project.command("serve", &[]), Transport::Stdio)].into_iter().chain(compiled.into_iter().flatten());
    all.map(|(command, transport)| launch::ours(project, command, transport, Era::Legacy))
}

fn measure(bench: &Bench, project: &Project, server: Option<&Path>, cases: &[Case]) -> Result<()> {
    let mut drivers = drivers(project, server).collect::<Result<Vec<_>>>()?;
    for case in cases {
        let check = |answer: Answer| {
            ensure!((case.is_right)(&answer), "{}: a wrong answer: {:.500}", case.label, answer.text);
            Ok(())
        };
        let processes = bench.repeat(|| {
            let arguments = case.arguments.to_string().replace(UNIQUE, &fastrand::u64(..).to_string());
            let began = Instant::now();
            let output = project.command("call", &[case.tool, &arguments, "--json"]).output()?;
            let time = began.elapsed();
            check(serde_json::from_slice::<Value>(&output.stdout)?.into()).map(|()| time)
        })?;
        let mut cells = vec![case.label.clone(), figure(&processes, milliseconds)];
        for driver in &mut drivers {
            let exchange = driver.call(case.tool, &case.arguments)?;
            check(exchange.answer()?)?;
            cells.push(figure(&bench.repeat(|| driver.latency(&exchange, TIME_PER_CELL))?, milliseconds));
        }
        row(&cells);
    }
    Ok(())
}

fn listing(bench: &Bench) -> Result<()> {
    table("Milliseconds with a tool per operation", &[&["Measure"], &INTERFACES[1..]].concat());
    for operations in [1000, 10_000] {
        let intents = "[server]\nname = 'wide'\n\n[[expose]]\n";
        let project = Project::new(bench.compile("mcpgen")?, &workload::wide_spec(operations), intents);
        let server = (operations == 1000).then(|| bench.server(&project, "wide")).transpose()?;
        let runs = bench.repeat(|| {
            let mut drivers = drivers(&project, server.as_deref());
            let time_next = || {
                let spawned = Instant::now();
                Some(drivers.next()?.and_then(|mut driver| {
                    let listing = driver.list()?;
                    let start = spawned.elapsed();
                    let listed = listing.result()?["tools"].as_array().map(Vec::len);
                    ensure!(listed == Some(operations), "{listed:?} tools for {operations} operations");
                    Ok([start, driver.latency(&listing, TIME_PER_CELL)?])
                }))
            };
            std::iter::from_fn(time_next).collect::<Result<Vec<_>>>()
        })?;
        for (measure, label) in ["Start and first `tools/list`", "`tools/list` again"].iter().enumerate() {
            let figures =
                (0..runs[0].len()).map(|interface| figure(&runs, |run| milliseconds(&run[interface][measure])));
            row(&[format!("{label}, {operations} tools")].into_iter().chain(figures).collect::<Vec<_>>());
        }
    }
    Ok(())
}
