//! Copies resources and prompts out of the merged tree, each as the read tool that works it out.

use mcpgen_runtime::plan::{Access, PROMPTS, RESOURCES};
use mcpgen_runtime::uri::{Place, UriTemplate};

use super::document::{Entry, Table};
use super::{Argument, Role, Spanned, Text, Tool, extract};

/// Each resource followed by its list, then the prompts.
pub fn tools(file: &Table) -> Vec<Tool> {
    let mut tools = Vec::new();
    for (name, entry) in file.child("resources").named() {
        let table = entry.node.entries();
        let (uri, media_type) = (table.text("uri"), table.text("media_type"));
        let template = uri.as_ref().and_then(|uri| UriTemplate::new(&uri.value).ok());
        let name = Text { value: format!("{RESOURCES}{}", name.value), ..name };
        let mut resource = read_tool(name, entry, Role::Resource { uri: uri.clone(), media_type });
        match uri.as_ref().zip(template.as_ref()) {
            Some((uri, template)) => add_variables(&mut resource, uri, template),
            None => resource.arguments.clear(),
        }
        let list = table.0.get("list").filter(|list| list.node.table().is_some()).map(|list| {
            let name = Text { value: format!("{}.list", resource.name.value), span: list.key.clone() };
            let variables = template.iter().flat_map(UriTemplate::required).map(|it| it.name.clone()).collect();
            Tool { scopes: resource.scopes.clone(), ..read_tool(name, list, Role::List { variables }) }
        });
        // Without its variables, whatever uses them would look wrong too.
        if template.is_none() {
            resource.damaged = true;
            resource.steps.iter_mut().for_each(|step| step.damaged = true);
        }
        tools.extend([resource].into_iter().chain(list));
    }
    for (name, entry) in file.child("prompts").named() {
        let embeds = entry.node.entries().texts("embed");
        tools.push(read_tool(
            Text { value: format!("{PROMPTS}{}", name.value), ..name },
            entry,
            Role::Prompt { embeds },
        ));
    }
    tools
}

/// Unlike a tool, it never offers its operation's arguments unasked.
fn read_tool(name: Text, entry: &Entry, role: Role) -> Tool {
    let mut tool = Tool { role, ..extract::tool(name, entry) };
    tool.access = Some(Spanned { value: Access::Read, span: tool.name.span.clone() });
    tool.keys.0.push(Text { value: "args".into(), span: tool.name.span.clone() });
    tool
}

fn add_variables(resource: &mut Tool, uri: &Text, template: &UriTemplate) {
    for variable in template.variables() {
        let declared = resource.arguments.iter().position(|argument| argument.name.value == variable.name);
        let index = declared.unwrap_or_else(|| {
            let name = Text { value: variable.name.clone(), span: uri.span_of(variable.range.clone()) };
            resource.arguments.push(extract::argument(name, &Table::default()));
            resource.arguments.len() - 1
        });
        let Argument { optional, default, .. } = &mut resource.arguments[index];
        *optional |= variable.place == Place::Query && default.is_none();
    }
}
