//! The vocabulary in which a generated crate states its [`Plan`]. Each method sets the field that it is named after.
//!
//! Text parameters are `&str` rather than generic, which keeps a crate of a thousand tools quick to compile.

mod api;
mod operation;
mod step;
mod tool;

use std::num::NonZeroU32;
use std::time::Duration;

use super::{Api, Jq, Plan, Rate, Resource, Template, Tool};

impl Plan {
    pub fn new(name: &str, version: &str) -> Self {
        Self { name: name.into(), version: version.into(), ..Self::default() }
    }

    pub fn instructions(self, instructions: &str) -> Self {
        Self { instructions: Some(instructions.into()), ..self }
    }

    pub fn vars(self, json: &'static str) -> Self {
        Self { vars: json.into(), ..self }
    }

    pub fn defs(self, defs: &str) -> Self {
        Self { defs: defs.into(), ..self }
    }

    pub fn definitions(self, json: &'static str) -> Self {
        Self { definitions: json.into(), ..self }
    }

    pub fn api(mut self, api: Api) -> Self {
        self.apis.push(api);
        self
    }

    pub fn tools(mut self, tools: &[fn() -> Tool]) -> Self {
        self.tools.extend(tools.iter().map(|tool| tool()));
        self
    }

    pub fn resources(mut self, resources: &[fn() -> Resource]) -> Self {
        self.resources.extend(resources.iter().map(|resource| resource()));
        self
    }

    pub fn prompts(mut self, prompts: &[fn() -> Tool]) -> Self {
        self.prompts.extend(prompts.iter().map(|prompt| prompt()));
        self
    }

    pub fn catalog(mut self, tools: &[fn() -> Tool]) -> Self {
        self.catalog.extend(tools.iter().map(|tool| tool()));
        self
    }
}

fn jq(source: &str) -> Jq {
    Jq(source.into())
}

fn template(source: &str) -> Template {
    Template(source.into())
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

fn rate(calls: u32, per: Duration) -> Option<Rate> {
    NonZeroU32::new(calls).map(|calls| Rate { calls, per })
}
