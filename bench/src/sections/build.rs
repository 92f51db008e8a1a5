//! `build` on each example, and beside the peer that also writes a project.

use std::fs;

use anyhow::{Result, ensure};
use mcpgen_demo::checkout;
use mcpgen_demo::harness::Project;

use super::specs::{EVERYTHING, exposing_everything};
use crate::peers::Peer;
use crate::report::{figure, row, table};
use crate::usage::{self, Usage};
use crate::{Bench, workload};

pub fn run(bench: &Bench) -> Result<()> {
    let project = exposing_everything(bench)?;
    table("`build` on the examples", &["Example", "ms", "Peak MB"]);
    for name in checkout::examples()? {
        let (spec, intents) = checkout::example(&name);
        let [spec, intents] = [spec, intents].map(|path| checkout::root().join(path).display().to_string());
        let runs = bench.repeat(|| build(&project, &spec, &intents))?;
        row(&[name, figure(&runs, |run| run.milliseconds), figure(&runs, |run| run.megabytes)]);
    }
    if bench.no_peers { Ok(()) } else { beside_peer(bench, &project) }
}

fn beside_peer(bench: &Bench, project: &Project) -> Result<()> {
    let peer = Peer::Generator.program(bench)?;
    project.write("300-operations.json", workload::wide_spec(300));
    table(
        &format!("`build` with every operation exposed, beside {}", Peer::Generator.label()),
        &["Spec", "Ours ms", "Peer ms", "Peer ÷ ours", "Ours peak MB", "Peer peak MB"],
    );
    for path in [project.path("300-operations.json")].iter().chain(&bench.peer_specs) {
        let spec = std::path::absolute(path)?.display().to_string();
        let runs = bench.repeat(|| {
            let theirs =
                usage::measure_program(project, &peer, &["-i", &spec, "-o", "peer", "-b", "http://127.0.0.1"])?;
            ensure!(project.path("peer/src/index.ts").is_file(), "the peer wrote no project for {spec}");
            fs::remove_dir_all(project.path("peer"))?;
            Ok((build(project, &spec, EVERYTHING)?, theirs))
        })?;
        row(&[
            super::specs::name(path),
            figure(&runs, |(ours, _)| ours.milliseconds),
            figure(&runs, |(_, theirs)| theirs.milliseconds),
            figure(&runs, |(ours, theirs)| theirs.milliseconds / ours.milliseconds),
            figure(&runs, |(ours, _)| ours.megabytes),
            figure(&runs, |(_, theirs)| theirs.megabytes),
        ]);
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
