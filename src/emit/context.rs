//! What templates see. Firms' templates rely on these names: `docs/reference/templates.md` lists them.

use mcpgen_runtime::plan::{Access, Plan, Tool};
use mcpgen_runtime::upstream;
use serde::Serialize;

use super::Options;
use super::cargo::{self, Cargo};
use super::modules::Modules;
use super::provided;
use super::rust::{Code, TestFunction};
use crate::bind::summary;
use crate::printable;

#[derive(Serialize)]
pub struct Context<'a> {
    server: Server<'a>,
    pub cargo: Cargo,
    sources: Vec<String>,
    tools: Vec<ToolEntry<'a>>,
    catalog: Vec<ToolEntry<'a>>,
    resources: &'a provided::Module,
    prompts: &'a provided::Module,
    variables: Vec<Variable>,
    plan: Code,
    pub tests: Vec<TestFunction>,
    tool_modules: Vec<&'a str>,
    operation_modules: Vec<&'a str>,
    handler_modules: Vec<&'a str>,
}

#[derive(Serialize)]
struct Server<'a> {
    name: &'a str,
    version: &'a str,
    instructions: Option<&'a str>,
    prefix: String,
    writes: bool,
}

#[derive(Serialize)]
struct ToolEntry<'a> {
    name: &'a str,
    title: Option<&'a str>,
    description: &'a str,
    summary: String,
    access: &'static str,
    module: &'a str,
}

#[derive(Serialize)]
struct Variable {
    name: String,
    purpose: String,
    secret: bool,
}

impl<'a> Context<'a> {
    pub fn new(plan: &'a Plan, options: &Options, root: Code, modules: &'a Modules) -> Self {
        let mut tool_modules = Vec::from_iter(modules.tools.iter().map(|module| module.name.as_str()));
        let entries = plan.tools.iter().chain(&plan.catalog).zip(&tool_modules);
        let mut tools = Vec::from_iter(entries.map(|(tool, module)| ToolEntry::new(tool, module)));
        let catalog = tools.split_off(plan.tools.len());
        tool_modules.sort_unstable();
        let variables = upstream::variables(plan).into_iter().map(|variable| Variable {
            name: variable.name,
            purpose: variable.purpose,
            secret: variable.secret,
        });
        Self {
            server: Server {
                name: &plan.name,
                version: &plan.version,
                instructions: plan.instructions.as_deref(),
                prefix: upstream::prefix(&plan.name),
                writes: cargo::has_writes(plan),
            },
            cargo: Cargo::new(plan, options.runtime_path.clone()),
            sources: options.sources.iter().map(|source| printable::line(source).into()).collect(),
            tools,
            catalog,
            resources: &modules.resources,
            prompts: &modules.prompts,
            variables: variables.collect(),
            plan: root,
            tests: Vec::new(),
            tool_modules,
            handler_modules: modules.handlers.iter().map(|module| module.name.as_str()).collect(),
            operation_modules: modules.operations.iter().map(|module| module.name.as_str()).collect(),
        }
    }
}

impl<'a> ToolEntry<'a> {
    fn new(tool: &'a Tool, module: &'a str) -> Self {
        Self {
            name: &tool.name,
            title: tool.title.as_deref(),
            description: &tool.description,
            summary: summary(&tool.description),
            access: if tool.access == Access::Write { "write" } else { "read" },
            module,
        }
    }
}
