//! Takes a Plan and gives the modules of its resources and prompts, with a function for each.

use mcpgen_runtime::plan::{Plan, Tool};
use serde::Serialize;

use super::modules::Definitions;
use super::names::Scope;
use super::rust::{self, Imports};
use super::{Files, Folder};

#[derive(Serialize)]
pub struct Module {
    imports: String,
    items: Vec<Item>,
}

#[derive(Serialize)]
struct Item {
    name: String,
    description: String,
    uri: Option<String>,
    function: String,
    body: String,
}

pub fn resources(plan: &Plan, definitions: &Definitions, files: &mut Files) -> Module {
    let mut folder = Folder { path: "src/resources", files };
    let (mut scope, mut imports) = (Scope::default(), Imports::default());
    let items = plan.resources.iter().map(|resource| {
        let function = scope.declare(name(&resource.read), "resource");
        let body = rust::resource(resource, &function, definitions, &mut imports, &mut folder);
        Item { uri: Some(resource.uri.clone()), ..item(&resource.read, function, body) }
    });
    Module { items: items.collect(), imports: imports.to_string() }
}

pub fn prompts(plan: &Plan, definitions: &Definitions, files: &mut Files) -> Module {
    let mut folder = Folder { path: "src/prompts", files };
    let (mut scope, mut imports) = (Scope::default(), Imports::default());
    let items = plan.prompts.iter().map(|prompt| {
        let function = scope.declare(name(prompt), "prompt");
        let body = rust::prompt(prompt, &function, definitions, &mut imports, &mut folder);
        item(prompt, function, body)
    });
    Module { items: items.collect(), imports: imports.to_string() }
}

fn item(tool: &Tool, function: String, body: String) -> Item {
    Item { name: name(tool).into(), description: tool.description.clone(), uri: None, function, body }
}

fn name(tool: &Tool) -> &str {
    tool.name.split_once('.').map_or(&tool.name, |(_, name)| name)
}
