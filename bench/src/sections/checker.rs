//! The shape checker's share of `build`. It cannot be turned off, so it is timed in this process, on bound intents.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use mcpgen::{bind, intents, shape, spec};
use mcpgen_demo::checkout;

use super::build::build;
use crate::Bench;
use crate::report::{figure, median, milliseconds, row, table};

const COPIES: usize = 50;

pub fn run(bench: &Bench) -> Result<()> {
    let project = bench.scratch()?;
    table("The checker's share of `build`", &["Intents", "Fields read", "Checker ms", "`build` ms", "It adds"]);
    let paths = |name: &str| <[_; 2]>::from(checkout::example(name)).map(|path| checkout::root().join(path));
    let mut cases: Vec<_> = checkout::examples()?.into_iter().map(|name| (paths(&name), name)).collect();
    let [spec, intents] = paths("staffing");
    project.write("copies.toml", copies(&fs::read_to_string(intents)?)?);
    cases.push(([spec, project.path("copies.toml")], format!("staffing's tools, {COPIES} times")));

    for ([spec, intents], name) in cases {
        let spec = spec.display().to_string();
        let checks = bench.repeat(|| check(&spec, &intents))?;
        let builds = bench.repeat(|| build(&project, &spec, &intents.display().to_string()))?;
        let (checker, whole) = (median(&checks, |run| milliseconds(&run.0)), median(&builds, |run| run.milliseconds));
        row(&[
            name,
            checks[0].1.to_string(),
            figure(&checks, |run| milliseconds(&run.0)),
            figure(&builds, |run| run.milliseconds),
            format!("{:.1}%", 100.0 * checker / (whole - checker)),
        ]);
    }
    Ok(())
}

/// Gives its time, and how many fields it found to be read.
fn check(spec: &str, intents: &Path) -> Result<(Duration, usize)> {
    let (intents, mut diagnostics) = intents::load(intents);
    let intents = intents.context("the intents did not load")?;
    let specs = [spec::load(spec, &spec::LoadOptions::default()).0];
    let mut bound = bind::bind(&intents, &specs, &mut diagnostics);
    let started = Instant::now();
    let reads = shape::check(&intents, &mut bound, &mut diagnostics);
    let time = started.elapsed();
    ensure!(diagnostics.is_empty() && !reads.is_empty(), "the checker did not follow the tools: {diagnostics:?}");
    Ok((time, reads.len()))
}

/// Without their tests, whose fixtures would add to `build` alone.
fn copies(intents: &str) -> Result<String> {
    let mut file: toml::Table = intents.parse()?;
    let mut copies = toml::Table::new();
    for (name, tool) in file["tools"].as_table().context("no tools")? {
        let mut tool = tool.as_table().context("not a tool")?.clone();
        tool.remove("tests");
        copies.extend((0..COPIES).map(|copy| (format!("{name}_{copy}"), tool.clone().into())));
    }
    file["tools"] = copies.into();
    Ok(file.to_string())
}
