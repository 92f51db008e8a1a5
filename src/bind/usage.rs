//! Finds the arguments and steps that nothing needs.

use std::collections::HashSet;

use mcpgen_runtime::plan::Access;

use super::{BoundTool, names};
use crate::diagnostic::Diagnostic;

/// The arguments and steps that each part of a tool names.
pub struct Uses {
    by_step: Vec<HashSet<String>>,
    by_tool: HashSet<String>,
    /// No fault hides a use.
    pub complete: bool,
}

impl Uses {
    pub fn new(steps: usize) -> Self {
        Self { by_step: vec![HashSet::new(); steps], by_tool: HashSet::new(), complete: true }
    }

    pub fn record(&mut self, step: Option<usize>, names: Option<Vec<String>>) {
        self.complete &= names.is_some();
        step.map_or(&mut self.by_tool, |step| &mut self.by_step[step]).extend(names.into_iter().flatten());
    }
}

/// `offered` are the operation's arguments that a short form could have meant.
pub fn check(tool: &BoundTool, uses: &Uses, offered: &[&str], diagnostics: &mut Vec<Diagnostic>) {
    if !uses.complete {
        return;
    }
    let named: HashSet<_> = uses.by_step.iter().flatten().chain(&uses.by_tool).collect();
    for name in tool.intents.arguments.iter().map(|argument| &argument.name).filter(|name| !named.contains(&name.value))
    {
        let fix = if names::is_variable(&name.value) {
            format!("use it as `${}`, or remove it", name.value)
        } else {
            "rename it with only letters, digits and `_`, so that an expression can use it".to_owned()
        };
        let diagnostic = Diagnostic::error("unused-argument", format!("nothing uses the argument `{}`", name.value));
        diagnostics.push(diagnostic.at(&name.span).fix(fix).suggest(&name.value, offered.iter().copied()));
    }

    let has_value = |index: &usize| ["call", "value"].iter().any(|key| tool.steps[*index].intents.keys.has(key));
    let answer = (0..tool.steps.len()).rfind(has_value).filter(|_| tool.intents.result.is_none());
    let mut needed: HashSet<_> = uses.by_tool.iter().collect();
    let mut idle = Vec::new();
    for (index, step) in tool.steps.iter().enumerate().rev() {
        let name = &step.intents.name;
        if !has_value(&index) || step.access == Access::Write || answer == Some(index) || needed.contains(&name.value) {
            needed.extend(&uses.by_step[index]);
        } else {
            idle.push(step.intents);
        }
    }
    // Only the end of a chain of idle steps is reported. An idle computation alone costs no request.
    let report = if idle.iter().any(|step| step.call.is_some()) { Diagnostic::error } else { Diagnostic::warning };
    for step in idle.iter().filter(|step| !named.contains(&step.name.value)) {
        let name = &step.name;
        let advice = if step.call.is_some() { "; a GET that changes something needs `access = \"write\"`" } else { "" };
        let diagnostic = report("unused-step", format!("nothing needs the step `{}`", name.value)).at(&name.span);
        diagnostics.push(diagnostic.fix(format!("use it as `${}`, or remove it{advice}", name.value)));
    }
}
