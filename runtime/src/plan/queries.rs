//! What follows from a Plan's fields.

use super::{Access, Action, Call, Confirm, Operation, Plan, Step, Tool};

impl Plan {
    /// Everything that has steps: the tools, the catalog's, and those behind resources and prompts.
    pub fn all_tools(&self) -> impl Iterator<Item = &Tool> {
        let resources = self.resources.iter().flat_map(|resource| [&resource.read].into_iter().chain(&resource.list));
        self.tools.iter().chain(&self.catalog).chain(resources).chain(&self.prompts)
    }
}

impl Tool {
    /// Whether the ledger must watch a call: repeating it could repeat its effect, or it stops to ask after a write
    /// and must go on from there.
    pub fn is_guarded(&self) -> bool {
        let mut from_first_write = self.steps.iter().skip_while(|step| step.as_write().is_none());
        from_first_write.any(|step| {
            matches!(step.action, Action::Confirm(_))
                || step.as_write().is_some_and(|call| !call.operation.is_idempotent())
        })
    }

    /// Whether some call of it asks the user first.
    pub fn may_ask(&self) -> bool {
        self.asks_before_writing()
            || (self.handler.is_some() && self.access == Access::Write)
            || self.steps.iter().any(|step| matches!(step.action, Action::Confirm(_)))
    }

    /// Whether it has a handler, and this Plan does not come from the crate that holds it.
    pub fn lacks_code(&self) -> bool {
        self.handler.as_ref().is_some_and(|handler| handler.code.is_none())
    }

    /// What is said of a tool that [lacks its code](Self::lacks_code).
    pub fn needs_compiling(&self) -> String {
        format!(
            "{} has a Rust handler, so it runs only in the compiled crate. Run `mcpgen build`, then `cargo run` there.",
            self.name
        )
    }

    pub(crate) fn asks_before_writing(&self) -> bool {
        self.access == Access::Write
            && match self.confirm {
                Confirm::IfDestructive => self.destructive,
                Confirm::Ask(_) => true,
                Confirm::Never => false,
            }
    }

    pub(crate) fn step_named(&self, name: &str) -> Option<usize> {
        self.steps.iter().position(|step| step.name == name)
    }

    pub(crate) fn steps_named<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = usize> + 'a {
        names.iter().filter_map(|name| self.step_named(name))
    }
}

impl Step {
    pub fn as_call(&self) -> Option<&Call> {
        match &self.action {
            Action::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn as_write(&self) -> Option<&Call> {
        self.as_call().filter(|call| call.access == Access::Write)
    }

    /// No step below a barrier starts before it has passed.
    pub fn is_barrier(&self) -> bool {
        matches!(self.action, Action::Require { .. } | Action::Confirm(_)) || self.as_write().is_some()
    }
}

impl Operation {
    /// Its id, after `NAME:` for a further API.
    pub fn qualified_id(&self) -> String {
        self.api.as_ref().map_or_else(|| self.id.clone(), |api| format!("{api}:{}", self.id))
    }

    /// As a write: whether its method makes sending it twice the same as sending it once.
    pub fn is_idempotent(&self) -> bool {
        matches!(self.method.as_str(), "PUT" | "DELETE")
    }
}
