//! What a process costs: a command's time and peak memory, and a running server's CPU and peak memory.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use mcpgen_demo::harness::Project;
use wait4::Wait4;

/// Linux reports CPU time in hundredths of a second.
const TICK: Duration = Duration::from_millis(10);
const FIGURES: &str = "usage.json";

pub struct Usage {
    pub milliseconds: f64,
    pub megabytes: f64,
    pub stdout: String,
}

/// Runs `mcpgen` in the project, and fails unless it succeeds.
pub fn measure(project: &Project, arguments: &[&str]) -> Result<Usage> {
    measure_program(project, project.mcpgen(), arguments)
}

/// Linux starts a child's peak memory at its parent's, so a fresh copy of this program stands between.
pub fn measure_program(project: &Project, program: &Path, arguments: &[&str]) -> Result<Usage> {
    let stdout = output_of(project.program(env::current_exe()?).arg("--watch").arg(program).args(arguments))?;
    let (milliseconds, megabytes) = serde_json::from_str(&project.read(FIGURES))?;
    Ok(Usage { milliseconds, megabytes, stdout })
}

pub fn succeed(command: &mut Command) -> Result<()> {
    output_of(command).map(drop)
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} failed:\n{:.4000}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// The part of `measure` that runs in the fresh copy.
pub fn watch(program: &OsStr, arguments: &[OsString]) -> Result<ExitCode> {
    let start = Instant::now();
    let used = Command::new(program).args(arguments).spawn()?.wait4()?;
    let figures = (start.elapsed().as_secs_f64() * 1e3, used.rusage.maxrss as f64 / 1e6);
    fs::write(FIGURES, serde_json::to_string(&figures)?)?;
    Ok(if used.status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// User and system time so far, over all of the process's threads.
pub fn cpu_time(process: u32) -> Result<Duration> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    // `utime` and `stime` are the 12th and 13th fields after the name, which may itself hold spaces.
    let (_, fields) = stat.rsplit_once(')').context("no name in /proc's stat")?;
    let ticks = fields.split_whitespace().skip(11).take(2).map(str::parse::<u32>).sum::<Result<u32, _>>()?;
    Ok(TICK * ticks)
}

pub fn peak_megabytes(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM in /proc's status")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}
