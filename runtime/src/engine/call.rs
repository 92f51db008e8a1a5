//! One call's way in: finds its tool, and checks its arguments and limits.

use std::pin::pin;
use std::sync::Mutex;

use serde_json::Value;

use super::invocation::Context;
use super::limit::Limiter;
use super::program::Program;
use super::receipt::Receipt;
use super::{Engine, Entry, Failure, FailureKind, Invocation, Outcome, arguments};
use crate::upstream::Identity;

impl Engine {
    /// Runs one call and audits it. To cancel, use the invocation's token: dropping the future could lose a write's outcome.
    pub fn call(&self, invocation: Invocation<'_>) -> impl Future<Output = Outcome> {
        Identity::scope(invocation.caller.identity.clone(), self.call_and_audit(invocation))
    }

    async fn call_and_audit(&self, invocation: Invocation<'_>) -> Outcome {
        let Invocation { tool, arguments, caller, consent, cancel, progress, trace } = invocation;
        let time = self.tape.as_ref().map_or_else(jiff::Timestamp::now, |tape| tape.now);
        let context = Context { caller, consent, cancel, progress, trace, time, statuses: Mutex::default() };
        // Any other name is the caller's own text.
        let mut receipt = Receipt::open(self, "tools/call", || self.tools.contains_key(tool).then_some(tool));
        let Receipt { span, arguments: logged, .. } = &mut receipt;
        let outcome = span.around(pin!(self.dispatch(tool, arguments.into(), &context, logged))).await;
        let outcome = outcome.unwrap_or_else(|failure| Outcome::Failed(self.scrubbed(failure)));
        receipt.close(self, tool, &context, outcome.label(), outcome.size());
        outcome
    }

    pub(super) fn scrubbed(&self, failure: Failure) -> Failure {
        Failure { prose: self.upstreams.scrub(&failure.prose), ..failure }
    }

    async fn dispatch(
        &self,
        name: &str,
        arguments: Value,
        context: &Context<'_>,
        logged: &mut Value,
    ) -> Result<Outcome, Failure> {
        let Some(entry) = self.tools.get(name).filter(|entry| self.is_offered(&entry.tool, context.caller)) else {
            *logged = arguments::names_only(&arguments);
            return Err(Failure::new(FailureKind::UnknownTool, self.why_unknown(name, context.caller)));
        };
        #[cfg(feature = "catalog")]
        if self.catalog.is_front(&entry.tool) {
            return self.call_catalog(entry, arguments, context, logged).await;
        }
        let (program, arguments) = self.admit(entry, arguments, context, logged, self.limiter.as_ref()).await?;
        self.execute(&entry.tool, program, arguments, None, context).await
    }

    /// Everything that is checked before any request: the arguments and the limits.
    pub(super) async fn admit<'e>(
        &'e self,
        entry: &'e Entry,
        arguments: Value,
        context: &Context<'_>,
        logged: &mut Value,
        limiter: Option<&Limiter>,
    ) -> Result<(&'e Program, arguments::Arguments), Failure> {
        let (tool, program) = (&entry.tool, self.program(entry)?);
        *logged = arguments::for_log(tool, program, &arguments);
        if let Some(limiter) = limiter {
            limiter.admit(context.caller, "this server", self.meter.as_deref()).await?;
        }
        let arguments = self.check_arguments(tool, program, arguments, context)?;
        if let Some(limiter) = &entry.limiter {
            limiter.admit(context.caller, &tool.name, self.meter.as_deref()).await?;
        }
        context.caller.require_scopes(tool)?;
        Ok((program, arguments))
    }

    pub(super) fn program<'e>(&self, Entry { tool, program, .. }: &'e Entry) -> Result<&'e Program, Failure> {
        let program = program.get_or_init(|| Program::compile(self, tool)).as_ref();
        program.map_err(|reason| Failure::failed(format!("{} cannot be used: {reason}", tool.name)))
    }
}
