//! Which tools a caller is offered, and what they are told of the others.

use super::{Caller, Engine, listing};
use crate::plan::{Access, Tool};
use crate::{answer, suggest};

impl Engine {
    /// The tools that this caller is offered, as in `tools/list`.
    pub fn list(&self, caller: &Caller) -> Vec<rmcp::model::Tool> {
        let describe = |tool| listing::describe(tool, self.plan.definitions.value(), self.confirm_by_token);
        let offered = self.tools.values().filter(|entry| self.is_offered(&entry.tool, caller));
        offered.map(|entry| entry.listed.get_or_init(|| describe(&entry.tool)).clone()).collect()
    }

    /// The tools that the flags allow, to whichever caller.
    pub fn enabled_tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.values().map(|entry| &entry.tool).filter(|tool| self.is_enabled(tool))
    }

    pub fn enabled_tool(&self, name: &str) -> Option<&Tool> {
        self.tools.get(name).map(|entry| &entry.tool).filter(|tool| self.is_enabled(tool))
    }

    fn offered<'e>(&'e self, caller: &'e Caller) -> impl Iterator<Item = &'e Tool> {
        self.tools.values().map(|entry| &entry.tool).filter(|tool| self.is_offered(tool, caller))
    }

    pub(super) fn is_enabled(&self, tool: &Tool) -> bool {
        tool.access == Access::Read || self.allow_writes
    }

    pub(super) fn is_offered(&self, tool: &Tool, caller: &Caller) -> bool {
        self.is_enabled(tool) && (tool.scopes.is_empty() || caller.is_verified())
    }

    pub(super) fn why_unknown(&self, name: &str, caller: &Caller) -> String {
        match self.tools.get(name) {
            None => no_such("tool", name, self.offered(caller).map(|tool| tool.name.as_str())),
            Some(entry) if entry.tool.access == Access::Write && !self.allow_writes => {
                format!("The tool `{name}` is not offered: it writes, and the server runs without --allow-writes.")
            }
            Some(_) => format!("The tool `{name}` is not offered: it needs a caller with a verified OAuth token."),
        }
    }
}

pub(super) fn no_such<'n>(kind: &str, name: &str, names: impl IntoIterator<Item = &'n str>) -> String {
    let name = answer::shorten(name, 128);
    let hint = suggest::nearest(&name, names).map(|nearest| format!(" Did you mean `{nearest}`?"));
    format!("There is no {kind} named `{name}`.{}", hint.unwrap_or_default())
}
