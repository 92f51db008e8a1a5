//! What the staffing crate costs to compile: from nothing, and after a change to its intents.

use std::fs;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::report::{row, table};
use crate::{Bench, usage};

const NAME: &str = "staffing";

pub fn run(bench: &Bench) -> Result<()> {
    let project = bench.example(NAME)?;
    let compile = || {
        bench.generate(&project, NAME)?;
        let began = Instant::now();
        usage::succeed(&mut bench.cargo_build(NAME)).map(|()| began.elapsed().as_secs_f64())
    };
    if bench.target().exists() {
        fs::remove_dir_all(bench.target())?;
    }
    let cold = compile()?;

    let changed = "One consultant's whole profile";
    project.write("intents.toml", project.read("intents.toml").replace("One consultant's profile", changed));
    let again = compile()?;
    let tools = project.program(bench.binary(NAME)).arg("tools").output()?.stdout;
    ensure!(String::from_utf8(tools)?.contains(changed), "the change did not reach the binary");

    table(
        "Compiling the staffing crate, one run",
        &["Cold s", "After a change to the intents s", "Share %", "Binary MB"],
    );
    let megabytes = fs::metadata(bench.binary(NAME))?.len() as f64 / 1e6;
    row(&[cold, again, again / cold * 100.0, megabytes].map(|figure| format!("{figure:.1}")));
    Ok(())
}
