//! The other OpenAPI-to-MCP tools: installed from their registries at fixed versions, and started on a spec.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use mcpgen_demo::harness::Project;

use crate::{Bench, usage};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Peer {
    RmcpOpenapi,
    Ivotoby,
    FastMcp,
    Generator,
    /// No peer calls Swagger 2.0 operations rightly, so this converts such a spec for them.
    Converter,
}

const SPEC: &str = "api.json";
const FASTMCP_SERVER: &str = include_str!("../peers/fastmcp_server.py");

/// Where a peer sends its requests.
pub struct Target<'a> {
    pub base_url: &'a str,
    pub header: (&'a str, &'a str),
}

impl Peer {
    pub fn label(self) -> String {
        let (name, version) = self.package();
        format!("`{name}` {version}")
    }

    fn package(self) -> (&'static str, &'static str) {
        match self {
            Self::RmcpOpenapi => ("rmcp-openapi-server", "0.32.1"),
            Self::Ivotoby => ("@ivotoby/openapi-mcp-server", "1.16.1"),
            Self::FastMcp => ("fastmcp", "4.2.12"),
            Self::Generator => ("openapi-mcp-generator", "4.0.1"),
            Self::Converter => ("swagger2openapi", "7.0.8"),
        }
    }

    /// The peer's program, installed on first use.
    pub fn program(self, bench: &Bench) -> Result<PathBuf> {
        let (folder, (name, version)) = (bench.folder().join("peers"), self.package());
        let program = folder.join(match self {
            Self::RmcpOpenapi => "cargo/bin/rmcp-openapi-server",
            Self::Ivotoby => "npm/node_modules/.bin/openapi-mcp-server",
            Self::FastMcp => "python/bin/fastmcp",
            Self::Generator => "npm/node_modules/.bin/openapi-mcp-generator",
            Self::Converter => "npm/node_modules/.bin/swagger2openapi",
        });
        let run = |program: &Path, arguments: &[&str]| {
            usage::succeed(Command::new(program).args(arguments).current_dir(&folder))
        };
        if !program.exists() {
            std::fs::create_dir_all(&folder)?;
            match self {
                Self::RmcpOpenapi => {
                    run("cargo".as_ref(), &["install", "--root", "cargo", "--locked", name, "--version", version])?
                }
                Self::Ivotoby | Self::Generator | Self::Converter => {
                    run("npm".as_ref(), &["install", "--prefix", "npm", &format!("{name}@{version}")])?
                }
                Self::FastMcp => {
                    run("python3".as_ref(), &["-m", "venv", "python"])?;
                    run(&folder.join("python/bin/pip"), &["install", &format!("{name}=={version}")])?;
                }
            }
        }
        Ok(program)
    }

    /// Its server, with its defaults. Only [`Self::RmcpOpenapi`] takes the port, since it speaks only HTTP.
    pub fn server(self, bench: &Bench, project: &Project, target: &Target, port: Option<u16>) -> Result<Command> {
        let (program, &Target { base_url, header: (name, value) }) = (self.program(bench)?, target);
        let mut command =
            project.program(if self == Self::FastMcp { program.with_file_name("python") } else { program });
        match self {
            Self::RmcpOpenapi => command
                .args([SPEC, "--base-url", base_url, "--header", &format!("{name}: {value}")])
                .args(port.iter().flat_map(|port| ["--port".to_owned(), port.to_string()])),
            Self::Ivotoby => command
                .args(["--openapi-spec", SPEC, "--api-base-url", base_url, "--disable-abbreviation"])
                .args(["--headers", &format!("{name}:{value}")]),
            Self::FastMcp => command.args(["-c", FASTMCP_SERVER, SPEC, base_url, name, value]),
            Self::Generator | Self::Converter => anyhow::bail!("{} is no server", self.label()),
        };
        Ok(command)
    }
}

/// Writes the project's spec as OpenAPI 3 in JSON, which every peer reads.
pub fn prepare_spec(bench: &Bench, project: &Project) -> Result<()> {
    let spec: serde_json::Value = serde_yaml::from_str(&project.read("openapi.yaml"))?;
    project.write(SPEC, spec.to_string());
    if spec.get("swagger").is_some() {
        usage::succeed(project.program(Peer::Converter.program(bench)?).args([SPEC, "--patch", "--outfile", SPEC]))?;
    }
    Ok(())
}
