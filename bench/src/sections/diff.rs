//! `diff` against `check` on the largest specs. It reads two specs where `check` reads one.

use anyhow::{Context, Result};

use super::specs::{EVERYTHING, exposing_everything, name, specs};
use crate::report::{figure, median, row, table};
use crate::{Bench, usage};

const LARGEST: usize = 3;

pub fn run(bench: &Bench) -> Result<()> {
    let project = exposing_everything(bench)?;
    table("`diff` of a spec with itself, every operation exposed", &["Spec", "`diff` ms", "`check` ms", "Ratio"]);
    for path in specs(bench)?.iter().rev().take(LARGEST) {
        let spec = path.to_str().context("a spec's path is not UTF-8")?;
        // `diff` fails if it finds a breaking change, so success is the right answer.
        let diffs = bench.repeat(|| usage::measure(&project, &["diff", spec, spec, "--intents", EVERYTHING]))?;
        let checks = bench.repeat(|| usage::measure(&project, &["check", spec, "--intents", EVERYTHING]))?;
        let time = |run: &usage::Usage| run.milliseconds;
        let ratio = median(&diffs, time) / median(&checks, time);
        row(&[name(path), figure(&diffs, time), figure(&checks, time), format!("{ratio:.1}")]);
    }
    Ok(())
}
