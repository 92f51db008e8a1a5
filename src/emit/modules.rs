//! Takes a Plan and decides its modules: one per tool, and one per resource for the operations that are used.

use std::collections::{BTreeMap, HashMap};

use mcpgen_runtime::plan::{Operation, Plan, Step, Tool};
use serde::Serialize;

use super::names::{self, Scope};
use super::rust::{self, Code, Imports};
use super::{Files, Folder, provided};
use crate::interface::Interface;

pub struct Modules {
    /// The listed tools, then the catalog's.
    pub tools: Vec<ToolModule>,
    pub operations: Vec<OperationsModule>,
    pub resources: provided::Module,
    pub prompts: provided::Module,
    /// The interface of each handler, under its tool's name.
    pub handlers: Vec<ToolModule>,
}

#[derive(Serialize)]
pub struct ToolModule {
    pub name: String,
    #[serde(flatten)]
    code: Code,
}

#[derive(Serialize)]
pub struct OperationsModule {
    pub name: String,
    imports: String,
    functions: Vec<Function>,
}

#[derive(Serialize)]
struct Function {
    name: String,
    body: String,
}

/// Where each operation is defined. Steps may use one operation in several forms, each with its own function.
#[derive(Default)]
pub struct Definitions<'p> {
    by_id: HashMap<&'p str, Vec<Definition<'p>>>,
}

pub struct Definition<'p> {
    operation: &'p Operation,
    pub module: String,
    pub function: String,
}

impl Definitions<'_> {
    pub fn of(&self, operation: &Operation) -> Option<&Definition<'_>> {
        let is_it = |known: &&Definition| std::ptr::eq(known.operation, operation) || known.operation == operation;
        self.by_id.get(operation.id.as_str())?.iter().find(is_it)
    }
}

impl Modules {
    /// Adds the modules' JSON documents to `files`.
    pub fn of(plan: &Plan, interfaces: &[Interface], files: &mut Files) -> Self {
        let tools: Vec<&Tool> = plan.tools.iter().chain(&plan.catalog).collect();
        let mut resources = BTreeMap::<_, Vec<_>>::new();
        for call in plan.all_tools().flat_map(|tool| &tool.steps).filter_map(Step::as_call) {
            resources.entry(resource(&call.operation)).or_default().push(&*call.operation);
        }

        let mut definitions = Definitions::default();
        let mut scope = Scope::default();
        let mut operations = Vec::from_iter(resources.into_iter().map(|(resource, operations)| {
            operations_module(scope.declare(&resource, "root"), &operations, &mut definitions, files)
        }));
        operations.sort_by(|left, right| left.name.cmp(&right.name));

        let resources = provided::resources(plan, &definitions, files);
        let prompts = provided::prompts(plan, &definitions, files);
        let mut scope = Scope::default();
        let mut handlers = Vec::new();
        let tools = tools.into_iter().map(|tool| {
            let name = scope.declare(&tool.name, "tool");
            let interface = interfaces.iter().find(|interface| interface.tool == tool.name);
            handlers.extend(interface.map(|it| ToolModule { name: name.clone(), code: rust::interface(it) }));
            let code = rust::tool(tool, &name, &definitions, &mut Folder { path: "src/tools", files });
            ToolModule { name, code }
        });
        Self { tools: tools.collect(), operations, resources, prompts, handlers }
    }
}

fn operations_module<'p>(
    name: String,
    operations: &[&'p Operation],
    definitions: &mut Definitions<'p>,
    files: &mut Files,
) -> OperationsModule {
    let mut folder = Folder { path: &format!("src/operations/{name}"), files };
    let (mut scope, mut imports, mut functions) = (Scope::default(), Imports::default(), Vec::new());
    for &operation in operations {
        if definitions.of(operation).is_none() {
            let function = scope.declare(&operation.id, "operation");
            let body = rust::operation(operation, &function, &mut imports, &mut folder);
            functions.push(Function { name: function.clone(), body });
            let definition = Definition { operation, module: name.clone(), function };
            definitions.by_id.entry(&operation.id).or_default().push(definition);
        }
    }
    functions.sort_by(|left, right| left.name.cmp(&right.name));
    OperationsModule { name, imports: imports.to_string(), functions }
}

/// The first segment of the path that names a thing, after the API's name if it has one.
fn resource(operation: &Operation) -> String {
    let names_a_thing = |segment: &&str| {
        let is_version = segment.trim_start_matches(['v', 'V']).starts_with(|first: char| first.is_ascii_digit());
        !is_version && !segment.contains('{') && !matches!(*segment, "" | "api" | "apis" | "rest")
    };
    let segment = operation.path.split('/').find(names_a_thing).unwrap_or_default();
    names::identifier(&format!("{} {segment}", operation.api.as_deref().unwrap_or_default()), "root")
}
