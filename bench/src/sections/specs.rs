//! `check`, `build` and `init` on every spec in a folder, and on the largest scaled up, to show that they grow linearly.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcpgen_demo::checkout;
use mcpgen_demo::harness::Project;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::build::build;
use crate::report::{figure, row, table};
use crate::{Bench, scale, usage};

const SCALE: usize = 10;
pub const EVERYTHING: &str = "everything.toml";

pub fn run(bench: &Bench) -> Result<()> {
    let (project, specs) = (exposing_everything(bench)?, specs(bench)?);
    table(
        "`check` with no intents, and `build` with every operation exposed",
        &["Spec", "KB", "Operations", "`check` ms", "`check` peak MB", "`build` ms", "`build` peak MB", "`init` ms"],
    );
    let mut last_count = 0;
    for spec in &specs {
        last_count = measure(bench, &project, &name(spec), spec)?;
    }

    let largest = specs.last().context("the folder holds no spec")?;
    let original: Value = serde_yaml::from_slice(&fs::read(largest)?)?;
    project.write("scaled.json", serde_json::to_vec_pretty(&scale::scaled(&original, SCALE))?);
    let count = measure(bench, &project, &format!("{} × {SCALE}", name(largest)), &project.path("scaled.json"))?;
    ensure!(count == last_count * SCALE, "{SCALE} copies of {last_count} operations gave {count}");
    Ok(())
}

/// Prints a row, and gives the number of operations that became tools.
fn measure(bench: &Bench, project: &Project, label: &str, path: &Path) -> Result<usize> {
    #[derive(Deserialize)]
    struct Checked {
        tools: Vec<IgnoredAny>,
    }
    let spec = path.to_str().context("a spec's path is not UTF-8")?;
    let checked = usage::measure(project, &["check", spec, "--intents", EVERYTHING, "--json"])?;
    let operations = serde_json::from_str::<Checked>(&checked.stdout)?.tools.len();
    if operations == 0 {
        return Ok(0);
    }
    let checks = bench.repeat(|| usage::measure(project, &["check", spec]))?;
    let builds = bench.repeat(|| build(project, spec, EVERYTHING))?;
    let inits = bench.repeat(|| {
        let usage = usage::measure(project, &["init", spec, "--intents", "draft.toml"])?;
        Ok(fs::remove_file(project.path("draft.toml")).map(|()| usage)?)
    })?;
    row(&[
        label.to_owned(),
        (fs::metadata(path)?.len() / 1000).to_string(),
        operations.to_string(),
        figure(&checks, |run| run.milliseconds),
        figure(&checks, |run| run.megabytes),
        figure(&builds, |run| run.milliseconds),
        figure(&builds, |run| run.megabytes),
        figure(&inits, |run| run.milliseconds),
    ]);
    Ok(operations)
}

/// A scratch project that holds the intents file `EVERYTHING`.
pub fn exposing_everything(bench: &Bench) -> Result<Project> {
    let project = bench.scratch()?;
    project.write(EVERYTHING, "[server]\nname = 'bench'\nversion = '0.1.0'\n\n[[expose]]\naccess = 'write'\n");
    Ok(project)
}

/// The specs to measure, smallest first.
pub fn specs(bench: &Bench) -> Result<Vec<PathBuf>> {
    let mut specs: Vec<PathBuf> = match &bench.specs {
        None => checkout::examples()?.iter().map(|name| checkout::root().join(checkout::example(name).0)).collect(),
        Some(folder) => fs::read_dir(path::absolute(folder)?)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .with_context(|| format!("cannot list {}", folder.display()))?,
    };
    specs.retain(|path| path.extension().is_some_and(|end| ["json", "yaml", "yml"].iter().any(|known| end == *known)));
    specs.sort_by_cached_key(|path| fs::metadata(path).map(|file| file.len()).ok());
    Ok(specs)
}

pub fn name(spec: &Path) -> String {
    spec.file_name().unwrap_or_default().display().to_string()
}
