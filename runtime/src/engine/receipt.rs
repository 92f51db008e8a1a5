//! What every call leaves behind, however it ends: its span and its line in the audit log.

use std::time::{Duration, Instant};

use serde_json::Value;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::arguments::names_only;
use super::invocation::Context;
use super::{Caller, Engine, lock};
use crate::answer::shorten;
use crate::audit;
use crate::telemetry::{self, Span};
use crate::upstream::Identity;

/// A call under way. The engine does not stop before it is closed.
pub(super) struct Receipt {
    pub span: Span,
    /// Masked.
    pub arguments: Value,
    call_id: String,
    started: Instant,
    _in_flight: TaskTrackerToken,
}

impl Receipt {
    pub fn open<'n>(engine: &Engine, method: &'static str, name: impl FnOnce() -> Option<&'n str>) -> Self {
        let call_id = call_id();
        let span = Span::of_call(method, name, &call_id);
        Self { span, arguments: Value::Null, call_id, started: Instant::now(), _in_flight: engine.calls.token() }
    }

    pub fn close(self, engine: &Engine, tool: &str, context: &Context, outcome: &'static str, result_bytes: usize) {
        self.span.end_call(outcome);
        engine.record(audit::Entry {
            time: context.time,
            call_id: &self.call_id,
            caller: &context.caller.name,
            tool,
            arguments: self.arguments,
            outcome,
            statuses: &lock(&context.statuses),
            duration: self.started.elapsed(),
            result_bytes,
        });
    }
}

impl Engine {
    /// Audits a request that the transport turned away.
    pub fn audit_refusal(&self, caller: Option<&Caller>, tool: &str, arguments: &Value, outcome: &'static str) {
        telemetry::count_refusal(outcome);
        Identity::sync_scope(caller.and_then(|caller| caller.identity.clone()), || {
            self.record(audit::Entry {
                time: jiff::Timestamp::now(),
                call_id: &call_id(),
                caller: caller.map_or("unknown", |caller| &caller.name),
                tool,
                arguments: names_only(arguments),
                outcome,
                statuses: &[],
                duration: Duration::ZERO,
                result_bytes: 0,
            });
        });
    }

    fn record(&self, entry: audit::Entry) {
        let tool = self.upstreams.scrub(entry.tool);
        self.audit.record(audit::Entry { tool: &shorten(&tool, 128), ..entry }, |text| self.upstreams.scrub(text));
    }
}

fn call_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}
