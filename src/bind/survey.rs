//! Takes a spec and gives each usable operation as a step would see it, for `inspect` and `init`.

use std::collections::HashSet;

use mcpgen_runtime::plan::{self, Tool};
use serde_json::Value;

use super::operations::Operations;
use super::{Skipped, Target, expose, names};
use crate::spec;

pub struct Survey<'a> {
    pub operations: Vec<Surveyed<'a>>,
    pub skipped: Vec<Skipped>,
    /// The schemas that the operations' arguments refer to.
    pub definitions: Value,
}

pub struct Surveyed<'a> {
    /// What `call` takes: its id where that is unique, else its route.
    pub call: String,
    pub target: Target<'a>,
    /// As `[[expose]]` would offer it.
    pub tool: Tool,
}

impl<'a> Survey<'a> {
    pub fn of(spec: &'a spec::Api, api: &plan::Api) -> Self {
        let mut operations = Operations::default();
        operations.add(None, Some(spec), api);
        let service = &mut operations.services[0];
        let names = names::for_operations(None, &spec.operations, &mut HashSet::new());
        let (mut surveyed, mut skipped) = (Vec::new(), Vec::new());
        for (index, operation) in service.all().enumerate() {
            match service.target(index, None, &mut Vec::new()) {
                Ok(target) => {
                    let tool = expose::tool(&names[index], target.clone());
                    surveyed.push(Surveyed { call: service.unique_name(operation), target, tool });
                }
                Err(reason) => skipped.push(Skipped { operation: operation.name(), reason }),
            }
        }
        Self { operations: surveyed, skipped, definitions: operations.definitions() }
    }
}
