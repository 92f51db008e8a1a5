//! Lists prompts, and fills them in.

use rmcp::model::{Prompt, PromptArgument};
use serde_json::{Map, Value};

use super::{Asking, Contents, description, short_name};
use crate::answer::{Attachment, Draft};
use crate::engine::{Caller, Engine, Entry, Failure, FailureKind, no_such};
use crate::plan::{PROMPTS, Tool};

/// A prompt's messages, in their order.
pub struct Prompted {
    pub description: Option<String>,
    /// Each with its URI.
    pub resources: Vec<(String, Contents)>,
    pub attachments: Vec<Attachment>,
    pub text: String,
}

impl Engine {
    fn offered_prompts<'e>(&'e self, caller: &'e Caller) -> impl Iterator<Item = &'e Entry> {
        self.provided.prompts.values().filter(|entry| self.is_offered(&entry.tool, caller))
    }

    /// The tool behind a prompt, which has its `scopes` and its name in the audit log.
    pub fn prompt_tool(&self, name: &str) -> Option<&Tool> {
        self.provided.prompts.get(&format!("{PROMPTS}{name}")).map(|entry| &entry.tool)
    }

    pub fn list_prompts(&self, caller: &Caller) -> Vec<Prompt> {
        let describe = |Entry { tool, .. }: &Entry| {
            let argument = |(name, schema): (String, Value)| {
                let text = |keyword: &str| schema[keyword].as_str().map(str::to_owned);
                let mut argument = PromptArgument::new(&name).with_required(is_required(tool, &name));
                (argument.title, argument.description) = (text("title"), text("description"));
                argument
            };
            let arguments = self.arguments_of(tool).into_iter().map(argument).collect();
            let mut prompt = Prompt::new(short_name(tool), description(tool), Some(arguments));
            prompt.title.clone_from(&tool.title);
            prompt
        };
        self.offered_prompts(caller).map(describe).collect()
    }

    pub async fn get_prompt(
        &self,
        name: &str,
        mut given: Map<String, Value>,
        asking: Asking<'_>,
    ) -> Result<Prompted, Failure> {
        let offered = || self.offered_prompts(asking.caller);
        let entry = offered().find(|entry| short_name(&entry.tool) == name);
        // A host's form gives an empty string for a field that the user left blank.
        given.retain(|name, text| text != "" || entry.is_none_or(|entry| is_required(&entry.tool, name)));
        let description = entry.and_then(|entry| description(&entry.tool));
        let entry = entry.ok_or_else(|| {
            let prose = no_such("prompt", name, offered().map(|entry| short_name(&entry.tool)));
            ("prompts", Failure::new(FailureKind::NotFound, prose))
        });
        let finish = |draft: Draft, embeds| {
            let answer = draft.finish();
            let size = answer.size();
            Ok(((answer, embeds), size))
        };
        let (answer, embeds) = self.provide("prompts/get", entry, given, asking, finish).await?;
        let mut resources = Vec::new();
        for uri in embeds {
            let contents = self.read_resource(&uri, asking).await?;
            resources.push((uri, contents));
        }
        Ok(Prompted { description, resources, attachments: answer.attachments, text: answer.text })
    }

    pub fn complete_prompt(&self, caller: &Caller, name: &str, argument: &str, typed: &str) -> Option<Vec<String>> {
        let entry = self.offered_prompts(caller).find(|entry| short_name(&entry.tool) == name)?;
        Some(self.complete(&entry.tool, argument, typed))
    }
}

fn is_required(tool: &Tool, argument: &str) -> bool {
    tool.input.value()["required"].as_array().is_some_and(|names| names.iter().any(|name| name == argument))
}
