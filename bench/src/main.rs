//! The benchmark: compiles the binaries, runs each section, and prints Markdown tables. It reads `/proc`.
//!
//! A wrong answer fails its section, so no figure comes from a run that did less than its job.

mod crates;
mod driver;
mod launch;
mod peers;
mod report;
mod scale;
mod sections;
mod usage;
mod workload;

use std::ffi::OsString;
use std::fs;
use std::num::NonZeroUsize;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread::available_parallelism;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use clap::builder::PossibleValuesParser;
use mcpgen_demo::checkout;
use mcpgen_demo::harness::Project;

use sections::SECTIONS;

/// Measures mcpgen and the servers that it generates
#[derive(Parser)]
struct Bench {
    /// The sections to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(SECTIONS.iter().map(|(name, _)| name)))]
    sections: Vec<String>,
    /// The cargo profile of the binaries to measure
    #[arg(long, default_value = "release")]
    profile: String,
    /// A folder of specs to measure the generator on [default: the examples' specs]
    #[arg(long, value_name = "FOLDER")]
    specs: Option<PathBuf>,
    /// An OpenAPI 3 spec on which to compare `build` with its peer, beside a generated one
    #[arg(long = "peer-spec", value_name = "FILE")]
    peer_specs: Vec<PathBuf>,
    /// Where the peers and the generated crates are kept, from the checkout's root [default: target/bench]
    #[arg(long, value_name = "FOLDER")]
    folder: Option<PathBuf>,
    /// Measure mcpgen alone
    #[arg(long)]
    no_peers: bool,
    /// Measure the binaries that an earlier run left in the folder
    #[arg(long)]
    no_compile: bool,
    /// How many runs each figure is the median of
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
    /// How long each run keeps a server under load
    #[arg(long, default_value_t = 2)]
    seconds: u64,
    /// How long the `callers` section keeps its 500 callers going
    #[arg(long, default_value_t = 60)]
    crowd_seconds: u64,
    /// Runs one command and prints what it used; see `usage`.
    #[arg(long, hide = true, num_args = 1.., allow_hyphen_values = true)]
    watch: Vec<OsString>,
}

fn main() -> Result<ExitCode> {
    let bench = Bench::parse();
    if let Some((program, arguments)) = bench.watch.split_first() {
        return usage::watch(program, arguments);
    }
    println!(
        "Profile {}, {} cores. Median of {} runs (lowest-highest).",
        bench.profile,
        available_parallelism()?,
        bench.runs
    );
    let mut code = ExitCode::SUCCESS;
    for (name, section) in SECTIONS {
        if (bench.sections.is_empty() || bench.sections.iter().any(|chosen| chosen == name))
            && let Err(error) = section(&bench)
        {
            eprintln!("error: section {name} failed: {error:#}");
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

impl Bench {
    fn compile(&self, binary: &str) -> Result<PathBuf> {
        let kept = self.folder().join(binary);
        if !self.no_compile {
            fs::create_dir_all(self.folder())?;
            let _ = fs::remove_file(&kept);
            symlink(checkout::compile(binary, &self.profile)?, &kept)?;
        }
        Ok(kept)
    }

    fn folder(&self) -> PathBuf {
        // Joined to the root, an absolute folder stays as it is.
        checkout::root().join(self.folder.as_deref().unwrap_or("target/bench".as_ref()))
    }

    /// A scratch project with an example's spec and intents.
    fn example(&self, name: &str) -> Result<Project> {
        let (spec, intents) = checkout::example(name);
        let fixtures = checkout::root().join(&intents).with_file_name("fixtures");
        let [spec, intents] = [spec, intents].map(|path| fs::read_to_string(checkout::root().join(path)));
        let project = Project::new(self.compile("mcpgen")?, &spec?, &intents?);
        for fixture in fs::read_dir(fixtures)? {
            let fixture = fixture?;
            project.write(&format!("fixtures/{}", fixture.file_name().display()), fs::read(fixture.path())?);
        }
        Ok(project)
    }

    /// An empty folder in which commands see none of the user's settings.
    fn scratch(&self) -> Result<Project> {
        Ok(Project::new(self.compile("mcpgen")?, "", ""))
    }

    fn repeat<T>(&self, mut run: impl FnMut() -> Result<T>) -> Result<Vec<T>> {
        (0..self.runs.get()).map(|_| run()).collect()
    }

    fn load_time(&self) -> Duration {
        Duration::from_secs(self.seconds)
    }
}
