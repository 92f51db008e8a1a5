//! What resources and prompts need beyond being read tools. They are bound and checked among the tools, then set apart.

use std::collections::HashMap;

use mcpgen_runtime::plan::Resource;
use mcpgen_runtime::uri::UriTemplate;

use super::{Bound, conflict, invalid_value, missing_key};
use crate::diagnostic::Diagnostic;
use crate::intents::{Role, Text, Tool};

pub fn check(provided: &[Tool], diagnostics: &mut Vec<Diagnostic>) {
    let mut templates = Vec::new();
    for tool in provided {
        Diagnostic::about(&tool.name.value, diagnostics, |found| match &tool.role {
            Role::Resource { uri, media_type } => {
                found.extend(media_type.as_ref().and_then(check_media_type));
                templates.extend(template(tool, uri.as_ref(), found).map(|template| (tool, template)));
            }
            Role::Prompt { embeds } => {
                if !tool.keys.has("text") && !tool.damaged {
                    found.push(missing_key(&tool.name.span, "this prompt has no message", "add `text`"));
                }
                let is_known = |uri: &str| templates.iter().any(|(_, template)| may_match(uri, template));
                let are_all_known = templates.len() == provided.iter().filter(|tool| is_resource(tool)).count();
                for embed in embeds.iter().filter(|_| are_all_known) {
                    if !is_known(&embed.value) {
                        let fix = "write a URI that fits the `uri` of one of the resources";
                        found.push(invalid_value(&embed.span, "no resource has this URI", fix));
                    }
                }
            }
            Role::Tool | Role::List { .. } => {}
        });
    }
    let mut seen = HashMap::new();
    for (tool, template) in &templates {
        if let Some(first) = seen.insert(template.pattern(), &tool.name.value) {
            let message = format!("`{}` has the same URIs as `{first}`", tool.name.value);
            diagnostics.push(Diagnostic::error("name-clash", message).at(&tool.name.span).fix("change one's `uri`"));
        }
    }
}

fn is_resource(tool: &Tool) -> bool {
    matches!(tool.role, Role::Resource { .. })
}

/// An expression may give any text, so of a URI that has one, only the start can be judged.
fn may_match(embed: &str, template: &UriTemplate) -> bool {
    match embed.split_once("{{") {
        Some((start, _)) => start.starts_with(template.start()) || template.start().starts_with(start),
        None => template.read(embed).is_some(),
    }
}

fn template(tool: &Tool, uri: Option<&Text>, diagnostics: &mut Vec<Diagnostic>) -> Option<UriTemplate> {
    let Some(uri) = uri else {
        let missing = missing_key(&tool.name.span, "this resource has no URI", "add `uri = \"scheme://things/{id}\"`");
        diagnostics.extend((!tool.keys.has("uri")).then_some(missing));
        return None;
    };
    let fix = "write a URI in which variables stand as `{name}`, `{+path}` or, last, `{?a,b}`";
    let template = UriTemplate::new(&uri.value)
        .map_err(|why| diagnostics.push(invalid_value(&uri.span, format!("this URI template {why}"), fix)))
        .ok()?;
    for name in tool.arguments.iter().map(|argument| &argument.name) {
        if template.variables().iter().all(|variable| variable.name != name.value) {
            let message = format!("the URI has no variable `{}`", name.value);
            diagnostics.push(conflict(
                &name.span,
                message,
                format!("add `{{{}}}` to `uri`, or remove this", name.value),
            ));
        }
    }
    if let (Some(list), None) = (tool.keys.get("list"), template.required().next()) {
        diagnostics.push(conflict(&list.span, "a resource with a fixed URI is listed as it is", "remove `list`"));
    }
    Some(template)
}

fn check_media_type(media_type: &Text) -> Option<Diagnostic> {
    let is_valid = media_type.value.split_once('/').is_some_and(|(kind, rest)| !kind.is_empty() && !rest.is_empty());
    let message = format!("`{}` is not a media type", media_type.value);
    (!is_valid).then(|| invalid_value(&media_type.span, message, "write one such as text/markdown"))
}

impl Bound<'_> {
    /// Moves resources and prompts from among the tools to their own places in the Plan.
    pub fn set_apart(&mut self) {
        let first = self.tools.iter().take_while(|tool| matches!(tool.intents.role, Role::Tool)).count();
        let planned: Vec<_> = self.plan.tools.drain(first..self.tools.len()).collect();
        for (bound, mut tool) in self.tools.drain(first..).zip(planned) {
            let value = |text: &Option<Text>| text.as_ref().map(|text| text.value.clone());
            // No client is told a schema of theirs. That of a resource's JSON is part of the contract all the same.
            tool.output = tool.output.filter(|_| is_resource(bound.intents) && tool.text.is_none());
            match (&bound.intents.role, self.plan.resources.last_mut()) {
                (Role::Resource { uri, media_type }, _) => {
                    let (uri, media_type) = (value(uri).unwrap_or_default(), value(media_type));
                    self.plan.resources.push(Resource { uri, media_type, read: tool, list: None });
                }
                (Role::List { .. }, Some(resource)) => resource.list = Some(tool),
                _ => self.plan.prompts.push(tool),
            }
        }
    }
}
