//! mcpgen's main job, start to finish. Steps are told on stderr, and the answer alone goes to stdout.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use mcpgen_demo::apis::Api;
use mcpgen_demo::apis::staffing::Staffing;
use mcpgen_demo::checkout::{self, PROFILE};
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::TokioChildProcess;
use serde_json::Map;
use tokio::runtime::Runtime;

const MISSION: &str = "m-101";

pub fn run() -> Result<()> {
    eprintln!("1. Compiling mcpgen. The first time, this takes a few minutes.");
    let mcpgen = checkout::compile("mcpgen", PROFILE)?;

    let (spec, intents) = checkout::example("staffing");
    let build = ["build", &spec, "--intents", &intents, "--runtime-path", "runtime"];
    eprintln!("\n2. Generating the server: mcpgen {}", build.join(" "));
    let status = Command::new(mcpgen).args(build).current_dir(checkout::root()).stdout(std::io::stderr()).status()?;
    ensure!(status.success(), "mcpgen could not generate the crate");

    eprintln!("\n3. Compiling generated/staffing.");
    let server = checkout::compile("staffing-mcp", PROFILE)?;

    eprintln!("\n4. Starting the example API, and calling analyze_mission for {MISSION} through an MCP client.\n");
    let api = Api::<Staffing>::start(0).context("cannot start the example API")?;
    println!("{}", Runtime::new()?.block_on(ask(&server, &api))?);
    eprintln!("\nThat was one tool call, and {} requests to the API.", api.requests().len());
    Ok(())
}

async fn ask(server: &Path, api: &Api<Staffing>) -> Result<String> {
    let mut command = tokio::process::Command::new(server);
    command.envs(api.variables());
    // The server's stderr is its audit log.
    let (transport, _) = TokioChildProcess::builder(command).stderr(Stdio::null()).spawn()?;
    let client = ().serve(transport).await.context("the server did not start")?;

    let arguments = Map::from_iter([("mission_id".to_owned(), MISSION.into())]);
    let result = client.call_tool(CallToolRequestParams::new("analyze_mission").with_arguments(arguments)).await?;
    client.cancel().await?;

    let text: String = result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect();
    ensure!(result.is_error != Some(true), "the call failed: {text}");
    Ok(text)
}
