//! `build` on each example, with its intents.

use std::fs;

use anyhow::{Result, ensure};
use mcpgen_demo::checkout;
use mcpgen_demo::harness::Project;

use crate::Bench;
use crate::report::{figure, row, table};
use crate::usage::{self, Usage};

pub fn run(bench: &Bench) -> Result<()> {
    let project = bench.scratch()?;
    table("`build` on the examples", &["Example", "ms", "Peak MB"]);
    for name in checkout::examples()? {
        let (spec, intents) = checkout::example(&name);
        let [spec, intents] = [spec, intents].map(|path| checkout::root().join(path).display().to_string());
        let runs = bench.repeat(|| build(&project, &spec, &intents))?;
        row(&[name, figure(&runs, |run| run.milliseconds), figure(&runs, |run| run.megabytes)]);
    }
    Ok(())
}

/// Always into an empty folder, since a second `build` leaves unchanged files alone.
pub fn build(project: &Project, spec: &str, intents: &str) -> Result<Usage> {
    let usage = usage::measure(project, &["build", spec, "--intents", intents, "--out", "crate"])?;
    ensure!(project.path("crate/src/main.rs").is_file(), "`build` wrote no crate for {spec}");
    fs::remove_dir_all(project.path("crate"))?;
    Ok(usage)
}
