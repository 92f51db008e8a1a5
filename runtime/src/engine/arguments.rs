//! A call's arguments: checked, completed with defaults, and masked for the log.

use serde_json::Value;

use super::invocation::Context;
use super::listing::{CONFIRM_TOKEN, IDEMPOTENCY_KEY, has_argument};
use super::program::Program;
use super::run::Run;
use super::{Engine, Failure, FailureKind};
use crate::plan::Tool;
use crate::upstream::MASK;
use crate::value::{self, Val};

pub(super) struct Arguments {
    /// An object, without the server's own two.
    pub values: Val,
    pub idempotency_key: Option<String>,
    pub confirm_token: Option<String>,
}

impl Engine {
    pub(super) fn check_arguments(
        &self,
        tool: &Tool,
        program: &Program,
        mut given: Value,
        context: &Context,
    ) -> Result<Arguments, Failure> {
        if let Err(faults) = program.validator.check(&mut given) {
            let run = Run::new(self, tool, program, context, value::from_json(&given), context.time.as_microsecond());
            let mut prose = format!("Invalid arguments for {}. Nothing was sent.", tool.name);
            for fault in &faults {
                prose.push_str("\n- ");
                prose.push_str(&fault.prose);
            }
            for argument in &tool.arguments {
                let is_refused = faults.iter().any(|fault| fault.argument.as_ref() == Some(&argument.name));
                if let Some(advice) =
                    argument.invalid.as_ref().filter(|_| is_refused).and_then(|text| run.say_now(text))
                {
                    prose.push('\n');
                    prose.push_str(&advice);
                }
            }
            return Err(Failure::new(FailureKind::InvalidArguments, prose));
        }

        let (mut idempotency_key, mut confirm_token) = (None, None);
        if let Value::Object(fields) = &mut given {
            if tool.is_guarded() {
                let is_shared = has_argument(tool, IDEMPOTENCY_KEY);
                let key =
                    if is_shared { fields.get(IDEMPOTENCY_KEY).cloned() } else { fields.shift_remove(IDEMPOTENCY_KEY) };
                idempotency_key = key.and_then(text);
            }
            if tool.may_ask() && self.confirm_by_token {
                confirm_token = fields.shift_remove(CONFIRM_TOKEN).and_then(text);
            }
            for argument in &tool.arguments {
                if let Some(default) = &argument.default {
                    fields.entry(&argument.name).or_insert_with(|| default.value().clone());
                }
            }
        }
        Ok(Arguments { values: value::from_json(&given), idempotency_key, confirm_token })
    }
}

fn text(value: Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

pub(super) fn for_log(tool: &Tool, program: &Program, given: &Value) -> Value {
    let mut masked = program.validator.masked(given);
    let sensitive = tool.arguments.iter().filter(|argument| argument.sensitive).map(|argument| argument.name.as_str());
    for name in sensitive.chain([CONFIRM_TOKEN]) {
        // A misspelt name is refused, and its value is as secret as the right one's.
        for (key, field) in masked.as_object_mut().into_iter().flatten() {
            if key == name || (!has_argument(tool, key) && crate::suggest::nearest(key, [name]).is_some()) {
                *field = MASK.into();
            }
        }
    }
    masked
}

/// With no schema to say which values are secret, the log gets none.
pub(super) fn names_only(given: &Value) -> Value {
    given.as_object().into_iter().flatten().map(|(name, _)| (name.clone(), MASK)).collect()
}

/// The same text for equal values, whatever the order of their keys.
pub(super) fn canonical(value: &Val) -> String {
    let mut json = value::to_json(value);
    json.sort_all_objects();
    json.to_string()
}
